// Creates a webhook, and shows its secret.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { webhookPath } from "../core/resources.js";
import { go, href } from "../core/router.js";
import { openSecret } from "../dialogs/secret.js";
import { linkButton, submitButton } from "../parts/buttons.js";
import { Form } from "../parts/form.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState } from "../parts/states.js";
import { webhookFields } from "../parts/webhook_fields.js";
import { changesOf, draftOf } from "../rules/draft.js";

/** @import { Session, Webhook } from "../core/types.js" */

const BLANK = draftOf({ signature: "standard", retryPolicy: "standard", honorRetryAfter: false });

/** @param {Form} form */
async function create(form) {
  /** @type {Webhook & { secret: string }} */
  const webhook = await call("POST", "/webhooks", { body: changesOf(form.draft, BLANK) });
  go(href(webhookPath(webhook.id)));
  openSecret(webhook, webhook.secret);
}

/** @param {Session} session */
export function newWebhookView({ readOnly }) {
  if (readOnly)
    return emptyState(
      "off",
      "This link is read-only",
      "It cannot create webhooks.",
      linkButton("Back to the webhooks", href("/")),
    );
  const form = keep("new webhook", () => new Form(BLANK));
  return h(
    "div.narrow.stack",
    pageHeading({ title: "New webhook", trail: [["Webhooks", href("/")]] }),
    h(
      "div.card.card-body",
      form.draw(
        () => create(form),
        webhookFields(form, { isNew: true }),
        form.notice(),
        h(
          "div.actions",
          submitButton("Create webhook", { isBusy: form.task.isBusy }),
          linkButton("Cancel", href("/")),
        ),
      ),
    ),
  );
}
