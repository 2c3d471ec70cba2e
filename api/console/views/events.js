// The account's event log: every event that arrived, whether or not a webhook took it.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { readPages } from "../core/resources.js";
import { href, hrefWith, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { openReplay } from "../dialogs/replay.js";
import { badge, timeOf } from "../parts/badges.js";
import { button, linkButton } from "../parts/buttons.js";
import { eventFilters, hasFilters, NO_FILTERS, periodBar } from "../parts/filter_bar.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, lagNotice, loaded } from "../parts/states.js";
import { paged, rowLink, table } from "../parts/table.js";
import { logQuery } from "../rules/filters.js";

/** @import { List, LoggedEvent, Session } from "../core/types.js" */

const PAGE_SIZE = 50;

/** @type {[string, string][]} */
const STATUSES = [
  ["", "All events"],
  ["unmatched", "Matched no webhook"],
];

/** @type {import("../parts/table.js").Column<{ id: string, event: LoggedEvent }>[]} */
const COLUMNS = [
  {
    name: "event",
    label: "Event",
    draw: ({ event }) => rowLink(href("/search", { eventId: event.id }), event.type),
  },
  { name: "detail", label: "Event id", draw: ({ event }) => h("code", event.id) },
  {
    name: "status",
    label: "On arrival",
    draw: ({ event }) => (event.matched ? badge("play", "matched") : badge("off", "no webhook")),
  },
  { name: "when", label: "Received", draw: ({ event }) => timeOf(event.createdAt, "second") },
];

/** An event that was emitted twice is logged twice, so its id cannot name its row. @param {LoggedEvent[]} events */
function eventTable(events) {
  const copies = Map.groupBy(events, ({ createdAt, id }) => `${createdAt} ${id}`);
  const rows = [...copies].flatMap(([key, same]) =>
    same.map((event, place) => ({ id: `${key} ${place}`, event })),
  );
  return table("Events", COLUMNS, rows);
}

function nothingFound() {
  const clear = linkButton("Clear the filters", hrefWith(NO_FILTERS));
  return hasFilters()
    ? emptyState("search", "No matching events", "Nothing in the log matches the filters.", clear)
    : emptyState("tray", "No events in this period", "Each event shows up here as it arrives.");
}

/** @param {Session} session */
export function eventsView({ readOnly }) {
  const { query } = route;
  const events = watch(
    `events ${JSON.stringify(query)}`,
    () =>
      /** @type {Promise<List<LoggedEvent>>} */ (
        readPages("/events", logQuery(query, now()), PAGE_SIZE)
      ),
  );
  return [
    pageHeading({
      title: "Event log",
      subtitle: "Every event of this account, whether or not a webhook took it.",
      actions: !readOnly && button("Replay", () => openReplay(), { icon: "rewind" }),
    }),
    lagNotice(events.data?.historyAsOf),
    periodBar(events),
    h(
      "div.card",
      eventFilters(STATUSES, events.data?.data.map(({ type }) => type) ?? []),
      loaded(events, (list) => paged(list, eventTable, nothingFound)),
    ),
  ];
}
