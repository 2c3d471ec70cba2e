"""Accounts, tokens, the limit on requests, and idempotency."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
import yaml

from support import wait_until
from support.history import URL, History, iso
from tools.services import ROOT

SPEC = yaml.safe_load((ROOT / "proto/openapi.yaml").read_text())
OPERATIONS = [
    (method.upper(), path, operation)
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "parameters" and operation.get("security") != []
]
# Bodies that the right token would have accepted.
BODIES = {
    "createEvent": {"type": "a", "accountId": "a"},
    "createAccount": {"id": "intruder"},
    "createToken": {"name": "intruder", "scopes": ["events:write"]},
    "changeAccount": {"requestsPerMinute": 99_999},
    "createWebhook": {"url": URL},
    "putWebhook": {"url": URL},
    "importBatch": {"items": []},
    "previewEvent": {"event": {"type": "a"}},
    "previewForNewWebhook": {"event": {"type": "a"}},
    "changeWebhook": {"paused": True},
    "recoverDeliveries": {"since": iso(1)},
    "replayEvents": {"since": iso(1)},
}
# These name nothing in their path, and act on the caller's own account.
OWN = {"readSession", "searchDeliveries", "listEvents", "readFeed", "listWebhooks", "createWebhook"}
OWN |= {"listAudit", "listBacklogs", "previewForNewWebhook"}
# To a stranger its path is a new uid, which test_own_ids.py shows to be harmless.
OWN |= {"putWebhook"}
# The catalogue is the same for every account.
OWN |= {"listEventTypes", "readEventType"}


@pytest.fixture(scope="module")
def admin(api_fleet):
    return api_fleet.admin()


@pytest.fixture
def victim(api_fleet):
    return History(api_fleet)


def every_route(admin, victim):
    """A way to make each request of the spec, aimed at the victim's things; deletions come last."""
    admin.call("PUT", "/v1/event-types/a.b")
    ids = {
        "eventType": "a.b",
        "accountId": victim.account.id,
        "keyId": admin.all_pages(f"/v1/accounts/{victim.account.id}/keys")[-1]["id"],
        "webhookId": victim.id,
        "tokenId": admin.call("POST", "/v1/tokens", BODIES["createToken"])["id"],
        "deliveryId": victim.add("FAILED", "evt_1"),
    }

    def sender(method, path, name):
        url = path.format(**ids) + (
            "?eventId=evt_1" if name in ("traceEvent", "searchDeliveries", "eraseEvents") else ""
        )
        return lambda client: client.request(method, url, json=BODIES.get(name))

    return [
        (operation["operationId"], method, sender(method, path, operation["operationId"]))
        for method, path, operation in sorted(
            OPERATIONS,
            key=lambda each: (each[0] == "DELETE", each[2]["operationId"] == "eraseAccount"),
        )
    ]


def everything(fleet):
    tables = ("accounts", "api_keys", "console_links", "webhooks", "deliveries", "event_types")
    rows = [fleet.sql(f"SELECT * FROM hookfleet.{table} ORDER BY 1") for table in tables]
    return rows, fleet.kafka.ends("events")


def link(admin, account, **fields):
    return admin.call("POST", f"/v1/accounts/{account.id}/console-links", fields, expect=201)


def test_the_spec_lists_every_route_that_the_router_has():
    table = (ROOT / "api/router.c").read_text()
    assert len(re.findall(r"ACCESS_(?!PUBLIC)", table)) == len(OPERATIONS)
    public = re.findall(r'"([^"]+)", ACCESS_PUBLIC', table)
    assert [path for path in public if not path.startswith("/console")] == ["/openapi.yaml", "/"]


