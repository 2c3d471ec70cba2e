// What stands in for content that is loading, missing or out of reach.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { href } from "../core/router.js";
import { describeProblem } from "../rules/complaints.js";
import { MINUTE, moment, roughly } from "../rules/format.js";
import { button, linkButton } from "./buttons.js";
import { icon } from "./icons.js";

/** @import { Problem } from "../core/api.js" */
/** @import { Child } from "../core/dom.js" */
/** @import { Watch } from "../core/watch.js" */
/** @import { IconName } from "./icons.js" */

/** @param {IconName} name @param {string} title @param {Child} text @param {Child} [action] */
export function emptyState(name, title, text, action) {
  return h("div.empty", icon(name), h("h2", title), h("p", text), action);
}

/**
 * @param {"good" | "bad" | "waiting" | "off" | "warning"} tone @param {string} title
 * @param {Child} text @param {Child} [action]
 * @param {{ ticks?: boolean }} [options] a screen reader would read out each tick of a time in it
 */
export function notice(tone, title, text, action, { ticks = false } = {}) {
  return h(
    `div.notice.${tone}`,
    { role: ticks ? "note" : tone === "bad" ? "alert" : "status" },
    icon(tone),
    h("div", h("strong", title), h("p", text)),
    action,
  );
}

/** @param {Problem} problem */
export function problemNotice(problem) {
  const { title, text } = describeProblem(problem);
  return notice("bad", title, [text, problem.isTemporary && ` Try again in ${timeLeft(problem)}.`]);
}

/** @param {Problem} problem */
const timeLeft = (problem) => roughly(problem.retryAt - now());

/** The countdown is hidden from screen readers, which would read each tick. @param {Problem} problem */
export function retryText(problem) {
  const countdown = h("span", { "aria-hidden": true }, ` Trying again in ${timeLeft(problem)}.`);
  return [describeProblem(problem).text, problem.isTemporary && countdown];
}

export function noSuchPage() {
  return emptyState("search", "Not found", "There is no such page.", startLink());
}

const startLink = () => linkButton("Back to the start", href("/", {}, null));

/**
 * Draws the data once it is there. If a refresh fails, the old data stays, under a warning.
 * @template T
 * @param {Watch<T>} watch @param {(data: T) => Child} draw
 * @param {{ isMinor?: boolean }} [options] a minor part leaves the warning to the page's main one
 * @returns {Child}
 */
export function loaded(watch, draw, { isMinor = false } = {}) {
  const { data, problem } = watch;
  const retry = button("Try now", () => watch.refresh());
  if (data !== undefined) {
    const warning =
      problem &&
      !isMinor &&
      notice(
        "warning",
        describeProblem(problem).title,
        ["What you see may be out of date. ", retryText(problem)],
        retry,
      );
    return [warning, draw(data)];
  }
  if (!problem)
    return h("div.loading", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
  const action = problem.isTemporary ? retry : problem.status === 404 && startLink();
  return h(
    "div",
    { role: "alert", key: "failure" },
    emptyState("warning", describeProblem(problem).title, retryText(problem), action),
  );
}

/** @param {string | null | undefined} historyAsOf */
export function lagNotice(historyAsOf) {
  if (!historyAsOf || now() - Date.parse(historyAsOf) < 2 * MINUTE) return null;
  return notice(
    "warning",
    "History is running behind",
    `It is complete up to ${moment(historyAsOf, "minute")}. Later deliveries may have been sent, and will show up here.`,
  );
}
