"""Records that confluent-kafka's own serializers wrote arrive as JSON."""

import base64
import json
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from support import stays, wait_until
from support.bridge import Registry, bridge_file

AUTH = "key:se/cret+@"
CONTEXT = SerializationContext("orders", MessageField.VALUE)
BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}


def logical(beneath, name, /, **more):
    return {"type": beneath, "logicalType": name, **more}


def record(name, **fields):
    listed = [{"name": field, "type": type} for field, type in fields.items()]
    return {"type": "record", "name": name, "namespace": "shop", "fields": listed}


@pytest.fixture(scope="module")
def registry():
    with Registry() as running:
        yield running


@pytest.fixture(scope="module")
def client(registry):
    return SchemaRegistryClient({"url": registry.url})


@pytest.fixture(scope="module")
def fleet(make_module_fleet, registry):
    fleet = make_module_fleet()
    plain = {"account": "acme", "type": "t", "id": "{/id}"}
    framed = plain | {"format": "registry", "registryUrl": registry.url, "registryAuth": AUTH}
    for topic in "orders", "plain":
        fleet.kafka.create(topic, 1)
    fleet.start("bridge", bridge_config=bridge_file(fleet, orders=framed, plain=plain))
    return fleet


def avro(client, schema, value, references=()):
    written = Schema(json.dumps(schema), "AVRO", list(references))
    return AvroSerializer(client, written, conf=BY_TOPIC)(value, CONTEXT)


def bodies(fleet):
    return {x.headers["ce_id"].decode(): x.value for x in fleet.kafka.read("events")}


def body_of(fleet, event_id):
    return wait_until(lambda: bodies(fleet).get(event_id), f"the event {event_id}")


