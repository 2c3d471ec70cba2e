"""History stays whole, and says truly how far it is complete."""

import time
from datetime import datetime

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from support import wait_until
from support.failover import Failover
from support.results import failure
from tools.services import PgBouncer

DAY = 24 * 3600


@pytest.fixture
def fleet(make_fleet):
    return make_fleet(retry_delays="1s", log_level="debug")


def recorded(fleet):
    return sorted(row["event_id"] for row in fleet.sql("TABLE hookfleet.delivery_history"))


def wait_recorded(fleet, *events):
    wait_until(lambda: recorded(fleet) == sorted(events), lambda: f"{events}: {recorded(fleet)}")


def progress(fleet):
    """By how many seconds each partition trails."""
    rows = fleet.sql("""SELECT results_partition, extract(epoch FROM now() - as_of)::float AS trail
                        FROM hookfleet.history_progress""")
    return {row["results_partition"]: row["trail"] for row in rows}


@pytest.fixture
def pair(tmp_path):
    with Failover(tmp_path) as servers:
        yield servers


@pytest.fixture
def pooler(pair, tmp_path):
    with PgBouncer(tmp_path / "pgbouncer", pair.url()) as running:
        yield running


@pytest.mark.parametrize("way", ["running", "pooled", "restarted"])
def test_what_a_failover_takes_from_history_is_recorded_again(
    pair, pooler, make_fleet, endpoint, way
):
    port = pooler.port if way == "pooled" else None
    fleet = make_fleet(postgres_url=pair.url(), pooler_port=port, retry_delays="1s")
    *others, recorder = (fleet.start(role, wait=False) for role in ("api", "producer", "recorder"))
    for process in *others, recorder:
        process.wait_ready()
    account = fleet.account()
    route = endpoint.route()
    webhook = account.webhook(route.url)
    fleet.events(account, 50)
    account.wait_deliveries(webhook, "PENDING", 50)

    pair.strand_standby()
    fleet.start("dispatcher")
    for sent in range(50, 250, 20):  # too few at a time to be parked, which a failover can repeat
        route.wait(sent)
        fleet.events(account, 20)
    account.wait_deliveries(webhook, "DELIVERED", 250)
    wait_until(lambda: fleet.kafka.lag("recorder", "results") == 0, "the recorder's commit")
    if way == "restarted":
        recorder.stop()
    pair.fail_over()
    failed_at = time.time()
    if way == "restarted":
        fleet.start("recorder")

    def claims_to_be_complete():
        answer = account.get(f"/v1/webhooks/{webhook['id']}/deliveries")
        as_of = answer.json().get("historyAsOf")
        return as_of and datetime.fromisoformat(as_of).timestamp() > failed_at

    wait_until(claims_to_be_complete, "history to pass the failover")
    (counts,) = fleet.sql("""SELECT count(*) FILTER (WHERE status = 'DELIVERED') AS delivered,
                                    (SELECT count(*) FROM hookfleet.attempt_history) AS attempts,
                                    (SELECT count(*) FROM hookfleet.payload_history) AS bodies
                             FROM hookfleet.delivery_history""")
    assert counts == {"delivered": 250, "attempts": 250, "bodies": 250}
    assert len(endpoint.requests) == 250


def set_commits(fleet, offsets):
    """As the first release or kafka-consumer-groups.sh would leave them."""
    parts = [TopicPartition(fleet.kafka.name("results"), *each) for each in offsets.items()]
    group = ConsumerGroupTopicPartitions(fleet.kafka.name("recorder"), parts)
    for done in fleet.kafka.admin.alter_consumer_group_offsets([group]).values():
        done.result()


def test_an_earlier_releases_commit_is_taken_over_and_so_is_a_reset(fleet):
    fleet.kafka.produce("results", [failure("old"), failure("new")], partition=0)
    set_commits(fleet, {0: 1})
    recorder = fleet.start("recorder")
    wait_recorded(fleet, "new")
    recorder.stop()

    set_commits(fleet, {0: 0})
    fleet.start("recorder")
    wait_recorded(fleet, "new", "old")


