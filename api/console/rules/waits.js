// What a pending delivery, or a webhook's backlog, waits for, and what will move it.
import { count, moment, number, relative, roughly, SECOND } from "./format.js";

/** @import { Delivery, WaitingFor, Webhook } from "../core/types.js" */

/** Past this, a delivery that should be on its way is said to be late. */
export const LATE_MS = 10 * SECOND;

/** @type {Record<Exclude<WaitingFor, "retry">, { what: string, why: string }>} */
const HOLDS = {
  pause: { what: "the pause to end", why: "Sending goes on once the webhook is resumed." },
  rate: {
    what: "the rate limit",
    why: "Events come faster than the webhook’s rate limit allows. Raising it takes effect at once.",
  },
  endpoint: {
    what: "the endpoint",
    why: "It is slow or failing, or has as many requests as it may. Sending goes on as it answers.",
  },
  share: {
    what: "this account’s turn",
    why: "The sender is busy, and accounts take turns. Nothing needs changing.",
  },
  order: {
    what: "an earlier event",
    why: "This webhook gets its events in order, so each waits until the one before it has ended.",
  },
  fleet: {
    what: "a fault on our side",
    why: "The endpoint is not the cause. Sending goes on once the operator has mended it.",
  },
};

/** When the next attempt starts. @param {string} time @param {number} now */
export function dueText(time, now) {
  return Date.parse(time) - now > SECOND ? relative(time, now) : "in a moment";
}

/**
 * @typedef {object} Wait
 * @property {string} word for a badge
 * @property {string} brief for a row
 * @property {string} title
 * @property {string} text
 * @property {string} [since]
 * @property {string} [until] when it will be tried, if that is known
 */

/** @param {Exclude<WaitingFor, "retry">} cause @param {string | null} detail */
const whyHeld = (cause, detail) => HOLDS[cause].why + (detail ? ` The fault: ${detail}.` : "");

/** @param {Delivery} delivery @param {Webhook | null} webhook @returns {Wait} */
function doomed({ nextAttemptAt }, webhook) {
  const when = nextAttemptAt ? `by ${moment(nextAttemptAt, "minute")}` : "first";
  return {
    word: "pending",
    brief: "will be skipped",
    title: "It will be skipped",
    text: webhook
      ? `The webhook is disabled. Unless it is enabled ${when}, this is not sent, and can be recovered later.`
      : "The webhook has been deleted.",
  };
}

/** @param {string} until @param {number} now @returns {Wait} */
function retry(until, now) {
  const due = dueText(until, now);
  const title = `Not delivered yet; it will be retried ${due}`;
  return { word: "retrying", brief: `next ${due}`, title, text: "", until };
}

/**
 * One that a dispatcher has in hand has no cause of its own, but shares that of the backlog behind it.
 * @param {Delivery} delivery @param {Webhook | null | undefined} webhook @param {number} now
 * @returns {Wait}
 */
export function waitOf(delivery, webhook, now) {
  const { waitingFor, nextAttemptAt } = delivery;
  if (webhook === null || webhook?.enabled === false) return doomed(delivery, webhook);
  if (waitingFor === "retry" && nextAttemptAt && !webhook?.paused) return retry(nextAttemptAt, now);

  const isDue = nextAttemptAt && Date.parse(nextAttemptAt) < now;
  const since = delivery.waitingSince ?? (isDue ? nextAttemptAt : delivery.createdAt);
  const waited = now - Date.parse(since);
  const shared = waited > LATE_MS ? webhook?.backlog?.waitingFor : null;
  // The head of a line waits for nothing in it.
  const cause = webhook?.paused ? "pause" : (waitingFor ?? (shared === "order" ? null : shared));
  if (cause && cause !== "retry") {
    const { what } = HOLDS[cause];
    const text = whyHeld(cause, delivery.waitingDetail ?? webhook?.backlog?.waitingDetail ?? null);
    const brief = `waits for ${what}, ${roughly(waited)}`;
    return { word: "waiting", brief, title: `Waiting for ${what}`, text, since };
  }
  if (waited <= LATE_MS) {
    const text = "Its attempt is about to start, or has not ended yet.";
    return { word: "sending", brief: "on its way", title: "On its way", text };
  }
  const limit = webhook?.ratePerSecond ? " under the webhook’s rate limit" : "";
  return {
    word: "waiting",
    brief: `queued for ${roughly(waited)}`,
    title: `Queued for ${roughly(waited)}`,
    text: `It is waiting for its turn${limit}, or for the endpoint to answer.`,
    since,
  };
}

/** @param {number} n */
export const deliveriesCount = (n) => count(n, "delivery", "deliveries");

/** Null if nothing is held back. @param {Webhook} webhook @param {number} now */
export function describeBacklog({ backlog }, now) {
  if (!backlog?.count || !backlog.oldestAt) return null;
  const cause = backlog.waitingFor === "retry" ? null : backlog.waitingFor;
  const what = cause ? HOLDS[cause].what : "a turn";
  const waited = now - Date.parse(backlog.oldestAt);
  const verb = backlog.count === 1 ? "waits" : "wait";
  return {
    what,
    isLate: waited > LATE_MS,
    brief: `${number(backlog.count)} ${verb} for ${what}`,
    text: `${deliveriesCount(backlog.count)} ${verb} for ${what}, the oldest for ${roughly(waited)}.`,
    why: cause ? whyHeld(cause, backlog.waitingDetail) : "",
  };
}

/** Null if none waits for its time. @param {Webhook} webhook @param {number} now */
export function describeRetries({ retries }, now) {
  if (!retries?.count || !retries.nextAt) return null;
  const many = `${retries.truncated ? "At least " : ""}${deliveriesCount(retries.count)}`;
  const due = dueText(retries.nextAt, now);
  return retries.count === 1
    ? `${many} waits for a retry, ${due}.`
    : `${many} wait for a retry, the first ${due}.`;
}
