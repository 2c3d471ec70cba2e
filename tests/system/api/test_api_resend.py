"""Resend and recover as far as Kafka. test_api_receivers.py follows them to an endpoint."""

import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import free_port, wait_until
from support.history import History, id_at, iso

DAY = 86400


@pytest.fixture
def history(api_fleet):
    return History(api_fleet)


@pytest.fixture(scope="module")
def replicas(api_fleet):
    return [api_fleet.api_url, api_fleet.start("api").url]


def resend(history, delivery, expect):
    return history.account.call(
        "POST", f"{history.path}/deliveries/{delivery}/resend", expect=expect
    )


def produced(history):
    """The webhook's records on the deliveries topic, once the outbox is empty."""
    fleet = history.fleet
    wait_until(lambda: not fleet.sql("SELECT id FROM hookfleet.outbox"), "an empty outbox")
    return [r.value for r in fleet.kafka.read("deliveries") if r.key == history.id.encode()]


def race(history, replicas, path, expect, body=None, **options):
    def post(client):
        # One that waits too long for the webhook's lock is told to try again.
        for _ in range(5):
            answer = client.post(path, json=body, **options)
            if answer.status_code != 503:
                break
        assert answer.status_code == expect, answer.text
        return answer.json()

    clients = [history.fleet.client(history.account.token, url) for url in replicas * 10]
    with ThreadPoolExecutor(len(clients)) as pool:
        return list(pool.map(post, clients))


@pytest.mark.parametrize("status", ["FAILED", "SKIPPED"])
def test_201_with_a_new_delivery_whose_body_is_in_its_own_day(api_fleet, history, status):
    body = b'{"odd":  1.0}\xff'
    original = history.add(status, "evt_1", at=time.time() - 3 * DAY, type="a.b", body=body)
    new = resend(history, original, 201)
    assert (new["status"], new["resendOf"], new["attemptCount"]) == ("PENDING", original, 0)
    assert (new["eventId"], new["event"]) == ("evt_1", "a.b")
    assert history.ids() == [new["id"], original]
    copy = api_fleet.sql("SELECT body FROM hookfleet.bodies WHERE id = %s", [new["id"]])
    assert copy == [{"body": body}]
    (record,) = produced(history)
    assert body in record and uuid.UUID(new["id"]).bytes in record


def test_201_with_the_delivery_that_is_already_pending(api_fleet, history):
    History(api_fleet, history.account).add("PENDING", "evt_1")
    failed, pending = history.add("FAILED", "evt_1"), history.add("PENDING", "evt_1")
    assert resend(history, failed, 201)["id"] == pending
    assert produced(history) == []


def test_201_even_if_another_delivery_of_the_event_arrived(history):
    failed, delivered = history.add("FAILED", "evt_1"), history.add("DELIVERED", "evt_1")
    assert resend(history, failed, 201)["id"] not in (failed, delivered)


def test_404_comes_before_409(api_fleet, history):
    sibling, stranger = History(api_fleet, history.account), History(api_fleet)
    own, siblings, strangers = (h.add("DELIVERED") for h in (history, sibling, stranger))
    history.account.call("PATCH", history.path, {"enabled": False})
    unknown = id_at(time.time())
    for webhook, delivery in [
        (unknown, own),
        ("nonsense", own),
        (history.id, unknown),
        (history.id, "nonsense"),
        (history.id, siblings),
        (history.id, strangers),
        (stranger.id, strangers),
    ]:
        path = f"/v1/webhooks/{webhook}/deliveries/{delivery}/resend"
        history.account.call("POST", path, expect=404)


def test_409_comes_before_201(history):
    for status in "PENDING", "DELIVERED":
        assert status in resend(history, history.add(status, "evt_1"), 409)["detail"]
    failed = history.add("FAILED", "evt_1")
    history.account.call("PATCH", history.path, {"enabled": False})
    assert "disabled" in resend(history, failed, 409)["detail"]
    history.account.call("POST", f"{history.path}/test", expect=409)
    history.account.call("POST", f"{history.path}/recover", {"since": iso(1)}, expect=409)
    history.account.call("PATCH", history.path, {"enabled": True})
    history.account.call("DELETE", history.path)
    assert "deleted" in resend(history, failed, 409)["detail"]
    assert produced(history) == []


