// A webhook's settings, its secret, and the ways to switch it off.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { webhookPath } from "../core/resources.js";
import { go, href, route } from "../core/router.js";
import { openConfirm } from "../dialogs/confirm.js";
import { openRotate } from "../dialogs/rotate.js";
import { openSecret } from "../dialogs/secret.js";
import { button, copyButton, linkButton, submitButton } from "../parts/buttons.js";
import { Form } from "../parts/form.js";
import { card } from "../parts/shell.js";
import { toast } from "../parts/toast.js";
import { webhookFields } from "../parts/webhook_fields.js";
import { webhookFrame } from "../parts/webhook_frame.js";
import { changesOf, draftOf } from "../rules/draft.js";
import { moment } from "../rules/format.js";

/** @import { Session, Webhook } from "../core/types.js" */

/** A refresh never touches the draft. @param {Webhook} webhook @param {boolean} readOnly */
function editor(webhook, readOnly) {
  const edit = keep(`edit ${route.account} ${webhook.id}`, () => ({
    original: draftOf(webhook),
    form: new Form(draftOf(webhook)),
  }));
  const { form } = edit;
  const save = async () => {
    /** @type {Webhook} */
    const saved = await call("PATCH", webhookPath(webhook.id), {
      body: changesOf(form.draft, edit.original),
    });
    [edit.original, form.draft] = [draftOf(saved), draftOf(saved)];
    if (saved.secret) openSecret(saved, saved.secret);
    else toast("Settings saved");
  };
  const isEdited = Object.entries(form.draft).some(([name, text]) => text !== edit.original[name]);
  return h(
    "div.card.card-body",
    form.draw(
      save,
      h("fieldset.stack", { disabled: readOnly }, webhookFields(form, { isNew: false })),
      form.notice(),
      !readOnly &&
        h(
          "div.actions",
          submitButton("Save changes", { isBusy: form.task.isBusy }),
          isEdited && h("span.muted.small", "Not saved yet"),
        ),
    ),
  );
}

/** @param {Webhook} webhook @param {boolean} readOnly */
function secretCard(webhook, readOnly) {
  const { publicKey, rotationEndsAt } = webhook;
  return card(
    publicKey ? "Public key" : "Signing secret",
    publicKey && copyButton("public key", publicKey),
    publicKey
      ? h("code.secret", publicKey)
      : h(
          "p.muted",
          "It was shown once, when it was made. If it is lost or has leaked, rotate it.",
        ),
    rotationEndsAt &&
      h(
        "p",
        `A rotation is under way. The old secret stops on ${moment(rotationEndsAt, "minute")}.`,
      ),
    !readOnly &&
      h(
        "div.actions",
        button("Rotate secret", () => openRotate(webhook), { icon: "again" }),
      ),
  );
}

/** @param {Webhook} webhook */
function offCard({ id, enabled }) {
  const disable = () =>
    openConfirm(
      {
        question: "Disable this webhook?",
        effect:
          "Its pending and new deliveries are skipped. They stay in history, and can be recovered once it is enabled again.",
        verb: "Disable",
      },
      () => call("PATCH", webhookPath(id), { body: { enabled: false } }),
    );
  const remove = () =>
    openConfirm(
      {
        question: "Delete this webhook?",
        effect:
          "Its secret is erased, and nothing more is sent to it, not even a resend. This cannot be undone.",
        verb: "Delete",
      },
      async () => {
        await call("DELETE", webhookPath(id));
        go(href("/"));
        toast("Webhook deleted");
      },
    );
  return card(
    "Switch off",
    null,
    h("p.muted", "For a short break, pause it instead: its deliveries then wait."),
    h(
      "div.actions",
      enabled && button("Disable", disable),
      button("Delete", remove, { tone: "danger" }),
    ),
  );
}

/** @param {Session} session @param {string} id */
export function settingsView(session, id) {
  const { readOnly } = session;
  return webhookFrame(session, id, (webhook) =>
    webhook
      ? h(
          "div.sides.wide-first",
          editor(webhook, readOnly),
          h("div.stack", secretCard(webhook, readOnly), !readOnly && offCard(webhook)),
        )
      : h("div.actions", linkButton("See its deliveries", href(webhookPath(id)))),
  );
}
