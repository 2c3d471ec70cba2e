"""The retry table, the waits between attempts, and the four statuses."""

import socket
import time
from datetime import datetime
from email.utils import formatdate
from itertools import pairwise

import pytest
from standardwebhooks import Webhook

from support import Gate, Reply, stays, wait_until

WAITS = {"standard": [0.2, 0.4, 0.6, 0.8, 1.0], "brief": [0.2, 0.4]}
RETRIED = {
    "standard": {403, 404, 408, 425, 429, 500, 502, 503, 504, 599},
    "brief": {500, 502, 503, 504, 599},
}
ALWAYS_FINAL = {301, 302, 304, 307, 308, 400, 401, 402, 405, 409, 410, 413, 422, 499}
SUCCESSES = {200, 201, 202, 204, 299}
LATENESS = 1.0
TRIES = 3
ROUNDING = 0.002  # history is in whole milliseconds


@pytest.fixture
def refusing_port():
    """Ours for the whole test, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def gaps(route):
    """From each answer to the next request, by the endpoint's clock."""
    return [later.time - earlier.answered for earlier, later in pairwise(route.requests)]


def is_late(route, waits):
    """Early is always a fault. Late can be the machine's doing, so a test gets TRIES tries."""
    lateness = [gap - wait for gap, wait in zip(gaps(route), waits, strict=True)]
    assert min(lateness, default=0) >= 0, f"{gaps(route)} should be {waits}"
    return max(lateness, default=0) > LATENESS


def test_every_status_under_both_policies(shared_fleet, endpoint):
    account, elsewhere = shared_fleet.account(), endpoint.route()
    cells = {}
    for policy in WAITS:
        for status in RETRIED["standard"] | ALWAYS_FINAL | SUCCESSES:
            route = endpoint.route(Reply(status, {"Location": elsewhere.url}))
            cells[policy, status] = route, account.webhook(route.url, retryPolicy=policy)
    shared_fleet.event(account)

    for (policy, status), (route, webhook) in cells.items():
        waits = WAITS[policy] if status in RETRIED[policy] else []
        reason = None if status in SUCCESSES else "exhausted" if waits else "refused"
        delivery = account.wait_delivery(webhook, "FAILED" if reason else "DELIVERED")
        cell = f"{status} under {policy}"
        assert (delivery["reason"], delivery["nextAttemptAt"]) == (reason, None), cell
        assert delivery["attemptCount"] == len(route.requests) == len(waits) + 1, cell
        assert all(gap >= wait for gap, wait in zip(gaps(route), waits, strict=True)), cell
        assert {(a["httpStatus"], a["error"]) for a in delivery["attempts"]} == {(status, None)}
    assert elsewhere.requests == []


def test_every_error_under_both_policies(shared_fleet, endpoint, tls_endpoint, refusing_port):
    account = shared_fleet.account()
    bad_tls = [tls_endpoint(kind) for kind in ("expired", "wrong-name", "untrusted")]
    urls = {
        endpoint.route(Reply(gate=Gate())).url: "timeout",
        f"http://unknown.test:{refusing_port}/": "dns",
        f"http://127.0.0.1:{refusing_port}/": "network",
        endpoint.route(Reply(drop=True)).url: "network",
    } | {server.url(): "tls" for server in bad_tls}
    cells = {
        (policy, url): account.webhook(url, retryPolicy=policy, timeoutSeconds=timeout)
        for policy in WAITS
        for url, error in urls.items()
        for timeout in [1 if error == "timeout" else 15]
    }
    shared_fleet.event(account)

    for (policy, url), webhook in cells.items():
        delivery = account.wait_delivery(webhook, "FAILED")
        attempts = sorted(delivery["attempts"], key=lambda attempt: attempt["number"])
        assert delivery["reason"] == "exhausted"
        assert [a["number"] for a in attempts] == list(range(1, len(WAITS[policy]) + 2))
        assert {(a["error"], a["httpStatus"]) for a in attempts} == {(urls[url], None)}, url
        assert all(attempt["errorDetail"] for attempt in attempts)
        if urls[url] == "timeout":
            assert min(attempt["durationMs"] for attempt in attempts) >= 990
        for (earlier, later), wait in zip(pairwise(attempts), WAITS[policy], strict=True):
            ended = seconds(earlier["startedAt"]) + earlier["durationMs"] / 1000
            assert seconds(later["startedAt"]) - ended >= wait - ROUNDING
    assert [server.requests for server in bad_tls] == [[], [], []]


