// Changes that were sent and got no answer, so may or may not have been made. Sending one again
// under its idempotency key gets the first answer, and changes nothing twice.
import { tabStore } from "./storage.js";

const ITEM = "hookfleet.unanswered";
const LONGEST_MS = 23 * 3600_000; // the API keeps an answer for a day
const ABANDONED_MS = 10 * 60_000;

/**
 * @typedef {object} Change
 * @property {string} key
 * @property {string | undefined} body
 * @property {number} sentAt
 * @property {boolean} givesSecret
 */

/** By account, method and path. @type {Map<string, Change>} */
const changes = new Map(JSON.parse(tabStore.getItem(ITEM) ?? "[]"));

function save() {
  if (changes.size) tabStore.setItem(ITEM, JSON.stringify([...changes]));
  else tabStore.removeItem(ITEM);
}

/** @param {string} target */
export function recall(target) {
  const change = changes.get(target);
  return change && Date.now() - change.sentAt < LONGEST_MS ? change : undefined;
}

/** @param {string} target @param {Change} change */
export function remember(target, change) {
  changes.set(target, change);
  save();
}

/** @param {string} target */
export function forget(target) {
  if (changes.delete(target)) save();
}

/** Whoever comes back to a page later means a new action. A secret is still worth fetching. */
export function forgetAbandoned() {
  for (const [target, { sentAt, givesSecret }] of changes)
    if (!givesSecret && Date.now() - sentAt > ABANDONED_MS) forget(target);
}

export function forgetAll() {
  changes.clear();
  save();
}

forgetAbandoned();
