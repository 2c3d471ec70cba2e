"""An answer counts however early it comes, and is read no further than it is worth."""

import json
from contextlib import ExitStack

import pytest

from support import wait_until
from support.inbox import Inbox, source
from support.sockets import SocketServer, read_head

LARGE = "x" * 900_000
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
# What an answer starts with, and what it then repeats.
ENDLESS = {
    "an extension": (CHUNKED + b"2\r\nok\r\n1;", b"x" * 65536),
    "a chunk's end": (CHUNKED + b"2\r\nok", b"\r" * 65536),
    "padded chunks": (CHUNKED + b"2\r\nok\r\n", b"1;" + b"x" * 65536 + b"\r\n.\r\n"),
}
ENOUGH = 64 << 20  # far more than sockets hold


@pytest.fixture
def serve(authority):
    """Starts a server for a scheme and a function of the connection, and gives its URL."""
    context = authority.server_context()

    def start(scheme, answer):
        def secure(connection):
            with context.wrap_socket(connection, server_side=True) as wrapped:
                answer(wrapped)

        server = SocketServer(secure if scheme == "https" else answer)
        return cleanup.enter_context(server).url(scheme)

    with ExitStack() as cleanup:
        yield start


def early(status):
    def answer(connection):
        read_head(connection)
        connection.sendall(b"HTTP/1.1 %d Early\r\nContent-Length: 5\r\n\r\nearly" % status)

    return answer


def endless(start, piece, sizes):
    def answer(connection):
        read_head(connection)
        sent = 0
        try:
            connection.sendall(start)
            while sent < ENOUGH:
                connection.sendall(piece)
                sent += len(piece)
        finally:
            sizes.append(sent)

    return answer


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_an_answer_to_the_headers_alone_is_the_outcome(shared_fleet, serve, scheme):
    account, rounds = shared_fleet.account(), 12
    webhooks = {
        status: account.webhook(serve(scheme, early(status)), retryDelays=[], maxConcurrency=1)
        for status in (200, 413)
    }
    shared_fleet.events(account, rounds, data=LARGE)
    query = """SELECT http_status, error_detail, response_snippet FROM hookfleet.attempt_history a
               JOIN hookfleet.delivery_history d ON d.id = a.delivery_id WHERE webhook_id = %s"""
    for status, webhook in webhooks.items():
        attempts = wait_until(
            lambda w=webhook: len(rows := shared_fleet.sql(query, [w["id"]])) == rounds and rows,
            "every attempt",
        )
        assert {tuple(row.values()) for row in attempts} == {(status, None, b"early")}


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_endless_framing_is_given_up(shared_fleet, serve, scheme):
    account, sizes = shared_fleet.account(), []
    webhooks = [account.webhook(serve(scheme, endless(*each, sizes))) for each in ENDLESS.values()]
    shared_fleet.event(account)
    for webhook in webhooks:
        assert account.wait_delivery(webhook)["attempts"][0]["responseSnippet"].startswith("ok")
    wait_until(lambda: len(sizes) == len(ENDLESS), "every connection to end")
    assert max(sizes) < ENOUGH


def test_endless_tls_messages_are_given_up(shared_fleet, authority):
    context = authority.server_context()
    context.num_tickets = 2000

    def answer(connection):
        with context.wrap_socket(connection, server_side=True) as wrapped:
            early(200)(wrapped)

    account = shared_fleet.account()
    with SocketServer(answer) as server:
        webhook = account.webhook(server.url("https"), retryDelays=[])
        shared_fleet.event(account)
        (attempt,) = account.wait_delivery(webhook, "FAILED")["attempts"]
    assert attempt["errorDetail"] == "the answer had no final status line"


def test_the_inbox_goes_by_its_handlers_status_too(fleet, authority, serve):
    sizes, rounds = [], 12
    answers = {
        "taken": ("http", early(200)),
        "taken-tls": ("https", early(200)),
        "refused": ("http", early(413)),
        "endless": ("http", endless(*ENDLESS["an extension"], sizes)),
    }
    sources = {
        name: source(handler={"url": serve(*answer)}, retryDelays=[])
        for name, answer in answers.items()
    }
    inbox = Inbox(fleet, sources, ca_file=authority.ca_file)
    for name in sources:
        for number in range(1 if name == "endless" else rounds):
            inbox.send(name, f"e{number}", json.dumps({"data": LARGE}).encode())
        inbox.settle(name)
    query = "SELECT DISTINCT source, last_error FROM inbox.webhook_events"
    assert {tuple(row.values()) for row in fleet.sql(query)} == {
        ("taken", None),
        ("taken-tls", None),
        ("refused", "the handler answered 413: early"),
        ("endless", None),
    }
    assert wait_until(lambda: sizes, "the connection to end")[0] < ENOUGH


def test_a_large_body_that_is_read_keeps_its_connection(shared_fleet, tls_endpoint, endpoint):
    account, servers = shared_fleet.account(), [endpoint, tls_endpoint("valid")]
    webhooks = [account.webhook(server.url(), maxConcurrency=1) for server in servers]
    shared_fleet.events(account, 3, data=LARGE)
    for webhook in webhooks:
        account.wait_deliveries(webhook, "DELIVERED", 3)
    assert [server.connections for server in servers] == [1, 1]
