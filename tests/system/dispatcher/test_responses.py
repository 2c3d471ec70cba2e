"""Whatever an endpoint answers, the attempt is recorded once, in bounded time."""

import base64
import itertools
import json

import pytest

from support import Gate, Reply, wait_until

ONCE = {"retryDelays": []}
OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"


def endless(start, *piece):
    return itertools.chain([start], itertools.cycle(piece))


def test_a_final_status_line_decides_and_nothing_else_does(shared_fleet, endpoint):
    account = shared_fleet.account()
    block = b"x" * 16384
    # What is sent, and the status or the error that history must show.
    cases = {
        "endless body": (endless(OK + b"\r\n", block, 0.001), 200),
        "endless chunks": (endless(OK + CHUNKED, b"4000\r\n" + block + b"\r\n", 0.001), 200),
        "dripping body": (endless(OK + b"Content-Length: 999\r\n\r\n", b"x", 0.2), 200),
        "dripping error": (endless(b"HTTP/1.1 500 No\r\n\r\n", b"x", 0.2), 500),
        "cut body": (OK + b"Content-Length: 999\r\n\r\nshort", 200),
        "bad chunk": (OK + CHUNKED + b"zz\r\n", 200),
        "bad gzip": (OK + b"Content-Encoding: gzip\r\nContent-Length: 3\r\n\r\nabc", 200),
        "cut headers": (OK + b"X-Cut: ", 200),
        "dripping headers": (endless(OK, b"X-More: 1\r\n", 0.2), 200),
        "endless headers": (endless(OK, b"X-More: " + block + b"\r\n", 0.001), 200),
        "huge header": (OK + b"X-Huge: " + block * 64 + b"\r\n\r\n", 200),
        "hints first": (b"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 410 Gone\r\n\r\n", 410),
        "old version": (b"HTTP/1.0 200\n\nbody", 200),
        "hints only": (b"HTTP/1.1 100 Continue\r\n\r\n", "network"),
        "dripping hints": (endless(b"", b"HTTP/1.1 102 Busy\r\n\r\n", 0.2), "timeout"),
        "dripping status": (endless(b"HTTP/1.1 200 ", b"O", 0.2), "timeout"),
        "upgrade": (b"HTTP/1.1 101 Switching\r\nUpgrade: h2c\r\n\r\nnoise", "network"),
        "unheard of": (b"HTTP/1.1 999 Denied\r\n\r\n", 999),
        "two lengths": (OK + b"Content-Length: -1\r\nContent-Length: x\r\n\r\n", 200),
        "NUL in a header": (OK + b"X-Odd: a\0b\r\n\r\n", 200),
        "a challenge": (b"HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=x\r\n\r\n", 401),
        "not HTTP": (b"220 mail.example ready\r\n", "network"),
        "noise": (bytes(range(256)), "network"),
        "nothing": (b"", "network"),
    }
    routes = {name: endpoint.route(Reply(raw=raw)) for name, (raw, _) in cases.items()}
    webhooks = {name: account.webhook(routes[name].url, timeoutSeconds=3, **ONCE) for name in cases}
    shared_fleet.event(account)

    def outcome(name):
        (delivery,) = wait_until(
            lambda: [d for d in account.deliveries(webhooks[name]) if d["status"] != "PENDING"],
            name,
        )
        (attempt,) = account.delivery(webhooks[name], delivery)["attempts"]
        assert (delivery["status"] == "DELIVERED") == (attempt["httpStatus"] == 200), name
        assert len((attempt["responseSnippet"] or "").encode()) <= 1024, name
        assert len(routes[name].requests) == 1, name
        return attempt["httpStatus"] or attempt["error"]

    assert {name: outcome(name) for name in cases} == {n: case[1] for n, case in cases.items()}
    wait_until(lambda: endpoint.open_connections == 0, "every connection to be given up")


