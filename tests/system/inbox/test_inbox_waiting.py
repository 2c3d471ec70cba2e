"""Events that wait: for a handler that is down, behind a long line, dead, or across an upgrade."""

import hashlib
import json

import pytest
import standardwebhooks

from support import RELEASED_BINARY, Endpoint, Gate, Reply, stays, wait_until
from support.inbox import RECORDING_HANDLER, SECRET, Inbox, signed, source
from support.manual import blocks


@pytest.fixture(scope="module")
def app():
    with Endpoint() as server:
        yield server


@pytest.fixture(scope="module")
def absent_app():
    with Endpoint() as server:
        yield server


@pytest.fixture(scope="module")
def inbox(make_module_fleet, app, absent_app):
    def one_try(name, server=app, **handler):
        return source(handler={"url": server.url(f"/{name}")} | handler, retryDelays=[])

    fleet = make_module_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    job = {"handler": {"url": app.url("/job")}, "retryDelays": []}
    sources = {name: one_try(name) for name in ("deploy", "old", "dead")} | {
        "absent": one_try("absent", absent_app),
        "slow": one_try("slow", timeoutSeconds=1),
        "line": one_try("line", timeoutSeconds=60),
        "turns": one_try("turns") | {"maxConcurrency": 1},
        "signed": one_try("signed", secret=SECRET) | {"forwardHeaders": ["X-Shop", "X-Absent"]},
        "jobs": source(
            states=[{"name": "a", "events": ["a"], "followUps": ["job"]}], followUps={"job": job}
        ),
        "brief": source(retention="1s"),
        "kept": source(),
    }
    return Inbox(fleet, sources)


def outage(inbox, name, queue="events"):
    return inbox.metric("handler_unavailable_seconds", source=name, queue=queue)


def assert_done_without_a_failure(inbox, name):
    inbox.settle(name)
    rows = inbox.events(name).values()
    assert {(bool(row["processed_at"]), row["failures"]) for row in rows} == {(True, 0)}


def test_a_source_backs_off_from_an_unavailable_handler_and_spends_no_try(inbox, app):
    route = app.route(502, 504, Reply(drop=True), 503, path="/deploy")
    for n in range(60):
        inbox.send("deploy", f"e{n:02}", subject=f"s{n % 20}")
    wait_until(lambda: outage(inbox, "deploy") > 2, "the gauge")
    assert len(route.requests) < 20  # fewer than one for each subject
    assert inbox.pending("deploy") == 60
    assert "answered 503" in inbox.fleet.run("inbox", "list", "--source", "deploy", "--all").stdout

    route.script(200)
    assert_done_without_a_failure(inbox, "deploy")
    taken = [each.headers for each in route.requests if each.status == 200]
    taken.sort(key=lambda headers: int(headers["inbox-subject-id"][1:]))
    expected = [f"e{n + lap:02}" for n in range(20) for lap in (0, 20, 40)]
    assert [headers["webhook-id"] for headers in taken] == expected
    wait_until(lambda: outage(inbox, "deploy") == 0, "the gauge to fall")


def test_an_unreachable_handler_spends_no_try_but_a_silent_one_does(inbox, app, absent_app):
    absent_app.route(path="/absent")
    absent_app.cut()
    app.route(Reply(gate=Gate()), path="/slow")
    for name in "absent", "slow":
        inbox.send(name, "e1")
    wait_until(lambda: outage(inbox, "absent") > 0, "the gauge")
    absent_app.restore()
    assert_done_without_a_failure(inbox, "absent")
    inbox.settle("slow")
    assert inbox.events("slow")["e1"]["dead_at"]


def test_a_follow_up_waits_for_its_handler_too(inbox, app):
    route = app.route(503, 503, 200, path="/job")
    inbox.send("jobs", "e1", type="a", subject="s")
    inbox.settle("jobs")
    assert [request.status for request in route.requests] == [503, 503, 200]


def test_patience_ends_after_72_hours_and_a_replay_renews_it(inbox, app):
    route = app.route(503, path="/old")
    inbox.fleet.sql(
        """INSERT INTO inbox.webhook_events (source, event_id, raw, received_at)
           SELECT 'old', n, '{}', now() - n * interval '1 hour' FROM unnest('{71,73}'::int[]) n"""
    )
    wait_until(lambda: all(row["last_error"] for row in inbox.events("old").values()), "two calls")
    dead = {event_id: bool(row["dead_at"]) for event_id, row in inbox.events("old").items()}
    assert dead == {"71": False, "73": True}
    inbox.fleet.sql("DELETE FROM inbox.webhook_events WHERE source = 'old' AND event_id = '71'")
    route.script(503, 200)
    inbox.fleet.run("inbox", "replay", "--source", "old", "73")
    assert_done_without_a_failure(inbox, "old")


