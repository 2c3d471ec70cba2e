// What the query in the URL means for the list of deliveries and its chart.
import { DAY, HOUR, MINUTE, toInstant } from "./format.js";

/** @import { Query } from "../core/router.js" */

const LAST_DAY = { name: "24h", label: "24 hours", length: DAY };
export const RANGES = [
  { name: "1h", label: "1 hour", length: HOUR },
  LAST_DAY,
  { name: "7d", label: "7 days", length: 7 * DAY },
  { name: "30d", label: "30 days", length: 30 * DAY },
];

const MOST_BARS = 60;
const BAR_WIDTHS = [
  1000,
  5000,
  30_000,
  MINUTE,
  5 * MINUTE,
  30 * MINUTE,
  HOUR,
  3 * HOUR,
  12 * HOUR,
  DAY,
  7 * DAY,
];

/**
 * `since` and `until` outrank `range`. A null `until` means up to now.
 * @param {Query} query @param {number} now
 */
export function periodOf(query, now) {
  const range = RANGES.find(({ name }) => name === query.range) ?? LAST_DAY;
  const [since, until] = [toInstant(query.since), toInstant(query.until)];
  const end = until ? Date.parse(until) : now;
  return {
    name: since || until ? "custom" : range.name,
    since: since ?? new Date(end - range.length).toISOString(),
    until,
  };
}

/** @param {Query} query @param {number} now @returns {Query} */
export function statsQuery(query, now) {
  const { since, until } = periodOf(query, now);
  const length = (until ? Date.parse(until) : now) - Date.parse(since);
  const width = BAR_WIDTHS.find((each) => length / each <= MOST_BARS);
  return { since, until, bucketSeconds: width ? `${width / 1000}` : null };
}

/** An event id is looked for in all of history. @param {Query} query @param {number} now @returns {Query} */
export function listQuery(query, now) {
  const { status, event, eventId, cursor } = query;
  const { since, until } = periodOf(query, now);
  return {
    ...(status === "unresolved" ? { unresolved: "true" } : { status }),
    ...(eventId ? { eventId } : { since, until }),
    event,
    cursor,
  };
}
