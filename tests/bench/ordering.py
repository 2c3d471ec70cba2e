"""Ordered delivery. The scenario is as those in scenarios.py."""

import re
import statistics
import time

from . import load
from .load import Webhook
from .rig import Rig, Run, Subject, wait_for

AT_LEAST = {"1,000 ordered keys / unordered": 0.4, "one line, a second": 100}
AT_MOST = {"one line, idle, median ms": 150}


def emit_keyed(subject: Subject, count: int, keys: int) -> None:
    emitter, topic = load.emitter(subject.fleet, 20), subject.fleet.kafka.name("events")
    for number, value in enumerate(load.events(subject.webhooks, count)):
        emitter.produce(topic, value, key=str(number % keys))
        if number % 20_000 == 0:
            emitter.flush()
    assert emitter.flush(60) == 0, "Kafka did not take the events"


def drain(subject: Subject, count: int, keys: int, results_each: int) -> Run:
    emit_keyed(subject, count, keys)
    return subject.measure("producer", count, results_each)


def idle_delay(subject: Subject, count: int = 40) -> float:
    subject.point_at(subject.rig.nginx.url("/logged"))
    subject.start("producer")
    wait_for(lambda: len(subject.running("producer")[0].logs("took ")) >= 2, "both groups")
    emitter, topic = load.emitter(subject.fleet, 0), subject.fleet.kafka.name("events")
    began = time.time()
    for _ in range(count):
        time.sleep(0.237)  # in step with no timer of the fleet's
        emitter.produce(topic, load.event(subject.webhooks[0], f"line_{time.time_ns()}"), key="0")
        emitter.flush()

    def delays() -> list[float]:
        found = re.findall(r"(\S+) line_(\S+)\n", subject.rig.nginx.arrivals.read_text())
        times = [(float(at), int(sent) / 1e9) for at, sent in found]
        return [(at - sent) * 1000 for at, sent in times if sent >= began]

    wait_for(lambda: len(delays()) >= count, "the arrivals")
    return statistics.median(delays())


def ordering(rig: Rig, count: int) -> dict[str, float]:
    """One webhook with 1,000 keys, without and with `ordering`; then one line."""
    webhooks = [Webhook("acme", rig.nginx.url())]
    with rig.fleet(webhooks) as subject:
        subject.warm_up()
        plain = drain(subject, count, 1000, results_each=2)
    with rig.fleet(webhooks) as subject:
        subject.fleet.sql("UPDATE hookfleet.webhooks SET ordering = 'key'")
        subject.start("recorder", "scheduler", "dispatcher")
        drain(subject, 1000, 1000, results_each=1)
        keyed = drain(subject, count, 1000, results_each=1)
        line = drain(subject, max(count // 50, 200), 1, results_each=1)
        delay = idle_delay(subject)
    return {
        "1,000 ordered keys, a second": keyed.rate,
        "1,000 ordered keys / unordered": keyed.rate / plain.rate,
        **{f"1,000 ordered keys, µs of {name}": used for name, used in keyed.cpu.items()},
        "one line, a second": line.rate,
        "one line, idle, median ms": delay,
    }


SCENARIOS = {"ordering": ordering}
