"""The manual's pages, their code blocks, and a shell to run those in."""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tools.services import ROOT

from .process import sanitizer_report
from .waiting import TIMEOUT, wait_until

PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "docs/*.md", "tests/*.md", "tests/*/README.md")
    for path in ROOT.glob(pattern)
)
FENCED = re.compile(r"^ *```(\w*) *(.*)\n((?s:.*?))^ *```$", re.M)
LOOPBACK = re.compile(r"127\.0\.0\.1:(\d+)")
# An example is over before Java's optimising compiler could pay for itself.
QUICK_JAVA = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


@dataclass
class Block:
    mark: str  # what follows the language on the fence
    text: str


def blocks(page: str, language: str = "sh") -> list[Block]:
    found = FENCED.findall((ROOT / page).read_text())
    return [Block(mark, textwrap.dedent(text)) for kind, mark, text in found if kind == language]


def _takes_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Shell:
    """One bash, which keeps its variables and background jobs from one command to the next."""

    def __init__(self, directory: Path, env: Mapping[str, str]) -> None:
        self._log, self._done = directory / ".output", directory / ".done"
        with open(self._log, "w") as log:
            self._bash = subprocess.Popen(
                ["bash", "-euo", "pipefail"],
                cwd=directory,
                env=env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                text=True,
                start_new_session=True,
            )

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def run(self, commands: str) -> None:
        """Each of the commands must succeed."""
        __tracebackhide__ = True
        self._done.unlink(missing_ok=True)
        done = shlex.quote(str(self._done))
        print(f"{{ {commands}\n}} </dev/null; : >{done}", file=self._bash.stdin, flush=True)
        wait_until(
            lambda: self._done.exists() or self._bash.poll() is not None,
            lambda: f"{commands}\n{self.output}",
            3 * TIMEOUT,  # a block may compile several programs
        )
        assert self._done.exists(), f"failed:\n{commands}\n{self.output}"

    def serve(self, command: str, port: int) -> None:
        """Runs a server until it takes connections, and stops it."""
        __tracebackhide__ = True
        self.run(f"{{ exec {command}\n}} &")
        wait_until(lambda: _takes_connections(port), lambda: f"{command}\n{self.output}")
        self.run(f"kill $!; wait $! || (($? == {128 + signal.SIGTERM}))")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._bash.poll() is None:
                self._bash.communicate("jobs -p | xargs -r kill; wait\n", TIMEOUT)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._bash.pid, signal.SIGKILL)
        assert not sanitizer_report(self.output), self.output
