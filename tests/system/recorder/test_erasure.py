"""Erasing an account or an event, judged by what pg_dump finds."""

import json
import subprocess
import time
from datetime import datetime

from support import Reply, wait_until

MARK = "zqmarker"


def dump(fleet):
    return subprocess.run(["pg_dump", fleet.database_url], capture_output=True, check=True).stdout


def marks_in(fleet, mark=MARK):
    """The dump's lines that hold it, as text or inside a bytea."""
    forms = mark.encode(), mark.encode().hex().encode()
    return [line[:300] for line in dump(fleet).splitlines() if any(f in line for f in forms)]


def emit(fleet, round, *accounts, count=40):
    """In turn, so that their bodies share packs."""
    events = [
        {"id": f"{tag}-{round}-{number}", "type": f"{tag}.paid", "accountId": id, "data": tag * 9}
        for number in range(count)
        for id, tag in accounts
    ]
    fleet.kafka.produce("events", events)
    return events


def catch_up(fleet):
    for role, topic in (
        ("producer", "events"),
        ("dispatcher", "deliveries"),
        ("recorder", "results"),
        ("backlog", "parked"),
    ):
        wait_until(lambda r=role, t=topic: fleet.kafka.lag(r, t) == 0, f"{topic} to be read")


def read_again(fleet, recorder):
    """Returns a recorder that has read its topics from their start."""
    recorder.stop()
    fleet.sql("DELETE FROM hookfleet.positions")
    recorder = fleet.start("recorder")
    ends = sum(sum(fleet.kafka.ends(topic).values()) for topic in ("results", "parked"))
    read = (
        "SELECT coalesce(sum(next_offset), 0) AS offsets FROM hookfleet.positions"
        " WHERE topic ~ '(results|parked)$'"
    )
    wait_until(lambda: fleet.sql(read)[0]["offsets"] >= ends, "the topics to be read again")
    wait_until(lambda: recorder.metric("hookfleet_results_recorded_total") > 0, "its results")
    return recorder


def start(fleet):
    roles = [
        fleet.start(role, wait=False)
        for role in ("api", "scheduler", "dispatcher", "producer", "recorder")
    ]
    for role in roles:
        role.wait_ready()
    return roles[-2:]


def test_an_erased_account_leaves_one_entry_and_its_neighbour_loses_nothing(fleet, endpoint):
    producer, recorder = start(fleet)
    admin, path = fleet.admin(), f"/v1/accounts/{MARK}"
    victim = fleet.account(MARK, name=MARK, metadata={"note": MARK})
    neighbour, next_door = fleet.account(), endpoint.route(200)
    theirs = neighbour.webhook(next_door.url)
    routes = [endpoint.route(Reply(s, body=MARK.encode()), path=f"/{MARK}{s}") for s in (200, 500)]
    fields = {"headers": {f"X-{MARK}": "1"}, "description": MARK}
    works = victim.webhook(routes[0].url, uid=MARK, **fields)
    victim.webhook(routes[1].url, retryDelays=["200ms", "1h"], **fields)
    victim.webhook(routes[0].url, paused=True, **fields)
    victim.webhook(routes[0].url, template={"text": "{{/data}}"}, **fields)
    victim.webhook(routes[1].url, ordering="all", template=["{{/data}}"], retryDelays=["1h"])
    once = {"Idempotency-Key": MARK}
    victim.call("POST", f"/v1/webhooks/{MARK}/test", {"data": {"a": MARK}}, headers=once)
    admin.call("POST", f"{path}/console-links", {"actor": MARK}, headers=once)

    both = (MARK, MARK), (neighbour.id, "kept")
    events = emit(fleet, 0, *both)
    victim.wait_deliveries(works, "DELIVERED", 41)
    wait_until(lambda: fleet.sql("SELECT delivery_id FROM hookfleet.backlog"), "a backlog")
    assert len(marks_in(fleet)) > 200

    events += emit(fleet, 1, *both)
    begun = admin.call("DELETE", path, expect=202)
    recorder.kill()
    victim.call("GET", "/v1/webhooks", expect=401)
    admin.call("PATCH", path, {"name": "a"}, expect=409)
    admin.call("POST", f"{path}/keys", expect=404)
    admin.call("POST", "/v1/accounts", {"id": MARK}, expect=409)
    assert admin.call("GET", path) == admin.call("DELETE", path, expect=202) == begun
    days = (datetime.fromisoformat(begun["kafkaCopiesExpireAt"]).timestamp() - time.time()) / 86400
    assert begun["erasing"] and 14 < days <= 21

    events += emit(fleet, 2, *both)
    next_door.wait(120)
    producer.stop()
    events += emit(fleet, 3, *both)  # these wait in Kafka until the id is in use again
    recorder = fleet.start("recorder")
    wait_until(lambda: admin.get(path).status_code == 404, "the erasure to end", 60)
    (entry,) = marks_in(fleet)
    assert b"account.erase" in entry
    assert not any(f"{MARK}-2".encode() in r.body for route in routes for r in route.requests)

    successor, new_route = fleet.account(MARK), endpoint.route(200)
    new = successor.webhook(new_route.url)
    fleet.start("producer")
    own = fleet.event(successor)
    successor.wait_delivery(new)
    catch_up(fleet)
    read_again(fleet, recorder)
    assert [request.headers["webhook-id"] for request in new_route.requests] == [own]
    assert [event["id"] for event in successor.all_pages("/v1/events")] == [own]
    assert marks_in(fleet, f"{MARK}-") == marks_in(fleet, MARK * 2) == []
    assert "account.erase" not in json.dumps(successor.all_pages("/v1/audit"))

    kept = {event["id"]: event for event in events if event["accountId"] == neighbour.id}
    assert len(neighbour.wait_deliveries(theirs, "DELIVERED", len(kept))) == len(kept)
    logged = neighbour.all_pages("/v1/events", include="payload")
    assert {event["id"]: json.loads(event["payload"]) for event in logged} == kept


