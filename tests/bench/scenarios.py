"""What is measured. Each scenario makes one run and returns its figures; a ratio's two sides are
always measured in the same run."""

import statistics
import subprocess
import time
from collections.abc import Callable
from datetime import datetime

from support.bridge import bridge_file

from . import load
from .load import Webhook
from .nginx import DOMAIN
from .rig import Rig, Run, metric, wait_for
from .usage import cpu_seconds, peak_megabytes

Figures = dict[str, float]
ROLES = ("producer", "dispatcher", "scheduler", "recorder")


def spread(url: str, count: int = 1000) -> list[Webhook]:
    return [Webhook(f"acct_{number}", url) for number in range(count)]


def drain(rig: Rig, webhooks: list[Webhook], count: int) -> Run:
    with rig.fleet(webhooks) as subject:
        subject.warm_up()
        return subject.drain(count)


def path(rig: Rig, count: int) -> Figures:
    """The whole path beside the baseline."""
    nginx = rig.nginx
    bare = rig.baseline(nginx.url(), count)
    with rig.fleet(spread(nginx.url())) as subject:
        subject.warm_up()
        plain, sustained = subject.drain(count), subject.sustain(count)
    return {
        "baseline, a second": bare.rate,
        "baseline, CPU µs": bare.cpu["bare"],
        "whole path, a second": plain.rate,
        "whole path / baseline": plain.rate / bare.rate,
        "with no backlog / baseline": sustained.rate / bare.rate,
        "with no backlog, PostgreSQL's CPU µs": sustained.cpu["PostgreSQL"],
        "dispatcher CPU / baseline": plain.cpu["dispatcher"] / bare.cpu["bare"],
        **{f"{name}, CPU µs": used for name, used in plain.cpu.items()},
        **{f"{role}, MB": size for role, size in plain.memory.items()},
    }


def shapes(rig: Rig, count: int) -> Figures:
    """Other spreads of webhooks, hosts and events, beside the usual one."""
    nginx = rig.nginx
    hosts = [f"h{number}.{DOMAIN}" for number in range(5000)]
    for host in hosts:
        rig.names.set(host, "127.0.0.1")
    variations = {
        "one account, a type each": [
            Webhook("acme", nginx.url(), f"type.{number}") for number in range(1000)
        ],
        "10,000 webhooks on 5,000 hosts": [
            Webhook(f"acct_{number}", nginx.url(host=hosts[number % 5000]))
            for number in range(10_000)
        ],
        "HTTPS": spread(nginx.url(scheme="https")),
        "fan-out of 1 to 100": spread(nginx.url(), 10) * 100,
        "one webhook": spread(nginx.url(), 1),
    }
    usual = drain(rig, spread(nginx.url()), count).rate
    return {
        f"{name} / whole path": drain(rig, webhooks, count).rate / usual
        for name, webhooks in variations.items()
    }


def handshakes(rig: Rig, count: int) -> Figures:
    """A new TLS connection for every request."""
    url, count = rig.nginx.url("/close", "https"), count // 50
    bare = rig.baseline(url, count).cpu["bare"]
    ours = drain(rig, spread(url, 50), count).cpu["dispatcher"]
    return {"new TLS connection, µs of CPU": ours, "new TLS connection / baseline": ours / bare}


def latency(rig: Rig, count: int) -> Figures:
    """Open loop at 1,000 events a second, from each one's intended time to its arrival."""
    count, warm = count // 10, 2000
    with rig.fleet(spread(rig.nginx.url("/logged"))) as subject:
        subject.warm_up()
        subject.start("producer")
        producer, topic = load.emitter(subject.fleet, 0), subject.fleet.kafka.name("events")
        began = time.time()
        for number in range(warm + count):
            intended = began + number / 1000
            time.sleep(max(intended - time.time(), 0))
            name = load.stamped(intended) if number >= warm else "warm"
            producer.produce(topic, load.event(subject.webhooks[number % 1000], name))
        producer.flush()
        wait_for(lambda: len(rig.arrival_delays(began)) >= count, "the arrivals")
    cuts = statistics.quantiles(rig.arrival_delays(began), n=100)
    return {"latency p50, ms": cuts[49], "latency p99, ms": cuts[98]}


def scale(rig: Rig, count: int) -> Figures:
    """Ten times the backlog, and then ten times the stored history."""
    with rig.fleet(spread(rig.nginx.url())) as subject:
        subject.warm_up()
        usual, backlog, history = (subject.drain(each) for each in (count, 10 * count, count))
        stored = subject.stored_bytes()
        in_kafka = rig.kafka_bytes(subject.fleet.prefix)
        total = subject.delivered()
    return {
        "10 times the backlog / whole path": backlog.rate / usual.rate,
        "10 times the history / whole path": history.rate / usual.rate,
        "memory with them / without": sum(backlog.memory.values()) / sum(usual.memory.values()),
        "largest role with them, MB": max(backlog.memory.values()),
        "PostgreSQL, bytes a delivery": stored / total,
        "Kafka, bytes a delivery": in_kafka / total,
    }


