"""The harness itself: a fault in it would let other tests pass for the wrong reason."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest

from support import Client, Gate, Reply, wait_until
from support.proxy import Proxy
from support.waiting import TIMEOUT


def test_endpoint_follows_its_script_on_one_connection(endpoint):
    route = endpoint.route(500, Reply(429, {"Retry-After": "3"}, "slow down"), 204)
    client = Client("")
    answers = [client.post(route.url + "?a=1", content=b"\x00\xff") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [500, 429, 204, 204]
    assert (answers[1].headers["retry-after"], answers[1].text) == ("3", "slow down")
    assert {(r.method, r.body, r.connection) for r in route.wait(4)} == {("POST", b"\x00\xff", 1)}


def test_endpoint_hangs_drops_and_sends_raw_bytes(endpoint):
    gate = Gate()
    raw = [b"HTTP/1.1 202 OK\r\n\r\n", 0.01, b"late"]
    route = endpoint.route(Reply(gate=gate), Reply(gate=gate), Reply(drop=True), Reply(raw=raw))
    client = Client("")
    with pytest.raises(httpx.ReadTimeout):
        client.post(route.url, timeout=0.2)
    wait_until(lambda: route.requests and not route.in_flight, "the endpoint to see the client go")
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.post, route.url)
        assert route.wait(2)[1].answered is None
        gate.release()
        assert held.result().status_code == 200
    with pytest.raises(httpx.RemoteProtocolError):
        client.post(route.url)
    assert client.post(route.url).text == "late"


@pytest.mark.parametrize(
    ("kind", "complaint"),
    [("expired", "expired"), ("wrong-name", "mismatch"), ("untrusted", "local issuer")],
)
def test_bad_certificates_are_bad_for_the_stated_reason(tls_endpoint, authority, kind, complaint):
    trust = ssl.create_default_context(cafile=authority.ca_file)
    with httpx.Client(verify=trust, trust_env=False) as client:
        assert client.post(tls_endpoint().url()).status_code == 200
        with pytest.raises(httpx.ConnectError, match=complaint):
            client.post(tls_endpoint(kind).url())


def test_relay_takes_the_database_from_the_fleet_alone(make_fleet):
    fleet = make_fleet(migrate=False)
    relay = fleet.relay_database()
    url = fleet.settings["DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as held:
        relay.cut()
        with pytest.raises(psycopg.OperationalError):
            held.execute("SELECT 1")
    with pytest.raises(psycopg.OperationalError, match="refused"):
        psycopg.connect(url)
    assert fleet.sql("SELECT %s::int AS n", [7]) == [{"n": 7}]
    relay.restore()
    with psycopg.connect(url) as again:
        assert again.execute("SELECT current_database()").fetchone() == (fleet.prefix,)


def test_a_tunnel_that_the_far_side_ends_is_closed_cleanly(endpoint, authority):
    trust = ssl.create_default_context(cafile=authority.ca_file)
    target = f"{endpoint.host}:{endpoint.port}"
    with Proxy(endpoint, tls=authority.server_context()) as proxy:
        plain = socket.create_connection((proxy.host, proxy.port), TIMEOUT)
        with trust.wrap_socket(plain, server_hostname=proxy.host) as tunnel:
            tunnel.sendall(f"CONNECT {target} HTTP/1.1\r\n\r\n".encode())
            assert tunnel.recv(1024).startswith(b"HTTP/1.1 200")
            path = urlsplit(endpoint.route(Reply(drop=True)).url).path
            tunnel.sendall(f"POST {path} HTTP/1.1\r\nContent-Length: 0\r\n\r\n".encode())
            assert tunnel.recv(1024) == b""
        wait_until(lambda: proxy.open_connections == 0, "the proxy to let go of the tunnel")


def test_records_are_read_back_as_written(make_fleet):
    fleet = make_fleet(migrate=False)
    fleet.kafka.create("events", 2)
    fleet.emit(b"\xff", key=b"k", headers={"h": "v"}, partition=1)
    (record,) = fleet.kafka.wait("events")
    assert (record.partition, record.key, record.value) == (1, b"k", b"\xff")
    assert record.headers == {"h": b"v"}
    assert fleet.kafka.lag("producer", "events") == 1


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("echo '==1==ERROR: LeakSanitizer: detected memory leaks' >&2", "sanitizer report"),
        ("echo 'a.c:1:2: runtime error: signed integer overflow' >&2", "sanitizer report"),
        ("exit 0", "exited by itself"),
    ],
)
def test_an_unclean_exit_fails_the_fleet(make_fleet, script, complaint):
    fleet = make_fleet(migrate=False, binary=Path("/bin/sh"))
    child = fleet.start("-c", script, wait=False)
    wait_until(lambda: not child.running, "the script to end")
    with pytest.raises(AssertionError, match=complaint):
        fleet.close()
    fleet.processes.clear()