def test_an_erased_event_keeps_no_body_and_no_answer(fleet, endpoint):
    _, recorder = start(fleet)
    account, other = fleet.account(), fleet.account()
    echo = endpoint.route(lambda request: Reply(200, body=request.body))
    refuses = endpoint.route(lambda request: Reply(400, body=request.body))
    late = endpoint.route(200)
    works, paused = account.webhook(echo.url), account.webhook(late.url, paused=True)
    fails = account.webhook(refuses.url, retryDelays=["200ms"])
    lined = account.webhook(late.url, paused=True, ordering="all", template=["{{/data}}"])
    shared = {"type": "a", "accountId": account.id}
    others = {"id": "doomed", "type": "a", "accountId": other.id, "data": "theirs"}
    doomed, kept = {"id": "doomed", "data": MARK, **shared}, {"id": "kept", "data": 1, **shared}
    fleet.kafka.produce("events", [doomed, kept, doomed, kept, others], partition=0)
    first = account.wait_deliveries(works, "DELIVERED", 2, eventId="doomed")[0]
    account.wait_deliveries(lined, "PENDING", 4)
    resend = f"/v1/webhooks/{works['id']}/deliveries/{first['id']}/resend"
    account.call("POST", resend, {"force": True})
    account.wait_deliveries(works, "DELIVERED", 5)
    account.wait_deliveries(fails, "FAILED", 4)
    wait_until(
        lambda: len(fleet.sql("SELECT delivery_id FROM hookfleet.backlog")) == 4, "the backlog"
    )
    assert len(marks_in(fleet)) >= 6

    account.call("DELETE", "/v1/events?eventId=nothing", expect=404)
    reach = {"api_url": fleet.api_url, "account": account.id}
    assert json.loads(fleet.run("events", "erase", "doomed", "--json", **reach).stdout) == {
        "bodies": 5
    }
    assert marks_in(fleet) == []
    account.call("POST", resend, {"force": True}, expect=410)
    account.wait_delivery(works, eventId="kept")
    for webhook in paused, lined:
        assert {each["eventId"] for each in account.wait_deliveries(webhook, "SKIPPED", 2)} == {
            "doomed"
        }

    read_again(fleet, recorder)
    assert marks_in(fleet) == []
    for webhook in paused, lined:
        account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"paused": False})
        account.wait_deliveries(webhook, "DELIVERED", 2)
    assert {request.headers["webhook-id"] for request in late.requests} == {"kept"}
    (theirs,) = other.all_pages("/v1/events", include="payload")
    assert json.loads(theirs["payload"]) == others

    assert fleet.run("accounts", "erase", other.id, check=False, **reach).returncode == 2
    fleet.run("accounts", "erase", other.id, "--yes", **reach)
    wait_until(lambda: marks_in(fleet, "theirs") == [], "the other account to go")
