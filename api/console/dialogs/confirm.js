// Asks before a change that loses something.
import { h } from "../core/dom.js";
import { submitButton } from "../parts/buttons.js";
import { cancelButton, closeDialog, dialogActions, openDialog } from "../parts/dialog.js";
import { Form } from "../parts/form.js";

/** @param {{ question: string, effect: string, verb: string }} words @param {() => Promise<unknown>} work */
export function openConfirm({ question, effect, verb }, work) {
  const form = new Form({});
  const signal = openDialog(question, () =>
    form.draw(
      () => work().then(() => signal.aborted || closeDialog()),
      h("p", effect),
      form.notice(),
      dialogActions(
        cancelButton(),
        submitButton(verb, { tone: "danger", isBusy: form.task.isBusy }),
      ),
    ),
  );
}
