// An account's webhooks, with their health.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { webhookPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { OUTCOMES, timeOf, webhookBadge } from "../parts/badges.js";
import { linkButton } from "../parts/buttons.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, lagNotice, loaded } from "../parts/states.js";
import { pager, rowLink, table } from "../parts/table.js";
import { webhookName } from "../rules/format.js";

/** @import { List, Session, Webhook } from "../core/types.js" */

const MOST_TAGS = 2;

/** @param {Webhook} webhook */
function subscriptions({ events }) {
  if (!events) return "All events";
  const more = events.slice(MOST_TAGS);
  return h(
    "div.tags",
    events.slice(0, MOST_TAGS).map((type) => h("code.tag", type)),
    more.length > 0 && h("span.small", { title: more.join("\n") }, `+${more.length}`),
  );
}

/** @param {Webhook} webhook */
function recent({ health }) {
  const present = OUTCOMES.filter((name) => health?.[name]);
  if (!health || !present.length) return "None in 24 hours";
  return [
    h(
      "div.meter",
      present.map((name) => h(`i.${name}`, { vars: { share: health[name] } })),
    ),
    h("span.small", present.map((name) => `${health[name]} ${name}`).join(", ")),
  ];
}

/** @type {import("../parts/table.js").Column<Webhook>[]} */
const COLUMNS = [
  {
    name: "name",
    label: "Endpoint",
    draw: (webhook) => [
      rowLink(href(webhookPath(webhook.id)), webhookName(webhook)),
      webhook.description && h("code.url", webhook.url),
    ],
  },
  { name: "status", label: "Health", draw: webhookBadge },
  { name: "recent", label: "Newest deliveries", draw: recent },
  { name: "types", label: "Events", draw: subscriptions },
  {
    name: "when",
    label: "Last event",
    draw: ({ health }) => health?.lastDeliveryAt && timeOf(health.lastDeliveryAt, "relative"),
  },
];

/** @param {Session} session */
export function webhooksView({ readOnly }) {
  const query = { include: "health", cursor: route.query.cursor };
  const webhooks = watch(
    `webhooks ${query.cursor}`,
    () => /** @type {Promise<List<Webhook>>} */ (call("GET", "/webhooks", { query })),
  );
  /** @param {string} label */
  const add = (label) =>
    !readOnly && linkButton(label, href("/webhooks/new"), { tone: "primary", icon: "plus" });
  return [
    pageHeading({
      title: "Webhooks",
      subtitle: "The endpoints that your events are sent to.",
      actions: webhooks.data?.data.length !== 0 && add("New webhook"),
    }),
    lagNotice(webhooks.data?.historyAsOf),
    h(
      "div.card",
      loaded(webhooks, ({ data, nextCursor }) => [
        data.length
          ? table("Webhooks", COLUMNS, data)
          : emptyState(
              "send",
              "No webhooks yet",
              "Add a URL of yours, and it gets a signed request for each event.",
              add("New webhook"),
            ),
        pager(nextCursor),
      ]),
    ),
  ];
}
