"""Processes that are killed, stopped, added and replaced."""

import itertools
import statistics
import time
from functools import partial

from support import Process, wait_until

from .emitter import repeating
from .run import ROLES, Run
from .sink import Sink

SERVED_AGAIN_SECONDS = 15


def kills(run: Run) -> None:
    """kill -9 over all roles, under load, with a tenth of deliveries failing at first"""
    count, events, seconds = run.size((10, 30_000, 15), (100, 1_000_000, 400))
    run.open(ROLES + ROLES[:-1])
    audiences = run.hooks(run.size(50, 1000), partial(run.sink(16).url, "flaky"))
    api = run.fleet.admin()
    listen = run.fleet.api_url.removeprefix("http://")
    victims = list(ROLES) * (count // len(ROLES))
    run.random.shuffle(victims)

    turns = itertools.cycle(audiences)
    with (
        repeating(lambda: run.emitter.emit(next(turns)), events / seconds, events),
        repeating(lambda: run.emitter.post(api, audiences[0]), 20),
    ):
        for role in victims:
            time.sleep(run.random.uniform(0, 2 * seconds / count))
            run.random.choice(run.running(role)).kill()
            run.fleet.start(role, wait=False, listen=listen)
    run.say(f"{count} kills are done")
    run.check(crashed=True)


def _keeps_up(sink: Sink, emitted: dict[str, float], rate: int) -> bool:
    """Whether the last second's events arrived promptly, which new brokers do not allow."""
    delays = [s.time - emitted[s.event] for s in sink.seen()[-rate:] if s.event in emitted]
    return len(delays) == rate and statistics.median(delays) < 0.25


def hung(run: Run) -> None:
    """a dispatcher is killed under load, while one request has long been hanging"""
    hang_seconds, rate = run.size((6, 300), (14, 1000))
    run.open()
    sink, stuck = run.sink(), run.sink()
    audiences = run.hooks(100, partial(sink.url, "slow"))
    hanging = run.hooks(1, partial(stuck.url, "hang"))
    (dispatcher,) = run.running("dispatcher")

    with run.emitter.stream(audiences, rate) as emitted:
        time.sleep(run.size(0, 20))
        wait_until(partial(_keeps_up, sink, emitted, rate), "the fleet to keep up", 600)
        run.emitter.emit(hanging[0])
        hung_at = wait_until(stuck.seen, "the request that hangs")[0].time
        time.sleep(max(hung_at + hang_seconds - time.time(), 0))
        in_flight = int(dispatcher.metric("hookfleet_requests_in_flight"))
        dispatcher.kill()
        killed_at = time.time()
        stuck.revive()
        run.fleet.start("dispatcher")
        wait_until(lambda: len(stuck.seen()) > 1, "the request that hung to be made again")
    repeats = run.check(crashed=True)

    served: dict[int, float] = {}
    for seen in sink.seen() + stuck.seen():
        if seen.time > killed_at:
            served.setdefault(seen.hook, seen.time - killed_at)
    slowest = max(served.values())
    run.measure(slowest <= SERVED_AGAIN_SECONDS, f"every webhook served again in {slowest:.1f} s")
    last_second = sum(killed_at - 1 < seen.time <= killed_at for seen in sink.seen())
    figure = f"{repeats} repeats, with {in_flight} in flight and {last_second} in the last second"
    run.measure(repeats <= in_flight + last_second, figure)
    behind = sum(hung_at < seen.time <= killed_at for seen in sink.seen())
    run.require(repeats < behind / 2, f"{behind:,} requests had followed the one that hung")


def _wait_for_partitions(process: Process) -> None:
    wait_until(lambda: process.logs("took"), f"{process.name} to be given partitions")


def scaling(run: Run) -> None:
    """dispatchers and schedulers go from 1 to 3, are replaced in turn, and go back to 1"""
    run.open()
    sink = run.sink()
    audiences = run.hooks(100, partial(sink.url, "slow"))
    # These always have work waiting in their lanes, and parked.
    audiences += run.hooks(2, partial(sink.url, "slow"), ratePerSecond=run.size(2, 8))
    roles = ("dispatcher", "scheduler")

    def pause() -> None:
        time.sleep(run.random.uniform(0, run.size(0.5, 8)))

    with run.emitter.stream(audiences, run.size(250, 1000)):
        for role in roles * 2:
            pause()
            _wait_for_partitions(run.fleet.start(role))
        for old in [process for role in roles for process in run.running(role)]:
            pause()
            new = run.fleet.start(old.role, wait=False)
            pause()
            old.stop()
            _wait_for_partitions(new)
        for role in roles * 2:
            pause()
            run.random.choice(run.running(role)).stop()
        pause()
    lost = sum(len(process.logs("without a last commit")) for process in run.fleet.processes)
    run.say(f"{lost} handovers went without a last commit")
    # Before librdkafka 2.10.1, a commit that crosses the start of a rebalance loses the partitions.
    run.check(crashed=not run.form.current)
