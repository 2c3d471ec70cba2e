// The operator's list of accounts to act for.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { nullIfMissing } from "../core/resources.js";
import { href, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { badge, timeOf } from "../parts/badges.js";
import { textFilter } from "../parts/filter_bar.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, loaded } from "../parts/states.js";
import { paged, rowLink, table } from "../parts/table.js";
import { number } from "../rules/format.js";

/** @import { Account, List } from "../core/types.js" */

/** A customer's URL that an operator opens leads on to the same page. @param {string} account */
const hrefIn = (account) =>
  href(route.path, { ...route.query, account: null, cursor: null }, account);

/** @param {Account} account */
function stateBadge({ erasing, enabled }) {
  if (erasing) return badge("bad", "being erased");
  return enabled ? badge("good", "enabled") : badge("off", "disabled");
}

/** @type {import("../parts/table.js").Column<Account>[]} */
const COLUMNS = [
  {
    name: "name",
    label: "Account",
    draw: ({ id, name }) => [rowLink(hrefIn(id), name ?? id), name && h("code.url", id)],
  },
  { name: "status", label: "State", draw: stateBadge },
  {
    name: "limit",
    label: "API limit",
    draw: (account) => `${number(account.requestsPerMinute)} requests a minute`,
  },
  { name: "when", label: "Created", draw: ({ createdAt }) => timeOf(createdAt, "date") },
];

/** A short id is part of many others, so its own account comes first.
 * @param {import("../core/router.js").Query} query @returns {Promise<List<Account>>} */
async function findAccounts(query) {
  /** @type {List<Account>} */
  const list = await call("GET", "/accounts", { query });
  const { search, cursor } = query;
  if (!search) return list;
  /** @type {Account | null} */
  const exact =
    list.data.find(({ id }) => id === search) ??
    (list.nextCursor && !cursor
      ? await call("GET", `/accounts/${encodeURIComponent(search)}`).catch(nullIfMissing)
      : null);
  const others = list.data.filter(({ id }) => id !== search);
  return { ...list, data: exact && !cursor ? [exact, ...others] : others };
}

function nothingFound() {
  if (route.query.account)
    return emptyState("search", "No matching accounts", "None has that in its id or its name.");
  const command = h("code", "hookfleet accounts create");
  return emptyState("tray", "No accounts yet", ["Create one with ", command, "."]);
}

export function accountsView() {
  const query = { search: route.query.account, cursor: route.query.cursor };
  const accounts = watch(
    `accounts ${JSON.stringify(query)}`,
    () => findAccounts(query),
    () => 30_000,
  );
  return [
    pageHeading({ title: "Accounts", subtitle: "Pick one to see the console as its owner does." }),
    h(
      "div.card",
      h("div.filters", textFilter("account", "Search by id or name")),
      loaded(accounts, (list) =>
        paged(list, (rows) => table("Accounts", COLUMNS, rows), nothingFound),
      ),
    ),
  ];
}
