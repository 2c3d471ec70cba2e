"""Records on a team's own topics become events."""

import json
import time
from datetime import UTC, datetime

import pytest
from confluent_kafka.admin import NewPartitions

from support import wait_until
from support.bridge import bridge_file

TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
PLAIN = {"account": "acme", "type": "t", "id": "{/n}"}


def ids_of(fleet, count):
    return sorted(record.headers["ce_id"].decode() for record in fleet.kafka.wait("events", count))


def test_records_reach_the_endpoint_and_a_bad_one_can_be_replayed(fleet, endpoint):
    orders = {
        "account": "{/tenant}",
        "type": "order.{header:action}",
        "body": "/payload",
        "filter": {"not": {"/test": True}},
    }
    fleet.kafka.create("orders", 1)
    config = bridge_file(fleet, orders=orders)
    serve = fleet.start("serve", bridge_config=config, unknown_accounts="skip")
    route = endpoint.route()
    fleet.account("acme").webhook(route.url, events=["order.paid"])
    payload = b'{ "total": 12.50,\n"name": "Zo\\u00eb" }'
    headers = {"action": "paid", "traceparent": TRACE, "private": "x"}
    values = [
        {"customer": "acme", "payload": {"late": 1}},
        b"not JSON",
        None,
        {"test": True},
        b'{"tenant": "acme", "payload": %s}' % payload,
    ]
    fleet.kafka.produce("orders", values, key="order-7", headers=headers)

    (request,) = route.wait()
    assert (request.body, request.headers["content-type"]) == (payload, "application/json")
    assert not [name for name in request.headers if name.startswith("ce-")]
    (event,) = fleet.kafka.read("events")
    assert (event.key, event.headers["traceparent"]) == (b"order-7", TRACE.encode())
    assert "private" not in event.headers
    counts = {"event": 1, "filtered": 1, "tombstone": 1, "dead": 2}
    for outcome, count in counts.items():
        assert serve.metric("hookfleet_bridge_records_total", outcome=outcome) == count
    reason = fleet.kafka.wait("dead", 2)[0].headers["reason"]
    assert reason == b"source orders: the account needs {/tenant}, which is missing"

    unhelped = fleet.run("dead", "replay", check=False)
    assert unhelped.returncode == 1 and "needs HOOKFLEET_BRIDGE_CONFIG" in unhelped.stderr
    mended = bridge_file(fleet, orders=orders | {"account": "{/customer}"})
    replay = fleet.run("dead", "replay", "--json", bridge_config=mended, check=False)
    assert json.loads(replay.stdout) == {"replayed": 1, "leftBehind": 1}
    late = route.wait(2)[1]
    assert late.json() == {"late": 1}
    assert sum(fleet.kafka.ends("orders").values()) == len(values)

    # The sample agrees with both the role and the replay, down to the ids.
    def sample(file):
        checked = fleet.run("bridge", "check", "--sample", 9, "--json", bridge_config=file)
        return json.loads(checked.stdout)[0]["sample"]["records"]

    shown = sample(config)
    assert [x["outcome"] for x in shown] == ["dead", "dead", "tombstone", "filtered", "event"]
    assert (shown[4]["id"], shown[4]["body"]) == (request.headers["webhook-id"], payload.decode())
    assert sample(mended)[0]["id"] == late.headers["webhook-id"]

    fleet.kafka.produce("orders", [{"tenant": "stranger", "payload": {}}], headers=headers)
    wait_until(lambda: serve.metric("hookfleet_unknown_account_events_total") == 1, "the skip")
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the producer to move on")
    assert len(fleet.kafka.read("dead")) == 2


