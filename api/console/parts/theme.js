// Light or dark: as the system has it, unless the user has chosen the other.
import { button } from "./buttons.js";

const CHOICE = "hookfleet.theme";

function apply() {
  document.documentElement.style.colorScheme = localStorage.getItem(CHOICE) ?? "";
}

function toggle() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(CHOICE) ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(CHOICE);
  else localStorage.setItem(CHOICE, next);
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
