"""Answers and events that are as large, slow or broken as they can be."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from support import Endpoint, Reply

from .run import ROLES, Run

TIMEOUT_SECONDS = 2
LATE_MS = 500
_OK = b"HTTP/1.1 200 OK\r\n"
_CHUNKED = _OK + b"Transfer-Encoding: chunked\r\n\r\n"

Pieces = Iterable[bytes | float]


def _endless(first: bytes, *again: bytes | float) -> Callable[[random.Random], Pieces]:
    return lambda _: itertools.chain([first], itertools.cycle(again))


def _mangled(chooser: random.Random) -> Pieces:
    answer = bytearray(_CHUNKED + b"5\r\nhello\r\n0\r\nTrailer: yes\r\n\r\n")
    for _ in range(chooser.randint(1, 4)):
        at = chooser.randrange(len(answer))
        answer[at : at + chooser.randint(0, 3)] = chooser.randbytes(chooser.randint(0, 3))
    return [bytes(answer)]


ANSWERS: dict[str, Callable[[random.Random], Pieces]] = {
    "silence": lambda _: [2.0 * TIMEOUT_SECONDS],
    "endless body": _endless(_OK + b"\r\n", b"x" * 65536),
    "endless chunks": _endless(_CHUNKED, b"1\r\nx\r\n" * 4096),
    "endless chunk extension": _endless(_CHUNKED + b"1;", b"x" * 65536),
    "endless trailers": _endless(_CHUNKED + b"0\r\n", b"A: b\r\n" * 4096),
    "endless headers": _endless(_OK, b"A: b\r\n" * 4096),
    "endless header": _endless(_OK + b"A: ", b"b" * 65536),
    "endless folded header": _endless(_OK + b"A: b\r\n", b" c\r\n" * 4096),
    "endless status line": _endless(b"HTTP/1.1 200 ", b"O" * 65536),
    "endless 100s": _endless(b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 1024),
    "dripping headers": _endless(_OK, b"A: b\r\n", 0.1),
    "dripping body": _endless(_OK + b"Content-Length: 99999\r\n\r\n", b"x", 0.1),
    "huge length": lambda _: [_OK + b"Content-Length: 99999999999999999999999\r\n\r\nx"],
    "switching protocols": _endless(
        b"HTTP/1.1 101 Switching\r\nUpgrade: h2c\r\n\r\n", b"\0" * 4096
    ),
    "nothing": lambda _: [b""],
    "noise": lambda chooser: [chooser.randbytes(chooser.randint(1, 100_000))],
    "noisy body": lambda chooser: [b"HTTP/1.1 400 \xff\r\n\r\n\0" + chooser.randbytes(2000)],
    "mangled": _mangled,
}


def responses(run: Run) -> None:
    """answers that are endless, slow or malformed"""
    each = run.size(8, 30)
    run.open()
    endpoint = run.cleanup.enter_context(Endpoint())
    routes = [
        endpoint.route(lambda _, answer=answer: Reply(raw=answer(run.random)))
        for answer in ANSWERS.values()
    ]
    audience = run.audience(
        len(routes), lambda hook: routes[hook].url, timeoutSeconds=TIMEOUT_SECONDS, retryDelays=[]
    )
    run.emitter.burst([audience], each)
    run.settle()

    query = """SELECT event_id, duration_ms, octet_length(response_snippet) AS kept
               FROM hookfleet.deliveries JOIN hookfleet.attempts ON delivery_id = id
               WHERE webhook_id = %s AND (http_status IS NOT NULL OR error IS NOT NULL)"""
    everything = []
    for name, route, webhook in zip(ANSWERS, routes, run.webhooks, strict=True):
        attempts = run.fleet.sql(query, [webhook])
        recorded = Counter(attempt["event_id"] for attempt in attempts)
        seen = Counter(request.headers["webhook-id"] for request in route.requests)
        if len(recorded) != each or recorded.total() != each or seen - recorded:
            run.require(False, f"{name}: {seen.total()} requests, {recorded.total()} recorded")
        everything += attempts
    kept = max(attempt["kept"] or 0 for attempt in everything)
    run.require(
        kept <= 1024, f"{len(everything):,} attempts recorded, with up to {kept} bytes each"
    )
    longest = max(attempt["duration_ms"] for attempt in everything)
    figure = f"longest attempt: {longest} ms, with a timeout of {TIMEOUT_SECONDS} s"
    run.measure(longest <= 1000 * TIMEOUT_SECONDS + LATE_MS, figure)
    run.measure_memory("dispatcher")


def fanout(run: Run) -> None:
    """1 MiB events go to many webhooks each, and a tenth of them fail at first"""
    run.open()
    audience = run.audience(run.size(100, 1000), partial(run.sink(16).url, "flaky"))
    run.emitter.burst([audience], run.size(2, 3), size=1 << 20)
    run.check()
    run.measure_memory(*ROLES)
