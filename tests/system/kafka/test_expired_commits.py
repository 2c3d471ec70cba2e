"""A group that is away for a week loses its commits, just when its records begin to expire."""

import json

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

from support import wait_until
from support.waiting import TIMEOUT


def expire_commits(fleet, *groups):
    for group in map(fleet.kafka.name, groups):

        def is_gone(group=group):
            try:
                fleet.kafka.admin.delete_consumer_groups([group])[group].result(TIMEOUT)
            except KafkaException as failure:
                return failure.args[0].name() == "GROUP_ID_NOT_FOUND"
            return True

        wait_until(is_gone, f"{group} to be empty")


def expire_records(fleet, topic, below):
    start = TopicPartition(fleet.kafka.name(topic), 0, below)
    fleet.kafka.admin.delete_records([start])[start].result(TIMEOUT)


def test_every_role_resumes_where_it_was_and_counts_what_it_missed(make_fleet, endpoint):
    fleet = make_fleet(partitions=1, retry_delays="200ms")
    serve = fleet.start("serve")
    account, route = fleet.account(), endpoint.route(503, 200)
    webhook = account.webhook(route.url)
    events = fleet.events(account, 20)
    account.wait_deliveries(webhook, "DELIVERED", 20)
    roles = ("producer", "dispatcher", "scheduler", "recorder")

    def come_back(count):
        expire_commits(fleet, *roles)
        process = fleet.start("serve", listen=serve.env["HOOKFLEET_LISTEN"])
        account.wait_deliveries(webhook, "DELIVERED", count)
        lost = {role: process.metric("hookfleet_records_lost_total", role=role) for role in roles}
        process.stop()
        return {role: count for role, count in lost.items() if count}

    serve.stop()
    events += fleet.events(account, 1)
    assert come_back(21) == {}
    assert len(route.requests) == 22

    events += fleet.events(account, 10)[6:]
    expire_records(fleet, "events", 21 + 6)
    assert come_back(25) == {"producer": 6}
    assert sorted(x.headers["webhook-id"] for x in route.requests[1:]) == sorted(events)


def test_a_crash_leaves_a_recent_copy_in_its_stored_form(make_fleet):
    fleet = make_fleet(partitions=1)
    producer = fleet.start("producer")
    fleet.kafka.produce("events", ["unusable"] * 3)
    key = f"{fleet.kafka.name('producer')} {fleet.kafka.name('events')} 0".encode()
    wait_until(
        lambda: any(
            copy.key == key and copy.value.startswith(b"3 1:AwAA,")
            for copy in fleet.kafka.read("positions")
        ),
        "a copy of the commit",
    )
    producer.kill()


def test_records_that_expire_before_a_group_first_runs_are_lost_too(make_fleet):
    fleet = make_fleet(partitions=1)
    fleet.kafka.produce("events", ["unusable"] * 5)
    expire_records(fleet, "events", 3)
    producer = fleet.start("producer")
    fleet.kafka.wait("dead", 2)
    assert producer.metric("hookfleet_records_lost_total") == 3


def test_commits_that_cannot_be_read_yet_are_waited_for_off_the_loop(make_fleet):
    fleet = make_fleet(partitions=1)
    fleet.kafka.produce("events", ["skipped", "read"])
    # Kafka gives out no commit of a group while a transaction holds one.
    servers = {"bootstrap.servers": fleet.brokers}
    group = Consumer(servers | {"group.id": fleet.kafka.name("producer")})
    holder = Producer(servers | {"transactional.id": fleet.prefix})
    holder.init_transactions(TIMEOUT)
    holder.begin_transaction()
    commit = TopicPartition(fleet.kafka.name("events"), 0, 1)
    holder.send_offsets_to_transaction([commit], group.consumer_group_metadata(), TIMEOUT)
    group.close()

    producer = fleet.start("producer", wait=False)
    producer.wait_log("waiting for its positions")
    holder.commit_transaction(TIMEOUT)
    producer.wait_ready()
    assert [record.value for record in fleet.kafka.wait("dead")] == [b"read"]


def test_what_was_replayed_is_remembered_but_not_held_against_a_new_topic(make_fleet):
    fleet = make_fleet(partitions=1)
    origin = {"reason": "test", "origin-topic": fleet.kafka.name("events")}

    def replay():
        return json.loads(fleet.run("dead", "replay", "--json").stdout)["replayed"]

    fleet.kafka.produce("dead", ["old"] * 3, headers=origin)
    assert replay() == 3
    expire_commits(fleet, "replay")
    assert replay() == 0

    dead = fleet.kafka.name("dead")
    fleet.kafka.admin.delete_topics([dead])[dead].result(TIMEOUT)
    wait_until(lambda: "dead" not in fleet.kafka.names(), "the topic to go")
    fleet.run("migrate")
    fleet.kafka.disconnect()
    fleet.kafka.produce("dead", ["new"] * 5, headers=origin)
    assert replay() == 5
    assert replay() == 0