def test_no_route_yields_to_a_wrong_revoked_or_missing_token(api_fleet, admin, victim):
    keys = f"/v1/accounts/{victim.account.id}/keys"
    revoked = admin.call("POST", keys, expect=201)
    api_fleet.client(revoked["apiKey"]).call("GET", victim.path)
    admin.call("DELETE", f"{keys}/{revoked['id']}", expect=204)
    other = api_fleet.account()
    others_link = link(admin, other)["token"]
    as_victim = {"Hookfleet-Account": victim.account.id}
    unknown = [
        api_fleet.client(token, headers=as_victim)
        for token in (None, revoked["apiKey"], admin.token[:-1], admin.token + "0")
    ]
    strangers = [other, api_fleet.client(others_link)]
    impostors = [api_fleet.client(token, headers=as_victim) for token in (other.token, others_link)]
    routes = every_route(admin, victim)

    before = everything(api_fleet)
    for name, _, send in routes:
        for client in unknown:
            response = send(client)
            assert response.status_code == 401, name
            assert response.headers["www-authenticate"] == "Bearer"
        for client in impostors + ([] if name in OWN else strangers):
            assert send(client).status_code == 404, name
    assert other.all_pages("/v1/webhooks") == []
    assert everything(api_fleet) == before

    # The same requests do work, so it was the tokens that were refused.
    for name, _, send in routes:
        client = admin if name == "createEvent" else api_fleet.admin(victim.account.id)
        assert send(client).is_success, name


def test_a_read_only_link_reads_its_account_and_changes_nothing(api_fleet, admin, victim):
    made = link(admin, victim.account, readOnly=True)
    assert made["url"] == f"/console/#token={made['token']}"
    client = api_fleet.client(made["token"])
    assert client.call("GET", "/v1/session") == {
        "kind": "link",
        "accountId": victim.account.id,
        "readOnly": True,
        "expiresAt": made["expiresAt"],
    }
    operators = {op["operationId"] for _, _, op in OPERATIONS if op["tags"] == ["operator"]}
    routes = every_route(admin, victim)
    before = everything(api_fleet)
    for name, method, send in routes:
        expected = 404 if name in operators else 200 if method == "GET" else 403
        assert send(client).status_code == expected, name
    assert everything(api_fleet) == before


def test_a_link_works_until_it_expires(api_fleet, admin, victim):
    api_fleet.client(link(admin, victim.account)["token"]).call("POST", f"{victim.path}/test")
    brief = api_fleet.client(link(admin, victim.account, expiresInSeconds=1)["token"])
    wait_until(lambda: brief.get("/v1/session").status_code == 401, "the link to expire")


def test_the_admin_must_name_an_account_that_exists(api_fleet, admin, victim):
    assert admin.call("GET", "/v1/session")["accountId"] is None
    assert admin.call("POST", "/v1/webhooks", expect=400)["field"] == "Hookfleet-Account"
    api_fleet.admin("nobody").call("GET", "/v1/webhooks", expect=404)
    api_fleet.admin(api_fleet.account().id).call("GET", victim.path, expect=404)
    session = api_fleet.admin(victim.account.id).call("GET", "/v1/session")
    assert (session["kind"], session["accountId"]) == ("admin", victim.account.id)


def test_accounts_and_their_keys(api_fleet, admin):
    id = "a/b?c 'é'%"
    path = f"/v1/accounts/{quote(id, safe='')}"
    created = admin.call("POST", "/v1/accounts", {"id": id}, expect=201)
    assert (created["id"], created["requestsPerMinute"]) == (id, 6000)
    admin.call("POST", "/v1/accounts", {"id": id}, expect=409)
    assert admin.call("PATCH", path, {"requestsPerMinute": 7})["requestsPerMinute"] == 7
    assert admin.call("PATCH", path, {}) == admin.call("GET", path)
    assert admin.call("POST", "/v1/accounts", {"id": 42})["id"] == "42"
    listed = [account["id"] for account in admin.all_pages("/v1/accounts", limit=1)]
    assert listed[:2] == ["42", id] and len(set(listed)) == len(listed)
    for bad in None, "", " a", "a\n", "x" * 256, ["a"]:
        assert admin.call("POST", "/v1/accounts", {"id": bad}, expect=400)["field"] == "id"

    second = admin.call("POST", f"{path}/keys", {"description": "CI"}, expect=201)
    admin.call("DELETE", f"{path}/keys/{created['apiKeyId']}", expect=204)
    admin.call("DELETE", f"/v1/accounts/42/keys/{second['id']}", expect=404)
    keys = admin.all_pages(f"{path}/keys", limit=1)
    assert [(key["hint"], bool(key["revokedAt"])) for key in keys] == [
        (second["apiKey"][-4:], False),
        (created["apiKey"][-4:], True),
    ]
    assert api_fleet.client(second["apiKey"]).call("GET", "/v1/session")["accountId"] == id


