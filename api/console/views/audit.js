// Who changed what: in one webhook, in an account or, for the operator, anywhere.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { isFleetWide, watchWebhookFinder, webhookPath } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { timeOf } from "../parts/badges.js";
import { selectFilter } from "../parts/filter_bar.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, loaded } from "../parts/states.js";
import { paged, table } from "../parts/table.js";
import { webhookFrame } from "../parts/webhook_frame.js";
import { ACTIONS, actionText, ACTOR_KINDS, changesOf, FLEET_ACTIONS } from "../rules/audit.js";
import { webhookName } from "../rules/format.js";

/** @import { Child } from "../core/dom.js" */
/** @import { AuditEntry, List, Session } from "../core/types.js" */

/** @param {AuditEntry} entry */
function changes(entry) {
  const all = changesOf(entry);
  if (!all.length) return entry.subject && h("code", entry.subject);
  return h(
    "dl.changes",
    all.map(({ field, from, to }) => [
      h("dt", field),
      h("dd", from !== null && [h("del", from), " → "], h("ins", to)),
    ]),
  );
}

/**
 * @param {Record<string, string>} actions to filter by
 * @param {(entry: AuditEntry) => Child} where @param {string} [webhookId]
 */
function trail(actions, where, webhookId) {
  const query = { webhookId, action: route.query.action, cursor: route.query.cursor };
  const entries = watch(
    `audit ${JSON.stringify(query)}`,
    () => /** @type {Promise<List<AuditEntry>>} */ (call("GET", "/audit", { query })),
    () => 15_000,
  );
  /** @type {import("../parts/table.js").Column<AuditEntry>[]} */
  const columns = [
    {
      name: "name",
      label: "What",
      draw: (entry) => [h("strong", actionText(entry)), h("span.below", where(entry))],
    },
    { name: "detail", label: "Details", draw: changes },
    {
      name: "actor",
      label: "Who",
      draw: ({ actor, actorKind }) => [actor, h("span.below", ACTOR_KINDS[actorKind])],
    },
    { name: "when", label: "When", draw: ({ at }) => timeOf(at, "second") },
  ];
  const nothing = () =>
    query.action
      ? emptyState("search", "No matching changes", "No change of that kind is on record.")
      : emptyState("tray", "No changes on record", "Each change shows up here, with who made it.");
  return h(
    "div.card",
    h(
      "div.filters",
      selectFilter("action", "Kind", [["", "Any change"], ...Object.entries(actions)]),
    ),
    loaded(entries, (list) => paged(list, (rows) => table("Audit", columns, rows), nothing)),
  );
}

/** @param {AuditEntry} entry */
function accountLink({ accountId, webhookId }) {
  const to = href(webhookId ? `${webhookPath(webhookId)}/audit` : "/audit", {}, accountId);
  return accountId && h("a", { href: to }, accountId);
}

function webhookLinks() {
  const find = watchWebhookFinder();
  /** @param {AuditEntry} entry */
  return ({ webhookId }) => {
    if (!webhookId) return null;
    const webhook = find(webhookId);
    const name = webhook === undefined ? webhookId : webhookName(webhook);
    return h("a", { href: href(webhookPath(webhookId)) }, name);
  };
}

/** @param {Session} session */
export function auditView(session) {
  return [
    pageHeading({ title: "Audit trail", subtitle: "Who changed what. Secrets are never shown." }),
    isFleetWide(session)
      ? trail({ ...ACTIONS, ...FLEET_ACTIONS }, accountLink)
      : trail(ACTIONS, webhookLinks()),
  ];
}

/** @param {Session} session @param {string} id */
export function webhookAuditView(session, id) {
  const own = Object.entries(ACTIONS).filter(([action]) => /^(webhook|delivery)\./.test(action));
  return webhookFrame(session, id, (webhook) =>
    trail(Object.fromEntries(own), () => null, webhook?.id ?? id),
  );
}
