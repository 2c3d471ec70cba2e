"""Compares what was emitted, what the endpoints saw and what history says.

The first two are loaded into temporary tables beside the third. Each rule is a query for the
deliveries that break it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psycopg

_TABLES = """
    SET work_mem = '256MB';
    SET temp_buffers = '512MB';
    CREATE TEMP TABLE hooks (hook int, webhook_id uuid);
    CREATE TEMP TABLE emitted (hook int, event text COLLATE "C", digest uuid, sure bool);
    CREATE TEMP TABLE seen (at float8, hook int, event text COLLATE "C", status int, digest uuid);
"""

# One row for each delivery that any of the three knows of.
_ACCOUNTS = """
    CREATE TEMP TABLE accounts AS
    WITH at_endpoint AS (
        SELECT hook, event, count(*) AS requests,
               count(*) FILTER (WHERE status = 200) AS successes,
               array_agg(DISTINCT digest) AS digests_seen,
               min(gap) FILTER (WHERE previous = 500) AS shortest_wait
        FROM (SELECT *, lag(status) OVER turns AS previous, at - lag(at) OVER turns AS gap
              FROM seen WINDOW turns AS (PARTITION BY hook, event ORDER BY at)) AS in_order
        GROUP BY hook, event
    ), tried AS (
        SELECT delivery_id AS id, count(*) AS attempts,
               count(*) FILTER (WHERE http_status IS NOT NULL) AS answers,
               count(*) FILTER (WHERE http_status = 200) AS successes
        FROM hookfleet.attempts GROUP BY delivery_id
    ), digests AS MATERIALIZED (
        SELECT id AS body_id, md5(body)::uuid AS digest FROM hookfleet.bodies
    ), in_history AS (
        SELECT hook, event_id AS event, count(*) AS row_count, min(status) AS status,
               min(digest::text)::uuid AS digest_kept, coalesce(sum(attempts), 0) AS attempts,
               coalesce(sum(answers), 0) AS answers_kept,
               coalesce(sum(successes), 0) AS successes_kept
        FROM hookfleet.deliveries
        LEFT JOIN hooks USING (webhook_id) LEFT JOIN tried USING (id)
        LEFT JOIN digests USING (body_id)
        GROUP BY hook, event_id
    )
    SELECT hook, event, sure, digest, coalesce(requests, 0) AS requests,
           coalesce(successes, 0) AS successes, digests_seen, shortest_wait,
           coalesce(row_count, 0) AS row_count, status, digest_kept,
           coalesce(attempts, 0) AS attempts, answers_kept, successes_kept
    FROM emitted
    FULL JOIN at_endpoint USING (hook, event) FULL JOIN in_history USING (hook, event)
"""

ALWAYS = {
    "lost": "sure AND successes = 0",
    "never emitted": "sure IS NULL",
    "altered on the way": "digests_seen <> ARRAY[digest]",
    "missing from history": "(sure OR requests > 0) AND row_count = 0",
    "twice in history": "row_count > 1",
    "left pending": "status = 'PENDING'",
    "wrong status in history": "(status = 'DELIVERED') <> (successes > 0)",
    "wrong body in history": "row_count > 0 AND digest_kept IS DISTINCT FROM digest",
    "success not in history": "status = 'DELIVERED' AND successes_kept = 0",
    "invented attempt": "answers_kept > requests OR successes_kept > successes",
}

# Only a crash or a lost partition excuses these.
UNLESS_CRASHED = {
    "repeated": "successes > 1",
    "retried early": "shortest_wait < %(first_wait)s",
    "attempt not in history": "attempts < requests",
}


@dataclass
class Breach:
    count: int
    example: str


class Checker:
    def __init__(
        self, database_url: str, webhooks: Iterable[str], emitted: Path, seen: Iterable[Path]
    ) -> None:
        """`webhooks` are ids in the order of their numbers."""
        self.database = psycopg.connect(database_url, autocommit=True)
        self.database.execute(_TABLES)
        with self.database.cursor().copy("COPY hooks FROM STDIN") as copy:
            for row in enumerate(webhooks):
                copy.write_row(row)
        for table, path in [("emitted", emitted), *(("seen", path) for path in seen)]:
            with self.database.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                copy.write(path.read_bytes())
        self.database.execute("ANALYZE hooks, emitted, seen")

    def breaches(self, rules: Mapping[str, str], first_wait: float) -> dict[str, Breach]:
        self.database.execute(f"DROP TABLE IF EXISTS pg_temp.accounts; {_ACCOUNTS}")
        found = {}
        for name, condition in rules.items():
            query = f"SELECT count(*), min(to_json(accounts)::text) FROM accounts WHERE {condition}"
            breach = Breach(*self.database.execute(query, {"first_wait": first_wait}).fetchone())
            if breach.count:
                found[name] = breach
        return found

    def repeats(self) -> int:
        """After breaches(): how many successes at the endpoints were not a delivery's first."""
        query = "SELECT coalesce(sum(successes - 1), 0) FROM accounts WHERE successes > 1"
        return int(self.database.execute(query).fetchone()[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()
