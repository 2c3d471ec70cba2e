"""History blames TLS for every way in which a server can refuse it, and for nothing else."""

import os
import socket
import ssl
import struct
from contextlib import ExitStack, suppress

import pytest

from support import Proxy
from support.sockets import SocketServer, read_head

TLS_1_2, TLS_1_3 = ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def after_hello(act):
    return lambda connection: connection.recv(65536) and act(connection)


def alert(number):
    return after_hello(lambda it: it.sendall(b"\x15\x03\x03\x00\x02\x02" + bytes([number])))


def secure(context, act=read_head):
    def serve(connection):
        with context.wrap_socket(connection, server_side=True) as wrapped:
            act(wrapped)

    return serve


def without_alert(context):
    """As Python's asyncio refuses."""

    def serve(connection):
        incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = context.wrap_bio(incoming, outgoing, server_side=True)
        while incoming.write(connection.recv(65536)):
            with suppress(ssl.SSLWantReadError):
                tls.do_handshake()
            connection.sendall(outgoing.read())

    return serve


def garble(wrapped):
    read_head(wrapped)
    os.write(wrapped.fileno(), b"\x17\x03\x03\x00\x20" + bytes(32))
    wrapped.recv(1)


def servers_by_error(authority):
    def context(version=TLS_1_3, client=ssl.CERT_NONE, ciphers="DEFAULT"):
        made = authority.server_context()
        made.maximum_version, made.verify_mode = version, client
        made.load_verify_locations(authority.ca_file)
        made.set_ciphers(ciphers)
        return made

    return {
        "tls": {
            "certificate required, 1.3": secure(context(TLS_1_3, ssl.CERT_REQUIRED)),
            "certificate required, 1.2": secure(context(TLS_1_2, ssl.CERT_REQUIRED)),
            "the same with no alert, 1.3": without_alert(context(TLS_1_3, ssl.CERT_REQUIRED)),
            "the same with no alert, 1.2": without_alert(context(TLS_1_2, ssl.CERT_REQUIRED)),
            "no shared cipher": secure(context(TLS_1_2, ciphers="aRSA")),
            "another version": alert(70),
            "an unknown name": alert(112),
            "closed at the hello": after_hello(socket.socket.close),
            "reset at the hello": after_hello(reset),
            "plain HTTP": after_hello(lambda it: it.sendall(b"HTTP/1.1 400 No\r\n\r\n")),
            "a garbled record": secure(context(), garble),
        },
        "network": {
            "closed after the request": secure(context()),
            "closed politely": secure(context(), lambda it: read_head(it) and it.unwrap()),
            "reset after the request": secure(context(), lambda it: read_head(it) and reset(it)),
            "certificate optional, 1.3": secure(context(TLS_1_3, ssl.CERT_OPTIONAL)),
            "certificate optional, 1.2": secure(context(TLS_1_2, ssl.CERT_OPTIONAL)),
        },
    }


@pytest.fixture(scope="module")
def cases(authority):
    """By name, a server and the error that it must cause."""
    with ExitStack() as cleanup:
        yield {
            name: (cleanup.enter_context(SocketServer(serve)), error)
            for error, named in servers_by_error(authority).items()
            for name, serve in named.items()
        }


def assert_blames(fleet, cases, **members):
    account = fleet.account()
    webhooks = {
        name: account.webhook(server.url("https"), retryDelays=[])
        for name, (server, _) in cases.items()
    }
    fleet.event(account, **members)
    attempts = {
        name: account.wait_delivery(webhook, "FAILED")["attempts"][0]
        for name, webhook in webhooks.items()
    }
    wrong = {name: a for name, a in attempts.items() if a["error"] != cases[name][1]}
    assert not wrong, {name: (a["error"], a["errorDetail"]) for name, a in wrong.items()}
    return attempts


def test_each_refusal_is_blamed_on_its_layer(shared_fleet, cases):
    attempts = assert_blames(shared_fleet, cases)
    assert "certificate required" in attempts["certificate required, 1.3"]["errorDetail"]
    assert "client certificate" in attempts["the same with no alert, 1.3"]["errorDetail"]


def test_so_is_one_that_comes_while_a_large_body_is_being_sent(shared_fleet, cases):
    late = {name: case for name, case in cases.items() if "1.3" in name}
    for _ in range(3):
        assert_blames(shared_fleet, late, data="x" * 900_000)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_and_one_from_beyond_a_proxy(make_fleet, authority, cases, scheme):
    tls = authority.server_context() if scheme == "https" else None
    with Proxy(*(server for server, _ in cases.values()), tls=tls) as proxy:
        fleet = make_fleet(proxy=f"{scheme}://127.0.0.1:{proxy.port}", ca_file=authority.ca_file)
        fleet.start("serve")
        assert_blames(fleet, cases)
