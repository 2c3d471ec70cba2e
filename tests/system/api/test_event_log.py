"""The event log as an account meets it: the list, the search, the feed and replays."""

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import wait_until
from support.history import History, iso
from support.results import logged

EVER = {"since": iso(1)}


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


def wait_logged(account, count):
    def listed():
        events = account.all_pages("/v1/events")
        return len(events) >= count and events

    return wait_until(listed, f"{count} logged events")


def sweep(client, webhook, route="replay", **members):
    """Goes through every batch, and returns how many were queued."""
    queued, request = 0, EVER | members
    while request.get("cursor", True):
        answer = client.post(f"/v1/webhooks/{webhook}/{route}", json=request)
        if answer.status_code != 503:  # it waited too long for the webhook's lock
            assert answer.status_code == 202, answer.text
            queued += answer.json()["queued"]
            request["cursor"] = answer.json()["nextCursor"]
    return queued


def command(fleet, account, *arguments):
    return fleet.run(*arguments, api_url=fleet.api_url, api_key=account.token)


def test_an_event_is_logged_and_found_whether_or_not_it_matched(shared_fleet, account, endpoint):
    webhook = account.webhook(endpoint.route().url, events=["taken"])
    taken, missed = (shared_fleet.event(account, type) for type in ("taken", "missed"))
    shared_fleet.event("unknown", "missed", id=missed)
    account.call("POST", f"/v1/webhooks/{webhook['id']}/test")
    account.wait_deliveries(webhook, "DELIVERED", 2)
    newest, oldest = wait_logged(account, 2)
    assert newest == {
        "id": missed,
        "type": "missed",
        "createdAt": newest["createdAt"],
        "matched": False,
    }
    assert oldest["id"] == taken

    for client, path in (account, "/v1/search"), (shared_fleet.admin(), "/v1/deliveries"):
        found = client.call("GET", path, params={"eventId": missed})
        assert (found["data"], found["unmatched"]) == ([], [newest | {"accountId": account.id}])
        found = client.call("GET", path, params={"eventId": taken})
        assert (len(found["data"]), found["unmatched"]) == (1, [])
    assert (
        "matched no webhook" in command(shared_fleet, account, "deliveries", "trace", missed).stdout
    )
    assert missed in command(shared_fleet, account, "events", "list", "--event", "missed").stdout
    rows = shared_fleet.sql(
        "SELECT event_id, matched FROM hookfleet.event_history WHERE account_id = %s", [account.id]
    )
    assert {row["event_id"]: row["matched"] for row in rows} == {taken: True, missed: False}

    stranger = shared_fleet.account()
    assert stranger.all_pages("/v1/events") == stranger.all_pages("/v1/events", eventId=taken) == []
    assert stranger.call("GET", "/v1/feed")["data"] == []
    assert stranger.call("GET", "/v1/search", params={"eventId": missed})["unmatched"] == []


def test_every_body_comes_back_exactly(shared_fleet, account):
    bodies = [b"", b"\xff\0", b'{"a":  1.0}', b"x" * 70_000, b"after the large one"]
    records = [logged(account.id, f"e{n}", body=body) for n, body in enumerate(bodies)]
    shared_fleet.kafka.produce("results", [b"".join(records + records[:2])])
    wait_logged(account, len(bodies))
    shared_fleet.kafka.produce("results", [b"".join([*records, logged(account.id, "last")])])
    wait_logged(account, len(bodies) + 1)

    def body_of(item):
        return (
            item["payload"].encode()
            if "payload" in item
            else base64.b64decode(item["payloadBase64"])
        )

    expected = [(f"e{n}", body) for n, body in enumerate(bodies)] + [("last", b"{}")]
    listed = account.all_pages("/v1/events", include="payload")
    for items in listed, account.call("GET", "/v1/feed")["data"]:
        assert sorted((item["id"], body_of(item)) for item in items) == expected
    unnamed = """SELECT (SELECT sum(length(bytes)) FROM hookfleet.packs)
                      - (SELECT sum(size) FROM hookfleet.events) AS bytes"""
    assert shared_fleet.sql(unnamed) == [{"bytes": 0}]


def test_filters_reach_past_thousands_of_other_events(shared_fleet, account):
    now = int(time.time())
    records = [
        logged(account.id, "a.b", at=now - 300, type="rare_1"),
        logged(account.id, "near", at=now - 250, type="rare.1"),
        *(logged(account.id, f"e{n}", at=now - 200) for n in range(5100)),
        logged(account.id, "newest", at=now - 100, type="rare_2"),
    ]
    shared_fleet.kafka.produce("results", [b"".join(records)])
    wait_until(lambda: account.call("GET", "/v1/events")["data"], "the events")

    def listed(**filters):
        return [item["id"] for item in account.all_pages("/v1/events", **filters)]

    assert listed(event="rare_1") == listed(eventId="a%2Eb") == ["a.b"]
    assert listed(event="rare*") == ["newest", "near", "a.b"]
    assert listed(since=iso(now - 250), until=iso(now - 200)) == ["near"]
    assert listed(eventId="near", event="rare_1") == []

    def fed(*options):
        lines = command(shared_fleet, account, "feed", *options).stdout.splitlines()
        return [json.loads(line)["id"] for line in lines]

    assert fed("--events", "rare_*,none") == ["a.b", "newest"]
    assert fed("--since", iso(now - 100)) == ["newest"]
    for cursor in "x", "1.2", "1.2.-3", f"1.{2**63 - 1}.1":
        assert account.call("GET", f"/v1/feed?cursor={cursor}", expect=400)["field"] == "cursor"