def test_a_snippet_keeps_the_start_of_any_bytes(shared_fleet, endpoint):
    account = shared_fleet.account()
    long = account.webhook(endpoint.route(Reply(body="0123456789" * 500)).url)
    binary = account.webhook(endpoint.route(Reply(body=b"a\0b\xff'c")).url)
    shared_fleet.event(account)
    assert (
        account.wait_delivery(long)["attempts"][0]["responseSnippet"] == ("0123456789" * 500)[:1024]
    )
    assert account.wait_delivery(binary)["attempts"][0]["responseSnippet"] == "a\ufffdb\ufffd'c"


def test_a_kept_connection_that_drops_causes_no_silent_second_post(shared_fleet, endpoint):
    account = shared_fleet.account()
    route = endpoint.route(*[200, Reply(drop=True)] * 3, 200)
    webhook = account.webhook(route.url, **ONCE)
    for _ in range(3):
        account.wait_delivery(webhook, eventId=shared_fleet.event(account))
        failed = account.wait_delivery(webhook, "FAILED", eventId=shared_fleet.event(account))
        assert [attempt["error"] for attempt in failed["attempts"]] == ["network"]
        assert route.requests[-1].connection == route.requests[-2].connection
    assert len(route.requests) == 6


@pytest.mark.parametrize("secure", [False, True])
def test_connections_closed_while_idle_cost_no_attempt(
    shared_fleet, endpoint, tls_endpoint, secure
):
    server = tls_endpoint("valid") if secure else endpoint
    account, gate = shared_fleet.account(), Gate()
    route = server.route(Reply(gate=gate))
    webhooks = [account.webhook(route.url, **ONCE) for _ in range(8)]
    shared_fleet.event(account)
    route.wait(len(webhooks))  # each on a connection of its own
    gate.release()
    wait_until(lambda: route.in_flight == 0, "the answers")
    server.cut()
    server.restore()

    shared_fleet.event(account)
    for webhook in webhooks:
        account.wait_deliveries(webhook, "DELIVERED", 2)
    assert len(route.requests) == 2 * len(webhooks)


def test_requests_are_in_flight_together_and_finish_in_any_order(shared_fleet, endpoint):
    account, gate = shared_fleet.account(), Gate()
    route = endpoint.route(Reply(gate=gate), 200)
    webhook = account.webhook(route.url, timeoutSeconds=60)
    first = shared_fleet.event(account)
    route.wait()
    shared_fleet.events(account, 20)
    assert first not in {d["eventId"] for d in account.wait_deliveries(webhook, "DELIVERED", 20)}
    gate.release()
    assert account.wait_delivery(webhook, eventId=first)["attemptCount"] == 1


def test_credentials_are_sent_but_never_kept_or_logged(shared_fleet, endpoint):
    password, token = "open@sesame-1234", "token-5678-abcdef"
    basic = base64.b64encode(f"ann:{password}".encode()).decode()

    def echo(request):
        sent = request.headers
        return Reply(400, body=f"got {sent['authorization']}, {sent['x-key']} and {password}.")

    account = shared_fleet.account()
    routes = [endpoint.route(echo), endpoint.route(Reply(400, body="x" * 1012 + token))]
    webhooks = [
        account.webhook(
            route.url.replace("//", "//ann:open%40sesame-1234@"),
            headers={"X-Key": token, "User-Agent": "Acme/1"},
        )
        for route in routes
    ]
    shared_fleet.event(account)
    echoed, cut = [account.wait_delivery(webhook, "FAILED") for webhook in webhooks]

    (request,) = routes[0].requests
    assert request.headers["authorization"] == f"Basic {basic}"
    assert [v for n, v in request.header_lines if n.lower() == "user-agent"] == ["Acme/1"]
    assert echoed["attempts"][0]["responseSnippet"].startswith("got ")
    on_topic = b"".join(record.value for record in shared_fleet.kafka.read("results"))
    kept = json.dumps([echoed, cut]) + shared_fleet.processes[0].stderr + on_topic.decode("latin-1")
    for secret in password, basic, token[:12], webhooks[0]["secret"]:
        assert secret not in kept
