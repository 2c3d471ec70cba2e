// Where the user is. All of it is in the URL's fragment, as `#/webhooks/ID?status=FAILED`; an
// operator's paths start with `/accounts/ID`.
import { signIn } from "./credential.js";
import { redraw } from "./frame.js";

/** @typedef {Record<string, string | null | undefined>} Query */

export const route = {
  /** @type {string | null} */
  account: null,
  path: "/",
  /** @type {Query} */
  query: {},
};

/** Empty values are left out. @param {Query} query */
export function queryText(query) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return search.size ? `?${search}` : "";
}

/** @param {string} path @param {Query} [query] @param {string | null} [account] */
export function href(path, query = {}, account = route.account) {
  const prefix = account === null ? "" : `/accounts/${encodeURIComponent(account)}`;
  return `#${prefix}${path}${queryText(query)}`;
}

/** This page with some of its query changed, from the first of its results. @param {Query} changes */
export function hrefWith(changes) {
  return href(route.path, { ...route.query, cursor: null, ...changes });
}

/** Takes a link's token out of the address bar and the history. */
function acceptLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!location.hash.startsWith("#token=")) return;
  signIn(link.get("token")?.trim() ?? "", { fromLink: true });
  const to = link.get("to");
  history.replaceState(null, "", to?.startsWith("/") ? `#${to}` : "#/");
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @type {() => void} */
let onNewPage = () => {};

function readLocation() {
  acceptLink();
  const [, account, path, query] =
    /^#?(?:\/accounts\/([^/?]+))?([^?]*)(.*)/.exec(location.hash) ?? [];
  const before = href(route.path);
  route.account = account ? decode(account) : null;
  route.path = path?.replace(/\/$/, "") || "/";
  route.query = Object.fromEntries(new URLSearchParams(query));
  if (href(route.path) !== before) onNewPage();
  redraw();
}

/** @param {string} target from href() */
export function go(target) {
  if (target !== location.hash) history.pushState(null, "", target);
  readLocation();
}

/** @param {() => void} arrive runs when more than the query has changed */
export function followLocation(arrive) {
  readLocation();
  onNewPage = arrive;
  addEventListener("hashchange", readLocation);
}
