// States at a glance. Each has a word and a shape as well as a colour.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { capitalised, moment, relative } from "../rules/format.js";
import { icon } from "./icons.js";

/** @import { Delivery, Outcome, Webhook } from "../core/types.js" */

export const STATUS_TONES = /** @type {const} */ ({
  DELIVERED: "good",
  PENDING: "waiting",
  FAILED: "bad",
  SKIPPED: "off",
});
const HEALTH_TONES = /** @type {const} */ ({
  healthy: "good",
  degraded: "warning",
  failing: "bad",
  idle: "off",
});

/** @type {Outcome[]} */
export const OUTCOMES = ["delivered", "pending", "failed", "skipped"];

/** @param {import("./icons.js").IconName} tone @param {string} word */
const badge = (tone, word) => h(`span.badge.${tone}`, icon(tone), capitalised(word));

/** @param {Delivery} delivery */
export function statusBadge({ status, attemptCount }) {
  return badge(
    STATUS_TONES[status],
    status === "PENDING" && attemptCount ? "retrying" : status.toLowerCase(),
  );
}

/** @param {Webhook} webhook */
export function webhookBadge({ enabled, paused, health }) {
  if (!enabled) return badge("off", "disabled");
  if (paused) return badge("pause", "paused");
  return health ? badge(HEALTH_TONES[health.state], health.state) : badge("play", "active");
}

/** @param {string} time @param {"second" | "minute" | "relative"} style */
export function timeOf(time, style) {
  const text = style === "relative" ? relative(time, now()) : moment(time, style);
  return h("time", { datetime: time, title: moment(time, "full") }, text);
}
