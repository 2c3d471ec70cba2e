// Resends a range's unresolved events, batch by batch. It waits out a rate limit or an outage, and
// repeats a batch under the same idempotency key, so no event is queued or counted twice.
import { call, newIdempotencyKey, Problem } from "./api.js";
import { now } from "./clock.js";
import { redraw } from "./frame.js";
import { readPages, webhookPath } from "./resources.js";

/** @import { Delivery, List, Recovery } from "./types.js" */
/** @typedef {{ since: string, until: string | null }} Period */

/** How many events a recovery would send; `isAll` is false if there are more. @param {string} webhookId @param {Period} period */
export async function countUnresolved(webhookId, period) {
  const query = { ...period, unresolved: "true", limit: "100" };
  /** @type {List<Delivery>} */
  const list = await readPages(`${webhookPath(webhookId)}/deliveries`, query, Infinity);
  const events = new Set(list.data.map(({ eventId, event }) => `${eventId}\n${event}`));
  return { events: events.size, isAll: !list.nextCursor };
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
  #path;
  #period;

  /** @param {string} webhookId @param {Period} period */
  constructor(webhookId, period) {
    this.#path = `${webhookPath(webhookId)}/recover`;
    this.#period = period;
    void this.#sendBatch(newIdempotencyKey());
  }

  /** A batch that is on its way is still counted. */
  stop() {
    clearTimeout(this.#timer);
    if (this.state === "running") [this.state, this.problem] = ["stopped", undefined];
    redraw();
  }

  /** @param {string} idempotencyKey */
  async #sendBatch(idempotencyKey) {
    const body = { ...this.#period, cursor: this.#cursor };
    /** @type {Recovery | Problem} */
    const batch = await call("POST", this.#path, { body, idempotencyKey }).catch(Problem.from);
    redraw();
    if (batch instanceof Problem) {
      if (this.state !== "running") return;
      this.problem = batch;
      if (!batch.isTemporary) this.state = "stopped";
      else this.#timer = setTimeout(() => this.#sendBatch(idempotencyKey), batch.retryAt - now());
      return;
    }
    [this.problem, this.#cursor] = [undefined, batch.nextCursor];
    this.queued += batch.queued;
    this.withoutBody += batch.withoutBody;
    if (!this.#cursor) this.state = "done";
    if (this.state === "running") void this.#sendBatch(newIdempotencyKey());
  }
}
