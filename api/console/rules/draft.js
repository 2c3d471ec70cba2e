// A webhook's settings as the text of a form, and back. The API judges the values.
import { Problem } from "../core/api.js";
import { toInstant, toLocalInput } from "./format.js";

/** @typedef {Record<string, string>} Draft */
/** @typedef {{ show(value: unknown): string, read(text: string, name: string): unknown }} Codec */

/** @param {string} text @param {RegExp} separator */
const split = (text, separator) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** @type {Codec} */
const TEXT = { show: String, read: (text) => text.trim() };
/** @type {Codec} */
const VERBATIM = { show: String, read: (text) => text };
/** @type {Codec} */
const FLAG = { show: String, read: (text) => text === "true" };
/** What is not a number is sent as it is, for the API to refuse. @type {Codec} */
const NUMBER = {
  show: String,
  read: (text) => (Number.isFinite(Number(text)) ? Number(text) : text),
};
/** @type {Codec} */
const TIME = { show: (value) => toLocalInput(`${value}`), read: (text) => toInstant(text) ?? text };

/** @type {Codec} */
const PREFIXES = { show: (value) => [value].flat().join(", "), read: (text) => split(text, /,/) };

/** @type {Codec} */
const EVENTS = {
  show: (value) => /** @type {string[]} */ (value).join("\n"),
  read: (text) => split(text, /[\n,]/),
};

/** @type {Codec} */
const DELAYS = {
  show: (value) => /** @type {string[]} */ (value).join(", ") || "none",
  read: (text) =>
    text.trim().toLowerCase() === "none"
      ? []
      : split(text, /,/).map((wait) => wait.replace(/ +(?=[a-z])/, "")),
};

/** @type {Codec} */
const HEADERS = {
  show: (value) =>
    Object.entries(/** @type {object} */ (value))
      .map((pair) => pair.join(": "))
      .join("\n"),
  read(text, field) {
    const pairs = split(text, /\n/).map(
      (line) => /^([^:]+?)\s*:\s*(.*)$/.exec(line)?.slice(1) ?? [],
    );
    if (pairs.some((pair) => pair.length === 0))
      throw new Problem(400, "write each header as Name: value", { field });
    if (new Set(pairs.map(([name]) => name)).size < pairs.length)
      throw new Problem(400, "a header is given twice", { field });
    return Object.fromEntries(pairs);
  },
};

const HMAC_OPTIONS = {
  signedContent: VERBATIM,
  signatureFormat: VERBATIM,
  signatureHeader: TEXT,
  timestampHeader: TEXT,
};

/** @type {Record<string, Codec>} */
const CODECS = {
  url: TEXT,
  description: TEXT,
  events: EVENTS,
  activeFrom: TIME,
  ordering: TEXT,
  orderKey: TEXT,
  headers: HEADERS,
  signature: TEXT,
  headerPrefix: PREFIXES,
  secret: VERBATIM,
  ...HMAC_OPTIONS,
  retryPolicy: TEXT,
  retryDelays: DELAYS,
  honorRetryAfter: FLAG,
  timeoutSeconds: NUMBER,
  maxConcurrency: NUMBER,
  ratePerSecond: NUMBER,
};

/** @param {Record<string, unknown>} webhook @returns {Draft} */
export function draftOf(webhook) {
  return Object.fromEntries(
    Object.entries(CODECS).map(([name, { show }]) => {
      const value = name === "secret" ? null : (webhook[name] ?? null);
      return [name, value === null ? "" : show(value)];
    }),
  );
}

/**
 * Only what was edited, so that saving keeps what others changed meanwhile. An emptied field is
 * null, which restores its default.
 * @param {Draft} draft @param {Draft} original
 */
export function changesOf(draft, original) {
  /** @type {Record<string, unknown>} */
  const changes = {};
  for (const [name, { read }] of Object.entries(CODECS)) {
    const text = draft[name] ?? "";
    if (text === original[name] || (name in HMAC_OPTIONS && draft.signature !== "hmac")) continue;
    changes[name] = text.trim() ? read(text, name) : null;
  }
  return changes;
}
