"""Ordered delivery under every fault at once, and behind a head that keeps failing."""

import itertools
import signal
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from confluent_kafka.admin import NewPartitions

from support import wait_until

from .emitter import repeating
from .run import ROLES, Run
from .sink import Sighting
from .sink_server import STUCK_EVENT, TURN_SECONDS

KEYS = 1000
SESSION_SECONDS = 9


def breaches(seen: Iterable[Sighting]) -> Counter[str]:
    """Event number N was emitted under the key N % KEYS."""
    found: Counter[str] = Counter()
    last: dict[tuple[int, int], Sighting] = {}
    for request in sorted(seen):
        number = int(request.event[1:])
        line = request.hook, number % KEYS
        if before := last.get(line):
            step = (number - int(before.event[1:])) // KEYS
            found["followed a newer one"] += step < 0
            found["passed one that had not ended"] += step > 1 or (
                step == 1 and before.status != 200
            )
            found["were in flight with another"] += request.time < before.time + TURN_SECONDS
        last[line] = request
    return +found


def _prove_checker(run: Run, seen: Sequence[Sighting]) -> None:
    line = [each for each in sorted(seen) if int(each.event[1:]) % KEYS == 0]
    first, second = next((a, b) for a, b in itertools.pairwise(line) if a.event != b.event)
    forgeries = {
        "followed a newer one": [
            first._replace(event=second.event),
            second._replace(event=first.event),
        ],
        "passed one that had not ended": [first._replace(status=500), second],
        "were in flight with another": [first, second._replace(time=first.time + TURN_SECONDS / 2)],
    }
    rest = [each for each in seen if each not in (first, second)]
    missed = [rule for rule, forged in forgeries.items() if rule not in breaches(rest + forged)]
    run.require(not missed, f"forgeries that went unnoticed: {', '.join(missed) or 'none'}")


def _freeze_the_busy_dispatcher(run: Run) -> None:
    def attempts() -> list[float]:
        return [each.metric("hookfleet_attempt_duration_seconds_count") for each in dispatchers]

    dispatchers = run.running("dispatcher")
    for each in dispatchers:
        each.wait_ready()
    before = attempts()
    busy = wait_until(
        lambda: [
            each
            for each, old, new in zip(dispatchers, before, attempts(), strict=True)
            if new > old
        ],
        "a dispatcher to be busy",
        90,
    )[0]
    busy.signal(signal.SIGSTOP)
    time.sleep(SESSION_SECONDS + 5)
    busy.signal(signal.SIGCONT)
    run.say("the busy dispatcher was frozen past its session")


def _add_partitions(run: Run) -> None:
    topics = run.fleet.kafka
    more = NewPartitions(topics.name("deliveries"), len(topics.ends("deliveries")) + 3)
    topics.admin.create_partitions([more])[more.topic].result()
    run.say("partitions were added")


def order(run: Run) -> None:
    """1,000 ordered keys while everything is killed, frozen, added and removed, and 3% fail"""
    events, seconds, rounds = run.size((12_000, 35, 1), (100_000, 120, 3))
    run.open((*ROLES, "producer", "dispatcher"), retry_delays="1s,2s,4s")
    sink = run.sink()
    fields = {"ordering": "key", "timeoutSeconds": 2, "retryDelays": [1] * 20}
    audience = run.audience(1, partial(sink.url, "turns"), **fields)
    keys = itertools.cycle(range(KEYS))

    def pause() -> None:
        time.sleep(run.random.uniform(0, run.size(1, 4)))

    with repeating(
        lambda: run.emitter.emit(audience, key=str(next(keys))), events / seconds, events
    ):
        _freeze_the_busy_dispatcher(run)
        for _ in range(rounds):
            _add_partitions(run)
            run.fleet.start("dispatcher", wait=False)
            for role in (*ROLES, "producer", "dispatcher"):
                pause()
                run.random.choice(run.running(role)).kill()
                run.fleet.start(role, wait=False)
            run.say("every role was killed")
            wait_until(partial(lambda n: len(sink.seen()) > n, len(sink.seen())), "requests", 90)
            run.postgres.crash()
            pause()
            run.postgres.start()
            run.say(f"PostgreSQL was killed, after {len(sink.seen()):,} requests")
            leaver = run.random.choice(run.running("dispatcher"))
            leaver.wait_ready()
            leaver.stop()
    run.check(crashed=True)
    found = breaches(sink.seen())
    run.require(
        not found, f"of {len(sink.seen()):,} requests, out of order: {dict(found) or 'none'}"
    )
    _prove_checker(run, sink.seen())


def head(run: Run) -> None:
    """one key's head keeps failing with a long line behind it, and other keys go on"""
    behind = run.size(5000, 100_000)
    run.open(retry_delays="1s,2s,4s")
    sink = run.sink()
    audience = run.audience(
        1, partial(sink.url, "stuck"), ordering="key", retryDelays=[1] * 10 + [3600] * 10
    )
    assert run.emitter.emit(audience, key="stuck") == STUCK_EVENT
    for _ in range(behind):
        run.emitter.emit(audience, key="stuck")
    run.emitter.flush()
    count = "SELECT coalesce(sum(count), 0) AS n FROM hookfleet.backlog_list"
    wait_until(lambda: run.fleet.sql(count)[0]["n"] == behind + 1, "the line to fill", 120)

    sent: dict[str, float] = {}

    def emit_another() -> None:
        now = time.time()
        sent[run.emitter.emit(audience, key=str(len(sent) % 50))] = now

    with repeating(emit_another, 100, 300):
        pass
    wait_until(lambda: sum(each.status == 200 for each in sink.seen()) >= 300, "the other keys")
    slowest = max(each.time - sent[each.event] for each in sink.seen() if each.event in sent)
    run.measure(slowest < 2, f"beside {behind:,} behind one head, the slowest took {slowest:.2f} s")
    tried = {each.event for each in sink.seen()} - set(sent)
    run.require(tried == {STUCK_EVENT}, f"of that line, {len(tried)} was tried")
    run.measure_memory("producer", "dispatcher")

    path, began = f"/v1/webhooks/{run.webhooks[0]}", time.monotonic()
    run.fleet.admin(account=audience.account).call("DELETE", path, expect=204)
    run.settle()
    took = time.monotonic() - began
    run.measure(took < 20, f"deleting the webhook ended them in {took:.1f} s")
