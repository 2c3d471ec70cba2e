// JSON that is passed on as text, since parsing it would round long numbers.
import { Problem } from "../core/api.js";

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g;

/** The JSON of each member of an object. @param {string} json */
export function membersOf(json) {
  /** @type {Record<string, string>} */
  const members = {};
  let [depth, name, start] = [0, "", 0];
  for (const { 0: token, index } of json.matchAll(TOKENS)) {
    if (depth === 1 && token === ":") start = index + 1;
    else if (depth === 1 && !start && token.startsWith('"')) name = JSON.parse(token);
    else if (depth === 1 && start && (token === "," || token === "}"))
      [members[name], start] = [json.slice(start, index).trim(), 0];
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
  }
  return members;
}

/** The reverse. @param {Record<string, string>} members */
export function objectText(members) {
  const each = Object.entries(members).map(([name, json]) => `${JSON.stringify(name)}:${json}`);
  return `{${each.join(",")}}`;
}

/** Gives the text back if it is JSON, and else blames the field. @param {string} text @param {string} field */
export function checkedJson(text, field) {
  try {
    JSON.parse(text.trim());
    return text.trim();
  } catch (error) {
    const line = /line (\d+)/.exec(`${error}`)?.[1];
    const advice = /[“”]/.test(text)
      ? 'use straight quotes (")'
      : `check the quotes, commas and brackets${line ? ` near line ${line}` : ""}`;
    throw new Problem(400, `this is not valid JSON: ${advice}`, { field });
  }
}
