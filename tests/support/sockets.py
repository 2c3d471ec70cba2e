"""A loopback server for behaviour beneath HTTP, which must control each read, write and close."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Callable
from typing import Self

from .waiting import TIMEOUT


class SocketServer(socketserver.ThreadingTCPServer):
    """Gives each connection to `serve`, on a thread of its own, and then closes it."""

    request_queue_size = 128

    def __init__(self, serve: Callable[[socket.socket], object]) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.host, self.port = "127.0.0.1", self.server_address[1]
        self._serve = serve
        self._thread = threading.Thread(target=self.serve_forever, args=[0.01], daemon=True)
        self._thread.start()

    def url(self, scheme: str = "http") -> str:
        return f"{scheme}://{self.host}:{self.port}/"

    def finish_request(self, request: socket.socket, _client: object) -> None:
        request.settimeout(TIMEOUT)
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with contextlib.suppress(OSError), request:
            self._serve(request)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self._thread.join()
        self.server_close()


def read_head(connection: socket.socket) -> bytes:
    """Reads a request's headers, and little more."""
    received = b""
    while b"\r\n\r\n" not in received:
        if not (more := connection.recv(4096)):
            raise ConnectionAbortedError
        received += more
    return received
