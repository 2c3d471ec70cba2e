"""From a record on the events topic to a signed request, or to the dead topic."""

import base64
import hmac
import json
import subprocess
import time
from datetime import UTC, datetime

import pytest
import stripe
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from google.protobuf import descriptor_pb2, message_factory
from standardwebhooks import Webhook

from support import wait_until
from tools.services import ROOT

FLEET_SETTINGS = {"default_account": "fallback"}
MIB = 1024 * 1024
PROTOBUF = {"content-type": "application/x-protobuf"}


@pytest.fixture(scope="module")
def protobuf_event(tmp_path_factory):
    """Encodes with Google's runtime, from the published .proto file."""
    compiled = tmp_path_factory.mktemp("proto") / "event.desc"
    subprocess.run(["protoc-c", f"-o{compiled}", "proto/event.proto"], cwd=ROOT, check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file
    event = message_factory.GetMessages(files)["hookfleet.v1.Event"]
    return lambda **fields: event(**fields).SerializeToString()


def emit_with_kcat(fleet, value, headers):
    path = fleet.directory / "record"
    path.write_bytes(value)
    flags = [f"-H{name}={text}" for name, text in headers.items()]
    topic = fleet.kafka.name("events")
    subprocess.run(["kcat", "-P", "-b", fleet.brokers, "-t", topic, *flags, path], check=True)


def emit_with_confluent(fleet, value, headers):
    fleet.emit(value, headers=headers)


def cloud_event(account, event_id, **more):
    return {"ce_id": event_id, "ce_type": "a.b", "ce_accountid": account.id, **more}


def by_id(requests):
    return {request.headers["webhook-id"]: request for request in requests}


@pytest.mark.parametrize("emit", [emit_with_kcat, emit_with_confluent])
def test_each_form_arrives_byte_for_byte(shared_fleet, endpoint, protobuf_event, emit):
    account, route = shared_fleet.account(), endpoint.route()
    webhook = account.webhook(route.url)
    odd_json = (
        '\ufeff{ "z": 1.10, "a": 1e400, "cut": "\\ud83d", "raw": "é\\u00e9\\/",\r\n'
        f'\t"eventType": "a.b", "account_id": "{account.id}", "id": 12345678901234567890 }}\n'
    )
    sent = {
        "12345678901234567890": (odd_json, "application/json"),
        "two": ("<a>\x01é</a>\n", "application/xml"),
        "three": ('{"id": "not this", "type": 3}', "application/json"),
    }
    emit(shared_fleet, odd_json.encode(), {})
    fields = {"account": account.id, "type": "a.b", "content_type": "application/xml"}
    emit(shared_fleet, protobuf_event(id="two", body=sent["two"][0].encode(), **fields), PROTOBUF)
    emit(shared_fleet, sent["three"][0].encode(), cloud_event(account, "three"))

    requests = by_id(route.wait(3))
    history = {d["eventId"]: d for d in account.wait_deliveries(webhook, "DELIVERED", 3)}
    for event_id, (body, content_type) in sent.items():
        request = requests[event_id]
        assert (request.method, request.body) == ("POST", body.encode())
        assert request.headers["content-type"] == content_type
        Webhook(webhook["secret"]).verify(request.body, request.headers, json_parse=False)
        recorded = account.wait_details(webhook, history[event_id])
        assert (recorded["event"], recorded["payload"]) == ("a.b", body)


def test_bodies_that_are_empty_binary_or_at_the_limit(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    webhook = account.webhook(route.url)
    bodies = {"null": None, "empty": b"", "largest": bytes(range(256)) * (MIB // 256)}
    for name, body in bodies.items():
        headers = cloud_event(account, name, **{"content-type": "application/octet-stream"})
        shared_fleet.emit(body, headers=headers)
    requests = by_id(route.wait(3))
    for name, body in bodies.items():
        assert requests[name].body == (body or b"")
        assert "expect" not in requests[name].headers
    recorded = account.wait_delivery(webhook, eventId="largest")
    assert base64.b64decode(recorded["payloadBase64"]) == bodies["largest"]
    assert account.wait_delivery(webhook, eventId="null")["payload"] == ""


def test_a_missing_id_is_added_and_a_repeated_one_is_delivered_twice(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route()
    webhook = account.webhook(route.url)
    rest = f' "type": "a.b", "accountId": "{account.id}"}}'
    shared_fleet.kafka.produce("events", ["{" + rest] * 2)
    requests = by_id(route.wait(2))
    assert len(requests) == 2
    for event_id, request in requests.items():
        assert request.body.decode() == f'{{"id":"{event_id}",{rest}'

    for number in range(2):
        shared_fleet.event(account, id="a.b é/'", number=number)
    assert [r.headers["webhook-id"] for r in route.wait(4)[2:]] == ["a%2Eb%20%C3%A9%2F%27"] * 2
    twins = account.wait_deliveries(webhook, "DELIVERED", 2, eventId="a.b é/'")
    payloads = [account.wait_details(webhook, twin)["payload"] for twin in twins]
    assert {json.loads(payload)["number"] for payload in payloads} == {0, 1}


def test_ed25519_and_hmac_verify_with_other_code(shared_fleet, endpoint):
    account = shared_fleet.account()
    keyed = {"signature": "hmac", "secret": "whsec_taken verbatim, é"}
    options = {
        "ed25519": {"signature": "ed25519"},
        "plain": keyed,
        "stripe": keyed | {"signatureFormat": "t={timestamp},v1={hex}", "signatureHeader": "S"},
        "github": keyed | {"signedContent": "{body}", "signatureFormat": "sha256={hex}"},
        "base64": keyed | {"signatureFormat": "{base64}", "timestampHeader": "X-When"},
    }
    routes = {name: endpoint.route() for name in options}
    webhooks = {name: account.webhook(routes[name].url, **options[name]) for name in options}
    event_id = shared_fleet.event(account)
    body = routes["plain"].wait()[0].body
    got = {name: route.wait()[0].headers for name, route in routes.items()}
    assert {headers["webhook-id"] for headers in got.values()} == {event_id}

    prefix, key = webhooks["ed25519"]["secret"].split("_")
    version, signature = got["ed25519"]["webhook-signature"].split(",")
    assert (prefix, version) == ("whpk", "v1a")
    content = f"{event_id}.{got['ed25519']['webhook-timestamp']}.".encode() + body
    public_key = Ed25519PublicKey.from_public_bytes(base64.b64decode(key))
    public_key.verify(base64.b64decode(signature), content)

    def digest(before):
        return hmac.digest(keyed["secret"].encode(), before.encode() + body, "sha256")

    timestamp = got["plain"]["x-webhook-timestamp"]
    assert abs(int(timestamp) - time.time()) < 60
    assert got["plain"]["x-webhook-signature"] == digest(f"{timestamp}.").hex()
    assert got["github"]["x-webhook-signature"] == "sha256=" + digest("").hex()
    expected = base64.b64encode(digest(got["base64"]["x-when"] + ".")).decode()
    assert got["base64"]["x-webhook-signature"] == expected
    stripe.WebhookSignature.verify_header(body.decode(), got["stripe"]["s"], keyed["secret"], 300)


def test_events_go_to_the_webhooks_that_subscribe(shared_fleet, endpoint):
    account, stranger = shared_fleet.account(), shared_fleet.account()
    types = ["invoice", "invoice.paid", "invoice.line.added", "user.paid", "Invoice.paid"]
    subscriptions = [
        (None, types),
        (["invoice"], ["invoice"]),
        (["invoice.*"], ["invoice.paid", "invoice.line.added"]),
        (["*.paid", "user.*"], ["invoice.paid", "user.paid", "Invoice.paid"]),
        (["invoice?paid"], []),
    ]
    webhooks = [
        account.webhook(endpoint.url(), **({"events": events} if events else {}))
        for events, _ in subscriptions
    ]
    others = stranger.webhook(endpoint.url())
    for event_type in types:
        shared_fleet.event(account, event_type)
    settle(shared_fleet)
    for webhook, (_, expected) in zip(webhooks, subscriptions, strict=True):
        assert sorted(d["event"] for d in account.deliveries(webhook)) == sorted(expected)
    assert stranger.deliveries(others) == []


def settle(fleet):
    """Waits until history holds a delivery for all that has been routed, and no more will come."""
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the producer")
    wait_until(lambda: fleet.kafka.lag("recorder", "results") == 0, "the recorder")


def test_disabled_deleted_and_not_yet_active_webhooks(shared_fleet, endpoint):
    account = shared_fleet.account()
    silent = endpoint.route()
    disabled = account.webhook(silent.url, enabled=False)
    deleted = account.webhook(silent.url)
    account.call("DELETE", f"/v1/webhooks/{deleted['id']}")
    future = account.webhook(silent.url, activeFrom="2999-01-01T00:00:00Z")
    present = account.webhook(endpoint.url(), activeFrom=datetime.now(UTC).isoformat())
    shared_fleet.event(account)

    skipped = account.wait_delivery(disabled, "SKIPPED")
    assert (skipped["reason"], skipped["attempts"]) == ("disabled", [])
    account.wait_delivery(present)
    settle(shared_fleet)
    assert account.deliveries(deleted) == account.deliveries(future) == silent.requests == []


def test_the_default_account_takes_events_that_name_none(shared_fleet, endpoint, protobuf_event):
    route = endpoint.route()
    shared_fleet.account("fallback").webhook(route.url)
    shared_fleet.emit({"id": "one", "type": "a.b", "accountId": None})
    shared_fleet.emit(protobuf_event(id="two", type="a.b"), headers=PROTOBUF)
    shared_fleet.emit(b"x", headers={"ce_id": "three", "ce_type": "a.b"})
    assert by_id(route.wait(3)).keys() == {"one", "two", "three"}


def test_unusable_records_go_to_the_dead_topic_and_block_nothing(shared_fleet, endpoint):
    fleet, route = shared_fleet, endpoint.route()
    account = fleet.account()
    account.webhook(route.url)
    good = {"id": "good", "type": "a.b", "accountId": account.id}
    cases = [
        (None, {}, "the body is empty"),
        (b"plain text", {"trace": b"kept"}, "not a JSON object"),
        (b'{"type": "a.b", ', {}, "ends before its object is closed"),
        (b'{"type": "\xff"}', {}, "not UTF-8"),
        (b"\0\0\0\0\7{}", {}, "Schema Registry's framing, with schema 7"),
        (b'{"a":' + b"[" * 100_000, {}, "nested more than 256"),
        (json.dumps(good | {"type": None}).encode(), {}, "has no type"),
        (json.dumps(good | {"id": "a\nb"}).encode(), {}, "id holds a control character"),
        (json.dumps(good | {"accountId": "nobody"}).encode(), {}, '"nobody" is unknown'),
        (json.dumps(good | {"pad": "x" * MIB}).encode(), {}, "the limit is 1 MiB"),
        (b"\x0a\x7f", {"content-type": b"application/x-protobuf"}, "not a hookfleet.v1.Event"),
        (b"{}", {"ce_type": b"a.b"}, "ce_id is missing"),
    ]
    origins = [fleet.emit(v, headers=h, key=b"k", partition=0) for v, h, _ in cases]
    nearly_full = fleet.emit(b"x" * (2 * MIB - 100), partition=0)
    fleet.emit(good, partition=0)
    assert [request.json()["id"] for request in route.wait()] == ["good"]

    dead = {int(r.headers["origin-offset"]): r for r in fleet.kafka.wait("dead", len(cases) + 1)}
    for origin, (value, headers, reason) in zip(origins, cases, strict=True):
        record = dead[origin.offset]
        assert reason in record.headers["reason"].decode()
        assert (record.key, record.value) == (b"k", value)
        assert headers.items() <= record.headers.items()
        assert record.headers["origin-topic"].decode() == fleet.kafka.name("events")
        assert record.headers["origin-partition"] == b"0"
        assert "cut-from" not in record.headers
    assert int(dead[nearly_full.offset].headers["cut-from"]) >= 2 * MIB - 100
    settle(fleet)
