#!/usr/bin/env python3
"""Emits one event, and prints its id once Kafka has it. Needs `pip install confluent-kafka`.

emit.py BROKERS TOPIC ACCOUNT
"""

import json
import sys
import uuid

from confluent_kafka import KafkaError, KafkaException, Producer


def emit(producer: Producer, topic: str, event: dict[str, object]) -> None:
    """Raises unless Kafka has acknowledged the event. Then emit it again, under the same id."""
    reports: list[KafkaError | None] = []
    producer.produce(topic, json.dumps(event), on_delivery=lambda error, _: reports.append(error))
    producer.flush()
    if reports[0]:
        raise KafkaException(reports[0])


def main(brokers: str, topic: str, account: str) -> None:
    producer = Producer(
        {
            "bootstrap.servers": brokers,
            "acks": "all",
            "enable.idempotence": True,
            # With more, librdkafka can report a batch as written that the broker refused.
            "max.in.flight": 1,
            "delivery.timeout.ms": 30_000,
        }
    )
    event = {
        "id": f"evt_{uuid.uuid4().hex}",
        "type": "invoice.paid",
        "accountId": account,
        "data": {"from": "Python"},
    }
    emit(producer, topic, event)
    print(event["id"])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
