"""Finding the webhooks that need attention, among many."""

import time

from support.history import URL, History


def ids(client, path="/v1/webhooks", **filters):
    return [each["id"] for each in client.all_pages(path, **filters)]


def test_trouble_is_found_with_its_cause_behind_thousands_of_quiet_webhooks(api_fleet):
    account = api_fleet.account()
    failing, late, gone, paused, off, mended = (History(api_fleet, account) for _ in range(6))
    failed = failing.add("FAILED", durations=[5], http_status=401)
    late.add("PENDING", at=time.time() - 60)
    late.park(1, "rate", since=time.time() - 60)
    gone.switch_off("gone")
    for history, change in (paused, {"paused": True}), (off, {"enabled": False}):
        history.add("FAILED")
        account.call("PATCH", history.path, change)
    mended.add("FAILED", at=time.time() - 60)
    mended.add_all("DELIVERED", [f"ok{i}" for i in range(20)])
    mended.clone(2100)

    troubled = account.all_pages("/v1/webhooks", trouble="true")
    assert [each["id"] for each in troubled] == [gone.id, late.id, failing.id]
    assert ids(account, trouble="true", limit=1) == [gone.id, late.id, failing.id]
    assert ids(account, trouble="true", health="failing") == [failing.id]
    cause = troubled[-1]["health"]["lastFailure"]
    assert (cause["deliveryId"], cause["httpStatus"]) == (failed, 401)
    alone = account.call("GET", failing.path, params={"include": "health"})
    assert alone["health"] == troubled[-1]["health"]
    assert ids(api_fleet.account(), trouble="true") == []
    assert failing.id in ids(api_fleet.admin(), trouble="true")


def test_webhooks_are_searched_by_what_the_reader_may_see(api_fleet):
    account, admin = api_fleet.account(), api_fleet.admin()
    wanted = account.webhook(f"{URL}?key=hidden", uid="erp-7", description="Café 100%")["id"]
    account.webhook(URL)
    for text in "ERP-7", "café", "%", "?key=hid", wanted:
        assert ids(account, search=text) == [wanted]
    link = admin.call("POST", f"/v1/accounts/{account.id}/console-links", {"readOnly": True})
    reader = api_fleet.client(link["token"])
    assert (ids(reader, search="?key="), ids(reader, search="?key=hid")) == ([wanted], [])


def test_the_largest_backlogs_come_first(api_fleet):
    account = api_fleet.account()
    large, small, middle = (History(api_fleet, account) for _ in range(3))
    other = History(api_fleet)
    for history, count in (large, 30), (small, 2), (middle, 10), (other, 20):
        history.park(count, "endpoint")
    own = account.call("GET", "/v1/backlogs", params={"limit": 2})
    assert [each["id"] for each in own["data"]] == [large.id, middle.id]
    assert (own["webhooks"], own["deliveries"]) == (3, 42)
    assert ids(api_fleet.admin(), "/v1/backlogs", limit=3) == [large.id, other.id, middle.id]
    assert ids(api_fleet.account(), "/v1/backlogs") == []


def test_a_webhook_counts_the_retries_that_retry_now_would_take(api_fleet):
    history = History(api_fleet)
    history.add_all("PENDING", "abc", durations=[5], due_in=600)
    history.add("PENDING")

    def retries():
        return history.account.call("GET", f"{history.path}?include=health")["retries"]

    assert retries()["count"] == 3
    assert retries()["nextAt"] == history.deliveries(eventId="a")[0]["nextAttemptAt"]
    assert history.account.call("POST", f"{history.path}/retry")["queued"] == 3
    assert retries() == {"count": 0, "nextAt": None, "truncated": False}
    assert history.deliveries(eventId="a")[0]["waitingSince"]
