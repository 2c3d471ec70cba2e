"""Calls to a provider: whom reconciliation asks about, rate limits, and downloads."""

import json
from itertools import pairwise

import pytest

from support import Endpoint, Reply, stays, wait_until
from support.inbox import RECORDING_HANDLER, Inbox, source

STATES = [
    {"name": "open", "statuses": ["OPEN"]},
    {
        "name": "done",
        "final": True,
        "events": ["done"],
        "statuses": ["DONE"],
        "followUps": ["file"],
    },
]


@pytest.fixture(scope="module")
def api():
    with Endpoint() as server:
        yield server


@pytest.fixture(scope="module")
def inbox(make_module_fleet, api):
    """One of two replicas."""

    def with_provider(name, rate=100):
        return source(
            states=STATES,
            provider={
                "url": api.url(f"/{name}/"),
                "headers": {"X-Key": "k"},
                "ratePerSecond": rate,
            },
            followUps={
                "file": {"path": "/{id}/file", "handler": {"function": "record"}, "retryDelays": []}
            },
            reconcile={"subjects": {"path": "/{id}", "every": "200ms"}},
        )

    fleet = make_module_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    sources = {name: with_provider(name) for name in ("who", "limits", "files")}
    sources["paced"] = with_provider("paced", rate=5)
    Inbox(fleet, sources)
    return Inbox(fleet, sources)


def status(name, **headers):
    return Reply(body=json.dumps({"status": name, "metadata": {"mine": 7}}), headers=headers)


def add_subject(inbox, name, subject, age="16 min", asked="16 min", state=None):
    inbox.fleet.sql(
        """INSERT INTO inbox.subjects (source, subject_id, state, final, created_at, asked_at)
           VALUES (%s, %s, %s, %s, now() - %s::interval, now() - %s::interval)""",
        [name, subject, state, state == "done", age, asked],
    )


def calls(api, name):
    return [request for request in api.requests if request.path.startswith(f"/{name}/")]


def test_only_open_old_and_unasked_subjects_are_looked_up(inbox, api):
    api.route(404, path="/who/unknown")
    api.route(Reply(body="<html>"), path="/who/garbled")
    api.route(status("OPEN"), path="/who/a%2Fb%3F")
    add_subject(inbox, "who", "young", age="14 min")
    add_subject(inbox, "who", "asked", asked="14 min")
    add_subject(inbox, "who", "finished", state="done")
    for subject in ("..", "unknown", "garbled", "a/b?"):
        add_subject(inbox, "who", subject)

    (effect,) = wait_until(lambda: inbox.effects("who"), "the handler to be called")
    assert (effect["subjectId"], effect["origin"], effect["state"]) == ("a/b?", "lookup", "open")
    assert json.loads(effect["raw"])["metadata"] == {"mine": 7}
    wait_until(lambda: len(inbox.events("who")) == 2, "both answers to be stored")
    wait_until(lambda: len(calls(api, "who")) >= 3, "the call that stores nothing")
    stays(lambda: len(calls(api, "who")) <= 3, "no further call", 0.6)
    assert {x.path for x in calls(api, "who")} == {"/who/unknown", "/who/garbled", "/who/a%2Fb%3F"}
    assert [x["subject_id"] for x in inbox.events("who").values() if x["dead_at"]] == ["garbled"]


def test_replicas_share_the_spacing(inbox, api):
    for n in range(8):
        api.route(status("OPEN"), path=f"/paced/{n}")
    began = inbox.fleet.sql("SELECT now()")[0]["now"].timestamp()
    for n in range(8):
        add_subject(inbox, "paced", str(n))
    wait_until(lambda: len(inbox.events("paced")) == 8, "all to be looked up")
    times = [request.time - began for request in calls(api, "paced")]
    assert len(times) == 8
    assert all(time >= n * 0.2 for n, time in enumerate(times))


def test_429_and_a_spent_quota_pause_calls_and_cost_no_attempt(inbox, api):
    spent = {"RateLimit-Remaining": "0", "RateLimit-Reset": "1"}
    api.route(Reply(429, {"Retry-After": "1"}), status("DONE", **spent), path="/limits/s")
    api.route(Reply(429, {"Retry-After": "3"}), Reply(body="pdf"), path="/limits/s/file")
    add_subject(inbox, "limits", "s")
    wait_until(lambda: len(inbox.effects("limits")) == 2, "the status and the file")
    gaps = [b.time - a.answered for a, b in pairwise(calls(api, "limits"))]
    assert [gap >= least for gap, least in zip(gaps, (1, 1, 3), strict=True)] == [True] * 3


def test_a_download_follows_a_redirect_without_giving_the_key_away(inbox, api, endpoint):
    content = b"%PDF\x00\xff" * 100_000
    stored = endpoint.route(Reply(body=content, headers={"Content-Type": "application/pdf"}))
    api.route(Reply(302, {"Location": "moved"}), path="/files/s/file")
    moved = api.route(Reply(307, {"Location": stored.url}), path="/files/s/moved")
    inbox.send("files", "e1", type="done", subject="s")
    inbox.settle("files")

    (job,) = inbox.fleet.sql("SELECT * FROM inbox.follow_ups WHERE source = 'files'")
    assert (job["content_type"], job["content"]) == ("application/pdf", content)
    assert inbox.effects("files")[1]["raw"] == content
    assert moved.requests[0].headers["x-key"] == "k"
    assert "x-key" not in stored.requests[0].headers
