// The top bar's ways to get about: the sections, and the search for an id.
import { h } from "../core/dom.js";
import { isFleetWide } from "../core/resources.js";
import { go, href, route } from "../core/router.js";
import { linkChoice } from "./buttons.js";
import { formOf } from "./form.js";
import { icon } from "./icons.js";

/** @import { Session } from "../core/types.js" */

const ACCOUNT_SECTIONS = { "/": "Webhooks", "/events": "Event log", "/audit": "Audit trail" };
const FLEET_SECTIONS = { "/": "Accounts", "/fleet": "Fleet health", "/audit": "Audit trail" };

/** @param {Session} session */
export function sections(session) {
  const all = isFleetWide(session) ? FLEET_SECTIONS : ACCOUNT_SECTIONS;
  const chosen = route.path in all || route.path === "/search" ? route.path : "/";
  const choices = Object.entries(all).map(([path, label]) => ({
    label,
    href: href(path),
    isChosen: path === chosen,
  }));
  return linkChoice("Sections", choices, "tabs.sections");
}

/** So that what is typed next replaces the last search. */
export function selectSearch() {
  const input = document.getElementById("search");
  if (!(input instanceof HTMLInputElement)) return;
  input.focus();
  input.select();
}

export function searchBox() {
  /** @param {HTMLFormElement} form */
  const search = (form) => {
    const eventId = `${new FormData(form).get("eventId")}`.trim();
    if (!eventId) return;
    document.querySelector("main")?.focus({ preventScroll: true });
    go(href("/search", { eventId }));
  };
  const label = "Find an event or a delivery by id";
  return formOf(
    "form.search",
    { role: "search" },
    search,
    icon("search"),
    h("input", {
      id: "search",
      name: "eventId",
      type: "search",
      value: route.path === "/search" ? route.query.eventId : "",
      placeholder: label,
      "aria-label": label,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      onfocus: selectSearch,
    }),
    h("kbd", { "aria-hidden": true }, "/"),
  );
}
