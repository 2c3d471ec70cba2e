"""The inbox's rate beside pgbench's and the last release's, and what a long line costs others.

    ./dev bench inbox
    .dev/venv/bin/python tests/bench/inbox.py    the same, once ./dev build has run

It starts a PostgreSQL of its own, with durable commits, and exits with 1 if a target is missed.
"""

import argparse
import copy
import json
import math
import os
import random
import re
import select
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

import psycopg  # noqa: E402

from support import RELEASED_BINARY, Endpoint, Gate, Postgres, Reply, free_port, wait_until  # noqa: E402
from support.inbox import signed, source  # noqa: E402
from tools.services.postgres import program  # noqa: E402

CONNECTIONS = 64
BODY_BYTES = 1024
SUBJECTS = 10_000
LINE, OTHERS = 30_000, 300

# The least and the most for each median.
TARGETS = {
    "ratio, handler hanging": (1.0, math.inf),
    "ratio, handler working": (1.0, math.inf),
    "to the release, hanging": (0.9, math.inf),
    "to the release, working": (0.9, math.inf),
    "p99 at half the rate, ms": (0, 50),
    "beside a line, to alone": (0, 2),
}

# Requests are signed beforehand, so a run at full speed is bounded by their number as well.
MOST_PER_SECOND = 40_000

Request = tuple[bytes, bytes]


def make_bodies() -> list[bytes]:
    chance = random.Random(1)
    bodies = []
    for n in range(SUBJECTS):
        lines = [{"sku": chance.randbytes(6).hex(), "cents": 1000 + i} for i in range(20)]
        event = {"type": "order.paid", "subject": f"order_{n}", "lines": lines, "note": ""}
        event["note"] = chance.randbytes(BODY_BYTES).hex()[: BODY_BYTES - len(json.dumps(event))]
        bodies.append(json.dumps(event).encode())
    return bodies


