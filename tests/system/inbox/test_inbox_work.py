"""From stored to done: order, handlers, retries, states, follow-ups and replay."""

import json
import signal
from datetime import UTC, datetime
from itertools import pairwise

import pytest
import standardwebhooks

from support import Endpoint, Gate, Reply, stays, wait_until
from support.inbox import RECORDING_HANDLER, SECRET, Inbox, source

QUICK = ["50ms"] * 4
STATES = [
    {"name": "open", "events": ["opened"]},
    {"name": "paid", "events": ["paid.*"], "followUps": ["receipt"]},
    {"name": "shipped", "events": ["shipped"], "final": True, "followUps": ["receipt"]},
]

# It has its effect first, so that one that outlived a failure would show.
MOODY_HANDLER = """
CREATE TABLE moods (subject text, mood text);
CREATE TABLE late (n int UNIQUE DEFERRABLE INITIALLY DEFERRED);
CREATE FUNCTION moody(event jsonb, raw bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM record(event, raw);
    CASE (SELECT mood FROM moods WHERE subject = event->>'subjectId')
        WHEN 'raises' THEN RAISE 'not today';
        WHEN 'hangs' THEN PERFORM pg_sleep(600);
        WHEN 'defers' THEN INSERT INTO late VALUES (1), (1);
        ELSE NULL;
    END CASE;
END $$;
"""


@pytest.fixture(scope="module")
def app():
    with Endpoint() as server:
        yield server


@pytest.fixture(scope="module")
def inbox(make_module_fleet, app):
    def by_url(name, **keys):
        return source(handler={"url": app.url(f"/{name}")}, **keys)

    fleet = make_module_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER + MOODY_HANDLER)
    signing = {"url": app.url("/signed"), "secret": SECRET, "headers": {"X-Team": "billing"}}
    job = {"handler": {"url": app.url("/receipt")}, "retryDelays": ["50ms"]}
    sources = {
        "signed": source(handler=signing, states=STATES[:1]),
        "backoff": by_url("backoff"),
        "order": by_url("order", retryDelays=QUICK),
        "hang": by_url("hang"),
        "moody": source(
            handler={"function": "moody", "timeoutSeconds": 1}, retryDelays=[], states=STATES[:1]
        ),
        "states": source(states=STATES, followUps={"receipt": job}),
        "replay": source(),
        "line": source(handler={"function": "moody"}, retryDelays=["1s"] * 20),
    }
    return Inbox(fleet, sources)


def ids(requests):
    return [request.headers["webhook-id"] for request in requests]


def test_a_url_handler_gets_the_bytes_signed_and_the_facts(inbox, app):
    body = '{ "type" : "opened",\n"subject":"ö 1" }'.encode()
    inbox.send("signed", "e1", body)
    (request,) = app.route(path="/signed").wait()
    standardwebhooks.Webhook(SECRET).verify(request.body, request.headers)
    assert request.body == body
    expected = {
        "webhook-id": "e1",
        "content-type": "application/json",
        "inbox-source": "signed",
        "inbox-event-type": "opened",
        "inbox-subject-id": "%C3%B6%201",
        "inbox-origin": "webhook",
        "inbox-state": "open",
        "inbox-advanced": "true",
        "inbox-attempt": "1",
        "x-team": "billing",
    }
    assert expected.items() <= request.headers.items()


def test_failures_back_off_from_two_seconds(inbox, app):
    route = app.route(500, path="/backoff")
    inbox.send("backoff", "e1")
    first, second = route.wait(2)[:2]
    assert second.time - first.time >= 2
    row = wait_until(lambda: (r := inbox.events("backoff")["e1"])["failures"] >= 2 and r, "a count")
    assert row["due_at"].timestamp() - second.time >= 4
    labels = {"source": "backoff", "queue": "events"}
    wait_until(lambda: inbox.metric("oldest_unprocessed_seconds", **labels) > 0, "the gauge")


def test_a_subjects_events_run_one_at_a_time_in_order_past_a_dead_one(inbox, app):
    def answer(request):
        failing = request.headers["webhook-id"] == "e03"
        return Reply(500, body=b"no \x00\xff") if failing else Reply(delay=0.005)

    route = app.route(answer, path="/order")
    sent = [f"e{n:02}" for n in range(30)]
    for event_id in sent:
        inbox.send("order", event_id, subject="one")
    inbox.settle("order")
    assert ids(route.requests) == sent[:3] + ["e03"] * 5 + sent[4:]
    assert all(a.answered <= b.time for a, b in pairwise(route.requests))

    listed = inbox.fleet.run("inbox", "list", "--dead", "--source", "order", "--json")
    (dead,) = json.loads(listed.stdout)["data"]
    assert (dead["id"], dead["status"], dead["failures"]) == ("e03", "dead", 5)
    assert dead["lastError"].startswith("the handler answered 500: no")

    route.script(200)
    replayed = inbox.fleet.run("inbox", "replay", "--dead", "--source", "order")
    assert replayed.stdout == "Queued 1 event again.\n"
    inbox.settle("order")
    assert ids(route.requests)[34:] == ["e03"]


