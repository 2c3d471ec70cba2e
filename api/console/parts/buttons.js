// Buttons, and links that look like them.
import { h } from "../core/dom.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** @import { IconName } from "./icons.js" */

/**
 * @typedef {object} Look
 * @property {"primary" | "danger" | "plain" | "quiet"} [tone]
 * @property {IconName} [icon]
 * @property {boolean} [isBusy] it keeps the focus, which a disabled button would lose
 * @property {boolean} [iconOnly]
 * @property {boolean} [autofocus]
 */

/** @param {string} tag @param {string} label @param {Look} look @param {import("../core/dom.js").Props} props */
function pressable(tag, label, { tone = "plain", icon: name, isBusy, iconOnly, autofocus }, props) {
  return h(
    `${tag}.button.${tone}${iconOnly ? ".square" : ""}`,
    {
      ...props,
      autofocus,
      "aria-disabled": isBusy || null,
      ...(iconOnly && { "aria-label": label, title: label }),
    },
    name && icon(name),
    !iconOnly && label,
  );
}

/** @param {string} label @param {() => unknown} action @param {Look} [look] */
export function button(label, action, look = {}) {
  return pressable("button", label, look, { type: "button", onclick: () => void action() });
}

/** @param {string} label @param {Look} [look] */
export function submitButton(label, look = {}) {
  return pressable("button", label, { tone: "primary", ...look }, { type: "submit" });
}

/** @param {string} label @param {string} href @param {Look} [look] */
export function linkButton(label, href, look = {}) {
  return pressable("a", label, look, { href });
}

/**
 * Browsers offer the clipboard only over HTTPS and on localhost.
 * @param {string} what @param {string} text @param {Look} [look]
 */
export function copyButton(what, text, look = { tone: "quiet", iconOnly: true }) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast(`Copied the ${what}`),
      () => toast("The browser did not allow copying"),
    );
  return isSecureContext && button(`Copy ${what}`, copy, { icon: "copy", ...look });
}

/** A row of links, of which one is chosen. @param {string} label
 * @param {{ label: string, href: string, isChosen: boolean }[]} choices @param {string} [look] */
export function linkChoice(label, choices, look = "segments") {
  return h(
    `nav.${look}`,
    { "aria-label": label },
    choices.map((each) =>
      h("a", { href: each.href, "aria-current": each.isChosen || null }, each.label),
    ),
  );
}
