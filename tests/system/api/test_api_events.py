"""POST /v1/events, as far as the events topic."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import free_port, wait_until

MIB = 1 << 20


@pytest.fixture(scope="module")
def admin(api_fleet):
    return api_fleet.admin()


def post(admin, body, expect=202, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return admin.call("POST", "/v1/events", content=body, headers=headers, expect=expect)


def record_with(fleet, marker):
    (record,) = [r for r in fleet.kafka.read("events") if marker in r.value]
    return record


def test_a_json_event_is_on_the_topic_byte_for_byte_when_202_comes(api_fleet, admin):
    body = b'\xef\xbb\xbf{ "type":"a.b", "id": 12, "accountId":"x",\r\n"exact": 1.50e0 }\r\n'
    assert post(admin, body, content_type="application/x-www-form-urlencoded") == {"id": "12"}
    record = record_with(api_fleet, b"exact")
    assert (record.value, record.headers) == (body, {})


def test_a_missing_id_is_made_and_follows_the_idempotency_key(api_fleet, admin):
    made = post(admin, b'{"type": "no id", "accountId": "x"}')["id"]
    expected = f'{{"id":"{made}","type": "no id", "accountId": "x"}}'
    assert record_with(api_fleet, b"no id").value == expected.encode()

    def id_for(account, **headers):
        return post(admin, json.dumps({"type": "a", "accountId": account}), **headers)["id"]

    first = id_for("x", idempotency_key="k")
    assert first == id_for("x", idempotency_key="k")
    others = [id_for("y", idempotency_key="k"), id_for("x", idempotency_key="l"), id_for("x")]
    assert len({first, made, *others}) == 5


def test_cloudevents_headers_are_decoded_and_carry_any_body(api_fleet, admin):
    body = b"\x00\xffbinary"
    attributes = {"ce_id": "caf%C3%A9 1+1", "ce_type": "a.b", "ce_accountid": "x"}
    assert post(admin, body, content_type="image/png", **attributes) == {"id": "café 1+1"}
    record = record_with(api_fleet, b"binary")
    assert record.value == body
    assert record.headers == {
        "ce_id": "café 1+1".encode(),
        "ce_type": b"a.b",
        "ce_accountid": b"x",
        "content-type": b"image/png",
    }


def test_the_account_header_supplies_an_account_and_leaves_the_body_alone(api_fleet, admin):
    body = b'{"id": "1", "type": "for the header"}'
    post(admin, body, hookfleet_account="acme")
    record = record_with(api_fleet, b"for the header")
    assert (record.value, record.headers["ce_accountid"]) == (body, b"acme")


def test_the_limit_on_size_counts_the_id_that_is_added(admin):
    def padded(size, **members):
        body = json.dumps({"type": "a", "accountId": "x", **members})
        return body + " " * (size - len(body))

    post(admin, padded(MIB, id="1"))
    assert "limit" in post(admin, padded(MIB + 1, id="1"), 413)["detail"]
    assert "with its id" in post(admin, padded(MIB), 413)["detail"]


def test_an_unusable_event_is_refused_with_its_cause(api_fleet, admin):
    before = api_fleet.kafka.ends("events")
    for body, headers, cause in [
        (b"", {}, "empty"),
        (b'{"type": "a", "accountId": "x"', {}, "JSON"),
        (b'{"accountId": "x"}', {}, "type"),
        (b'{"type": "a"}', {}, "account"),
        (b'{"type": "a", "accountId": "x"}', {"hookfleet_account": "y"}, "differs"),
        (b"{}", {"ce_id": "1", "ce_accountid": "x"}, "ce-type"),
        (b"{}", {"ce_id": "100%", "ce_type": "a", "ce_accountid": "x"}, "ce-id"),
        (b"{}", {"ce_type": "a%0A", "ce_accountid": "x"}, "ce-type"),
    ]:
        assert cause in post(admin, body, 400, **headers)["detail"]
    assert api_fleet.kafka.ends("events") == before


def test_without_kafka_events_get_503_and_hold_up_nothing_else(api_fleet):
    api = api_fleet.start("api", wait=False, kafka_brokers=f"127.0.0.1:{free_port()}")
    api.wait_log("waiting for Kafka")
    assert "waiting for Kafka" in api.ops.get("/readyz").text
    admin = api_fleet.admin(url=api.url)
    event = b'{"type": "a", "accountId": "x"}'
    with ThreadPoolExecutor(40) as pool:
        waiting = [pool.submit(post, admin, event, 503) for _ in range(40)]

        def answered_meanwhile():
            admin.call("GET", "/v1/accounts")
            counts.append(sum(each.done() for each in waiting))
            return counts[-1] == len(waiting)

        counts = []
        wait_until(answered_meanwhile, "the events to be refused")
    assert counts.count(0) > 5
    assert all("may still arrive" in each.result()["detail"] for each in waiting)
    api.stop()