def test_a_dead_event_that_is_sent_again_is_tried_again(inbox, app):
    route = app.route(500, 200, path="/dead")
    for _ in range(3):
        inbox.send("dead", "e1")
        inbox.settle("dead")
    assert [request.status for request in route.requests] == [500, 200]


def fill_line(inbox, name, count):
    inbox.fleet.sql(
        """INSERT INTO inbox.webhook_events (source, event_id, subject_id, raw)
           SELECT %s, n, 'busy', '{}' FROM generate_series(1, %s::int) AS n""",
        [name, count],
    )


def test_a_long_line_gets_out_of_the_way_while_its_first_event_hangs(inbox, app):
    gate = Gate()
    route = app.route(Reply(gate=gate), 200, path="/line")
    fill_line(inbox, "line", 30_000)
    route.wait()
    for n in range(30):
        inbox.send("line", f"other{n}", subject=f"s{n}")
    route.wait(31)
    due = """SELECT count(*) FROM inbox.webhook_events
             WHERE source = 'line' AND processed_at IS NULL AND due_at <= now()"""
    wait_until(lambda: inbox.fleet.sql(due)[0]["count"] <= 32, "claims to have little to step over")

    inbox.fleet.sql(
        "DELETE FROM inbox.webhook_events WHERE source = 'line' AND event_id ~ '^\\d{3,}$'"
    )
    gate.release()
    inbox.settle("line")
    assert [each.headers["webhook-id"] for each in route.requests[31:]] == [
        str(n) for n in range(2, 100)
    ]


def test_a_long_line_takes_turns_with_other_subjects(inbox, app):
    gate = Gate()
    route = app.route(Reply(gate=gate), 200, path="/turns")
    fill_line(inbox, "turns", 100)
    route.wait()
    inbox.send("turns", "other", subject="other")
    gate.release()
    inbox.settle("turns")
    ids = [request.headers["webhook-id"] for request in route.requests]
    assert ids.index("other") <= 2
    assert [each for each in ids if each != "other"] == [str(n) for n in range(1, 101)]


def test_the_manuals_check_notices_any_change_to_the_inbox_headers(inbox, app):
    page = {}
    exec(blocks("docs/inbox.md", "python")[0].text, page)
    route = app.route(path="/signed")
    body = b'{"subject": "a b"}'
    inbox.post("signed", body, signed("e.1", body) | {"X-Shop": "north, 1", "X-Other": "no"})
    (request,) = route.wait()
    headers = dict(request.headers)
    assert (headers["x-shop"], "x-other" in headers) == ("north, 1", False)
    page["verify"](SECRET, headers, request.body)

    changes = [{name: "x"} for name in ("inbox-subject-id", "inbox-state", "x-shop", "webhook-id")]
    without = {name: value for name, value in headers.items() if name != "inbox-advanced"}
    altered = [(headers | change, body) for change in changes]
    for each in [*altered, (without, body), (headers, b"{}")]:
        with pytest.raises(standardwebhooks.WebhookVerificationError):
            page["verify"](SECRET, *each)


def test_retention_deletes_only_its_sources_processed_events(inbox):
    inbox.send("kept", "done")
    inbox.send("brief", "dead", b"not JSON")
    inbox.fleet.sql(
        """INSERT INTO inbox.webhook_events (source, event_id, raw, processed_at)
           SELECT 'brief', n, '{}', now() + (n = 7)::int * interval '1 hour'
           FROM generate_series(1, 1200) AS n"""
    )
    wait_until(lambda: set(inbox.events("brief")) == {"dead", "7"}, "the old ones to go")
    stays(lambda: list(inbox.events("kept")) == ["done"], "the other source's to stay", 0.2)


def test_what_the_release_stored_is_processed_after_the_upgrade(make_fleet, endpoint):
    fleet = make_fleet(migrate=False)
    route = endpoint.route(500)
    sources = {"shop": source(handler={"url": route.url}, idPointer="/id", retryDelays=["2s"] * 20)}
    old = Inbox(fleet, sources, binary=RELEASED_BINARY)
    sent = [f"e{n:02}" for n in range(40)]
    for event_id in sent:
        old.send("shop", "unused", id=event_id, subject="one")
    old.send("shop", "unused", b"{}")
    nameless = "body:" + hashlib.sha256(b"{}").hexdigest()
    assert old.events("shop")[nameless]["dead_at"]
    route.wait(2)

    new = Inbox(fleet, sources)
    old.send("shop", "unused", id="late", subject="one")  # the release works on the new schema
    old.process.stop()
    route.script(200)
    new.send("shop", "unused", id="e39", subject="one")
    new.send("shop", "unused", b"{}")
    new.settle("shop")
    taken = [json.loads(each.body).get("id") for each in route.requests if each.status == 200]
    assert ([each for each in taken if each], taken.count(None)) == ([*sent, "late"], 1)
