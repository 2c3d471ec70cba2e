"""Faults between a team's own topic and the fleet."""

import time
from functools import partial

from support import Process, wait_until
from support.bridge import bridge_file

from .run import Run

NOBODY = "nobody"


def _is_working(bridge: Process) -> bool:
    series = "hookfleet_bridge_records_total"
    return all(bridge.metric(series, source=name, outcome="event") for name in ("named", "derived"))


def bridge(run: Run) -> None:
    """bridges are killed under load, with records among it that cannot be mapped"""
    kills, replicas, rate = run.size((2, 1, 500), (20, 2, 1000))
    run.open(unknown_accounts="skip")
    topics = run.fleet.kafka
    topics.create("orders", 4)
    run.emitter.topic = topics.name("orders")
    # The checker knows events by the emitter's ids. The other source shows the bridge's own.
    shared = {"topics": ["orders"], "type": "{/type}"}
    config = bridge_file(
        run.fleet,
        named=shared | {"account": "{/accountId}", "id": "{/id}"},
        derived=shared | {"account": NOBODY},
    )
    for _ in range(replicas):
        run.fleet.start("bridge", bridge_config=config)
    audiences = run.hooks(50, partial(run.sink().url, "flaky"))

    with run.emitter.stream(audiences, rate) as emitted:
        for kill in range(kills):
            victim = run.random.choice(run.running("bridge"))
            wait_until(partial(_is_working, victim), f"{victim.name} to work", 60)
            topics.produce("orders", [f"not JSON {kill}".encode()])
            time.sleep(run.random.uniform(0.1, run.size(0.5, 5)))
            victim.kill()
            run.fleet.start("bridge", bridge_config=config)
    groups = "bridge.named", "bridge.derived"
    wait_until(lambda: not any(topics.lag(group, "orders") for group in groups), "the bridge", 120)
    # An event that is written twice is delivered twice, under one id.
    run.check(crashed=True, excused="twice in history")

    events = topics.read("events")
    records = [x for x in events if x.headers["ce_accountid"] == NOBODY.encode()]
    (history,) = run.fleet.sql("SELECT count(*) FROM hookfleet.deliveries")
    written = len(events) - len(records)
    run.require(
        history["count"] == written, f"history has {history['count']:,} of {written:,} events"
    )
    pairs = {(x.headers["ce_id"], x.value) for x in records}
    counts = {len(pairs), *(len(set(side)) for side in zip(*pairs, strict=True))}
    figure = f"{len(emitted):,} records have {len(pairs):,} derived ids"
    run.require(counts == {len(emitted)}, f"{figure}, with {len(records) - len(pairs):,} repeats")
    dead = {(x.headers["bridge-source"], x.value) for x in topics.read("dead")}
    run.require(len(dead) == 2 * kills, f"{len(dead)} of {2 * kills} bad records are dead")
