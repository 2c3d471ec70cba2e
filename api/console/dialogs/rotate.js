// Replaces a webhook's secret, with an overlap in which to deploy the new one.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { webhookPath } from "../core/resources.js";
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

/** @param {Webhook} webhook @param {number} overlapSeconds */
async function rotate(webhook, overlapSeconds) {
  /** @type {Rotation} */
  const rotation = await call("POST", `${webhookPath(webhook.id)}/rotate-secret`, {
    body: { overlapSeconds },
  });
  const end = moment(rotation.previousExpiresAt, "minute");
  const timing =
    webhook.signature === "hmac" ? `It takes over on ${end}.` : `Both secrets sign until ${end}.`;
  openSecret(webhook, rotation.secret, overlapSeconds ? timing : "It is in use from now on.");
}

/** @param {Webhook} webhook */
export function openRotate(webhook) {
  const form = new Form({ overlapSeconds: "86400" });
  const isHmac = webhook.signature === "hmac";
  openDialog("Rotate the secret", () =>
    form.draw(
      () => rotate(webhook, Number(form.value("overlapSeconds"))),
      h(
        "p",
        isHmac
          ? "This scheme signs with one secret at a time. Let the endpoint accept both before the new one takes over."
          : "Requests are signed with the old and the new secret for a while, so the endpoint can switch without missing any.",
      ),
      webhook.rotationEndsAt &&
        notice(
          "warning",
          "A rotation is under way",
          isHmac
            ? "This replaces the secret that is waiting to take over."
            : "The oldest secret will stop working at once.",
        ),
      form.select("overlapSeconds", "Keep the old secret for", OVERLAPS),
      form.notice(),
      dialogActions(cancelButton(), submitButton("Rotate", { isBusy: form.task.isBusy })),
    ),
  );
}
