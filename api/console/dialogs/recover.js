// Recovers a time range: says how many events that is, then shows the progress.
import { Problem } from "../core/api.js";
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { countUnresolved, RecoveryRun } from "../core/recovery.js";
import { route } from "../core/router.js";
import { refreshAll, watch } from "../core/watch.js";
import { button, submitButton } from "../parts/buttons.js";
import { cancelButton, dialogActions, doneButton, openDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { notice, retryText } from "../parts/states.js";
import { describeProblem } from "../rules/causes.js";
import { periodOf } from "../rules/filters.js";
import { count, number, toInstant, toLocalInput } from "../rules/format.js";

/** @import { Webhook } from "../core/types.js" */
/** @typedef {{ events: number, isAll: boolean }} Tally */

/** Null until the form holds a range. @param {Form} form */
function periodIn(form) {
  const [since, until] = [toInstant(form.value("since")), toInstant(form.value("until"))];
  return since && (!until || since < until) ? { since, until } : null;
}

/** @param {Tally} tally */
function tallyText({ events, isAll }) {
  if (!isAll)
    return events
      ? `At least ${count(events, "event")} will be sent again.`
      : "There are too many deliveries to count ahead.";
  return events
    ? `${count(events, "event")} will be sent again.`
    : "There is nothing to recover in this range.";
}

/** @param {RecoveryRun} run @param {Tally | undefined} tally */
function progress(run, tally) {
  const { state, queued, withoutBody, problem } = run;
  const total =
    state === "done" ? queued : tally?.isAll ? Math.max(tally.events, queued) : undefined;
  const bar =
    total === undefined ? { key: "open" } : { max: total || 1, value: total ? queued : 1 };
  return [
    (total !== undefined || state === "running") &&
      h("progress", { "aria-label": "Events queued", ...bar }),
    state === "running" &&
      h(
        "p",
        { role: "status" },
        total
          ? `Queued ${number(queued)} of ${count(total, "event")}…`
          : `Queued ${count(queued, "event")}…`,
      ),
    problem &&
      notice(
        problem.isTemporary ? "warning" : "bad",
        describeProblem(problem).title,
        retryText(problem),
      ),
    state === "stopped" &&
      notice("off", `Stopped after ${count(queued, "event")}`, "Recover again to send the rest."),
    state === "done" &&
      notice(
        "good",
        `Queued ${count(queued, "event")}`,
        queued
          ? "Each shows in the list as a resend, and is retried like any other delivery."
          : "There was nothing to recover.",
      ),
    withoutBody > 0 &&
      notice(
        "warning",
        `Passed over ${number(withoutBody)}`,
        "Their payloads have not been recorded yet. Recover again shortly.",
      ),
    dialogActions(state === "running" ? button("Stop", () => run.stop()) : doneButton()),
  ];
}

/** Starts from the period that the page shows. @param {Webhook} webhook */
export function openRecover({ id }) {
  const shown = periodOf(route.query, now());
  const form = new Form({
    since: toLocalInput(shown.since),
    until: shown.until ? toLocalInput(shown.until) : "",
  });
  /** @type {{ run: RecoveryRun, tally: Tally | undefined } | undefined} */
  let started;

  const ask = () => {
    const period = periodIn(form);
    const tally =
      period &&
      watch(
        `tally ${JSON.stringify(period)}`,
        () => countUnresolved(id, period),
        () => Infinity,
      );
    const start = async () => {
      if (!period) throw new Problem(400, "this must be later than the start", { field: "until" });
      started = { run: new RecoveryRun(id, period), tally: tally?.data };
    };
    const forecast = tally?.data
      ? tallyText(tally.data)
      : tally?.problem
        ? retryText(tally.problem)
        : "Counting…";
    return form.draw(
      start,
      h(
        "p",
        "Sends again each event of this range that failed or was skipped, unless it has since been delivered or is pending.",
      ),
      h(
        "div.pair",
        form.input("since", "From", { type: "datetime-local", step: 1, required: true }),
        form.input("until", "To", {
          type: "datetime-local",
          step: 1,
          hint: "If empty, up to now.",
        }),
      ),
      h("p", { role: "status" }, h("strong", tally ? forecast : "Choose a range.")),
      dialogActions(cancelButton(), submitButton("Recover", { icon: "again" })),
    );
  };
  const signal = openDialog("Recover missed events", () =>
    started ? progress(started.run, started.tally) : ask(),
  );
  signal.onabort = () => {
    started?.run.stop();
    refreshAll();
  };
}
