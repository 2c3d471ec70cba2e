"""A customer's endpoint: an HTTP/1.1 server that records requests and answers from a script."""

import asyncio
import itertools
import json
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .background import BackgroundServer
from .waiting import TIMEOUT, wait_until


@dataclass
class Request:
    method: str
    target: str  # the path with its query
    header_lines: list[tuple[str, str]]  # as sent: in order, with case and repeats
    body: bytes
    time: float  # Unix seconds, when the last byte had arrived
    connection: int
    answered: float | None = None  # Unix seconds, just before the reply was written
    status: int | None = None  # of the reply, once written

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def headers(self) -> dict[str, str]:
        """By lower-case name."""
        return {name.lower(): value for name, value in self.header_lines}

    def json(self) -> Any:
        return json.loads(self.body)


class Gate(threading.Event):
    """Holds replies back until release()."""

    release = threading.Event.set


@dataclass
class Reply:
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | str = b""
    delay: float = 0  # seconds before answering
    gate: Gate | None = None  # hang until it is released, or the client gives up
    drop: bool = False  # close the connection instead of answering
    # Send this instead and close: bytes, or a series of bytes and pauses in seconds.
    raw: bytes | Iterable[bytes | float] | None = None

    def encode(self) -> bytes:
        body = self.body.encode() if isinstance(self.body, str) else self.body
        headers = {"Content-Length": len(body), **self.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {self.status} Scripted\r\n{lines}\r\n".encode() + body


Step = int | Reply | Callable[[Request], int | Reply]


class Route:
    """One path of an endpoint, with its script and what it has received."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.requests: list[Request] = []
        self.in_flight = 0
        self.most_in_flight = 0
        self._steps: list[Step] = [200]

    def script(self, *steps: Step) -> None:
        """Each request from now on takes the next step; the last step repeats."""
        self._steps = list(steps)

    def wait(self, count: int = 1, timeout: float = TIMEOUT) -> list[Request]:
        """Returns all requests so far, once there are at least `count`."""
        __tracebackhide__ = True
        wait_until(
            lambda: len(self.requests) >= count,
            lambda: f"{count} requests at {self.url}; {len(self.requests)} came",
            timeout,
        )
        return list(self.requests)

    def reply_to(self, request: Request) -> Reply:
        steps = self._steps
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        self.requests.append(request)
        reply = step(request) if callable(step) else step
        return Reply(reply) if isinstance(reply, int) else reply


class Endpoint(BackgroundServer):
    """A path without a script answers 200. `tls` comes from Authority.server_context()."""

    def __init__(
        self, tls: ssl.SSLContext | None = None, host: str = "127.0.0.1", port: int | None = None
    ) -> None:
        self.requests: list[Request] = []
        self._routes: dict[str, Route] = {}
        self._numbers = itertools.count(1)
        super().__init__(host, port, tls)

    def url(self, path: str = "/") -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self._tls else 'http'}://{host}:{self.port}{path}"

    def route(self, *steps: Step, path: str | None = None) -> Route:
        """The route at `path`, or at a new path; any steps become its script."""
        path = path or f"/hook/{next(self._numbers)}"
        route = self._routes.get(path) or self._routes.setdefault(path, Route(self.url(path)))
        if steps:
            route.script(*steps)
        return route

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = self.connections
        keep_alive = True
        while keep_alive:
            request = await _read_request(reader, connection)
            self.requests.append(request)
            route = self.route(path=request.path)
            route.in_flight += 1
            route.most_in_flight = max(route.most_in_flight, route.in_flight)
            try:
                keep_alive = await _answer(request, route.reply_to(request), reader, writer)
            finally:
                route.in_flight -= 1


async def _read_request(reader: asyncio.StreamReader, connection: int) -> Request:
    head = await reader.readuntil(b"\r\n\r\n")
    first, *lines = head[:-4].decode(errors="surrogateescape").split("\r\n")
    method, target, _ = first.split(" ")
    headers = [(name, value.strip()) for name, _, value in (x.partition(":") for x in lines)]
    length = next((int(value) for name, value in headers if name.lower() == "content-length"), 0)
    body = await reader.readexactly(length)
    return Request(method, target, headers, body, time.time(), connection)


async def _answer(
    request: Request, reply: Reply, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> bool:
    """Returns whether the connection stays open."""
    due = time.monotonic() + reply.delay
    while (left := due - time.monotonic()) > 0 or (reply.gate and not reply.gate.is_set()):
        if reader.at_eof() or writer.is_closing():
            return False
        await asyncio.sleep(left if 0 < left < 0.05 else 0.05)
    request.answered = time.time()
    if reply.drop:
        return False
    if reply.raw is not None:
        for piece in [reply.raw] if isinstance(reply.raw, bytes) else reply.raw:
            if isinstance(piece, bytes):
                writer.write(piece)
                await writer.drain()
            await asyncio.sleep(0 if isinstance(piece, bytes) else piece)
        return False
    request.status = reply.status
    writer.write(reply.encode())
    await writer.drain()
    return reply.headers.get("Connection") != "close"
