"""Waiting on conditions."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Generous, because only a failing test waits this long.
TIMEOUT = 45.0


def wait_until(
    condition: Callable[[], T | None], what: str | Callable[[], str], timeout: float = TIMEOUT
) -> T:
    """Returns the condition's first true value. `what` may be a function, to say what was seen."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def stays(condition: Callable[[], object], what: str, seconds: float = 1.0) -> None:
    """For showing that something does not happen: the condition must hold the whole time."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while condition():
        if time.monotonic() > deadline:
            return
        time.sleep(0.02)
    raise AssertionError(f"expected for {seconds:g} s: {what}")
