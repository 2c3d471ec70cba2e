// One delivery: what was sent, what happened, why, and the way to send it again.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { deliveryPath, watchDelivery, watchWebhook, webhookPath } from "../core/resources.js";
import { go, href } from "../core/router.js";
import { Task } from "../core/task.js";
import { watch } from "../core/watch.js";
import { statusBadge, timeOf } from "../parts/badges.js";
import { button, copyButton, linkButton } from "../parts/buttons.js";
import { payloadCard } from "../parts/payload.js";
import { card, pageHeading } from "../parts/shell.js";
import { loaded, notice, problemNotice } from "../parts/states.js";
import { timeline, verdict } from "../parts/timeline.js";
import { webhookName } from "../rules/format.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Delivery, DeliveryDetail, List, Session, Webhook } from "../core/types.js" */

/** @param {Delivery} delivery */
const hasEndedBadly = ({ status }) => status === "FAILED" || status === "SKIPPED";

/** @param {Delivery} delivery @param {Task} task */
function resendButton(delivery, task) {
  const resend = async () =>
    go(href(deliveryPath(await call("POST", `${deliveryPath(delivery)}/resend`))));
  return button("Resend", () => task.run(resend), {
    tone: "primary",
    icon: "again",
    isBusy: task.isBusy,
  });
}

/** Says if the event has got through since, so that nobody sends it twice unawares. @param {Delivery} delivery */
function laterDeliveryNotice({ id, webhookId, eventId, event }) {
  const path = `${webhookPath(webhookId)}/deliveries`;
  /** @param {import("../core/router.js").Query} filter */
  const find = (filter) => {
    const query = { eventId, event, ...filter };
    const load = () => /** @type {Promise<List<Delivery>>} */ (call("GET", path, { query }));
    return watch(`later ${path} ${JSON.stringify(query)}`, load).data?.data;
  };
  const others = find({ status: "DELIVERED,PENDING" }) ?? [];
  // CloudEvents of two sources can share an id and a type, which only the API can tell.
  if (find({ unresolved: "true" })?.some((each) => each.id === id) ?? true) return null;
  const arrived = others.find(({ status }) => status === "DELIVERED");
  const other = arrived ?? others[0];
  if (!other) return null;
  const link = linkButton("Open that delivery", href(deliveryPath(other)));
  const text = ["Another delivery of it was created on ", timeOf(other.createdAt, "minute"), "."];
  return arrived
    ? notice("good", "This event did arrive", text, link)
    : notice("waiting", "This event is being sent again", text, link);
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
  const task = keep(`resend ${id}`, () => new Task());
  return loaded(watchDelivery({ webhookId, id }), (delivery) => [
    pageHeading({
      title: delivery.event,
      trail: [
        ["Webhooks", href("/")],
        [webhook === undefined ? "Webhook" : webhookName(webhook), href(webhookPath(webhookId))],
      ],
      badge: statusBadge(delivery),
      actions:
        hasEndedBadly(delivery) &&
        !session.readOnly &&
        webhook !== null &&
        resendButton(delivery, task),
    }),
    task.problem && problemNotice(task.problem),
    verdict(delivery, webhook),
    hasEndedBadly(delivery) && laterDeliveryNotice(delivery),
    h(
      "div.sides",
      card("Timeline", null, timeline(delivery, webhook)),
      h("div.stack", payloadCard(delivery), card("Details", null, facts(delivery, webhook))),
    ),
  ]);
}
