"""Deliveries that are parked: how they rest, what ends them, and what moves them."""

import signal

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from support import Gate, Reply, stays, wait_until

FLEET_SETTINGS = {"retry_delays": "200ms,1s,1h"}


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


def change(account, webhook, **fields):
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", fields)


def event_ids(route):
    return sorted(request.headers["webhook-id"] for request in route.requests)


def wait_backlog(fleet, webhook, count, waiting_for=None):
    """Also holds the summary to the rows."""
    query = """SELECT count(*) AS rows, coalesce(min(count), 0) AS count,
               min(waiting_for::text) AS why
        FROM hookfleet.backlog LEFT JOIN hookfleet.backlog_list USING (webhook_id)
        WHERE webhook_id = %s"""
    wanted = {"rows": count, "count": count, "why": waiting_for}
    wait_until(
        lambda: fleet.sql(query, [webhook["id"]]) == [wanted],
        lambda: f"{wanted}; it is {fleet.sql(query, [webhook['id']])}",
    )


def test_a_backlog_rests_says_why_and_moves_when_it_can(shared_fleet, account, endpoint):
    route, serve, kafka = endpoint.route(), shared_fleet.processes[0], shared_fleet.kafka
    webhook = account.webhook(route.url, paused=True, ratePerSecond=0.001)
    events = shared_fleet.events(account, 200)
    wait_backlog(shared_fleet, webhook, 200, "pause")
    account.wait_deliveries(webhook, "PENDING", 200)

    def gauges(cause, released_cause):
        size = serve.metric("hookfleet_backlog_deliveries", cause=cause)
        return size, serve.metric("hookfleet_deferred_deliveries", cause=released_cause)

    wait_until(lambda: gauges("pause", "paused") == (200, 200), "the gauges")
    topics = [name for name in kafka.names() if name != "positions"]
    ends = list(map(kafka.ends, topics))
    age = "hookfleet_backlog_oldest_seconds"
    then = serve.metric(age, cause="pause")
    wait_until(lambda: serve.metric(age, cause="pause") > then + 1.5, "longer than a retry's hop")
    assert list(map(kafka.ends, topics)) == ends

    change(account, webhook, paused=False)
    wait_backlog(shared_fleet, webhook, 199, "rate")
    wait_until(lambda: gauges("rate", "rate") == (199, 199), "the gauges")
    assert gauges("pause", "paused") == (0, 0)

    change(account, webhook, ratePerSecond=None)
    delivered = account.wait_deliveries(webhook, "DELIVERED", 200)
    wait_backlog(shared_fleet, webhook, 0)
    assert {delivery["attemptCount"] for delivery in delivered} == {1}
    assert event_ids(route) == sorted(events)
    assert serve.metric("hookfleet_deferred_attempt_delay_seconds_count") >= 200
    wait_until(lambda: gauges("rate", "rate") == (0, 0), "the gauges")


@pytest.mark.parametrize("reason", ["disabled", "deleted"])
def test_a_backlog_ends_with_its_webhook(shared_fleet, account, endpoint, reason):
    route, other = endpoint.route(503), shared_fleet.account()
    webhook = account.webhook(route.url, retryDelays=[3600])
    bystander = other.webhook(endpoint.route(503).url, retryDelays=[3600])
    for owner, each in (account, webhook), (other, bystander):
        shared_fleet.event(owner)
        wait_until(
            lambda o=owner, w=each: o.wait_delivery(w, "PENDING")["attemptCount"], "a waiting retry"
        )
    change(account, webhook, paused=True)
    wait_until(
        lambda: shared_fleet.event(account) and shared_fleet.sql("SELECT 1 FROM hookfleet.backlog"),
        "the pause",
    )
    shared_fleet.events(account, 30)
    wait_until(lambda: len(shared_fleet.sql("SELECT 1 FROM hookfleet.backlog")) > 30, "the backlog")

    if reason == "disabled":
        change(account, webhook, enabled=False)
    else:
        account.call("DELETE", f"/v1/webhooks/{webhook['id']}")
    wait_backlog(shared_fleet, webhook, 0)

    def outcomes():
        return {(x["attemptCount"], x["status"], x["reason"]) for x in account.deliveries(webhook)}

    retry = (1, "SKIPPED", reason) if reason == "deleted" else (1, "PENDING", None)
    wait_until(lambda: outcomes() == {(0, "SKIPPED", reason), retry}, outcomes)
    assert [x["status"] for x in other.deliveries(bystander)] == ["PENDING"]


