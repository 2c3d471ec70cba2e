"""Bad endpoints beside good ones. All share one partition, and so one dispatcher."""

import statistics
import time
from collections.abc import Sequence
from functools import partial

from support import NameServer, wait_until

from .emitter import Audience
from .run import Run
from .sink import Sink

PROBES_PER_SECOND = 200
WORST_RATIO = 2
WORST_ALONE_MS = 50  # a slower baseline would let anything pass


def patient(run: Run) -> dict[str, object]:
    """Fields for a webhook whose deliveries must all succeed soon after its endpoint revives."""
    return {"retryDelays": [run.first_wait] * 20, "timeoutSeconds": run.size(2, 15)}


def _latencies(run: Run, sink: Sink, neighbours: Sequence[Audience], seconds: float) -> list[float]:
    """Milliseconds from emitting each event to its arrival."""
    first = len(sink.seen())
    with run.emitter.stream(neighbours, PROBES_PER_SECOND) as emitted:
        time.sleep(seconds)
    wait_until(lambda: len(sink.seen()) - first >= len(emitted), "the neighbours' events", 120)
    return [1000 * (seen.time - emitted[seen.event]) for seen in sink.seen()[first:]]


def _p99(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=100)[98]


def _warm_up(run: Run, sink: Sink, neighbours: Sequence[Audience]) -> None:
    """Three new brokers on two cores take minutes to compile what they run."""
    for _ in range(run.size(1, 12)):
        if _p99(_latencies(run, sink, neighbours, run.size(0.5, 15))) <= WORST_ALONE_MS / 2:
            return


def _wait_read_through(run: Run, sink: Sink, neighbour: Audience) -> None:
    topics = run.fleet.kafka
    wait_until(lambda: topics.lag("producer", "events") == 0, "the producer", 600)
    count = len(sink.seen())
    run.emitter.burst([neighbour], 1)
    wait_until(lambda: len(sink.seen()) > count, "the dispatcher", 600)
    # Two cores cannot hide the recorder's work on the burst.
    end = topics.ends("results")[0]
    wait_until(lambda: topics.committed("recorder", "results")[0].offset >= end, "history", 600)
    wait_until(lambda: topics.lag("backlog", "parked") == 0, "the backlog", 600)
    # Nor can one disk hide the brokers': an append blocks while the kernel writes the burst out.
    run.kafka.flush()


def _rehearse(run: Run) -> None:
    """A broker's first parked burst sends its compiler back to work, on both cores for seconds.

    So the brokers first serve one for another fleet, which is then thrown away.
    """
    run.say("rehearsing")
    directory = run.directory / "rehearsal"
    directory.mkdir()
    with Run(run.form, run.kafka, run.postgres, directory) as other:
        other.open(timed=True, partitions=1)
        sink, stuck = other.sink(), other.sink()
        neighbours = other.hooks(20, partial(sink.url, "ok"))
        hanging = other.hooks(200, partial(stuck.url, "hang"), **patient(other))
        for _ in range(3):
            other.emitter.burst(hanging, 50_000)
            _wait_read_through(other, sink, neighbours[0])
            with other.emitter.stream(hanging, PROBES_PER_SECOND / 10):
                _latencies(other, sink, neighbours, 45)


def _open(run: Run, **settings: object) -> None:
    if run.form.full:
        _rehearse(run)
    run.open(timed=True, partitions=1, **settings)


def _compare(
    run: Run, sink: Sink, neighbours: Sequence[Audience], bad: Sequence[Audience], burst: int
) -> None:
    """The bad endpoints get a burst, and then a tenth as many events as their neighbours."""
    seconds = run.size(2, 60)
    run.say("measuring the neighbours alone")
    run.emitter.burst(neighbours, len(neighbours))
    wait_until(lambda: len(sink.seen()) == len(neighbours), "the neighbours' first events")
    _warm_up(run, sink, neighbours)
    alone = _latencies(run, sink, neighbours, seconds)

    started = time.monotonic()
    run.emitter.burst(bad, burst)
    _wait_read_through(run, sink, neighbours[0])
    run.say(f"a burst of {burst:,} was read through in {time.monotonic() - started:.0f} s")
    with run.emitter.stream(bad, PROBES_PER_SECOND / 10):
        beside = _latencies(run, sink, neighbours, seconds)

    medians = [statistics.median(times) for times in (alone, beside)]
    run.say(f"neighbours' median: {medians[0]:.1f} ms alone, {medians[1]:.1f} ms beside")
    before, after = _p99(alone), _p99(beside)
    run.measure(before <= WORST_ALONE_MS, f"neighbours' p99 alone: {before:.1f} ms")
    run.measure(after <= WORST_RATIO * before, f"neighbours' p99 beside: {after:.1f} ms")


def _finish(run: Run) -> None:
    run.check(timeout=run.size(120, 1500))
    run.measure_memory("dispatcher")


def backlog(run: Run) -> None:
    """a hanging endpoint has a large backlog on its neighbours' partition"""
    _open(run)
    sink, stuck = run.sink(), run.sink()
    neighbours = run.hooks(20, partial(sink.url, "ok"))
    hanging = run.hooks(1, partial(stuck.url, "hang"), **patient(run))
    _compare(run, sink, neighbours, hanging, run.size(20_000, 1_000_000))
    stuck.revive()
    _finish(run)


def crowd(run: Run) -> None:
    """a tenth of many endpoints hang"""
    _open(run, max_sockets=run.size(128, None))
    sink, stuck = run.sink(250), run.sink(25)
    neighbours = run.hooks(run.size(450, 9000), partial(sink.url, "ok"))
    hanging = run.hooks(run.size(50, 1000), partial(stuck.url, "hang"), **patient(run))
    _compare(run, sink, neighbours, hanging, run.size(20, 100) * len(hanging))
    stuck.revive()
    _finish(run)


def dns(run: Run) -> None:
    """the name server never answers for many endpoints"""
    names = run.cleanup.enter_context(NameServer())
    _open(run, dns_servers=names.address)
    sink, unreached = run.sink(), run.sink()
    neighbours = run.hooks(20, lambda hook: sink.url("ok", hook, f"host{hook}.test"))
    nameless = run.hooks(
        run.size(50, 1000),
        lambda hook: unreached.url("ok", hook, f"host{hook}.test"),
        **patient(run),
    )
    for audience in neighbours:
        names.set(f"host{audience.hooks[0]}.test", "127.0.0.1")
    for audience in nameless:
        names.ignore(f"host{audience.hooks[0]}.test")
    _compare(run, sink, neighbours, nameless, run.size(20, 100) * len(nameless))
    early = len(unreached.seen())
    run.require(early == 0, f"{early} requests were made without an answer from the name server")
    for audience in nameless:
        names.set(f"host{audience.hooks[0]}.test", "127.0.0.1")
    _finish(run)
