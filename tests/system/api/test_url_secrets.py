"""Credentials stay with their origin, and keys in a URL with those who may change it."""

import json
import random

import pytest

from support.history import History

KEY = "s3cr3tK3y0123456789abcdX"
ORIGIN = "http://127.0.0.1:9"


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


def link(fleet, account, **fields):
    path = f"/v1/accounts/{account.id}/console-links"
    return fleet.client(fleet.admin().call("POST", path, fields)["token"])


def listed(fleet, account):
    query = "SELECT id::text, url FROM hookfleet.webhook_list WHERE account_id = %s"
    return {row["id"]: row["url"] for row in fleet.sql(query, [account.id])}


def test_stored_headers_do_not_follow_a_url_to_another_origin(account, endpoint):
    route = endpoint.route(200)
    webhook = account.webhook(f"{ORIGIN}/hook", headers={"Authorization": "Bearer one", "B": "two"})
    path = f"/v1/webhooks/{webhook['id']}"
    for url in route.url, "https://127.0.0.1:9/hook", "http://127.0.0.2:9/hook":
        for kept in {}, {"headers": {"authorization": "***", "B": "new"}}:
            problem = account.call("PATCH", path, {"url": url, **kept}, expect=400)
            assert problem["field"] == "headers" and "another scheme, host" in problem["detail"]
    assert account.call("GET", path)["url"] == webhook["url"]

    account.call("PATCH", path, {"url": route.url, "headers": {"Authorization": "Bearer new"}})
    moved = endpoint.route(200)
    account.call("PATCH", path, {"url": moved.url})
    account.call("POST", f"{path}/test")
    moved.wait(1)
    assert moved.requests[0].headers["authorization"] == "Bearer new"
    assert "b" not in moved.requests[0].headers
    assert account.call("PATCH", path, {"url": ORIGIN, "headers": None})["headers"] == {}


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (f"/services/T01/B02/{KEY}", "/services/T01/B02/***"),
        (f"/bot{KEY}/send?chat=7", "/***?chat=***"),
        (f"/hook?api_key={KEY}&{KEY}", "/hook?api_key=***&***"),
        (f"/hook#{KEY}", "/hook"),
    ],
)
def test_readers_see_no_key_in_a_url(shared_fleet, account, given, shown):
    webhook = account.webhook(ORIGIN + given)
    path = f"/v1/webhooks/{webhook['id']}"
    reader = link(shared_fleet, account, readOnly=True)
    assert reader.call("GET", path)["url"] == ORIGIN + shown
    assert [w["url"] for w in reader.all_pages("/v1/webhooks", include="health")] == [
        ORIGIN + shown
    ]
    assert listed(shared_fleet, account) == {webhook["id"]: ORIGIN + shown}
    for owner in account, link(shared_fleet, account), shared_fleet.admin(account.id):
        assert owner.call("GET", path)["url"] == ORIGIN + given


def test_a_masked_url_is_not_taken_for_a_real_one(account):
    for rest in "/services/***", "/hook?api_key=***":
        problem = account.call("POST", "/v1/webhooks", {"url": ORIGIN + rest}, expect=400)
        assert problem["field"] == "url"


def test_the_view_and_the_api_mask_alike_whatever_was_stored(shared_fleet, account):
    pieces = [*"//??&&==#aé%", "@", "k" * 7, "k" * 15]
    chance = random.Random(1)
    urls = [f"{ORIGIN}/" + "".join(chance.choices(pieces, k=n % 14)) for n in range(300)]
    shared_fleet.sql(
        """INSERT INTO hookfleet.webhooks (id, account_id, url, secrets, enabled)
           SELECT gen_random_uuid(), %s, url, '', false FROM unnest(%s::text[]) url""",
        [account.id, urls],
    )
    reader = link(shared_fleet, account, readOnly=True)
    shown = {webhook["id"]: webhook["url"] for webhook in reader.all_pages("/v1/webhooks")}
    assert shown == listed(shared_fleet, account)
    assert sum("***" in url for url in shown.values()) > 100


def test_status_prints_no_key(shared_fleet):
    history = History(shared_fleet)
    history.account.call("PATCH", history.path, {"url": f"{ORIGIN}/?key={KEY}"})
    history.add("FAILED", durations=[1])
    history.add("PENDING")
    status = json.loads(shared_fleet.run("status", "--json", check=False).stdout)
    for webhooks in status["failing"], status["backedUp"]:
        assert [w["url"] for w in webhooks if w["webhookId"] == history.id] == [
            f"{ORIGIN}/?key=***"
        ]


def test_readers_see_no_key_in_an_answer_that_was_stored_with_it(shared_fleet, account):
    history = History(shared_fleet, account)
    account.call("PATCH", history.path, {"url": f"{ORIGIN}/services/{KEY}"})
    delivery = history.add("FAILED", durations=[1])
    shared_fleet.sql(
        "UPDATE hookfleet.separate_attempts SET response_snippet = %s WHERE delivery_id = %s",
        [f"Cannot POST /services/{KEY}".encode(), delivery],
    )
    account.call("DELETE", history.path)
    reader = link(shared_fleet, account, readOnly=True)
    (attempt,) = reader.call("GET", f"{history.path}/deliveries/{delivery}")["attempts"]
    assert attempt["responseSnippet"] == "Cannot POST /services/" + "*" * len(KEY)
