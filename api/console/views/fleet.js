// For the operator: the webhooks of every account that are in trouble, and the largest backlogs.
import { call } from "../core/api.js";
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { watchTrouble } from "../core/resources.js";
import { href } from "../core/router.js";
import { watch } from "../core/watch.js";
import { timeOf } from "../parts/badges.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, lagNotice, loaded, notice } from "../parts/states.js";
import { table } from "../parts/table.js";
import { CONDITION_COLUMNS, endpointColumn } from "../parts/webhook_columns.js";
import { capitalised, number } from "../rules/format.js";
import { conditionOf, mostUrgentFirst } from "../rules/trouble.js";
import { describeBacklog } from "../rules/waits.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Backlogs, List, Webhook } from "../core/types.js" */
/** @typedef {import("../parts/table.js").Column<Webhook>} Column */

const MOST_BACKLOGS = 10;
const INTERVAL_MS = 15_000;

/** @type {Column[]} */
const OWNER_COLUMNS = [
  endpointColumn(({ accountId }) => accountId),
  {
    name: "owner",
    label: "Account",
    draw: ({ accountId }) => h("a", { href: href("/", {}, accountId) }, accountId),
  },
];

/** @type {Column[]} */
const BACKLOG_COLUMNS = [
  ...OWNER_COLUMNS,
  { name: "status", label: "Waiting", draw: ({ backlog }) => h("b", number(backlog?.count ?? 0)) },
  {
    name: "cause",
    label: "For",
    draw: (webhook) => [
      capitalised(describeBacklog(webhook, now())?.what ?? ""),
      webhook.backlog?.waitingDetail && `: ${webhook.backlog.waitingDetail}`,
    ],
  },
  {
    name: "when",
    label: "Oldest",
    draw: ({ backlog }) => backlog?.oldestAt && timeOf(backlog.oldestAt, "relative"),
  },
];

/** @param {List<Webhook> | undefined} trouble @param {Backlogs | undefined} backlogs */
function figures(trouble, backlogs) {
  const words = trouble?.data.map((webhook) => conditionOf(webhook, now()).word);
  /** @param {string} word */
  const many = (word) =>
    words &&
    number(words.filter((each) => each === word).length) + (trouble?.nextCursor ? "+" : "");
  /** @param {string} label @param {string | undefined} value */
  const figure = (label, value) => h("div.card", h("dt", label), h("dd", value ?? "–"));
  return h(
    "dl.figures",
    figure("Failing webhooks", many("failing")),
    figure("Switched off", many("switched off")),
    figure("Webhooks with a backlog", backlogs && number(backlogs.webhooks)),
    figure("Deliveries held back", backlogs && number(backlogs.deliveries)),
  );
}

/** @param {string} title @param {Child} content */
const section = (title, content) =>
  h("section.card", { "aria-label": title }, h("header", h("h2", title)), content);

/** @param {List<Webhook>} trouble */
function troubled({ data, nextCursor }) {
  const more = "The search stopped before it reached the oldest webhooks.";
  return [
    nextCursor && notice("warning", "There may be more", more),
    data.length
      ? table("Troubles", [...OWNER_COLUMNS, ...CONDITION_COLUMNS], mostUrgentFirst(data, now()))
      : !nextCursor &&
        emptyState("good", "Nothing needs attention", "No webhook is failing or backed up."),
  ];
}

export function fleetView() {
  const trouble = watchTrouble(INTERVAL_MS);
  const query = { limit: `${MOST_BACKLOGS}` };
  const backlogs = watch(
    "backlogs",
    () => /** @type {Promise<Backlogs>} */ (call("GET", "/backlogs", { query })),
    () => INTERVAL_MS,
  );
  /** @param {Backlogs} largest */
  const drawBacklogs = ({ data }) =>
    data.length
      ? table("Backlogs", BACKLOG_COLUMNS, data)
      : emptyState("good", "No backlog", "No delivery is being held back.");
  return [
    pageHeading({ title: "Fleet health", subtitle: "The webhooks of every account." }),
    lagNotice(backlogs.data?.historyAsOf),
    figures(trouble.data, backlogs.data),
    section("Largest backlogs", loaded(backlogs, drawBacklogs, { isMinor: true })),
    section("Need attention", loaded(trouble, troubled)),
  ];
}
