// Creates a webhook, and shows its secret.
import { call, giveUpOn, unansweredBody } from "../core/api.js";
import { h } from "../core/dom.js";
import { discardEdit, keepEdit } from "../core/edits.js";
import { webhookPath } from "../core/resources.js";
import { go, href } from "../core/router.js";
import { openSecret } from "../dialogs/secret.js";
import { button, linkButton, submitButton } from "../parts/buttons.js";
import { Form } from "../parts/form.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, notice } from "../parts/states.js";
import { webhookFields } from "../parts/webhook_fields.js";
import { changesOf, draftOf } from "../rules/draft.js";
import { objectText } from "../rules/json_text.js";

/** @import { Session, Webhook } from "../core/types.js" */

const PATH = "/webhooks";
const BLANK = draftOf("{}");

class NewWebhook {
  form = new Form(draftOf(unansweredBody("POST", PATH) ?? "{}"));

  get isEdited() {
    return Object.values(this.form.draft).join() !== Object.values(BLANK).join();
  }

  /** A try that had no answer is repeated exactly, or it could make a second webhook. */
  async create() {
    const body = unansweredBody("POST", PATH) ?? objectText(changesOf(this.form.draft, BLANK));
    const page = location.hash;
    /** @type {Webhook & { secret: string }} */
    const webhook = await call("POST", PATH, { body, givesSecret: true });
    discardEdit(this);
    if (location.hash === page) go(href(webhookPath(webhook.id)));
    openSecret(webhook, webhook.secret);
  }

  cancel() {
    discardEdit(this);
    giveUpOn("POST", PATH);
    go(href("/"));
  }
}

const unansweredNotice = () =>
  notice(
    "warning",
    "No answer came",
    "The webhook may have been made all the same. Press Create again to get it and its secret: that does not make a second one.",
  );

/** @param {Session} session */
export function newWebhookView({ readOnly }) {
  if (readOnly)
    return emptyState(
      "off",
      "This link is read-only",
      "It cannot create webhooks.",
      linkButton("Back to the webhooks", href("/")),
    );
  const edit = keepEdit("new webhook", () => new NewWebhook());
  const { form } = edit;
  const { isBusy, problem } = form.task;
  const isUnanswered = unansweredBody("POST", PATH) !== undefined;
  return h(
    "div.narrow.stack",
    pageHeading({ title: "New webhook", trail: [["Webhooks", href("/")]] }),
    h(
      "div.card.card-body",
      form.draw(
        () => edit.create(),
        h(
          "fieldset.stack",
          { disabled: isBusy || isUnanswered },
          webhookFields({ form, stored: BLANK }),
        ),
        h(
          "div.stack.save-bar.pinned",
          isUnanswered && unansweredNotice(),
          !problem?.isUnanswered && form.notice(),
          h(
            "div.actions",
            submitButton("Create webhook", { isBusy }),
            button("Cancel", () => edit.cancel()),
          ),
        ),
      ),
    ),
  );
}
