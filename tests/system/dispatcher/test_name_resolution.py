"""How a host name leads to an endpoint, in a dispatcher that is set up as a Kubernetes pod is."""

import pytest

from support import Endpoint, NameServer, wait_until
from support.dns import AAAA, A

RIGHT, WRONG = "127.0.0.1", "127.0.0.2"
POD = {
    "LOCALDOMAIN": "home.svc.cluster.test svc.cluster.test cluster.test corp.test lab.test",
    "RES_OPTIONS": "ndots:5",
}


@pytest.fixture(scope="module")
def names():
    with NameServer(ttl=300) as server:
        yield server


@pytest.fixture(scope="module")
def fleet(make_module_fleet, names):
    fleet = make_module_fleet(dns_servers=names.address, allow_networks="127.0.0.0/30")
    fleet.start("serve", env=POD)
    return fleet


@pytest.fixture
def bystander(endpoint):
    """On the same port as `endpoint`, at the address that no request is meant for."""
    with Endpoint(host=WRONG, port=endpoint.port) as server:
        yield server


def outcomes(fleet, endpoint, hosts, **fields):
    """The status or the error of one attempt at each host."""
    account = fleet.account()
    urls = {host: f"http://{host}:{endpoint.port}/" for host in hosts}
    webhooks = {host: account.webhook(url, retryDelays=[], **fields) for host, url in urls.items()}
    fleet.event(account)

    def outcome(webhook):
        (delivery,) = wait_until(
            lambda: [d for d in account.deliveries(webhook) if d["status"] != "PENDING"],
            webhook["url"],
        )
        (attempt,) = account.wait_details(webhook, delivery)["attempts"]
        return attempt["httpStatus"] or attempt["error"]

    return {host: outcome(webhook) for host, webhook in webhooks.items()}


def test_no_search_domain_gets_what_is_meant_for_a_dotted_name(fleet, names, endpoint, bystander):
    expected = {"hooks.two.test": 200, "hooks.three.test": 200, "failing.test": "dns"}
    for host in expected:
        names.set(host, RIGHT)
        names.set(f"{host}.corp.test", WRONG)
    names.fail("hooks.three.test.corp.test")
    names.fail("failing.test")
    assert outcomes(fleet, endpoint, expected) == expected
    assert bystander.connections == 0
    assert {name for name in names.questions if name.startswith("hooks.")} == {
        "hooks.two.test",
        "hooks.three.test",
    }


def test_a_wildcard_in_a_search_domain_does_not_end_a_delivery(fleet, names, endpoint):
    names.set("lapsed.test.corp.test", "127.0.0.9")
    assert outcomes(fleet, endpoint, ["lapsed.test"]) == {"lapsed.test": "dns"}


def test_a_clusters_services_are_found_whatever_the_world_says(fleet, names, endpoint):
    names.set("orders.home.svc.cluster.test", RIGHT)
    names.set("billing.east.corp.test", RIGHT)
    for namespace in "shop", "refused", "dropped":
        names.set(f"orders.{namespace}.svc.cluster.test", RIGHT)
    names.fail("refused")
    names.ignore("dropped")
    hosts = "orders orders.shop orders.shop.svc orders.refused orders.dropped billing.east"
    hosts = [*hosts.split(), "orders.shop.svc.cluster.test.", "localhost"]
    assert outcomes(fleet, endpoint, hosts, timeoutSeconds=5) == dict.fromkeys(hosts, 200)


def test_what_still_works_is_enough(fleet, names, endpoint):
    for host in "no-v6.test", "bad-v6.test", "orders.no-v6.svc.cluster.test", "tools.lab.test":
        names.set(host, RIGHT)
    for host in "no-v4.test", "bad-v4.test":
        names.set(host, f"::ffff:{RIGHT}")
    for zone in "no-v6.test", "no-v6", "no-v6.home.svc.cluster.test", "no-v6.svc.cluster.test":
        names.ignore(zone, only=AAAA)
    names.ignore("no-v4.test", only=A)
    names.fail("bad-v6.test", only=AAAA)
    names.fail("bad-v4.test", only=A)
    names.fail("tools.corp.test")
    names.set("slow.test", RIGHT, delay=2)
    names.set("crowded.test", RIGHT, *(f"127.0.1.{n}" for n in range(40)))
    hosts = "no-v6.test bad-v6.test orders.no-v6 no-v4.test bad-v4.test tools slow.test"
    hosts = [*hosts.split(), "crowded.test"]
    assert outcomes(fleet, endpoint, hosts, timeoutSeconds=5) == dict.fromkeys(hosts, 200)


def test_a_host_is_not_blocked_on_half_an_answer(fleet, names, endpoint):
    names.set("half.test", "::ffff:127.0.0.9")
    names.fail("half.test", only=A)
    assert outcomes(fleet, endpoint, ["half.test"]) == {"half.test": "dns"}


def test_an_alias_expires_by_its_own_ttl(fleet, names, endpoint, bystander):
    names.set("old.test", WRONG)
    names.set("new.test", RIGHT)
    names.alias("moving.test", "old.test", ttl=1)
    assert outcomes(fleet, endpoint, ["moving.test"]) == {"moving.test": 200}
    assert (bystander.connections, endpoint.connections) == (1, 0)
    names.alias("moving.test", "new.test", ttl=1)
    wait_until(
        lambda: outcomes(fleet, endpoint, ["moving.test"]) and endpoint.connections,
        "a request to the new address",
    )


def test_a_dead_name_server_is_soon_passed_over(make_fleet, names, endpoint):
    names.set("second.test", RIGHT)
    with NameServer() as dead:
        dead.ignore("test")
        other = make_fleet(dns_servers=f"{dead.address},{names.address}")
        other.start("serve", env=POD)
        assert outcomes(other, endpoint, ["second.test"], timeoutSeconds=2) == {"second.test": 200}
