// What more than one view reads from the API.
import { call, Problem } from "./api.js";
import { now } from "./clock.js";
import { watch } from "./watch.js";

/** @import { Delivery, DeliveryDetail, List, Webhook } from "./types.js" */

/** A webhook's path, in the API and in the console alike. @param {string} id */
export const webhookPath = (id) => `/webhooks/${id}`;

/** @param {Pick<Delivery, "id" | "webhookId">} delivery */
export const deliveryPath = ({ webhookId, id }) => `${webhookPath(webhookId)}/deliveries/${id}`;

/** @param {unknown} error */
function nullIfMissing(error) {
  if (Problem.from(error).status === 404) return null;
  throw error;
}

/** Null for a deleted webhook, which can be told from an unknown one by its history. @param {string} id */
export function watchWebhook(id) {
  const path = webhookPath(id);
  return watch(
    path,
    async () => {
      /** @type {Webhook | null} */
      const webhook = await call("GET", path).catch(nullIfMissing);
      if (!webhook) await call("GET", `${path}/deliveries`, { query: { limit: "1" } });
      return webhook;
    },
    (webhook) => (webhook ? 15_000 : Infinity),
  );
}

/** Looks often while an attempt is about due. @param {DeliveryDetail} delivery */
function deliveryInterval({ status, nextAttemptAt, createdAt, payload }) {
  if (status !== "PENDING") return payload === null ? 2000 : 60_000;
  const distance = Math.abs(Date.parse(nextAttemptAt ?? createdAt) - now());
  return Math.min(Math.max(distance / 2, 700), 15_000);
}

/** @param {Pick<Delivery, "id" | "webhookId">} delivery */
export function watchDelivery(delivery) {
  const path = deliveryPath(delivery);
  return watch(
    path,
    () => /** @type {Promise<DeliveryDetail>} */ (call("GET", path)),
    deliveryInterval,
  );
}

/**
 * Follows cursors until it has `enough` items or has made ten calls.
 * @template T
 * @param {string} path @param {import("./router.js").Query} query @param {number} enough
 * @returns {Promise<List<T>>}
 */
export async function readPages(path, query, enough) {
  /** @type {List<T>} */
  const list = await call("GET", path, { query });
  for (let calls = 1; calls < 10 && list.nextCursor && list.data.length < enough; calls++) {
    /** @type {List<T>} */
    const page = await call("GET", path, { query: { ...query, cursor: list.nextCursor } });
    list.data.push(...page.data);
    list.nextCursor = page.nextCursor;
  }
  return list;
}
