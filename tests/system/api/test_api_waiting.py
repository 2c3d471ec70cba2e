"""What the API, `status` and SQL say of waiting, from rows that are written for them."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import wait_until
from support.history import History
from tools.services import ROOT

HOUR = 3600


def park(history, ids, cause=None, detail=None, ago=0):
    history.fleet.sql(
        "INSERT INTO hookfleet.backlog (webhook_id, waiting_since, delivery_id, attempts, record)"
        " SELECT %s, now() - %s * interval '1 s', unnest(%s::uuid[]), 0, ''",
        [history.id, ago, ids],
    )
    history.fleet.sql(
        "UPDATE hookfleet.backlogs SET cause = %s, detail = %s WHERE webhook_id = %s",
        [cause, detail, history.id],
    )


def retries(history, count=1, due_in=HOUR, **options):
    ids = history.add_all("PENDING", ["e"] * count, durations=[1], **options)
    history.fleet.sql(
        "UPDATE hookfleet.deliveries SET next_attempt_at = now() + %s * interval '1 s'"
        " WHERE id = ANY(%s::uuid[])",
        [due_in, ids],
    )
    return ids


def backlog(history):
    return history.account.call("GET", history.path)["backlog"]


def retry(history, expect=202, **body):
    return history.account.call("POST", f"{history.path}/retry", body, expect=expect)


def health(history):
    (webhook,) = history.account.all_pages("/v1/webhooks", include="health")
    assert webhook["backlog"] == backlog(history)
    return webhook["health"]["state"]


def test_each_delivery_says_what_it_waits_for_wherever_it_is_shown(api_fleet):
    history = History(api_fleet)
    empty = {"count": 0, "oldestAt": None, "waitingFor": None, "waitingDetail": None}
    assert backlog(history) == empty
    done, fresh, parked = (history.add(each, "e") for each in ("FAILED", "PENDING", "PENDING"))
    (waiting,), (due,) = retries(history), retries(history, due_in=-1)
    park(history, [parked], "fleet", "the proxy is unreachable")

    def shown():
        lists = [
            history.deliveries(),
            history.account.all_pages("/v1/search", eventId="e"),
            [history.account.delivery(history.id, each) for each in history.ids()],
        ]
        first, *others = (
            {x["id"]: (x["waitingFor"], x["waitingDetail"], bool(x["nextAttemptAt"])) for x in each}
            for each in lists
        )
        assert others == [first, first]
        return [first[each] for each in (done, fresh, parked, waiting, due)]

    nothing, fault = (None, None, False), ("fleet", "the proxy is unreachable", False)
    assert shown() == [nothing, nothing, fault, ("retry", None, True), (None, None, True)]
    assert (backlog(history)["count"], backlog(history)["waitingFor"]) == (1, "fleet")

    history.account.call("PATCH", history.path, {"paused": True})
    paused = ("pause", None, False)
    assert shown() == [nothing, paused, paused, ("retry", None, True), paused]
    assert history.account.call("POST", f"{history.path}/test", expect=201)["waitingFor"] == "pause"


def test_health_counts_attempts_in_the_order_that_they_were_made(api_fleet):
    history, now = History(api_fleet), time.time()
    old = retries(history, 5, at=now - 600)
    history.add_all("DELIVERED", ["e"] * 20, at=now - 300, durations=[1])
    history.add_all("PENDING", ["e"] * 400)
    assert health(history) == "healthy"
    api_fleet.sql(
        "INSERT INTO hookfleet.attempts (delivery_id, started_at, number, duration_ms)"
        " SELECT unnest(%s::uuid[]), now(), 2, 15000",
        [old],
    )
    assert health(history) == "failing"


@pytest.mark.parametrize("is_parked", [True, False])
def test_a_webhook_that_keeps_deliveries_waiting_is_not_healthy(api_fleet, is_parked):
    history, now = History(api_fleet), time.time()
    history.add_all("DELIVERED", ["e"] * 20, at=now - 60, durations=[1])
    api_fleet.sql("DELETE FROM hookfleet.history_progress")
    untried = history.add_all("PENDING", ["e"] * 400, at=now - 30)
    assert health(history) == "healthy", "history that trails proves nothing"
    if is_parked:
        park(history, untried, "endpoint", ago=30)
    else:
        api_fleet.sql("INSERT INTO hookfleet.history_progress VALUES (0, now())")
    assert health(history) == "degraded"
    history.account.call("PATCH", history.path, {"paused": True})
    assert health(history) == "healthy"


def test_stats_give_the_delay_to_the_first_attempt(api_fleet):
    history = History(api_fleet)
    ids = history.add_all("FAILED", "abc", at=time.time() - 100)
    api_fleet.sql(
        "INSERT INTO hookfleet.attempts (delivery_id, started_at, number, duration_ms)"
        " SELECT id, hookfleet.id_time(id) + ms * number * interval '1 ms', number, 1"
        " FROM unnest(%s::uuid[], ARRAY[10, 250, 9000]) AS each (id, ms),"
        " generate_series(1, 2) number",
        [ids],
    )
    buckets = history.account.call("GET", f"{history.path}/stats")["buckets"]
    delays = [each["firstAttemptDelayMs"] for each in buckets]
    assert list(filter(None, delays)) == [{"p50": 250, "p95": 9000, "max": 9000}]


def test_racing_requests_claim_each_retry_once_and_only_those_that_can_be(api_fleet):
    history = History(api_fleet)
    one, *_ = retries(history, 5)
    retries(history, due_in=1)
    retries(history, body=None)
    untried = history.add("PENDING")
    assert retry(history, deliveryId=untried)["queued"] == 0
    assert retry(history, deliveryId=one) == {"queued": 1, "withoutBody": 0, "continues": False}
    claimed = history.account.delivery(history.id, one)
    assert (claimed["waitingFor"], claimed["nextAttemptAt"]) == (None, None)

    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(retry, [history] * 3))
    assert sorted((x["queued"], x["withoutBody"]) for x in answers) == [(0, 1), (0, 1), (4, 1)]
    assert backlog(history)["count"] == 5


def test_more_retries_than_a_request_can_claim_are_all_made_due(api_fleet):
    history = History(api_fleet)
    retries(history, 1100, at=time.time() - 20)
    retries(history, 9, at=time.time() - 10, body=b"x" * (1 << 20))
    assert retry(history) == {"queued": 1000, "withoutBody": 0, "continues": True}
    wait_until(
        lambda: (
            not api_fleet.sql("SELECT 1 FROM hookfleet.retry_requests")
            and backlog(history)["count"] == 1109
        ),
        "the rest",
    )


def test_what_cannot_be_retried_is_refused_with_the_reason(api_fleet):
    history = History(api_fleet)
    (anothers,) = retries(History(api_fleet))
    retry(history, 404, deliveryId=anothers)
    assert retry(history, 400, deliveryId="7")["field"] == "deliveryId"
    assert retry(history, 400, delivery=anothers)["field"] == "delivery"
    assert "resend" in retry(history, 409, deliveryId=history.add("FAILED"))["detail"]
    history.account.call("PATCH", history.path, {"enabled": False})
    assert "disabled" in retry(history, 409)["detail"]


def test_status_and_the_views_show_what_an_account_waits_for(api_fleet):
    account = api_fleet.account("acme")
    limited, failing = History(api_fleet, account), History(api_fleet, account)
    park(limited, limited.add_all("PENDING", "abc"), "rate", ago=2 * HOUR + 30)
    retries(failing, 2, due_in=HOUR + 50, at=time.time() - 600)
    failing.add("PENDING")
    api_fleet.sql("UPDATE hookfleet.separate_attempts SET http_status = 503")
    retries(History(api_fleet))

    waiting = json.loads(api_fleet.run("status", "--account", "acme", "--json").stdout)["waiting"]
    assert [(x["webhookId"], x["waitingFor"], x["count"]) for x in waiting] == [
        (limited.id, "rate", 3),
        (failing.id, "retry", 2),
        (failing.id, None, 1),
    ]
    screen = api_fleet.run("status", "--account", "acme").stdout
    assert re.search(rf"^{limited.id} +rate +3 +2h 0m ", screen, re.M)
    assert re.search(rf"^{failing.id} +retry +2 +10m .* after 503; next in 1h 0m$", screen, re.M)
    unknown = api_fleet.run("status", "--account", "acne", check=False)
    assert (unknown.returncode, "no such account" in unknown.stderr) == (1, True)

    manual = (ROOT / "docs/backlog.md").read_text()
    (query,) = re.findall("```sql\n(.*?)```", manual, re.S)
    counts = {row["waiting_for"]: row["count"] for row in api_fleet.sql(query)}
    assert counts == {"rate": 3, "retry": 2, None: 1}
    views = re.findall(r"^\| `(\w+_list)` \|.*\| (.*) \|$", manual, re.M)
    assert len(views) == 2
    for view, columns in views:
        (row,) = api_fleet.sql(f"SELECT * FROM hookfleet.{view} LIMIT 1")
        assert list(row) == re.findall(r"`(\w+)`", columns)

    done = api_fleet.run(
        "webhooks", "retry", failing.id, "--account", "acme", "--json", api_url=api_fleet.api_url
    )
    assert json.loads(done.stdout)["queued"] == 2
