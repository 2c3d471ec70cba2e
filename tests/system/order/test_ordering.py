"""Ordered delivery, as emitters and endpoints see it."""

import json
import time

import pytest

from support import Gate, Reply, stays, wait_until

FLEET_SETTINGS = {"send_traceparent": "true"}
HOUR = 3600
TRACEPARENT = f"00-{'a' * 32}-{'b' * 16}-01"


def ids(route, status=None):
    return [r.headers["webhook-id"] for r in route.requests if status in (None, r.status)]


def emit(fleet, account, event_id, key=None, **members):
    event = {"id": event_id, "type": "t", "accountId": account.id, **members}
    fleet.emit(json.dumps(event), key=key, partition=0, headers={"traceparent": TRACEPARENT})


def refusing(*event_ids, status=503):
    return lambda request: status if request.headers["webhook-id"] in event_ids else 200


def waits(account, webhook):
    return {x["eventId"]: x["waitingFor"] for x in account.deliveries(webhook, status="PENDING")}


def backlog(account, webhook):
    return account.call("GET", f"/v1/webhooks/{webhook['id']}")["backlog"]


def test_the_first_ordered_webhook_starts_the_second_consumer_and_misses_nothing(
    shared_fleet, endpoint
):
    fleet, route = shared_fleet, endpoint.route(200, 503, 200)
    account, plain = fleet.account(), endpoint.route(200)
    account.webhook(plain.url)
    emit(fleet, account, "early")
    plain.wait(1)
    positions = "SELECT 1 FROM hookfleet.positions WHERE reader = 'order'"
    stays(lambda: not fleet.sql(positions), "no second consumer", 2.5)

    webhook = account.webhook(route.url, ordering="all")
    for number in "1234":
        emit(fleet, account, number, key=number)
    account.wait_deliveries(webhook, "DELIVERED", 4)
    assert (ids(route), route.most_in_flight) == (["1", "2", "2", "3", "4"], 1)
    assert len(plain.wait(5)) == 5
    assert {each.headers["traceparent"] for each in route.requests} == {TRACEPARENT}
    wait_until(lambda: backlog(account, webhook)["count"] == 0, "the line to be gone")


def test_a_failing_head_holds_its_own_line_alone_until_it_is_retried(shared_fleet, endpoint):
    fleet, route = shared_fleet, endpoint.route(refusing("a1", "none1"))
    account = fleet.account()
    webhook = account.webhook(route.url, ordering="key", retryDelays=[HOUR])
    for event_id in "a1", "a2", "none1", "b1", "a3", "none2", "b2":
        emit(fleet, account, event_id, key=None if "none" in event_id else event_id[0])
    account.wait_deliveries(webhook, "DELIVERED", 3)
    held = {"a1": "retry", "a2": "order", "a3": "order", "none1": "retry"}
    wait_until(lambda: waits(account, webhook) == held, "the causes")
    wait_until(lambda: backlog(account, webhook)["waitingFor"] == "order", "the webhook's cause")
    assert sorted(ids(route, 200)) == ["b1", "b2", "none2"]
    status = json.loads(fleet.run("status", "--account", account.id, "--json").stdout)
    assert {x["waitingFor"]: x["count"] for x in status["waiting"]} == {"retry": 2, "order": 2}
    (serve,) = fleet.processes
    wait_until(
        lambda: serve.metric("hookfleet_backlog_deliveries", cause="order") == 4, "the gauge"
    )

    route.script(200)
    wait_until(lambda: sum(x["attemptCount"] for x in account.deliveries(webhook)) == 5, "history")
    assert account.call("POST", f"/v1/webhooks/{webhook['id']}/retry", expect=202)["queued"] == 2
    account.wait_deliveries(webhook, "DELIVERED", 7)
    assert [x for x in ids(route) if x[0] == "a"] == ["a1", "a1", "a2", "a3"]
    assert account.wait_delivery(webhook, "DELIVERED", eventId="a1")["attemptCount"] == 2


@pytest.mark.parametrize("order_key", [None, "{/customer}"])
def test_resends_and_replays_join_the_end_of_their_line(shared_fleet, endpoint, order_key):
    fleet, gate = shared_fleet, Gate()
    account, route = fleet.account(), endpoint.route(410, Reply(gate=gate), 200)
    webhook = account.webhook(route.url, ordering="key", orderKey=order_key, events=["t"])
    path = f"/v1/webhooks/{webhook['id']}"
    for event_id, type in ("missed", "other"), ("1", "t"), ("2", "t"), ("3", "t"):
        emit(fleet, account, event_id, key=event_id if order_key else "k", customer=7, type=type)
    failed = account.wait_delivery(webhook, "FAILED")
    route.wait(2)
    resent = account.call("POST", f"{path}/deliveries/{failed['id']}/resend", expect=201)
    assert resent["waitingFor"] == "order"
    account.call("PATCH", path, {"events": None})
    assert (
        account.call("POST", f"{path}/replay", {"since": "2020-01-01T00:00:00Z"}, expect=202)[
            "queued"
        ]
        == 1
    )
    stays(lambda: len(route.requests) == 2, "the line to wait for its head", 0.3)
    gate.release()
    account.wait_deliveries(webhook, "DELIVERED", 4)
    assert ids(route) == ["1", "2", "3", "1", "missed"]


