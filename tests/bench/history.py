"""How the time of each history request grows from 500,000 deliveries to 5 million.

Both histories sit in one private PostgreSQL, and requests alternate between them. Exits with 1 if
a list or the detail takes more than twice as long in the larger. docs/api.md gives the command.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from support import Fleet, Kafka, Postgres
from support.history import URL, iso
from tools.services import DEV_DIR

DAY = 86400
DAYS = 30
WEBHOOKS = 100
MOST_GROWTH = 2

# Webhook 1 gets 30% of the deliveries and never skips one. A type in a thousand is "rare".
FILL_DAY = """
WITH new AS MATERIALIZED (
    SELECT (lpad(to_hex(%(start)s + n * 86400000::bigint / %(count)s), 12, '0')
            || '7000a' || left(md5(random()::text), 15))::uuid AS id,
           CASE WHEN random() < 0.3 THEN 1 ELSE 2 + floor(random() * 99)::int END AS webhook,
           random() AS luck, n,
           CASE WHEN random() < 0.001 THEN 'rare' ELSE 'type.' || floor(random() * 10) END AS type
    FROM generate_series(0, %(count)s - 1) n
), packed AS MATERIALIZED (
    SELECT *, first_value(id) OVER (
        PARTITION BY n / 256, hookfleet.unix_ms(hookfleet.id_time(id)) / 86400000 ORDER BY n
    ) AS pack_id
    FROM new
), packs AS (
    INSERT INTO hookfleet.packs SELECT id, repeat('x', 256 * 200)::bytea FROM packed
    WHERE id = pack_id
), events AS (
    INSERT INTO hookfleet.events (id, sort_id, position, pack_id, pack_offset, size, matched,
        account_id, event_id, event_type, has_delivery)
    SELECT id, id, 1000 * hookfleet.unix_ms(hookfleet.id_time(id)), pack_id, n %% 256 * 200, 200,
           true, %(account)s, 'evt_' || md5(id::text), type, true
    FROM packed
)
INSERT INTO hookfleet.deliveries (id, webhook_id, body_id, status, attempt_count, event_id,
    event_type, attempt_started_at, attempt_duration_ms, attempt_http_status)
SELECT id, (%(webhooks)s::uuid[])[webhook], id,
       CASE WHEN luck < 0.04 THEN 'FAILED' WHEN luck < 0.05 THEN 'PENDING'
            WHEN luck < 0.07 AND webhook > 1 THEN 'SKIPPED' ELSE 'DELIVERED' END::hookfleet.status,
       1, 'evt_' || md5(id::text), type, now(), luck * 500, 200
