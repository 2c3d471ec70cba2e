// A webhook's deliveries: the charts and the live list, for the filters in the URL.
import { call } from "../core/api.js";
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { keep, redraw } from "../core/frame.js";
import { readPages, webhookPath } from "../core/resources.js";
import { hrefWith, route } from "../core/router.js";
import { refreshAll, watch } from "../core/watch.js";
import { linkButton } from "../parts/buttons.js";
import { charts } from "../parts/chart.js";
import { deliveryTable } from "../parts/delivery_table.js";
import {
  customPeriod,
  filterBar,
  hasFilters,
  NO_FILTERS,
  periodPicker,
} from "../parts/filter_bar.js";
import { emptyState, lagNotice, loaded } from "../parts/states.js";
import { pager, withRowsInUse } from "../parts/table.js";
import { webhookFrame } from "../parts/webhook_frame.js";
import { listQuery, statsQuery } from "../rules/filters.js";

/** @import { Delivery, List, Session, Stats } from "../core/types.js" */

const PAGE_SIZE = 50;

/** @param {string} id */
function watchStats(id) {
  const { query } = route;
  const key = JSON.stringify(["stats", id, query.range, query.since, query.until]);
  return watch(
    key,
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

/** @param {{ isOn: boolean }} live */
function liveSwitch(live) {
  const onclick = () => {
    live.isOn = !live.isOn;
    if (live.isOn) refreshAll();
    redraw();
  };
  return h(
    "button.button.quiet.live",
    { type: "button", role: "switch", "aria-checked": live.isOn, onclick },
    h("i"),
    "Live",
  );
}

/** @param {string | null} nextCursor */
function nothingFound(nextCursor) {
  const { range, eventId } = route.query;
  if (nextCursor)
    return emptyState("search", "None among these", "There are older deliveries to look through.");
  if (hasFilters()) {
    const text = eventId
      ? "All of history was searched. The id must match exactly."
      : "Nothing in this period matches the filters.";
    return emptyState(
      "search",
      "No matching deliveries",
      text,
      linkButton("Clear the filters", hrefWith(NO_FILTERS)),
    );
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
  const live = keep("live", () => ({ isOn: true }));
  const [stats, list] = [watchStats(id), watchList(id)];
  stats.isPaused = list.isPaused = !live.isOn;
  return webhookFrame(session, id, () => [
    lagNotice(list.data?.historyAsOf),
    h("div.toolbar", periodPicker(), liveSwitch(live)),
    customPeriod(),
    h(
      stats.data ? "div.has-charts" : "div.card.chart-space",
      loaded(stats, charts, { isMinor: true }),
    ),
    h(
      "div.card",
      filterBar(list.data?.data.map(({ event }) => event) ?? []),
      loaded(list, ({ data, nextCursor }) => [
        data.length ? deliveryTable(session, data) : nothingFound(nextCursor),
        pager(nextCursor),
      ]),
    ),
  ]);
}
