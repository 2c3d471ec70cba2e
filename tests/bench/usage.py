"""What processes have used, from /proc."""

import contextlib
from pathlib import Path

TICKS = 100  # a second, in /proc/PID/stat


def cpu_seconds(pid: int) -> float:
    """Of a process and all its descendants, living or reaped."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    total = sum(map(int, fields[11:15])) / TICKS
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with contextlib.suppress(OSError):
            total += cpu_seconds(int(child))
    return total


def wake_ups(pid: int) -> int:
    """How often the living threads of a process have gone to sleep."""
    threads = (each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(int(text.partition("\nvoluntary_ctxt_switches:")[2].split()[0]) for text in threads)


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
