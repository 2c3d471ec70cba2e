"""A CloudEvent arrives as a CloudEvent: at the first attempt, a retry, a resend and a recovery."""

import json
import time
from urllib.parse import quote

import pytest

from support.history import iso

STRUCTURED = "application/cloudevents+json"
ATTRIBUTES = {
    "specversion": "1.0",
    "id": "order.17",
    "type": "order.paid",
    "source": "https://shop.example/eu?a=b",
    "subject": 'Euro € "100%"',
    "time": "2026-01-02T03:04:05Z",
}


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


def by_kafka(fleet, body, content_type, attributes):
    headers = {f"ce_{name}": value for name, value in attributes.items()}
    fleet.emit(body, headers=headers | {"content-type": content_type})


def by_api(fleet, body, content_type, attributes, account=None):
    headers = {f"Ce-{name}": quote(value) for name, value in attributes.items()}
    headers["Content-Type"] = content_type
    fleet.admin(account).call("POST", "/v1/events", content=body, headers=headers, expect=202)


def by_api_for_an_account(fleet, body, content_type, attributes):
    by_api(fleet, body, content_type, attributes, json.loads(body)["accountid"])


def by_emit(fleet, body, *_):
    fleet.run("emit", stdin=body)


def ce_headers(request):
    found = [(name, value) for name, value in request.header_lines if name.startswith("ce-")]
    assert len(found) == len(dict(found))
    return dict(found)


def recover(account, webhook):
    path = f"/v1/webhooks/{webhook['id']}/recover"
    return account.call("POST", path, {"since": iso(time.time() - 3600)})["queued"]


def every_kind_of_attempt(account, endpoint, emit):
    route = endpoint.route(503, 400, 400, 200)
    webhook = account.webhook(route.url)
    emit()
    first = account.wait_delivery(webhook, "FAILED")
    account.call("POST", f"/v1/webhooks/{webhook['id']}/deliveries/{first['id']}/resend")
    second = account.wait_deliveries(webhook, "FAILED", 2)[0]
    # Only the resend's own copy is in this range.
    path = f"/v1/webhooks/{webhook['id']}/recover"
    assert account.call("POST", path, {"since": second["createdAt"]})["queued"] == 1
    account.wait_delivery(webhook, "DELIVERED")
    assert len(route.requests) == 4
    return route.requests


@pytest.mark.parametrize("send", [by_kafka, by_api])
def test_a_binary_one_keeps_its_attributes(shared_fleet, account, endpoint, send):
    attributes = ATTRIBUTES | {"accountid": account.id, "note": ""}
    requests = every_kind_of_attempt(
        account, endpoint, lambda: send(shared_fleet, b"<paid/>", "text/xml", attributes)
    )
    expected = {f"ce-{name}": value for name, value in attributes.items()}
    expected["ce-subject"] = "Euro%20%E2%82%AC%20%22100%25%22"
    for request in requests:
        assert (request.headers["content-type"], request.body) == ("text/xml", b"<paid/>")
        assert ce_headers(request) == expected


@pytest.mark.parametrize("send", [by_kafka, by_api, by_api_for_an_account, by_emit])
def test_a_structured_one_keeps_its_media_type(shared_fleet, account, endpoint, send):
    body = json.dumps(ATTRIBUTES | {"accountid": account.id, "data": 1}).encode()
    media_type = STRUCTURED if send is by_emit else f"{STRUCTURED}; charset=UTF-8"
    requests = every_kind_of_attempt(
        account, endpoint, lambda: send(shared_fleet, body, media_type, {})
    )
    for request in requests:
        assert (request.headers["content-type"], request.body) == (media_type, body)
        assert ce_headers(request) == {}


@pytest.mark.parametrize("is_binary", [True, False])
def test_two_sources_make_two_events_of_one_id(shared_fleet, account, endpoint, is_binary):
    def answer(request):
        return 200 if "/good" in f"{request.body} {request.headers}" else 400

    webhook = account.webhook(endpoint.route(answer).url)
    for source in "/good", "/bad", "/bad", "/worse":
        attributes = ATTRIBUTES | {"accountid": account.id, "source": source}
        if is_binary:
            by_kafka(shared_fleet, b"{}", "application/json", attributes)
        else:
            by_kafka(shared_fleet, json.dumps(attributes), STRUCTURED, {})
    account.wait_delivery(webhook, "DELIVERED")
    for failed in account.wait_deliveries(webhook, "FAILED", 3):
        account.wait_details(webhook, failed)
    assert len(account.deliveries(webhook, unresolved="true")) == 3
    assert recover(account, webhook) == 2


def test_the_webhooks_own_headers_outrank_attributes(shared_fleet, account, endpoint):
    route = endpoint.route(200)
    account.webhook(
        route.url, headers={"CE-Source": "/ours"}, signature="hmac", timestampHeader="ce-time"
    )
    by_kafka(shared_fleet, b"", "text/plain", ATTRIBUTES | {"accountid": account.id})
    route.wait(1)
    lines = [(name.lower(), value) for name, value in route.requests[0].header_lines]
    assert len(lines) == len(dict(lines))
    sent = dict(lines)
    assert (sent["ce-source"], sent["ce-id"]) == ("/ours", "order.17") and sent["ce-time"].isdigit()


def test_the_most_attributes_arrive_and_more_are_refused(shared_fleet, account, endpoint):
    route = endpoint.route(200)
    account.webhook(route.url)
    headers = {"ce-type": "t", "ce-accountid": account.id}
    headers |= {f"ce-x{number}": "50% off" for number in range(64)}
    admin = shared_fleet.admin()
    admin.call("POST", "/v1/events", headers=headers | {"ce-more": "1"}, expect=413)
    made = admin.call("POST", "/v1/events", headers=headers, expect=202)["id"]
    route.wait(1)
    sent = ce_headers(route.requests[0])
    assert (len(sent), sent["ce-id"], sent["ce-x63"]) == (67, made, "50%25%20off")


def test_a_json_event_for_an_account_gains_no_attribute(shared_fleet, account, endpoint):
    route = endpoint.route(200)
    account.webhook(route.url)
    shared_fleet.admin(account.id).call("POST", "/v1/events", {"type": "t"})
    route.wait(1)
    assert ce_headers(route.requests[0]) == {}
