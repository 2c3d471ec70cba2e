"""Backlogs: what they cost while they wait, how soon and how fast they move, and what they cost
their neighbours."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from chaos.sink import Sink

from support import RELEASED_BINARY
from support.process import BINARY

from . import load
from .load import Webhook
from .rig import Rig, Subject, wait_for
from .scenarios import ROLES, Figures, drain, spread
from .usage import peak_megabytes

TIMEOUT_SECONDS = 15
WATCH_SECONDS = 10

AT_LEAST = {
    "draining / whole path": 0.7,
    "draining, last tenth / first": 0.9,
}
AT_MOST = {
    "paused, records written to Kafka": 0,
    "paused, % of a core": 2,
    "paused and draining, largest role, MB": 128,
    "a new backlog's room that is new": 0.1,
    "resume to first request, s": 2,
    "raised limit to first request, s": 2,
    "retry now to first request, s": 2,
    "recovery to flowing, s": TIMEOUT_SECONDS + 5,
    "transactions with 10 times the backlogs / without": 1.25,
    "part of a burst that goes first": 0.33,
    "part of a fan-out that goes first": 0.33,
    "longest wait beside slow webhooks, s": 2,
    "dispatcher's CPU / the release's": 1.05,
    "roles' CPU / the release's": 1.05,
}


def change(subject: Subject, assignments: str) -> None:
    subject.fleet.sql(f"UPDATE hookfleet.webhooks SET {assignments}")


def parked(subject: Subject) -> int:
    return int(subject.fleet.sql("SELECT sum(count) FROM hookfleet.backlogs")[0]["sum"] or 0)


def fill(subject: Subject, count: int) -> None:
    """Pauses every webhook, and returns once that many more deliveries are in both tables."""
    change(subject, "paused = true")
    rows, results = parked(subject) + count, subject.recorded() + count
    if not subject.running("producer"):
        subject.start("producer")
    load.emit(subject.fleet, subject.webhooks, count)
    wait_for(lambda: parked(subject) == rows and subject.recorded() >= results, "the backlog")


def time_to_request(rig: Rig, action: Callable[[], object]) -> float:
    before, began = rig.nginx.requests(), time.monotonic()
    action()
    wait_for(lambda: rig.nginx.requests() > before, "a request")
    return time.monotonic() - began


def waiting_costs(subject: Subject) -> Figures:
    kafka = subject.fleet.kafka

    def written() -> int:
        return sum(sum(kafka.ends(name).values()) for name in kafka.names())

    time.sleep(16)  # for the last commits' landmarks, and then their copies
    records, before = written(), subject.cpu()
    time.sleep(WATCH_SECONDS)
    used = sum(subject.cpu()[role] - before[role] for role in ROLES)
    return {
        "paused, records written to Kafka": written() - records,
        "paused, % of a core": used / WATCH_SECONDS * 100,
    }


def new_room(subject: Subject, count: int, row_bytes: float) -> float:
    """What part of the room for `count` more rows the table takes from the disk."""
    dead = "SELECT n_dead_tup FROM pg_stat_user_tables WHERE relname = 'backlog'"
    wait_for(lambda: subject.fleet.sql(dead)[0]["n_dead_tup"] < 5 * count, "autovacuum")
    before = table_bytes(subject)
    fill(subject, count)
    return max(table_bytes(subject) - max(before, 10 * count * row_bytes), 0) / (count * row_bytes)


def table_bytes(subject: Subject) -> int:
    return subject.fleet.sql("SELECT pg_total_relation_size('hookfleet.backlog') AS n")[0]["n"]


def paused(rig: Rig, count: int) -> Figures:
    """Ten times `count` deliveries wait for one paused webhook, and then drain."""
    usual = drain(rig, spread(rig.nginx.url()), count).rate
    with rig.fleet(spread(rig.nginx.url(), 1)) as subject:
        subject.warm_up()
        fill(subject, 10 * count)
        row_bytes = table_bytes(subject) / (10 * count)
        figures = waiting_costs(subject) | {"a parked delivery's row, bytes": row_bytes}
        with subject.timed(10 * count, results_each=1) as runs:
            before, marks = rig.nginx.requests(), []
            first = time_to_request(rig, lambda: change(subject, "paused = false"))
            for goal in 1, count, 9 * count, 10 * count:
                wait_for(lambda goal=goal: rig.nginx.requests() - before >= goal, "the drain")
                marks.append(time.monotonic())
        peaks = {each.role: peak_megabytes(each.pid) for each in subject.running()}
        figures |= {f"paused and draining, {role}, MB": peak for role, peak in peaks.items()}
        return figures | {
            "paused and draining, largest role, MB": max(peaks.values()),
            "resume of that to first request, s": first,
            "draining / whole path": runs[0].rate / usual,
            "draining, last tenth / first": (marks[1] - marks[0]) / (marks[3] - marks[2]),
            "a new backlog's room that is new": new_room(subject, count, row_bytes),
        }


def prompt(rig: Rig, count: int) -> Figures:
    """From a resume, a raised limit and `retry` to the first request."""
    count //= 100
    with rig.fleet([Webhook("acme", rig.nginx.url("/fail"))]) as subject:
        subject.start(*ROLES, "api")
        api = subject.fleet.admin("acme")
        path = f"/v1/webhooks/{subject.fleet.sql('SELECT id FROM hookfleet.webhooks')[0]['id']}"
        fill(subject, count)

        def patch(**fields: object) -> Callable[[], object]:
            return lambda: api.call("PATCH", path, fields)

        resumed = time_to_request(rig, patch(paused=False, ratePerSecond=0.001, retryDelays=[3600]))
        time.sleep(2)
        raised = time_to_request(rig, patch(ratePerSecond=None))
        wait_for(lambda: subject.recorded() >= 2 * count, "the first attempts")
        retried = time_to_request(rig, lambda: api.call("POST", f"{path}/retry", expect=202))
    return {
        "resume to first request, s": resumed,
        "raised limit to first request, s": raised,
        "retry now to first request, s": retried,
    }


@contextmanager
def watched_sink(rig: Rig) -> Iterator[Sink]:
    log = rig.directory / "sink.tsv"
    with Sink(log) as sink:
        yield sink
    log.unlink()


def hung(rig: Rig, count: int) -> Figures:
    """Half of `count` wait behind an endpoint that hangs, and recovers just after a new try."""
    count //= 2
    with watched_sink(rig) as sink, rig.fleet([Webhook("acme", sink.url("hang", 0))]) as subject:
        subject.start(*ROLES)
        load.emit(subject.fleet, subject.webhooks, count)
        wait_for(
            lambda: bool(sink.seen()) and sink.seen()[-1].time > sink.seen()[0].time + 10,
            "a second try",
        )
        sink.revive()
        revived_at, tried = time.time(), len(sink.seen())
        wait_for(lambda: len(sink.seen()) > tried + count // 10, "a tenth of the backlog")
        return {"recovery to flowing, s": sink.seen()[tried + count // 10].time - revived_at}


def transactions_with(rig: Rig, webhooks: int, count: int) -> float:
    """A second, while rate limits let `count` deliveries go in about half a minute."""
    query = "SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()"
    with rig.fleet(spread(rig.nginx.url(), webhooks)) as subject:
        subject.start(*ROLES)
        fill(subject, count)
        change(subject, f"paused = false, rate_per_second = {count / webhooks / 30}")
        time.sleep(3)
        before = subject.fleet.sql(query)[0]["xact_commit"]
        time.sleep(WATCH_SECONDS)
        made = subject.fleet.sql(query)[0]["xact_commit"] - before
        assert 0 < parked(subject) < count * 0.8, "the backlogs did not keep their pace"
    return made / WATCH_SECONDS


def backlogs(rig: Rig, count: int) -> Figures:
    """A tenth of `count` webhooks with a moving backlog each, beside a hundredth."""
    few, many = (transactions_with(rig, count // part, count) for part in (100, 10))
    return {
        "transactions a second with the backlogs": many,
        "transactions with 10 times the backlogs / without": many / few,
    }


def part_that_goes_first(rig: Rig, webhooks: int, events: int) -> float:
    """All of it is on the one partition, and the small account's last, when reading starts."""
    large = [Webhook("large", rig.nginx.url())] * webhooks
    with watched_sink(rig) as sink:
        small = Webhook("small", sink.url("ok", 0))
        with rig.fleet([*large, small], partitions=1) as subject:
            subject.start("producer", "recorder")
            for some, emitted in (large, events), ([small], 1):
                goal = subject.recorded() + len(some) * emitted
                load.emit(subject.fleet, some, emitted)
                wait_for(lambda goal=goal: subject.recorded() >= goal, "the producer")
            before = rig.nginx.requests()
            subject.fleet.start("dispatcher", wait=False)
            wait_for(lambda: bool(sink.seen()), "the small account")
            return (rig.nginx.requests() - before) / (webhooks * events)


