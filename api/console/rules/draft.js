// A webhook's settings as the text of a form, and back. The API judges the values.
import { Problem } from "../core/api.js";
import { toInstant, toLocalInput } from "./format.js";
import { indent } from "./indent.js";
import { checkedJson, membersOf } from "./json_text.js";
import { durationOf, durationsOf, typesOf, typesText } from "./typed.js";

/** @typedef {Record<string, string>} Draft */

/**
 * From a value's JSON to a control's text, and back. Neither sees null or an empty control.
 * @typedef {{ show(json: string): string, read(text: string, field: string): string }} Codec
 */

/**
 * @template T
 * @param {(value: T) => string} show @param {(text: string, field: string) => unknown} read
 * @returns {Codec}
 */
const codec = (show, read) => ({
  show: (json) => show(JSON.parse(json)),
  read: (text, field) => JSON.stringify(read(text, field)),
});

/** @param {string} field @param {string} advice @returns {never} */
function refuse(field, advice) {
  throw new Problem(400, advice, { field });
}

const TEXT = codec(String, (text) => text.trim());
const VERBATIM = codec(String, (text) => text);
const FLAG = codec(String, (text) => text === "true");
const ORDERING = codec(String, (text) => (text === "none" ? null : text));
const TIME = codec(toLocalInput, (text) => toInstant(text) ?? text);
const EVENTS = codec(typesText, (text) => (typesOf(text).length ? typesOf(text) : null));
const PREFIXES = codec((value) => [value].flat().join(", "), typesOf);
/** @type {Codec} */
const JSON_TEXT = { show: indent, read: checkedJson };

/** What is not a number is sent as it is, for the API to refuse. */
const NUMBER = codec(String, (text) => (Number.isFinite(Number(text)) ? Number(text) : text));

const DELAYS = codec(
  (/** @type {string[]} */ waits) => waits.join(", ") || "none",
  (text, field) =>
    /^\s*none\s*$/i.test(text)
      ? []
      : (durationsOf(text) ??
        refuse(field, "write each wait with one unit, and commas between: 30s, 5m, 90m")),
);

const PATIENCE = codec(
  (value) => (value === "off" ? "never" : `${value}`),
  (text, field) =>
    /^\s*(never|off)\s*$/i.test(text)
      ? "off"
      : (/[a-z]/i.test(text) && durationOf(text)) ||
        refuse(field, "write a time with its unit, such as 12h or 3 days, or never"),
);

const HEADERS = codec(
  (/** @type {object} */ headers) =>
    Object.entries(headers)
      .map((pair) => pair.join(": "))
      .join("\n"),
  (text, field) => {
    const pairs = (text.match(/\S.*/g) ?? []).map(
      (line) =>
        /^([^:]+?)\s*:\s*(.*)$/.exec(line.trim())?.slice(1) ??
        refuse(field, "write each header as Name: value"),
    );
    if (new Set(pairs.map(([name]) => name)).size < pairs.length)
      refuse(field, "a header is given twice");
    return Object.fromEntries(pairs);
  },
);

const HMAC_OPTIONS = {
  signedContent: VERBATIM,
  signatureFormat: VERBATIM,
  signatureHeader: TEXT,
  timestampHeader: TEXT,
};

/** The fields that have one control each. @type {Record<string, Codec>} */
const CODECS = {
  url: TEXT,
  description: TEXT,
  events: EVENTS,
  filter: JSON_TEXT,
  template: JSON_TEXT,
  activeFrom: TIME,
  ordering: ORDERING,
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
  disableAfter: PATIENCE,
  disableOnGone: FLAG,
};

/** The fields that have a control for each member, and are saved whole. `auth` also has a switch. */
export const MEMBERS = {
  auth: ["tokenUrl", "clientId", "clientSecret", "scope", "audience"],
  tls: ["certificate", "key", "ca"],
};

/** @param {string} json a webhook, or some of its fields @returns {Draft} */
export function draftOf(json) {
  const [fields, values] = [membersOf(json), JSON.parse(json)];
  /** @type {Draft} */
  const draft = { auth: `${Boolean(values.auth)}` };
  for (const [name, { show }] of Object.entries(CODECS)) {
    const field = fields[name] ?? "null";
    draft[name] = field === "null" || name === "secret" ? "" : show(field);
  }
  for (const [name, members] of Object.entries(MEMBERS))
    for (const member of members) draft[member] = values[name]?.[member] ?? "";
  if (values.ordering === null) draft.ordering = "none";
  return draft;
}

/** @param {Draft} draft @param {string[]} members */
function filledIn(draft, members) {
  const pairs = members.map((name) => [name, draft[name]?.trim()]).filter(([, text]) => text);
  return pairs.length ? Object.fromEntries(pairs) : null;
}

/** @param {Draft} draft @param {Draft} original */
function credentialChanges(draft, original) {
  /** @param {string[]} names */
  const differ = (names) => names.some((name) => draft[name] !== original[name]);
  const auth = draft.auth === "true" ? { type: "oauth2", ...filledIn(draft, MEMBERS.auth) } : null;
  // A stored key is of no use without its certificate, and goes with it.
  const hasLoneKey = !draft.certificate?.trim() && draft.key === original.key;
  const tls = filledIn(draft, hasLoneKey ? ["ca"] : MEMBERS.tls);
  return {
    ...(differ(auth ? ["auth", ...MEMBERS.auth] : ["auth"]) && { auth: JSON.stringify(auth) }),
    ...(differ(MEMBERS.tls) && { tls: JSON.stringify(tls) }),
  };
}

/**
 * The JSON of each edited field. The rest is left out, so it keeps its value, or in a new webhook
 * gets the operator's default. An emptied field is null.
 * @param {Draft} draft @param {Draft} original
 */
export function changesOf(draft, original) {
  /** @type {Record<string, string>} */
  const changes = {};
  for (const [name, { read }] of Object.entries(CODECS)) {
    const text = draft[name] ?? "";
    const isHidden =
      name in HMAC_OPTIONS
        ? draft.signature !== "hmac"
        : name === "orderKey" && draft.ordering !== "key";
    if (text !== original[name] && !isHidden)
      changes[name] = text.trim() ? read(text, name) : "null";
  }
  if (changes.ordering && draft.ordering !== "key") changes.orderKey = "null";
  return { ...changes, ...credentialChanges(draft, original) };
}

/**
 * Moves the edits that were made to `base` onto `fresh`. A clash is a field that both changed.
 * @param {Draft} edited @param {Draft} base @param {Draft} fresh
 */
export function rebase(edited, base, fresh) {
  const mine = Object.entries(edited).filter(([name, text]) => text !== base[name]);
  return {
    draft: { ...fresh, ...Object.fromEntries(mine) },
    clashes: mine
      .filter(([name, text]) => fresh[name] !== base[name] && fresh[name] !== text)
      .map(([name]) => name),
  };
}
