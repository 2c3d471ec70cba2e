// Data that stays fresh for as long as a view draws it.
import { Problem } from "./api.js";
import { now } from "./clock.js";
import { currentToken } from "./credential.js";
import { keep, redraw } from "./frame.js";
import { route } from "./router.js";

const INTERVAL_MS = 5000;
const REST_FACTOR = 5; // a slow query is repeated less often
const LONGEST_REST_MS = 60_000;

/** @type {Set<{ refresh(): unknown, poll(): void }>} */
const running = new Set();

/**
 * @template T
 * @typedef {(previous: T | undefined) => Promise<T>} Loader
 */

/** @template T */
export class Watch {
  /** The last good answer, which outlives a failed refresh. @type {T | undefined} */
  data;
  /** @type {Problem | undefined} */
  problem;
  /** While set, data that has been loaded is not loaded again unasked. */
  isPaused = false;
  #turn = 0;
  #timer = 0;
  #load;
  #interval;

  /** @param {Loader<T>} load @param {(data: T) => number} interval @param {AbortSignal} signal */
  constructor(load, interval, signal) {
    this.#load = load;
    this.#interval = interval;
    running.add(this);
    signal.onabort = () => {
      running.delete(this);
      this.#cancel();
    };
    void this.refresh();
  }

  /** An answer to an earlier turn is dropped, so an old one never replaces a newer. */
  #cancel() {
    clearTimeout(this.#timer);
    return ++this.#turn;
  }

  poll() {
    if (!document.hidden && (!this.isPaused || this.problem)) void this.refresh();
  }

  async refresh() {
    const turn = this.#cancel();
    const began = performance.now();
    const result = await this.#load(this.data).catch(Problem.from);
    if (turn !== this.#turn) return;
    if (result instanceof Problem) {
      this.problem = result;
      if (result.isTemporary) this.#schedule(result.retryAt - now());
      else this.data = undefined;
    } else {
      [this.data, this.problem] = [result, undefined];
      const rest = Math.min(REST_FACTOR * (performance.now() - began), LONGEST_REST_MS);
      this.#schedule(Math.max(this.#interval(result), rest));
    }
    redraw();
  }

  /** @param {number} wait */
  #schedule(wait) {
    if (wait !== Infinity) this.#timer = setTimeout(() => this.poll(), wait);
  }
}

/**
 * @template T
 * @param {string} key names the data; under a new key it is loaded anew
 * @param {Loader<T>} load
 * @param {(data: T) => number} [interval] milliseconds until the next load
 */
export function watch(key, load, interval = () => INTERVAL_MS) {
  const owner = `${currentToken()} ${route.account}`;
  return keep(`watch ${owner} ${key}`, (signal) => new Watch(load, interval, signal));
}

export function refreshAll() {
  for (const each of running) each.refresh();
}

document.addEventListener("visibilitychange", () => {
  for (const each of running) each.poll();
});
