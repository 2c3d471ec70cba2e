"""Webhooks with `tls`, against nginx."""

import ssl
from collections import defaultdict

import pytest

from support import Authority, Endpoint, Gate, Proxy, Reply, wait_until
from support.gateway import Gateway
from support.oauth import TokenServer

ONCE = {"retryDelays": []}
PROTOCOLS = ["TLSv1.2", "TLSv1.3"]


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """The fleet does not trust it."""
    return Authority(tmp_path_factory.mktemp("private"))


def attempt_of(account, webhook, status):
    return account.wait_delivery(webhook, status)["attempts"][0]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_gateway_that_demands_a_certificate(shared_fleet, authority, private, tmp_path, protocol):
    account = shared_fleet.account()
    with Gateway(tmp_path, authority, private, protocol) as gateway:
        known = account.webhook(gateway.url("/known"), tls=private.client("Ada"))
        stranger = account.webhook(gateway.url(), tls=authority.client("Eve"))
        without = account.webhook(gateway.url())
        shared_fleet.event(account)
        account.wait_delivery(known)
        assert "certificate error" in attempt_of(account, stranger, "FAILED")["responseSnippet"]
        assert "No required SSL" in attempt_of(account, without, "FAILED")["responseSnippet"]
    (seen,) = [each for each in gateway.seen() if each["path"] == "/known"]
    assert (seen["client"], seen["protocol"]) == ("CN=Ada", protocol)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("prefix", ["/keep", "/close"])
def test_nothing_of_one_webhook_serves_another(
    shared_fleet, authority, private, tmp_path, protocol, prefix
):
    """One request at a time, so that each finds the handle, the connection and the session that
    the one before it left. A resumed session would bring its client's name with it."""
    account, ada = shared_fleet.account(), private.client("Ada")
    identities = {"ada": ada, "none": None, "twin": ada, "bob": private.client("Bob")}
    with Gateway(tmp_path, authority, private, protocol, "optional") as gateway:
        webhooks = {
            name: account.webhook(gateway.url(f"{prefix}/{name}"), tls=tls, events=[name])
            for name, tls in identities.items()
        }
        for count, name in enumerate([*identities] * 2, 1):
            shared_fleet.event(account, name)
            gateway.wait(count)
        account.call(
            "PATCH", f"/v1/webhooks/{webhooks['ada']['id']}", {"tls": private.client("Cy")}
        )
        shared_fleet.event(account, "ada")
        seen = gateway.wait(9)
    assert [each["client"] for each in seen] == ["CN=Ada", "-", "CN=Ada", "CN=Bob"] * 2 + ["CN=Cy"]
    assert [each["resumed"] for each in seen[:4]] == ["."] * 4
    users = defaultdict(set)
    for each in seen:
        users[each["connection"]].add(each["path"])
    assert {len(paths) for paths in users.values()} == {1}
    assert len(users) == (5 if prefix == "/keep" else 9)


def test_a_webhooks_roots_are_its_only_ones_and_its_alone(shared_fleet, private, tls_endpoint):
    account, public = shared_fleet.account(), tls_endpoint()
    tls = {"ca": private.ca_file.read_text()}
    with (
        Endpoint(private.server_context()) as inner,
        Endpoint(private.server_context("elsewhere.invalid")) as misnamed,
    ):
        cases = [
            (inner, tls, "DELIVERED"),
            (inner, None, "FAILED"),
            (public, None, "DELIVERED"),
            (public, tls, "FAILED"),
            (misnamed, tls, "FAILED"),
        ]
        for number, (server, own, status) in enumerate(cases):
            webhook = account.webhook(server.url(), tls=own, events=[f"e{number}"], **ONCE)
            shared_fleet.event(account, f"e{number}")
            error = attempt_of(account, webhook, status)["error"]
            assert error == ("tls" if status == "FAILED" else None)


def test_a_token_server_gets_the_certificate_and_may_have_either_roots(
    shared_fleet, authority, private, tmp_path
):
    account = shared_fleet.account()
    tls = private.client("Ada") | {"ca": private.ca_file.read_text()}
    for issuer in (authority, private, Authority(tmp_path)):
        context = issuer.server_context()
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(private.ca_file)
        with Endpoint(context) as tokens, Endpoint(private.server_context()) as inner:
            server = TokenServer(tokens.route())
            webhook = account.webhook(
                inner.route(server.guard).url, tls=tls, auth=server.auth(), events=["x"], **ONCE
            )
            account.call("POST", f"/v1/webhooks/{webhook['id']}/test")
            account.wait_delivery(
                webhook, "DELIVERED" if issuer in (authority, private) else "FAILED"
            )


@pytest.mark.parametrize("trusted", [True, False])
def test_an_https_proxy_is_judged_by_the_fleets_roots(make_fleet, authority, private, trusted):
    with (
        Endpoint(private.server_context()) as inner,
        Proxy(inner, tls=(authority if trusted else private).server_context()) as proxy,
    ):
        fleet = make_fleet(proxy=f"https://127.0.0.1:{proxy.port}", ca_file=authority.ca_file)
        process = fleet.start("serve")
        account = fleet.account()
        webhook = account.webhook(inner.url(), tls={"ca": private.ca_file.read_text()})
        fleet.event(account)
        if trusted:
            account.wait_delivery(webhook)
        else:
            process.wait_log("no tunnel through the proxy")
        assert len(proxy.requests) == trusted


def test_a_slow_endpoint_still_gets_many_requests_at_once(shared_fleet, private):
    account, gate = shared_fleet.account(), Gate()
    with Endpoint(private.server_context()) as inner:
        route = inner.route(Reply(gate=gate))
        webhook = account.webhook(route.url, tls={"ca": private.ca_file.read_text()}, **ONCE)
        shared_fleet.events(account, 30)
        wait_until(lambda: route.in_flight >= 3, "requests side by side")
        gate.release()
        account.wait_deliveries(webhook, "DELIVERED", 30)
    assert len(route.requests) == 30
