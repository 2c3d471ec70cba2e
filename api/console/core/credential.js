// The token. It is kept for this tab alone, and goes when the tab closes.
import { redraw } from "./frame.js";
import { tabStore } from "./storage.js";

const TOKEN = "hookfleet.token";
const FROM_LINK = "hookfleet.fromLink";

/** Why the last token stopped working, if it did. @type {"link" | "key" | null} */
export let lapsed = null;

export function currentToken() {
  return tabStore.getItem(TOKEN);
}

/** @param {string} token @param {{ fromLink: boolean }} origin */
export function signIn(token, { fromLink }) {
  tabStore.setItem(TOKEN, token);
  tabStore.setItem(FROM_LINK, `${fromLink}`);
  lapsed = null;
  redraw();
}

export function signOut() {
  tabStore.removeItem(TOKEN);
  tabStore.removeItem(FROM_LINK);
  redraw();
}

/** The API has refused this token. @param {string | null} token */
export function reject(token) {
  if (token === null || token !== currentToken()) return;
  lapsed = tabStore.getItem(FROM_LINK) === "true" ? "link" : "key";
  signOut();
}

/** The account of the last key or link that worked. @type {string | null} */
export let ownAccount = null;

/** @param {string | null} account */
export function noteOwnAccount(account) {
  ownAccount = account;
}
