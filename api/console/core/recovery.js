// Recovers or replays a range's events, batch by batch. It waits out a rate limit or an outage. A
// batch that is repeated keeps its idempotency key, so no event is queued or counted twice.
import { call, Problem } from "./api.js";
import { now } from "./clock.js";
import { redraw } from "./frame.js";
import { readPages, webhookPath } from "./resources.js";
import { route } from "./router.js";

/** @import { Query } from "./router.js" */
/** @import { Delivery, List, Recovery } from "./types.js" */

const TEST_EVENT_ID = /^test_[0-9a-f-]{36}$/;

/**
 * @typedef {object} Tally
 * @property {number} events how many a recovery would send
 * @property {number} tests how many test events it would leave out
 * @property {boolean} isAll false if there are more
 */

/** @param {string} webhookId @param {Query} filters @returns {Promise<Tally>} */
export async function countUnresolved(webhookId, filters) {
  const query = { ...filters, unresolved: "true", limit: "100" };
  /** @type {List<Delivery>} */
  const list = await readPages(`${webhookPath(webhookId)}/deliveries`, query, Infinity);
  const all = new Map(list.data.map(({ eventId, event }) => [`${eventId}\n${event}`, eventId]));
  const tests = [...all.values()].filter((eventId) => TEST_EVENT_ID.test(eventId)).length;
  return { events: all.size - tests, tests, isAll: !list.nextCursor };
}

export class RecoveryRun {
  /** @type {"running" | "done" | "stopped"} */
  state = "running";
  queued = 0;
  withoutBody = 0;
  /** What it is waiting out, or what stopped it. @type {Problem | undefined} */
  problem;
  /** @type {string | null} */
  #cursor = null;
  #timer = 0;
  #account = route.account;
  #path;
  #request;

  /** @param {string} path of `recover` or `replay` @param {object} request all but the cursor */
  constructor(path, request) {
    this.#path = path;
    this.#request = request;
    void this.#sendBatch();
  }

  /** A batch that is on its way is still counted. */
  stop() {
    clearTimeout(this.#timer);
    if (this.state === "running") [this.state, this.problem] = ["stopped", undefined];
    redraw();
  }

  async #sendBatch() {
    const options = { body: { ...this.#request, cursor: this.#cursor }, account: this.#account };
    /** @type {Recovery | Problem} */
    const batch = await call("POST", this.#path, options).catch(Problem.from);
    redraw();
    if (batch instanceof Problem) {
      if (this.state !== "running") return;
      this.problem = batch;
      if (!batch.isTemporary) this.state = "stopped";
      else this.#timer = setTimeout(() => this.#sendBatch(), batch.retryAt - now());
      return;
    }
    [this.problem, this.#cursor] = [undefined, batch.nextCursor];
    this.queued += batch.queued;
    this.withoutBody += batch.withoutBody;
    if (!this.#cursor) this.state = "done";
    if (this.state === "running") void this.#sendBatch();
  }
}