def retries(rig: Rig, count: int) -> Figures:
    """Ten times `count` retries that are all due when the scheduler starts."""
    with rig.fleet(spread(rig.nginx.url())) as subject:
        subject.warm_up()
        usual = subject.drain(count)
        subject.running("scheduler")[0].stop()
        subject.point_at(rig.nginx.url("/fail"))
        goal = subject.recorded() + 20 * count
        load.emit(subject.fleet, subject.webhooks, 10 * count)
        subject.start("producer")
        wait_for(lambda: subject.recorded() >= goal, "the first attempts")
        subject.point_at(rig.nginx.url())
        time.sleep(10)
        due = subject.measure("scheduler", 10 * count, results_each=1)
    return {"retries due together / whole path": due.rate / usual.rate}


def crowd(rig: Rig, count: int) -> Figures:
    """Memory with 100,000 webhooks, each of which gets a delivery, beside that with 1,000."""
    few, many = (drain(rig, spread(rig.nginx.url(), n), count).memory for n in (1000, 100_000))
    return {f"100,000 webhooks add to the {role}, MB": many[role] - few[role] for role in ROLES[:2]}


def idle(rig: Rig, _count: int) -> Figures:
    """`serve` with nothing to do."""
    with rig.fleet(spread(rig.nginx.url())) as subject:
        pid = subject.fleet.start("serve").pid
        time.sleep(5)
        before = cpu_seconds(pid)
        time.sleep(20)
        used = cpu_seconds(pid) - before
        return {"idle, % of a core": used / 20 * 100, "idle, MB": peak_megabytes(pid)}


def replicas(rig: Rig, count: int) -> Figures:
    """Endpoints that take 100 ms, and dispatchers with 100 sockets each."""
    figures = {}
    for dispatchers in 1, 2, 4:
        with rig.fleet(spread(rig.nginx.url("/slow"), 2400), max_sockets=100) as subject:
            subject.warm_up(dispatchers)
            rate = subject.drain(count // 10 * dispatchers).rate
        figures[f"dispatchers × {dispatchers}, a second"] = rate
    return figures


def ingest(rig: Rig, count: int) -> Figures:
    """POST /v1/events at 64 connections, with only `api` running."""
    count //= 2
    with rig.fleet([Webhook("acme", rig.nginx.url())]) as subject:
        api, token = subject.fleet.start("api"), subject.fleet.settings["ADMIN_TOKEN"]
        command = ["ab", "-q", "-k", "-c64", f"-n{count}", "-Tapplication/json", f"-p{rig.body}"]
        began = time.perf_counter()
        subprocess.run(
            [*command, f"-HAuthorization: Bearer {token}", f"{api.url}/v1/events"],
            check=True,
            capture_output=True,
        )
        elapsed = time.perf_counter() - began
        assert sum(subject.fleet.kafka.ends("events").values()) == count, "events are missing"
    return {"POST /v1/events, a second": count / elapsed}


def bridge(rig: Rig, count: int) -> Figures:
    """A backlog on another topic, until it is on the events topic, beside the whole path."""
    webhooks = spread(rig.nginx.url())
    usual = drain(rig, webhooks, count).rate
    count *= 3  # or it would be over too soon to time
    with rig.fleet(webhooks) as subject:
        fleet = subject.fleet
        fleet.kafka.create("orders", 12)
        load.emit(fleet, webhooks, count, "orders")
        orders = {"account": "{/accountId}", "type": "{/type}", "startAt": "earliest"}
        process = fleet.start("bridge", wait=False, bridge_config=bridge_file(fleet, orders=orders))
        began = datetime.fromisoformat(process.wait_log("took ")["time"]).timestamp()
        wait_for(lambda: sum(fleet.kafka.ends("events").values()) >= count, "the events")
        rate = count / (time.time() - began)
        return {
            "bridge, a second": rate,
            "bridge / whole path": rate / usual,
            "bridge, µs of CPU": cpu_seconds(process.pid) / count * 1e6,
            "bridge, MB": peak_megabytes(process.pid),
        }


def tracing(rig: Rig, count: int) -> Figures:
    """The whole path with 1% of events traced, between two runs with none."""
    webhooks = spread(rig.nginx.url())
    before = drain(rig, webhooks, count)
    variables = {
        "otel_exporter_otlp_endpoint": rig.nginx.url(),
        "otel_traces_sampler": "parentbased_traceidratio",
        "otel_traces_sampler_arg": 0.01,
    }
    with rig.fleet(webhooks, **variables) as subject:
        subject.warm_up()
        traced = subject.drain(count)
        series = 'hookfleet_spans_total{outcome="sent"}'
        wait_for(lambda: metric(subject.running("dispatcher"), series) > count / 200, "the spans")
    after = drain(rig, webhooks, count)

    def cpu(run: Run) -> float:
        return run.cpu["producer"] + run.cpu["dispatcher"]

    return {
        "tracing 1% / whole path": 2 * traced.rate / (before.rate + after.rate),
        "tracing 1%, the two roles' CPU / without": 2 * cpu(traced) / (cpu(before) + cpu(after)),
    }


SCENARIOS: dict[str, Callable[[Rig, int], Figures]] = {
    each.__name__: each
    for each in (
        path,
        shapes,
        handshakes,
        latency,
        scale,
        retries,
        crowd,
        idle,
        replicas,
        ingest,
        bridge,
        tracing,
    )
}
