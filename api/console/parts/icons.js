// Line drawings on a grid of 16.
import { h } from "../core/dom.js";

const RING = "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0";
const PATHS = {
  good: `${RING}M5.5 8.2l1.8 1.8 3.2-3.8`,
  bad: `${RING}M6 6l4 4m0-4-4 4`,
  waiting: `${RING}M8 5v3l2 1.5`,
  off: `${RING}M5.5 8h5`,
  warning: "M8 2.2 14.3 13.3H1.7zM8 6.5v3m0 1.8v.1",
  leave: "M13 8H3m4-4L3 8l4 4",
  pause: "M5.5 3.5v9m5-9v9",
  play: "M5 3.2v9.6L12.5 8z",
  plus: "M8 3v10M3 8h10",
  send: "M14 2 9.7 14 7.3 8.7 2 6.3zM14 2 7.3 8.7",
  again: "M2.5 3v3.3h3.3M2.8 6.2a5.5 5.5 0 1 1-.2 3",
  rewind: "M7.5 4v8L2 8zM14 4v8L8.5 8z",
  bolt: "M9 1.8 3.2 9h4.3L7 14.2 12.8 7H8.5z",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  download: "M8 2.5v8m-3.2-3L8 10.7l3.2-3.2M3 13.5h10",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0m-1.2 3.3 3.5 3.5",
  close: "M4 4l8 8m0-8-8 8",
  theme: "M13.6 9.7A5.9 5.9 0 1 1 6.3 2.4a4.9 4.9 0 0 0 7.3 7.3z",
  tray: "M2 9l2-6h8l2 6v4H2zm0 0h3.5l1 1.5h3l1-1.5H14",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return h(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    h("path", { d: PATHS[name] }),
  );
}
