"""An emitter's open transaction keeps every later record of its partition from the producer."""

import json

from confluent_kafka import Producer

from support import wait_until
from support.waiting import TIMEOUT


def test_what_waits_behind_it_is_shown_with_its_cause(make_fleet, endpoint):
    fleet = make_fleet(partitions=1)
    serve = fleet.start("serve")
    account = fleet.account()
    webhook = account.webhook(endpoint.url())
    group = fleet.kafka.name("producer")

    def gauges():
        names = ("unread_records", "transaction_blocked_records")
        return [serve.metric(f"hookfleet_{name}", group=group) for name in names]

    identity = {"transactional.id": fleet.prefix, "transaction.timeout.ms": 600_000}
    emitter = Producer({"bootstrap.servers": fleet.brokers} | identity)
    emitter.init_transactions(TIMEOUT)
    emitter.begin_transaction()
    emitter.produce(fleet.kafka.name("events"), json.dumps({"type": "a", "accountId": account.id}))
    assert emitter.flush(TIMEOUT) == 0
    fleet.events(account, 50)

    wait_until(lambda: gauges() == [51, 51], lambda: f"51 records in each gauge: {gauges()}")
    assert serve.metric("hookfleet_transaction_blocked_seconds", group=group) >= 1
    shown = json.loads(fleet.run("status", "--json").stdout)["groups"][0]
    assert (shown["unreadRecords"], shown["transactionBlockedRecords"]) == (51, 51)
    screen = fleet.run("status").stdout
    assert "An emitter's transaction has been open for " in screen
    assert f"keeps 51 records from {group}" in screen

    emitter.abort_transaction(TIMEOUT)
    account.wait_deliveries(webhook, "DELIVERED", 50)
    wait_until(lambda: gauges() == [0, 0], lambda: f"nothing to wait: {gauges()}")
    assert "transaction" not in fleet.run("status").stdout
