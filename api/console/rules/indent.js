// Lays JSON out without parsing its values, which would round long numbers and rewrite escapes.

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;
const DEEPEST = 40; // or deep nesting would make the text grow with its square

/** @param {string} text */
export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} json */
export function indent(json) {
  let depth = 0;
  /** @param {number} step */
  const newLine = (step) => `\n${"  ".repeat(Math.min((depth += step), DEEPEST))}`;
  return json.replace(TOKENS, (token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token.trim();
  });
}
