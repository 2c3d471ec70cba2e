// What has become of one delivery: the verdict, and each attempt.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { attemptLabel, explain, succeeded } from "../rules/causes.js";
import { duration, roughly } from "../rules/format.js";
import { dueText, waitOf } from "../rules/waits.js";
import { STATUS_TONES, timeOf } from "./badges.js";
import { icon } from "./icons.js";
import { notice } from "./states.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Attempt, DeliveryDetail, Webhook } from "../core/types.js" */

/** @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook */
export function verdict(delivery, webhook) {
  const { title, cause } = explain(delivery, webhook, now());
  const tone = delivery.resolvedBy?.status === "DELIVERED" ? "off" : STATUS_TONES[delivery.status];
  return notice(tone, title, cause.join(" "), null, { ticks: delivery.status === "PENDING" });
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
function waitingStep(delivery, webhook) {
  const { title, since, until } = waitOf(delivery, webhook, now());
  if (until)
    return step("next", "waiting", h("strong", `Next attempt ${dueText(until, now())}`), until);
  if (!since) return null;
  const waited = roughly(now() - Date.parse(since));
  const summary = [
    h("strong", title),
    !title.endsWith(waited) && h("span.muted", ` ${waited} so far`),
  ];
  return step("next", "waiting", summary, since);
}

/** @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook */
export function timeline(delivery, webhook) {
  const { createdAt, resendOf, attempts, status } = delivery;
  return h(
    "ol.timeline",
    step(
      "created",
      resendOf ? "again" : "tray",
      resendOf ? "Resend requested" : "Event received",
      createdAt,
    ),
    attempts.map((attempt, i) => attemptStep(attempt, attempts[i - 1])),
    status === "PENDING" && waitingStep(delivery, webhook),
  );
}
