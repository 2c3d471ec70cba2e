"""Kafka and PostgreSQL going away."""

import signal
import time
from functools import partial

from support import wait_until

from .run import Run
from .sink import Sink


def _wait_delivered(sink: Sink, events: set[str], what: str) -> None:
    looked_at = 0

    def have_arrived() -> bool:
        nonlocal looked_at
        news = sink.seen()[looked_at:]
        looked_at += len(news)
        events.difference_update(seen.event for seen in news if seen.status == 200)
        return not events

    wait_until(have_arrived, lambda: f"{what}: {len(events)} did not arrive", 120)


def brokers(run: Run) -> None:
    """one broker of three is killed and returns; then all are killed and return"""
    run.open()
    sink = run.sink()
    audiences = run.hooks(100, partial(sink.url, "flaky"))
    probes = run.hooks(50, partial(sink.url, "ok"))
    spell = run.size(2, 20)

    def time_recovery(since: float, what: str) -> None:
        _wait_delivered(sink, {run.emitter.emit(one) for one in probes}, what)
        run.say(f"{what}: new events were flowing within {time.time() - since:.0f} s")

    with run.emitter.stream(audiences, run.size(300, 1000)):
        time.sleep(spell)
        # Each in turn, so that the controller and the groups' coordinator are among them.
        for node in run.random.sample(range(3), 3) if len(run.kafka.daemons) == 3 else []:
            run.kafka.kill(node)
            time_recovery(time.time(), f"without broker {node}")
            time.sleep(spell)
            run.kafka.start(node)
            wait_until(partial(_is_in_sync, run), "the broker to catch up", 120)
        run.kafka.kill()
        time.sleep(spell)
        run.kafka.start()
        time_recovery(time.time(), "after all were restarted")
        time.sleep(spell)
    run.check(crashed=True)


def _is_in_sync(run: Run) -> bool:
    topics = run.fleet.kafka.admin.list_topics(timeout=30).topics.values()
    parts = [part for topic in topics for part in topic.partitions.values()]
    return all(len(part.isrs) == len(part.replicas) for part in parts)


def postgres(run: Run) -> None:
    """PostgreSQL crashes just after confirming a webhook, and stays down"""
    run.open()
    sink = run.sink()
    audiences = run.hooks(100, partial(sink.url, "flaky"))
    readers = run.running("producer") + run.running("dispatcher")

    with run.emitter.stream(audiences, run.size(300, 1000)) as emitted:
        time.sleep(run.size(1, 10))
        # Held still, they cannot learn of the new webhook in time.
        for process in readers:
            process.signal(signal.SIGSTOP)
        newcomer = run.hooks(1, partial(sink.url, "flaky"))
        run.postgres.crash()
        crashed_at = time.time()
        for process in readers:
            process.signal(signal.SIGCONT)
        try:
            with run.emitter.stream(newcomer, 20) as missed:
                time.sleep(run.size(5, 300))
            during = emitted.copy()
            _wait_delivered(sink, set(during), "deliveries and retries during the outage")
        finally:
            run.postgres.start()
        returned_at = time.time()
        slowest = max(
            seen.time - during[seen.event] for seen in sink.seen() if seen.event in during
        )
        figure = f"down for {returned_at - crashed_at:.0f} s; slowest delivery: {slowest:.1f} s"
        run.measure(
            slowest < 2 * run.first_wait, f"{figure}, with a retry after {run.first_wait} s"
        )

        run.wait_history(returned_at)
        run.say(f"history caught up in {time.time() - returned_at:.0f} s")
    run.check()
    run.say(f"the new webhook was owed {len(missed):,} of them")
