// Deliveries as the rows of a table.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { deliveryPath, isFleetWide } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { reasonLabel } from "../rules/causes.js";
import { capitalised, count } from "../rules/format.js";
import { waitOf } from "../rules/waits.js";
import { statusBadge, timeOf } from "./badges.js";
import { rowLink, table } from "./table.js";

/** @import { Delivery, Session, Webhook } from "../core/types.js" */
/** @import { Column } from "./table.js" */

/** @param {Delivery} delivery @param {Webhook | null | undefined} webhook */
function outlook(delivery, webhook) {
  const { status, resolvedBy } = delivery;
  if (status === "PENDING") return waitOf(delivery, webhook, now()).brief;
  if (!resolvedBy) return reasonLabel(delivery);
  const next = resolvedBy.status === "DELIVERED" ? "its event arrived" : "is being sent again";
  return `${status.toLowerCase()}, but ${next}`;
}

/** @param {Delivery} delivery @param {Webhook | null | undefined} webhook */
function progress(delivery, webhook) {
  const tried = delivery.attemptCount > 0 && count(delivery.attemptCount, "attempt");
  const text = capitalised([tried, outlook(delivery, webhook)].filter(Boolean).join(" · "));
  return h("span", { title: text }, text);
}

/**
 * @param {Session} session @param {Delivery[]} deliveries
 * @param {(delivery: Delivery) => Webhook | null | undefined} webhookOf null if it is deleted
 * @param {Column<Delivery>} [detail] in place of the event id
 */
export function deliveryTable(session, deliveries, webhookOf, detail) {
  /** @param {Delivery} delivery */
  const link = (delivery) => {
    const account = isFleetWide(session) ? delivery.accountId : route.account;
    return [
      rowLink(href(deliveryPath(delivery), {}, account), delivery.event),
      delivery.resendOf && h("span.tag", "resend"),
    ];
  };
  /** @type {Column<Delivery>[]} */
  const columns = [
    { name: "status", label: "Status", draw: (each) => statusBadge(each, webhookOf(each)) },
    { name: "event", label: "Event", draw: link },
    detail ?? { name: "detail", label: "Event id", draw: ({ eventId }) => h("code", eventId) },
    { name: "progress", label: "Progress", draw: (each) => progress(each, webhookOf(each)) },
    { name: "when", label: "Created", draw: ({ createdAt }) => timeOf(createdAt, "second") },
  ];
  return table("Deliveries", columns, deliveries);
}
