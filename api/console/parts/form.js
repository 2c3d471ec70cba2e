// Labelled fields over a draft, with the API's complaint shown beside the field that it names.
import { h, valueOf } from "../core/dom.js";
import { redraw } from "../core/frame.js";
import { Task } from "../core/task.js";
import { capitalised } from "../rules/format.js";
import { problemNotice } from "./states.js";

/** @import { Child, Props } from "../core/dom.js" */

/** A form whose whole work is `action`. @param {string} selector @param {Props} props
 * @param {(form: HTMLFormElement) => unknown} action @param {Child[]} children */
export function formOf(selector, props, action, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    action(/** @type {HTMLFormElement} */ (event.currentTarget));
  };
  return h(selector, { ...props, onsubmit }, children);
}

let formsMade = 0;

export class Form {
  task = new Task();
  #id = `form${++formsMade}`;

  /** @param {Record<string, string>} draft has a member for each field */
  constructor(draft) {
    this.draft = { ...draft };
  }

  /** @param {string} name */
  value(name) {
    return this.draft[name] ?? "";
  }

  /** @param {() => Promise<unknown>} work @param {Child[]} children */
  draw(work, ...children) {
    /** @param {HTMLFormElement} element */
    const submit = async (element) => {
      await this.task.run(work);
      const blamed = element.querySelector("[aria-invalid=true]");
      blamed?.closest("details")?.setAttribute("open", "");
      if (blamed instanceof HTMLElement) blamed.focus();
    };
    return formOf("form.stack", { key: this.#id }, submit, children);
  }

  /** A failure that no field shows. */
  notice() {
    const { problem } = this.task;
    return problem && !((problem.field ?? "") in this.draft) && problemNotice(problem);
  }

  /** @param {string} name @param {string} label @param {Props & { hint?: string }} [props] */
  input(name, label, props = {}) {
    return this.#field("input", name, label, { type: "text", ...props });
  }

  /** @param {string} name @param {string} label @param {Props & { hint?: string }} [props] */
  lines(name, label, props = {}) {
    return this.#field("textarea.mono", name, label, { rows: 3, ...props });
  }

  /** @param {string} name @param {string} label @param {[string, string][]} choices @param {string} [hint] */
  select(name, label, choices, hint) {
    const options = choices.map(([value, text]) => h("option", { value }, text));
    return this.#field("select", name, label, { hint }, options);
  }

  /** @param {string} tag @param {string} name @param {string} label
   * @param {Props & { hint?: string }} props @param {Child} [children] */
  #field(tag, name, label, { hint, ...props }, children) {
    const id = `${this.#id}-${name}`;
    const error = this.task.problem?.field === name && this.task.problem.message;
    /** @param {Event} event */
    const oninput = (event) => {
      this.draft[name] = valueOf(event);
      redraw();
    };
    const shared = { id, oninput, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
    const state = { "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` };
    return h(
      "div.field",
      h("label", { for: id }, label),
      h(tag, { ...shared, ...state, ...props, value: this.value(name) }, children),
      h(
        "div",
        { id: `${id}-note` },
        error && h("p.error", { role: "alert" }, capitalised(error.replace(`${name}: `, ""))),
        hint && h("p.hint", hint),
      ),
    );
  }
}
