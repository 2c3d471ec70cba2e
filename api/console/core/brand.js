// The operator's name, logo and colour, from CONSOLE_CONFIG. Nothing is drawn until they are known.

/** @type {Partial<Record<"name" | "logo" | "color" | "returnUrl", string | null>>} */
const given = await fetch("brand.json", { signal: AbortSignal.timeout(10_000) })
  .then((response) => response.json())
  .catch(() => ({}));

export const brand = {
  name: given.name ?? "hookfleet",
  logo: given.logo ?? (given.name ? null : "icon.svg"),
  returnUrl: given.returnUrl ?? null,
};

/** Whether black stands out on it better than white does. @param {string} color #rgb or #rrggbb */
function isLight(color) {
  const pairs = (color.length === 4 ? color.replace(/\w/g, "$&$&") : color).match(/\w\w/g) ?? [];
  const [red = 0, green = 0, blue = 0] = pairs.map((hex) => (parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2;
}

if (given.color) {
  const { classList, style } = document.documentElement;
  classList.add("branded");
  style.setProperty("--brand", given.color);
  style.setProperty("--on-accent", isLight(given.color) ? "#000" : "#fff");
}
if (given.logo) document.querySelector("link[rel=icon]")?.setAttribute("href", given.logo);