def test_avro_arrives_as_the_right_json(fleet, client):
    line = record("Line", sku="string", next=["null", "Line"])
    schema = record(
        "Order",
        id="string",
        note=["null", "string"],
        either=["null", "long", line],
        total=logical("bytes", "decimal", precision=30, scale=2),
        refund=logical("fixed", "decimal", name="Money", size=8, precision=10, scale=4),
        tip=["null", "Money"],
        paid=logical("long", "timestamp-millis"),
        born=["null", logical("long", "timestamp-micros")],
        local=logical("long", "local-timestamp-millis"),
        day=logical("int", "date"),
        opens=logical("int", "time-millis"),
        ref=logical("string", "uuid"),
        state={"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]},
        tags={"type": "map", "values": {"type": "array", "items": "boolean"}},
        raw="bytes",
        ratio="float",
        big="long",
    )
    order = {
        "id": "first",
        "note": None,
        "either": {"sku": 'Zoë "A"\n', "next": {"sku": "B", "next": None}},
        "total": Decimal("12345678901234567890123.50"),
        "refund": Decimal("-0.0120"),
        "tip": Decimal("1.0000"),
        "paid": datetime(2026, 3, 1, 9, 30, 0, 250000, UTC),
        "born": datetime(1969, 12, 31, 23, 59, 59, 999999, UTC),
        "local": datetime(2026, 3, 1, 9, 30),
        "day": date(2024, 2, 29),
        "opens": time(8, 15),
        "ref": uuid.UUID(int=7),
        "state": "PAID",
        "tags": {"a": [True, False], "b": []},
        "raw": b"\x00\xff",
        "ratio": 0.1,
        "big": -(2**63),
    }
    fleet.kafka.produce("orders", [avro(client, schema, order)])
    assert body_of(fleet, "first").decode() == (
        '{"id":"first","note":null,'
        '"either":{"sku":"Zoë \\"A\\"\\n","next":{"sku":"B","next":null}},'
        '"total":12345678901234567890123.50,"refund":-0.0120,"tip":1.0000,'
        '"paid":"2026-03-01T09:30:00.250Z","born":"1969-12-31T23:59:59.999999Z",'
        '"local":"2026-03-01T09:30:00.000","day":"2024-02-29","opens":"08:15:00.000",'
        '"ref":"00000000-0000-0000-0000-000000000007","state":"PAID",'
        '"tags":{"a":[true,false],"b":[]},"raw":"AP8=","ratio":0.1,"big":-9223372036854775808}'
    )


def test_each_record_is_read_by_its_own_schema_which_is_fetched_once(fleet, client, registry):
    address = Schema(json.dumps(record("Address", city="string")), "AVRO")
    client.register_schema("shop/address", address)
    refers = [SchemaReference("shop.Address", "shop/address", 1)]
    old = record("User", id="string", age="int")
    new = record("User", home=["null", "shop.Address"], id="string", age="long")
    json_schema = json.dumps({"title": "User", "type": "object"})
    values = [
        avro(client, old, {"id": "old", "age": 7}),
        avro(client, new, {"id": "new", "age": 2**40, "home": {"city": "Oslo"}}, refers),
        JSONSerializer(json_schema, client, conf=BY_TOPIC)({"id": "json", "n": 1.5}, CONTEXT),
        avro(client, old, {"id": "old again", "age": 8}),
    ]
    registry.fetches.clear()
    fleet.kafka.produce("orders", values)
    assert body_of(fleet, "old again") == b'{"id":"old again","age":8}'
    assert body_of(fleet, "old") == b'{"id":"old","age":7}'
    assert body_of(fleet, "new") == b'{"home":{"city":"Oslo"},"id":"new","age":1099511627776}'
    assert body_of(fleet, "json") == values[2][5:]
    assert len(registry.fetches) == len(set(registry.fetches)) == 4


def test_a_bad_record_blocks_nothing(fleet, client, registry):
    good = avro(client, record("Small", id="string"), {"id": "after the bad"})
    proto = registry.register("p", {"schemaType": "PROTOBUF", "schema": "message A {}"})["id"]
    broken = registry.register("b", {"schema": '"Nowhere"'})["id"]
    bad = {
        b'{"id": "bare"}': "lacks Schema Registry's framing",
        b"\0\0\0\x10\0{}": "schema 4096 is not in the registry",
        good[:-1]: "ends too soon",
        b"\0" + proto.to_bytes(4) + b"\0": "is PROTOBUF",
        b"\0" + broken.to_bytes(4): 'the type "Nowhere" is not defined',
    }
    fleet.kafka.produce("orders", [*bad, good])
    fleet.kafka.produce("plain", [good])
    body_of(fleet, "after the bad")
    reasons = {x.value: x.headers["reason"].decode() for x in fleet.kafka.wait("dead", 6)}
    for value, words in (bad | {good: 'give the source "format": "registry"'}).items():
        assert words in reasons[value]


def test_it_waits_for_a_registry_that_is_down(fleet, client, registry):
    (bridge,) = fleet.processes
    known = avro(client, record("Known", id="string"), {"id": "before"})
    unknown = avro(client, record("Unknown", id="string"), {"id": "waits"})
    behind = avro(client, record("Known", id="string"), {"id": "behind"})
    fleet.kafka.produce("orders", [known])
    body_of(fleet, "before")
    dead = fleet.kafka.ends("dead")

    registry.failure = 404  # as a proxy in front of it might answer
    fleet.kafka.produce("orders", [unknown, behind])
    bridge.wait_log("waiting for the registry of source orders: it answers 404")
    assert bridge.metric("hookfleet_bridge_registry_down", source="orders") == 1
    fleet.kafka.produce("plain", [{"id": "another source"}])
    body_of(fleet, "another source")
    stays(lambda: not {"waits", "behind"} & set(bodies(fleet)), "the source waiting", 0.5)
    bridge.stop()

    registry.authorization = "Basic " + base64.b64encode(AUTH.encode()).decode()
    (config,) = fleet.directory.glob("bridge-*.json")
    successor = fleet.start("bridge", bridge_config=config)
    successor.wait_log("waiting for the registry")
    registry.failure = None
    body_of(fleet, "waits")
    body_of(fleet, "behind")
    assert fleet.kafka.ends("dead") == dead
    assert successor.metric("hookfleet_bridge_registry_down", source="orders") == 0
    assert "cret" not in bridge.stderr + successor.stderr
