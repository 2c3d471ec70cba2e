// Keys that work anywhere outside a field: / searches, j and k move through the rows of a list.
import { selectSearch } from "./navigation.js";

/** @param {number} step */
function moveThroughRows(step) {
  const links = [...document.querySelectorAll("a.row-link")];
  const next = links[links.findIndex((link) => link === document.activeElement) + step];
  if (next instanceof HTMLElement) next.focus();
}

/** @type {Record<string, () => void>} */
const ACTIONS = { "/": selectSearch, j: () => moveThroughRows(1), k: () => moveThroughRows(-1) };

export function listenForShortcuts() {
  addEventListener("keydown", (event) => {
    const action = ACTIONS[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.activeElement?.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    action();
  });
}
