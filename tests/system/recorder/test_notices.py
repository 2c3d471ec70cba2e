"""Disabling a webhook that keeps failing, and the notices about it."""

import json

from support import Proxy, stays, wait_until
from support.history import iso

FLEET_SETTINGS = {"notice_account": "ops"}
ONCE = {"retryDelays": []}


def path_of(webhook):
    return f"/v1/webhooks/{webhook['id']}"


def state_of(account, webhook):
    found = account.call("GET", path_of(webhook))
    return found["enabled"], found["disabledReason"]


def kinds(route, webhook):
    events = [request.json() for request in route.requests]
    return sorted(
        event["type"].removeprefix("hookfleet.webhook.")
        for event in events
        if event.get("data", {}).get("webhookId") == webhook["id"]
    )


def settle(fleet):
    """Until every streak has been judged, but for counts that wait, and every notice routed."""
    waiting = (
        "SELECT FROM hookfleet.streaks WHERE due_at < now() + interval '1 minute'"
        " UNION ALL SELECT FROM hookfleet.notices"
    )
    wait_until(lambda: not fleet.sql(waiting), "the judge")
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the producer")


def notices_in_kafka(fleet):
    events = [json.loads(record.value) for record in fleet.kafka.read("events")]
    return [event for event in events if event["type"].startswith("hookfleet.")]


def test_each_change_is_told_once_through_crashes_and_with_two_recorders(make_fleet, endpoint):
    fleet = make_fleet(**FLEET_SETTINGS)
    fleet.start("serve")
    second = fleet.start("recorder")
    operator, account = fleet.account("ops"), fleet.account()
    ops, broken, own, everything = (endpoint.route() for _ in range(4))
    failing = endpoint.route(500, path="/a/key0123456789abcdef")
    operator.webhook(ops.url)
    broken.script(500)
    doomed = operator.webhook(broken.url, disableAfter="1ms", **ONCE)
    webhook = account.webhook(failing.url, uid="erp", events=["*", "hookfleet.*"], **ONCE)
    account.webhook(own.url, events=["hookfleet.webhook.failing", "*ed"])
    account.webhook(everything.url)

    fleet.events(account, 30)
    wait_until(lambda: kinds(ops, webhook) == ["exhausted", "failing"], "two notices")
    second.kill()
    fleet.start("recorder")
    fleet.events(account, 30)
    account.wait_deliveries(webhook, "FAILED", 60, timeout=60)
    failing.script(200)
    fleet.events(account, 5)
    wait_until(lambda: "recovered" in kinds(ops, webhook), "the recovery")

    # The rest are counted once ten minutes have passed.
    fleet.sql(
        "UPDATE hookfleet.streaks"
        " SET told_exhausted_at = told_exhausted_at - 600000, due_at = now()"
    )
    fleet.event(account)
    ops.wait(4, timeout=45)
    operator.wait_deliveries(doomed, "FAILED", 4)
    settle(fleet)

    told = [event for event in notices_in_kafka(fleet) if event["accountId"] == "ops"]
    assert len(told) == 4
    assert kinds(ops, webhook) == ["exhausted", "exhausted", "failing", "recovered"]
    assert sum(event["data"].get("count", 0) for event in told) == 60
    data = next(event["data"] for event in told if event["type"].endswith("failing"))
    assert (data["accountId"], data["uid"]) == (account.id, "erp")
    assert (data["url"], data["lastError"]["httpStatus"]) == (endpoint.url("/a/***"), 500)
    assert data["since"] <= data["lastError"]["at"]
    own.wait()
    assert (kinds(own, webhook), kinds(everything, webhook)) == (["failing"], [])
    assert (kinds(failing, webhook), state_of(operator, doomed)) == ([], (True, None))


def test_a_notice_whose_sender_died_goes_out_only_if_it_had_not(fleet):
    fleet.start("api")
    operator = fleet.account("ops")
    events = [
        {"id": f"notice_{name}", "type": "hookfleet.webhook.failing", "accountId": "ops"}
        for name in ("sent", "unsent")
    ]
    fleet.emit(events[0])
    roles = [fleet.start(role) for role in ("producer", "recorder")]
    wait_until(lambda: operator.all_pages("/v1/events"), "the event log")
    roles[1].stop()
    for event in events:
        fleet.sql(
            "INSERT INTO hookfleet.notices (webhook_id, event_id, body, sent_at)"
            " VALUES (gen_random_uuid(), %s, %s, now() - interval '5 minutes')",
            [event["id"], json.dumps(event)],
        )
    fleet.start("recorder", **FLEET_SETTINGS)
    settle(fleet)
    assert sorted(event["id"] for event in notices_in_kafka(fleet)) == [e["id"] for e in events]


def test_a_webhook_is_disabled_only_as_it_asks_and_keeps_its_events(shared_fleet, endpoint):
    ops, account = endpoint.route(), shared_fleet.account()
    shared_fleet.account("ops").webhook(ops.url, events=["hookfleet.webhook.disabled"])
    gone_route = endpoint.route(410)
    gone = account.webhook(gone_route.url, disableOnGone=True)
    failing = account.webhook(endpoint.route(503).url, disableAfter="1s")
    spared = [
        account.webhook(endpoint.route(410).url),
        account.webhook(endpoint.route(503).url, disableOnGone=True),
        account.webhook(endpoint.route(503).url, disableAfter="1h"),
        account.webhook(endpoint.route(*[503, 200] * 500).url, disableAfter="1s", **ONCE),
    ]

    def is_disabled():
        shared_fleet.event(account)
        return state_of(account, failing) == (False, "failing")

    wait_until(is_disabled, "the disabling")
    assert state_of(account, gone) == (False, "gone")
    told = {r.json()["data"]["webhookId"]: r.json()["data"]["reason"] for r in ops.wait(2)}
    assert told == {gone["id"]: "gone", failing["id"]: "failing"}
    assert [state_of(account, each) for each in spared] == [(True, None)] * 4

    missed = shared_fleet.event(account)
    account.wait_delivery(gone, "SKIPPED", eventId=missed)
    gone_route.script(200)
    assert account.call("PATCH", path_of(gone), {"enabled": True})["disabledReason"] is None
    account.call("POST", f"{path_of(gone)}/recover", {"since": iso(1)})
    account.wait_delivery(gone, eventId=missed)
    assert state_of(account, gone) == (True, None)


def test_a_fault_on_our_side_disables_nothing(make_fleet, endpoint):
    with Proxy(endpoint) as proxy:
        fleet = make_fleet(disable_after="300ms", proxy=f"http://127.0.0.1:{proxy.port}")
        process = fleet.start("serve")
        accounts = [fleet.account() for _ in range(3)]
        webhooks = [account.webhook(endpoint.route(503).url) for account in accounts]
        exempt = accounts[0].webhook(endpoint.route(503).url, disableAfter="off")

        def states():
            for account in accounts:
                fleet.event(account)
            return {state_of(*pair) for pair in zip(accounts, webhooks, strict=True)}

        # The proxy refuses the fleet, and then cannot reach anybody.
        proxy.refusal = 407
        stays(lambda: states() == {(True, None)}, "every webhook enabled", 1.5)
        proxy.refusal = 502
        wait_until(lambda: states() and process.logs("no webhook is disabled"), "the judge", 60)
        assert states() == {(True, None)}

        proxy.refusal = None
        wait_until(lambda: states() == {(False, "failing")}, "the disabling", 60)
        assert state_of(accounts[0], exempt) == (True, None)
        assert notices_in_kafka(fleet) == []
