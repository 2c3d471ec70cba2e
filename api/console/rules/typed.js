// Lists and durations, in the ways that people type them.

/** Between event types stand spaces, commas or lines. One that holds those is in double quotes. @param {string} text */
export function typesOf(text) {
  const words = text.match(/"(?:[^"\n]|"")+"(?![^\s,])|[^\s,]+/g) ?? [];
  const bare = words.map((word) =>
    /^".+"$/.test(word) ? word.slice(1, -1).replaceAll('""', '"') : word,
  );
  return [...new Set(bare)];
}

/** The reverse. @param {string[]} types */
export function typesText(types) {
  return types
    .map((type) => (/^"|[\s,]/.test(type) ? `"${type.replaceAll('"', '""')}"` : type))
    .join("\n");
}

/** A * stands for anything. @param {string} pattern @param {string} type */
export function covers(pattern, type) {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return pattern === type;
  let at = type.startsWith(first) ? first.length : Infinity;
  for (const part of parts)
    at = type.includes(part, at) ? type.indexOf(part, at) + part.length : Infinity;
  return at <= type.length - last.length && type.endsWith(last);
}

/** Longest first. @type {[short: string, ms: number, spellings: RegExp][]} */
const UNITS = [
  ["d", 86_400_000, /^(d|days?)$/],
  ["h", 3_600_000, /^(h|hrs?|hours?)$/],
  ["m", 60_000, /^(m|mins?|minutes?)$/],
  ["s", 1000, /^(s|secs?|seconds?|)$/],
  ["ms", 1, /^ms$/],
];

/** Such as "1.5 hours", as the API spells it: "90m". A bare number is seconds. Null if it is no duration. @param {string} text */
export function durationOf(text) {
  const [, amount, spelling = ""] = /^(\d*\.?\d+) *([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const unit = UNITS.find(([, , spellings]) => spellings.test(spelling));
  if (!amount || !unit) return null;
  const ms = Math.round(Number(amount) * unit[1]);
  const whole = UNITS.find(([, length]) => length <= unit[1] && ms % length === 0);
  return whole && ms > 0 ? `${ms / whole[1]}${whole[0]}` : null;
}

/** Null if one is no duration, or if it is unclear where one ends, as in "1h 30m". @param {string} text */
export function durationsOf(text) {
  /** @param {string | null | undefined} wait */
  const rank = (wait) => UNITS.findIndex(([short]) => short === wait?.replace(/\d+/, ""));
  const groups = text
    .split(/[,;\n]/)
    .filter((group) => group.trim())
    .map((group) =>
      group
        .trim()
        .split(/\s+(?=[\d.])/)
        .map(durationOf),
    );
  const isClear = groups.every((waits) =>
    waits.every((wait, i) => wait && (i === 0 || rank(wait) <= rank(waits[i - 1]))),
  );
  return isClear && groups.length ? groups.flat() : null;
}
