"""Delivering while PostgreSQL is away, and making up for it afterwards."""

import pytest

from support import wait_until


def event_ids(route):
    return sorted(request.headers["webhook-id"] for request in route.requests)


@pytest.mark.parametrize("fault", ["cut", "freeze"])
def test_what_was_confirmed_just_before_gets_every_event_once(make_fleet, endpoint, fault):
    fleet = make_fleet(retry_delays="200ms,1s")
    fleet.start("api")
    relay = fleet.relay_database()
    serve = fleet.start("serve")
    known, old, added, founded = fleet.account(), *(endpoint.route() for _ in range(3))
    old_webhook = known.webhook(old.url)
    woken = endpoint.route()
    woken_webhook = known.webhook(woken.url, enabled=False)
    first = fleet.event(known)
    known.wait_delivery(old_webhook)
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the first event's commit")

    # The API does not go through the relay, so it confirms what the producer cannot learn.
    getattr(relay, fault)()
    added_webhook = known.webhook(added.url)
    known.call("PATCH", f"/v1/webhooks/{woken_webhook['id']}", {"enabled": True})
    newcomer = fleet.account()
    founded_webhook = newcomer.webhook(founded.url)
    old.script(500, 200)
    during, newcomers = fleet.events(known, 20), fleet.events(newcomer, 20)
    stray = fleet.event("nobody")
    old.wait(22)
    assert not added.requests and not founded.requests and not fleet.kafka.read("dead")
    assert fleet.kafka.lag("producer", "events") == 41

    relay.restore()
    after = fleet.events(known, 5)
    known.wait_deliveries(old_webhook, "DELIVERED", 26)
    known.wait_deliveries(added_webhook, "DELIVERED", 25)
    known.wait_deliveries(woken_webhook, "DELIVERED", 25)
    newcomer.wait_deliveries(founded_webhook, "DELIVERED", 20)
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the stretch to be committed")
    serve.stop()
    assert event_ids(old) == sorted([first, old.requests[1].headers["webhook-id"], *during, *after])
    assert event_ids(added) == event_ids(woken) == sorted(during + after)
    assert event_ids(founded) == sorted(newcomers)
    (dead,) = fleet.kafka.read("dead")
    assert stray.encode() in dead.value


def test_a_producer_that_stops_in_an_outage_leaves_its_stretch_to_the_next(fleet, endpoint):
    for process in [fleet.start(role, wait=False) for role in ("api", "dispatcher", "recorder")]:
        process.wait_ready()
    direct, relay = fleet.settings["DATABASE_URL"], fleet.relay_database()
    producer = fleet.start("producer")
    account, old, added = fleet.account(), endpoint.route(), endpoint.route()
    old_webhook = account.webhook(old.url)
    fleet.event(account)
    old.wait()

    relay.cut()
    added_webhook = account.webhook(added.url)
    during = fleet.events(account, 10)
    old.wait(11)
    producer.stop()

    fleet.start("producer", database_url=direct)
    account.wait_deliveries(added_webhook, "DELIVERED", 10)
    assert event_ids(added) == sorted(during)
    assert len(account.wait_deliveries(old_webhook, "DELIVERED", 11)) == 11
