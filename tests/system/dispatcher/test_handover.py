"""What a dispatcher leaves to the next owner of its partitions."""

import base64
import re
import signal
import time

import pytest

from support import Gate, Reply, stays, wait_until


@pytest.fixture(scope="module")
def fleet(make_module_fleet):
    """Has every role but the dispatcher."""
    fleet = make_module_fleet(retry_delays="200ms,1s")
    roles = ("api", "producer", "scheduler", "recorder")
    for process in [fleet.start(role, wait=False) for role in roles]:
        process.wait_ready()
    return fleet


@pytest.fixture
def dispatcher(fleet):
    return fleet.start("dispatcher")


@pytest.fixture(autouse=True)
def stop_dispatchers(fleet):
    yield
    for process in fleet.processes:
        if process.role == "dispatcher" and process.running:
            process.stop()


def event_ids(route):
    return sorted(request.headers["webhook-id"] for request in route.requests)


def assert_each_came_once(account, webhook, route, events):
    delivered = account.wait_deliveries(webhook, "DELIVERED", len(events))
    assert {delivery["attemptCount"] for delivery in delivered} == {1}
    assert event_ids(route) == sorted(events)


def test_sigterm_finishes_what_is_in_flight_and_starts_no_more(fleet, dispatcher, endpoint):
    account, gate = fleet.account(), Gate()
    route = endpoint.route(Reply(gate=gate))
    webhook = account.webhook(route.url, maxConcurrency=2, timeoutSeconds=60)
    events = fleet.events(account, 20)
    route.wait(2)

    dispatcher.signal(signal.SIGTERM)
    wait_until(lambda: "stopping" in dispatcher.ops.get("/readyz").text, "the signal")
    signalled = time.monotonic()
    wait_until(
        lambda: time.monotonic() - signalled > dispatcher.metric("hookfleet_role_silence_seconds"),
        "the loop's next tick, which acts on it",
    )
    stays(lambda: dispatcher.running and route.in_flight == 2, "it waits for its requests", 0.3)
    gate.release()
    assert dispatcher.wait() == 0
    assert len(route.requests) == 2

    fleet.start("dispatcher")
    assert_each_came_once(account, webhook, route, events)


def test_a_revoked_partition_is_drained_before_it_moves(fleet, dispatcher, endpoint):
    account, gate = fleet.account(), Gate()
    # So many that both partitions have some.
    routes = [endpoint.route(Reply(gate=gate)) for _ in range(24)]
    webhooks = [account.webhook(one.url, maxConcurrency=1, timeoutSeconds=60) for one in routes]
    events = fleet.events(account, 3)
    for route in routes:
        route.wait()

    rebalances = dispatcher.metric("hookfleet_rebalances_total")
    newcomer = fleet.start("dispatcher", wait=False)
    wait_until(lambda: dispatcher.metric("hookfleet_rebalances_total") > rebalances, "a revocation")
    stays(lambda: not newcomer.logs("took"), "the partition stays while requests are open", 0.5)
    gate.release()
    newcomer.wait_log("took")
    for webhook, route in zip(webhooks, routes, strict=True):
        assert_each_came_once(account, webhook, route, events)
        assert route.most_in_flight == 1


def checkpoints(fleet):
    """The bytes of each (common/kafka/reading/checkpoint.h) whose base64 ends in padding."""
    for part in fleet.kafka.committed("dispatcher", "deliveries").values():
        # confluent-kafka reads on past the end of the metadata, up to some zero byte.
        try:
            text = (part.metadata or "").encode()
        except UnicodeDecodeError as error:
            text = error.object
        if found := re.match(rb"1:([\w+/]+)=", text):
            yield base64.b64decode(found[1] + b"==")


def test_a_crash_repeats_only_what_was_unfinished(fleet, endpoint):
    dispatcher = fleet.start("dispatcher")
    account = fleet.account()
    route = endpoint.route(Reply(gate=Gate()), 200)
    webhook = account.webhook(route.url, timeoutSeconds=60)
    hung = fleet.event(account)
    route.wait()
    behind = fleet.events(account, 50)
    account.wait_deliveries(webhook, "DELIVERED", 50)

    # The mark is 51 past the offset, nothing is read beyond it, and only the first is unfinished.
    wait_until(
        lambda: any(each.endswith(bytes([51, 0, 0])) for each in checkpoints(fleet)),
        "the last commit",
    )
    assert fleet.kafka.lag("dispatcher", "deliveries") == 51
    dispatcher.kill()

    fleet.start("dispatcher")
    wait_until(lambda: fleet.kafka.lag("dispatcher", "deliveries") == 0, "the partition's end")
    assert event_ids(route) == sorted([hung, hung, *behind])


def test_a_fenced_consumer_exits_and_says_why(make_fleet, tmp_path):
    fleet = make_fleet()  # of its own, since a static member stays in its group
    (tmp_path / "kafka").write_text("group.instance.id=twin\n")
    first = fleet.start("dispatcher", kafka_config=tmp_path / "kafka")
    first.wait_log("took ")
    fleet.start("dispatcher", kafka_config=tmp_path / "kafka")
    assert first.wait() == 1
    assert first.logs("fenced", level="error")


def test_a_dispatcher_that_lost_its_partitions_copies_nothing_back(fleet, endpoint, tmp_path):
    (tmp_path / "kafka").write_text("session.timeout.ms=6000\n")
    frozen = fleet.start("dispatcher", kafka_config=tmp_path / "kafka")
    account, gate = fleet.account(), Gate()
    route = endpoint.route(Reply(gate=gate))
    webhook = account.webhook(route.url, maxConcurrency=1, timeoutSeconds=60)
    fleet.events(account, 5)
    account.wait_deliveries(webhook, "PENDING", 5)
    route.wait()
    ends = fleet.kafka.ends("deliveries")

    frozen.signal(signal.SIGSTOP)
    group = fleet.kafka.name("dispatcher")
    describe = fleet.kafka.admin.describe_consumer_groups
    wait_until(lambda: not describe([group])[group].result().members, "the session to time out")
    frozen.signal(signal.SIGCONT)
    frozen.wait_log("without a last commit")
    gate.release()
    account.wait_deliveries(webhook, "DELIVERED", 5)
    wait_until(lambda: fleet.kafka.lag("dispatcher", "deliveries") == 0, "the partition's end")
    frozen.stop()
    assert fleet.kafka.ends("deliveries") == ends


def test_a_wrong_secret_key_spends_no_attempt(fleet, endpoint):
    account, route = fleet.account(), endpoint.route()
    webhook = account.webhook(route.url, retryDelays=[])
    misled = fleet.start("dispatcher", secret_key="A" * 43 + "=")
    events = fleet.events(account, 3)
    wait_until(lambda: misled.metric("hookfleet_deferrals_total", cause="fault") == 3, "parking")
    waits = "SELECT count, waiting_for, waiting_detail FROM hookfleet.backlog_list"
    (backlog,) = wait_until(lambda: fleet.sql(waits + " WHERE count = 3"), "the backlog")
    assert backlog["waiting_for"] == "fleet" and "SECRET_KEY" in backlog["waiting_detail"]
    assert "SECRET_KEY" in misled.wait_log("no attempt spent")["msg"]
    misled.stop()
    assert not route.requests

    dispatcher = fleet.start("dispatcher")
    assert_each_came_once(account, webhook, route, events)
    dispatcher.stop()
