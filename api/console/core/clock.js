// The server's time, so that "in 5 min" and "the last hour" hold on a computer whose clock is off.

const TOLERANCE_MS = 5000; // a Date header has whole seconds, and takes time to arrive
let offset = 0;

export function now() {
  return Date.now() + offset;
}

/** @param {string | null} date an answer's Date header */
export function adjustClock(date) {
  const error = Date.parse(date ?? "") - now();
  if (Math.abs(error) > TOLERANCE_MS) offset += error;
}
