"""One fleet's topics and groups, named without their prefix."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
    OffsetSpec,
)

from .waiting import TIMEOUT, wait_until

Value = bytes | str | Mapping[str, Any] | None


@dataclass
class Record:
    partition: int
    offset: int
    time: float  # Unix seconds
    key: bytes | None
    value: bytes | None
    headers: dict[str, bytes | None]


def _record(message: Message) -> Record:
    position = message.partition(), message.offset(), message.timestamp()[1] / 1000
    return Record(*position, message.key(), message.value(), dict(message.headers() or []))


class Topics:
    def __init__(self, prefix: str, config: Mapping[str, object]) -> None:
        self._prefix = prefix
        self._config = {"log_level": 2, "socket.nagle.disable": True, **config}

    def name(self, short: str) -> str:
        return f"{self._prefix}.{short}"

    @cached_property
    def admin(self) -> AdminClient:
        return AdminClient(self._config)

    @cached_property
    def _producer(self) -> Producer:
        tuning = {"enable.idempotence": True, "message.max.bytes": 8 << 20, "linger.ms": 1}
        tuning["max.in.flight"] = 1  # see kafka_write_failure()
        return Producer(self._config | tuning | {"partitioner": "murmur2_random"})

    def names(self) -> list[str]:
        topics = self.admin.list_topics(timeout=TIMEOUT).topics
        return sorted(t.removeprefix(self.name("")) for t in topics if t.startswith(self.name("")))

    def create(
        self, topic: str, partitions: int, config: Mapping[str, object] | None = None
    ) -> None:
        """Makes a topic as an operator would, and waits until the broker lists it."""
        wanted = NewTopic(self.name(topic), partitions, config=dict(config or {}))
        self.admin.create_topics([wanted])[wanted.topic].result(TIMEOUT)
        wait_until(lambda: topic in self.names(), f"the topic {topic}")

    def configure(self, topic: str, config: Mapping[str, object]) -> None:
        """Changes a topic's settings, and waits until the broker has them."""
        wanted = {name: str(value) for name, value in config.items()}
        entries = [
            ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
            for name, value in wanted.items()
        ]
        change = ConfigResource("topic", self.name(topic), incremental_configs=entries)
        self.admin.incremental_alter_configs([change])[change].result(TIMEOUT)

        def has_them() -> bool:
            found = self.admin.describe_configs([change])[change].result(TIMEOUT)
            return all(found[name].value == value for name, value in wanted.items())

        wait_until(has_them, f"the new settings of {topic}")

    def produce(self, topic: str, values: Iterable[Value], **options: Any) -> list[Record]:
        """Writes the values, dicts as JSON, and waits for Kafka. Takes key, headers, partition."""
        reports: list[tuple[KafkaError | None, Message]] = []
        for count, value in enumerate(values, 1):
            encoded = json.dumps(value) if isinstance(value, Mapping) else value
            self._producer.produce(
                self.name(topic), encoded, on_delivery=lambda *r: reports.append(r), **options
            )
            if count % 10_000 == 0:
                self._producer.flush(TIMEOUT)
        assert self._producer.flush(TIMEOUT) == 0, f"Kafka did not acknowledge records on {topic}"
        for error, _ in reports:
            if error:
                raise KafkaException(error)
        return [_record(message) for _, message in reports]

    def ends(self, topic: str) -> dict[int, int]:
        """The next offset of each partition."""

        def ask() -> dict[int, int] | None:
            asked = {part: OffsetSpec.latest() for part in self._partitions(topic)}
            answers = self.admin.list_offsets(asked, request_timeout=TIMEOUT)
            try:
                return {part.partition: answer.result().offset for part, answer in answers.items()}
            except KafkaException as failure:
                # A broker lists a new partition a moment before it leads it.
                if failure.args[0].code() != KafkaError.NOT_LEADER_FOR_PARTITION:
                    raise
                return None

        return wait_until(ask, f"leaders for {topic}")

    def read(self, topic: str) -> list[Record]:
        """All that the topic holds now, oldest first."""
        quick = {"enable.partition.eof": True, "fetch.wait.max.ms": 10}
        group = {"group.id": self.name("test-reader"), "enable.auto.commit": False}
        consumer = Consumer(self._config | quick | group)
        records, deadline = [], time.monotonic() + TIMEOUT
        try:
            partitions = self._partitions(topic, OFFSET_BEGINNING)
            consumer.assign(partitions)
            unread = {part.partition for part in partitions}
            while unread:
                message = consumer.poll(max(0, deadline - time.monotonic()))
                assert message is not None, f"could not read {topic} to its end"
                if not message.error():
                    records.append(_record(message))
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
                else:
                    raise KafkaException(message.error())
        finally:
            consumer.close()
        return sorted(records, key=lambda record: (record.time, record.partition, record.offset))

    def wait(self, topic: str, count: int = 1, timeout: float = TIMEOUT) -> list[Record]:
        """Reads the topic once it holds at least `count` records."""
        __tracebackhide__ = True
        what = f"{count} records on {topic}"
        wait_until(lambda: sum(self.ends(topic).values()) >= count, what, timeout)
        return self.read(topic)

    def committed(self, role: str, topic: str) -> dict[int, TopicPartition]:
        """A role's commits by partition, each with `offset` and `metadata`."""
        asked = [ConsumerGroupTopicPartitions(self.name(role))]
        (answer,) = self.admin.list_consumer_group_offsets(asked).values()
        parts = answer.result().topic_partitions
        return {part.partition: part for part in parts if part.topic == self.name(topic)}

    def lag(self, role: str, topic: str) -> int:
        done = sum(max(part.offset, 0) for part in self.committed(role, topic).values())
        return sum(self.ends(topic).values()) - done

    def drop(self) -> None:
        if topics := [self.name(short) for short in self.names()]:
            for deletion in self.admin.delete_topics(topics).values():
                deletion.result(TIMEOUT)
        self.disconnect()

    def disconnect(self) -> None:
        for client in ("admin", "_producer"):
            vars(self).pop(client, None)

    def _partitions(self, topic: str, *offset: int) -> list[TopicPartition]:
        name = self.name(topic)
        found = self.admin.list_topics(name, timeout=TIMEOUT).topics[name]
        if found.error:
            raise KafkaException(found.error)
        return [TopicPartition(name, number, *offset) for number in found.partitions]