def test_events_of_one_millisecond_keep_their_order_in_the_log_a_replay_and_a_recovery(
    shared_fleet, endpoint
):
    fleet, account = shared_fleet, shared_fleet.account()
    sent = [str(number) for number in range(120)]
    since = {"since": "2020-01-01T00:00:00Z"}

    def refusing_webhook():
        route = endpoint.route(*[410] * len(sent), 200)
        return route, account.webhook(route.url, ordering="key")

    def sweep(webhook, action):
        path, cursor = f"/v1/webhooks/{webhook['id']}/{action}", {}
        while found := account.call("POST", path, since | cursor, expect=202)["nextCursor"]:
            cursor = {"cursor": found}

    early = refusing_webhook()
    events = [{"id": each, "type": "t", "accountId": account.id, "x": "x" * 3000} for each in sent]
    fleet.kafka.produce("events", events, key="k")
    wait_until(lambda: len(account.all_pages("/v1/events")) == len(sent), "the log")
    logged = account.all_pages("/v1/events")
    assert len({each["createdAt"] for each in logged}) < len(sent)
    assert [each["id"] for each in logged] == sent[::-1]

    late = refusing_webhook()
    sweep(late[1], "replay")
    for route, webhook in early, late:
        account.wait_deliveries(webhook, "FAILED", len(sent))
        sweep(webhook, "recover")
        route.wait(2 * len(sent))
        assert ids(route) == sent + sent


def test_filters_templates_and_disabling_hold_as_for_any_webhook(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route(200)
    template = {"n": "{{/n}}", "twice": "{{/x}}{{/x}}"}
    webhook = account.webhook(
        route.url, ordering="all", filter={"/n": {"gt": 1}}, template=template
    )
    disabled = account.webhook(route.url, ordering="all", enabled=False)
    for number, filler in (1, ""), (2, "x" * 900_000), (3, "x"):
        emit(shared_fleet, account, str(number), n=number, x=filler)
    delivered = account.wait_delivery(webhook, "DELIVERED")
    (request,) = route.requests
    assert json.loads(request.body) == {"n": 3, "twice": "xx"}
    assert account.delivery(webhook, delivered["id"])["payload"].encode() == request.body
    assert [x["reason"] for x in account.deliveries(webhook, status="FAILED")] == ["oversized"]
    assert {x["reason"] for x in account.wait_deliveries(disabled, "SKIPPED", 3)} == {"disabled"}


def test_the_api_and_emit_give_events_their_key(shared_fleet, endpoint):
    fleet, route = shared_fleet, endpoint.route(503, 200)
    account, admin = fleet.account(), fleet.admin()
    webhook = account.webhook(route.url, ordering="key")
    events = [{"id": str(n), "type": "t", "accountId": account.id, "k": "café"} for n in range(30)]
    for event in events[:10]:
        assert (
            admin.post(
                "/v1/events", json=event, headers={"Hookfleet-Key": "café".encode()}
            ).status_code
            == 202
        )
    fleet.run("emit", "--key", "{/k}", stdin=json.dumps(events[10:]))
    account.wait_deliveries(webhook, "DELIVERED", 30)
    assert ids(route) == ["0", *map(str, range(30))]

    for key in "", "k" * 1025:
        refusal = admin.post("/v1/events", json=events[0], headers={"Hookfleet-Key": key})
        assert (refusal.status_code, refusal.json()["field"]) == (400, "Hookfleet-Key")
    lacking = fleet.run("emit", "--check", "--key", "/nope", stdin=json.dumps(events), check=False)
    assert (lacking.returncode, "{/nope}" in lacking.stderr) == (1, True)
    assert fleet.run("emit", "--key", "nope", stdin="{}", check=False).returncode == 2


def test_ordering_is_fixed_and_an_order_key_needs_it(shared_fleet, endpoint):
    account = shared_fleet.account()
    plain, keyed = account.webhook(endpoint.url()), account.webhook(endpoint.url(), ordering="key")
    assert (plain["ordering"], keyed["ordering"], keyed["orderKey"]) == (None, "key", None)
    for webhook, change, status in [
        (plain, {"ordering": "key"}, 409),
        (keyed, {"ordering": None}, 409),
        (keyed, {"ordering": "all"}, 409),
        (keyed, {"ordering": "some"}, 400),
        (plain, {"orderKey": "{/id}"}, 400),
        (keyed, {"orderKey": "id of it"}, 400),
    ]:
        refusal = account.call("PATCH", f"/v1/webhooks/{webhook['id']}", change, expect=status)
        assert [refusal["field"]] == list(change)
    change = {"ordering": "key", "orderKey": "/id"}
    assert account.call("PATCH", f"/v1/webhooks/{keyed['id']}", change)["orderKey"] == "{/id}"


@pytest.mark.parametrize(
    ("method", "body", "reason"),
    [("PATCH", {"enabled": False}, "disabled"), ("DELETE", None, "deleted")],
)
def test_a_long_line_is_skipped_when_its_webhook_goes(shared_fleet, endpoint, method, body, reason):
    fleet, route = shared_fleet, endpoint.route(503)
    account = fleet.account()
    webhook = account.webhook(route.url, ordering="all", retryDelays=[HOUR])
    fleet.events(account, 2100)
    wait_until(lambda: route.requests and backlog(account, webhook)["count"] == 2100, "the line")
    assert account.request(method, f"/v1/webhooks/{webhook['id']}", json=body).is_success
    query = "SELECT count(*) FROM hookfleet.delivery_history WHERE webhook_id = %s AND reason = %s"
    wait_until(lambda: fleet.sql(query, [webhook["id"], reason])[0]["count"] == 2100, "the skips")
    assert not fleet.sql("SELECT 1 FROM hookfleet.line_rows WHERE webhook_id = %s", [webhook["id"]])
    assert len(route.requests) == 1


def test_a_paused_line_waits_expires_from_its_front_and_resumes(shared_fleet, endpoint):
    fleet, route = shared_fleet, endpoint.route(200)
    account = fleet.account()
    webhook = account.webhook(route.url, ordering="all", paused=True)
    for number in "1234":
        emit(fleet, account, number)
    wait_until(lambda: waits(account, webhook) == dict.fromkeys("1234", "pause"), "the pause")
    fleet.sql(
        """WITH rows AS (UPDATE hookfleet.line_rows SET waiting_since = now() - interval '73 h'
                         WHERE webhook_id = %(id)s AND number <= 2),
           heads AS (UPDATE hookfleet.lines SET due_at = now() - interval '73 h'
                     WHERE webhook_id = %(id)s)
        UPDATE hookfleet.line_sets
        SET due_at = now() - interval '73 h', changed_in = pg_current_xact_id()
        WHERE webhook_id = %(id)s""",
        {"id": webhook["id"]},
    )
    expired = account.wait_deliveries(webhook, "FAILED", 2)
    assert {(x["eventId"], x["reason"]) for x in expired} == {("1", "expired"), ("2", "expired")}
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"paused": False})
    account.wait_deliveries(webhook, "DELIVERED", 2)
    assert ids(route) == ["3", "4"]


