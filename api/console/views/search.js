// What an id leads to: where an event went, or one delivery. It looks within the account or, for
// an operator who has picked none, everywhere.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { hrefBack, pathBefore } from "../core/places.js";
import { isFleetWide, watchSearch, watchWebhookFinder, webhookPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { timeOf } from "../parts/badges.js";
import { linkButton } from "../parts/buttons.js";
import { deliveryTable } from "../parts/delivery_table.js";
import { payloadCard } from "../parts/payload.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, lagNotice, loaded, notice } from "../parts/states.js";
import { paged } from "../parts/table.js";
import { isUuid } from "../rules/filters.js";
import { webhookName } from "../rules/format.js";

/** @import { Delivery, Found, List, LoggedEvent, Session, Webhook } from "../core/types.js" */

/** @param {Session} session */
function tableFor(session) {
  if (isFleetWide(session))
    return (/** @type {Delivery[]} */ rows) =>
      deliveryTable(session, rows, () => undefined, {
        name: "detail",
        label: "Account",
        draw: ({ accountId }) => accountId,
      });
  const find = watchWebhookFinder();
  /** @param {Delivery} delivery */
  const draw = ({ webhookId }) =>
    find(webhookId) === undefined ? h("code", webhookId) : webhookName(find(webhookId));
  return (/** @type {Delivery[]} */ rows) =>
    deliveryTable(session, rows, ({ webhookId }) => find(webhookId), {
      name: "detail",
      label: "Webhook",
      draw,
    });
}

/** @param {Session} session @param {LoggedEvent[]} unmatched */
function unmatchedNotice(session, unmatched) {
  const kinds = Map.groupBy(unmatched, ({ accountId, type }) => `${accountId}\n${type}`);
  const lines = [...kinds.values()]
    .flatMap((same) => same.slice(0, 1))
    .map((event) =>
      h(
        "span.line",
        h("code", event.type),
        isFleetWide(session) && ` of ${event.accountId}`,
        " arrived on ",
        timeOf(event.createdAt, "second"),
        ".",
      ),
    );
  const why =
    "No webhook subscribed to its type at that time, or their filters left it out. Once one does, Replay sends it.";
  return (
    lines.length > 0 &&
    notice("off", "This event arrived, and matched no webhook", [lines, h("span.line", why)])
  );
}

/** An id of that shape can also be a webhook's. @param {Session} session @param {string} id */
function nothingFound(session, id) {
  const load = () =>
    /** @type {Promise<List<Webhook>>} */ (call("GET", "/webhooks", { query: { search: id } }));
  const webhook = isUuid(id) && watch(`webhook by ${id}`, load, () => Infinity).data?.data[0];
  if (webhook) {
    const to = href(
      webhookPath(webhook.id),
      {},
      isFleetWide(session) ? webhook.accountId : route.account,
    );
    return emptyState(
      "send",
      "That is a webhook’s id",
      webhookName(webhook),
      linkButton("Open it", to),
    );
  }
  return emptyState(
    "search",
    "No event or delivery has this id",
    "The id must match exactly. The event may not have arrived, or may be older than the history that is kept.",
  );
}

/** The body as it arrived, before any template. @param {string} eventId */
function loggedPayload(eventId) {
  const query = { eventId, include: "payload", limit: "1" };
  const log = watch(
    `logged ${eventId}`,
    () => /** @type {Promise<List<LoggedEvent>>} */ (call("GET", "/events", { query })),
    ({ data }) => (data.length ? Infinity : 15_000),
  ).data;
  const event = log?.data[0];
  const title = log?.nextCursor ? "Payload of the newest event with this id" : "Payload";
  return event && payloadCard({ contentType: null, ...event, bodyDropped: true }, title);
}

/** @param {Session} session @returns {[string, string]} */
function wayBack(session) {
  if (isFleetWide(session)) return ["Accounts", hrefBack("/")];
  return pathBefore() === "/events"
    ? ["Event log", hrefBack("/events")]
    : ["Webhooks", hrefBack("/")];
}

/** @param {Session} session */
export function searchView(session) {
  const id = route.query.eventId ?? "";
  const found = watchSearch(session, id, route.query.cursor);
  const drawTable = tableFor(session);
  const isDelivery = found.data?.data.some((delivery) => delivery.id === id.toLowerCase());
  const isOnlyUnmatched = found.data?.data.length === 0 && found.data.unmatched.length > 0;
  /** @param {Found} list */
  const draw = (list) => paged(list, drawTable, () => nothingFound(session, id));
  return [
    pageHeading({
      title: isDelivery ? "The delivery with this id" : "Where this event went",
      trail: [wayBack(session)],
      subtitle: h("code", id),
    }),
    lagNotice(found.data?.historyAsOf),
    unmatchedNotice(session, found.data?.unmatched ?? []),
    !isOnlyUnmatched && h("div.card", loaded(found, draw)),
    !isFleetWide(session) && loggedPayload(id),
  ];
}
