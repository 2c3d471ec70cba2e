"""A TCP relay whose link can be cut, to take a shared server away from one fleet."""

import asyncio
import contextlib
import math

from .background import BackgroundServer


class Relay(BackgroundServer):
    """Forwards `port` to a loopback port. cut() and freeze() break the link; restore() mends it.

    New connections go to `target_port`, which a test can change as a failover moves an address.
    Answers come `delay` seconds late, and at `bytes_per_second` at most; `answered` counts them.
    """

    def __init__(self, target_port: int) -> None:
        self.target_port = target_port
        self.delay = 0.0
        self.bytes_per_second = math.inf
        self.answered = 0  # bytes
        self._flowing = asyncio.Event()
        super().__init__("127.0.0.1", None)

    def freeze(self) -> None:
        """Keeps connections open but passes nothing on, like a network that drops packets."""
        self._call(self._set_flowing(False))

    def restore(self) -> None:
        self._call(self._set_flowing(True))
        super().restore()

    async def _set_flowing(self, flowing: bool) -> None:
        if flowing:
            self._flowing.set()
        else:
            self._flowing.clear()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target_port)
        try:
            await asyncio.gather(
                self._pump(reader, far_writer), self._pump(far_reader, writer, answers=True)
            )
        finally:
            far_writer.transport.abort()

    async def _pump(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, answers: bool = False
    ) -> None:
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 16):
                if answers:
                    self.answered += len(data)
                    await asyncio.sleep(self.delay + len(data) / self.bytes_per_second)
                await self._flowing.wait()
                sink.write(data)
                await sink.drain()
        await self._flowing.wait()
        sink.close()