def test_a_load_that_is_too_large_for_one_batch_keeps_its_order(shared_fleet, endpoint):
    account, routes = shared_fleet.account(), [endpoint.route(200) for _ in range(12)]
    for route in routes:
        account.webhook(route.url, ordering="all")
    for number in "123":
        emit(shared_fleet, account, number, filler="x" * 900_000)
    for route in routes:
        route.wait(3)
        assert ids(route) == ["1", "2", "3"]


def test_a_lease_keeps_others_out_and_a_late_round_changes_nothing(api_fleet):
    webhook = api_fleet.account().webhook("http://127.0.0.1:9/", ordering="all")
    for _ in range(2):
        api_fleet.admin(account=api_fleet.sql("SELECT id FROM hookfleet.accounts")[0]["id"]).call(
            "POST", f"/v1/webhooks/{webhook['id']}/test", expect=201
        )
    (head,) = api_fleet.sql("SELECT delivery_id FROM hookfleet.lines")

    def visit(holder, number, wanted=0, ended=(), lease=HOUR * 1000):
        """How many heads it was handed, and how many deliveries are left; -1 if it was refused."""
        *heads, rest = api_fleet.sql(
            "SELECT left_count FROM hookfleet.serve_lines(%s, md5(%s)::uuid, %s, %s, 1000000,"
            " %s, 1, NULL, NULL, '{}', %s::int8[], %s::uuid[], %s::int[], %s::int8[])",
            [
                webhook["id"],
                holder,
                number,
                lease,
                wanted,
                [0] * len(ended),
                list(ended),
                [1] * len(ended),
                [-1] * len(ended),
            ],
        )
        return len(heads), rest["left_count"]

    step = [head["delivery_id"]]
    assert visit("a", 2, wanted=5) == (1, 2)
    assert visit("b", 1, wanted=5) == (0, -1)
    assert visit("a", 1) == (0, -1)
    assert visit("a", 3, ended=step) == (0, 1)
    assert visit("a", 4, ended=step) == (0, 1)
    assert visit("b", 2, wanted=5, lease=100) == (1, 1)
    wait_until(lambda: visit("a", time.time_ns(), wanted=5) == (1, 1), "the lease to lapse")
