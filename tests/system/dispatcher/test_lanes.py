"""A webhook's limits and switches, and what one endpoint's trouble costs the others."""

import uuid
from bisect import bisect_left
from datetime import datetime

import pytest

from support import Gate, Reply, stays, wait_until

FLEET_SETTINGS = {"partitions": 1, "retry_delays": "200ms,400ms,1s"}
HOUR_MS = 3_600_000


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


def change(account, webhook, **fields):
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", fields)


def deferrals(fleet, cause):
    return fleet.processes[0].metric("hookfleet_deferrals_total", cause=cause)


def event_ids(route):
    return sorted(request.headers["webhook-id"] for request in route.requests)


def test_max_concurrency_is_reached_and_never_passed(shared_fleet, account, endpoint):
    gate = Gate()
    routes = {limit: endpoint.route(Reply(gate=gate, delay=0.02)) for limit in (1, 3)}
    for limit, route in routes.items():
        account.webhook(route.url, maxConcurrency=limit)
    events = shared_fleet.events(account, 20)
    for limit, route in routes.items():
        route.wait(limit)
    gate.release()
    for limit, route in routes.items():
        route.wait(20)
        assert route.most_in_flight == limit
        assert event_ids(route) == sorted(events)


def test_a_backlog_keeps_to_the_rate_and_spends_no_attempt(shared_fleet, account, endpoint):
    before = deferrals(shared_fleet, "rate")
    webhook = account.webhook(endpoint.route().url, ratePerSecond=20)
    shared_fleet.events(account, 100)
    delivered = account.wait_deliveries(webhook, "DELIVERED", 100)
    assert {delivery["attemptCount"] for delivery in delivered} == {1}
    assert deferrals(shared_fleet, "rate") > before

    attempts = [account.delivery(webhook, delivery)["attempts"][0] for delivery in delivered]
    starts = sorted(datetime.fromisoformat(one["startedAt"]).timestamp() for one in attempts)
    assert max(bisect_left(starts, start + 1) - at for at, start in enumerate(starts)) <= 20


def test_a_pause_holds_deliveries_until_it_is_lifted(shared_fleet, account, endpoint):
    route, before = endpoint.route(), deferrals(shared_fleet, "paused")
    webhook = account.webhook(route.url, paused=True)
    events = shared_fleet.events(account, 10)
    wait_until(lambda: deferrals(shared_fleet, "paused") == before + 10, "their parking")
    pending = account.wait_deliveries(webhook, "PENDING", 10)
    assert not route.requests
    assert {delivery["attemptCount"] for delivery in pending} == {0}

    change(account, webhook, paused=False)
    account.wait_deliveries(webhook, "DELIVERED", 10)
    assert event_ids(route) == sorted(events)


@pytest.mark.parametrize("reason", ["disabled", "deleted"])
def test_waiting_work_is_skipped_but_not_work_in_flight(shared_fleet, account, endpoint, reason):
    gate = Gate()
    route = endpoint.route(Reply(gate=gate))
    webhook = account.webhook(route.url, maxConcurrency=1, timeoutSeconds=60)
    shared_fleet.events(account, 30)
    account.wait_deliveries(webhook, "PENDING", 30)
    route.wait()

    if reason == "disabled":
        change(account, webhook, enabled=False)
    else:
        account.call("DELETE", f"/v1/webhooks/{webhook['id']}")
    skipped = account.wait_deliveries(webhook, "SKIPPED", 29)
    assert {(one["reason"], one["attemptCount"]) for one in skipped} == {(reason, 0)}
    gate.release()
    account.wait_delivery(webhook, "DELIVERED")
    assert len(route.requests) == 1


def test_concurrency_shrinks_when_throttled_and_grows_back(shared_fleet, account, endpoint):
    route = endpoint.route(429)
    webhook = account.webhook(route.url, maxConcurrency=24, retryDelays=[])
    shared_fleet.events(account, 8)
    account.wait_deliveries(webhook, "FAILED", 8)

    gate = Gate()
    route.script(Reply(gate=gate, delay=0.1))
    shared_fleet.events(account, 200)
    route.wait(9)
    stays(lambda: len(route.requests) == 9, "one request at a time", 0.3)
    gate.release()
    route.wait(208)
    assert 8 < route.most_in_flight <= 24


def test_a_hanging_endpoint_does_not_hold_up_its_partition(shared_fleet, account, endpoint):
    gate = Gate()
    hanging, neighbour = endpoint.route(Reply(gate=gate)), endpoint.route()
    stuck = account.webhook(hanging.url, events=["big"], timeoutSeconds=60)
    account.webhook(neighbour.url, events=["small"])
    # More than a dispatcher will hold in memory.
    shared_fleet.events(account, 50, "big", filler="x" * 900_000)
    shared_fleet.events(account, 20, "small")

    neighbour.wait(20)
    hanging.wait(8)
    assert hanging.in_flight == len(hanging.requests) == 8
    gate.release()
    delivered = account.wait_deliveries(stuck, "DELIVERED", 50)
    assert {delivery["attemptCount"] for delivery in delivered} == {1}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def test_a_delivery_expires_once_held_for_72_hours_in_all(shared_fleet, account, endpoint):
    route = endpoint.route()
    webhook = account.webhook(route.url, paused=True)
    shared_fleet.event(account)
    original = uuid.UUID(account.wait_delivery(webhook, "PENDING")["id"])
    key = webhook["id"].encode()
    record = next(one for one in shared_fleet.kafka.read("deliveries") if one.key == key)

    def copy_held_for(held_ms):
        """In Protobuf the last value of a field wins: 1 is `id`, and 13 is `held_ms`."""
        new = uuid.UUID(bytes=original.bytes[:12] + uuid.uuid4().bytes[:4])
        value = record.value + b"\x0a\x10" + new.bytes + b"\x68" + varint(held_ms)
        shared_fleet.kafka.produce("deliveries", [value], key=key)
        return str(new)

    younger, older = copy_held_for(71 * HOUR_MS), copy_held_for(72 * HOUR_MS - 500)
    expired = account.wait_delivery(webhook, "FAILED")
    assert (expired["id"], expired["reason"], expired["attempts"]) == (older, "expired", [])
    change(account, webhook, paused=False)
    delivered = account.wait_deliveries(webhook, "DELIVERED", 2)
    assert {delivery["id"] for delivery in delivered} == {str(original), younger}


def test_an_undecodable_record_goes_to_the_dead_topic(shared_fleet, account, endpoint):
    topics, values = ("deliveries", "retry.200ms", "results"), (b"\xff\xfe junk", b"\x0a\x01x")
    for topic in topics:
        shared_fleet.kafka.produce(topic, values)
    dead = shared_fleet.kafka.wait("dead", len(topics) * len(values))
    assert {(record.headers["origin-topic"].decode(), record.value) for record in dead} == {
        (shared_fleet.kafka.name(topic), value) for topic in topics for value in values
    }
    assert all(record.headers["reason"].startswith(b"it is not a") for record in dead)

    webhook = account.webhook(endpoint.route(500, 200).url)
    shared_fleet.event(account)
    assert account.wait_delivery(webhook)["attemptCount"] == 2
