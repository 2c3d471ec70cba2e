"""The servers of a benchmark, and one measured run on them."""

import os
import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from support import Fleet, Kafka, NameServer, Postgres, Process
from support.process import BINARY
from tools.services import ROOT
from tools.services.kafka import SUSTAINED_JVM

from . import load
from .nginx import Nginx
from .usage import cpu_seconds, peak_megabytes

# Sizes only: fsync, synchronous commit and full-page writes stay on.
POSTGRES_SIZES = {"shared_buffers": "2GB", "max_wal_size": "8GB"}
BASELINE_CONNECTIONS = 64
ON_THEIR_WAY = 1000  # events, in a sustained run
BARE = ROOT / "build/tests/bench/bare"
LONGEST_RUN = 900


@dataclass(frozen=True)
class Run:
    rate: float  # a second
    cpu: dict[str, float]  # microseconds each, by process
    memory: dict[str, float]  # megabytes at the peak, by role


def metric(processes: Sequence[Process], series: str) -> float:
    lines = (line for each in processes for line in each.ops.get("/metrics").text.splitlines())
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"{series} "))


def wait_for(condition: Callable[[], bool], what: str) -> None:
    """Asks seldom enough to cost the run nothing."""
    deadline = time.monotonic() + LONGEST_RUN
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)


class Rig:
    def __init__(self, cleanup: ExitStack) -> None:
        self.directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.kafka = cleanup.enter_context(Kafka(self.directory / "kafka", jvm=SUSTAINED_JVM))
        self.postgres = cleanup.enter_context(Postgres(self.directory / "postgres", POSTGRES_SIZES))
        self.nginx = cleanup.enter_context(Nginx(self.directory / "nginx"))
        self.names = cleanup.enter_context(NameServer(ttl=300))
        self.body = self.directory / "body.json"
        self.body.write_bytes(load.event(load.Webhook("acme", ""), "evt_1"))

    def baseline(self, url: str, count: int) -> Run:
        command = [BARE, url, self.body, count, BASELINE_CONNECTIONS]
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([*map(str, command), self.nginx.authority.ca_file], check=True)
        elapsed, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Run(count / elapsed, {"bare": cpu / count * 1e6}, {})

    def kafka_bytes(self, prefix: str) -> int:
        segments = (self.directory / "kafka").glob(f"data-0/{prefix}.*/*.log")
        return sum(each.stat().st_size for each in segments)

    def kafka_writes(self, prefix: str) -> int:
        """The batches on a fleet's topics. librdkafka sends each in a request of its own."""
        count = 0
        for segment in (self.directory / "kafka").glob(f"data-0/{prefix}.*/*.log"):
            with segment.open("rb", buffering=0) as file:
                while header := file.read(12):  # an offset, and the length of the rest
                    file.seek(int.from_bytes(header[8:]), os.SEEK_CUR)
                    count += 1
        return count

    def arrival_delays(self, since: float) -> list[float]:
        """In milliseconds, for the events that load.stamped() has named since then."""
        found = re.findall(r"(\S+) at_(\d+)\n", self.nginx.arrivals.read_text())
        # nginx rounds its times down to the millisecond.
        pairs = [(float(arrived) + 0.0005, int(sent) / 1e6) for arrived, sent in found]
        return [(arrived - sent) * 1000 for arrived, sent in pairs if sent >= since]

    @contextmanager
    def fleet(
        self, webhooks: Sequence[load.Webhook], binary: Path = BINARY, **settings: object
    ) -> Iterator["Subject"]:
        """With the default settings, but for what reaching nginx needs."""
        settings = {
            "partitions": None,
            "retry_delays": None,
            "ca_file": self.nginx.authority.ca_file,
            "dns_servers": self.names.address,
        } | settings
        logs = Path(tempfile.mkdtemp(dir=self.directory))
        with Fleet(logs, self.kafka.bootstrap, self.postgres.url(), **settings) as fleet:
            fleet.binary = binary
            fleet.run("migrate")
            load.register(fleet, webhooks)
            yield Subject(self, fleet, webhooks)


