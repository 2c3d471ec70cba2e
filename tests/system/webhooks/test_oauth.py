"""Webhooks with `auth`, against an authorization server built on oauthlib."""

import json
import time
from dataclasses import replace
from urllib.parse import parse_qs

import pytest

from support import Endpoint, Gate, Reply, wait_until
from support.oauth import CLIENT_SECRET, TokenServer

ONCE = {"retryDelays": []}


def protected(endpoint, **options):
    server = TokenServer(endpoint.route(), **options)
    return server, endpoint.route(server.guard)


def tokens_sent(route):
    return [request.headers["authorization"].removeprefix("Bearer ") for request in route.requests]


def test_a_thousand_waiting_deliveries_ask_for_one_token(shared_fleet, endpoint):
    account, gate = shared_fleet.account(), Gate()
    server, route = protected(endpoint)
    server.route.script(lambda request: replace(server.issue(request), gate=gate))
    auth = server.auth(scope="hooks:write read", audience="https://api.test/?a=b")
    webhook = account.webhook(route.url, auth=auth, timeoutSeconds=60)
    shared_fleet.events(account, 1000)
    account.wait_deliveries(webhook, "PENDING", 1000)
    gate.release()
    route.wait(1000)

    # Nor does a change to another field cost a token.
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"description": "changed"})
    shared_fleet.event(account)
    route.wait(1001)
    (asked,) = server.route.requests
    assert set(tokens_sent(route)) == set(server.tokens)
    assert server.scopes == ["hooks:write", "read"]
    assert parse_qs(asked.body.decode())["audience"] == [auth["audience"]]
    assert b"secret" not in asked.body


@pytest.mark.parametrize(("login", "requests"), [("header", 2), ("form", 3)])
def test_a_401_gets_a_fresh_token_and_one_more_try(shared_fleet, endpoint, login, requests):
    account = shared_fleet.account()
    server, route = protected(endpoint, login=login)
    webhook = account.webhook(route.url, auth=server.auth(), **ONCE)
    shared_fleet.event(account)
    account.wait_delivery(webhook)
    server.tokens.clear()
    shared_fleet.events(account, 20)
    delivered = account.wait_deliveries(webhook, "DELIVERED", 21)
    assert {each["attemptCount"] for each in delivered} == {1}
    assert len(server.route.requests) == requests

    route.requests.clear()
    route.script(lambda request: Reply(401, body=f"bad: {request.headers['authorization']}"))
    shared_fleet.event(account)
    (attempt,) = account.wait_delivery(webhook, "FAILED")["attempts"]
    assert tokens_sent(route) == server.tokens
    assert (attempt["httpStatus"], attempt["responseSnippet"]) == (401, "bad: Bearer " + "*" * 30)


def test_a_token_is_renewed_before_it_expires(shared_fleet, endpoint):
    account = shared_fleet.account()
    server, route = protected(endpoint, expires_in=1)
    account.webhook(route.url, auth=server.auth())

    def is_renewed():
        shared_fleet.event(account)
        return len(set(tokens_sent(route))) > 1

    wait_until(is_renewed, "a second token")
    assert time.time() - server.route.requests[0].time > 0.5
    assert {request.status for request in route.requests} <= {200, None}


def test_two_webhooks_share_no_token(shared_fleet, endpoint):
    account = shared_fleet.account()
    server, route = protected(endpoint)
    others = [endpoint.route(), endpoint.route()]
    account.webhook(route.url, auth=server.auth())
    account.webhook(route.url, auth=server.auth())
    account.webhook(others[0].url, auth=server.auth())
    account.webhook(others[1].url)
    shared_fleet.events(account, 5)
    route.wait(10), others[0].wait(5)
    assert len(set(tokens_sent(route))) == 2
    assert len(set(tokens_sent(route) + tokens_sent(others[0]))) == 3
    assert not any("authorization" in request.headers for request in others[1].wait(5))


def test_a_token_servers_failure_is_retried_and_holds_up_nobody(shared_fleet, endpoint):
    account = shared_fleet.account()
    failures = {
        "it answered 503": Reply(503, body=f"down, {CLIENT_SECRET}"),
        "it answered 404": 404,
        "it answered 302": Reply(302, {"Location": endpoint.url("/elsewhere")}),
        "its answer is not a JSON object": Reply(body="access_token=0123456789"),
        "printable ASCII": Reply(body=json.dumps({"access_token": "0123456789\r\nX-A: b"})),
        "not Bearer": Reply(body='{"access_token": "0123456789", "token_type": "mac"}'),
        "timed out": Reply(gate=Gate()),
    }
    webhooks = {}
    for cause, step in failures.items():
        server, route = protected(endpoint)
        server.route.script(step, server.issue)
        options = {"auth": server.auth(), "timeoutSeconds": 2, "retryPolicy": "brief"}
        webhooks[cause] = account.webhook(route.url, **options)
    neighbour = endpoint.route()
    account.webhook(neighbour.url)
    shared_fleet.event(account)
    for cause, webhook in webhooks.items():
        delivery = account.wait_delivery(webhook)
        first = delivery["attempts"][0]
        assert (first["error"], first["httpStatus"], delivery["attemptCount"]) == ("token", None, 2)
        assert first["errorDetail"].startswith("no token from the token server: ")
        assert cause in first["errorDetail"]
        assert "0123456789" not in json.dumps(first)
    assert neighbour.requests[0].time < server.route.requests[0].time + 2
    assert not endpoint.route(path="/elsewhere").requests


def test_a_wrong_secret_is_named_in_history(shared_fleet, endpoint):
    account = shared_fleet.account()
    server, route = protected(endpoint)
    webhook = account.webhook(route.url, auth=server.auth(clientSecret="wrong"), **ONCE)
    shared_fleet.event(account)
    failed = account.wait_delivery(webhook, "FAILED")
    assert (failed["reason"], len(server.route.requests), route.requests) == ("exhausted", 2, [])
    assert "invalid_client" in failed["attempts"][0]["responseSnippet"]


def test_the_guard_and_a_stop_apply_to_token_requests(make_fleet, endpoint):
    fleet = make_fleet(allow_networks="127.0.0.1/32")
    process = fleet.start("serve")
    account = fleet.account()
    with Endpoint(host="127.0.0.2") as private:
        webhook = account.webhook(endpoint.url(), auth=TokenServer(private.route()).auth())
        fleet.event(account)
        (attempt,) = account.wait_delivery(webhook, "FAILED")["attempts"]
        assert (attempt["error"], private.connections) == ("blocked", 0)

    server, route = protected(endpoint)
    server.route.script(lambda request: replace(server.issue(request), delay=0.5))
    account.webhook(route.url, auth=server.auth())
    fleet.event(account)
    server.route.wait()
    process.stop()
    assert [request.status for request in route.requests] == [200]
    assert server.tokens[0] not in process.stderr
