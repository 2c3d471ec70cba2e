// A brief word that something has been done.
import { h } from "../core/dom.js";
import { redraw } from "../core/frame.js";

let message = "";
let timer = 0;

/** @param {string} text */
export function toast(text) {
  message = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(toast, 4000, "");
  redraw();
}

export function toastLayer() {
  return h("div.toasts", { role: "status" }, message && h("p", { key: message }, message));
}
