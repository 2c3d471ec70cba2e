// Where one event went: within the account or, for an operator who has picked none, anywhere.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { readPages } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { deliveryTable } from "../parts/delivery_table.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, lagNotice, loaded } from "../parts/states.js";
import { pager } from "../parts/table.js";
import { webhookName } from "../rules/format.js";

/** @import { Delivery, List, Session, Webhook } from "../core/types.js" */
/** @import { Column } from "../parts/table.js" */

/** @type {Column<Delivery>} */
const ACCOUNT_COLUMN = { name: "detail", label: "Account", draw: ({ accountId }) => accountId };

/** @returns {Column<Delivery>} */
function webhookColumn() {
  const { data: all } = watch(
    "all webhooks",
    () =>
      /** @type {Promise<List<Webhook>>} */ (readPages("/webhooks", { limit: "100" }, Infinity)),
    () => Infinity,
  );
  /** @param {Delivery} delivery */
  const draw = ({ webhookId }) => {
    const webhook = all?.data.find(({ id }) => id === webhookId);
    return webhook || all?.nextCursor === null ? webhookName(webhook) : h("code", webhookId);
  };
  return { name: "detail", label: "Webhook", draw };
}

/** @param {Session} session */
export function searchView(session) {
  const isEverywhere = ["admin", "token"].includes(session.kind) && route.account === null;
  const query = { eventId: route.query.eventId, cursor: route.query.cursor };
  const found = watch(
    `search ${JSON.stringify(query)}`,
    () =>
      /** @type {Promise<List<Delivery>>} */ (
        call("GET", isEverywhere ? "/deliveries" : "/search", { query })
      ),
  );
  const column = isEverywhere ? ACCOUNT_COLUMN : webhookColumn();
  const nothing = emptyState(
    "search",
    "No delivery has this event id",
    "The id must match exactly. An event has no deliveries if no webhook subscribed to its type, or if it is older than the history that is kept.",
  );
  return [
    pageHeading({
      title: "Where this event went",
      trail: [[isEverywhere ? "Accounts" : "Webhooks", href("/")]],
      subtitle: h("code", query.eventId),
    }),
    lagNotice(found.data?.historyAsOf),
    h(
      "div.card",
      loaded(found, ({ data, nextCursor }) => [
        data.length ? deliveryTable(session, data, column) : nothing,
        pager(nextCursor),
      ]),
    ),
  ];
}
