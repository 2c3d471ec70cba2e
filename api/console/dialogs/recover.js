// Recovers what the list's filters show as missed: says how many events that is, then sends them.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { countUnresolved } from "../core/recovery.js";
import { watchWebhook, webhookPath } from "../core/resources.js";
import { route } from "../core/router.js";
import { Task } from "../core/task.js";
import { watch } from "../core/watch.js";
import { submitButton } from "../parts/buttons.js";
import { cancelButton, dialogActions } from "../parts/dialog.js";
import { Form, taskNotice } from "../parts/form.js";
import { retryButton } from "../parts/retry_now.js";
import { notice, retryText } from "../parts/states.js";
import { count } from "../rules/format.js";
import { describeRetries } from "../rules/waits.js";
import { openSweep, Range } from "./sweep.js";

/** @import { Tally } from "../core/recovery.js" */
/** @import { Webhook } from "../core/types.js" */
/** @import { Watch } from "../core/watch.js" */

const ALL_OF_HISTORY = { since: new Date(0).toISOString(), until: null };

/** @type {[string, string][]} */
const STATUSES = [
  ["", "Failed or skipped"],
  ["FAILED", "Failed"],
  ["SKIPPED", "Skipped"],
];

/** @param {Tally} tally */
function tallyText({ events, tests, isAll }) {
  const aside = tests ? ` Test events are left out.` : "";
  if (events)
    return `${isAll ? "" : "At least "}${count(events, "event")} will be sent again.${aside}`;
  return isAll ? `None of these has been missed.${aside}` : "There are too many to count ahead.";
}

/** @param {Watch<Tally> | null} tally */
function forecast(tally) {
  if (!tally) return "Choose a range.";
  if (tally.data) return tallyText(tally.data);
  return tally.problem ? retryText(tally.problem) : "Counting…";
}

/** What is pending cannot be recovered, but need not wait. @param {string} id @param {Task} task */
function waitingRetries(id, task) {
  const webhook = watchWebhook(id).data;
  const retries = webhook && describeRetries(webhook, now());
  if (!retries) return null;
  const text = `${retries} Recover leaves those to their retries.`;
  const offer = !webhook.paused && retryButton(webhook, task);
  return [notice("waiting", "Still being retried", text, offer, { ticks: true }), taskNotice(task)];
}

/** @param {Webhook} webhook */
export function openRecover({ id }) {
  const { event = "", eventId, status } = route.query;
  const range = new Range();
  const form = new Form({
    ...range.draft,
    event: event ?? "",
    status: STATUSES.find(([value]) => value === status)?.[0] ?? "",
  });
  const retrying = new Task();

  openSweep({ title: "Recover missed events", verb: "Recover", noun: "recovery" }, (start) => {
    const filters = {
      event: form.value("event").trim() || null,
      status: form.value("status") || null,
      eventId: eventId || null,
    };
    const period = eventId ? ALL_OF_HISTORY : range.read(form);
    const query = period && { ...period, ...filters };
    const tally =
      query &&
      watch(
        `tally ${JSON.stringify(query)}`,
        () => countUnresolved(id, query),
        () => 30_000,
      );
    const recover = async () =>
      start(
        `${webhookPath(id)}/recover`,
        query ?? range.demand(form),
        tally?.data?.isAll ? tally.data.events : undefined,
      );
    return form.draw(
      recover,
      h("p", "Sends again each event that failed or was skipped, and has not arrived since."),
      eventId ? h("p", "Only the event ", h("code", eventId), ".") : range.fields(form),
      h(
        "div.pair",
        form.input("event", "Only this event type", { placeholder: "Any" }),
        form.select("status", "Deliveries that were", STATUSES),
      ),
      waitingRetries(id, retrying),
      h("p", { role: "status" }, h("strong", forecast(tally))),
      dialogActions(cancelButton(), submitButton("Recover", { icon: "again" })),
    );
  });
}