FROM new
"""


class Subject:
    """A fleet with a month of history."""

    def __init__(self, fleet: Fleet, size: int, now: float) -> None:
        fleet.run("migrate")
        fleet.start("api")
        self.account = fleet.account()
        webhooks = [self.account.webhook(URL)["id"] for _ in range(WEBHOOKS)]
        self.busy, self.quiet = (f"/v1/webhooks/{id}" for id in webhooks[:2])
        for day in range(DAYS + 1):
            fleet.sql("SELECT hookfleet.open_day(to_timestamp(%s))", [now - day * DAY])
        for day in range(DAYS, 0, -1):
            start = int(now - day * DAY) * 1000
            owners = {"webhooks": webhooks, "account": self.account.id}
            fleet.sql(FILL_DAY, {"start": start, "count": size // DAYS} | owners)
        fleet.sql("SELECT hookfleet.take_positions(0)")
        fleet.sql("VACUUM ANALYZE")
        self.sample = fleet.sql(
            "SELECT id, event_id FROM hookfleet.deliveries TABLESAMPLE BERNOULLI (1)"
            " WHERE webhook_id = %s",
            [webhooks[0]],
        )

    def any(self, column: str) -> str:
        return str(random.choice(self.sample)[column])

    def time(self, path: str, params: dict[str, Any]) -> float:
        start = time.perf_counter()
        self.account.get(path, params=params).raise_for_status()
        return (time.perf_counter() - start) * 1000


Case = Callable[[Subject], tuple[str, dict[str, Any]]]


def listing(**filters: object) -> Case:
    return lambda subject: (f"{subject.busy}/deliveries", filters)


def cases(now: float) -> dict[str, Case]:
    def some_day() -> dict[str, str]:
        since = now - random.uniform(1, DAYS) * DAY
        return {"since": iso(since), "until": iso(since + DAY)}

    return {
        "no filter": listing(),
        "no filter, a quiet webhook": lambda s: (f"{s.quiet}/deliveries", {}),
        "`cursor`": lambda s: (f"{s.busy}/deliveries", {"cursor": s.any("id")}),
        "`status`": listing(status="FAILED"),
        "`status`, no match": listing(status="SKIPPED"),
        "`event`": listing(event="type.3"),
        "`event`, a rare one": listing(event="rare"),
        "`event`, no match": listing(event="none"),
        "`status` and `event`": listing(status="FAILED", event="type.3"),
        "`status` and `event`, both rare": listing(status="PENDING", event="rare"),
        "`eventId`": lambda s: (f"{s.busy}/deliveries", {"eventId": s.any("event_id")}),
        "`since` and `until`": lambda s: (f"{s.busy}/deliveries", some_day()),
        "`unresolved`": listing(unresolved="true"),
        "`include=payload`": listing(include="payload"),
        "one delivery": lambda s: (f"{s.busy}/deliveries/{s.any('id')}", {}),
        "the search": lambda s: ("/v1/search", {"eventId": s.any("event_id")}),
        "events": lambda _: ("/v1/events", {}),
        "events, `event`": lambda _: ("/v1/events", {"event": "type.3"}),
        "events, `event`, no match": lambda _: ("/v1/events", {"event": "none"}),
        "events, `eventId`": lambda s: ("/v1/events", {"eventId": s.any("event_id")}),
        "events, a day's payloads": lambda _: ("/v1/events", some_day() | {"include": "payload"}),
        "the feed, from the start": lambda _: ("/v1/feed", {}),
        "the feed, `since`": lambda _: ("/v1/feed", {"since": some_day()["since"]}),
        "the feed, `events`": lambda _: ("/v1/feed", {"events": "type.3"}),
    }


def summaries() -> dict[str, Case]:
    """These count what they cover, so they are shown but not held to the bound."""
    return {
        "stats of a day": lambda s: (f"{s.busy}/stats", {}),
        "stats of a day, with `recovered`": lambda s: (
            f"{s.busy}/stats",
            {"include": "resolution"},
        ),
        "health of 100 webhooks": lambda _: ("/v1/webhooks", {"include": "health", "limit": 100}),
    }


def compare(name: str, case: Case, subjects: list[Subject], rounds: int) -> float:
    times = [[subject.time(*case(subject)) for subject in subjects] for _ in range(rounds)]
    small, large = map(statistics.median, zip(*times, strict=True))
    print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.2f} |", flush=True)
    return large / small


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", type=int, default=500_000)
    parser.add_argument("--large", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=51)
    options = parser.parse_args()

    now = time.time()
    with ExitStack() as cleanup:
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        # These shorten the loading, and have no bearing on reads.
        quick = {"fsync": "off", "full_page_writes": "off", "autovacuum": "off"}
        postgres = cleanup.enter_context(Postgres(directory / "postgres", quick))
        subjects = []
        for size in options.small, options.large:
            print(f"loading {size:,} deliveries", file=sys.stderr)
            (logs := directory / str(size)).mkdir()
            fleet = Fleet(logs, Kafka(DEV_DIR / "kafka").bootstrap, postgres.url())
            subjects.append(Subject(cleanup.enter_context(fleet), size, now))

        print(f"| Request | ms at {options.small:,} | ms at {options.large:,} | Ratio |")
        print("|---|--:|--:|--:|")
        growth = [compare(*each, subjects, options.rounds) for each in cases(now).items()]
        for each in summaries().items():
            compare(*each, subjects, options.rounds)
    return int(max(growth) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
