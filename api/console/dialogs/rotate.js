// Replaces a webhook's secret, with an overlap in which to deploy the new one.
import { call, etagOf, Problem, unansweredBody } from "../core/api.js";
import { h } from "../core/dom.js";
import { watchWebhook, webhookPath } from "../core/resources.js";
import { refreshAll } from "../core/watch.js";
import { submitButton } from "../parts/buttons.js";
import { cancelButton, dialogActions, openDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { notice } from "../parts/states.js";
import { moment } from "../rules/format.js";
import { openSecret } from "./secret.js";

/** @import { Rotation, Webhook } from "../core/types.js" */

/** @type {[string, string][]} */
const OVERLAPS = [
  ["3600", "1 hour"],
  ["86400", "24 hours"],
  ["604800", "7 days"],
  ["0", "No time at all: it has leaked"],
];

/** @param {Webhook} webhook */
const pathOf = ({ id }) => `${webhookPath(id)}/rotate-secret`;

/** A rotation on top of a colleague's would drop the secret that is in use. @param {unknown} error @returns {never} */
function explainStale(error) {
  if (Problem.from(error).status !== 412) throw error;
  refreshAll();
  throw new Problem(
    412,
    "the webhook has just been changed, so nothing was rotated; look again first",
  );
}

/** @param {Webhook} webhook @param {number} overlapSeconds */
async function rotate(webhook, overlapSeconds) {
  const options = { body: { overlapSeconds }, etag: etagOf(webhook), givesSecret: true };
  /** @type {Rotation} */
  const rotation = await call("POST", pathOf(webhook), options).catch(explainStale);
  const end = moment(rotation.previousExpiresAt, "minute");
  const timing =
    webhook.signature === "hmac" ? `It takes over on ${end}.` : `Both secrets sign until ${end}.`;
  openSecret(webhook, rotation.secret, overlapSeconds ? timing : "It is in use from now on.");
}

/** @param {Webhook} webhook @param {boolean} isUnanswered */
function warning({ rotationEndsAt, signature }, isUnanswered) {
  if (isUnanswered)
    return notice(
      "warning",
      "No answer came",
      "The secret may have been rotated all the same. Press Rotate again to get the new one: that does not rotate it twice.",
    );
  return (
    rotationEndsAt &&
    notice(
      "warning",
      "A rotation is under way",
      signature === "hmac"
        ? "This replaces the secret that is waiting to take over."
        : "The oldest secret will stop working at once.",
    )
  );
}

/** @param {Webhook} opened */
export function openRotate(opened) {
  const form = new Form({ overlapSeconds: "86400" });
  openDialog("Rotate the secret", () => {
    const webhook = watchWebhook(opened.id).data ?? opened;
    // A try that had no answer is repeated exactly, or it would count as another.
    const earlier = unansweredBody("POST", pathOf(webhook));
    if (earlier) form.draft.overlapSeconds = `${JSON.parse(earlier).overlapSeconds}`;
    const { isBusy, problem } = form.task;
    return form.draw(
      () => rotate(webhook, Number(form.value("overlapSeconds"))),
      h(
        "p",
        webhook.signature === "hmac"
          ? "This scheme signs with one secret at a time. Let the endpoint accept both before the new one takes over."
          : "Requests are signed with the old and the new secret for a while, so the endpoint can switch without missing any.",
      ),
      warning(webhook, Boolean(earlier)),
      form.select("overlapSeconds", "Keep the old secret for", OVERLAPS, undefined, {
        disabled: Boolean(earlier),
      }),
      !problem?.isUnanswered && form.notice(),
      dialogActions(cancelButton(), submitButton("Rotate", { isBusy })),
    );
  });
}