def test_start_at_holds_only_for_what_exists_when_a_source_is_new(fleet):
    for topic in "latest", "earliest", "timed", "added":
        fleet.kafka.create(topic, 1)
        old = int(time.time() - 7200) * 1000
        fleet.kafka.produce(topic, [{"n": f"{topic} old"}], timestamp=old)
        fleet.kafka.produce(topic, [{"n": f"{topic} recent"}])
    hour_ago = datetime.fromtimestamp(time.time() - 3600, UTC).isoformat()
    sources = {
        "latest": PLAIN | {"topics": ["latest", "later.*"]},
        "earliest": PLAIN | {"startAt": "earliest", "topics": ["e*"]},  # but not `events`
        "timed": PLAIN | {"startAt": hour_ago},
        "absent": PLAIN,
    }
    bridge = fleet.start("bridge", bridge_config=bridge_file(fleet, **sources))
    expected = ["earliest old", "earliest recent", "timed recent"]
    assert ids_of(fleet, 3) == expected
    fleet.kafka.create("absent", 1)
    fleet.kafka.produce("absent", [{"n": "in a topic that was awaited"}])
    assert len(ids_of(fleet, 4)) == 4
    bridge.stop()

    grown = NewPartitions(fleet.kafka.name("latest"), 2)
    fleet.kafka.admin.create_partitions([grown])[grown.topic].result()
    wait_until(lambda: len(fleet.kafka.ends("latest")) == 2, "the new partition")
    fleet.kafka.disconnect()
    fleet.kafka.create("later.one", 1)
    fleet.kafka.produce("latest", [{"n": "while it was away"}], partition=0)
    fleet.kafka.produce("latest", [{"n": "in a new partition"}], partition=1)
    fleet.kafka.produce("later.one", [{"n": "in a new topic"}], timestamp=old)
    sources["latest"]["topics"].append("added")
    config = bridge_file(fleet, **sources)

    def unread():
        groups = json.loads(fleet.run("status", "--json", bridge_config=config).stdout)["groups"]
        return {x["group"]: x["unreadRecords"] for x in groups}[fleet.kafka.name("bridge.timed")]

    fleet.kafka.produce("timed", [{"n": "unread"}], timestamp=old)
    assert unread() == 1
    bridge = fleet.start("bridge", bridge_config=config)
    expected += ["in a topic that was awaited", "while it was away", "unread"]
    expected += ["in a new partition", "in a new topic"]
    wait_until(lambda: len(ids_of(fleet, 8)) >= 8 and unread() == 0, "all to be read")
    bridge.stop()
    assert ids_of(fleet, 8) == sorted(expected)
    assert not fleet.kafka.read("dead")


def test_first_arrivals_keep_their_order_when_kafka_refuses_one(fleet):
    def limit_records(size):
        fleet.kafka.configure("events", {"max.message.bytes": size})

    fleet.kafka.create("orders", 1)
    bridge = fleet.start("bridge", bridge_config=bridge_file(fleet, orders=PLAIN))
    limit_records(300_000)
    # The large one fills a batch of its own, which is refused; those behind it would be taken.
    values = [{"n": n, "padding": "x" * (1_000_000 if n == 20 else 10)} for n in range(40)]
    fleet.kafka.produce("orders", values, key="one")
    bridge.wait_log("waiting for Kafka to take an event")
    assert bridge.ops.get("/readyz").status_code == 503
    limit_records(2 << 20)

    wait_until(lambda: fleet.kafka.lag("bridge.orders", "orders") == 0, "the bridge to finish")
    arrivals = sorted(fleet.kafka.read("events"), key=lambda record: record.offset)
    assert list(dict.fromkeys(int(x.headers["ce_id"]) for x in arrivals)) == list(range(40))
    bridge.wait_ready()


@pytest.mark.parametrize("command", ["serve", "bridge", "bridge check"])
def test_a_mistake_in_the_file_stops_the_start(make_fleet, command):
    fleet = make_fleet(migrate=False)
    config = bridge_file(fleet, orders=PLAIN | {"topics": ["events"]})
    done = fleet.run(*command.split(), bridge_config=config, check=False)
    assert done.returncode == 2
    assert "sources.orders.topics[0]: is one of the fleet's" in done.stderr
