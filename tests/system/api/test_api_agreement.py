"""The list, the stats and `recover` mean the same deliveries, and say what has arrived since."""

import itertools
import time
from collections import Counter

import pytest

from support.history import History, iso

STATUSES = ("DELIVERED", "PENDING", "FAILED", "SKIPPED")


@pytest.fixture
def history(api_fleet):
    return History(api_fleet)


def stats(history, **filters):
    return history.account.call("GET", f"{history.path}/stats", params=filters)


def test_stats_count_what_the_list_holds_under_every_filter(history):
    start = int(time.time()) // 3600 * 3600 - 7200
    since, until = start + 100, start + 4000
    times = {"early": since - 0.001, "first": since, "last": until - 0.001, "late": until}
    for (name, at), status, kind in itertools.product(times.items(), STATUSES, "ab"):
        history.add(status, f"{name} {status}", at=at, type=kind, durations=[5])
    history.add("FAILED", "first DELIVERED", at=since + 1, type="a")
    period = {"since": iso(since), "until": iso(until)}
    for status, kind, event_id, unresolved in itertools.product(
        [None, "FAILED", "PENDING,SKIPPED"], [None, "a"], [None, "last FAILED"], [None, "true"]
    ):
        given = {"status": status, "event": kind, "eventId": event_id, "unresolved": unresolved}
        filters = period | {name: value for name, value in given.items() if value}
        listed = Counter(each["status"].lower() for each in history.deliveries(**filters))
        counted = stats(history, bucketSeconds=3600, **filters)
        assert Counter(counted["totals"]) == listed, filters
        in_buckets = {name: sum(each[name] for each in counted["buckets"]) for name in listed}
        assert in_buckets == listed, filters
        assert any(each["latencyMs"] for each in counted["buckets"]) == bool(listed), filters
    assert sum(stats(history, **period)["totals"].values()) == 17


def test_latency_is_found_behind_a_backlog(history):
    start = int(time.time()) // 3600 * 3600 - 3600
    history.add("PENDING", at=start + 1, durations=[15000])
    history.add_all("PENDING", [f"untried{i}" for i in range(250)], at=start + 2)
    for filters in {}, {"event": "test.event"}:
        period = {"since": iso(start), "until": iso(start + 3600), "bucketSeconds": 3600}
        [bucket] = stats(history, **period | filters)["buckets"]
        assert bucket["latencyMs"]["max"] == 15000


@pytest.mark.parametrize(
    "filters",
    [{"event": "a*"}, {"status": "SKIPPED"}, {"eventId": "x%2E1"}, {"event": "ab", "eventId": "y"}],
)
def test_recover_sends_what_the_list_shows_as_unresolved(history, filters):
    for kind in "a*", "ab":
        history.add("FAILED", "x.1", type=kind)
        history.add("SKIPPED", "y", type=kind)
    shown = history.ids(unresolved="true", **filters)
    assert 0 < len(shown) < 4
    history.account.call("POST", f"{history.path}/recover", {"since": iso(0)} | filters)
    assert {each["resendOf"] for each in history.deliveries(status="PENDING")} == set(shown)


def test_recover_refuses_a_filter_that_it_cannot_use(history):
    for name, value in ("status", "PENDING"), ("event", 1), ("event", ""), ("eventId", "a\0"):
        body = {"since": iso(0), name: value}
        refusal = history.account.call("POST", f"{history.path}/recover", body, expect=400)
        assert refusal["field"] == name


def test_a_missed_delivery_says_whether_its_event_arrived(api_fleet, history):
    before = time.time() - 60
    missed = {name: history.add("FAILED", name, at=before) for name in ("came", "coming", "lost")}
    missed["skipped"] = history.add("SKIPPED", "came", at=before)
    came, coming = history.add("DELIVERED", "came", at=before + 1), history.add("PENDING", "coming")
    history.add("PENDING", "came")
    history.add("DELIVERED", "lost", type="another.type")
    History(api_fleet, history.account).add("DELIVERED", "lost")
    arrived = {"id": came, "status": "DELIVERED"}
    expected = {
        missed["came"]: arrived,
        missed["skipped"]: arrived,
        missed["coming"]: {"id": coming, "status": "PENDING"},
        missed["lost"]: None,
    }
    listed = history.deliveries(status="FAILED,SKIPPED", include="payload,resolution")
    assert {each["id"]: each["resolvedBy"] for each in listed} == expected
    for delivery, resolution in expected.items():
        assert history.account.delivery(history.id, delivery)["resolvedBy"] == resolution
        [found] = history.account.all_pages("/v1/search", deliveryId=delivery, include="resolution")
        assert (found["id"], found["resolvedBy"]) == (delivery, resolution)
    assert api_fleet.account().all_pages("/v1/search", deliveryId=came) == []
    counted = stats(history, include="resolution")
    assert counted["totals"]["recovered"] == {"failed": 1, "skipped": 1}
    assert not counted["recoveredTruncated"]


def test_counts_that_stop_short_say_so(history):
    history.add_all("FAILED", [f"evt{i}" for i in range(5001)], body=None)
    whole = stats(history, include="resolution")
    assert (whole["totals"]["failed"], whole["truncated"]) == (5001, False)
    assert whole["recoveredTruncated"]
    judged = stats(history, unresolved="true")
    assert (judged["totals"]["failed"], judged["truncated"]) == (5000, True)
