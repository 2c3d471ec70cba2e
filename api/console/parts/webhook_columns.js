// The columns that every list of webhooks has.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { webhookPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { webhookName } from "../rules/format.js";
import { conditionOf } from "../rules/trouble.js";
import { webhookBadge } from "./badges.js";
import { rowLink } from "./table.js";

/** @import { Webhook } from "../core/types.js" */
/** @typedef {import("./table.js").Column<Webhook>} Column */

/** @param {(webhook: Webhook) => string | null} accountOf for its link @returns {Column} */
export function endpointColumn(accountOf = () => route.account) {
  return {
    name: "name",
    label: "Endpoint",
    draw: (webhook) => [
      rowLink(href(webhookPath(webhook.id), {}, accountOf(webhook)), webhookName(webhook)),
      webhook.description && h("code.url", webhook.url),
    ],
  };
}

/** @type {Column[]} */
export const CONDITION_COLUMNS = [
  { name: "status", label: "Health", draw: webhookBadge },
  { name: "cause", label: "Cause", draw: (webhook) => conditionOf(webhook, now()).brief },
];
