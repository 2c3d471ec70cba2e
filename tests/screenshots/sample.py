"""A day in a made-up account, written straight into history. Nothing is sent to its URLs."""

import json
import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

import psycopg

from support import Account, Fleet
from support.history import id_at

HOUR = 3600
TYPES = ["invoice.paid"] * 3 + ["invoice.created", "payment.succeeded", "payment.refunded"]
POOL_ERROR = b'{"error":"database connection pool exhausted","requestId":"7f3a91c2"}'
GATEWAY_ERROR = b"<html>\n<head><title>502 Bad Gateway</title></head>\n</html>"
WAITS = [0, 10, 70, 670, 4270, 25870]

Answer = tuple[int | None, int, bytes | None]  # status, milliseconds, body

OUTAGE: list[Answer] = [
    (503, 412, POOL_ERROR),
    (503, 388, POOL_ERROR),
    (None, 15000, None),
    (502, 31, GATEWAY_ERROR),
    (503, 402, POOL_ERROR),
    (503, 395, POOL_ERROR),
]


@dataclass
class Sent:
    at: float
    status: str
    answers: list[Answer] = field(default_factory=list)
    reason: str | None = None


def _traffic(chance: random.Random, per_hour: int, now: float) -> Iterator[Sent]:
    """Busiest by day, and all delivered."""
    at = now - 24.5 * HOUR
    while (at := at + chance.expovariate(per_hour / HOUR)) < now - 5:
        if chance.random() < 0.62 + 0.38 * math.cos((now - at - 5 * HOUR) / (12 * HOUR) * math.pi):
            yield Sent(at, "DELIVERED", [(200, round(chance.lognormvariate(4.8, 0.35)), b"ok")])


def _with_incident(chance: random.Random, sent: Sent, now: float) -> Sent:
    hours_ago = (now - sent.at) / HOUR
    if 8 < hours_ago < 9.6 and chance.random() < 0.6:
        return Sent(
            sent.at, "FAILED", [(503, chance.randrange(300, 520), POOL_ERROR)] * 6, "exhausted"
        )
    return sent


def _write(database: psycopg.Connection, webhook: str, sent: Sent, chance: random.Random) -> str:
    delivery, kind = id_at(sent.at), chance.choice(TYPES)
    event = f"evt_{chance.getrandbits(64):016x}"
    data = {"invoice": f"in_{chance.randrange(10**6)}", "amount": 12900, "currency": "eur"}
    body = json.dumps({"id": event, "type": kind, "accountId": "acme", "data": data})
    tried = len(sent.answers)
    due = datetime.fromtimestamp(sent.at + WAITS[tried], UTC) if sent.status == "PENDING" else None
    database.execute(
        "INSERT INTO hookfleet.bodies VALUES (%s, 'application/json', %s)",
        [delivery, body.encode()],
    )
    database.execute(
        "INSERT INTO hookfleet.deliveries VALUES (%s, %s, %s, NULL, %s, %s, %s, %s, %s, %s)",
        [delivery, webhook, delivery, due, sent.status, sent.reason, tried, event, kind],
    )
    for index, (status, duration, answer) in enumerate(sent.answers):
        error = (None, None) if status else ("timeout", "Operation timed out after 15 seconds")
        database.execute(
            "INSERT INTO hookfleet.attempts VALUES (%s, to_timestamp(%s), %s, %s, %s, %s, %s, %s)",
            [delivery, sent.at + WAITS[index], index + 1, duration, status, *error, answer],
        )
    return delivery


def fill(fleet: Fleet, account: Account) -> dict[str, str]:
    """Returns the console's paths of the main webhook, and of a failed and a pending delivery."""
    chance, now = random.Random(1), time.time()
    for days in (0, 1, 2):
        fleet.sql("SELECT hookfleet.open_day(now() - %s * interval '1 day')", [days])

    def add(host: str, description: str, history: list[Sent], **fields: object) -> list[str]:
        url = f"https://{host}.example.com/webhooks"
        webhook = account.webhook(url, description=description, **fields)["id"]
        with psycopg.connect(fleet.database_url) as database, database.pipeline():
            ids = [_write(database, webhook, sent, chance) for sent in history]
        return [f"/webhooks/{webhook}/deliveries/{each}" for each in ids]

    def quiet() -> list[Sent]:
        return list(_traffic(chance, 4, now))

    add("staging", "Staging", [], enabled=False)
    add("warehouse", "Data warehouse", [Sent(s.at, "PENDING") for s in quiet()], paused=True)
    refused = [Sent(s.at, "FAILED", [(401, 48, b"bad signature")], "refused") for s in quiet()]
    add("crm", "CRM sync", quiet()[:20] + refused[20:], events=["customer.*"])
    add("alerts", "Chat alerts", quiet(), events=["invoice.paid", "payment.*", "customer.*"])
    billing = [_with_incident(chance, sent, now) for sent in _traffic(chance, 260, now - 120)]
    billing += [
        Sent(now - 100, "DELIVERED", [OUTAGE[0], (200, 131, b"ok")]),
        Sent(now - 85, "PENDING", OUTAGE[:2] + OUTAGE[3:4]),
        Sent(now - 40, "DELIVERED", [(200, 118, b"ok")]),
        Sent(now - 31, "FAILED", [(422, 64, b'{"error":"unknown customer"}')], "refused"),
        Sent(now - 9, "DELIVERED", [(200, 124, b"ok")]),
    ]
    billing.insert(0, Sent(now - 24.9 * HOUR, "FAILED", OUTAGE, "exhausted"))
    paths = add("billing", "Billing service", billing, events=["invoice.*", "payment.*"])
    failed = paths[0]
    return {"webhook": failed.partition("/deliveries")[0], "failed": failed, "pending": paths[-4]}
