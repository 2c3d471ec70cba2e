// What Recover and Replay share: a range to choose, and then the progress through it.
import { Problem } from "../core/api.js";
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { RecoveryRun } from "../core/recovery.js";
import { route } from "../core/router.js";
import { refreshAll } from "../core/watch.js";
import { button } from "../parts/buttons.js";
import { dialogActions, doneButton, openDialog } from "../parts/dialog.js";
import { notice, retryText } from "../parts/states.js";
import { describeProblem } from "../rules/complaints.js";
import { periodOf } from "../rules/filters.js";
import { count, number, toInstant, toLocalInput } from "../rules/format.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Form } from "../parts/form.js" */

/** A form's range, which starts as the one that the page shows. */
export class Range {
  #shown = periodOf(route.query, now());

  get draft() {
    const { since, until } = this.#shown;
    return { since: toLocalInput(since), until: until ? toLocalInput(until) : "" };
  }

  /** Null until the form holds a range. @param {Form} form */
  read(form) {
    /** A field has whole seconds, so one that is untouched stands for the exact time. @param {"since" | "until"} name */
    const bound = (name) =>
      form.value(name) === this.draft[name] ? this.#shown[name] : toInstant(form.value(name));
    const [since, until] = [bound("since"), bound("until")];
    return since && (!until || since < until) ? { since, until } : null;
  }

  /** @param {Form} form */
  demand(form) {
    const period = this.read(form);
    if (period) return period;
    throw new Problem(400, "this must be later than the start", { field: "until" });
  }

  /** @param {Form} form */
  fields(form) {
    const type = { type: "datetime-local", step: 1 };
    return h(
      "div.pair",
      form.input("since", "From", { ...type, required: true }),
      form.input("until", "To", { ...type, hint: "If empty, up to now." }),
    );
  }
}

/** @typedef {{ title: string, verb: "Recover" | "Replay", noun: string }} Words */

/** @param {RecoveryRun} run @param {Words} words */
function outcome({ state, queued, problem }, { verb }) {
  const events = count(queued, "event");
  if (state === "done")
    return queued
      ? notice("good", `Queued ${events}`, "Each is a new delivery, and is retried like any other.")
      : notice("off", "Nothing was queued", `There was nothing to ${verb.toLowerCase()}.`);
  if (problem?.status === 401)
    return notice(
      "bad",
      `Stopped after ${events}`,
      `Your link or key expired. What has been queued is still sent. Open the console again, and ${verb} sends the rest.`,
    );
  return [
    problem &&
      notice(
        problem.isTemporary ? "warning" : "bad",
        describeProblem(problem).title,
        retryText(problem),
      ),
    state === "stopped" &&
      notice("off", `Stopped after ${events}`, `${verb} again to send the rest.`),
  ];
}

/** @param {RecoveryRun} run @param {number | undefined} expected @param {Words} words */
function progress(run, expected, words) {
  const { state, queued, withoutBody } = run;
  const total = expected && Math.max(expected, queued);
  const bar = total ? { max: total, value: queued } : { key: "open" };
  const done = total ? `${number(queued)} of ${count(total, "event")}` : count(queued, "event");
  return [
    state === "running" && [
      h("progress", { "aria-label": "Events queued", ...bar }),
      h("p", { role: "status" }, `Queued ${done}…`),
    ],
    outcome(run, words),
    withoutBody > 0 &&
      notice(
        "warning",
        `Passed over ${number(withoutBody)}`,
        "History does not have their payloads: they have been dropped, or are not recorded yet.",
      ),
    dialogActions(state === "running" ? button("Stop", () => run.stop()) : doneButton()),
  ];
}

/** @typedef {(path: string, request: object, expected?: number) => void} Start */

/** @param {Words} words @param {(start: Start) => Child} ask draws the first step */
export function openSweep(words, ask) {
  /** @type {{ run: RecoveryRun, expected: number | undefined } | undefined} */
  let started;
  /** @type {Start} */
  const start = (path, request, expected) => {
    started ??= { run: new RecoveryRun(path, request), expected };
  };
  const guard = () => {
    const { state, problem } = started?.run ?? {};
    const warning = `Closing stops the ${words.noun}. What has been queued is still sent.`;
    if (state === "running") return { warning, verb: "Stop and close" };
    const unfinished = `The ${words.noun} has not finished.`;
    return problem?.status === 401 ? { warning: unfinished, verb: "Close" } : null;
  };
  const draw = () => (started ? progress(started.run, started.expected, words) : ask(start));
  openDialog(words.title, draw, { guard }).onabort = () => {
    started?.run.stop();
    refreshAll();
  };
}
