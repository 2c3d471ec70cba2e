"""Backlogs that wait, and the pace at which they move."""

import time
from bisect import bisect_left, bisect_right
from functools import partial

from support import wait_until

from .isolation import patient
from .run import Run

RATE = 100
WINDOW_SECONDS = 10
COMEBACK_SECONDS = 20  # a timeout, and a little more


def rate(run: Run) -> None:
    """a large backlog waits behind ratePerSecond"""
    count = run.size(1200, 100_000)
    run.open()
    sink = run.sink()
    run.emitter.burst(run.hooks(1, partial(sink.url, "ok"), ratePerSecond=RATE), count)
    run.check(timeout=120 + 1.5 * count / RATE)

    times = sorted(seen.time for seen in sink.seen())
    most = max(bisect_left(times, start + 1) - at for at, start in enumerate(times))
    run.measure(most <= RATE, f"most in any second: {most}")
    starts = enumerate(times[: bisect_right(times, times[-1] - WINDOW_SECONDS)])
    least, start = min((bisect_right(times, t + WINDOW_SECONDS) - at - 1, t) for at, t in starts)
    figure = f"least in any {WINDOW_SECONDS} s: {least}, from {start - times[0]:.0f} s"
    run.measure(least >= 0.9 * RATE * WINDOW_SECONDS, figure)
    mean = (count - 1) / (times[-1] - times[0])
    run.require(mean <= RATE, f"mean: {mean:.1f} a second")


def comeback(run: Run) -> None:
    """an endpoint hangs with a large backlog, and then recovers"""
    count, dead_seconds = run.size((3000, 6), (50_000, 300))
    run.open()
    sink = run.sink()
    run.emitter.burst(run.hooks(1, partial(sink.url, "hang"), **patient(run)), count)
    time.sleep(dead_seconds)
    tried = wait_until(lambda: len(sink.seen()), "the first attempts")
    run.require(tried < count / 10, f"{tried} attempts were spent on {count:,} deliveries")
    sink.revive()
    revived_at = time.time()
    run.check(timeout=run.size(120, 600))

    waits = sorted(seen.time - revived_at for seen in sink.seen() if seen.status == 200)
    figure = f"first after {waits[0]:.0f} s, a tenth after {waits[count // 10]:.0f} s"
    run.measure(waits[count // 10] <= COMEBACK_SECONDS, f"{figure}, all after {waits[-1]:.0f} s")