def test_a_hanging_handler_holds_up_only_its_subject(inbox, app):
    gate = Gate()
    route = app.route(Reply(gate=gate), 200, path="/hang")
    inbox.send("hang", "held", subject="slow")
    route.wait()
    inbox.send("hang", "held", subject="slow")
    inbox.send("hang", "behind", subject="slow")
    inbox.send("hang", "beside", subject="other")
    assert ids(route.wait(2)) == ["held", "beside"]
    gate.release()
    assert ids(route.wait(3)) == ["held", "beside", "behind"]


def test_a_failing_sql_handler_leaves_no_effect_and_no_state(inbox):
    errors = {"raises": "not today", "hangs": "statement timeout", "defers": "duplicate key"}
    for mood in errors:
        inbox.fleet.sql("INSERT INTO moods VALUES (%s, %s)", [mood, mood])
        inbox.send("moody", mood, type="opened", subject=mood)
    inbox.settle("moody")
    for mood, row in inbox.events("moody").items():
        assert errors[mood] in row["last_error"]
    assert inbox.effects("moody") == []
    assert inbox.states("moody") == dict.fromkeys(errors)

    inbox.fleet.sql("DELETE FROM moods")
    inbox.fleet.run("inbox", "replay", *errors)
    inbox.settle("moody")
    assert [effect["advanced"] for effect in inbox.effects("moody")] == [True] * 3
    assert inbox.states("moody") == dict.fromkeys(errors, "open")


def test_states_only_advance_and_a_follow_up_runs_once_on_its_own_queue(inbox, app):
    receipt = app.route(500, path="/receipt")
    types = ["note", "paid.card", "opened", "paid.again", "note", "shipped", "paid.late"]
    for n, event_type in enumerate(types):
        inbox.send("states", f"e{n}", type=event_type, subject="o1")
    inbox.send("states", "stray", type="note")
    inbox.settle("states")

    told = [(x["state"], x["advanced"]) for x in inbox.effects("states") if x["subjectId"]]
    assert told == [
        (None, False),
        ("paid", True),
        *[("paid", False)] * 3,
        ("shipped", True),
        ("shipped", False),
    ]
    assert all(row["processed_at"] for row in inbox.events("states").values())
    assert inbox.states("states") == {"o1": "shipped"}
    assert ids(receipt.requests) == ["receipt:o1"] * 2

    assert "answered 500" in inbox.fleet.run("inbox", "list", "--follow-ups", "--dead").stdout
    receipt.script(200)
    inbox.fleet.run("inbox", "replay", "--follow-ups", "o1")
    inbox.settle("states")
    assert [request.status for request in receipt.requests] == [500, 500, 200]


def test_replay_takes_a_time_range_and_refuses_what_is_unclear(inbox):
    times = []
    for event_id in ("r1", "r2", "r3"):
        times.append(datetime.now(UTC).isoformat())
        inbox.send("replay", event_id)
        inbox.settle("replay")
    run = inbox.fleet.run
    run("inbox", "replay", "--source", "replay", "--since", times[1], "--until", times[2])
    inbox.settle("replay")

    inbox.send("signed", "r1")
    refusals = {
        (): "say what to replay",
        ("r3", "r9"): "there is no event r9",
        ("r1",): "give --source",
        ("--since", "yesterday"): "--since",
    }
    for arguments, message in refusals.items():
        done = run("inbox", "replay", *arguments, check=False)
        assert done.returncode != 0
        assert message in done.stderr
    inbox.settle("replay")
    assert [effect["eventId"] for effect in inbox.effects("replay")] == ["r1", "r2", "r3", "r2"]


def test_what_a_killed_replica_held_is_taken_up_and_a_stopped_one_finishes(make_fleet, endpoint):
    gate = Gate()
    route = endpoint.route(Reply(gate=Gate()), Reply(gate=gate))
    fleet = make_fleet(migrate=False)
    sources = {"shop": source(handler={"url": route.url})}
    first = Inbox(fleet, sources)
    first.send("shop", "e1")
    route.wait()
    second = Inbox(fleet, sources)
    stays(lambda: len(route.requests) == 1, "the event to stay with its live worker", 1.2)
    first.process.kill()
    assert ids(route.wait(2)) == ["e1", "e1"]

    second.process.signal(signal.SIGTERM)
    second.process.wait_log("stopping")
    gate.release()
    assert second.process.wait() == 0
    assert second.events("shop")["e1"]["processed_at"]


def test_a_long_line_is_parked_and_runs_in_order_around_a_replay(inbox):
    inbox.fleet.sql("INSERT INTO moods VALUES ('busy', 'raises')")
    inbox.fleet.sql(
        """INSERT INTO inbox.webhook_events (source, event_id, subject_id, raw)
           SELECT 'line', n, 'busy', '{}' FROM generate_series(1, 300) AS n"""
    )
    parked = "SELECT 1 FROM inbox.webhook_events WHERE due_at > now() + interval '5 minutes'"
    wait_until(lambda: len(inbox.fleet.sql(parked)) == 299, "those behind the failure to be parked")
    inbox.fleet.sql("DELETE FROM moods")
    wait_until(lambda: inbox.effects("line"), "the line to move")
    inbox.fleet.run("inbox", "replay", "--source", "line", "1")
    inbox.settle("line")
    handled = [int(effect["eventId"]) for effect in inbox.effects("line")]
    assert handled.count(1) == 2
    assert [n for n in handled if n != 1] == list(range(2, 301))