class Subject:
    """A fleet with a process for each role."""

    def __init__(self, rig: Rig, fleet: Fleet, webhooks: Sequence[load.Webhook]) -> None:
        self.rig, self.fleet, self.webhooks = rig, fleet, webhooks

    def start(self, *roles: str) -> None:
        for process in [self.fleet.start(role, wait=False) for role in roles]:
            process.wait_ready()

    def running(self, role: str | None = None) -> list[Process]:
        return [p for p in self.fleet.processes if p.running and role in (None, p.role)]

    def point_at(self, url: str) -> None:
        self.fleet.sql("UPDATE hookfleet.webhooks SET url = %s", [url])
        time.sleep(1)  # as long as a change may take to apply

    def recorded(self) -> float:
        return metric(self.running("recorder"), "hookfleet_results_recorded_total")

    def delivered(self) -> int:
        query = "SELECT count(*) FROM hookfleet.deliveries WHERE status = 'DELIVERED'"
        return self.fleet.sql(query)[0]["count"]

    def stored_bytes(self) -> int:
        self.fleet.sql("VACUUM")  # as autovacuum soon would
        return self.fleet.sql("SELECT pg_database_size(current_database()) AS size")[0]["size"]

    def cpu(self) -> dict[str, float]:
        rig = self.rig
        servers = {"Kafka": rig.kafka.daemons[0], "PostgreSQL": rig.postgres.daemon}
        used = {name: cpu_seconds(daemon.pid) for name, daemon in servers.items()}
        used["nginx"] = cpu_seconds(rig.nginx.daemon.pid)
        for process in self.running():
            used[process.role] = used.get(process.role, 0) + cpu_seconds(process.pid)
        return used

    @contextmanager
    def timed(self, count: int, results_each: int) -> Iterator[list[Run]]:
        """Times `count` deliveries until they are in PostgreSQL, from the start of the block or, if
        it starts a role, from when that has its partitions."""
        self.fleet.sql("CHECKPOINT")
        goal = self.recorded() + count * results_each
        delivered, arrived, cpu = self.delivered(), self.rig.nginx.requests(), self.cpu()
        known, began, runs = len(self.fleet.processes), time.time(), []
        yield runs
        for process in self.fleet.processes[known:]:
            began = datetime.fromisoformat(process.wait_log("took ")["time"]).timestamp()
        wait_for(lambda: self.recorded() >= goal, "the deliveries")

        def is_done() -> bool:
            """Counting rows is dear, so the figures are taken first. Only a retry comes later."""
            rate = count / (time.time() - began)
            used = {
                name: (now - cpu.get(name, 0)) / count * 1e6 for name, now in self.cpu().items()
            }
            runs[:] = [Run(rate, used, {p.role: peak_megabytes(p.pid) for p in self.running()})]
            return self.delivered() - delivered == count

        wait_for(is_done, "history to have every delivery")
        assert self.rig.nginx.requests() - arrived >= count, "the endpoint lacks deliveries"

    def measure(self, role: str, count: int, results_each: int) -> Run:
        """Starts the one role that is missing, and stops it again when its backlog is through."""
        with self.timed(count, results_each) as runs:
            process = self.fleet.start(role, wait=False)
        process.stop()
        return runs[0]

    def sustain(self, count: int) -> Run:
        """The whole path with no backlog: events are emitted as fast as they arrive."""
        self.start("producer")
        values = list(load.events(self.webhooks, count))
        emitter, topic = load.emitter(self.fleet, 5), self.fleet.kafka.name("events")
        with self.timed(count, results_each=2) as runs:
            before, sent = self.rig.nginx.requests(), 0
            while sent < count:
                goal = min(self.rig.nginx.requests() - before + ON_THEIR_WAY, count)
                for value in values[sent:goal]:
                    emitter.produce(topic, value)
                sent = goal
                emitter.poll(0)
                time.sleep(0.02)
            emitter.flush()
        self.running("producer")[0].stop()
        return runs[0]

    def post(self, count: int) -> Run:
        """The whole path, fed through the API. Every role must be running."""
        bodies = self.fleet.directory / "events.jsonl"
        bodies.write_bytes(b"\n".join(load.events(self.webhooks, count)))
        command = [BARE, f"{self.fleet.api_url}/v1/events", bodies, count, BASELINE_CONNECTIONS]
        header = f"Authorization: Bearer {self.fleet.settings['ADMIN_TOKEN']}"
        with self.timed(count, results_each=2) as runs:
            subprocess.run([*map(str, command)], check=True, env={"BARE_HEADER": header})
        bodies.unlink()
        return runs[0]

    def trickle(self, numbers: Iterable[int]) -> list[float]:
        """Posts 100 events a second, one for each number, to webhooks whose arrivals are logged.
        Returns how many milliseconds each took to arrive."""
        headers = {"Authorization": f"Bearer {self.fleet.settings['ADMIN_TOKEN']}"}
        began, sent = time.time(), 0
        with closing(HTTPConnection(urlsplit(self.fleet.api_url).netloc)) as api:
            for number in numbers:
                # Off the millisecond, so that nginx's rounding evens out.
                time.sleep(max(began + number / 100 + random.random() / 1000 - time.time(), 0))
                webhook = self.webhooks[number % len(self.webhooks)]
                body = load.event(webhook, load.stamped(time.time()))
                api.request("POST", "/v1/events", body, headers)
                answer = api.getresponse()
                assert answer.read() and answer.status == 202, "the API refused an event"
                sent += 1
        wait_for(lambda: len(self.rig.arrival_delays(began)) >= sent, "the arrivals")
        return self.rig.arrival_delays(began)

    def drain(self, count: int) -> Run:
        """The whole path, from a backlog of events that make `count` deliveries."""
        fan_out = len(self.webhooks) // len({(each.account, each.type) for each in self.webhooks})
        load.emit(self.fleet, self.webhooks, count // fan_out)
        return self.measure("producer", count, results_each=2)

    def warm_up(self, dispatchers: int = 1) -> None:
        """Starts every role but the producer, and opens its connections."""
        self.start("recorder", "scheduler", *["dispatcher"] * dispatchers)
        wait_for(
            lambda: all(each.logs("took ") for each in self.running("dispatcher")), "partitions"
        )
        self.drain(min(2 * len(self.webhooks), 20_000))
