// What the API says of a call that failed, in the console's words.
import { MEMBERS } from "./draft.js";
import { capitalised } from "./format.js";

/** Where the API's sentence speaks of JSON, or of several fields. @type {[RegExp, string][]} */
const REWORDINGS = [
  [/^must list 1 to (\d+) names or globs.*/, "list $1 types at most"],
  [/^must be a list of (\d+) waits/, "give $1 waits"],
  [/^the url has another scheme, host or port/, "the endpoint URL is now on another server"],
  [
    /^the url or the tokenUrl has another .* with its (\w+) in place of .*/,
    "a URL is now on another server, so enter $1 again in place of ***",
  ],
  [/^has no stored value for \*\*\* to keep/, "there is no saved value for *** to stand for"],
  [/^needs a url that starts with https/, "certificates need a URL that starts with https"],
  [/must be a string of printable ASCII/, "must be plain ASCII text"],
  [/\burl\b/g, "URL"],
];

const VERB = /^(must|is|has|needs|cannot|applies|takes|holds|does|expired|would)\b/;

/**
 * @param {{ field?: string, message: string }} problem
 * @param {(name: string) => string | undefined} labelOf
 * @returns {{ field: string, text: string }} the control to blame, and a sentence for it
 */
export function complaintOf({ field = "", message }, labelOf) {
  /** @param {string} text @param {string} name */
  const after = (text, name) => (text.startsWith(name) ? text.slice(name.length) : text);
  let text = field ? after(after(message, `${field}: `), `${field} `) : message;

  const members = field === "auth" || field === "tls" ? MEMBERS[field] : [];
  const meant = /^\w+(?= )/.exec(text)?.[0] ?? "";
  const member = members.find((name) => name === meant || text.includes(`its ${name} in place`));
  if (member) text = after(text, `${member} `);

  for (const [pattern, words] of REWORDINGS) text = text.replace(pattern, words);
  text = text.replace(/\b[a-z]+(?:[A-Z][a-z]+)+\b(?!["\]])/g, (name) =>
    labelOf(name) ? `“${labelOf(name)}”` : name,
  );
  return {
    field: member ?? (field === "tls" ? "certificate" : field),
    text: `${capitalised(VERB.test(text) ? `this ${text}` : text).replace(/\.$/, "")}.`,
  };
}

/** What to tell the user about a call that failed. @param {import("../core/api.js").Problem} problem */
export function describeProblem({ status, message }) {
  if (status === 0) return { title: "No connection", text: "The server did not answer." };
  if (status === 429)
    return {
      title: "Too many requests",
      text: "This account has used up its requests for this minute.",
    };
  if (status >= 500)
    return { title: "The service is unavailable", text: "It cannot answer just now." };
  return {
    title: status === 404 ? "Not found" : "That did not work",
    text: `${capitalised(message)}.`,
  };
}
