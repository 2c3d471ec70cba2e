// A webhook's deliveries: the charts and the live list, both for the filters in the URL.
import { call } from "../core/api.js";
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { deliveryPath, readPages, watchSearch, webhookPath } from "../core/resources.js";
import { href, hrefWith, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { linkButton } from "../parts/buttons.js";
import { charts } from "../parts/chart.js";
import { deliveryTable } from "../parts/delivery_table.js";
import { eventFilters, hasFilters, NO_FILTERS, periodBar } from "../parts/filter_bar.js";
import { emptyState, lagNotice, loaded } from "../parts/states.js";
import { paged, withRowsInUse } from "../parts/table.js";
import { webhookFrame } from "../parts/webhook_frame.js";
import { listQuery, statsQuery } from "../rules/filters.js";
import { describeRetries } from "../rules/waits.js";

/** @import { Delivery, Found, List, Session, Stats, Webhook } from "../core/types.js" */

const PAGE_SIZE = 50;

/** @type {[string, string][]} */
const STATUSES = [
  ["", "Any status"],
  ["DELIVERED", "Delivered"],
  ["PENDING", "Pending"],
  ["FAILED", "Failed"],
  ["SKIPPED", "Skipped"],
  ["unresolved", "Missed, not recovered"],
];

/** @param {string} id */
function watchStats(id) {
  const { query } = route;
  return watch(
    JSON.stringify(["stats", id, { ...query, cursor: undefined }]),
    () =>
      /** @type {Promise<Stats>} */ (
        call("GET", `${webhookPath(id)}/stats`, { query: statsQuery(query, now()) })
      ),
  );
}

/** @param {string} id */
function watchList(id) {
  const { query } = route;
  /** @param {List<Delivery> | undefined} shown */
  const load = async (shown) => {
    /** @type {List<Delivery>} */
    const list = await readPages(
      `${webhookPath(id)}/deliveries`,
      listQuery(query, now()),
      PAGE_SIZE,
    );
    return { ...list, data: withRowsInUse(list.data, shown?.data ?? []) };
  };
  return watch(JSON.stringify(["deliveries", id, query]), load);
}

/** Blames the id only if it is at fault. @param {string} webhookId @param {string} id @param {Found} found */
function whyNotListed(webhookId, id, { data, unmatched }) {
  const named = data.find((each) => each.id === id.toLowerCase());
  if (named) {
    const open = linkButton("Open the delivery", href(deliveryPath(named)));
    return emptyState("search", "That is a delivery’s id", "This filter takes an event’s.", open);
  }
  const { status, event } = route.query;
  if ((status || event) && data.some((each) => each.webhookId === webhookId)) {
    const show = linkButton("Show it", hrefWith({ status: null, event: null }));
    const text = "This webhook has that event, but not with the chosen status or type.";
    return emptyState("search", "The other filters hide it", text, show);
  }
  if (data.length || unmatched.length) {
    const trace = linkButton("See where it went", href("/search", { eventId: id }));
    const text = "The event arrived, but was not for this webhook.";
    return emptyState("search", "Not sent to this webhook", text, trace);
  }
  const clear = linkButton("Clear the filters", hrefWith(NO_FILTERS));
  const text = "All of history was searched. The id must match exactly.";
  return emptyState("search", "No event has this id", text, clear);
}

/** @param {Session} session @param {string} id @param {Webhook | null} webhook */
function nothingFound(session, id, webhook) {
  const { range, status, eventId } = route.query;
  if (eventId)
    return loaded(
      watchSearch(session, eventId),
      (found) => whyNotListed(webhook?.id ?? id, eventId, found),
      { isMinor: true },
    );
  const retries = webhook && describeRetries(webhook, now());
  if (retries && (status === "unresolved" || status === "FAILED")) {
    const pending = linkButton("Show pending deliveries", hrefWith({ status: "PENDING" }));
    return emptyState("waiting", "None of these has been given up on", retries, pending);
  }
  if (hasFilters()) {
    const clear = linkButton("Clear the filters", hrefWith(NO_FILTERS));
    const text = "Nothing in this period matches the filters.";
    return emptyState("search", "No matching deliveries", text, clear);
  }
  const longer = linkButton("Show 30 days", hrefWith({ range: "30d", since: null, until: null }));
  return emptyState(
    "tray",
    "No deliveries in this period",
    "Each event that this webhook subscribes to shows up here as it is sent.",
    range !== "30d" && longer,
  );
}

/** @param {Session} session @param {string} id */
export function deliveriesView(session, id) {
  const list = watchList(id);
  const stats = route.query.eventId ? null : watchStats(id); // one event has no period to chart
  return webhookFrame(session, id, (webhook) => [
    lagNotice(list.data?.historyAsOf),
    periodBar(list, stats),
    stats &&
      h(
        stats.data ? "div.has-charts" : "div.card.chart-space",
        loaded(stats, charts, { isMinor: true }),
      ),
    h(
      "div.card",
      eventFilters(STATUSES, list.data?.data.map(({ event }) => event) ?? []),
      loaded(list, (page) =>
        paged(
          page,
          (rows) => deliveryTable(session, rows, () => webhook),
          () => nothingFound(session, id, webhook),
        ),
      ),
    ),
  ]);
}
