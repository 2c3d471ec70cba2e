// What the query in the URL means for a list of deliveries or events, and for its chart.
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

/** An event id is looked for in all of history. @param {Query} query @param {number} now @returns {Query} */
function eventsOf(query, now) {
  const { event, eventId } = query;
  const { since, until } = periodOf(query, now);
  return { event, ...(eventId ? { eventId } : { since, until }) };
}

/** The list and its charts both ask for these. @param {Query} query @param {number} now @returns {Query} */
function deliveriesOf(query, now) {
  const { status } = query;
  const chosen = status === "unresolved" ? { unresolved: "true" } : { status };
  return { ...eventsOf(query, now), ...chosen, include: "resolution" };
}

/** @param {Query} query @param {number} now @returns {Query} */
export function statsQuery(query, now) {
  const { since, until } = periodOf(query, now);
  const length = (until ? Date.parse(until) : now) - Date.parse(since);
  const width = BAR_WIDTHS.find((each) => length / each <= MOST_BARS);
  return { ...deliveriesOf(query, now), bucketSeconds: width ? `${width / 1000}` : null };
}

/** @param {Query} query @param {number} now @returns {Query} */
export function listQuery(query, now) {
  return { ...deliveriesOf(query, now), cursor: query.cursor };
}

/** @param {Query} query @param {number} now @returns {Query} */
export function logQuery(query, now) {
  const unmatched = query.status === "unmatched" ? "true" : null;
  return { ...eventsOf(query, now), unmatched, cursor: query.cursor };
}

/** As the ids of deliveries and webhooks are. @param {string} text */
export const isUuid = (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
