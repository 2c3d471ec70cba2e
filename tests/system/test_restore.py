"""The steps in docs/operations.md for restoring PostgreSQL to an earlier time."""

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from support import wait_until
from tools.services.daemon import run


def test_history_is_rebuilt_and_delivery_goes_on(fleet, endpoint, tmp_path):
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
