"""The steps that docs/operations.md gives for a restore and for adding partitions."""

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import NewPartitions

from support import wait_until
from tools.services.daemon import run


def test_after_a_restore_history_is_rebuilt_and_delivery_goes_on(fleet, endpoint, tmp_path):
    backup, route = tmp_path / "backup", endpoint.route(200)
    serve = fleet.start("serve")
    account = fleet.account()
    webhook = account.webhook(route.url)
    before = fleet.event(account)
    account.wait_delivery(webhook)
    run(["pg_dump", "--format=custom", "--file", backup, fleet.database_url])

    # Both outrun the backup: a webhook's version, and a webhook that it has never heard of.
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"description": "changed"})
    forgotten = account.webhook(endpoint.route(200).url)
    after = fleet.event(account)
    account.wait_deliveries(webhook, "DELIVERED", 2)
    account.wait_delivery(forgotten)
    serve.stop()
    waiting = fleet.event(account)

    fleet.sql("DROP SCHEMA hookfleet CASCADE")
    run(["pg_restore", "--exit-on-error", "--dbname", fleet.database_url, backup])
    fleet.run("migrate")
    starts = [TopicPartition(fleet.kafka.name("results"), number, 0) for number in range(2)]
    reset = ConsumerGroupTopicPartitions(fleet.kafka.name("recorder"), starts)
    for done in fleet.kafka.admin.alter_consumer_group_offsets([reset]).values():
        done.result()
    fleet.start("serve")

    account.base_url = fleet.api_url
    history = account.wait_deliveries(webhook, "DELIVERED", 3)
    assert {each["eventId"]: each["attemptCount"] for each in history} == dict.fromkeys(
        (before, after, waiting), 1
    )
    assert len(route.requests) == 3
    wait_until(lambda: fleet.kafka.lag("recorder", "results") == 0, "the recorder to finish")


def test_a_running_fleet_takes_up_added_partitions(fleet, endpoint, tmp_path):
    eager = tmp_path / "kafka.properties"
    eager.write_text("topic.metadata.refresh.interval.ms=300\nheartbeat.interval.ms=200\n")
    fleet.start("serve", kafka_config=eager)
    account = fleet.account()
    webhooks = [account.webhook(endpoint.route(503, 200).url) for _ in range(24)]
    events = fleet.events(account, 2)

    wider = [NewPartitions(fleet.kafka.name(topic), 4) for topic in fleet.kafka.names()]
    for done in fleet.kafka.admin.create_partitions(wider).values():
        done.result()
    wait_until(lambda: len(fleet.kafka.ends("events")) == 4, "the broker to learn of them")
    fleet.kafka.disconnect()

    def added_ones_are_used():
        events.append(fleet.event(account))
        account.wait_deliveries(webhooks[0], "DELIVERED", len(events))
        ends = [fleet.kafka.ends(topic) for topic in ("events", "deliveries", "results")]
        return all(each.get(2) or each.get(3) for each in ends)

    wait_until(added_ones_are_used, "records on the added partitions")
    for webhook in webhooks:
        delivered = account.wait_deliveries(webhook, "DELIVERED", len(events))
        assert sorted(each["eventId"] for each in delivered) == sorted(events)