def test_an_idle_fleet_keeps_each_kind_of_wait(shared_fleet, endpoint):
    def asking(retry_after):
        return [Reply(429, {"Retry-After": retry_after}), 200]

    def late_ones(cases):
        account = shared_fleet.account()
        routes = [endpoint.route(*steps) for _, steps, _ in cases]
        hooks = [account.webhook(r.url, **case[0]) for r, case in zip(routes, cases, strict=True)]
        shared_fleet.event(account)
        for route, (_, _, waits) in zip(routes, cases, strict=True):
            route.wait(len(waits) + 1)
        for webhook, (_, steps, _) in zip(hooks, cases, strict=True):
            account.wait_delivery(webhook, "DELIVERED" if steps[-1] == 200 else "FAILED")
        return [case for r, case in zip(routes, cases, strict=True) if is_late(r, case[2])]

    honouring = {"honorRetryAfter": True}
    cases = [
        ({}, [503], WAITS["standard"]),
        ({}, [Reply(503, delay=0.7), 200], [0.2]),
        (
            {"retryDelays": ["250ms", "2600ms", "1ms"], "retryPolicy": "brief"},
            [503],
            [0.4, 2.6, 0.2],
        ),
        ({"retryDelays": []}, [503], []),
        (honouring, asking("1"), [1.0]),
        (honouring, asking("86400"), [1.0]),
        (honouring, asking(formatdate(time.time() + 3600, usegmt=True)), [1.0]),
        (honouring, asking("soon"), [0.2]),
        (honouring | {"retryDelays": ["2s"]}, asking("1"), [2.0]),
    ]
    for _ in range(TRIES):
        if not (cases := late_ones(cases)):
            break
    assert cases == []


def test_the_real_schedule_waits_ten_seconds_and_then_a_minute(make_fleet, endpoint):
    fleet = make_fleet(retry_delays=None)
    fleet.start("serve")
    for _ in range(TRIES):
        account = fleet.account()
        route = endpoint.route(Reply(503, {"Retry-After": "3600"}))  # not honoured unless asked for
        webhook = account.webhook(route.url)
        fleet.event(account)
        first, second = route.wait(2)
        if not is_late(route, [10]):
            break
    assert not is_late(route, [10]), gaps(route)
    assert (second.body, second.headers["webhook-id"]) == (first.body, first.headers["webhook-id"])
    assert int(second.headers["webhook-timestamp"]) >= int(first.headers["webhook-timestamp"]) + 10
    Webhook(webhook["secret"]).verify(second.body, second.headers)

    (pending,) = wait_until(
        lambda: [d for d in account.deliveries(webhook) if d["attemptCount"] == 2], "attempt 2"
    )
    assert (pending["status"], pending["reason"]) == ("PENDING", None)
    due = seconds(pending["nextAttemptAt"])
    (last,) = [a for a in account.delivery(webhook, pending)["attempts"] if a["number"] == 2]
    assert due >= second.answered + 60 - ROUNDING
    assert due <= seconds(last["startedAt"]) + last["durationMs"] / 1000 + 60 + LATENESS


def test_a_retry_is_skipped_or_held_if_its_webhook_has_changed(shared_fleet, endpoint):
    account, gate = shared_fleet.account(), Gate()
    routes = [endpoint.route(Reply(503, gate=gate), 200) for _ in range(3)]
    fields = {"retryDelays": ["1200ms"], "timeoutSeconds": 60}
    disabled, deleted, paused = [account.webhook(route.url, **fields) for route in routes]
    shared_fleet.event(account)
    for route in routes:
        route.wait()
    assert account.wait_delivery(paused, "PENDING")["attemptCount"] == 0

    account.call("PATCH", f"/v1/webhooks/{disabled['id']}", {"enabled": False})
    account.call("DELETE", f"/v1/webhooks/{deleted['id']}")
    account.call("PATCH", f"/v1/webhooks/{paused['id']}", {"paused": True})
    # Once the dispatcher knows a later webhook, it has read those changes too.
    marker = endpoint.route()
    account.call("POST", f"/v1/webhooks/{account.webhook(marker.url)['id']}/test")
    marker.wait()
    gate.release()
    for webhook, reason in (disabled, "disabled"), (deleted, "deleted"):
        skipped = account.wait_delivery(webhook, "SKIPPED")
        assert (skipped["reason"], skipped["attemptCount"]) == (reason, 1)
    stays(lambda: all(len(route.requests) == 1 for route in routes), "no second attempt")
    account.wait_delivery(paused, "PENDING")

    account.call("PATCH", f"/v1/webhooks/{paused['id']}", {"paused": False})
    assert account.wait_delivery(paused)["attemptCount"] == 2
