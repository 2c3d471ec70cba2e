// Labelled fields over a draft, with a complaint shown beside the field that it is about.
import { Problem } from "../core/api.js";
import { h, valueOf } from "../core/dom.js";
import { redraw } from "../core/frame.js";
import { Task } from "../core/task.js";
import { complaintOf, describeProblem } from "../rules/complaints.js";
import { notice, problemNotice } from "./states.js";

/** @import { Child, Props } from "../core/dom.js" */
/** @typedef {Props & { hint?: string }} FieldProps */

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

/** Why a change failed, if it did. @param {Task} task */
export function taskNotice({ problem }) {
  if (!problem?.isUnanswered) return problem && problemNotice(problem);
  return notice("bad", problem.status ? describeProblem(problem).title : "No answer came", [
    "This may have gone through all the same. ",
    "Trying again is safe: it will not be done twice.",
  ]);
}

/** A browser's own check says nothing about a field in a closed group. @param {HTMLElement | null} form */
function checkControls(form) {
  for (const { name, validity, willValidate } of form?.querySelectorAll("input") ?? []) {
    if (willValidate && validity.badInput)
      throw new Problem(400, "give both the date and the time, or clear them", { field: name });
    if (willValidate && validity.valueMissing)
      throw new Problem(400, "fill this in", { field: name });
  }
}

let formsMade = 0;

export class Form {
  task = new Task();
  /** The titles of the groups that are open. @type {Set<string>} */
  opened = new Set();
  #id = `form${++formsMade}`;
  /** @type {Map<string, string>} */
  #labels = new Map();
  /** A complaint about a field that is not on show. @type {Problem | undefined} */
  #unplaced;

  /** @param {Record<string, string>} draft has a member for each field */
  constructor(draft) {
    this.draft = { ...draft };
  }

  /** @param {string} name */
  value(name) {
    return this.draft[name] ?? "";
  }

  /** A refusal goes with any edit, since one field can mend another's. @param {string} name @param {string} text */
  set(name, text) {
    this.draft[name] = text;
    if (!this.task.problem?.isTemporary) this.task.problem = undefined;
    redraw();
  }

  /** @param {string} name */
  labelOf = (name) => this.#labels.get(name);

  /** @param {() => Promise<unknown>} work */
  async submit(work) {
    const element = document.getElementById(this.#id);
    await this.task.run(async () => {
      checkControls(element);
      await work();
    });
    const blamed = element?.querySelector("[aria-invalid=true]");
    blamed?.closest("details")?.setAttribute("open", "");
    if (blamed instanceof HTMLElement) blamed.focus();
    else if (element?.isConnected) this.#unplaced = this.task.problem;
    redraw();
  }

  /** @param {() => Promise<unknown>} work @param {Child[]} children */
  draw(work, ...children) {
    const props = { key: this.#id, id: this.#id, novalidate: true };
    return formOf("form.stack", props, () => this.submit(work), children);
  }

  #complaint() {
    const { problem } = this.task;
    return problem && complaintOf(problem, this.labelOf);
  }

  /** A failure that no field shows. */
  notice() {
    const [{ problem }, complaint] = [this.task, this.#complaint()];
    if (!problem || !complaint) return null;
    if (complaint.field in this.draft && problem !== this.#unplaced) return null;
    if (problem.status !== 400 || (problem.field && !this.labelOf(complaint.field)))
      return taskNotice(this.task);
    return notice("bad", this.labelOf(complaint.field) ?? "That did not work", complaint.text);
  }

  /** @param {string} name @param {string} label @param {FieldProps} [props] */
  input(name, label, props = {}) {
    return this.#field("input", name, label, { type: "text", ...props });
  }

  /** @param {string} name @param {string} label @param {FieldProps} [props] */
  lines(name, label, props = {}) {
    return this.#field("textarea.mono", name, label, { rows: 3, ...props });
  }

  /** @param {string} name @param {string} label @param {[string, string][]} choices
   * @param {string} [hint] @param {Props} [props] */
  select(name, label, choices, hint, props = {}) {
    const options = choices.map(([value, text]) => h("option", { value }, text));
    return this.#field("select", name, label, { ...props, hint }, options);
  }

  /** Its value is "true" or "false". @param {string} name @param {string} label @param {string} [hint] */
  checkbox(name, label, hint) {
    const checked = this.value(name) === "true";
    const onchange = () => this.set(name, `${!checked}`);
    const { props, note } = this.#describe(name, label, hint);
    const box = h("input", { ...props, type: "checkbox", checked, onchange });
    return h("div.field.check", h("label", box, label), note);
  }

  /** @param {string} name @param {string} label @param {string | undefined} hint */
  #describe(name, label, hint) {
    this.#labels.set(name, label);
    const id = `${this.#id}-${name}`;
    const complaint = this.#complaint();
    const error = complaint?.field === name && complaint.text;
    return {
      props: { id, name, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` },
      note: h(
        "div",
        { id: `${id}-note` },
        error && h("p.error", { role: "alert" }, error),
        hint && h("p.hint", hint),
      ),
    };
  }

  /** @param {string} tag @param {string} name @param {string} label
   * @param {FieldProps} props @param {Child} [children] */
  #field(tag, name, label, { hint, ...given }, children) {
    const { props, note } = this.#describe(name, label, hint);
    /** @param {Event} event */
    const oninput = (event) => this.set(name, valueOf(event));
    /** Clearing half a date leaves its value empty, and so makes no `input`. @param {Event} event */
    const onkeyup = (event) => {
      if (/Backspace|Delete/.test(/** @type {KeyboardEvent} */ (event).key)) oninput(event);
    };
    const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
    const value = this.value(name);
    return h(
      "div.field",
      h("label", { for: props.id }, label),
      h(tag, { ...props, ...plain, oninput, onkeyup, ...given, value }, children),
      note,
    );
  }
}
