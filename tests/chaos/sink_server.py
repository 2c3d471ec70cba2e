"""An endpoint that is cheap enough for millions of requests, as a process of its own.

Usage: sink_server.py LOG PORT ADDRESS...

A request goes to /MANNER/HOOK and is logged as it arrives: the time, HOOK, the event's id, the
status that it gets (0 for none) and a digest of the body. The time is the kernel's, so it does not
depend on when this process gets to run. SIGUSR1 revives the endpoints that hang.
"""

import contextlib
import gc
import hashlib
import heapq
import re
import select
import signal
import socket
import struct
import sys
import time
import zlib

SO_TIMESTAMP = 29
SLOW_SECONDS = 0.05
TURN_SECONDS = 0.02
STUCK_EVENT = "e0"
_TIMEVAL = struct.Struct("ll")
_PATH = re.compile(rb"POST /(\w+)/(\d+) ")
_LENGTH = re.compile(rb"\r\nContent-Length: (\d+)\r")
_EVENT = re.compile(rb"\r\nwebhook-id: (\S+)\r")
_ANSWERS = {code: b"HTTP/1.1 %d Sink\r\nContent-Length: 0\r\n\r\n" % code for code in (200, 500)}


class Server:
    """The manners are `ok`; `hang`; `flaky`, which fails a tenth of deliveries once; `slow`,
    which is `flaky` with a pause before each success; `turns`, which fails 3% of requests and
    pauses before every answer; and `stuck`, which fails STUCK_EVENT for ever."""

    def __init__(self, log_path: str, port: int, addresses: list[str]) -> None:
        self._log_path = log_path
        self._lines: list[bytes] = []
        self._poller = select.epoll()
        self._listeners: dict[int, socket.socket] = {}
        self._peers: dict[int, tuple[socket.socket, bytearray]] = {}
        self._late: list[tuple[float, int, socket.socket, int]] = []  # a heap
        self._requests = 0
        self._failed: set[bytes] = set()
        self._revived = False
        for address in addresses:
            listener = socket.create_server((address, port), backlog=4096)
            listener.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
            self._listeners[listener.fileno()] = listener
            self._poller.register(listener, select.EPOLLIN)

    def revive(self, *_: object) -> None:
        self._revived = True

    def run(self) -> None:
        with open(self._log_path, "wb", buffering=0) as log:
            while True:
                wait = max(self._late[0][0] - time.monotonic(), 0) if self._late else None
                for fd, _ in self._poller.poll(wait):
                    (self._accept if fd in self._listeners else self._read)(fd)
                while self._late and self._late[0][0] <= time.monotonic():
                    _send(*heapq.heappop(self._late)[2:])
                log.write(b"".join(self._lines))
                self._lines.clear()

    def _accept(self, fd: int) -> None:
        peer, _ = self._listeners[fd].accept()
        self._peers[peer.fileno()] = peer, bytearray()
        self._poller.register(peer, select.EPOLLIN)

    def _read(self, fd: int) -> None:
        peer, buffer = self._peers[fd]
        try:
            data, stamps, _, _ = peer.recvmsg(1 << 16, socket.CMSG_SPACE(_TIMEVAL.size))
        except OSError:
            data = b""
        if not data:
            self._peers.pop(fd)[0].close()
            return
        buffer += data
        body_at = buffer.find(b"\r\n\r\n") + 4
        if body_at < 4 or len(buffer) < body_at + int(_LENGTH.search(buffer, 0, body_at)[1]):
            return
        # The kernel starts stamping a moment after it is first asked to.
        seconds, micros = _TIMEVAL.unpack(stamps[0][2]) if stamps else (time.time(), 0)
        self._serve(peer, bytes(buffer[:body_at]), buffer[body_at:], seconds + micros / 1e6)
        buffer.clear()

    def _serve(self, peer: socket.socket, head: bytes, body: bytearray, now: float) -> None:
        manner, hook = _PATH.match(head).groups()
        delivery = b"%s\t%s" % (hook, _EVENT.search(head)[1])
        status = self._status(manner, delivery)
        digest = hashlib.md5(body).hexdigest().encode()
        self._lines.append(b"%.6f\t%s\t%d\t%s\n" % (now, delivery, status, digest))
        self._requests += 1
        if manner == b"turns" or (status == 200 and manner == b"slow"):
            due = time.monotonic() + (TURN_SECONDS if manner == b"turns" else SLOW_SECONDS)
            heapq.heappush(self._late, (due, self._requests, peer, status))
        elif status:
            _send(peer, status)

    def _status(self, manner: bytes, delivery: bytes) -> int:
        if manner == b"hang":
            return 200 if self._revived else 0
        if manner == b"turns":
            return 500 if self._requests % 33 == 0 else 200
        if manner == b"stuck":
            return 500 if delivery.split()[1].decode() == STUCK_EVENT else 200
        if manner == b"ok" or zlib.crc32(delivery) % 10 or delivery in self._failed:
            return 200
        self._failed.add(delivery)
        return 500


def _send(peer: socket.socket, status: int) -> None:
    with contextlib.suppress(OSError):  # the sender may have been killed
        peer.send(_ANSWERS[status])


if __name__ == "__main__":
    gc.disable()
    server = Server(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
    signal.signal(signal.SIGUSR1, server.revive)
    server.run()
