"""Webhooks and events in bulk."""

import base64
import hmac
import json
import os
import random
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import psycopg
from confluent_kafka import Producer
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from support import Fleet

EVENT_BYTES = 1024
WORDS = "standard premium annual seat storage support transfer backup region licence".split()  # noqa: SIM905


@dataclass(frozen=True)
class Webhook:
    account: str
    url: str
    type: str = "invoice.paid"


def _sealed_secret(key: bytes, webhook_id: uuid.UUID) -> bytes:
    """As common/crypto/vault.c stores it."""
    secret = b"whsec_" + base64.b64encode(os.urandom(24))
    nonce = os.urandom(12)
    header = b"\1" + hmac.digest(key, b"hookfleet key fingerprint", "sha256")[:8] + nonce
    plain = bytes([0x0A, len(secret)]) + secret
    return header + AESGCM(key).encrypt(nonce, plain, header + webhook_id.bytes)


def register(fleet: Fleet, webhooks: Sequence[Webhook]) -> None:
    """In SQL, since the API would take minutes over 100,000."""
    key = base64.b64decode(str(fleet.settings["SECRET_KEY"]))
    rest = iter(webhooks)
    with psycopg.connect(fleet.database_url, autocommit=True) as database:
        while some := list(islice(rest, 200)):
            ids = [uuid.uuid4() for _ in some]
            accounts = [webhook.account for webhook in some]
            database.execute(
                "INSERT INTO hookfleet.accounts (id) SELECT DISTINCT unnest(%s::text[])"
                " ON CONFLICT DO NOTHING",
                [accounts],
            )
            database.execute(
                "INSERT INTO hookfleet.webhooks (id, account_id, url, events, secrets)"
                " SELECT unnest(%s::uuid[]), unnest(%s::text[]), unnest(%s::text[]),"
                " ARRAY[unnest(%s::text[])], unnest(%s::bytea[])",
                [
                    ids,
                    accounts,
                    [webhook.url for webhook in some],
                    [webhook.type for webhook in some],
                    [_sealed_secret(key, each) for each in ids],
                ],
            )


def _invoice(chance: random.Random) -> str:
    lines = [
        {
            "id": f"il_{chance.getrandbits(96):024x}",
            "description": " ".join(chance.sample(WORDS, 3)),
            "quantity": chance.randint(1, 20),
            "amount": chance.randint(100, 99999),
            "period": {"start": chance.randint(1_700_000_000, 1_800_000_000), "days": 30},
        }
        for _ in range(4)
    ]
    invoice = {
        "id": f"in_{chance.getrandbits(96):024x}",
        "customer": f"cus_{chance.getrandbits(56):014x}",
        "currency": "eur",
        "paid": True,
        "lines": lines,
    }
    return json.dumps(invoice, separators=(",", ":"))


_INVOICES = [_invoice(random.Random(seed)) for seed in range(2000)]


def event(webhook: Webhook, event_id: str) -> bytes:
    """Exactly EVENT_BYTES of JSON."""
    start = (
        f'{{"id":"{event_id}","type":"{webhook.type}","accountId":"{webhook.account}",'
        f'"data":{random.choice(_INVOICES)},"receipt":"'
    )
    return (start + random.randbytes(256).hex())[: EVENT_BYTES - 2].encode() + b'"}'


def stamped(instant: float) -> str:
    """An event id that carries a time."""
    return f"at_{round(instant * 1e6)}"


def events(webhooks: Sequence[Webhook], count: int) -> Iterator[bytes]:
    """For each webhook in turn, with random ids, which are the worst for an index."""
    for number in range(count):
        yield event(webhooks[number % len(webhooks)], f"evt_{random.getrandbits(96):024x}")


def emitter(fleet: Fleet, linger_ms: int) -> Producer:
    settings = {"enable.idempotence": True, "linger.ms": linger_ms, "socket.nagle.disable": True}
    settings["max.in.flight"] = 1  # see kafka_write_failure()
    producer = Producer({"bootstrap.servers": fleet.brokers, **settings})
    producer.list_topics(fleet.kafka.name("events"), timeout=30)
    return producer


def emit(fleet: Fleet, webhooks: Sequence[Webhook], count: int, to: str = "events") -> None:
    producer, topic = emitter(fleet, 20), fleet.kafka.name(to)
    for number, value in enumerate(events(webhooks, count), 1):
        producer.produce(topic, value)
        if number % 20_000 == 0 or number == count:
            assert producer.flush(60) == 0, "Kafka did not take the events"
