// The audit trail's entries in plain words.
import { capitalised } from "./format.js";

/** @import { AuditEntry } from "../core/types.js" */

/** @type {Record<string, string>} */
export const ACTIONS = {
  "webhook.create": "Created a webhook",
  "webhook.update": "Changed settings",
  "webhook.rotate-secret": "Rotated the secret",
  "webhook.disable": "Switched off automatically",
  "webhook.delete": "Deleted a webhook",
  "webhook.test": "Sent a test event",
  "webhook.retry": "Made retries due",
  "webhook.recover": "Recovered events",
  "webhook.replay": "Replayed events",
  "delivery.resend": "Resent a delivery",
  "event.erase": "Erased an event",
  "key.create": "Created a key",
  "key.revoke": "Revoked a key",
  "link.create": "Made a console link",
  "link.revoke": "Revoked console links",
  "account.create": "Created the account",
  "account.update": "Changed the account",
};

/** Those that belong to no account. @type {Record<string, string>} */
export const FLEET_ACTIONS = {
  "account.erase": "Erased the account",
  "token.create": "Created a token",
  "token.revoke": "Revoked a token",
  "event-type.put": "Described an event type",
  "event-type.delete": "Removed an event type",
};

export const ACTOR_KINDS = {
  admin: "Operator",
  token: "Operator’s token",
  key: "API key",
  link: "Console link",
  fleet: "Automatic",
};

/** @param {AuditEntry} entry */
export function actionText({ action, changes }) {
  const { paused, enabled, ...others } = changes;
  if (
    action === "webhook.update" &&
    Object.keys(others).every((name) => name === "disabledReason")
  ) {
    if (paused && !enabled) return paused.to ? "Paused" : "Resumed";
    if (enabled && !paused) return enabled.to ? "Enabled" : "Disabled";
  }
  return ACTIONS[action] ?? FLEET_ACTIONS[action] ?? action;
}

/** @param {unknown} value @returns {string} */
function valueText(value) {
  if (value === null || value === undefined) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value) && value.length) return value.map(valueText).join(", ");
  if (typeof value === "string") return value;
  return JSON.stringify(value).replace(/^(\{\}|\[\])$/, "none");
}

/** @param {string} name such as "retryDelays" */
const fieldText = (name) =>
  /^(url|tls|uid)$/.test(name)
    ? name.toUpperCase()
    : capitalised(name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));

/** What is new has no earlier value to show. @param {AuditEntry} entry */
export function changesOf({ action, changes }) {
  return Object.entries(changes).map(([name, { from, to }]) => ({
    field: fieldText(name),
    from: action.endsWith(".create") ? null : valueText(from),
    to: valueText(to),
  }));
}
