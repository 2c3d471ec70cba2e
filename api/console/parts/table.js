// A table whose rows lead somewhere, and its pages.
import { h } from "../core/dom.js";
import { go, hrefWith, route } from "../core/router.js";
import { linkButton } from "./buttons.js";
import { emptyState } from "./states.js";

/** @import { Child } from "../core/dom.js" */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name also its class
 * @property {string} label
 * @property {(item: T) => Child} draw
 */

/** The row's link, for the keyboard and for new tabs. @param {string} href @param {Child} content */
export const rowLink = (href, content) => h("a.row-link", { href }, content);

/** A click anywhere in a row follows its link, unless it was selecting text. @param {Event} event */
function followRow({ target }) {
  if (!(target instanceof Element) || target.closest("a") || !getSelection()?.isCollapsed) return;
  const href = target.closest("tr")?.querySelector("a.row-link")?.getAttribute("href");
  if (href) go(href);
}

/**
 * @template {{ id: string }} T
 * @param {string} label @param {Column<T>[]} columns @param {T[]} items
 */
export function table(label, columns, items) {
  const row = (/** @type {T} */ item) =>
    h(
      "tr",
      { key: item.id, "data-id": item.id },
      columns.map(({ name, draw }) => h(`td.${name}`, draw(item))),
    );
  return h(
    `table.${label.toLowerCase()}`,
    { "aria-label": label },
    h(
      "thead",
      h(
        "tr",
        columns.map((column) => h(`th.${column.name}`, { scope: "col" }, column.label)),
      ),
    ),
    h("tbody", { onclick: followRow }, items.map(row)),
  );
}

/**
 * Adds back the rows that have the focus or a selection, so that new ones never push them off the
 * page. Ids sort by time.
 * @template {{ id: string }} T
 * @param {T[]} fresh @param {T[]} shown
 */
export function withRowsInUse(fresh, shown) {
  const selection = getSelection();
  const inUse = [...document.querySelectorAll("tbody tr")]
    .filter(
      (row) =>
        row.contains(document.activeElement) ||
        (!selection?.isCollapsed && selection?.containsNode(row, true)),
    )
    .map((row) => row.getAttribute("data-id"));
  const kept = shown.filter(
    ({ id }) => inUse.includes(id) && !fresh.some((item) => item.id === id),
  );
  return [...fresh, ...kept].sort((a, b) => (a.id < b.id ? 1 : -1));
}

/** @param {string | null} nextCursor */
function pager(nextCursor) {
  if (!nextCursor && !route.query.cursor) return null;
  return h(
    "nav.pager.actions.end",
    { "aria-label": "Pages" },
    Boolean(route.query.cursor) && linkButton("Newest", hrefWith({})),
    nextCursor && linkButton("Older", hrefWith({ cursor: nextCursor })),
  );
}

/**
 * One page of a list, and the ways to the others. Only a whole list can be said to be empty.
 * @template T
 * @param {import("../core/types.js").List<T>} list
 * @param {(items: T[]) => Child} draw @param {() => Child} drawNothing
 */
export function paged({ data, nextCursor }, draw, drawNothing) {
  const nothing = () => {
    if (nextCursor)
      return emptyState("search", "None on this page", "There are older ones to look through.");
    if (route.query.cursor)
      return emptyState("tray", "Nothing more", "The rest are on earlier pages.");
    return drawNothing();
  };
  return [data.length ? draw(data) : nothing(), pager(nextCursor)];
}
