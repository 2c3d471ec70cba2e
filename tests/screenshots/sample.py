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
from support.history import History, id_at

HOUR = 3600
TYPES = ["invoice.paid"] * 3 + ["invoice.created", "payment.succeeded", "payment.refunded"]
CATALOGUE = {
    "customer.created": "A customer has signed up",
    "invoice.created": "An invoice is ready to be sent",
    "invoice.paid": "An invoice has been paid in full",
    "payment.refunded": "All or part of a payment has been returned",
}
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
    kind: str | None = None
    event: str | None = None
    resend_of: str | None = None
    id: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = id_at(self.at)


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


def _recovered(failed: list[Sent], at: float) -> list[Sent]:
    """A resend of each, which arrived."""
    for place, sent in enumerate(failed):
        sent.kind, sent.event = TYPES[place % len(TYPES)], f"evt_{sent.id[-12:]}{place:04x}"
    return [
        Sent(
            at + place * 20, "DELIVERED", [(200, 120, b"ok")], None, each.kind, each.event, each.id
        )
        for place, each in enumerate(failed)
    ]


def _log(database: psycopg.Connection, account: str, sent: Sent, *, matched: bool) -> None:
    data = {"invoice": f"in_{int(sent.at) % 10**6}", "amount": 12900, "currency": "eur"}
    body = json.dumps({"id": sent.event, "type": sent.kind, "accountId": account, "data": data})
    database.execute("INSERT INTO hookfleet.packs VALUES (%s, %s)", [sent.id, body.encode()])
    names = [account, sent.event, sent.kind]
    database.execute(
        "INSERT INTO hookfleet.events VALUES (%s, %s, %s, 0, %s, %s, %s, %s, %s, NULL, NULL, %s)",
        [sent.id, int(sent.at * 1e6), sent.id, len(body), matched, *names, sent.id],
    )


def _write(database: psycopg.Connection, webhook: str, sent: Sent) -> None:
    tried = len(sent.answers)
    is_retry = sent.status == "PENDING" and tried
    due = datetime.fromtimestamp(sent.at + WAITS[tried], UTC) if is_retry else None
    body, outcome = sent.resend_of or sent.id, (sent.status, sent.reason, tried)
    database.execute(
        "INSERT INTO hookfleet.deliveries VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)",
        [sent.id, webhook, body, sent.resend_of, due, *outcome, sent.event, sent.kind],
    )
    for index, (status, duration, answer) in enumerate(sent.answers):
        error = (None, None) if status else ("timeout", "Operation timed out after 15 seconds")
        started = sent.at + WAITS[index] + 0.012
        database.execute(
            "INSERT INTO hookfleet.attempts VALUES (%s, to_timestamp(%s), %s, %s, %s, %s, %s, %s)",
            [sent.id, started, index + 1, duration, status, *error, answer],
        )


