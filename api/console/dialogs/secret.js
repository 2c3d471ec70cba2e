// Shows a new secret, which the API gives only once.
import { h } from "../core/dom.js";
import { copyButton } from "../parts/buttons.js";
import { dialogActions, doneButton, openDialog } from "../parts/dialog.js";

/** @param {import("../core/types.js").Webhook} webhook @param {string} secret @param {string} [timing] */
export function openSecret({ signature }, secret, timing) {
  const isPublic = signature === "ed25519";
  const what = isPublic ? "public key" : "signing secret";
  openDialog(`Your ${what}`, () => [
    h(
      "p",
      "The endpoint verifies each request with this. ",
      !isPublic && h("strong", "Copy it now: it is not shown again."),
    ),
    h("code.secret", secret),
    timing && h("p.muted", timing),
    dialogActions(copyButton(what, secret, {}), doneButton()),
  ]);
}