def test_a_position_that_is_ahead_is_followed_and_one_that_is_deleted_starts_afresh(fleet):
    """The first is what a recorder finds when the answer to its commit was lost."""
    relay = fleet.relay_database()
    recorder = fleet.start("recorder")
    fleet.kafka.produce("results", [failure("first")], partition=0)
    wait_recorded(fleet, "first")
    relay.cut()
    recorder.wait_log("waiting for PostgreSQL")
    fleet.kafka.produce("results", [failure("taken"), failure("next")], partition=0)
    fleet.sql("UPDATE hookfleet.positions SET next_offset = 2 WHERE partition = 0")
    relay.restore()
    wait_recorded(fleet, "first", "next")

    fleet.sql("DELETE FROM hookfleet.positions")
    wait_recorded(fleet, "first", "next", "taken")
    assert recorder.logs("PostgreSQL has gone back")


def test_progress_follows_the_topic_and_outlives_no_wrong_clock(make_fleet):
    fleet = make_fleet(retry_delays="1s", partitions=3)
    recorder = fleet.start("recorder")
    fleet.kafka.produce("results", [failure("a"), failure("b")], partition=0)
    wait_recorded(fleet, "a", "b")
    wait_until(lambda: len(progress(fleet)) == 3, "a note for each partition")
    fleet.sql("UPDATE hookfleet.history_progress SET as_of = now() + interval '1 day'")
    wait_until(lambda: min(progress(fleet).values()) >= 0, "the wrong time to go", 20)

    recorder.stop()
    fleet.kafka.drop()
    wait_until(lambda: not fleet.kafka.names(), "the topics to go")
    fleet.run("migrate", partitions=2)
    fleet.kafka.produce("results", [failure(name) for name in "cde"], partition=0)
    fleet.start("recorder")
    wait_recorded(fleet, *"abcde")
    wait_until(lambda: set(progress(fleet)) == {0, 1}, "the third partition's note to go", 20)


def test_a_row_that_postgresql_refuses_goes_alone_to_the_dead_topic(fleet):
    fleet.sql("SELECT hookfleet.open_day(now()), hookfleet.open_day(now() + interval '1 hour')")
    fleet.sql("ALTER TABLE hookfleet.deliveries ADD CONSTRAINT picky CHECK (event_id !~ 'bad')")
    good = [f"good{n}" for n in range(40)]
    crowded = b"".join(map(failure, [*good[1:20], "bad1", *good[20:39], "bad2"]))
    fleet.kafka.produce("results", [failure(good[0]), crowded, failure(good[39])], partition=1)
    recorder = fleet.start("recorder", wait=False)
    wait_recorded(fleet, *good)
    dead = fleet.kafka.read("dead")
    assert [b"good" not in record.value and b"bad" in record.value for record in dead] == [True] * 2
    assert all(b"picky" in record.headers["reason"] for record in dead)
    recorder.wait_ready()

    fleet.sql("ALTER TABLE hookfleet.deliveries DROP CONSTRAINT picky")
    fleet.run("dead", "replay")
    wait_recorded(fleet, *good, "bad1", "bad2")


def test_a_fault_that_is_no_rows_own_is_waited_out(fleet):
    recorder = fleet.start("recorder")
    fleet.sql("ALTER TABLE hookfleet.deliveries RENAME TO elsewhere")
    fleet.kafka.produce("results", [failure("patient")])
    recorder.wait_log("waiting for PostgreSQL")
    fleet.sql("ALTER TABLE hookfleet.elsewhere RENAME TO deliveries")
    wait_recorded(fleet, "patient")
    assert not fleet.kafka.read("dead")


def test_an_event_that_comes_after_its_day_was_dropped_is_kept(fleet):
    """As when the producer or the recorder was down for longer than RETENTION."""
    fleet.sql("SELECT hookfleet.open_day(now() - interval '3 days')")
    recorder = fleet.start("recorder", retention="1s")
    recorder.wait_log("dropped the history")
    fleet.kafka.produce("results", [failure("late", at=time.time() - 3 * DAY)])
    wait_recorded(fleet, "late")
    passes = len(recorder.logs("made a pass"))
    wait_until(lambda: len(recorder.logs("made a pass")) > passes + 2, "more passes")
    assert recorded(fleet) == ["late"]
