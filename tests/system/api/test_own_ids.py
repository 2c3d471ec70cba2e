"""Keeping accounts and webhooks in step with another system: own ids, PUT, ETags and lists."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from support.history import History

URL = "http://127.0.0.1:9/hook"


@pytest.fixture
def account(api_fleet):
    return api_fleet.account()


def test_put_creates_an_account_and_then_updates_what_it_names(api_fleet):
    admin, path = api_fleet.admin(), "/v1/accounts/007"
    notes = {"plan": "pro", "seats": 5, "a": {"b": [None]}}
    made = admin.call("PUT", path, {"metadata": notes, "requestsPerMinute": 7}, expect=201)
    assert api_fleet.client(made["apiKey"]).call("GET", "/v1/session")["accountId"] == "007"
    updated = admin.call("PUT", path, {"name": "Bond & Co"}, expect=200)
    assert (updated["name"], updated["requestsPerMinute"]) == ("Bond & Co", 7)
    assert json.dumps(updated["metadata"]) == json.dumps(notes)
    assert "apiKey" not in updated
    assert admin.call("PUT", path, updated, expect=200) == updated == admin.call("GET", path)
    assert admin.call("PUT", path, {"id": "008"}, expect=400)["field"] == "id"
    assert admin.call("PUT", "/v1/accounts/%20a", {}, expect=400)["field"] == "id"


def test_accounts_are_searched_by_id_and_name_as_plain_text(api_fleet):
    admin = api_fleet.admin()
    for name, title in {"Zebra-1": None, "s2": "The ZEBRA shop", "s3": "100% cotton"}.items():
        admin.call("POST", "/v1/accounts", {"id": name, "name": title})
    for text, expected in {"zebra": ["s2", "Zebra-1"], "%": ["s3"], "ze_ra": []}.items():
        assert [a["id"] for a in admin.all_pages("/v1/accounts", search=text, limit=1)] == expected


@pytest.mark.parametrize("uid", ["billing", "a/b c?ü%", str(uuid.UUID(int=7))])
def test_a_uid_serves_as_the_id_in_every_path_of_its_own_account(api_fleet, account, uid):
    path = f"/v1/webhooks/{quote(uid, safe='')}"
    made = account.call("PUT", path, {"url": URL}, expect=201)
    assert (made["uid"], made["accountId"]) == (uid, account.id)
    assert account.call("PATCH", path, {"paused": True})["id"] == made["id"]
    delivery = account.call("POST", f"{path}/test")
    assert account.call("GET", f"{path}/deliveries/{delivery['id']}")["webhookId"] == made["id"]
    account.call("GET", f"{path}/stats")
    account.call("POST", f"{path}/rotate-secret")

    other = api_fleet.account()
    other.call("GET", path, expect=404)
    other.call("PUT", path, {"url": URL}, expect=201)
    assert other.call("PUT", f"/v1/webhooks/{made['id']}", {"url": URL + "2"})["id"] != made["id"]
    assert account.call("GET", path)["url"] == URL
    taken = account.call("POST", "/v1/webhooks", {"url": URL, "uid": uid}, expect=409)
    assert taken["field"] == "uid"

    account.call("DELETE", path)
    account.call("GET", path, expect=404)
    assert len(account.all_pages(f"{path}/deliveries")) == 1
    assert account.call("PUT", path, {"url": URL}, expect=201)["id"] != made["id"]
    assert account.all_pages(f"{path}/deliveries") == []


def test_put_replaces_every_setting_but_the_secret(account):
    path = "/v1/webhooks/one"
    full = {"url": URL, "signature": "ed25519", "headers": {"A": "b"}, "metadata": {"k": 1}}
    made = account.call("PUT", path, full | {"events": ["a"]}, expect=201)
    read = account.call("GET", path)
    put = account.call("PUT", path, read, expect=200)
    assert put | {"backlog": read["backlog"]} == read, "nothing changed, not even a time"

    replaced = account.call("PUT", path, {"url": URL + "2", "signature": "ed25519"}, expect=200)
    assert (replaced["headers"], replaced["metadata"], replaced["events"]) == ({}, {}, None)
    assert (replaced["id"], replaced["publicKey"]) == (made["id"], made["publicKey"])
    assert "secret" not in replaced
    given = {"url": URL, "signature": "hmac", "secret": "mine"}
    by_id = account.call("PUT", f"/v1/webhooks/{made['id']}", given, expect=200)
    assert (by_id["secret"], by_id["uid"]) == ("mine", "one")
    for field, body in {"url": {}, "uid": {"url": URL, "uid": "two"}, "x": {"x": 1}}.items():
        assert account.call("PUT", path, body, expect=400)["field"] == field


def test_puts_that_race_make_one(api_fleet, account):
    admin = api_fleet.admin()
    for client, path, body in [
        (account, "/v1/webhooks/raced", {"url": URL}),
        (admin, "/v1/accounts/raced", {}),
    ]:
        with ThreadPoolExecutor(6) as pool:
            answers = [pool.submit(client.put, path, json=body) for _ in range(6)]
        assert sorted(answer.result().status_code for answer in answers) == [200] * 5 + [201]


@pytest.mark.parametrize("noun", ["account", "webhook"])
def test_a_stale_if_match_changes_nothing(api_fleet, account, noun):
    client, path = api_fleet.admin(), f"/v1/accounts/{account.id}"
    base = {}
    if noun == "webhook":
        client, path, base = account, f"/v1/webhooks/{account.webhook(URL)['id']}", {"url": URL}
    first = client.get(path).headers["ETag"]
    changed = client.patch(path, json={"metadata": {"n": 1}}, headers={"If-Match": first})
    second = changed.headers["ETag"]
    assert first != second == client.get(path).headers["ETag"]

    stale, body = {"If-Match": first}, base | {"metadata": {"n": 2}}
    for method in ["PATCH", "PUT"] + ["DELETE"] * (noun == "webhook"):
        client.call(method, path, body, headers=stale, expect=412)
    client.call("PUT", path, body, headers={"If-None-Match": "*"}, expect=412)
    client.call("PUT", path + "x", body, headers={"If-Match": "*"}, expect=412)
    assert client.call("GET", path).items() >= changed.json().items()
    client.call("PUT", path, body, headers={"If-Match": f"{first}, W/{second}"}, expect=200)


def test_the_list_filters_by_health_and_deletion_and_spans_accounts_for_the_admin(api_fleet):
    failing, healthy = History(api_fleet), History(api_fleet)
    failing.add("FAILED", "a", durations=[5])
    healthy.add("DELIVERED", "b", durations=[5])
    account, admin = failing.account, api_fleet.admin()
    idle = [account.webhook(URL)["id"] for _ in range(104)][::-1]
    account.call("DELETE", f"/v1/webhooks/{(gone := idle.pop())}")

    def ids(client, **filters):
        return [webhook["id"] for webhook in client.all_pages("/v1/webhooks", **filters)]

    assert ids(account, health="failing") == [failing.id]
    assert sorted(ids(account, health="idle,failing", limit=40)) == sorted([*idle, failing.id])
    assert ids(account, deleted="true") == [gone]
    assert account.all_pages("/v1/webhooks", deleted="true")[0]["deletedAt"]
    across = admin.all_pages("/v1/webhooks", health="healthy,failing", limit=1)
    assert {(w["accountId"], w["health"]["state"]) for w in across} == {
        (account.id, "failing"),
        (healthy.account.id, "healthy"),
    }
    assert ids(api_fleet.admin(healthy.account.id)) == [healthy.id] == ids(healthy.account)
    assert account.call("GET", "/v1/webhooks?health=ill", expect=400)["field"] == "health"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("uid", ""),
        ("uid", ".."),
        ("uid", "a\nb"),
        ("metadata", []),
        ("metadata", {"a": "x" * 4096}),
        ("headerPrefix", []),
        ("headerPrefix", "svix-"),
        ("headerPrefix", "a\r\nb"),
        ("headerPrefix", ["svix", "Svix"]),
    ],
)
def test_a_bad_value_is_refused_by_name(account, field, value):
    problem = account.call("POST", "/v1/webhooks", {"url": URL, field: value}, expect=400)
    assert problem["field"] == field


def test_the_fleets_defaults_fill_in_what_a_new_webhook_does_not_name(fleet, tmp_path):
    path = tmp_path / "defaults.json"
    for text, words in {
        '{"timeoutSeconds": 99}': "timeoutSeconds: must be a whole number from 1 to 60",
        '{"secret": "shared"}': "secret: is each webhook's own",
        "[]": "must hold one object",
    }.items():
        path.write_text(text)
        refused = fleet.run("api", check=False, webhook_defaults=path)
        assert (refused.returncode, "WEBHOOK_DEFAULTS" in refused.stderr) == (2, True)
        assert words in refused.stderr

    defaults = {"retryPolicy": "persistent", "signature": "hmac", "signatureHeader": "X-Sig"}
    path.write_text(json.dumps(defaults))
    fleet.start("api", webhook_defaults=path)
    account = fleet.account()
    assert account.webhook(URL).items() >= defaults.items()
    own = account.webhook(URL, uid="own", signature="standard", retryPolicy=None)
    assert (own["retryPolicy"], own["signatureHeader"]) == ("standard", None)
    assert account.call("PATCH", "/v1/webhooks/own", {"paused": True})["retryPolicy"] == "standard"
    assert account.call("PUT", "/v1/webhooks/own", {"url": URL}).items() >= defaults.items()
