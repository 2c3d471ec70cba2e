// The controls that narrow a list. They only change the URL.
import { now } from "../core/clock.js";
import { h, valueOf } from "../core/dom.js";
import { keep, redraw } from "../core/frame.js";
import { go, hrefWith, route } from "../core/router.js";
import { refreshAll } from "../core/watch.js";
import { periodOf, RANGES } from "../rules/filters.js";
import { toInstant, toLocalInput } from "../rules/format.js";
import { linkButton, linkChoice, submitButton } from "./buttons.js";
import { formOf } from "./form.js";

/** @import { Props } from "../core/dom.js" */

export const NO_FILTERS = { status: null, event: null, eventId: null };

export const hasFilters = () => Object.keys(NO_FILTERS).some((name) => route.query[name]);

/** @param {string} name @param {string} label @returns {Props} */
function boundTo(name, label) {
  /** @param {Event} event */
  const onchange = (event) => go(hrefWith({ [name]: valueOf(event).trim() }));
  return { "aria-label": label, value: route.query[name] ?? "", onchange };
}

/** @param {string} name @param {string} label @param {Props} [props] */
export function textFilter(name, label, props) {
  /** Clearing the field with its button fires no change event. @param {Event} event */
  const oninput = (event) => void (valueOf(event) || go(hrefWith({ [name]: null })));
  return h("input", {
    ...boundTo(name, label),
    ...props,
    oninput,
    type: "search",
    placeholder: label,
    autocapitalize: "off",
    spellcheck: "false",
  });
}

/** @param {string} name @param {string} label @param {[value: string, label: string][]} choices */
export function selectFilter(name, label, choices) {
  const options = choices.map(([value, text]) => h("option", { value }, text));
  return h("select", boundTo(name, label), options);
}

/** @param {[value: string, label: string][]} statuses @param {string[]} eventTypes to suggest */
export function eventFilters(statuses, eventTypes) {
  return h(
    "div.filters",
    selectFilter("status", "Status", statuses),
    textFilter("event", "Event type", { list: "event-types" }),
    h(
      "datalist",
      { id: "event-types" },
      [...new Set(eventTypes)].sort().map((type) => h("option", { key: type, value: type })),
    ),
    textFilter("eventId", "Event id"),
    hasFilters() && linkButton("Clear", hrefWith(NO_FILTERS), { tone: "quiet" }),
  );
}

/** Applied when submitted, since a date passes through odd values as it is typed. */
function customPeriod() {
  const period = periodOf(route.query, now());
  if (period.name !== "custom") return null;
  /** @param {"since" | "until"} name @param {string} label */
  const bound = (name, label) => {
    const time = toInstant(route.query[name]);
    return h(
      "label.bound",
      h("span", label),
      h("input", { name, type: "datetime-local", step: 1, value: time ? toLocalInput(time) : "" }),
    );
  };
  /** @param {HTMLFormElement} form */
  const apply = (form) => {
    const read = (/** @type {string} */ name) => toInstant(`${new FormData(form).get(name)}`);
    go(hrefWith({ since: read("since"), until: read("until") }));
  };
  return formOf(
    "form.actions",
    {},
    apply,
    bound("since", "From"),
    bound("until", "To"),
    submitButton("Apply", { tone: "plain" }),
  );
}

function periodPicker() {
  const period = periodOf(route.query, now());
  const wholeMinute = `${period.since.slice(0, 16)}:00.000Z`;
  const choices = [
    ...RANGES.map(({ name, label }) => ({
      label,
      href: hrefWith({ range: name, since: null, until: null }),
      isChosen: period.name === name,
    })),
    {
      label: "Custom",
      href: hrefWith({ range: null, since: route.query.since ?? wholeMinute }),
      isChosen: period.name === "custom",
    },
  ];
  return linkChoice("Period", choices);
}

/** @param {{ isOn: boolean }} live */
function liveSwitch(live) {
  const onclick = () => {
    live.isOn = !live.isOn;
    if (live.isOn) refreshAll();
    redraw();
  };
  return h(
    "button.button.quiet.live",
    { type: "button", role: "switch", "aria-checked": live.isOn, onclick },
    h("i"),
    "Live",
  );
}

/** The period, and the switch that holds these watches still. @param {({ isPaused: boolean } | null)[]} watches */
export function periodBar(...watches) {
  const live = keep(`live ${route.path}`, () => ({ isOn: true }));
  for (const each of watches) if (each) each.isPaused = !live.isOn;
  if (route.query.eventId)
    return [
      h(
        "div.toolbar",
        h("p.muted", "An event id is looked for in all of history."),
        liveSwitch(live),
      ),
    ];
  return [h("div.toolbar", periodPicker(), liveSwitch(live)), customPeriod()];
}
