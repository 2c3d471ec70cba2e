// Sends a webhook the logged events that it has not had, such as those from before it was made.
import { Problem } from "../core/api.js";
import { h } from "../core/dom.js";
import { watchAllWebhooks, webhookPath } from "../core/resources.js";
import { route } from "../core/router.js";
import { submitButton } from "../parts/buttons.js";
import { cancelButton, dialogActions } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { webhookName } from "../rules/format.js";
import { typesOf } from "../rules/typed.js";
import { openSweep, Range } from "./sweep.js";

/** @import { Webhook } from "../core/types.js" */

/** @param {Form} form */
function webhookField(form) {
  const enabled = watchAllWebhooks().data?.data.filter((each) => each.enabled) ?? [];
  return form.select("webhook", "To the webhook", [
    ["", "Choose one"],
    ...enabled.map((each) => /** @type {[string, string]} */ ([each.id, webhookName(each)])),
  ]);
}

/** @param {Webhook} [webhook] without one, the user chooses */
export function openReplay(webhook) {
  const range = new Range();
  const form = new Form({
    ...range.draft,
    webhook: webhook?.id ?? "",
    events: route.query.event ?? "",
    includeDelivered: "false",
  });
  openSweep({ title: "Replay from the event log", verb: "Replay", noun: "replay" }, (start) => {
    const replay = async () => {
      if (!form.value("webhook")) throw new Problem(400, "choose a webhook", { field: "webhook" });
      const events = typesOf(form.value("events"));
      start(`${webhookPath(form.value("webhook"))}/replay`, {
        ...range.demand(form),
        events: events.length ? events : null,
        includeDelivered: form.value("includeDelivered") === "true",
      });
    };
    return form.draw(
      replay,
      h(
        "p",
        "Sends every event of this range that the webhook takes now and has not had, oldest first. That includes events from before it was made.",
      ),
      !webhook && webhookField(form),
      range.fields(form),
      form.input("events", "Only these event types", { placeholder: "All that it takes" }),
      form.checkbox(
        "includeDelivered",
        "Also send those that it has had",
        "The endpoint then gets them a second time, under the same ids.",
      ),
      dialogActions(cancelButton(), submitButton("Replay", { icon: "rewind" })),
    );
  });
}