def longest_wait_beside_slow(rig: Rig, events: int) -> float:
    large = [Webhook("large", rig.nginx.url("/sleepy"))] * 60
    with watched_sink(rig) as sink:
        small = Webhook("small", sink.url("ok", 0))
        with rig.fleet([*large, small], partitions=1) as subject:
            subject.start(*ROLES)
            subject.running("dispatcher")[0].wait_log("took ")
            emitter, topic = load.emitter(subject.fleet, 0), subject.fleet.kafka.name("events")
            for number in range(events):
                event = {"id": f"large_{number}", "type": small.type, "accountId": "large"}
                emitter.produce(topic, json.dumps(event | {"filler": "x" * 990_000}))
            sent = {}
            for number in range(60):
                sent[f"small_{number}"] = time.time()
                emitter.produce(topic, load.event(small, f"small_{number}"))
                time.sleep(0.25)
            emitter.flush()
            wait_for(lambda: len(sink.seen()) == len(sent), "the small account")
            return max(seen.time - sent[seen.event] for seen in sink.seen())


def shares(rig: Rig, count: int) -> Figures:
    """A small account behind a burst, behind a fan-out, and beside 60 slow webhooks of 1 MB."""
    return {
        "part of a burst that goes first": part_that_goes_first(rig, 1, count),
        "part of a fan-out that goes first": part_that_goes_first(rig, count // 20, 10),
        "longest wait beside slow webhooks, s": longest_wait_beside_slow(rig, count // 20_000),
    }


def unparked(rig: Rig, count: int) -> Figures:
    """CPU for a delivery that is not parked, in turns with the last release."""
    with ExitStack() as cleanup:
        subjects = [
            cleanup.enter_context(rig.fleet(spread(rig.nginx.url()), binary=binary))
            for binary in (RELEASED_BINARY, BINARY)
        ]
        for subject in subjects:
            subject.warm_up()
        turns = [[subject.drain(count // 2).cpu for subject in subjects] for _ in range(3)]
        assert not any(subjects[1].fleet.kafka.ends("parked").values()), "deliveries were parked"

    def ratio(*roles: str) -> float:
        return statistics.median(
            sum(ours[role] for role in roles) / sum(theirs[role] for role in roles)
            for theirs, ours in turns
        )

    return {
        "dispatcher's CPU / the release's": ratio("dispatcher"),
        "roles' CPU / the release's": ratio(*ROLES),
    }


SCENARIOS = {each.__name__: each for each in (paused, prompt, hung, backlogs, shares, unparked)}