def test_a_retry_is_dropped_only_if_it_was_claimed(shared_fleet, account, endpoint):
    gate = Gate()
    route = endpoint.route(Reply(503, gate=gate), Reply(503, gate=gate), 200)
    webhook = account.webhook(route.url, retryDelays=[2], timeoutSeconds=60)
    shared_fleet.events(account, 2)
    route.wait(2)
    claimed, free = account.wait_deliveries(webhook, "PENDING", 2)
    shared_fleet.sql("INSERT INTO hookfleet.retry_claims VALUES (%s, 1, now())", [claimed["id"]])
    stamp = "UPDATE hookfleet.webhooks SET retried_version = version + 1 WHERE id = %s"
    shared_fleet.sql(stamp, [webhook["id"]])
    gate.release()

    assert account.wait_delivery(webhook, "DELIVERED")["id"] == free["id"]
    stays(lambda: len(route.requests) == 3, "the claimed attempt is left to its claim", 1)
    wait_backlog(shared_fleet, webhook, 0)


def test_what_is_unusable_goes_to_the_dead_topic(shared_fleet, account, endpoint):
    route = endpoint.route()
    webhook = account.webhook(route.url, paused=True)
    shared_fleet.kafka.produce("parked", [b"\xff\xfe junk"])
    shared_fleet.sql(
        "INSERT INTO hookfleet.backlog (webhook_id, delivery_id, attempts, record)"
        " VALUES (%s, gen_random_uuid(), 0, 'a bad row')",
        [webhook["id"]],
    )
    event = shared_fleet.event(account)
    wait_backlog(shared_fleet, webhook, 2, "pause")
    change(account, webhook, paused=False)
    dead = shared_fleet.kafka.wait("dead", 2)
    assert {record.value for record in dead} == {b"\xff\xfe junk", b"a bad row"}
    wait_backlog(shared_fleet, webhook, 0)
    assert event_ids(route) == [event]


def test_restarts_and_an_outage_repeat_nothing(fleet, endpoint):
    database = fleet.relay_database()
    roles = ("api", "producer", "scheduler", "recorder", "dispatcher")
    *_, recorder, dispatcher = (fleet.start(role, wait=False) for role in roles)
    for process in fleet.processes:
        process.wait_ready()
    account, gate = fleet.account(), Gate()
    route, neighbour = endpoint.route(200, 200, Reply(gate=gate)), endpoint.route(503, 200)
    webhook = account.webhook(route.url, events=["held"], paused=True, maxConcurrency=1)
    account.webhook(neighbour.url, events=["free"])
    events = fleet.events(account, 20, "held")
    wait_backlog(fleet, webhook, 20, "pause")

    # Parking needs no database, and neither do a neighbour's delivery and its retry.
    database.cut()
    dispatcher.wait_log("the backlog waits")
    events += fleet.events(account, 20, "held")
    fleet.event(account, "free")
    neighbour.wait(2)
    wait_until(lambda: dispatcher.metric("hookfleet_deferrals_total", cause="paused") == 40, "it")
    database.restore()
    wait_backlog(fleet, webhook, 40, "pause")

    # A dispatcher that stops deletes the rows that it has finished, and leaves the others.
    change(account, webhook, paused=False)
    route.wait(3)
    dispatcher.signal(signal.SIGTERM)
    wait_until(lambda: "stopping" in dispatcher.ops.get("/readyz").text, "the signal")
    gate.release()
    assert dispatcher.wait() == 0
    assert len(fleet.sql("SELECT 1 FROM hookfleet.backlog")) == 40 - len(route.requests)
    fleet.start("dispatcher")
    wait_backlog(fleet, webhook, 0)

    # The group's commits count for nothing, or finished rows would come back.
    recorder.stop()
    starts = [TopicPartition(fleet.kafka.name("parked"), number, 0) for number in range(2)]
    reset = ConsumerGroupTopicPartitions(fleet.kafka.name("backlog"), starts)
    for done in fleet.kafka.admin.alter_consumer_group_offsets([reset]).values():
        done.result()
    change(account, webhook, paused=True)
    fleet.start("recorder")
    wait_until(lambda: fleet.kafka.lag("backlog", "parked") == 0, "the recorder's commit")
    wait_backlog(fleet, webhook, 0)
    assert event_ids(route) == sorted(events)
