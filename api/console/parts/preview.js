// What a sample event would become under the types, filter and template that are in the form.
import { call, Problem } from "../core/api.js";
import { catalogue, exampleOf } from "../core/catalogue.js";
import { h } from "../core/dom.js";
import { keep, redraw } from "../core/frame.js";
import { complaintOf } from "../rules/complaints.js";
import { changesOf } from "../rules/draft.js";
import { indent, isJson } from "../rules/indent.js";
import { checkedJson, objectText } from "../rules/json_text.js";
import { covers, typesOf } from "../rules/typed.js";
import { Form } from "./form.js";
import { notice, problemNotice } from "./states.js";

/** @import { Draft } from "../rules/draft.js" */

/**
 * @typedef {object} Preview
 * @property {boolean} matches
 * @property {"events" | "filter" | null} excludedBy
 * @property {string | null} payload
 * @property {string | null} error
 */

const TYPING_PAUSE_MS = 400;
const PLAIN_DATA = '{"region": "eu", "total": 120}';

/** Each form's sample, which lasts as long as it does. @type {WeakMap<Form, { form: Form, suggested: string }>} */
const samples = new WeakMap();

/** An event that the webhook subscribes to, from the catalogue if it has one. @param {Form} form */
function suggestedEvent(form) {
  const patterns = typesOf(form.value("events"));
  const known = catalogue().filter(
    ({ name }) => !patterns.length || patterns.some((pattern) => covers(pattern, name)),
  );
  const type =
    (known.find(({ example }) => example !== null) ?? known[0])?.name ??
    patterns[0]?.replaceAll("*", "example") ??
    "invoice.paid";
  return indent(objectText({ type: JSON.stringify(type), data: exampleOf(type) ?? PLAIN_DATA }));
}

/** It follows the suggestion until it is typed in. @param {Form} form */
function sampleOf(form) {
  const sample = samples.get(form) ?? { form: new Form({ event: "" }), suggested: "" };
  samples.set(form, sample);
  if (sample.form.value("event") === sample.suggested)
    sample.form.draft.event = sample.suggested = suggestedEvent(form);
  return sample.form;
}

/** @param {string} path @param {Draft} rules @param {Draft} stored @param {string} event
 * @returns {Promise<Preview>} */
async function ask(path, rules, stored, event) {
  const tried = changesOf({ ...stored, ...rules }, stored);
  const body = objectText({ ...tried, event: checkedJson(event, "event") });
  return call("POST", path, { body, changesNothing: true });
}

/** @param {Preview | Problem} result @param {Form} form */
function outcome(result, form) {
  if (result instanceof Problem) {
    if (result.status !== 400) return problemNotice(result);
    const { field, text } = complaintOf(result, form.labelOf);
    return notice("warning", `Check the ${form.labelOf(field)?.toLowerCase() ?? "sample"}`, text);
  }
  const { matches, excludedBy, payload, error } = result;
  if (!matches)
    return notice(
      "off",
      "It would not be sent",
      excludedBy === "events" ? "Its type is not among the event types." : "It fails the filter.",
    );
  if (payload === null) return notice("warning", "The template gives nothing to send", error);
  return h(
    "pre",
    { tabindex: 0, role: "group", "aria-label": "What would be sent" },
    isJson(payload) ? indent(payload) : payload,
  );
}

/** @param {Form} form @param {Draft} stored @param {string} path of the API's preview */
export function preview(form, stored, path) {
  const sample = sampleOf(form);
  const event = sample.value("event");
  const rules = Object.fromEntries(
    ["events", "filter", "template"].map((name) => [name, form.value(name)]),
  );
  /** The last one stays until the next has come. @type {{ result?: Preview | Problem }} */
  const shown = keep(`preview ${path}`, () => ({}));
  const turn = keep(`preview ${path} ${JSON.stringify([rules, event])}`, (signal) => {
    const state = { isOver: false };
    const run = async () => {
      if (signal.aborted) return;
      const result = await ask(path, rules, stored, event).catch(Problem.from);
      if (signal.aborted) return;
      [shown.result, state.isOver] = [result, true];
      if (result instanceof Problem && result.isTemporary) setTimeout(run, 5000);
      redraw();
    };
    setTimeout(run, shown.result ? TYPING_PAUSE_MS : 0);
    return state;
  });
  return h(
    "div.pair.preview",
    sample.lines("event", "Sample event", { rows: 8, hint: "For trying only. Nothing is sent." }),
    h(
      "div.field",
      h("span.label", "What the endpoint would get"),
      h(
        "div.result",
        { "aria-live": "polite", "aria-busy": !turn.isOver },
        shown.result && outcome(shown.result, form),
      ),
    ),
  );
}
