"""Emits events, and logs each delivery that must follow: hook, event, digest and `sure`."""

import base64
import contextlib
import hashlib
import itertools
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import httpx
from confluent_kafka import Producer

from support import Client, Fleet

EVENT_BYTES = 256
FLUSH_SECONDS = 120


@dataclass(frozen=True)
class Audience:
    """Where an event goes: the webhooks, by number, that take this type in this account."""

    account: str
    type: str
    hooks: Sequence[int]


class Emitter:
    def __init__(
        self, fleet: Fleet, log: Path, chooser: random.Random, timed: bool = False
    ) -> None:
        """A `timed` one is not idempotent, which would spin on a core that the fleet needs."""
        self.log = log
        self.deliveries = 0  # that must follow from what has been emitted
        self._lines = log.open("w")
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._noise = base64.b64encode(chooser.randbytes(1 << 20))
        self.topic = fleet.kafka.name("events")
        self._errors: list[object] = []
        self._config = {
            "bootstrap.servers": fleet.brokers,
            "enable.idempotence": not timed,
            "max.in.flight": 1 if timed else 5,
            "linger.ms": 1,
            "sticky.partitioning.linger.ms": 2,
            "socket.nagle.disable": True,
            "message.max.bytes": 2 << 20,
            "message.timeout.ms": 0,
            "reconnect.backoff.max.ms": 1000,
            "delivery.report.only.error": True,
            "on_delivery": lambda error, _: self._errors.append(error),
            "log_level": 0,
        }
        self._producer = Producer(self._config)

    def reconnect(self) -> None:
        """Forgets what it knew of the topic."""
        self.flush()
        self._producer = Producer(self._config)

    def emit(self, audience: Audience, size: int = EVENT_BYTES, key: str | None = None) -> str:
        event, body = self._compose(audience, size)
        while True:
            try:
                self._producer.produce(self.topic, body, key)
                break
            except BufferError:
                self._producer.poll(0.05)
        self._note(audience, event, body, sure=True)
        return event

    def post(self, api: Client, audience: Audience) -> None:
        """Emits through the API. An event that is not acknowledged may arrive or not."""
        event, body = self._compose(audience, EVENT_BYTES)
        status = None
        with contextlib.suppress(httpx.TransportError):
            headers = {"Content-Type": "application/json"}
            status = api.post("/v1/events", content=body, headers=headers).status_code
        self._note(audience, event, body, sure=status == 202)

    def burst(self, audiences: Sequence[Audience], count: int, size: int = EVENT_BYTES) -> None:
        for audience in itertools.islice(itertools.cycle(audiences), count):
            self.emit(audience, size)
        self.flush()

    def flush(self) -> None:
        assert self._producer.flush(FLUSH_SECONDS) == 0, "Kafka did not take every event"
        assert not self._errors, f"Kafka refused events: {self._errors[:3]}"
        with self._lock:
            self._lines.flush()

    @contextlib.contextmanager
    def stream(self, audiences: Sequence[Audience], rate: float) -> Iterator[dict[str, float]]:
        """Emits to each audience in turn while the block runs. Yields when each event left."""
        turns, times = itertools.cycle(audiences), {}

        def emit_next() -> None:
            now = time.time()
            times[self.emit(next(turns))] = now

        with repeating(emit_next, rate):
            yield times
        self.flush()

    def close(self) -> None:
        self._lines.close()

    def _compose(self, audience: Audience, size: int) -> tuple[str, bytes]:
        number = next(self._numbers)
        event = f"e{number}"
        head = f'{{"id":"{event}","type":"{audience.type}","accountId":"{audience.account}","x":"'
        noise = self._noise[number % 4096 : number % 4096 + size - len(head) - 2]
        return event, b'%s%s"}' % (head.encode(), noise)

    def _note(self, audience: Audience, event: str, body: bytes, sure: bool) -> None:
        digest = hashlib.md5(body).hexdigest()
        with self._lock:
            self.deliveries += sure * len(audience.hooks)
            for hook in audience.hooks:
                self._lines.write(f"{hook}\t{event}\t{digest}\t{sure}\n")


@contextlib.contextmanager
def repeating(
    action: Callable[[], object], rate: float, count: int | None = None
) -> Iterator[None]:
    """Acts `rate` times a second until the block ends; with a `count`, that many times in all."""
    stopped = threading.Event()

    def repeat() -> None:
        start = time.monotonic()
        for done in itertools.islice(itertools.count(), count):
            ahead = start + done / rate - time.monotonic()
            if stopped.wait(max(ahead, 0.002)) if ahead > 0 else stopped.is_set():
                return
            action()

    with ThreadPoolExecutor(1) as pool:
        repeater = pool.submit(repeat)
        try:
            yield
            if count:
                repeater.result()
        finally:
            stopped.set()
        repeater.result()