def test_the_feed_command_follows_and_goes_on_from_its_file(shared_fleet, account, tmp_path):
    options = "--cursor-file", tmp_path / "cursor"
    reach = {"api_url": shared_fleet.api_url, "api_key": account.token}
    follower = shared_fleet.start("feed", "--follow", *options, wait=False, **reach)
    for _ in range(2):
        event = shared_fleet.event(account)
        wait_until(lambda event=event: event in follower.stdout, "the event")
    follower.stop()
    assert len(follower.stdout.splitlines()) == 2
    later = shared_fleet.event(account)
    printed = wait_until(lambda: command(shared_fleet, account, "feed", *options).stdout, "more")
    assert json.loads(json.loads(printed)["payload"])["id"] == later


def test_a_late_webhook_is_sent_what_it_takes_and_has_not_had(shared_fleet, account, endpoint):
    too_early = shared_fleet.event(account, "order.paid")
    (first,) = wait_logged(account, 1)
    paid, made, _ = (shared_fleet.event(account, t) for t in ("order.paid", "order.made", "other"))
    shared_fleet.event(account, "order.paid", id=paid)
    cloud = {"ce_id": "ce", "ce_type": "order.seen", "ce_source": "/a", "ce_accountid": account.id}
    shared_fleet.emit(b"\xff", headers=cloud | {"content-type": "image/png"})
    start = wait_logged(account, 6)[-2]["createdAt"]
    assert start > first["createdAt"]
    route = endpoint.route()
    webhook = account.webhook(route.url, events=["order.*"], activeFrom=start)["id"]
    live = shared_fleet.event(account, "order.paid")
    account.wait_delivery(webhook)
    wait_logged(account, 7)

    assert sweep(account, webhook, events=["*.made"]) == 1
    assert "Queued 2 " in command(shared_fleet, account, "replay", webhook, "--since", "1h").stdout
    account.wait_deliveries(webhook, "DELIVERED", 4)
    arrived = {request.headers["webhook-id"]: request for request in route.wait(4)}
    assert set(arrived) == {live, made, paid, "ce"} and too_early not in arrived
    assert (arrived["ce"].body, arrived["ce"].headers["ce-source"]) == (b"\xff", "/a")
    assert sweep(account, webhook) == 0
    assert sweep(account, webhook, includeDelivered=True) == 4

    path = f"/v1/webhooks/{webhook}"
    for field, value in ("events", []), ("events", [1]), ("includeDelivered", 1), ("cursor", "x"):
        refusal = account.call("POST", f"{path}/replay", EVER | {field: value}, expect=400)
        assert refusal["field"] == field
    account.call("PATCH", path, {"enabled": False})
    account.call("POST", f"{path}/replay", EVER, expect=409)


def test_racing_replays_send_each_event_once(shared_fleet, account, endpoint):
    events = shared_fleet.events(account, 230)
    wait_logged(account, 230)
    route = endpoint.route()
    webhook = account.webhook(route.url)["id"]
    clients = [shared_fleet.client(account.token) for _ in range(3)]
    with ThreadPoolExecutor(len(clients)) as pool:
        assert sum(pool.map(lambda client: sweep(client, webhook), clients)) == 230
    assert sorted(each["eventId"] for each in account.deliveries(webhook)) == sorted(events)
    assert sorted(request.headers["webhook-id"] for request in route.wait(230)) == sorted(events)


def test_recover_takes_types_and_leaves_test_events_out(shared_fleet, account, endpoint):
    route = endpoint.route(410)
    webhook = account.webhook(route.url)["id"]
    test = account.call("POST", f"/v1/webhooks/{webhook}/test")["id"]
    account.wait_delivery(webhook, "FAILED")
    account.call("POST", f"/v1/webhooks/{webhook}/deliveries/{test}/resend")
    shared_fleet.event(account, "a", id=f"test_{test}")
    shared_fleet.event(account, "b")
    wait_logged(account, 2)
    account.wait_deliveries(webhook, "FAILED", 4)
    route.script(200)
    recovered = command(shared_fleet, account, "recover", webhook, "--since=1h", "--events=a")
    assert "Queued 1 " in recovered.stdout
    assert sweep(account, webhook, "recover") == 1
    assert {each["event"] for each in account.wait_deliveries(webhook, "DELIVERED", 2)} == {
        "a",
        "b",
    }


def test_force_resends_what_was_delivered(shared_fleet, account, endpoint):
    route = endpoint.route()
    webhook = account.webhook(route.url)["id"]
    shared_fleet.event(account)
    delivered = account.wait_delivery(webhook)["id"]
    path = f"/v1/webhooks/{webhook}/deliveries/{delivered}/resend"
    assert "force" in account.call("POST", path, {"force": False}, expect=409)["detail"]
    command(shared_fleet, account, "deliveries", "resend", webhook, delivered, "--force")
    first, second = route.wait(2)
    assert first.body == second.body


def test_an_id_that_many_deliveries_share_is_judged_as_any_other(shared_fleet):
    history = History(shared_fleet)

    def add(status, type, source=None, count=10):
        ids = history.add_all(status, ["one"] * count, type=type)
        shared_fleet.sql(
            "UPDATE hookfleet.loose_bodies SET attributes = %s WHERE id = ANY(%s::uuid[])",
            [source and f"ce-source: {source}\n", ids],
        )
        return ids

    unresolved = add("FAILED", "lacking") + add("FAILED", "sourced", "/c")
    for type, source in ("plain", None), ("sourced", "/a"), ("sourced", "/b"):
        add("FAILED", type, source)
        add("DELIVERED", type, source, count=1)
    add("FAILED", "sourced")
    assert sorted(history.ids(unresolved=True)) == sorted(unresolved)
