// Deliveries as the rows of a table.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { deliveryPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { reasonLabel } from "../rules/causes.js";
import { count, relative } from "../rules/format.js";
import { statusBadge, timeOf } from "./badges.js";
import { rowLink, table } from "./table.js";

/** @import { Delivery, Session } from "../core/types.js" */
/** @import { Column } from "./table.js" */

/** When the next attempt starts. @param {string} time */
export function dueText(time) {
  return Date.parse(time) - now() > 1000 ? relative(time, now()) : "due now";
}

/** @param {Delivery} delivery */
function progress(delivery) {
  const { attemptCount, nextAttemptAt } = delivery;
  const next = attemptCount > 0 && nextAttemptAt && `next ${dueText(nextAttemptAt)}`;
  return (
    [attemptCount > 0 && count(attemptCount, "attempt"), next || reasonLabel(delivery)]
      .filter(Boolean)
      .join(", ") || "not yet tried"
  );
}

/**
 * @param {Session} session @param {Delivery[]} deliveries
 * @param {Column<Delivery>} [detail] in place of the event id
 */
export function deliveryTable(session, deliveries, detail) {
  /** @param {Delivery} delivery */
  const link = (delivery) => {
    const account =
      route.account ?? (["admin", "token"].includes(session.kind) ? delivery.accountId : null);
    return [
      rowLink(href(deliveryPath(delivery), {}, account), delivery.event),
      delivery.resendOf && h("span.tag", "resend"),
    ];
  };
  /** @type {Column<Delivery>[]} */
  const columns = [
    { name: "status", label: "Status", draw: statusBadge },
    { name: "event", label: "Event", draw: link },
    detail ?? { name: "detail", label: "Event id", draw: ({ eventId }) => h("code", eventId) },
    { name: "progress", label: "Attempts", draw: progress },
    { name: "when", label: "Created", draw: ({ createdAt }) => timeOf(createdAt, "second") },
  ];
  return table("Deliveries", columns, deliveries);
}
