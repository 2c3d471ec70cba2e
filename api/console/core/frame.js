// When the page is drawn, and state that lasts for as long as each drawing asks for it.

/** @type {Map<string, { value: unknown, end: AbortController, wanted: boolean }>} */
const kept = new Map();
let draw = () => {};
let isDue = false;

function drawNow() {
  isDue = false;
  for (const entry of kept.values()) entry.wanted = false;
  draw();
  for (const [key, entry] of kept) {
    if (entry.wanted) continue;
    kept.delete(key);
    entry.end.abort();
  }
}

/** Call after changing anything that a view reads. */
export function redraw() {
  if (!isDue) queueMicrotask(drawNow);
  isDue = true;
}

/** @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  setInterval(redraw, 1000); // for "5 s ago"
  redraw();
}

/**
 * The value under this key, made on first use. Once a drawing goes by without asking for it, it is
 * forgotten and its signal aborts.
 * @template T
 * @param {string} key @param {(signal: AbortSignal) => T} make @returns {T}
 */
export function keep(key, make) {
  let entry = kept.get(key);
  if (!entry) {
    const end = new AbortController();
    entry = { value: make(end.signal), end, wanted: true };
    kept.set(key, entry);
  }
  entry.wanted = true;
  return /** @type {T} */ (entry.value);
}
