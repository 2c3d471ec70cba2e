"""Lists, details and summaries of deliveries."""

import base64
import itertools
import time

import pytest

from support.history import History, iso

DAY = 86400
STATUSES = ("PENDING", "DELIVERED", "FAILED", "SKIPPED")


@pytest.fixture
def history(api_fleet):
    return History(api_fleet)


def test_every_combination_of_filters_across_days(api_fleet, history):
    now = int(time.time())
    rows = []
    kinds = itertools.product(range(3), STATUSES, ("a.b", "c'%_"))
    for number, (days, status, type) in enumerate(kinds):
        at, event = now - days * DAY - number, f"e{number % 9}" if days else f"own{number}"
        rows.append((history.add(status, event, at=at, type=type), at, status, type, event))
    History(api_fleet, history.account).add("DELIVERED", "own4", type="a.b")
    resolved = {row[3:] for row in rows if row[2] in ("PENDING", "DELIVERED")}
    since, until = rows[20][1], rows[3][1]

    choices = {
        "status": [None, "FAILED", "SKIPPED,DELIVERED"],
        "event": [None, "c'%_"],
        "eventId": [None, "e3"],
        "since": [None, iso(since)],
        "until": [None, iso(until)],
        "unresolved": [None, "true"],
    }
    for values in itertools.product(*choices.values()):
        filters = {name: value for name, value in zip(choices, values, strict=True) if value}
        expected = [
            id
            for id, at, status, type, event in sorted(rows, reverse=True)
            if status in filters.get("status", status)
            and filters.get("event", type) == type
            and filters.get("eventId", event) == event
            and ("since" not in filters or at >= since)
            and ("until" not in filters or at < until)
            and ("unresolved" not in filters or (type, event) not in resolved)
        ]
        assert history.ids(limit=5, **filters) == expected, filters


