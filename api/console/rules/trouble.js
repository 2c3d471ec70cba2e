// How a webhook is doing, why, and how urgent that is. The list, the heading and the fleet's page
// all take their words from here.
import { failureCause, failureLabel } from "./causes.js";
import { moment, relative } from "./format.js";
import { describeBacklog } from "./waits.js";

/** @import { Webhook } from "../core/types.js" */

/** The most urgent first. */
const TONES = /** @type {const} */ ({
  "switched off": "bad",
  failing: "bad",
  "backed up": "warning",
  degraded: "warning",
  paused: "pause",
  disabled: "off",
  scheduled: "waiting",
  healthy: "good",
  idle: "off",
});
const URGENCY = Object.keys(TONES);

/** @type {Record<string, { brief: string, text: string }>} */
const SWITCHED_OFF = {
  gone: {
    brief: "It answered 410 Gone",
    text: "Its endpoint answered 410 Gone, which asks for no more requests.",
  },
  failing: {
    brief: "It failed for too long",
    text: "Every attempt failed, for longer than it is allowed to keep failing.",
  },
};

/**
 * @typedef {object} Condition
 * @property {keyof typeof TONES} word
 * @property {string} [brief] the cause, for a row
 * @property {string} [title] with `text`, if there is anything to tell
 * @property {string} [text]
 */

/** @param {Webhook} webhook @returns {Condition} */
function off({ disabledReason }) {
  const next = "Its events are skipped. Once it is enabled, Recover sends what it missed.";
  const reason = SWITCHED_OFF[disabledReason ?? ""];
  if (!reason) return { word: "disabled", title: "This webhook is disabled", text: next };
  const title = "This webhook was switched off automatically";
  return { word: "switched off", brief: reason.brief, title, text: `${reason.text} ${next}` };
}

/** @param {Webhook} webhook @param {number} now @returns {Condition | null} */
function unwell(webhook, now) {
  const { state, lastFailure } = webhook.health ?? {};
  const failure = lastFailure && {
    brief: `${failureLabel(lastFailure)}, ${relative(lastFailure.at, now)}`,
    text: failureCause(lastFailure).join(" "),
  };
  if (state === "failing") return { word: state, title: "This webhook is failing", ...failure };
  if (state !== "degraded") return null;
  const backlog = describeBacklog(webhook, now);
  if (backlog?.isLate)
    return { word: "backed up", brief: backlog.brief, title: "Deliveries are backed up" };
  if (failure) return { word: state, title: "Some recent attempts failed", ...failure };
  return {
    word: "backed up",
    brief: "Deliveries are late",
    title: "Deliveries are late",
    text: "Some are still waiting for their turn, or for the endpoint to answer.",
  };
}

/** @param {Webhook} webhook @param {number} now @returns {Condition} */
export function conditionOf(webhook, now) {
  const { enabled, paused, activeFrom, health } = webhook;
  if (!enabled) return off(webhook);
  if (paused)
    return {
      word: "paused",
      brief: describeBacklog(webhook, now)?.brief,
      title: "This webhook is paused",
      text: "Its deliveries wait, for up to 72 hours, until it is resumed.",
    };
  const trouble = unwell(webhook, now);
  if (trouble) return trouble;
  if (activeFrom && Date.parse(activeFrom) > now)
    return {
      word: "scheduled",
      brief: `From ${moment(activeFrom, "date")}`,
      title: "This webhook has not started yet",
      text: `It gets only the events that are sent from ${moment(activeFrom, "full")} on.`,
    };
  return { word: health?.state === "healthy" ? "healthy" : "idle" };
}

/** @param {Condition} condition */
export const toneOf = ({ word }) => TONES[word];

/** Equals keep their order. @param {Webhook[]} webhooks @param {number} now */
export function mostUrgentFirst(webhooks, now) {
  const rank = (/** @type {Webhook} */ webhook) => URGENCY.indexOf(conditionOf(webhook, now).word);
  return webhooks.toSorted((one, other) => rank(one) - rank(other));
}

/** The settings that explain which events it gets, and when. @param {Webhook} webhook */
export function traitsOf({ ordering, orderKey, filter, template, ratePerSecond }) {
  return [
    ordering === "all" && "In order",
    ordering === "key" && `In order, by ${orderKey ?? "key"}`,
    filter && "Filtered",
    template !== null && "Template",
    ratePerSecond && `${ratePerSecond} a second at most`,
  ].filter((trait) => typeof trait === "string");
}
