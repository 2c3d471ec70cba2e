"""Records that pass the broker's limit only because they are compressed."""

import json

import pytest
from confluent_kafka import Producer

MB = 1_000_000


@pytest.fixture(scope="module")
def fleet(make_module_fleet):
    fleet = make_module_fleet(partitions=1)
    fleet.start("serve")
    return fleet


def emit_one_batch(fleet, values):
    """Returns their offsets."""
    limits = {"message.max.bytes": 1000 * MB, "batch.size": 1000 * MB, "linger.ms": 10_000}
    producer = Producer({"bootstrap.servers": fleet.brokers, "compression.type": "zstd"} | limits)
    producer.list_topics(fleet.kafka.name("events"))
    reports = []
    for value in values:
        producer.produce(
            fleet.kafka.name("events"), value, on_delivery=lambda *x: reports.append(x)
        )
    assert producer.flush(120) == 0
    assert [error for error, _ in reports] == [None] * len(values)
    return [message.offset() for _, message in reports]


def dead_by_offset(fleet):
    return {int(record.headers["origin-offset"]): record for record in fleet.kafka.read("dead")}


def test_a_huge_record_goes_to_the_dead_topic_cut_and_its_neighbours_are_delivered(fleet, endpoint):
    account = fleet.account()
    webhook = account.webhook(endpoint.url())
    small = json.dumps({"type": "a", "accountId": account.id})
    huge = b'{"type":"a","data":"' + b"x" * (110 * MB) + b'"}'
    _, offset, _ = emit_one_batch(fleet, [small, huge, small])
    fleet.event(account)

    account.wait_deliveries(webhook, "DELIVERED", 3)
    dead = dead_by_offset(fleet)[offset]
    assert dead.headers["cut-from"] == str(len(huge)).encode()
    assert MB < len(dead.value) <= 2 << 20
    assert huge.startswith(dead.value)


def test_a_batch_past_every_limit_leaves_its_places_on_the_dead_topic(fleet, endpoint):
    account = fleet.account()
    webhook = account.webhook(endpoint.url())
    offsets = emit_one_batch(fleet, [bytes(210 * MB)] * 2)
    fleet.event(account)

    account.wait_delivery(webhook)
    dead = dead_by_offset(fleet)
    assert [(dead[at].value, dead[at].headers["cut-from"]) for at in offsets] == [
        (None, b"unknown")
    ] * 2
    assert "too large to decompress" in fleet.run("dead", "list").stdout
    assert "only its start was kept" in fleet.run("dead", "replay", check=False).stderr
