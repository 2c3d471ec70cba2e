"""The API under bad requests, slow clients and an absent database."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from support import free_port, wait_until
from support.history import URL, History

EVENT = {"type": "a", "accountId": "x"}


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=45)


@pytest.fixture(scope="module", autouse=True)
def stalled(api_fleet):
    """Begun first and judged last, so that its deadline passes while the other tests run."""
    with connect(api_fleet.start("api").url) as client:
        client.sendall(b"POST /v1/events HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
        yield client


def test_a_bad_body_is_refused_with_its_cause(api_fleet):
    history = History(api_fleet)
    for body, status, cause in [
        (b'{"data": NaN}', 400, "not valid JSON"),
        (b"{'data': 1}", 400, "not valid JSON"),
        (b'{"data": 1} {}', 400, "not valid JSON"),
        (b'{"data": 1, "data": 2}', 400, '"data" is given twice'),
        (b'{"data\\u0000x": 1}', 400, "NUL"),
        ('{"data": "é"}'.encode("latin-1"), 400, "UTF-8"),
        (b"[]", 400, "object"),
        (b'{"data":' + b"[" * 32 + b"]" * 32 + b"}", 400, "32 deep"),
        (b"[" * 30000 + b"]" * 30000, 400, "32 deep"),
        (b"{}" + b" " * 65535, 413, "65536"),
        (b" " * (4 << 20), 413, "limit"),
    ]:
        problem = history.account.call("POST", f"{history.path}/test", content=body, expect=status)
        assert problem["status"] == status and cause in problem["detail"]
    assert history.ids() == []
    for body in b'\xef\xbb\xbf{"data": 1}\r\n', b'{"data":' + b"[" * 31 + b"1" + b"]" * 31 + b"}":
        history.account.call("POST", f"{history.path}/test", content=body, expect=201)


def test_large_heads_and_announced_bodies_are_refused_at_once(api_fleet):
    for head, status in [
        (b"GET /v1/session HTTP/1.1\r\nHost: x\r\nX: " + b"x" * 33000, b"431"),
        (b"POST /v1/events HTTP/1.1\r\nHost: x\r\nContent-Length: 1048577", b"413"),
    ]:
        with connect(api_fleet.api_url) as client:
            client.sendall(head + b"\r\n\r\n")
            assert client.recv(100).split()[1] == status


def test_unknown_routes_and_methods(api_fleet):
    admin = api_fleet.admin()
    for path in (
        "/v1/nothing",
        "/v1/accounts/",
        "/v1/accounts/%zz",
        "/v1/accounts/%00",
        "/v1/accounts/%ff",
    ):
        admin.call("GET", path, expect=404)
    response = admin.put("/v1/accounts")
    assert (response.status_code, response.headers["allow"]) == (405, "POST, GET")


def test_slow_clients_hold_up_nobody_even_past_the_limit_on_connections(api_fleet):
    account = api_fleet.account()
    head = f"POST /v1/webhooks HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {account.token}\r\n"
    with ExitStack() as slow:
        clients = []
        for number in range(2100):
            clients.append(slow.enter_context(connect(api_fleet.api_url)))
            clients[-1].sendall((head + "Content-Length: 9\r\n\r\n{" * (number % 2)).encode())
        api_fleet.client(account.token).call("POST", "/v1/webhooks", {"url": URL}, expect=201)
        assert re.match(rb"HTTP/1.1 (408|503) ", clients[0].recv(100))


def test_without_postgresql_the_answer_is_503_and_the_api_recovers(fleet):
    relay = fleet.relay_database()
    api = fleet.start("api")
    account, admin = fleet.account(), fleet.admin()

    for outage, requests in (relay.cut, 3), (relay.freeze, 30):
        outage()
        with ThreadPoolExecutor(requests) as pool:
            waiting = [pool.submit(account.get, "/v1/webhooks") for _ in range(requests)]
            admin.call("POST", "/v1/events", EVENT, expect=202)
        for response in (each.result() for each in waiting):
            assert (response.status_code, response.headers["retry-after"]) == (503, "1")
            assert "127.0.0.1" not in response.text
        wait_until(lambda: "PostgreSQL" in api.ops.get("/readyz").text, "/readyz to say why")
        assert api.ops.get("/healthz").status_code == 200
        relay.restore()
        account.webhook(URL)
        wait_until(lambda: api.ops.get("/readyz").text == "ok\n", "it to lack nothing")


def test_it_waits_for_the_schema_and_stops_cleanly_while_waiting(make_fleet):
    fleet = make_fleet(migrate=False)
    nowhere = f"127.0.0.1:{free_port()}"
    patient = fleet.start("api", wait=False)
    lonely = fleet.start(
        "api", wait=False, kafka_brokers=nowhere, database_url=f"postgresql://{nowhere}/none"
    )
    lonely.wait_log("waiting for PostgreSQL")
    lonely.stop()
    patient.wait_log("hookfleet migrate")
    fleet.admin().call("GET", "/v1/accounts", expect=503)
    fleet.run("migrate")
    patient.wait_ready()
    fleet.account()


def test_metrics_name_routes_and_no_customer(api_fleet):
    history = History(api_fleet)
    history.deliveries()
    history.account.get(f"/v1/{history.account.id}")
    text = api_fleet.processes[0].ops.get("/metrics").text
    labels = 'method="GET",route="/v1/webhooks/{webhookId}/deliveries"'
    assert f'hookfleet_api_requests_total{{{labels},status="200"}} ' in text
    assert f"hookfleet_api_request_duration_seconds_count{{{labels}}} " in text
    assert history.id not in text and history.account.id not in text


def test_a_request_that_stalls_is_ended_with_408(stalled):
    assert stalled.recv(100).startswith(b"HTTP/1.1 408 ")
