"""Runs a command as a person would, with its output on a terminal."""

import contextlib
import os
import pty
import subprocess

from .fleet import Fleet
from .process import BINARY
from .waiting import TIMEOUT


def run_on_terminal(fleet: Fleet, *arguments: object, **settings: object) -> str:
    """Returns all that the terminal was sent. The command must succeed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [BINARY, *map(str, arguments)],
        env=fleet.env(**settings),
        stdin=subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
    ) as child:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that its other end has closed
            while data := os.read(ours, 1 << 16):
                shown += data
        os.close(ours)
        assert child.wait(TIMEOUT) == 0, shown
    return shown.decode()
