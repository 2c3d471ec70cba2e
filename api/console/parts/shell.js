// What surrounds every view: the top bar, and the heading of a page.
import { brand } from "../core/brand.js";
import { now } from "../core/clock.js";
import { currentToken, signOut } from "../core/credential.js";
import { h } from "../core/dom.js";
import { discardAllEdits } from "../core/edits.js";
import { hrefBack } from "../core/places.js";
import { go, href, route } from "../core/router.js";
import { forgetAll } from "../core/unanswered.js";
import { roughly } from "../rules/format.js";
import { button } from "./buttons.js";
import { icon } from "./icons.js";
import { searchBox, sections } from "./navigation.js";
import { themeButton } from "./theme.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Session } from "../core/types.js" */

export function focusMain() {
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** @param {Session} session */
function identity({ kind, accountId, readOnly, expiresAt }) {
  return h(
    "div.identity",
    ["admin", "token"].includes(kind) &&
      route.account !== null &&
      h("a", { href: hrefBack("/", null) }, "Accounts"),
    (accountId ?? route.account) !== null &&
      h("a.account", { href: href("/") }, accountId ?? route.account),
    readOnly && h("span.badge.off", "Read-only"),
    expiresAt &&
      h("span.muted.small.expiry", `Link expires in ${roughly(Date.parse(expiresAt) - now())}`),
  );
}

/** To the operator's application, out of any frame. @param {"quiet" | "primary"} tone */
export function returnLink(tone) {
  if (!brand.returnUrl) return null;
  const label = `Back to ${new URL(brand.returnUrl).hostname}`;
  return h(
    `a.button.return.${tone}`,
    { href: brand.returnUrl, target: "_top", "aria-label": label },
    icon("leave"),
    h("span", label),
  );
}

function leave() {
  signOut();
  discardAllEdits();
  forgetAll();
  go(href("/", {}, null));
}

/** @param {Session | undefined} session @param {Child} content */
export function shell(session, content) {
  return [
    h("button.button.skip", { type: "button", onclick: focusMain }, "Skip to content"),
    h(
      "header.top",
      h(
        "div.top-row",
        h(
          "a.brand",
          { href: href("/"), "aria-label": brand.name },
          brand.logo && h("img", { src: brand.logo, alt: "" }),
          h("span", brand.name),
        ),
        session && [identity(session), searchBox()],
        h(
          "div.top-end",
          returnLink("quiet"),
          themeButton(),
          currentToken() !== null && button("Sign out", leave, { tone: "quiet" }),
        ),
      ),
      session && sections(session),
    ),
    h("main.stack", { tabindex: -1 }, content),
  ];
}

/**
 * @param {object} parts
 * @param {string} parts.title
 * @param {[label: string, href: string][]} [parts.trail] the pages above this one
 * @param {Child} [parts.badge] @param {Child} [parts.subtitle] @param {Child} [parts.actions]
 */
export function pageHeading({ title, trail, badge, subtitle, actions }) {
  return h(
    "div.heading",
    trail &&
      h(
        "nav.trail",
        { "aria-label": "Breadcrumb" },
        trail.map(([label, to]) => h("a", { href: to }, label)),
      ),
    h(
      "div.heading-text",
      h("div.title", h("h1", title), badge),
      subtitle && h("p.muted", subtitle),
    ),
    actions && h("div.actions", actions),
  );
}

/** @param {string} title @param {Child} tools @param {Child[]} content */
export function card(title, tools, ...content) {
  return h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), tools),
    h("div.card-body.stack", content),
  );
}
