"""Which deliveries, and which requests, are of one event."""

import json
import time

import pytest

from support import wait_until
from support.history import History, iso
from support.inbox import RECORDING_HANDLER, Inbox, signed, source


@pytest.fixture
def history(api_fleet):
    return History(api_fleet)


def recover(history):
    since = iso(time.time() - 3600)
    return history.account.call("POST", f"{history.path}/recover", {"since": since})["queued"]


def test_an_event_is_not_resolved_by_one_of_another_type_under_its_id(history):
    history.add("DELIVERED", "ord_7", type="order.created")
    paid = history.add("FAILED", "ord_7", type="order.paid")
    history.add("FAILED", "ord_7", type="order.created")
    assert history.ids(unresolved="true") == [paid]
    assert recover(history) == 1
    assert [each["resendOf"] for each in history.deliveries(status="PENDING")] == [paid]
    assert history.ids(unresolved="true") == []


def test_one_recovery_sends_each_type_of_an_id_once(history):
    for kind in "order.created", "order.paid", "order.paid":
        history.add("FAILED", "ord_7", type=kind)
    assert recover(history) == 2
    queued = sorted(each["event"] for each in history.deliveries(status="PENDING"))
    assert queued == ["order.created", "order.paid"]


def test_a_resend_is_not_answered_with_a_pending_event_of_another_type(history):
    history.add("PENDING", "ord_7", type="order.created")
    paid = history.add("FAILED", "ord_7", type="order.paid")
    path = f"{history.path}/deliveries/{paid}/resend"
    resent = history.account.call("POST", path)
    assert (resent["event"], resent["resendOf"]) == ("order.paid", paid)
    assert history.account.call("POST", path) == resent


def test_the_inbox_takes_and_pulls_each_type_of_an_id_once(api_fleet, history):
    pull = {"url": api_fleet.api_url, "apiKey": history.account.token, "webhookId": history.id}
    sources = {
        "shop": source(reconcile={"hookfleet": pull | {"every": "100ms"}}),
        "labelled": source(typeHeader="X-Type"),
    }
    api_fleet.sql(RECORDING_HANDLER)
    inbox = Inbox(api_fleet, sources)
    for kind in "created", "paid", "paid", "created":
        inbox.send("shop", "ord_7", type=kind)
        answer = inbox.post("labelled", b"{}", signed("ord_7", b"{}") | {"X-Type": kind})
        assert answer.status_code == 200
    assert list(inbox.events("shop")) == ["ord_7", "ord_7#paid"]
    assert list(inbox.events("labelled")) == ["ord_7"]

    for kind in "paid", "shipped":
        history.add("FAILED", "ord_7", type=kind, body=json.dumps({"type": kind}).encode())
    wait_until(lambda: len(inbox.effects("shop")) == 3, "the third type to be pulled")
    handled = sorted(json.loads(each["raw"])["type"] for each in inbox.effects("shop"))
    assert handled == ["created", "paid", "shipped"]
    inbox.process.stop()


def test_one_idempotency_key_gives_each_event_an_id_of_its_own(api_fleet):
    admin = api_fleet.admin()

    def id_of(body, **attributes):
        headers = {f"ce-{name}": value for name, value in attributes.items()}
        headers |= {"Idempotency-Key": "k", "Hookfleet-Account": "x"}
        return admin.call("POST", "/v1/events", content=body, headers=headers)["id"]

    events = [
        (b'{"type": "a", "total": 1}', {}),
        (b'{"type": "a", "total": 2}', {}),
        (b"", {"type": "a"}),
        (b"", {"type": "b"}),
        (b"1", {"type": "b"}),
        (b"", {"type": "b", "source": "/s", "subject": "1"}),
        (b"", {"type": "b", "source": "/s", "subject": "2"}),
    ]
    ids = [id_of(body, **attributes) for body, attributes in events]
    assert len(set(ids)) == len(events)
    assert ids == [id_of(body, **attributes) for body, attributes in events]
    assert id_of(b"", traceparent="00-1", subject="2", source="/s", type="b") == ids[-1]
