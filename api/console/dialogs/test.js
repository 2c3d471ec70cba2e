// Sends a test event, and watches it land.
import { call } from "../core/api.js";
import { catalogue, exampleOf } from "../core/catalogue.js";
import { h } from "../core/dom.js";
import { deliveryPath, watchDelivery, webhookPath } from "../core/resources.js";
import { href } from "../core/router.js";
import { refreshAll } from "../core/watch.js";
import { linkButton, submitButton } from "../parts/buttons.js";
import { cancelButton, dialogActions, doneButton, openDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";
import { loaded } from "../parts/states.js";
import { timeline, verdict } from "../parts/timeline.js";
import { indent } from "../rules/indent.js";
import { checkedJson, objectText } from "../rules/json_text.js";

/** @import { Delivery, Webhook } from "../core/types.js" */

const PLAIN_DATA = '{"message": "This is a test event."}';

/** The data goes as it was typed, since parsing would round long numbers. @param {Form} form */
function bodyOf(form) {
  return objectText({
    type: JSON.stringify(form.value("type").trim()),
    data: checkedJson(form.value("data").trim() || "{}", "data"),
  });
}

function knownTypes() {
  const options = catalogue().map(({ name }) => h("option", { key: name }, name));
  return h("datalist", { id: "known-types" }, options);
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
  const form = new Form({ type: "webhook.test", data: PLAIN_DATA });
  let suggested = PLAIN_DATA;
  /** @type {Delivery | undefined} */
  let sent;
  const send = async () => {
    sent = await call("POST", `${webhookPath(webhook.id)}/test`, { body: bodyOf(form) });
  };
  const ask = () => {
    // The data follows the catalogue's example until it is typed in, or has been sent.
    const example = exampleOf(form.value("type").trim());
    if (form.value("data") === suggested && !form.task.isBusy && !form.task.problem)
      form.draft.data = suggested = example ? indent(example) : PLAIN_DATA;
    return form.draw(
      send,
      h("p", "A real, signed request goes to this webhook alone."),
      form.input("type", "Event type", { required: true, list: "known-types" }),
      knownTypes(),
      form.lines("data", "Data", { rows: 5, hint: "Any JSON." }),
      form.notice(),
      dialogActions(
        cancelButton(),
        submitButton("Send", { icon: "send", isBusy: form.task.isBusy }),
      ),
    );
  };
  const signal = openDialog("Send a test event", () => (sent ? landing(webhook, sent) : ask()));
  signal.onabort = refreshAll;
}
