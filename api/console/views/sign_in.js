// Asks for an account's key or the admin token.
import { call, Problem } from "../core/api.js";
import { lapsed, signIn } from "../core/credential.js";
import { h } from "../core/dom.js";
import { hasUnsavedEdits } from "../core/edits.js";
import { keep } from "../core/frame.js";
import { submitButton } from "../parts/buttons.js";
import { Form } from "../parts/form.js";
import { returnLink } from "../parts/shell.js";
import { notice } from "../parts/states.js";

/** @param {string} typed */
async function tryToken(typed) {
  const token = typed.trim().replace(/^Bearer\s+/i, "");
  await call("GET", "/session", { token, account: null }).catch((error) => {
    if (Problem.from(error).status !== 401) throw error;
    throw new Problem(401, "this key is unknown, or has been revoked", { field: "token" });
  });
  signIn(token, { fromLink: false });
}

export function signInView() {
  const form = keep("sign in", () => new Form({ token: "" }));
  return h(
    "div.card.sign-in",
    form.draw(
      () => tryToken(form.value("token")),
      h("div", h("h1", "Sign in"), h("p.muted", "See what was sent, and fix what failed.")),
      lapsed === "link" &&
        notice(
          "warning",
          "This link has expired",
          "Open the console again from the application that sent you here.",
        ),
      lapsed === "link" && returnLink("primary"),
      lapsed === "key" &&
        notice("warning", "You have been signed out", "Your key no longer works."),
      hasUnsavedEdits() &&
        h(
          "p.muted",
          "Your unsaved edits are kept, if you sign in or paste a new link in this tab.",
        ),
      form.input("token", "API key", {
        type: "password",
        required: true,
        autofocus: true,
        hint: "Or the admin token. It is kept only until this tab closes.",
      }),
      form.notice(),
      submitButton("Sign in", { isBusy: form.task.isBusy }),
    ),
  );
}
