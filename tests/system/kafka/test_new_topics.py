"""Topics that are deleted and made anew: a position on the old one means nothing on the new."""

import json
import re
import signal

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from support import wait_until


def metadata_of(commit):
    """confluent-kafka reads on past its end, which is a landmark's 13 digits of time."""
    try:
        text = commit.metadata.encode()
    except UnicodeDecodeError as error:
        text = error.object
    return re.match(rb"1:[\w+/]+=*(,[!-*]+\.[!-*]{13})?", text)[0].decode()


class Scene:
    """A fleet that has delivered 40 events, 20 from each partition, to one webhook."""

    def __init__(self, make_fleet, endpoint):
        self.fleet = make_fleet(retry_delays="200ms")
        self.process = self.fleet.start("serve")
        self.account, self.route = self.fleet.account(), endpoint.route()
        self.webhook = self.account.webhook(self.route.url)
        self.emitted = []
        self.emit(20)
        self.wait_delivered()

    def emit(self, each):
        for partition in self.fleet.kafka.ends("events"):
            ids = [f"evt_{len(self.emitted) + n}" for n in range(each)]
            events = [{"id": one, "type": "a", "accountId": self.account.id} for one in ids]
            self.fleet.kafka.produce("events", events, partition=partition)
            self.emitted += ids

    def arrived(self):
        return sorted(request.headers["webhook-id"] for request in self.route.requests)

    def wait_delivered(self):
        query = "SELECT count(*) FROM hookfleet.delivery_history WHERE status = 'DELIVERED'"
        wait_until(
            lambda: self.fleet.sql(query)[0]["count"] == len(self.emitted),
            lambda: (
                f"{len(self.emitted)} deliveries in history; {len(set(self.arrived()))} arrived"
            ),
        )
        assert set(self.arrived()) == set(self.emitted)

    def make_topics_anew(self, **settings):
        self.fleet.kafka.drop()
        wait_until(lambda: not self.fleet.kafka.names(), "the topics to go")
        self.fleet.run("migrate", **settings)


@pytest.fixture
def scene(make_fleet, endpoint):
    return Scene(make_fleet, endpoint)


def test_a_running_fleet_reads_new_topics_from_their_start(scene):
    scene.make_topics_anew()
    scene.emit(20)
    scene.wait_delivered()
    scene.process.wait_log("was made anew", level="error", role="producer")

    scene.make_topics_anew(partitions=1)
    scene.emit(30)
    scene.wait_delivered()
    scene.process.wait_ready()


def test_a_partition_that_no_longer_exists_holds_up_no_other(make_fleet):
    fleet = make_fleet()
    fleet.start("producer")
    fleet.emit("old", partition=1)
    fleet.kafka.wait("dead")
    events = fleet.kafka.name("events")
    fleet.kafka.admin.delete_topics([events])[events].result()
    fleet.kafka.disconnect()
    wait_until(lambda: "events" not in fleet.kafka.names(), "the topic to go")
    fleet.run("migrate", partitions=1)
    fleet.emit("new")
    assert [record.value for record in fleet.kafka.wait("dead", 2)] == [b"old", b"new"]


def test_a_fleet_that_saw_nothing_finds_topics_that_have_grown_past_its_positions(scene):
    scene.process.signal(signal.SIGSTOP)
    scene.make_topics_anew()
    scene.emit(50)
    scene.process.signal(signal.SIGCONT)
    scene.wait_delivered()


def test_a_commit_from_the_old_topic_is_not_trusted_and_one_from_the_new_is(scene):
    scene.process.stop()
    kafka = scene.fleet.kafka
    stale = kafka.committed("producer", "events").values()
    scene.make_topics_anew()
    scene.emit(50)
    # Kafka forgets a deleted topic's commits, but a process that outlives it makes them again.
    commits = [TopicPartition(x.topic, x.partition, x.offset, metadata_of(x)) for x in stale]
    request = ConsumerGroupTopicPartitions(kafka.name("producer"), commits)
    kafka.admin.alter_consumer_group_offsets([request])[request.group_id].result()

    def unread():
        shown = json.loads(scene.fleet.run("status", "--json").stdout)
        return shown["groups"][0]["unreadRecords"]

    wait_until(lambda: unread() == 100, lambda: f"status to count 100 unread, not {unread()}")
    process = scene.fleet.start("serve")
    scene.wait_delivered()
    process.stop()
    process = scene.fleet.start("serve")
    scene.emit(1)
    scene.wait_delivered()
    assert scene.arrived() == sorted(scene.emitted)
    assert not process.logs("was made anew")
