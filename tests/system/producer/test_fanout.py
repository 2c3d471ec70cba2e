"""Many events for many webhooks."""

from support import stays, wait_until

WEBHOOKS, EVENTS = 1000, 250


def account_with_many_webhooks(fleet, endpoint, **fields):
    account = fleet.account()
    account.webhook(endpoint.route().url, **fields)
    fleet.sql(
        "INSERT INTO hookfleet.webhooks (id, account_id, url, secrets, enabled)"
        " SELECT gen_random_uuid(), account_id, url, secrets, enabled"
        " FROM hookfleet.webhooks, generate_series(2, %s)",
        [WEBHOOKS],
    )
    return account


def test_a_small_account_passes_a_large_fan_out_and_a_stop_repeats_nothing(fleet, endpoint):
    fleet.start("api")
    large, small = account_with_many_webhooks(fleet, endpoint), fleet.account()
    webhook = small.webhook(endpoint.route().url)
    events = [{"type": "test.event", "accountId": each.id} for each in [large] * 20 + [small]]
    fleet.kafka.produce("events", events, partition=0)
    producer = fleet.start("producer")
    wait_until(lambda: sum(fleet.kafka.ends("deliveries").values()), "routing to begin")
    producer.stop()
    fleet.start("producer")
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "every event to be committed")

    records = fleet.kafka.read("deliveries")
    assert len(records) == 20 * WEBHOOKS + 1
    [passed] = [each for each in records if each.key == webhook["id"].encode()]
    assert passed.offset < fleet.kafka.ends("deliveries")[passed.partition] / 3


def test_a_burst_is_routed_only_as_fast_as_kafka_takes_it(fleet, endpoint):
    fleet.start("api")
    account = account_with_many_webhooks(fleet, endpoint, enabled=False)
    event = {"type": "test.event", "accountId": account.id}
    fleet.kafka.produce("events", [event] * EVENTS, partition=0)
    results = fleet.kafka.name("results")
    fleet.kafka.admin.delete_topics([results])[results].result()
    wait_until(lambda: "results" not in fleet.kafka.names(), "the topic to go")
    producer = fleet.start("producer", wait=False)  # it is not ready without that topic
    producer.wait_log("took ")

    def routed():
        return producer.metric("hookfleet_deliveries_routed_total")

    wait_until(routed, "routing to begin")
    stays(lambda: routed() < WEBHOOKS * EVENTS, "the rest of the burst waits", 2)
    fleet.run("migrate")
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the burst to be committed")
    assert routed() == WEBHOOKS * EVENTS
