"""Where requests may go: the guard, names, trusted roots and the proxy.

Every URL and every DNS answer here leads to a server of the test's own, on loopback. The guard's
whole table is a unit test."""

import base64
from contextlib import contextmanager
from datetime import datetime

import pytest

from support import Endpoint, Proxy, Reply, stays, wait_until

ALLOWED = "127.0.0.2"
ONCE = {"retryDelays": []}


@pytest.fixture(scope="module")
def fleet(make_module_fleet, names):
    """All but a dispatcher. Its API accepts any loopback URL, so only the dispatcher guards."""
    fleet = make_module_fleet(dns_servers=names.address)
    for role in "api", "producer", "scheduler", "recorder":
        fleet.start(role, wait=False)
    for process in fleet.processes:
        process.wait_ready()
    return fleet


@contextmanager
def dispatcher(fleet, **settings):
    process = fleet.start("dispatcher", **{"allow_networks": ALLOWED} | settings)
    try:
        yield process
    finally:
        process.stop()


@pytest.fixture
def allowed(endpoint):
    """On the same port as `endpoint`, whose address is not exempt."""
    with Endpoint(host=ALLOWED, port=endpoint.port) as server:
        yield server


def assert_blocked(account, webhook):
    delivery = account.wait_delivery(webhook, "FAILED")
    assert delivery["reason"] == "blocked", webhook["url"]
    assert [attempt["error"] for attempt in delivery["attempts"]] == ["blocked"]


def test_by_default_no_spelling_or_name_reaches_loopback(fleet, names, endpoint):
    names.set("inside.test", "127.0.0.1")
    names.set("mapped.test", "::ffff:127.0.0.1")
    hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 [::ffff:7f00:1] inside.test mapped.test"
    account = fleet.account()
    webhooks = [account.webhook(f"http://{host}:{endpoint.port}/") for host in hosts.split()]
    with dispatcher(fleet, allow_networks=None):
        fleet.event(account)
        for webhook in webhooks:
            assert_blocked(account, webhook)
    assert endpoint.connections == 0


def outcome(account, webhook, event_id):
    def ended():
        found = account.deliveries(webhook, eventId=event_id)
        return [delivery for delivery in found if delivery["status"] != "PENDING"]

    return account.delivery(webhook, wait_until(ended, "an outcome")[0])


def test_the_address_that_is_connected_to_is_the_one_judged(fleet, names, endpoint, allowed):
    names.set("mixed.test", "127.0.0.1", ALLOWED)
    names.set("moving.test", ALLOWED)
    account, other = fleet.account(), fleet.account()
    route = allowed.route(Reply(headers={"Connection": "close"}))
    moving = account.webhook(route.url.replace(ALLOWED, "moving.test"))
    mixed = other.webhook(f"http://mixed.test:{allowed.port}/")
    redirecting = other.webhook(allowed.route(Reply(307, {"Location": endpoint.url()})).url)

    with Proxy(endpoint, allowed) as proxy:
        variables = dict.fromkeys(["http_proxy", "ALL_PROXY"], f"http://127.0.0.1:{proxy.port}")
        with dispatcher(fleet, env=variables):
            assert outcome(account, moving, fleet.event(account))["status"] == "DELIVERED"
            names.set("moving.test", "127.0.0.1")
            fleet.event(other)
            other.wait_delivery(mixed)
            assert other.wait_delivery(redirecting, "FAILED")["reason"] == "refused"
            wait_until(
                lambda: outcome(account, moving, fleet.event(account))["reason"] == "blocked",
                "the new address to be seen and refused",
            )
    assert endpoint.connections == proxy.connections == 0
    assert route.requests[0].headers["host"] == f"moving.test:{allowed.port}"


def test_hosts_that_share_a_port_each_reach_their_own_address(fleet, names, endpoint, allowed):
    account = fleet.account()
    addresses = {endpoint: "127.0.0.1", allowed: ALLOWED}
    hosts = {
        server: [f"h{n}.at{at[-1]}.test" for n in range(40)] for server, at in addresses.items()
    }
    for server, address in addresses.items():
        for host in hosts[server]:
            names.set(host, address)
            account.webhook(f"http://{host}:{server.port}/own")
    with dispatcher(fleet, allow_networks="127.0.0.0/30") as process:
        for _ in range(3):
            fleet.event(account)
        for server in addresses:
            seen = [each.headers["host"] for each in server.route(path="/own").wait(120)]
            assert sorted(seen) == sorted(f"{host}:{server.port}" for host in hosts[server] * 3)
        assert not process.logs("put off")


def test_a_kept_connection_does_not_outlive_its_address(fleet, names, endpoint, allowed):
    names.set("failover.test", ALLOWED)
    account = fleet.account()
    webhook = account.webhook(f"http://failover.test:{allowed.port}/")
    with dispatcher(fleet, allow_networks="127.0.0.0/30"):
        for _ in range(2):
            assert outcome(account, webhook, fleet.event(account))["status"] == "DELIVERED"
        assert allowed.connections == 1
        names.set("failover.test", "127.0.0.1")
        wait_until(
            lambda: outcome(account, webhook, fleet.event(account)) and endpoint.connections,
            "a request to the new address",
        )


