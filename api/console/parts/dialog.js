// The modal dialog. The browser traps the focus in it, and returns the focus afterwards.
//
// A dialog whose closing would lose something has a guard. It then asks before Esc closes it, stays
// open when the page or the token changes, and waits beneath any dialog that opens meanwhile.
import { h } from "../core/dom.js";
import { redraw } from "../core/frame.js";
import { isAnyTaskBusy } from "../core/task.js";
import { button } from "./buttons.js";
import { notice } from "./states.js";
import { toastLayer } from "./toast.js";

/** @import { Child } from "../core/dom.js" */
/** @typedef {() => { warning: string, verb: string } | null} Guard */

/**
 * @typedef {object} Dialog
 * @property {number} key
 * @property {string} title
 * @property {() => Child} draw
 * @property {Guard} guard
 * @property {boolean} wasGuarded when it was last drawn
 * @property {boolean} isAsking
 * @property {AbortController} end
 */

const ON_ITS_WAY = {
  warning: "The request is on its way, and closing does not take it back.",
  verb: "Close anyway",
};

/** The last one is shown. @type {Dialog[]} */
const dialogs = [];
let dialogsMade = 0;

/**
 * @param {string} title @param {() => Child} draw @param {{ guard?: Guard }} [options]
 * @returns {AbortSignal} aborts when the dialog closes
 */
export function openDialog(title, draw, { guard = () => null } = {}) {
  closeUnguardedDialog();
  const end = new AbortController();
  dialogs.push({ key: ++dialogsMade, title, draw, guard, wasGuarded: false, isAsking: false, end });
  redraw();
  return end.signal;
}

export function closeDialog() {
  dialogs.pop()?.end.abort();
  document.querySelector("dialog")?.close();
  redraw();
}

/** What ends a token can end a guard in the same instant, and the dialog must get to say so. */
export function closeUnguardedDialog() {
  const dialog = dialogs.at(-1);
  if (dialog && !dialog.guard() && !dialog.wasGuarded) closeDialog();
}

/** @param {Dialog} dialog */
const lossOf = (dialog) => dialog.guard() ?? (isAnyTaskBusy() ? ON_ITS_WAY : null);

/** The user wants it gone. */
function dismiss() {
  const dialog = dialogs.at(-1);
  if (!dialog || !lossOf(dialog)) return closeDialog();
  dialog.isAsking = true;
  redraw();
}

/** @param {Dialog} dialog */
function question(dialog) {
  const loss = dialog.isAsking && lossOf(dialog);
  dialog.isAsking = Boolean(loss);
  const stay = () => {
    dialog.isAsking = false;
    redraw();
  };
  return (
    loss &&
    h(
      "div.stack.question",
      notice("warning", "Close this?", loss.warning),
      dialogActions(
        button(loss.verb, closeDialog, { tone: "danger" }),
        button("Keep open", stay, { tone: "primary", autofocus: true }),
      ),
    )
  );
}

export function dialogLayer() {
  const dialog = dialogs.at(-1);
  if (!dialog) return null;
  dialog.wasGuarded = Boolean(dialog.guard());
  // A phone's back gesture closes it whatever we say, and showOpenDialog() then puts it back.
  const onclose = () => void (dialogs.at(-1) === dialog && dismiss());
  return h(
    "dialog",
    { key: dialog.key, onclose, tabindex: -1, "aria-labelledby": "dialog-title" },
    h("h2", { id: "dialog-title" }, dialog.title),
    h("div.stack", dialog.draw()),
    question(dialog),
    button("Close", dismiss, { tone: "quiet", icon: "close", iconOnly: true }),
    toastLayer(), // the page's own lies under the backdrop, where no screen reader hears it
  );
}

/** Call after drawing. The focus never moves by itself to a button that would end something. */
export function showOpenDialog() {
  const dialog = document.querySelector("dialog");
  if (!dialog) return;
  if (!dialog.open) dialog.showModal();
  const home = dialog.querySelector(".question") ?? dialog;
  if (home.contains(document.activeElement) || !document.hasFocus()) return;
  const chosen = home.querySelector("[autofocus]");
  if (getSelection()?.isCollapsed) (chosen instanceof HTMLElement ? chosen : dialog).focus();
}

/** @param {Child[]} buttons */
export function dialogActions(...buttons) {
  return h("div.actions.end", buttons);
}

export const cancelButton = () => button("Cancel", dismiss);
export const doneButton = () => button("Done", closeDialog, { tone: "primary" });

// Browsers let a page refuse a dialog's own `cancel` only once in a row.
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || !dialogs.length) return;
  event.preventDefault();
  if (!event.repeat) dismiss();
});

addEventListener("beforeunload", (event) => {
  if (isAnyTaskBusy() || dialogs.some(({ guard }) => guard())) event.preventDefault();
});
