// States at a glance. Each has a word and a shape as well as a colour.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { capitalised, moment, relative } from "../rules/format.js";
import { conditionOf, toneOf } from "../rules/trouble.js";
import { waitOf } from "../rules/waits.js";
import { icon } from "./icons.js";

/** @import { Delivery, Outcome, Webhook } from "../core/types.js" */

export const STATUS_TONES = /** @type {const} */ ({
  DELIVERED: "good",
  PENDING: "waiting",
  FAILED: "bad",
  SKIPPED: "off",
});

/** @type {Outcome[]} */
export const OUTCOMES = ["delivered", "pending", "failed", "skipped"];

/** @param {import("./icons.js").IconName} tone @param {string} word */
export const badge = (tone, word) => h(`span.badge.${tone}`, icon(tone), capitalised(word));

/** @param {Delivery} delivery @param {Webhook | null | undefined} webhook */
export function statusBadge(delivery, webhook) {
  const { status, resolvedBy } = delivery;
  if (resolvedBy?.status === "DELIVERED") return h("span.badge.good", icon("again"), "Recovered");
  const word = status === "PENDING" ? waitOf(delivery, webhook, now()).word : status.toLowerCase();
  return badge(STATUS_TONES[status], word);
}

/** @param {Webhook} webhook */
export function webhookBadge(webhook) {
  const condition = conditionOf(webhook, now());
  return badge(toneOf(condition), condition.word);
}

/** @param {string} time @param {"second" | "minute" | "date" | "relative"} style */
export function timeOf(time, style) {
  const text = style === "relative" ? relative(time, now()) : moment(time, style);
  return h("time", { datetime: time, title: moment(time, "full") }, text);
}
