// Numbers, times and names as people read them.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const NUMBER = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const DATE = /** @type {const} */ ({ month: "short", day: "numeric" });
const CLOCK = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const STYLES = {
  day: new Intl.DateTimeFormat("en", DATE),
  date: new Intl.DateTimeFormat("en", { ...DATE, year: "numeric" }),
  clock: new Intl.DateTimeFormat("en", CLOCK),
  tick: new Intl.DateTimeFormat("en", { ...CLOCK, second: "2-digit" }),
  minute: new Intl.DateTimeFormat("en", { ...DATE, ...CLOCK }),
  second: new Intl.DateTimeFormat("en", { ...DATE, ...CLOCK, second: "2-digit" }),
  full: new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" }),
};

/** @param {number} n */
export const number = (n) => NUMBER.format(n);

/** @param {number} n */
export const compact = (n) => COMPACT.format(n);

/** @param {number} n @param {string} noun @param {string} [plural] */
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

/** In the browser's time zone. @param {string | number} time @param {keyof typeof STYLES} style */
export const moment = (time, style) => STYLES[style].format(new Date(time));

/** @param {number} ms */
export function duration(ms) {
  if (ms > 2 * MINUTE) return roughly(ms);
  return ms < SECOND ? `${ms} ms` : `${Number((ms / SECOND).toFixed(ms < 10 * SECOND ? 2 : 1))} s`;
}

/** @param {number} ms */
export function roughly(ms) {
  if (ms < 59.5 * SECOND) return `${Math.max(Math.round(ms / SECOND), 1)} s`;
  if (ms < 59.5 * MINUTE) return `${Math.round(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.round(ms / HOUR)} h` : `${Math.round(ms / DAY)} days`;
}

/** @param {string} time @param {number} now */
export function relative(time, now) {
  const ahead = Date.parse(time) - now;
  if (ahead > SECOND) return `in ${roughly(ahead)}`;
  return ahead > -MINUTE ? "just now" : `${roughly(-ahead)} ago`;
}

/** Rounds down, so that one failure never reads as 100%. @param {number} part @param {number} whole */
export const percent = (part, whole) => `${Math.floor((1000 * part) / whole) / 10}%`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The value of a datetime-local input. @param {string | number} time */
export function toLocalInput(time) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 19);
}

/** RFC 3339, or null if the text is not a time. @param {string | null | undefined} text */
export function toInstant(text) {
  return /** @type {string | null} */ (new Date(text ?? "").toJSON());
}

/** @param {import("../core/types.js").Webhook | null | undefined} webhook */
export function webhookName(webhook) {
  return webhook
    ? webhook.description?.trim() || webhook.url.replace(/^https?:\/\//, "")
    : "Deleted webhook";
}
