// A double click, or Enter twice, acts once. By the second press the first has often been answered,
// and Pause has become Resume, or a dialog has put its Done under the pointer.

const KEYS_APART_MS = 600;
const TAPS_APART_MS = 400; // not every phone counts taps in a click's `detail`

let lastKeyAt = -Infinity;
let isSecondKey = false;
/** @type {{ control: Element | null, at: number }} */
let first = { control: null, at: -Infinity };

function forgetKey() {
  [lastKeyAt, isSecondKey] = [-Infinity, false];
}

/** @param {KeyboardEvent} event */
function noteKey({ key, repeat, timeStamp }) {
  if (key !== "Enter" && key !== " ") return forgetKey();
  isSecondKey = repeat || timeStamp - lastKeyAt < KEYS_APART_MS;
  lastKeyAt = timeStamp;
}

/** A key that presses a button or submits a form also makes a click. @param {MouseEvent} event */
function judgeClick(event) {
  const target = /** @type {Element} */ (event.target);
  const control = target.closest("button, a, summary") ?? target;
  const isTap = event instanceof PointerEvent && event.pointerType === "touch";
  const isSecond =
    isSecondKey || event.detail > 1 || (isTap && event.timeStamp - first.at < TAPS_APART_MS);
  isSecondKey = false;
  if (!isSecond) first = { control, at: event.timeStamp };
  // The same link may be followed fast, as through the pages of a list.
  else if (control instanceof HTMLButtonElement || control !== first.control) {
    if (target.closest("label")) return;
    event.preventDefault();
    event.stopPropagation();
  }
}

export function ignoreSecondPresses() {
  addEventListener("keydown", noteKey, true);
  addEventListener("input", forgetKey, true);
  addEventListener("pointerdown", forgetKey, true);
  addEventListener("click", judgeClick, true);
}