def test_paging_gives_each_row_once_while_rows_arrive_and_change(api_fleet, history):
    old = [id for s in STATUSES for id in history.add_all(s, [f"{s}{n}" for n in range(12)])]
    seen, params = [], {"limit": 5}
    while True:
        page = history.account.call("GET", f"{history.path}/deliveries", params=params)
        seen += [delivery["id"] for delivery in page["data"]]
        if not page["nextCursor"]:
            break
        params["cursor"] = page["nextCursor"]
        history.account.call("POST", f"{history.path}/test")
        api_fleet.sql(
            "UPDATE hookfleet.deliveries SET status = 'DELIVERED' WHERE id = ANY(%s::uuid[])",
            [old[len(seen) // 5 :: 9]],
        )
    assert seen == sorted(old, reverse=True)


def test_the_unresolved_are_found_behind_thousands_that_are_resolved(history):
    now = time.time()
    events = [f"e{n}" for n in range(2500)]
    lost = history.add("FAILED", at=now - 30)
    history.add_all("FAILED", events, at=now - 20)
    history.add_all("DELIVERED", events, at=now - 10)
    first = history.account.call("GET", f"{history.path}/deliveries?unresolved=true")
    assert first["data"] == [] and first["nextCursor"]
    assert history.ids(unresolved="true") == [lost]


def test_a_payload_is_exact_and_base64_when_it_is_not_text(history):
    text = '\ufeff{ "b": 1.50, "a": "\\ud83d é/" }\r\n'
    for body, members in [
        (text.encode(), {"payload": text}),
        (b"", {"payload": ""}),
        (b"\xff\xfe", {"payloadBase64": base64.b64encode(b"\xff\xfe").decode()}),
        (b"a\0b", {"payloadBase64": base64.b64encode(b"a\0b").decode()}),
        (None, {"payload": None}),
    ]:
        detail = history.account.delivery(history.id, history.add("FAILED", body=body))
        (listed,) = history.deliveries(eventId=detail["eventId"], include="payload")
        for shown in detail, listed:
            assert {k: v for k, v in shown.items() if k.startswith("payload")} == members
    assert "payload" not in history.deliveries()[0]


def test_large_payloads_shorten_a_page_and_lose_no_row(history):
    ids = history.add_all("FAILED", [str(n) for n in range(9)], body=b"x" * (1 << 20))
    page = history.account.call("GET", f"{history.path}/deliveries?include=payload")
    assert len(page["data"]) == 8
    rest = history.ids(include="payload", cursor=page["nextCursor"])
    assert [d["id"] for d in page["data"]] + rest == sorted(ids, reverse=True)


def test_a_bad_parameter_is_named(history):
    for name, value in [
        ("limit", "101"),
        ("limit", "0"),
        ("cursor", "x"),
        ("status", "LOST"),
        ("status", ""),
        ("event", "a\0"),
        ("since", "yesterday"),
        ("until", "2030-01-01T00:00:00"),
        ("unresolved", "yes"),
        ("include", "health"),
    ]:
        problem = history.account.call(
            "GET", f"{history.path}/deliveries", params={name: value}, expect=400
        )
        assert problem["field"] == name


def test_an_offset_typed_into_a_url_keeps_its_plus(history):
    id = history.add("FAILED", at=1_800_000_000)
    path = f"{history.path}/deliveries?since=2027-01-15T10:00:00+02:00"
    assert [d["id"] for d in history.account.call("GET", path)["data"]] == [id]


def test_history_is_as_of_its_slowest_partition(api_fleet, history):
    api_fleet.sql(
        "INSERT INTO hookfleet.history_progress (results_partition, as_of)"
        " VALUES (0, '2030-01-02Z'), (1, '2030-01-01Z')"
    )
    page = history.account.call("GET", f"{history.path}/deliveries")
    assert page["historyAsOf"] == "2030-01-01T00:00:00.000Z"


def test_an_account_finds_an_event_in_its_own_webhooks_only(api_fleet, history):
    account, sibling = history.account, History(api_fleet, history.account)
    expected = {h.add("FAILED", "sought"): h.id for h in (history, sibling)}
    History(api_fleet).add("FAILED", "sought")
    for client in (account, api_fleet.admin(account.id)):
        found = client.all_pages("/v1/search", eventId="sought", limit=1)
        assert {d["id"]: d["webhookId"] for d in found} == expected
    assert account.call("GET", "/v1/search", expect=400)["field"] == "eventId"


def test_the_admin_traces_an_event_across_accounts(api_fleet, history):
    other = History(api_fleet)
    expected = {h.add("FAILED", "traced"): (h.account.id, h.id) for h in (history, other)}
    history.add("FAILED", "another")
    found = api_fleet.admin().all_pages("/v1/deliveries", eventId="traced", limit=1)
    assert {d["id"]: (d["accountId"], d["webhookId"]) for d in found} == expected
    assert api_fleet.admin().call("GET", "/v1/deliveries", expect=400)["field"] == "eventId"


def test_stats_count_by_bucket_and_give_latency(history):
    start = int(time.time()) // DAY * DAY - 3600  # the buckets span two days
    history.add("DELIVERED", at=start + 4.999)
    history.add("DELIVERED", at=start + 5, durations=[10])
    history.add("FAILED", at=start + 3599.999, durations=range(20, 210, 10))
    history.add("SKIPPED", at=start + 7200)
    history.add("PENDING", at=start + 7201)
    window = {"since": iso(start + 5), "until": iso(start + 7201), "bucketSeconds": 3600}
    stats = history.account.call("GET", f"{history.path}/stats", params=window)

    none = {"delivered": 0, "pending": 0, "failed": 0, "skipped": 0, "latencyMs": None}
    for bucket, delay in zip(
        stats["buckets"], [{"p50": 0, "p95": 0, "max": 0}, None, None], strict=True
    ):
        assert bucket.pop("firstAttemptDelayMs") == delay
    assert [bucket.pop("start") for bucket in stats["buckets"]] == [
        iso(start + hour * 3600).replace("+00:00", "Z") for hour in range(3)
    ]
    assert stats["buckets"] == [
        none | {"delivered": 1, "failed": 1, "latencyMs": {"p50": 100, "p95": 190, "max": 200}},
        none,
        none | {"skipped": 1},
    ]
    assert stats["totals"] == {"delivered": 1, "pending": 0, "failed": 1, "skipped": 1}
    assert not stats["truncated"]
    assert history.account.call("GET", f"{history.path}/stats")["bucketSeconds"] == 900
    history.account.call("GET", f"{history.path}/stats?bucketSeconds=1", expect=400)


def test_health_follows_the_newest_deliveries_that_were_tried(api_fleet):
    account, now = api_fleet.account(), time.time()
    idle, healthy, degraded, failing = (History(api_fleet, account) for _ in range(4))
    idle.add("FAILED", at=now - DAY - 60)
    idle.add("SKIPPED")
    healthy.add("FAILED", at=now - 30)
    healthy.add_all("DELIVERED", ["e"] * 20, at=now - 20)
    healthy.add_all("PENDING", ["e"] * 150, at=now)
    degraded.add("DELIVERED", at=now - 20)
    degraded.add("FAILED", at=now - 10)
    failing.add("DELIVERED", at=now - 20)
    failing.add_all("PENDING", ["e"] * 5, at=now - 10, durations=[1])

    health = {w["id"]: w["health"] for w in account.all_pages("/v1/webhooks", include="health")}
    states = [health[each.id]["state"] for each in (idle, healthy, degraded, failing)]
    assert states == ["idle", "healthy", "degraded", "failing"]
    assert health[failing.id].pop("lastFailure")["deliveryId"] in failing.ids(status="PENDING")
    assert health[failing.id] == {
        "state": "failing",
        "delivered": 1,
        "pending": 5,
        "failed": 0,
        "skipped": 0,
        "lastDeliveryAt": failing.deliveries()[0]["createdAt"],
    }
