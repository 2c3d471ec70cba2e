"""A running hookfleet process, with its output in files."""

import contextlib
import json
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import httpx

from tools.services import DEV_DIR, ROOT

from .api import Client
from .waiting import TIMEOUT, wait_until

BINARY = Path(os.environ.get("HOOKFLEET_BIN") or ROOT / "build-san/hookfleet").resolve()
RELEASED_BINARY = DEV_DIR / "released/hookfleet"

# The exit code is one that hookfleet never uses, so that no test can mistake it for a refusal.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=1:exitcode=99:handle_abort=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1:exitcode=99",
    "G_SLICE": "always-malloc",  # GLib's own allocator would hide leaks and overruns
}
_SANITIZER_REPORT = re.compile(r"^(==\d+==.*Sanitizer|\S+:\d+:\d+: runtime error: )", re.MULTILINE)


def sanitizer_report(stderr: str) -> str | None:
    found = _SANITIZER_REPORT.search(stderr)
    return stderr[found.start() :][:8000] if found else None


class Process:
    def __init__(
        self,
        arguments: Sequence[str],
        env: Mapping[str, str],
        stem: Path,
        apart: bool = False,
        binary: Path = BINARY,
    ) -> None:
        self.name = stem.name
        self.role = arguments[0]
        self.env = env
        self.url = f"http://{env.get('HOOKFLEET_LISTEN')}"
        self.ops = Client(f"http://{env.get('HOOKFLEET_OPS_LISTEN')}")
        self._stdout, self._stderr = stem.with_suffix(".out"), stem.with_suffix(".log")
        self._exit_expected = False
        with open(self._stdout, "wb") as stdout, open(self._stderr, "wb") as stderr:
            self._child = subprocess.Popen(
                [binary, *arguments],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=apart,
            )
        self.pid = self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    @property
    def stdout(self) -> str:
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    def logs(self, containing: str = "", **fields: object) -> list[dict[str, Any]]:
        """The JSON log lines so far whose `msg` contains the text and whose fields are equal."""
        complete = self.stderr.split("\n")[:-1]
        lines = [json.loads(line) for line in complete if line.startswith("{")]
        return [x for x in lines if containing in x["msg"] and fields.items() <= x.items()]

    def wait_log(self, containing: str = "", **fields: object) -> dict[str, Any]:
        __tracebackhide__ = True
        what = f"{self.name} to log {containing!r} {fields or ''}"
        return wait_until(lambda: self.logs(containing, **fields), what)[0]

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series that have this name and these labels."""
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.ops.get("/metrics").text, re.M)
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for had, value in series if all(x in had for x in wanted))

    def wait_ready(self, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        answer = "no answer"

        def ready() -> bool:
            nonlocal answer
            if not self.running:
                code = self.wait()
                raise AssertionError(f"{self.name} exited with {code}:\n{self.stderr[-4000:]}")
            with contextlib.suppress(httpx.TransportError):
                response = self.ops.get("/readyz")
                answer = response.text
                return response.status_code == 200
            return False

        wait_until(ready, lambda: f"{self.name} to be ready: {answer}", timeout)

    def signal(self, number: int) -> None:
        self._child.send_signal(number)
        if number == signal.SIGSTOP and self.running:
            # Its other threads run on until the one that takes the signal gets a core.
            os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def wait(self, timeout: float = TIMEOUT) -> int:
        """Waits for an exit that the test expects, and returns its code."""
        code = self._child.wait(timeout)
        self._exit_expected = True
        return code

    def stop(self, timeout: float = TIMEOUT) -> None:
        """SIGTERM, which must lead to exit code 0."""
        __tracebackhide__ = True
        self.signal(signal.SIGTERM)
        if (code := self.wait(timeout)) != 0:
            raise AssertionError(f"{self.name} exited with {code}:\n{self.stderr[-4000:]}")

    def kill(self) -> None:
        if self.running:
            self._child.kill()
            self.wait()

    def ask_to_finish(self) -> None:
        if self.running:
            self.signal(signal.SIGCONT)
            self.signal(signal.SIGTERM)

    def finish(self, was_running: bool) -> str | None:
        """After ask_to_finish(): sees the process out, and returns what was wrong, if anything."""
        self.ops.close()
        try:
            code = self._child.wait(TIMEOUT)
        except subprocess.TimeoutExpired:
            self.kill()
            return f"{self.name} was still running {TIMEOUT:g} s after SIGTERM"
        if report := sanitizer_report(self.stderr):
            return f"{self.name} has a sanitizer report:\n{report}"
        if was_running and code != 0:
            return f"{self.name} exited with {code} on SIGTERM"
        if not was_running and not self._exit_expected:
            return f"{self.name} exited by itself with {code}"
        return None
