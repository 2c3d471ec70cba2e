"""Many events for many webhooks."""

from support import stays, wait_until

WEBHOOKS, EVENTS = 1000, 250


def test_a_burst_is_routed_only_as_fast_as_kafka_takes_it(fleet, endpoint):
    fleet.start("api")
    account = fleet.account()
    account.webhook(endpoint.route().url, enabled=False)
    fleet.sql(
        "INSERT INTO hookfleet.webhooks (id, account_id, url, secrets, enabled)"
        " SELECT gen_random_uuid(), account_id, url, secrets, enabled"
        " FROM hookfleet.webhooks, generate_series(2, %s)",
        [WEBHOOKS],
    )
    event = {"type": "test.event", "accountId": account.id}
    fleet.kafka.produce("events", [event] * EVENTS, partition=0)
    results = fleet.kafka.name("results")
    fleet.kafka.admin.delete_topics([results])[results].result()
    wait_until(lambda: "results" not in fleet.kafka.names(), "the topic to go")
    producer = fleet.start("producer")

    def routed():
        return producer.metric("hookfleet_deliveries_routed_total")

    wait_until(routed, "routing to begin")
    stays(lambda: routed() < WEBHOOKS * EVENTS, "the rest of the burst waits", 2)
    fleet.run("migrate")
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the burst to be committed")
    assert routed() == WEBHOOKS * EVENTS
