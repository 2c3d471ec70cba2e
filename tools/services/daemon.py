"""A server process that outlives its starter and is found again through a pid file."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .state import ServiceError


def run(command: Sequence[str | Path], **options: Any) -> str:
    """Runs a set-up command, and shows its output only if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, **options)
    except FileNotFoundError as error:
        raise ServiceError(f"{command[0]} is not installed") from error
    if done.returncode != 0:
        raise ServiceError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def _start_time(pid: int) -> str | None:
    """Tells a live process from a dead one, and from a later one with the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    state, threads, started = fields[0], fields[17], fields[19]
    # The main thread turns into a zombie while the others still hold the ports.
    return None if state == "Z" and threads == "1" else started


class Daemon:
    def __init__(self, directory: Path, name: str) -> None:
        self.name = name
        self.log_path = directory / f"{name}.log"
        self._pid_path = directory / f"{name}.pid"
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        if not self._pid_path.exists():
            return None
        pid, started = self._pid_path.read_text().split()
        return int(pid) if _start_time(int(pid)) == started else None

    def log(self) -> str:
        """What the server has written since its last start."""
        return self.log_path.read_text(errors="replace")

    def start(self, command: Sequence[str | Path], **options: Any) -> None:
        with open(self.log_path, "wb") as log:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        self._pid_path.write_text(f"{self._child.pid} {_start_time(self._child.pid)}")

    def wait_ready(self, ready: Callable[[], bool], timeout: float = 120) -> None:
        deadline = time.monotonic() + timeout
        while not ready():
            if self.pid is None or time.monotonic() > deadline:
                self.stop(signal.SIGKILL)
                raise ServiceError(f"{self.name} did not start:\n{self.log()[-4000:]}")
            time.sleep(0.1)

    def stop(self, how: signal.Signals = signal.SIGTERM, timeout: float = 30) -> None:
        """Sends the signal and waits for the exit; kills a server that outstays the timeout."""
        deadline = time.monotonic() + timeout
        self._signal(how)
        while self.pid is not None:
            if time.monotonic() > deadline:
                self._signal(signal.SIGKILL)
            time.sleep(0.05)
        if self._child:
            self._child.wait()
        self._pid_path.unlink(missing_ok=True)

    def _signal(self, how: signal.Signals) -> None:
        if pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)
