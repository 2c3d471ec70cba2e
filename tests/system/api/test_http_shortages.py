"""Every listener when file descriptors or memory run short."""

import http.client
import json
import os
import resource
import select
import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest

from support import free_port, wait_until
from support.history import URL, History
from support.inbox import RECORDING_HANDLER, Inbox, source

MIB = 1 << 20


@pytest.fixture(scope="module")
def inbox(api_fleet):
    api_fleet.sql(RECORDING_HANDLER)
    return Inbox(api_fleet, {"shop": source()})


@pytest.fixture
def clients():
    """Opens connections that have sent this much, and that read next to nothing unasked."""
    with ExitStack() as cleanup:

        def connect(url, sent=b""):
            client = cleanup.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.settimeout(45)
            client.connect(("127.0.0.1", urlsplit(str(url)).port))
            client.sendall(sent)
            return client

        yield connect


def head(line, token=None, length=0):
    authorization = f"Authorization: Bearer {token}\r\n" if token else ""
    return f"{line} HTTP/1.1\r\nHost: x\r\n{authorization}Content-Length: {length}\r\n\r\n".encode()


def answer_of(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, response.read()


def wait_all_read(url):
    """Until the server has taken every byte that was sent to it."""
    port = f":{urlsplit(url).port:04X}"

    def in_transit():
        with open("/proc/net/tcp") as table:
            rows = [line.split() for line in table][1:]
        sending = (row[4].split(":")[0] for row in rows if row[2].endswith(port))
        receiving = (row[4].split(":")[1] for row in rows if row[1].endswith(port))
        return sum(int(queue, 16) for queue in [*sending, *receiving])

    wait_until(lambda: in_transit() == 0, "the server to read what was sent")


@pytest.mark.parametrize("role", ["api", "inbox", "listen"])
def test_listeners_accept_again_after_a_shortage_of_descriptors(api_fleet, clients, role):
    if role == "inbox":
        process = Inbox(api_fleet, {"shop": source(handler={"url": URL})}).process
    else:
        address = f"127.0.0.1:{free_port()}"
        process = api_fleet.start(role, "--listen", address, wait=role == "api", listen=address)
    urls = [process.url] if role == "listen" else [process.url, process.ops.base_url]
    if role == "listen":
        process.wait_log("listening")
    # libmicrohttpd, left to itself, starts again when one of its connections closes.
    idle = [clients(url, head("GET /")) for url in urls]
    for client in idle:
        answer_of(client)

    limits = resource.prlimit(process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    waiting = [clients(url, head("GET /")) for url in urls]
    assert select.select(waiting, [], [], 0.5)[0] == []
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, limits)
    for client in waiting:
        assert answer_of(client)[0] < 500
    assert process.logs("Too many open files")
    process.stop()


@pytest.mark.parametrize("token", [None, "made up", "the admin's"])
def test_stalled_uploads_keep_no_event_out(api_fleet, clients, token):
    admin = api_fleet.admin()
    is_admin = token == "the admin's"
    upload = head("POST /v1/events", admin.token if is_admin else token, MIB) + b" " * (MIB - 1)
    stalled = [clients(api_fleet.api_url, upload) for _ in range(257)]
    wait_all_read(api_fleet.api_url)
    admin.call("POST", "/v1/events", {"type": "a", "accountId": "x", "pad": "x" * 900_000})
    if not is_admin:
        stalled[0].sendall(b" ")
    assert answer_of(stalled[0])[0] == (503 if is_admin else 401)


def test_stalled_uploads_keep_no_webhook_out_of_the_inbox(inbox, clients):
    upload = head("POST /in/shop", length=2 * MIB) + b" " * (2 * MIB - 1)
    stalled = [clients(inbox.url, upload) for _ in range(129)]
    wait_all_read(inbox.url)
    inbox.send("shop", "large", pad="x" * 2_000_000)
    assert answer_of(stalled[0])[0] == 503


def leave_unread(api_fleet, clients, account, path, count):
    """One at a time, so that none is turned away for waiting too long for a worker."""
    readers = []
    for _ in range(count):
        readers.append(clients(api_fleet.api_url, head(f"GET {path}", account.token)))
        assert readers[-1].recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
    return readers


def test_answers_that_are_not_read_are_bounded_and_others_are_served(api_fleet, clients):
    history = History(api_fleet)
    ids = history.add_all("FAILED", list("abcdefghij"), body=os.urandom(MIB // 2).hex().encode())
    path = f"{history.path}/deliveries?include=payload"
    readers = leave_unread(api_fleet, clients, history.account, path, 150)

    assert sorted(history.ids(include="payload")) == sorted(ids)
    held = []
    for reader in reversed(readers):
        with suppress(http.client.IncompleteRead, ConnectionResetError):
            held.append(len(answer_of(reader)[1]))
    assert len(held) > 50 and sum(held) <= 128 * MIB


def test_a_list_of_large_webhooks_is_shorter_while_memory_is_short(api_fleet, clients):
    account = api_fleet.account()
    events = [f"{number:0240}" for number in range(250)]
    ids = [account.webhook(URL, events=events)["id"] for _ in range(100)]
    readers = leave_unread(api_fleet, clients, account, "/v1/webhooks?limit=100", 30)
    pages = [json.loads(answer_of(readers[index])[1])["data"] for index in (-1, 0)]
    assert len(pages[0]) < len(pages[1]) == 100
    assert sorted(webhook["id"] for webhook in account.all_pages("/v1/webhooks")) == sorted(ids)
