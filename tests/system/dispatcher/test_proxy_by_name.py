"""With PROXY_RESOLVES, names go to the proxy, and addresses still pass the guard."""

from support import Endpoint, Proxy

ALLOWED = "127.0.0.2"


def test_the_proxy_gets_names_and_only_allowed_addresses(make_fleet, names, authority, endpoint):
    with (
        Endpoint(authority.server_context("secure.test")) as secure,
        Endpoint(host=ALLOWED) as listed,
        Proxy(listed, endpoint) as proxy,
    ):
        proxy.allow("plain.test", endpoint)
        proxy.allow("secure.test", secure)
        fleet = make_fleet(
            proxy=f"http://127.0.0.1:{proxy.port}",
            proxy_resolves="true",
            allow_networks=ALLOWED,
            ca_file=authority.ca_file,
            dns_servers=names.address,
            max_sockets=1,  # so that one handle serves names and addresses in turn
        )
        fleet.start("serve")
        account = fleet.account()

        def add(*urls):
            return [account.webhook(url, retryDelays=[]) for url in urls]

        reached = add(
            listed.url(),
            f"http://plain.test:{endpoint.port}/",
            f"https://secure.test:{secure.port}/",
        )
        blocked = add(*(f"http://{host}:{endpoint.port}/" for host in ("127.0.0.1", "0x7f.1")))
        (refused,) = add(f"http://stranger.test:{endpoint.port}/")
        fleet.events(account, 2)

        for webhook in reached:
            account.wait_deliveries(webhook, "DELIVERED", 2)
        for webhook in blocked:
            assert account.wait_delivery(webhook, "FAILED")["reason"] == "blocked"
        (attempt,) = account.wait_delivery(refused, "FAILED")["attempts"]

    assert attempt["error"] == "network"
    assert "proxy" in attempt["errorDetail"] and "502" in attempt["errorDetail"]
    asked = {lines[0].split()[1].partition(":")[0] for lines in proxy.requests}
    assert asked == {ALLOWED, "plain.test", "secure.test", "stranger.test"}
    assert [request.headers["host"] for request in endpoint.requests] == [
        f"plain.test:{endpoint.port}"
    ] * 2
    assert names.questions == []
