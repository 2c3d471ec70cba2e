"""`hookfleet status`, and the figures behind it."""

import json
import time

import pytest
from confluent_kafka import TopicPartition

from support import Relay, wait_until
from support.history import History
from support.waiting import TIMEOUT


def status(fleet, **options):
    document = json.loads(fleet.run("status", "--json", **options).stdout)
    for key, name in (("groups", "group"), ("retryTopics", "topic")):
        if key in document:
            document[key] = {row.pop(name).partition(".")[2]: row for row in document[key]}
    return document


@pytest.fixture(scope="module")
def down(make_module_fleet):
    """A fleet that has history and unread records, and nothing running."""
    fleet = make_module_fleet(retry_delays="1s,6h")
    fleet.kafka.create("retry.2h", 3)
    fleet.emitted = [fleet.emit("{}", partition=n % 2) for n in range(5)]
    fleet.kafka.produce("retry.1s", ["late"] * 4)
    fleet.kafka.produce("retry.6h", ["early"] * 6)
    fleet.kafka.produce("retry.2h", ["stranded"], partition=2)

    api = fleet.start("api")
    account = fleet.account("café")
    fleet.failing, fleet.flaky, fleet.backed_up, healthy = (
        History(fleet, account) for _ in range(4)
    )
    api.stop()
    fleet.failing.add_all("FAILED", "abc", durations=[1])
    fleet.failing.add("PENDING", durations=[1, 2])
    fleet.sql("UPDATE hookfleet.separate_attempts SET error = 'dns'")
    fleet.flaky.add("FAILED", durations=[1])
    fleet.sql("UPDATE hookfleet.separate_attempts SET http_status = 410 WHERE error IS NULL")
    fleet.flaky.add_all("DELIVERED", "ab", durations=[1])
    fleet.backed_up.add_all("PENDING", "abcdefg")
    fleet.backed_up.add("PENDING", at=time.time() - 2 * 86400 - 3700)
    fleet.sql("UPDATE hookfleet.webhooks SET paused = true WHERE id = %s", [fleet.backed_up.id])
    healthy.add("FAILED", at=time.time() - 7200, durations=[1])
    healthy.add("SKIPPED")
    healthy.add("DELIVERED", durations=[1, 1])
    wait_until(lambda: status(fleet)["retryTopics"]["retry.1s"]["overdueRecords"] == 4, "arrears")
    return fleet


def test_lag_shows_while_nothing_runs(down):
    before = time.time() - down.emitted[0].time
    shown = status(down)
    after = time.time() - down.emitted[0].time
    groups, retries = shown["groups"], shown["retryTopics"]
    assert {name: (x["consumers"], x["unreadRecords"]) for name, x in groups.items()} == {
        "producer": (0, 5),
        "dispatcher": (0, 0),
        "scheduler": (0, 4),
        "recorder": (0, 0),
        "backlog": (0, 0),
    }
    assert int(before * 0.98 - 0.1) <= groups["producer"]["unreadSeconds"] <= after
    assert [(name, x["waitingRecords"], x["overdueRecords"]) for name, x in retries.items()] == [
        ("retry.1s", 4, 4),
        ("retry.2h", 1, 0),
        ("retry.6h", 6, 0),
    ]
    assert 1 <= retries["retry.1s"]["overdueSeconds"] <= after - 1
    assert retries["retry.6h"]["overdueSeconds"] == 0


def test_the_webhooks_in_most_trouble_come_first(down):
    shown = status(down)
    assert [
        (x["webhookId"], x["failing"], x["tried"], x["lastOutcome"]) for x in shown["failing"]
    ] == [(down.failing.id, 4, 4, "dns"), (down.flaky.id, 1, 3, "410")]
    assert [(x["webhookId"], x["pending"], x["paused"]) for x in shown["backedUp"]] == [
        (down.backed_up.id, 8, True),
        (down.failing.id, 1, False),
    ]

    screen = " ".join(down.run("status").stdout.split())
    assert f"{down.prefix}.producer NONE 5 " in screen
    assert f"{down.prefix}.retry.6h 6 0 - " in screen
    assert f"{down.failing.id} 4 of 4 dns café http://127.0.0.1:9/hook" in screen
    assert f"{down.backed_up.id} 8 (paused) 2d 1h café" in screen


def test_a_server_that_is_away_is_named_and_the_rest_is_shown(down):
    with Relay(0) as nothing:
        nothing.cut()
        address = f"127.0.0.1:{nothing.port}"
        no_kafka = down.run("status", check=False, kafka_brokers=address)
        no_database = down.run("status", check=False, database_url=f"postgresql://{address}/x")
    assert no_kafka.returncode == no_database.returncode == 1
    assert "Kafka cannot be read: no broker answers" in no_kafka.stdout
    assert down.failing.id in no_kafka.stdout
    assert "UNREAD" not in no_kafka.stdout
    assert "PostgreSQL cannot be read: connection to server" in no_database.stdout
    assert f"{down.prefix}.producer" in no_database.stdout
    assert "pending" not in no_database.stdout.lower()


def test_before_migrating_it_says_so_and_creates_nothing(make_fleet):
    fleet = make_fleet(migrate=False)
    shown = status(fleet, check=False)
    assert "hookfleet migrate" in shown["kafkaError"]
    assert "hookfleet migrate" in shown["databaseError"]
    assert fleet.kafka.names() == []


def test_watching_a_fleet_catch_up_on_what_retention_has_left(fleet):
    producer = fleet.start("producer")
    fleet.emit("read", partition=0)
    fleet.kafka.wait("dead")
    producer.stop()
    fleet.kafka.produce("events", ["unread"] * 10, partition=0)
    start = TopicPartition(fleet.kafka.name("events"), 0, 8)
    fleet.kafka.admin.delete_records([start])[start].result(TIMEOUT)

    watch = fleet.start("status", "--watch", "--json", "--interval", "200ms", wait=False)

    def has_shown(**figures):
        lines = watch.stdout.split("\n")[:-1]
        return lines and figures.items() <= json.loads(lines[-1])["groups"][0].items()

    wait_until(lambda: has_shown(consumers=0, unreadRecords=3), "the records that are left")
    producer = fleet.start("producer")
    wait_until(lambda: has_shown(consumers=1, unreadRecords=0), "them to be read")
    assert len(fleet.kafka.wait("dead", 4)) == 4
    assert producer.metric("hookfleet_records_lost_total", role="producer") == 7
    producer.wait_log("dropped 7 records before they were read", level="error")
    watch.stop()
