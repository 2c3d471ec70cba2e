"""Scoped tokens, the audit trail, and an account's `enabled` and `limits`."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from support import wait_until
from support.history import URL

EVENT = {"type": "a", "accountId": "a"}


def make_token(fleet, *scopes):
    return fleet.admin().call("POST", "/v1/tokens", {"name": "billing", "scopes": scopes})


def test_a_token_emits_on_every_replica_without_postgres_until_it_is_revoked(fleet):
    relay = fleet.relay_database()
    replicas = [fleet.start("api"), fleet.start("api")]
    made = make_token(fleet, "events:write")
    clients = [fleet.client(made["token"], replica.url) for replica in replicas]
    for client in clients:
        client.call("POST", "/v1/events", EVENT, expect=202)

    relay.cut()
    for client in clients:
        client.call("GET", "/v1/session", expect=503)
        client.call("POST", "/v1/events", EVENT | {"data": "x" * 500_000}, expect=202)
    relay.restore()

    admin = fleet.admin()
    wait_until(lambda: admin.delete(f"/v1/tokens/{made['id']}").is_success, "the revocation")
    deadline = time.monotonic() + 5
    clients[0].call("POST", "/v1/events", EVENT, expect=401)
    wait_until(
        lambda: clients[1].post("/v1/events", json=EVENT).status_code == 401,
        "the other replica to refuse it",
        deadline - time.monotonic(),
    )
    (listed,) = admin.all_pages("/v1/tokens")
    assert listed["revokedAt"] and listed["hint"] == made["token"][-4:] and "token" not in listed


def test_a_token_needs_a_name_and_known_scopes(shared_fleet):
    for scopes in None, [], "events:write", ["admin"], ["events:write", 1], ["events:write\0"]:
        body = {"name": "a", "scopes": scopes}
        assert (
            shared_fleet.admin().call("POST", "/v1/tokens", body, expect=400)["field"] == "scopes"
        )
    body = {"scopes": ["events:write"]}
    assert shared_fleet.admin().call("POST", "/v1/tokens", body, expect=400)["field"] == "name"


def test_a_token_that_only_reads_is_shown_no_key_in_a_url(shared_fleet):
    account = shared_fleet.account()
    account.webhook(f"{URL}?key=hidden")
    reader = shared_fleet.client(make_token(shared_fleet, "accounts:read")["token"])
    listed = reader.call("GET", "/v1/webhooks", headers={"Hookfleet-Account": account.id})
    assert listed["data"][0]["url"] == f"{URL}?key=***"


def test_the_trail_says_who_changed_what_and_holds_no_secret(shared_fleet):
    account, admin = shared_fleet.account(metadata={"risk": "high"}), shared_fleet.admin()
    shared_fleet.account().webhook(URL)
    links = f"/v1/accounts/{account.id}/console-links"
    link = shared_fleet.client(admin.call("POST", links, {"actor": "user 42"})["token"])
    made = account.webhook("https://u:hidden@a.example/?k=hidden", headers={"X-Key": "hidden"})
    path = f"/v1/webhooks/{made['id']}"
    link.call("PATCH", path, {"url": "https://u:hidden2@a.example/?k=hidden", "paused": True})
    link.call("PATCH", path, {"paused": True})
    link.call("PATCH", path, {"url": "nonsense"}, expect=400)
    for _ in range(2):
        rotated = account.call("POST", f"{path}/rotate-secret", headers={"Idempotency-Key": "k"})
    account.call("DELETE", path)
    admin.call("DELETE", links, expect=204)
    link.call("GET", "/v1/session", expect=401)

    trail = account.all_pages("/v1/audit", limit=2)[::-1]
    key = f"key ...{account.token[-4:]}"
    assert [(entry["actor"], entry["action"], entry["webhookId"]) for entry in trail] == [
        ("admin", "account.create", None),
        ("admin", "link.create", None),
        (key, "webhook.create", made["id"]),
        ("user 42", "webhook.update", made["id"]),
        (key, "webhook.rotate-secret", made["id"]),
        (key, "webhook.delete", made["id"]),
        ("admin", "link.revoke", None),
    ]
    assert trail[3]["changes"].keys() == {"url", "paused"}
    assert trail[3]["changes"]["paused"] == {"from": False, "to": True}
    assert trail[4]["changes"]["secret"] == {"from": "***", "to": "***"}
    assert account.all_pages("/v1/audit", webhookId=made["id"], action="webhook.update") == [
        trail[3]
    ]
    assert account.all_pages("/v1/audit", until=trail[0]["at"]) == []

    whole = json.dumps(admin.all_pages("/v1/audit"))
    assert "risk" in whole and "risk" not in json.dumps(trail)
    for secret in "hidden", made["secret"], rotated["secret"], link.token, account.token:
        assert secret not in whole


def test_a_webhook_that_disables_itself_is_in_the_trail(shared_fleet, endpoint):
    account = shared_fleet.account()
    account.webhook(endpoint.route(410).url, disableOnGone=True)

    def entries():
        shared_fleet.event(account)
        return account.all_pages("/v1/audit", action="webhook.disable")

    (entry,) = wait_until(entries, "the entry")
    assert (entry["actorKind"], entry["changes"]["disabledReason"]["to"]) == ("fleet", "gone")


def test_a_change_whose_entry_cannot_be_written_is_not_made(shared_fleet):
    account = shared_fleet.account()
    shared_fleet.sql(
        f"ALTER TABLE hookfleet.audit ADD CHECK (account_id <> '{account.id}') NOT VALID"
    )
    assert not account.post("/v1/webhooks", json={"url": URL}).is_success
    assert account.all_pages("/v1/webhooks") == []


def test_a_disabled_accounts_deliveries_are_skipped(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route(200)
    path, acting = f"/v1/accounts/{account.id}", shared_fleet.admin(account.id)
    held = account.webhook(route.url, paused=True, ordering="all")
    shared_fleet.event(account)
    account.wait_delivery(held, "PENDING")

    acting.call("PATCH", path, {"enabled": False})
    account.call("GET", "/v1/webhooks", expect=403)
    late = acting.call("POST", "/v1/webhooks", {"url": route.url})
    shared_fleet.event(account)

    def skipped(webhook):
        found = acting.all_pages(f"/v1/webhooks/{webhook['id']}/deliveries", status="SKIPPED")
        return [delivery["reason"] for delivery in found]

    wait_until(lambda: (skipped(held), skipped(late)) == (["disabled"] * 2, ["disabled"]), "skips")
    assert route.requests == []
    assert acting.call("GET", f"/v1/webhooks/{held['id']}")["enabled"]

    acting.call("PATCH", path, {"enabled": True})
    shared_fleet.event(account)
    account.wait_delivery(late, "DELIVERED")


def test_limits_bind_the_accounts_keys_and_remove_nothing(shared_fleet):
    account = shared_fleet.account()
    acting, secure = shared_fleet.admin(account.id), "https://a.example/"
    old = f"/v1/webhooks/{account.webhook('http://a.example/', maxConcurrency=50)['id']}"

    def limit(expect=200, **limits):
        return acting.call("PATCH", f"/v1/accounts/{account.id}", {"limits": limits}, expect=expect)

    for bad in {"webhook": 1}, {"webhooks": -1}, {"httpsOnly": 1}, {"maxConcurrency": 0}:
        assert limit(400, **bad)["field"] == "limits"
    assert limit(webhooks=4, maxConcurrency=5, httpsOnly=True)["limits"]["settingsBytes"] == 2**24
    auth = {"type": "oauth2", "tokenUrl": "http://b.example/", "clientId": "a", "clientSecret": "b"}
    for field, value in ("url", "http://b.example/"), ("maxConcurrency", 51), ("auth", auth):
        assert account.call("PATCH", old, {field: value}, expect=400)["field"] == field
    assert account.call("PATCH", old, {"description": "kept"})["maxConcurrency"] == 50
    assert account.webhook(secure)["maxConcurrency"] == 5

    with ThreadPoolExecutor(6) as pool:
        made = pool.map(lambda _: account.post("/v1/webhooks", json={"url": secure}), range(6))
        assert sorted(response.status_code for response in made) == [201] * 2 + [409] * 4
    acting.call("POST", "/v1/webhooks", {"url": "http://b.example/"}, expect=201)

    limit(settingsBytes=100)
    refusal = account.call("PATCH", old, {"description": "longer than it was"}, expect=409)
    assert "settingsBytes" in refusal["detail"]
    account.call("PATCH", old, {"enabled": False})
    assert len(account.all_pages("/v1/webhooks")) == 5


def test_the_commands(shared_fleet):
    def run(*arguments):
        return shared_fleet.run(*arguments, api_url=shared_fleet.api_url).stdout

    made = json.loads(
        run("tokens", "create", "ci", "--scopes", "links:write,events:write", "--json")
    )
    assert made["scopes"] == ["events:write", "links:write"]
    assert "links:write" in run("tokens", "list")
    run("tokens", "revoke", made["id"])
    account = shared_fleet.account()
    run("accounts", "link", account.id, "--actor", "user 42")
    run("accounts", "revoke-links", account.id)
    own = run("audit", "--account", account.id)
    assert "user 42" in own and "link.revoke" in own and "token.revoke" not in own
    assert "token.revoke" in run("audit", "--since", "1h")
