// The operator's list of accounts to act for.
import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { keep } from "../core/frame.js";
import { go, href, route } from "../core/router.js";
import { watch } from "../core/watch.js";
import { timeOf } from "../parts/badges.js";
import { submitButton } from "../parts/buttons.js";
import { Form } from "../parts/form.js";
import { pageHeading } from "../parts/shell.js";
import { emptyState, loaded } from "../parts/states.js";
import { pager, rowLink, table } from "../parts/table.js";
import { number } from "../rules/format.js";

/** @import { Account, List } from "../core/types.js" */

/** A customer's URL that an operator opens leads on to the same page. @param {string} account */
const hrefIn = (account) => href(route.path, { ...route.query, cursor: null }, account);

/** @type {import("../parts/table.js").Column<Account>[]} */
const COLUMNS = [
  { name: "name", label: "Account", draw: ({ id }) => rowLink(hrefIn(id), id) },
  {
    name: "limit",
    label: "API limit",
    draw: (account) => `${number(account.requestsPerMinute)} requests a minute`,
  },
  { name: "when", label: "Created", draw: ({ createdAt }) => timeOf(createdAt, "minute") },
];

function openById() {
  const form = keep("open account", () => new Form({ account: "" }));
  const open = async () => {
    const account = form.value("account").trim();
    await call("GET", "/session", { account });
    go(hrefIn(account));
  };
  return form.draw(
    open,
    h(
      "div.inline",
      form.input("account", "Account id", { required: true }),
      submitButton("Open", { tone: "plain" }),
    ),
    form.notice(),
  );
}

export function accountsView() {
  const query = { cursor: route.query.cursor };
  const accounts = watch(
    `accounts ${query.cursor}`,
    () => /** @type {Promise<List<Account>>} */ (call("GET", "/accounts", { query })),
    () => 30_000,
  );
  return [
    pageHeading({ title: "Accounts", subtitle: "Pick one to see the console as its owner does." }),
    openById(),
    h(
      "div.card",
      loaded(accounts, ({ data, nextCursor }) => [
        data.length
          ? table("Accounts", COLUMNS, data)
          : emptyState("tray", "No accounts yet", [
              "Create one with ",
              h("code", "hookfleet accounts create"),
              ".",
            ]),
        pager(nextCursor),
      ]),
    ),
  ];
}
