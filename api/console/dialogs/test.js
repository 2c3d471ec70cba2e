// Sends a test event, and watches it land.
import { call, Problem } from "../core/api.js";
import { h } from "../core/dom.js";
import { deliveryPath, watchDelivery, webhookPath } from "../core/resources.js";
import { href } from "../core/router.js";
import { refreshAll } from "../core/watch.js";
import { linkButton, submitButton } from "../parts/buttons.js";
import { cancelButton, dialogActions, doneButton, openDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { loaded } from "../parts/states.js";
import { timeline, verdict } from "../parts/timeline.js";
import { isJson } from "../rules/indent.js";

/** @import { Delivery, Webhook } from "../core/types.js" */

/** The data goes as it was typed, since parsing would round long numbers. @param {Form} form */
function bodyOf(form) {
  const data = form.value("data").trim() || "{}";
  if (!isJson(data)) throw new Problem(400, "data is not valid JSON", { field: "data" });
  return `{"type": ${JSON.stringify(form.value("type").trim())}, "data": ${data}}`;
}

/** @param {Webhook} webhook @param {Delivery} sent */
function landing(webhook, sent) {
  return [
    loaded(watchDelivery(sent), (delivery) => [
      verdict(delivery, webhook),
      timeline(delivery, webhook),
    ]),
    dialogActions(linkButton("Open the delivery", href(deliveryPath(sent))), doneButton()),
  ];
}

/** @param {Webhook} webhook */
export function openTest(webhook) {
  const form = new Form({ type: "webhook.test", data: '{"message": "This is a test event."}' });
  /** @type {Delivery | undefined} */
  let sent;
  const send = async () => {
    sent = await call("POST", `${webhookPath(webhook.id)}/test`, { body: bodyOf(form) });
  };
  const ask = () =>
    form.draw(
      send,
      h("p", "A real, signed request goes to this webhook alone."),
      form.input("type", "Event type", { required: true }),
      form.lines("data", "Data", { hint: "Any JSON." }),
      form.notice(),
      dialogActions(
        cancelButton(),
        submitButton("Send", { icon: "send", isBusy: form.task.isBusy }),
      ),
    );
  const signal = openDialog("Send a test event", () => (sent ? landing(webhook, sent) : ask()));
  signal.onabort = refreshAll;
}
