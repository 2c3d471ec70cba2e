// What more than one view reads from the API.
import { isUuid } from "../rules/filters.js";
import { call, Problem } from "./api.js";
import { now } from "./clock.js";
import { route } from "./router.js";
import { watch } from "./watch.js";

/** @import { Delivery, DeliveryDetail, Found, List, Session, Webhook } from "./types.js" */

/** Whether this is an operator who has picked no account. @param {Session} session */
export const isFleetWide = ({ kind }) =>
  ["admin", "token"].includes(kind) && route.account === null;

/** A webhook's path, in the API and in the console alike. @param {string} id */
export const webhookPath = (id) => `/webhooks/${id}`;

/** @param {Pick<Delivery, "id" | "webhookId">} delivery */
export const deliveryPath = ({ webhookId, id }) => `${webhookPath(webhookId)}/deliveries/${id}`;

/** @param {unknown} error */
export function nullIfMissing(error) {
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
      const webhook = await call("GET", path, { query: { include: "health" } }).catch(
        nullIfMissing,
      );
      if (!webhook) await call("GET", `${path}/deliveries`, { query: { limit: "1" } });
      return webhook;
    },
    (webhook) => (webhook ? 5000 : Infinity),
  );
}

/** Up to a thousand, to name them or to choose one. */
export function watchAllWebhooks() {
  return watch(
    "all webhooks",
    () =>
      /** @type {Promise<List<Webhook>>} */ (readPages("/webhooks", { limit: "100" }, Infinity)),
    () => 60_000,
  );
}

/** Its function gives null for a deleted webhook, and undefined for one that is not known yet. */
export function watchWebhookFinder() {
  const all = watchAllWebhooks().data;
  return (/** @type {string} */ id) =>
    all?.data.find((each) => each.id === id) ?? (all?.nextCursor === null ? null : undefined);
}

/** All that need attention, in the account or the fleet. @param {number} [interval] */
export function watchTrouble(interval = 5000) {
  const query = { trouble: "true", limit: "100" };
  return watch(
    "trouble",
    () => /** @type {Promise<List<Webhook>>} */ (readPages("/webhooks", query, Infinity)),
    () => interval,
  );
}

/** @param {Session} session @param {string} id an event's or a delivery's @param {string | null} [cursor] */
export function watchSearch(session, id, cursor) {
  const query = { eventId: id, deliveryId: isUuid(id) ? id : null, cursor, include: "resolution" };
  const path = isFleetWide(session) ? "/deliveries" : "/search";
  return watch(
    `search ${JSON.stringify(query)}`,
    () => /** @type {Promise<Found>} */ (call("GET", path, { query })),
  );
}

/** Looks often while an attempt is about due. @param {DeliveryDetail} delivery */
function deliveryInterval(delivery) {
  const { status, nextAttemptAt, waitingSince, createdAt, contentType, bodyDropped } = delivery;
  const isUnsettled =
    (contentType === null && !bodyDropped) || delivery.resolvedBy?.status === "PENDING";
  if (status !== "PENDING") return isUnsettled ? 2000 : 15_000;
  if (!delivery.waitingFor && !nextAttemptAt) return 1500;
  const distance = Math.abs(Date.parse(nextAttemptAt ?? waitingSince ?? createdAt) - now());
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
