// An account's webhooks, with those that need attention first.
import { now } from "../core/clock.js";
import { h } from "../core/dom.js";
import { readPages, watchTrouble } from "../core/resources.js";
import { href, hrefWith, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { OUTCOMES, timeOf } from "../parts/badges.js";
import { linkButton, linkChoice } from "../parts/buttons.js";
import { textFilter } from "../parts/filter_bar.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, lagNotice, loaded, notice, retryText } from "../parts/states.js";
import { paged, table } from "../parts/table.js";
import { CONDITION_COLUMNS, endpointColumn } from "../parts/webhook_columns.js";
import { number } from "../rules/format.js";
import { mostUrgentFirst } from "../rules/trouble.js";

/** @import { Child } from "../core/dom.js" */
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
  if (!health || !present.length) return h("span.small", "None in 24 hours");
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
  endpointColumn(),
  ...CONDITION_COLUMNS,
  { name: "recent", label: "Newest deliveries", draw: recent },
  { name: "types", label: "Events", draw: subscriptions },
  {
    name: "when",
    label: "Last event",
    draw: ({ health }) => health?.lastDeliveryAt && timeOf(health.lastDeliveryAt, "relative"),
  },
];

function watchPage() {
  const { search, cursor, show } = route.query;
  const query = { include: "health", search, cursor, trouble: show === "trouble" ? "true" : null };
  return watch(
    `webhooks ${JSON.stringify(query)}`,
    () => /** @type {Promise<List<Webhook>>} */ (readPages("/webhooks", query, 1)),
  );
}

/** The whole account's trouble heads the first page, and so is left off the others.
 * @param {List<Webhook>} page @param {Webhook[]} troubled */
function troubleFirst(page, troubled) {
  if (route.query.search) return { ...page, data: mostUrgentFirst(page.data, now()) };
  const others = page.data.filter(({ id }) => !troubled.some((each) => each.id === id));
  const first = route.query.cursor ? [] : mostUrgentFirst(troubled, now());
  return { ...page, data: [...first, ...others] };
}

/** @param {List<Webhook> | undefined} trouble */
function filters(trouble) {
  const isTrouble = route.query.show === "trouble";
  const many = trouble ? ` (${number(trouble.data.length)}${trouble.nextCursor ? "+" : ""})` : "";
  return h(
    "div.filters",
    linkChoice("Show", [
      { label: "All", href: hrefWith({ show: null }), isChosen: !isTrouble },
      { label: `Need attention${many}`, href: hrefWith({ show: "trouble" }), isChosen: isTrouble },
    ]),
    textFilter("search", "Search by name or URL"),
  );
}

/** @param {Child} add */
function nothingFound(add) {
  const all = linkButton("Show all", href("/"));
  if (route.query.search) {
    const among = route.query.show ? "Of those that need attention, none" : "None";
    const text = `${among} has that in its description, URL or id.`;
    return emptyState("search", "No matching webhooks", text, all);
  }
  if (route.query.show)
    return emptyState(
      "good",
      "Nothing needs attention",
      "No webhook is failing or backed up.",
      all,
    );
  const text = "Add a URL of yours, and it gets a signed request for each event.";
  return emptyState("send", "No webhooks yet", text, add);
}

/** @param {List<Webhook> | undefined} trouble */
function subtitle(trouble) {
  const many = trouble?.data.length;
  if (!many) return "The endpoints that your events are sent to.";
  const least = trouble.nextCursor ? "At least " : "";
  const text = `${least}${number(many)} ${many === 1 ? "needs" : "need"} attention.`;
  return ["The endpoints that your events are sent to. ", h("strong.alarm", text)];
}

/** @param {Session} session */
export function webhooksView({ readOnly }) {
  const { search, show, cursor } = route.query;
  const trouble = watchTrouble();
  const page = show === "trouble" && !search ? trouble : watchPage();
  const isNew = page.data?.data.length === 0 && !search && !show && !cursor;
  const add =
    !readOnly &&
    linkButton("New webhook", href("/webhooks/new"), { tone: "primary", icon: "plus" });
  /** @param {List<Webhook>} list */
  const draw = (list) =>
    paged(
      troubleFirst(
        page === trouble ? { data: [], nextCursor: null } : list,
        trouble.data?.data ?? [],
      ),
      (rows) => table("Webhooks", COLUMNS, rows),
      () => nothingFound(add),
    );
  // Rows wait for the trouble, or they would jump when it came. Its failure does not hide them.
  const isSifting = !trouble.data && !trouble.problem;
  return [
    pageHeading({ title: "Webhooks", subtitle: subtitle(trouble.data), actions: !isNew && add }),
    lagNotice(page.data?.historyAsOf),
    !trouble.data &&
      trouble.problem &&
      page.data &&
      notice("warning", "Trouble may be on a later page", retryText(trouble.problem)),
    h("div.card", !isNew && filters(trouble.data), loaded(isSifting ? trouble : page, draw)),
  ];
}
