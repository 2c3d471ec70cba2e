"""What a delivery costs, beside the last release. Both run on the same servers, one after the
other."""

import statistics
from collections.abc import Callable
from pathlib import Path

import psycopg

from support import RELEASED_BINARY
from support.process import BINARY

from .rig import Rig, Run, Subject, wait_for
from .scenarios import Figures, spread
from .usage import wake_ups

Measure = Callable[[Rig, Path, int], Figures]


def compare(title: str, measure: Measure, rig: Rig, count: int) -> Figures:
    theirs, ours = (measure(rig, binary, count) for binary in (RELEASED_BINARY, BINARY))
    figures = {}
    for name, figure in ours.items():
        figures[f"{title}, {name}"] = figure
        figures[f"{title}, {name} in the release"] = theirs[name]
        figures[f"{title}, {name} / the release's"] = figure / theirs[name]
    return figures


def costs(run: Run) -> Figures:
    servers = {f"CPU µs in {name}": run.cpu[name] for name in ("PostgreSQL", "Kafka")}
    roles = sum(run.cpu[role] for role in run.memory)
    total = sum(run.cpu.values())
    return {"a second": run.rate, "CPU µs in all": total, "CPU µs in the roles": roles} | servers


def tidying_seconds(subject: Subject, binary: Path) -> float:
    """PostgreSQL's CPU for what waits until the load has eased: announcements, and a vacuum."""
    before = subject.cpu()["PostgreSQL"]
    waiting = "SELECT id FROM hookfleet.announcements LIMIT 1"
    with psycopg.connect(subject.fleet.database_url, autocommit=True) as database:
        if binary != RELEASED_BINARY:
            wait_for(lambda: not database.execute(waiting).fetchone(), "the announcements to go")
        database.execute("VACUUM")
        return subject.cpu()["PostgreSQL"] - before


def from_backlog(rig: Rig, binary: Path, count: int) -> Figures:
    with rig.fleet(spread(rig.nginx.url()), binary) as subject:
        subject.warm_up()
        before = subject.stored_bytes()
        run = subject.drain(count)
        tidying = tidying_seconds(subject, binary) / count * 1e6
        return costs(run) | {
            "CPU µs with the tidying after": sum(run.cpu.values()) + tidying,
            "PostgreSQL's bytes": (subject.stored_bytes() - before) / count,
        }


def through_api(rig: Rig, binary: Path, count: int) -> Figures:
    with rig.fleet(spread(rig.nginx.url()), binary) as subject:
        subject.warm_up()
        subject.start("producer", "api")
        subject.post(count // 20)

        def counts() -> tuple[int, int]:
            woken = sum(wake_ups(each.pid) for each in subject.running())
            return rig.kafka_writes(subject.fleet.prefix), woken

        before, run, after = counts(), subject.post(count), counts()
    writes, woken = ((now - then) / count * 1000 for then, now in zip(before, after, strict=True))
    return costs(run) | {"Kafka writes per 1,000": writes, "wake-ups per 1,000": woken}


def at_light_load(rig: Rig, binary: Path, count: int) -> Figures:
    with rig.fleet(spread(rig.nginx.url("/logged"), 100), binary) as subject:
        subject.warm_up()
        subject.start("producer", "api")
        subject.trickle(range(200))
        return {"median ms": statistics.median(subject.trickle(range(count // 100)))}


def cost(rig: Rig, count: int) -> Figures:
    """CPU and disk for the whole path, beside the release."""
    return compare("from a backlog", from_backlog, rig, count)


def flow(rig: Rig, count: int) -> Figures:
    """The whole path, fed through the API at 64 connections, beside the release."""
    through_api(rig, RELEASED_BINARY, count // 2)  # has Java compile the paths of small requests
    return compare("through the API", through_api, rig, count)


def light(rig: Rig, count: int) -> Figures:
    """From POST to arrival at 100 events a second, beside the release."""
    return compare("POST to arrival", at_light_load, rig, count)


SCENARIOS = {each.__name__: each for each in (cost, flow, light)}
