// The operator's name, logo and colour, from CONSOLE_CONFIG.

/** @type {{ name: string, logo: string | null, returnUrl: string | null }} */
export const brand = { name: "hookfleet", logo: "icon.svg", returnUrl: null };

/** Whether black stands out on it better than white does. @param {string} color #rgb or #rrggbb */
function isLight(color) {
  const pairs = (color.length === 4 ? color.replace(/\w/g, "$&$&") : color).match(/\w\w/g) ?? [];
  const [red = 0, green = 0, blue = 0] = pairs.map((hex) => (parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2;
}

/** If they cannot be had, the console keeps its own. */
export async function loadBrand() {
  /** @type {Partial<Record<"name" | "logo" | "color" | "returnUrl", string | null>>} */
  const given = await fetch("brand.json", { signal: AbortSignal.timeout(10_000) })
    .then((response) => response.json())
    .catch(() => ({}));
  if (given.name) [brand.name, brand.logo] = [given.name, null];
  brand.returnUrl = given.returnUrl ?? null;
  if (given.logo) {
    brand.logo = given.logo;
    document.querySelector("link[rel=icon]")?.setAttribute("href", given.logo);
  }
  if (given.color) {
    const { classList, style } = document.documentElement;
    classList.add("branded");
    style.setProperty("--brand", given.color);
    style.setProperty("--on-accent", isLight(given.color) ? "#000" : "#fff");
  }
}
