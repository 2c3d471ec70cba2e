"""Runs sink_server.py, and reads what it has seen."""

import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, Self

from support import free_port, wait_until


class Sighting(NamedTuple):
    time: float
    hook: int
    event: str
    status: int  # 0 if the request was left hanging


class Sink:
    def __init__(self, log: Path, addresses: int = 1) -> None:
        self.log = log
        self.port = free_port()
        self._addresses = [f"127.0.0.{n + 1}" for n in range(addresses)]
        server = Path(__file__).with_name("sink_server.py")
        self._child = subprocess.Popen(
            [sys.executable, server, log, str(self.port), *self._addresses],
            start_new_session=True,  # its own share of the cores, like the fleet's processes
        )
        self._seen: list[Sighting] = []
        self._read_to = 0
        wait_until(log.exists, "the sink to listen")

    def url(self, manner: str, hook: int, host: str | None = None) -> str:
        host = host or self._addresses[hook % len(self._addresses)]
        return f"http://{host}:{self.port}/{manner}/{hook}"

    def revive(self) -> None:
        """From now on the endpoints that hang answer new requests."""
        self._child.send_signal(signal.SIGUSR1)

    def seen(self) -> list[Sighting]:
        with open(self.log, "rb") as log:
            log.seek(self._read_to)
            whole = log.read().rpartition(b"\n")[0].decode()
        for line in whole.splitlines():
            time, hook, event, status, _ = line.split("\t")
            self._seen.append(Sighting(float(time), int(hook), event, int(status)))
            self._read_to += len(line) + 1
        return self._seen

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.wait()
