// What has become of one delivery: the verdict, and each attempt.
import { h } from "../core/dom.js";
import { attemptLabel, explain, succeeded } from "../rules/causes.js";
import { duration } from "../rules/format.js";
import { STATUS_TONES, timeOf } from "./badges.js";
import { dueText } from "./delivery_table.js";
import { icon } from "./icons.js";
import { notice } from "./states.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Attempt, DeliveryDetail, Webhook } from "../core/types.js" */

/** @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook */
export function verdict(delivery, webhook) {
  const { title, cause } = explain(delivery, webhook);
  return notice(STATUS_TONES[delivery.status], title, cause.join(" "));
}

/** @param {string} key @param {import("./icons.js").IconName} tone @param {Child} summary @param {string} time @param {Child} [more] */
function step(key, tone, summary, time, more) {
  return h(
    `li.${tone}`,
    { key },
    icon(tone),
    h("div.step", h("p", h("span", summary), timeOf(time, "second")), more),
  );
}

/** A response that repeats the one before is not shown again. @param {Attempt} attempt @param {Attempt | undefined} before */
function attemptStep(attempt, before) {
  const { number, startedAt, durationMs, errorDetail, responseSnippet } = attempt;
  const isRepeat = responseSnippet === before?.responseSnippet;
  return step(
    `${number} ${startedAt}`,
    succeeded(attempt) ? "good" : "bad",
    [
      h("strong", attemptLabel(attempt)),
      h("span.muted", ` attempt ${number} · ${duration(durationMs)}`),
    ],
    startedAt,
    [
      errorDetail && h("div.muted.small", errorDetail),
      responseSnippet &&
        (isRepeat
          ? h("div.muted.small", "Same response")
          : h(
              "pre",
              { tabindex: 0, role: "group", "aria-label": `Response to attempt ${number}` },
              responseSnippet,
            )),
    ],
  );
}

/** @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook */
export function timeline({ createdAt, resendOf, attempts, nextAttemptAt }, webhook) {
  return h(
    "ol.timeline",
    step(
      "created",
      resendOf ? "again" : "tray",
      resendOf ? "Resend requested" : "Event received",
      createdAt,
    ),
    attempts.map((attempt, i) => attemptStep(attempt, attempts[i - 1])),
    nextAttemptAt &&
      !webhook?.paused &&
      step("next", "waiting", h("strong", `Next attempt ${dueText(nextAttemptAt)}`), nextAttemptAt),
  );
}