class Sample:
    """Makes webhooks with a history, the same each time."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet, self.chance, self.now = fleet, random.Random(1), time.time()
        for days in (0, 1, 2):
            fleet.sql("SELECT hookfleet.open_day(now() - %s * interval '1 day')", [days])

    def quiet(self) -> list[Sent]:
        return list(_traffic(self.chance, 4, self.now - 300))

    def add(
        self, account: Account, host: str, description: str, sent: list[Sent], **fields: object
    ) -> History:
        url = f"https://{host}.example.com/webhooks"
        history = History(self.fleet, account, url=url, description=description, **fields)
        with psycopg.connect(self.fleet.database_url) as database, database.pipeline():
            for each in sent:
                each.kind = each.kind or self.chance.choice(TYPES)
                each.event = each.event or f"evt_{self.chance.getrandbits(64):016x}"
                if not each.resend_of:
                    _log(database, account.id, each, matched=True)
                _write(database, history.id, each)
        return history

    def hold(self, history: History, waiting: list[Sent], cause: str) -> None:
        """Parks these deliveries. No dispatcher runs, so their rows need no record."""
        self.fleet.sql(
            "INSERT INTO hookfleet.backlog"
            " (webhook_id, waiting_since, delivery_id, attempts, record)"
            " SELECT %s, hookfleet.id_time(id), id, 0, '' FROM unnest(%s::uuid[]) id",
            [history.id, [each.id for each in waiting]],
        )
        self.fleet.sql(
            "UPDATE hookfleet.backlogs SET cause = %s WHERE webhook_id = %s", [cause, history.id]
        )

    def unmatched(self, account: Account) -> str:
        sent = Sent(self.now - 20, "", kind="subscription.renewed", event="evt_5d1c0a77e93b4f20")
        with psycopg.connect(self.fleet.database_url) as database:
            _log(database, account.id, sent, matched=False)
        return str(sent.event)


def _path(history: History, sent: Sent | None = None) -> str:
    return f"/webhooks/{history.id}" + (f"/deliveries/{sent.id}" if sent else "")


def _billing(sample: Sample, account: Account) -> dict[str, str]:
    """A busy webhook, with an outage that has been partly recovered."""
    chance, now = sample.chance, sample.now
    day = [_with_incident(chance, sent, now) for sent in _traffic(chance, 260, now - 120)]
    missed = [sent for sent in day if sent.status == "FAILED"]
    failed = Sent(now - 24.9 * HOUR, "FAILED", OUTAGE, "exhausted")
    pending = Sent(now - 85, "PENDING", OUTAGE[:2] + OUTAGE[3:4])
    day += [
        failed,
        *_recovered(missed[:120], now - 6 * HOUR),
        Sent(now - 100, "DELIVERED", [OUTAGE[0], (200, 131, b"ok")]),
        pending,
        Sent(now - 40, "DELIVERED", [(200, 118, b"ok")]),
        Sent(now - 9, "DELIVERED", [(200, 124, b"ok")]),
    ]
    billing = sample.add(
        account, "billing", "Billing service", day, events=["invoice.*", "payment.*"]
    )
    account.call("PATCH", billing.path, {"timeoutSeconds": 20, "headers": {"X-Team": "billing"}})
    return {
        "webhook": _path(billing),
        "failed": _path(billing, failed),
        "pending": _path(billing, pending),
        "recovered": _path(billing, missed[0]),
        "event": str(missed[0].event),
    }


def _neighbours(sample: Sample) -> None:
    fleet, now = sample.fleet, sample.now
    globex = fleet.account("globex", name="Globex")
    hanging = [Sent(now - 300 + i, "PENDING", OUTAGE[2:3] * 3) for i in range(8)]
    sample.add(globex, "orders.globex", "Order intake", hanging).park(48210, "endpoint", now - 5400)
    late = [*sample.quiet(), Sent(now - 60, "PENDING")]
    sample.add(globex, "search.globex", "Search index", late).park(1930, "order", now - 700)
    fleet.account("initech", name="Initech", enabled=False)


def fill(fleet: Fleet, account: Account) -> dict[str, str]:
    """Returns the console's paths and the event ids that the pictures are of."""
    sample = Sample(fleet)
    now, quiet = sample.now, sample.quiet
    _neighbours(sample)
    for name, description in CATALOGUE.items():
        entry = {"description": description, "example": {"total": 12900, "currency": "eur"}}
        fleet.admin().call("PUT", f"/v1/event-types/{name}", entry)
    sample.add(account, "staging", "Staging", [], enabled=False)
    sample.add(account, "launch", "Partner launch", [], activeFrom="2030-01-01T00:00:00Z")
    gone = [Sent(now - 5 * HOUR, "FAILED", [(410, 22, b"Gone")], "refused")]
    switched_off = sample.add(account, "legacy", "Legacy ERP", gone)
    switched_off.switch_off("gone")
    held = [Sent(sent.at, "PENDING") for sent in quiet()]
    warehouse = sample.add(account, "warehouse", "Data warehouse", held)
    account.call("PATCH", warehouse.path, {"paused": True})
    sample.hold(warehouse, held, "pause")
    burst = [Sent(now - 900 + i, "PENDING") for i in range(640)]
    ledger = sample.add(account, "ledger", "Ledger", quiet() + burst, ratePerSecond=0.5)
    sample.hold(ledger, burst, "rate")
    refused = [Sent(s.at, "FAILED", [(401, 48, b"bad signature")], "refused") for s in quiet()]
    crm = sample.add(account, "crm", "CRM sync", quiet()[:20] + refused[20:], events=["customer.*"])
    types = ["invoice.paid", "payment.*", "customer.*"]
    sample.add(account, "alerts", "Chat alerts", quiet(), events=types, ordering="key")
    return _billing(sample, account) | {
        "failing": _path(crm),
        "switched off": _path(switched_off),
        "backed up": _path(ledger),
        "waiting": _path(ledger, burst[0]),
        "unmatched": sample.unmatched(account),
    }
