// One delivery: what was sent, what happened, why, and the way to send it again.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { hrefBack } from "../core/places.js";
import { deliveryPath, watchDelivery, watchWebhook, webhookPath } from "../core/resources.js";
import { go, href } from "../core/router.js";
import { Task } from "../core/task.js";
import { openConfirm } from "../dialogs/confirm.js";
import { statusBadge } from "../parts/badges.js";
import { button, copyButton, linkButton } from "../parts/buttons.js";
import { taskNotice } from "../parts/form.js";
import { payloadCard } from "../parts/payload.js";
import { canRetry, retryButton } from "../parts/retry_now.js";
import { card, pageHeading } from "../parts/shell.js";
import { loaded, notice } from "../parts/states.js";
import { timeline, verdict } from "../parts/timeline.js";
import { resendObstacle } from "../rules/causes.js";
import { webhookName } from "../rules/format.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Delivery, DeliveryDetail, Session, Webhook } from "../core/types.js" */

/** @param {Delivery} delivery @param {{ force: true }} [body] */
async function resend(delivery, body) {
  go(href(deliveryPath(await call("POST", `${deliveryPath(delivery)}/resend`, { body }))));
}

/** @param {Delivery} delivery */
function confirmDuplicate(delivery) {
  const words = {
    question: "Send this event a second time?",
    effect: "The endpoint has already accepted it. The copy has the same event id.",
    verb: "Send again",
  };
  openConfirm(words, () => resend(delivery, { force: true }));
}

/** @param {Session} session @param {DeliveryDetail} delivery @param {Webhook} webhook @param {Task} task */
function action(session, delivery, webhook, task) {
  const { id, status, waitingFor, resolvedBy } = delivery;
  if (status === "PENDING")
    return waitingFor === "retry" && canRetry(session, webhook) && retryButton(webhook, task, id);
  if (session.readOnly || resolvedBy?.status === "PENDING" || resendObstacle(delivery, webhook))
    return null;
  if (status === "DELIVERED" || resolvedBy)
    return button("Send again", () => confirmDuplicate(delivery), { icon: "again" });
  return button("Resend", () => task.run(() => resend(delivery)), {
    tone: "primary",
    icon: "again",
    isBusy: task.isBusy,
  });
}

/** Says if the event has got through since, so that nobody sends it twice unawares. @param {Delivery} delivery */
function resolutionNotice({ webhookId, resolvedBy }) {
  if (!resolvedBy) return null;
  const link = linkButton(
    "Open that delivery",
    href(deliveryPath({ webhookId, id: resolvedBy.id })),
  );
  return resolvedBy.status === "DELIVERED"
    ? notice("good", "This event did arrive", "Another delivery of it succeeded.", link)
    : notice(
        "waiting",
        "This event is being sent again",
        "Another delivery of it is pending.",
        link,
      );
}

/** @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook */
function obstacleNotice(delivery, webhook) {
  const isMissed = ["FAILED", "SKIPPED"].includes(delivery.status) && !delivery.resolvedBy;
  const obstacle = isMissed && webhook !== undefined && resendObstacle(delivery, webhook);
  return obstacle && notice("off", "It cannot be resent", obstacle);
}

/** @param {DeliveryDetail} delivery @param {Webhook | null | undefined} webhook */
function facts({ id, webhookId, eventId, resendOf }, webhook) {
  /** @param {string} term @param {Child} value */
  const fact = (term, value) => h("div", h("dt", term), h("dd", value));
  return h(
    "dl.facts",
    fact("Event id", [
      h(
        "a",
        { href: href("/search", { eventId }), title: "Everywhere this event went" },
        h("code", eventId),
      ),
      copyButton("event id", eventId),
    ]),
    fact("Delivery id", [h("code", id), copyButton("delivery id", id)]),
    resendOf &&
      fact(
        "Resend of",
        h("a", { href: href(deliveryPath({ webhookId, id: resendOf })) }, h("code", resendOf)),
      ),
    webhook && fact("Present URL", h("code", webhook.url)),
  );
}

/** @param {Session} session @param {string} webhookId @param {string} id */
export function deliveryView(session, webhookId, id) {
  const webhook = watchWebhook(webhookId).data;
  const watched = watchDelivery({ webhookId, id });
  // A lost answer is no longer worth telling of once the page shows that the event has moved on.
  const { attemptCount, resolvedBy } = watched.data ?? {};
  const task = keep(`resend ${id} ${attemptCount} ${resolvedBy?.id}`, () => new Task());
  return loaded(watched, (delivery) => [
    pageHeading({
      title: delivery.event,
      trail: [
        ["Webhooks", hrefBack("/")],
        [
          webhook === undefined ? "Webhook" : webhookName(webhook),
          hrefBack(webhookPath(webhookId)),
        ],
      ],
      badge: statusBadge(delivery, webhook),
      actions: webhook && action(session, delivery, webhook, task),
    }),
    taskNotice(task),
    resolutionNotice(delivery),
    verdict(delivery, webhook),
    obstacleNotice(delivery, webhook),
    h(
      "div.sides",
      card("Timeline", null, timeline(delivery, webhook)),
      h("div.stack", payloadCard(delivery), card("Details", null, facts(delivery, webhook))),
    ),
  ]);
}
