"""An HTTP proxy that tunnels to the test's own servers, and to nothing else."""

import asyncio
import contextlib
import ssl

from .background import BackgroundServer, close_once


class Proxy(BackgroundServer):
    """`requests` holds the head of each request, as lines. With `refusal`, it answers that."""

    def __init__(self, *targets: BackgroundServer, tls: ssl.SSLContext | None = None) -> None:
        self.requests: list[list[str]] = []
        self.refusal: int | None = None
        self._targets = {f"CONNECT {t.host}:{t.port} HTTP/1.1": t for t in targets}
        super().__init__("127.0.0.1", None, tls)

    def allow(self, name: str, target: BackgroundServer) -> None:
        """Tunnels to the target when asked for this name."""
        self._targets[f"CONNECT {name}:{target.port} HTTP/1.1"] = target

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:-2]
        self.requests.append(lines)
        target = self._targets.get(lines[0])
        if self.refusal or not target:
            writer.write(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % (self.refusal or 502))
            return
        far_reader, far_writer = await asyncio.open_connection(target.host, target.port)
        writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
        try:
            await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
        finally:
            far_writer.transport.abort()


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
    close_once(sink)
