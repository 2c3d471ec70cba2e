// The one modal dialog. The browser traps the focus in it, and returns the focus afterwards.
import { h } from "../core/dom.js";
import { redraw } from "../core/frame.js";
import { button } from "./buttons.js";

/** @import { Child } from "../core/dom.js" */

/** @type {{ key: number, title: string, draw: () => Child, end: AbortController } | null} */
let current = null;
let dialogsMade = 0;

/**
 * Replaces any open dialog.
 * @param {string} title @param {() => Child} draw
 * @returns {AbortSignal} aborts when the dialog closes
 */
export function openDialog(title, draw) {
  closeDialog();
  current = { key: ++dialogsMade, title, draw, end: new AbortController() };
  return current.end.signal;
}

export function closeDialog() {
  current?.end.abort();
  current = null;
  document.querySelector("dialog")?.close();
  redraw();
}

export function dialogLayer() {
  if (!current) return null;
  const { key, title, draw } = current;
  const onclose = () => void (current?.key === key && closeDialog());
  return h(
    "dialog",
    { key, onclose, "aria-labelledby": "dialog-title" },
    h("h2", { id: "dialog-title" }, title),
    h("div.stack", draw()),
    button("Close", closeDialog, { tone: "quiet", icon: "close", iconOnly: true }),
  );
}

/** Call after drawing. A step that removes the focused button hands the focus to the next step's. */
export function showOpenDialog() {
  const dialog = document.querySelector("dialog");
  if (!dialog) return;
  if (!dialog.hasAttribute("data-shown")) {
    dialog.setAttribute("data-shown", "");
    dialog.showModal();
  } else if (dialog.open && document.hasFocus() && !dialog.contains(document.activeElement)) {
    const last = dialog.querySelector(".actions > :last-child");
    if (last instanceof HTMLElement && getSelection()?.isCollapsed) last.focus();
  }
}

/** @param {Child[]} buttons */
export function dialogActions(...buttons) {
  return h("div.actions.end", buttons);
}

export const cancelButton = () => button("Cancel", closeDialog);
export const doneButton = () => button("Done", closeDialog, { tone: "primary" });
