// The token. It is kept for this tab alone, and goes when the tab closes.
import { redraw } from "./frame.js";

const TOKEN = "hookfleet.token";
const FROM_LINK = "hookfleet.fromLink";

/** Why the last token stopped working, if it did. @type {"link" | "key" | null} */
export let lapsed = null;

export function currentToken() {
  return sessionStorage.getItem(TOKEN);
}

/** @param {string} token @param {{ fromLink: boolean }} origin */
export function signIn(token, { fromLink }) {
  sessionStorage.setItem(TOKEN, token);
  sessionStorage.setItem(FROM_LINK, `${fromLink}`);
  lapsed = null;
  redraw();
}

export function signOut() {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.removeItem(FROM_LINK);
  redraw();
}

/** The API has refused this token. @param {string | null} token */
export function reject(token) {
  if (token === null || token !== currentToken()) return;
  lapsed = sessionStorage.getItem(FROM_LINK) === "true" ? "link" : "key";
  signOut();
}
