// Where the user was on each page, so that Back and the breadcrumb return them to the same filters,
// the same scroll position and the same row. Also where the focus goes when a list changes.
import { currentToken } from "./credential.js";
import { href, route } from "./router.js";

/** @typedef {{ scrollY: number, row: string | undefined }} Place `row` is the href of its link */

/** @type {Map<string, { href: string, place: Place, before: string }>} */
const pages = new Map();
let shown = { page: "", href: "", path: "" };
let before = "";

/** The link that was last followed, until its page is drawn. @type {Element | null} */
let followed = null;

/** What to do once the page has loaded. @type {(() => void) | null} */
let onLoaded = null;

/** @param {string} path @param {string | null} account */
const pageKey = (path, account) => `${currentToken()} ${href(path, {}, account)}`;

/** A page as it was left. @param {string} path @param {string | null} [account] */
export function hrefBack(path, account = route.account) {
  return pages.get(pageKey(path, account))?.href ?? href(path, {}, account);
}

/** The path of the page that led to this one. */
export const pathBefore = () => before;

/** @param {Element | null | undefined} element @param {FocusOptions} [options] */
function focus(element, options) {
  if (element instanceof HTMLElement) element.focus(options);
}

/** @param {Place} place */
function returnTo({ scrollY, row }) {
  const link = [...document.querySelectorAll("a.row-link")].find(
    (each) => each.getAttribute("href") === row,
  );
  scrollTo(0, scrollY);
  focus(link);
}

function startNextPage() {
  const first = document.querySelector("a.row-link") ?? document.querySelector(".pager a");
  first?.closest(".card")?.scrollIntoView();
  focus(first, { preventScroll: true });
}

/** A link that changed the filters may have gone with them. */
function keepFocusInPage() {
  if (document.activeElement === document.body)
    focus(document.querySelector("main"), { preventScroll: true });
}

/** Call before each drawing, while the page still shows where the user was. */
export function notePlace() {
  const next = {
    page: pageKey(route.path, route.account),
    href: href(route.path, route.query),
    path: route.path,
  };
  if (next.href === shown.href && next.page === shown.page) return;
  const known = pages.get(next.page);
  if (next.page === shown.page) {
    onLoaded = followed?.closest(".pager") ? startNextPage : keepFocusInPage;
  } else {
    pages.set(shown.page, { href: shown.href, place: { scrollY, row: next.href }, before });
    const isReturn = known?.href === next.href && (!followed || followed.closest(".trail"));
    onLoaded = isReturn ? () => returnTo(known.place) : null;
    before = isReturn ? known.before : shown.path;
    scrollTo(0, 0);
  }
  [shown, followed] = [next, null];
}

/** Call after each drawing. */
export function takePlace() {
  if (!onLoaded || document.querySelector("main .loading")) return;
  onLoaded();
  onLoaded = null;
}

history.scrollRestoration = "manual";
addEventListener(
  "click",
  ({ target }) => {
    followed = target instanceof Element ? target.closest("a, tr") : null;
  },
  { capture: true },
);