def sign_requests(bodies: Sequence[bytes], count: int) -> Iterator[Request]:
    for n in range(count):
        body = bodies[n % len(bodies)]
        headers = signed(f"msg_{os.urandom(12).hex()}", body) | {"content-length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        yield f"POST /in/bench HTTP/1.1\r\nhost: inbox\r\n{lines}\r\n".encode(), body


def drive(port: int, requests: Sequence[Request], seconds: float, rate: float) -> list[float]:
    """Sends for `seconds`, at `rate` or, if that is infinite, as fast as answers come.

    Returns each answer's time, counted from when its request was due.
    """
    with ExitStack() as cleanup:
        poller = cleanup.enter_context(select.epoll())
        peers = {}
        for _ in range(CONNECTIONS):
            peer = cleanup.enter_context(socket.create_connection(("127.0.0.1", port)))
            poller.register(peer, select.EPOLLIN)
            peers[peer.fileno()] = peer
        idle, due_at, times = deque(peers), {}, []
        began, sent = time.perf_counter(), 0
        while True:
            now = time.perf_counter() - began
            more = sent < len(requests) and (now if rate == float("inf") else sent / rate) < seconds
            while more and idle and sent < len(requests) and sent / rate <= now:
                due_at[idle[0]] = sent / rate
                peers[idle.popleft()].sendmsg(requests[sent])
                sent += 1
            if not more and len(idle) == CONNECTIONS:
                return times
            for number, _ in poller.poll(max(sent / rate - now, 0) if more and idle else 1):
                answer = peers[number].recv(4096)
                while answer.startswith(b"HTTP/1.1 200") and not answer.endswith(b"}"):
                    answer += peers[number].recv(4096) or b"}"
                if not answer.endswith(b'{"received":true}'):
                    raise RuntimeError(f"the inbox answered {answer[:200]!r}")
                times.append(time.perf_counter() - began - due_at[number])
                idle.append(number)


class Bench:
    def __init__(self, directory: Path, url: str, binary: Path, seconds: int) -> None:
        self.directory, self.url, self.binary, self.seconds = directory, url, binary, seconds
        self.bodies = make_bodies()

    def sql(self, statement: str) -> object:
        with psycopg.connect(self.url, autocommit=True) as database:
            cursor = database.execute(statement)
            return cursor.fetchall()[0][0] if cursor.description else None

    def reset(self) -> None:
        self.sql("DROP SCHEMA IF EXISTS inbox CASCADE; DROP TABLE IF EXISTS baseline")
        self.sql("CHECKPOINT")

    def pgbench(self) -> float:
        """The cheapest insert of that size: prepared, with one sequential index."""
        self.reset()
        self.sql("CREATE TABLE baseline (id bigserial PRIMARY KEY, raw bytea NOT NULL)")
        script = self.directory / "insert.sql"
        script.write_text(f"INSERT INTO baseline (raw) VALUES ('\\x{self.bodies[0].hex()}')\n")
        flags = ["-n", "-M", "prepared", "-c", CONNECTIONS, "-j", 2, "-T", self.seconds]
        command = [program("pgbench"), *map(str, flags), "-f", script, self.url]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return float(re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)[0])

    @contextmanager
    def inbox(self, handler: dict[str, str]) -> Iterator[int]:
        self.reset()
        config, log = self.directory / "inbox.json", self.directory / "inbox.log"
        config.write_text(json.dumps({"sources": {"bench": source(handler=handler)}}))
        port = free_port()
        command = [self.binary, "inbox", "--inbox-config", config, "--database-url", self.url]
        command += ["--listen", f"127.0.0.1:{port}", "--ops-listen", f"127.0.0.1:{free_port()}"]
        with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as process:
            try:
                wait_until(lambda: '"started"' in log.read_text(), log.read_text)
                yield port
            finally:
                process.kill()

    def accept(self, handler: dict[str, str], rate: float = float("inf")) -> tuple[float, float]:
        """Returns events a second, and the 99th percentile of the answer time."""
        requests = list(sign_requests(self.bodies, int(min(rate, MOST_PER_SECOND) * self.seconds)))
        with self.inbox(handler) as port:
            began = time.perf_counter()
            times = drive(port, requests, self.seconds, rate)
            elapsed = time.perf_counter() - began
            stored = self.sql("SELECT count(*) FROM inbox.webhook_events")
        if stored != len(times):
            raise RuntimeError(f"{len(times)} events were answered 200, but {stored} are stored")
        return len(times) / elapsed, statistics.quantiles(times, n=100)[98]

    def drain(self, handler: dict[str, str], count: int = 5_000) -> float:
        """Events a second through the workers, from the first to the last."""
        with self.inbox(handler) as port:
            drive(port, list(sign_requests(self.bodies, count)), 60, float("inf"))
            left = "SELECT count(*) FROM inbox.webhook_events WHERE processed_at IS NULL"
            wait_until(lambda: self.sql(left) == 0, "the workers", timeout=120)
        span = "SELECT max(processed_at) - min(processed_at) FROM inbox.webhook_events"
        return count / self.sql(span).total_seconds()

    def beside_line(self, handler: dict[str, str], length: int) -> float:
        """Seconds for OTHERS events of as many subjects, while `length` wait for one subject."""
        line = list(sign_requests(self.bodies[:1], length))
        others = list(sign_requests(self.bodies[1:], OTHERS))
        with self.inbox(handler) as port:
            drive(port, line, 60, math.inf)
            began = self.sql("SELECT now()")
            drive(port, others, 60, math.inf)
            subjects = ",".join(f"order_{n + 1}" for n in range(OTHERS))
            left = f"""SELECT count(*) FROM inbox.webhook_events WHERE source = 'bench'
                       AND subject_id = ANY ('{{{subjects}}}') AND processed_at IS NULL
                       AND dead_at IS NULL"""
            wait_until(lambda: self.sql(left) == 0, "the workers", timeout=120)
        last = "SELECT max(processed_at) FROM inbox.webhook_events WHERE subject_id <> 'order_0'"
        return (self.sql(last) - began).total_seconds()

    def round(
        self, hanging: dict[str, str], working: dict[str, str], slow: dict[str, str]
    ) -> dict[str, float]:
        release = copy.copy(self)
        release.binary = RELEASED_BINARY
        baseline = self.pgbench()
        alone, released_alone = (each.accept(hanging)[0] for each in (self, release))
        released_beside_work, beside_work = (each.accept(working)[0] for each in (release, self))
        others_alone = self.beside_line(slow, 0)
        return {
            "pgbench, inserts/s": baseline,
            "accepted/s, handler hanging": alone,
            "ratio, handler hanging": alone / baseline,
            "accepted/s, handler working": beside_work,
            "ratio, handler working": beside_work / baseline,
            "to the release, hanging": alone / released_alone,
            "to the release, working": beside_work / released_beside_work,
            "p99 at half the rate, ms": self.accept(hanging, alone / 2)[1] * 1000,
            "processed/s": self.drain(working),
            f"{OTHERS} events alone, s": others_alone,
            "beside a line, to alone": self.beside_line(slow, LINE) / others_alone,
        }


def main(arguments: Sequence[str] = ()) -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=int, default=5, help="of each measurement")
    parser.add_argument("--rounds", type=int, default=3, help="of which the median is given")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/hookfleet")
    given = parser.parse_args(arguments)

    with ExitStack() as cleanup:
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        postgres = cleanup.enter_context(Postgres(directory / "postgres"))
        hanging = {"url": cleanup.enter_context(Endpoint()).route(Reply(gate=Gate())).url}
        bench = Bench(directory, postgres.url(), given.binary, given.seconds)
        bench.sql("CREATE FUNCTION nothing(jsonb, bytea) RETURNS void LANGUAGE sql AS ''")
        slow = {"url": cleanup.enter_context(Endpoint()).route(Reply(delay=0.01)).url}
        rounds = [bench.round(hanging, {"function": "nothing"}, slow) for _ in range(given.rounds)]

    medians = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    for name, median in medians.items():
        print(f"{name:30}{median:10.2f}   ({', '.join(f'{each[name]:.2f}' for each in rounds)})")
    missed = [name for name, (least, most) in TARGETS.items() if not least <= medians[name] <= most]
    print(f"Missed: {'; '.join(missed)}" if missed else "Every target is met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
