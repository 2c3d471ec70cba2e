"""History written straight into the database, for states and times that are slow to bring about."""

import secrets
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from .api import Account, Json
from .fleet import Fleet

# Nothing listens on the discard port, and a fleet without a dispatcher sends nothing.
URL = "http://127.0.0.1:9/hook"


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def id_at(seconds: float) -> str:
    return str(uuid.UUID(f"{round(seconds * 1000):012x}7000a{secrets.token_hex(8)[1:]}"))


class History:
    """A new webhook, of a new account unless one is given."""

    def __init__(self, fleet: Fleet, account: Account | None = None, **fields: object) -> None:
        self.fleet = fleet
        self.account = account or fleet.account()
        self.id: str = self.account.webhook(**{"url": URL} | fields)["id"]
        self.path = f"/v1/webhooks/{self.id}"

    def add(self, status: str, event_id: str | None = None, **options: object) -> str:
        """Records one delivery, and returns its id."""
        return self.add_all(status, [event_id or secrets.token_hex(8)], **options)[0]

    def add_all(
        self,
        status: str,
        event_ids: Sequence[str],
        *,
        at: float | None = None,
        type: str = "test.event",
        body: bytes | None = b"{}",
        durations: Sequence[int] = (),
        http_status: int | None = None,
        due_in: float | None = None,
    ) -> list[str]:
        """Records a delivery for each event, all at one time, with an attempt for each duration."""
        at = at or time.time() - 1
        ids = [id_at(at) for _ in event_ids]
        self.fleet.sql("SELECT hookfleet.open_day(hookfleet.id_time(%s))", [ids[0]])
        self.fleet.sql(
            """WITH new AS (
                SELECT * FROM unnest(%(ids)s::uuid[], %(events)s::text[]) AS new (id, event_id)
            ), bodies AS (
                INSERT INTO hookfleet.bodies
                SELECT id, 'application/json', %(body)s FROM new WHERE %(body)s::bytea IS NOT NULL
            ), attempts AS (
                INSERT INTO hookfleet.attempts
                    (delivery_id, started_at, number, duration_ms, http_status)
                SELECT id, hookfleet.id_time(id), number, ms, %(http_status)s
                FROM new, unnest(%(durations)s::int[]) WITH ORDINALITY AS each (ms, number)
            )
            INSERT INTO hookfleet.deliveries
                (id, webhook_id, body_id, status, attempt_count, event_id, event_type,
                 next_attempt_at)
            SELECT id, %(webhook)s, id, %(status)s, %(count)s, event_id, %(type)s, %(due)s
            FROM new""",
            {
                "ids": ids,
                "events": list(event_ids),
                "body": body,
                "durations": list(durations),
                "webhook": self.id,
                "status": status,
                "count": len(durations),
                "type": type,
                "http_status": http_status,
                "due": None if due_in is None else iso(time.time() + due_in),
            },
        )
        return ids

    def park(self, count: int, cause: str, since: float | None = None) -> None:
        """Gives the webhook a backlog's summary, with no rows for a dispatcher to find."""
        self.fleet.sql(
            "INSERT INTO hookfleet.backlogs (webhook_id, count, bytes, oldest_at, cause)"
            " VALUES (%s, %s, 0, to_timestamp(%s), %s)",
            [self.id, count, since or time.time(), cause],
        )

    def switch_off(self, reason: str) -> None:
        """Disables the webhook, as the recorder does."""
        self.fleet.sql(
            "UPDATE hookfleet.webhooks SET enabled = false, disabled_reason = %s WHERE id = %s",
            [reason, self.id],
        )

    def clone(self, count: int) -> None:
        """Adds so many newer webhooks, with no history and with secrets that cannot be opened."""
        self.fleet.sql(
            "INSERT INTO hookfleet.webhooks SELECT (jsonb_populate_record(w, jsonb_build_object("
            "'id', new))).* FROM hookfleet.webhooks w, unnest(%s::uuid[]) new WHERE id = %s",
            [[id_at(time.time() + 1) for _ in range(count)], self.id],
        )

    def deliveries(self, **filters: object) -> list[Json]:
        return self.account.deliveries(self.id, **filters)

    def ids(self, **filters: object) -> list[str]:
        return [delivery["id"] for delivery in self.deliveries(**filters)]