def test_the_limit_is_shared_by_keys_and_replicas(api_fleet, admin):
    account, neighbour = api_fleet.account(requestsPerMinute=25), api_fleet.account()
    second_key = admin.call("POST", f"/v1/accounts/{account.id}/keys")["apiKey"]
    clients = [account, api_fleet.client(second_key, api_fleet.start("api").url)]
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda client: client.get("/v1/webhooks"), clients * 20))

    allowed = [r for r in responses if r.status_code == 200]
    refused = [r for r in responses if r.status_code == 429]
    assert sorted(int(r.headers["ratelimit-remaining"]) for r in allowed) == list(range(25))
    assert len(refused) == 15
    for headers in (response.headers for response in refused):
        assert (headers["ratelimit-limit"], headers["ratelimit-remaining"]) == ("25", "0")
        assert 1 <= int(headers["retry-after"]) == int(headers["ratelimit-reset"]) <= 60
    neighbour.call("GET", "/v1/webhooks")
    api_fleet.admin(account.id).call("GET", "/v1/webhooks")

    api_fleet.sql("UPDATE hookfleet.request_counts SET resets_at = now()")
    assert account.get("/v1/webhooks").headers["ratelimit-remaining"] == "24"


def test_an_idempotency_key_replays_the_first_answer(api_fleet):
    account, other = api_fleet.account(), api_fleet.account()
    key = {"Idempotency-Key": "one"}
    account.call("POST", "/v1/webhooks", {}, headers=key, expect=400)
    first, again, others = (
        client.post("/v1/webhooks", json={"url": URL, "ratePerSecond": 0.1}, headers=key)
        for client in (account, account, other)
    )
    assert (again.status_code, again.content) == (201, first.content)
    assert again.headers["idempotent-replayed"] == "true"
    assert "idempotent-replayed" not in first.headers
    assert others.json()["id"] != first.json()["id"]
    account.call("POST", "/v1/webhooks", {"url": URL}, headers=key, expect=422)
    assert len(account.all_pages("/v1/webhooks")) == 1


def test_a_change_and_a_deletion_of_a_webhook_take_the_key_too(api_fleet):
    account = api_fleet.account()
    path = f"/v1/webhooks/{account.webhook(URL)['id']}"
    once = {"Idempotency-Key": "change", "If-Match": account.get(path).headers["ETag"]}
    first, again = (
        account.call("PATCH", path, {"signature": "ed25519"}, headers=once) for _ in range(2)
    )
    assert again == first and again["secret"].startswith("whpk_")
    account.call("PATCH", path, headers={"Idempotency-Key": "empty"})
    account.call("DELETE", path, headers={"Idempotency-Key": "empty"}, expect=422)
    for _ in range(2):
        account.call("DELETE", path, headers={"Idempotency-Key": "delete"}, expect=204)


def test_expired_links_and_answers_are_swept(api_fleet, admin):
    old, fresh = api_fleet.account(), api_fleet.account()
    for account in old, fresh:
        link(admin, account)
        account.call("POST", "/v1/webhooks", {"url": URL}, headers={"Idempotency-Key": "k"})
    tables = {"console_links": "account_id", "idempotent_answers": "scope"}
    for table, owner in tables.items():
        api_fleet.sql(
            f"UPDATE hookfleet.{table} SET expires_at = now() WHERE {owner} = %s", [old.id]
        )
    api_fleet.start("api").stop()
    for table, owner in tables.items():
        kept = {row[owner] for row in api_fleet.sql(f"SELECT {owner} FROM hookfleet.{table}")}
        assert fresh.id in kept and old.id not in kept
