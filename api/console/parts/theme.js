// Light or dark: as the system has it, unless the user has chosen the other.
import { browserStore } from "../core/storage.js";
import { button } from "./buttons.js";

const CHOICE = "hookfleet.theme";

function apply() {
  document.documentElement.style.colorScheme = browserStore.getItem(CHOICE) ?? "";
}

function toggle() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (browserStore.getItem(CHOICE) ?? system) === "dark" ? "light" : "dark";
  if (next === system) browserStore.removeItem(CHOICE);
  else browserStore.setItem(CHOICE, next);
  apply();
}

export function themeButton() {
  return button("Switch between light and dark", toggle, {
    tone: "quiet",
    icon: "theme",
    iconOnly: true,
  });
}

apply();
