"""One scenario's fleet, endpoints and events, and the verdict on them."""

import random
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from support import Fleet, Kafka, Postgres, Process, wait_until

from .checker import ALWAYS, UNLESS_CRASHED, Checker
from .emitter import Audience, Emitter
from .sink import Sink

T = TypeVar("T")

ROLES = ("producer", "dispatcher", "scheduler", "recorder", "api")
MEMORY_LIMIT_MB = 256
_HOOKS_PER_ACCOUNT = 100


@dataclass
class Form:
    full: bool
    current: bool  # the binary has the newest libraries, and sanitizers
    seed: int


class Run:
    """The full form keeps the product's default partitions and retry delays."""

    def __init__(self, form: Form, kafka: Kafka, postgres: Postgres, directory: Path) -> None:
        self.form = form
        self.kafka, self.postgres = kafka, postgres
        self.random = random.Random(form.seed)
        self.first_wait = self.size(1, 10)
        self.failures: list[str] = []
        self.webhooks: list[str] = []  # ids, by hook number
        self.seen_logs: list[Path] = []
        self.directory = directory
        self.cleanup = ExitStack()
        self._began = time.monotonic()

    def size(self, short: T, full: T) -> T:
        return full if self.form.full else short

    def open(
        self,
        roles: Iterable[str] = ROLES,
        timed: bool = False,
        postgres_url: str | None = None,
        **settings: object,
    ) -> None:
        """Makes the fleet, and starts a process for each of the roles."""
        defaults = {
            "partitions": self.size(4, None),
            "retry_delays": self.size("1s,2s,4s", None),
        }
        servers = self.kafka.bootstrap, postgres_url or self.postgres.url()
        self.fleet = self.cleanup.enter_context(
            Fleet(self.directory, *servers, apart=True, **defaults | settings)
        )
        self.fleet.run("migrate")
        self.emitter = Emitter(self.fleet, self.directory / "emitted.tsv", self.random, timed)
        self.cleanup.callback(self.emitter.close)
        for process in [self.fleet.start(role, wait=False) for role in roles]:
            process.wait_ready()

    def running(self, role: str) -> list[Process]:
        return [p for p in self.fleet.processes if p.role == role and p.running]

    def sink(self, addresses: int = 1) -> Sink:
        self.seen_logs.append(self.directory / f"seen-{len(self.seen_logs)}.tsv")
        return self.cleanup.enter_context(Sink(self.seen_logs[-1], addresses))

    def hooks(self, count: int, url: Callable[[int], str], **fields: object) -> list[Audience]:
        """Makes webhooks that each take an event type of their own."""
        audiences = []
        for first in range(0, count, _HOOKS_PER_ACCOUNT):
            size = min(count - first, _HOOKS_PER_ACCOUNT)
            shared = self.audience(size, url, own_types=True, **fields)
            audiences += [Audience(shared.account, f"t{n}", [n]) for n in shared.hooks]
        return audiences

    def audience(
        self, count: int, url: Callable[[int], str], own_types: bool = False, **fields: object
    ) -> Audience:
        """Makes an account with webhooks that all take the same events."""
        account = self.fleet.account()

        def create(hook: int) -> str:
            events = [f"t{hook}" if own_types else "all"]
            return account.webhook(url(hook), events=events, **fields)["id"]

        hooks = range(len(self.webhooks), len(self.webhooks) + count)
        with ThreadPoolExecutor(2) as pool:
            self.webhooks += pool.map(create, hooks)
        account.close()
        return Audience(account.id, "all", hooks)

    def say(self, text: str) -> None:
        print(f"  {time.monotonic() - self._began:5.0f} s  {text}", flush=True)

    def require(self, holds: bool, figure: str) -> None:
        self.say(figure if holds else f"FAILED: {figure}")
        if not holds:
            self.failures.append(figure)

    def measure(self, holds: bool, figure: str) -> None:
        """For time and memory, which only the full form of the optimised binary can judge."""
        self.require(holds or not self.form.full or self.form.current, figure)

    def measure_memory(self, *roles: str) -> None:
        for role in roles:
            (process,) = self.running(role)
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
            self.measure(peak < MEMORY_LIMIT_MB, f"{role}'s peak memory: {peak:.0f} MB")

    def settle(self, timeout: float | None = None) -> None:
        """Waits for history to hold an end to every delivery, and for the topics to be empty."""
        self.emitter.flush()
        query = "SELECT count(*) AS ended FROM hookfleet.deliveries WHERE status <> 'PENDING'"
        deadline = time.monotonic() + (timeout or self.size(120, 900))
        while (ended := self.fleet.sql(query)[0]["ended"]) < self.emitter.deliveries:
            if time.monotonic() > deadline:
                self.require(False, f"only {ended:,} of {self.emitter.deliveries:,} ended in time")
                return
            time.sleep(self.size(0.25, 3))
        self.wait_idle()

    def wait_history(self, instant: float) -> None:
        """Waits until history says that it is complete up to then."""
        query = "SELECT extract(epoch FROM min(as_of)) AS at FROM hookfleet.history_progress"
        wait_until(lambda: (self.fleet.sql(query)[0]["at"] or 0) >= instant, "history", 300)

    def wait_idle(self) -> None:
        """A record on its way between topics could slip past one look, so it takes two alike."""
        topics = self.fleet.kafka
        readers = [("producer", "events"), ("dispatcher", "deliveries"), ("recorder", "results")]
        readers += [("backlog", "parked")]
        readers += [("scheduler", name) for name in topics.names() if name.startswith("retry.")]
        lags: dict[str, int] = {}

        def is_idle() -> bool:
            before = [topics.ends(topic) for _, topic in readers]
            lags.update({topic: topics.lag(role, topic) for role, topic in readers})
            return not any(lags.values()) and before == [topics.ends(t) for _, t in readers]

        wait_until(is_idle, lambda: f"every topic to be finished: {lags}", self.size(90, 300))
        left = "SELECT 1 FROM hookfleet.backlog UNION ALL SELECT 1 FROM hookfleet.backlogs LIMIT 1"
        wait_until(lambda: not self.fleet.sql(left), "the backlog to be empty", self.size(90, 300))

    def checker(self) -> Checker:
        return Checker(self.fleet.database_url, self.webhooks, self.emitter.log, self.seen_logs)

    def check(
        self, *, crashed: bool = False, timeout: float | None = None, excused: str = ""
    ) -> int:
        """Lets the fleet finish and applies the checker. Returns the number of repeats."""
        self.settle(timeout)
        with self.checker() as checker:
            rules = ALWAYS if crashed else ALWAYS | UNLESS_CRASHED
            rules = {name: rule for name, rule in rules.items() if name != excused}
            breaches = checker.breaches(rules, self.first_wait)
            repeats = checker.repeats()
        for name, breach in breaches.items():
            self.require(False, f"{breach.count:,} {name}, such as {breach.example}")
        if not breaches:
            self.say(f"{self.emitter.deliveries:,} deliveries: none lost, {repeats:,} repeats")
        return repeats

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()
