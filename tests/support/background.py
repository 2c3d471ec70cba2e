"""A loopback server on an event loop of its own, for tests that are themselves synchronous."""

import asyncio
import contextlib
import ssl
import threading
from collections.abc import Coroutine
from typing import Any, Self

from tools.services import free_port


def close_once(writer: asyncio.StreamWriter) -> None:
    """In Debian 12's Python, closing a closed TLS stream makes a later abort() raise."""
    if not writer.is_closing():
        writer.close()


class BackgroundServer:
    """Listens from construction until close(). Subclasses provide `_serve`."""

    def __init__(self, host: str, port: int | None, tls: ssl.SSLContext | None = None) -> None:
        self.host, self.port = host, port or free_port()
        self.connections = 0  # accepted so far
        self._tls = tls
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._errors: list[Exception] = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.restore()

    @property
    def open_connections(self) -> int:
        return len(self._tasks)

    def cut(self) -> None:
        """Drops every connection and refuses new ones."""
        self._call(self._cut())

    def restore(self) -> None:
        """Listens again, on the same port."""
        self._call(self._listen())

    def close(self) -> None:
        """Raises what a test's own callback raised inside the server, if anything."""
        if self._loop.is_closed():
            return
        self.cut()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._errors:
            raise self._errors[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        raise NotImplementedError

    def _call(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> None:
        self._server = self._server or await asyncio.start_server(
            self._accept, self.host, self.port, ssl=self._tls, backlog=4096, limit=1 << 20
        )

    async def _cut(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks)

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        self._tasks.add(task)
        self.connections += 1
        try:
            with contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                if self._server:  # it may have been cut since this connection came in
                    await self._serve(reader, writer)
                close_once(writer)
                await writer.wait_closed()
        except Exception as error:
            self._errors.append(error)
        finally:
            writer.transport.abort()
            self._tasks.discard(task)
