// The catalogue of event types, as boxes to tick. They edit a field of types, which can be typed in too.
import { catalogue } from "../core/catalogue.js";
import { h, valueOf } from "../core/dom.js";
import { keep, redraw } from "../core/frame.js";
import { covers, typesOf, typesText } from "../rules/typed.js";

/** @import { EventType } from "../core/catalogue.js" */
/** @import { Form } from "./form.js" */

const MOST_WITHOUT_SEARCH = 8;

/** @param {EventType} type @param {string[]} chosen @param {(types: string[]) => void} choose */
function choice({ name, description }, chosen, choose) {
  const isNamed = chosen.includes(name);
  const pattern = isNamed ? undefined : chosen.find((each) => covers(each, name));
  const onchange = () =>
    choose(isNamed ? chosen.filter((each) => each !== name) : [...chosen, name]);
  const isCovered = pattern !== undefined;
  return h(
    "label",
    { key: name },
    h("input", { type: "checkbox", checked: isNamed || isCovered, disabled: isCovered, onchange }),
    h("code", name),
    h("span.muted.small", isCovered ? `Taken by ${pattern}` : description),
  );
}

/** @param {{ text: string }} search */
function searchField(search) {
  const label = "Search the catalogue";
  return h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: search.text,
    oninput: (event) => {
      search.text = valueOf(event);
      redraw();
    },
    onkeydown: (event) => {
      if (/** @type {KeyboardEvent} */ (event).key === "Enter") event.preventDefault();
    },
  });
}

/** Nothing if the catalogue is empty. @param {Form} form @param {string} field */
export function typePicker(form, field) {
  const types = catalogue();
  if (!types.length) return null;
  const chosen = typesOf(form.value(field));
  const search = keep(`type search ${field}`, () => ({ text: "" }));
  const wanted = search.text.trim().toLowerCase();
  const shown = types.filter(({ name, description }) =>
    `${name} ${description ?? ""}`.toLowerCase().includes(wanted),
  );
  const unknown = chosen.filter((pattern) => !types.some(({ name }) => covers(pattern, name)));
  return h(
    "div.picker",
    types.length > MOST_WITHOUT_SEARCH && searchField(search),
    h(
      "div.choices",
      { role: "group", "aria-label": "Catalogue of event types" },
      shown.map((type) => choice(type, chosen, (next) => form.set(field, typesText(next)))),
      !shown.length && h("p.muted", "No type matches that."),
    ),
    unknown.length > 0 &&
      h("p.hint", `Not in the catalogue, so check the spelling: ${unknown.join(", ")}`),
  );
}
