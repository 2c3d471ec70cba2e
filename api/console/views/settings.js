// A webhook's settings, its secret, and the ways to switch it off.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { discardEdit, keepEdit } from "../core/edits.js";
import { redraw } from "../core/frame.js";
import { webhookPath } from "../core/resources.js";
import { go, href } from "../core/router.js";
import { WebhookEdit } from "../core/webhook_edit.js";
import { openConfirm } from "../dialogs/confirm.js";
import { openRotate } from "../dialogs/rotate.js";
import { openSecret } from "../dialogs/secret.js";
import { button, copyButton, linkButton, submitButton } from "../parts/buttons.js";
import { Form } from "../parts/form.js";
import { card } from "../parts/shell.js";
import { notice } from "../parts/states.js";
import { toast } from "../parts/toast.js";
import { webhookFields } from "../parts/webhook_fields.js";
import { webhookFrame } from "../parts/webhook_frame.js";
import { changesOf } from "../rules/draft.js";
import { moment } from "../rules/format.js";

/** @import { Session, Webhook } from "../core/types.js" */
/** @typedef {WebhookEdit<Form>} Edit */

/** @param {Webhook} saved */
function announce(saved) {
  if (saved.secret) openSecret(saved, saved.secret, "It is in use from now on.");
  else toast("Settings saved");
}

/** @param {Edit} edit */
function schemeWarning({ stored, form }) {
  const [from, to] = [stored.signature, form.value("signature")];
  const secret = form.value("secret").trim()
    ? "The secret that you gave replaces the present one."
    : from === "ed25519" || to === "ed25519"
      ? "The present secret or key is erased, and a new one is made."
      : to === "hmac"
        ? "The secret stays the same."
        : "The present secret is replaced, unless it is a whsec_ one.";
  return {
    question: "Change the signing scheme?",
    effect: `Requests are signed the new way at once, with no overlap. ${secret} Until the endpoint has caught up it will refuse them, so consider pausing the webhook first.`,
    verb: "Change the scheme",
  };
}

/** @param {Edit} edit */
async function save(edit) {
  const { form } = edit;
  if (edit.clashes.size) return document.getElementById("clashes")?.focus();
  if (!edit.changesScheme) return edit.save(announce);
  changesOf(form.draft, edit.stored); // a slip is pointed out before the question
  openConfirm(schemeWarning(edit), async () => void form.submit(() => edit.save(announce)));
}

/** @param {Edit} edit */
function clashNotice(edit) {
  const { form } = edit;
  /** @param {"mine" | "theirs"} whose */
  const settle = (whose) => () => {
    edit.settleClashes(whose);
    redraw();
  };
  const theirs = [...edit.clashes].map((name) =>
    h(
      "span.clash",
      `${form.labelOf(name) ?? name} is now `,
      edit.stored[name] ? h("code", edit.stored[name]) : "empty",
    ),
  );
  return h(
    "div",
    { id: "clashes", tabindex: -1 },
    notice(
      "warning",
      "Somebody else has changed what you are editing",
      [theirs, "Nothing of yours is saved until you choose."],
      h("div.actions", button("Use theirs", settle("theirs")), button("Keep mine", settle("mine"))),
    ),
  );
}

/** @param {Edit} edit */
function saveBar(edit) {
  const { form } = edit;
  const discard = () => {
    discardEdit(edit);
    redraw();
  };
  const { isBusy } = form.task;
  return h(
    `div.stack.save-bar${edit.isEdited ? ".pinned" : ""}`,
    edit.clashes.size > 0 && clashNotice(edit),
    form.notice(),
    h(
      "div.actions",
      submitButton("Save changes", { isBusy }),
      edit.isEdited && [
        !isBusy && button("Discard", discard),
        h("span.muted.small", isBusy ? "Saving…" : "Not saved yet"),
      ],
    ),
  );
}

/** @param {Webhook} webhook */
const editOf = (webhook) =>
  keepEdit(`settings ${webhook.id}`, () => new WebhookEdit(webhook, new Form({})));

/** @param {Webhook} webhook @param {boolean} readOnly */
function editor(webhook, readOnly) {
  const edit = editOf(webhook);
  const { form } = edit;
  edit.follow(webhook);
  return h(
    "div.card.card-body",
    form.draw(
      () => save(edit),
      h(
        "fieldset.stack",
        { disabled: readOnly },
        webhookFields({ form, stored: edit.stored, webhook, readOnly }),
      ),
      !readOnly && saveBar(edit),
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
function offCard(webhook) {
  const { id, enabled } = webhook;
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
        const edit = editOf(webhook);
        await call("DELETE", webhookPath(id));
        discardEdit(edit);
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
