// What has been typed and not saved. It outlasts a visit to another page and the end of a link, and
// the browser asks before it goes with the tab. It can hold secrets, so it stays in memory.
import { ownAccount } from "./credential.js";
import { route } from "./router.js";

/** @type {Map<string, { isEdited: boolean }>} */
const edits = new Map();

/** @param {string} name */
const keyOf = (name) => `${route.account ?? ownAccount} ${name}`;

/**
 * The account's edit of this name, made on first use.
 * @template {{ isEdited: boolean }} T
 * @param {string} name @param {() => T} make @returns {T}
 */
export function keepEdit(name, make) {
  if (!edits.has(keyOf(name))) edits.set(keyOf(name), make());
  return /** @type {T} */ (edits.get(keyOf(name)));
}

/** @param {object} edit */
export function discardEdit(edit) {
  for (const [key, each] of edits) if (each === edit) edits.delete(key);
}

export const discardAllEdits = () => edits.clear();

/** @param {string} [name] or any */
export function hasUnsavedEdits(name) {
  return (name ? [edits.get(keyOf(name))] : [...edits.values()]).some((edit) => edit?.isEdited);
}

addEventListener("beforeunload", (event) => {
  if (hasUnsavedEdits()) event.preventDefault();
});
