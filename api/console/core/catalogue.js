// The operator's catalogue of event types. Forms work without it, so its failures go unreported.
import { call, textOf } from "./api.js";
import { readPages } from "./resources.js";
import { watch } from "./watch.js";
import { membersOf } from "../rules/json_text.js";

/** @typedef {{ name: string, description: string | null, example: unknown }} EventType */

const once = () => Infinity;

/** @returns {EventType[]} */
export function catalogue() {
  const load = () => readPages("/event-types", { limit: "100" }, Infinity);
  return /** @type {EventType[]} */ (watch("catalogue", load, once).data?.data ?? []);
}

/** The JSON of this type's example `data`, exactly, if it has one. @param {string} name */
export function exampleOf(name) {
  const listed = catalogue().find((type) => type.name === name);
  if (!listed || listed.example === null) return undefined;
  const path = `/event-types/${encodeURIComponent(name)}`;
  return watch(path, async () => membersOf(textOf(await call("GET", path))).example, once).data;
}
