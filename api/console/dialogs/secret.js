// Shows a new secret, which the API gives only once.
import { h } from "../core/dom.js";
import { copyButton } from "../parts/buttons.js";
import { dialogActions, doneButton, openDialog } from "../parts/dialog.js";

const LOSS = { warning: "The secret is not shown again.", verb: "I have copied it" };

/** @param {Pick<import("../core/types.js").Webhook, "signature">} webhook @param {string} secret @param {string} [timing] */
export function openSecret({ signature }, secret, timing) {
  const isPublic = signature === "ed25519";
  const what = isPublic ? "public key" : "signing secret";
  const draw = () => [
    h(
      "p",
      "The endpoint verifies each request with this. ",
      !isPublic && h("strong", "Copy it now: it is not shown again."),
    ),
    h(
      "div.handover",
      h("code.secret", { tabindex: 0, autofocus: true }, secret),
      copyButton(what, secret, { iconOnly: true }),
    ),
    timing && h("p.muted", timing),
    dialogActions(doneButton()),
  ];
  openDialog(`Your ${what}`, draw, { guard: () => (isPublic ? null : LOSS) });
}