def test_503_while_the_body_is_not_recorded(history):
    failed = history.add("FAILED", body=None)
    assert "body" in resend(history, failed, 503)["detail"]
    answer = history.account.call("POST", f"{history.path}/recover", {"since": iso(1)})
    assert answer == {"queued": 0, "withoutBody": 1, "nextCursor": None}
    assert history.ids() == [failed]


def test_twenty_racing_resends_over_two_replicas_make_one_delivery(history, replicas):
    for round in range(1, 4):
        failed = history.add("FAILED")
        answers = race(history, replicas, f"{history.path}/deliveries/{failed}/resend", expect=201)
        assert len({answer["id"] for answer in answers}) == 1
        assert len(history.ids(status="PENDING")) == round
    assert len(produced(history)) == 3


def test_racing_recoveries_send_each_event_once(history, replicas):
    history.add_all("FAILED", [f"e{n}" for n in range(30)])
    answers = race(history, replicas, f"{history.path}/recover", 202, {"since": iso(1)})
    assert sum(answer["queued"] for answer in answers) == 30
    assert len(produced(history)) == 30


def test_racing_requests_with_one_idempotency_key_act_once(history, replicas):
    key = {"Idempotency-Key": "k"}
    answers = race(history, replicas, f"{history.path}/test", expect=201, headers=key)
    assert answers == history.deliveries() * 20


def test_a_kill_between_the_commit_and_the_produce_loses_nothing(fleet):
    doomed = fleet.start("api", wait=False, kafka_brokers=f"127.0.0.1:{free_port()}")
    doomed.wait_log("waiting for Kafka")
    history = History(fleet)
    new = resend(history, history.add("FAILED"), 201)
    locked = "SELECT id FROM hookfleet.outbox WHERE xmax::text <> '0'"
    wait_until(lambda: fleet.sql(locked), "the relay to take the row")
    age = re.search(
        r"^hookfleet_outbox_oldest_age_seconds (.+)", doomed.ops.get("/metrics").text, re.M
    )
    assert float(age[1]) > 0
    doomed.kill()
    assert fleet.kafka.read("deliveries") == []

    fleet.start("api")
    (record,) = produced(history)
    assert uuid.UUID(new["id"]).bytes in record


def test_recover_resends_only_the_unresolved_of_its_range(history):
    now = int(time.time())
    for age, status, event in [
        (2 * DAY + 1, "FAILED", "too old"),
        (2 * DAY, "FAILED", "failed"),
        (DAY, "SKIPPED", "skipped"),
        (500, "FAILED", "twice"),
        (400, "FAILED", "twice"),
        (300, "FAILED", "arrived later"),
        (200, "FAILED", "still trying"),
        (100, "FAILED", "too new"),
        (50, "DELIVERED", "arrived later"),
        (40, "PENDING", "still trying"),
    ]:
        history.add(status, event, at=now - age)
    window = {"since": iso(now - 2 * DAY), "until": iso(now - 100)}
    answer = history.account.call("POST", f"{history.path}/recover", window, expect=202)
    assert answer == {"queued": 3, "withoutBody": 0, "nextCursor": None}
    resent = [d["eventId"] for d in history.deliveries() if d["resendOf"]]
    assert sorted(resent) == ["failed", "skipped", "twice"]
    assert history.account.call("POST", f"{history.path}/recover", window)["queued"] == 0


def test_a_recovery_ends_and_sends_once_even_if_its_resends_fail_at_once(api_fleet, history):
    events = [f"e{n}" for n in range(130)]
    history.add_all("FAILED", events, at=time.time() - 20)
    history.add_all("FAILED", events, at=time.time() - 10)
    request, batches = {"since": iso(1)}, []
    while request.get("cursor", True):
        answer = history.account.call("POST", f"{history.path}/recover", request)
        batches.append(answer["queued"])
        request["cursor"] = answer["nextCursor"]
        api_fleet.sql(
            "UPDATE hookfleet.deliveries SET status = 'FAILED' WHERE webhook_id = %s", [history.id]
        )
    assert batches[0] == 100 and sum(batches) == 130
    assert len(produced(history)) == 130


def test_recover_names_what_is_wrong(history):
    for field, body in [
        ("since", {}),
        ("until", {"since": iso(2), "until": iso(1)}),
        ("cursor", {"since": iso(1), "cursor": history.id}),
    ]:
        problem = history.account.call("POST", f"{history.path}/recover", body, expect=400)
        assert problem["field"] == field