def test_a_name_server_that_never_answers_holds_up_no_other_name(fleet, names, allowed):
    names.ignore("silent.test")
    names.set("prompt.test", ALLOWED)
    account, other = fleet.account(), fleet.account()
    hanging = [
        other.webhook(f"http://{n}.silent.test:{allowed.port}/", timeoutSeconds=8, **ONCE)
        for n in range(3)
    ]
    account.webhook(f"http://prompt.test:{allowed.port}/prompt")
    with dispatcher(fleet):
        fleet.event(other)
        wait_until(lambda: "0.silent.test" in names.questions, "the lookup that hangs")
        fleet.event(account)
        (request,) = allowed.route(path="/prompt").wait()
        for webhook in hanging:
            (attempt,) = other.wait_delivery(webhook, "FAILED")["attempts"]
            started = datetime.fromisoformat(attempt["startedAt"]).timestamp()
            assert attempt["error"] == "dns"
            assert request.time < started + attempt["durationMs"] / 1000


def test_a_private_authority_is_trusted_only_through_ca_file(fleet, names, authority):
    names.set("secure.test", ALLOWED)
    account = fleet.account()
    with Endpoint(authority.server_context("secure.test"), host=ALLOWED) as server:
        by_name = account.webhook(f"https://secure.test:{server.port}/", **ONCE)
        by_address = account.webhook(server.url(), **ONCE)
        with dispatcher(fleet):
            fleet.event(account)
            for webhook in by_name, by_address:
                assert account.wait_delivery(webhook, "FAILED")["attempts"][0]["error"] == "tls"
        with dispatcher(fleet, ca_file=authority.ca_file):
            event_id = fleet.event(account)
            account.wait_delivery(by_name)
            failed = account.wait_delivery(by_address, "FAILED", eventId=event_id)
            assert failed["attempts"][0]["error"] == "tls"
        assert len(server.requests) == 1


def test_a_proxy_tunnels_to_the_judged_address_and_its_faults_cost_no_attempt(
    fleet, names, authority, endpoint, allowed
):
    names.set("tunnelled.test", ALLOWED)
    names.set("inside.test", "127.0.0.1")
    account = fleet.account()
    with (
        Endpoint(authority.server_context("tunnelled.test"), host=ALLOWED) as secure,
        Proxy(allowed, secure, endpoint) as proxy,
        dispatcher(
            fleet,
            proxy=f"http://fleet:sesame@127.0.0.1:{proxy.port}",
            ca_file=authority.ca_file,
            env={"no_proxy": "*"},
        ) as process,
    ):
        urls = f"http://tunnelled.test:{allowed.port}/", f"https://tunnelled.test:{secure.port}/"
        webhooks = [account.webhook(url, **ONCE) for url in urls]
        inside = account.webhook(f"http://inside.test:{endpoint.port}/")

        proxy.cut()
        fleet.event(account)
        assert_blocked(account, inside)
        process.wait_log("proxy", level="warn")
        proxy.refusal = 407
        proxy.restore()
        wait_until(lambda: len(proxy.requests) >= 2, "the proxy to be tried again")
        stays(lambda: allowed.connections == secure.connections == 0, "no way round", 0.3)
        proxy.refusal = None
        for webhook in webhooks:
            assert len(account.wait_delivery(webhook)["attempts"]) == 1

    targets = {f"CONNECT {ALLOWED}:{server.port} HTTP/1.1" for server in (allowed, secure)}
    assert {lines[0] for lines in proxy.requests} == targets
    credentials = f"Proxy-Authorization: Basic {base64.b64encode(b'fleet:sesame').decode()}"
    assert all(credentials in lines for lines in proxy.requests)
    assert not any("webhook-" in line for lines in proxy.requests for line in lines)
    for server in allowed, secure:
        (request,) = server.requests
        assert request.headers["host"] == f"tunnelled.test:{server.port}"
        assert "proxy-authorization" not in request.headers
    assert endpoint.connections == 0
    assert "sesame" not in process.stderr


def test_what_fails_beyond_an_https_proxy_is_the_endpoints_fault(fleet, authority, allowed):
    account = fleet.account()
    with (
        Endpoint(host=ALLOWED) as unreachable,
        Endpoint(authority.server_context(ALLOWED, expired=True), host=ALLOWED) as expired,
        Proxy(allowed, expired, tls=authority.server_context()) as proxy,
        dispatcher(fleet, proxy=f"https://127.0.0.1:{proxy.port}", ca_file=authority.ca_file),
    ):
        expected = {
            allowed.url(): (200, None),
            allowed.route(Reply(drop=True)).url: (None, "network"),
            unreachable.url(): (None, "network"),
            expired.url(): (None, "tls"),
        }
        webhooks = {url: account.webhook(url, **ONCE) for url in expected}
        event_id = fleet.event(account)
        for url, webhook in webhooks.items():
            (attempt,) = outcome(account, webhook, event_id)["attempts"]
            assert (attempt["httpStatus"], attempt["error"]) == expected[url], url
