"""What the console says is so: its counts agree, and each wait and each condition has its cause."""

import re
import time
from urllib.parse import urlencode

from playwright.sync_api import expect

from support import Gate, Reply, wait_until
from support.browser import path_of
from support.history import History, iso


def test_counts_the_list_and_recover_agree_on_every_filter(account, history, endpoint, console):
    route = endpoint.route()
    account.call("PATCH", history.path, {"url": route.url})
    end = int(time.time()) // 3600 * 3600 - 3000
    history.add_all("FAILED", ["a1", "a2", "a3"], at=end + 540, type="a")
    history.add_all("FAILED", ["b1", "b2"], at=end + 540, type="b")
    history.add("SKIPPED", "a4", at=end + 540, type="a")
    page, outcomes = f"/webhooks/{history.id}", console.field("Outcomes")

    console.open(
        f"{page}?{urlencode({'since': iso(end - 100_000), 'until': iso(end)})}", account.token
    )
    console.shows("No deliveries in this period")
    expect(console.page.get_by_label("Loading")).to_have_count(0)
    expect(outcomes).to_have_count(0)
    for query, rows, counts in [
        ("", 6, "5failed1skipped"),
        ("eventId=b1", 1, None),
        ("event=a", 4, "3failed1skipped"),
        ("event=a&status=FAILED", 3, "3failed0skipped"),
    ]:
        console.open(f"{page}?{query}")
        expect(console.rows).to_have_count(rows)
        expect(outcomes).to_contain_text(counts) if counts else expect(outcomes).to_have_count(0)
        console.button("Recover").click()
        console.shows(f"{rows} event{'s' * (rows > 1)} will be sent again")
        if rows != 3:
            console.button("Cancel").click()
    console.button("Recover").click()
    console.shows("Queued 3 events")
    account.wait_deliveries(history.id, "DELIVERED", 3)
    assert sorted(request.headers["webhook-id"] for request in route.requests) == ["a1", "a2", "a3"]

    console.button("Done").click()
    expect(console.rows).to_have_text([re.compile("Recovered.*its event arrived", re.I)] * 3)
    console.open(page)
    console.shows("3 of 6 missed have arrived")
    console.button("Recover").click()
    console.button("Recover").click()
    account.wait_deliveries(history.id, "DELIVERED", 6)
    console.button("Done").click()
    console.shows("Every missed event has arrived")
    expect(outcomes).not_to_contain_text("%")


def test_waiting_retries_are_shown_and_can_be_made_now(shared_fleet, account, endpoint, console):
    route = endpoint.route(503, 503, 503, 200)
    webhook = account.webhook(route.url, retryDelays=["1h"])
    shared_fleet.events(account, 3)
    console.open(f"/webhooks/{webhook['id']}?status=unresolved", account.token)
    route.wait(3)
    console.shows("None of these has been given up on")
    console.shows("3 deliveries wait for a retry, the first in")
    expect(console.page.locator(".title .badge")).to_have_text("Failing")
    console.shows("The endpoint was unavailable (HTTP 503)")
    console.button("Recover").click()
    expect(console.dialog).to_contain_text("3 deliveries wait for a retry")
    console.button("Retry now").click()
    console.shows("Retrying 3 deliveries now")
    account.wait_deliveries(webhook, "DELIVERED", 3)
    assert len(route.requests) == 6


def held_back(account, webhook):
    def first():
        return next((each for each in account.deliveries(webhook) if each["waitingFor"]), None)

    return wait_until(first, "a delivery to be held back")


def test_a_delivery_says_what_it_waits_for(shared_fleet, account, endpoint, console):
    gate = Gate()
    hanging = endpoint.route(Reply(gate=gate)).url
    holds = {
        "the rate limit": account.webhook(endpoint.route().url, ratePerSecond=0.01),
        "the endpoint": account.webhook(hanging, maxConcurrency=1, timeoutSeconds=60),
        "an earlier event": account.webhook(hanging, ordering="all", timeoutSeconds=60),
        "the pause to end": account.webhook(hanging, paused=True),
    }
    shared_fleet.events(account, 150)
    console.open(token=account.token)
    for what, webhook in holds.items():
        console.open(path_of(held_back(account, webhook)))
        console.shows(f"Waiting for {what}")
        console.shows(" so far")
    console.open(f"/webhooks/{holds['the pause to end']['id']}")
    console.shows("150 deliveries wait for the pause to end")
    console.open(f"/webhooks/{holds['an earlier event']['id']}")
    console.shows("In order")
    gate.release()


def test_a_late_or_doomed_delivery_is_not_said_to_be_on_its_way(account, history, console):
    late = history.add("PENDING", at=time.time() - 600)
    retry = history.add("PENDING", durations=[5], http_status=500, due_in=3600)
    console.open(f"/webhooks/{history.id}/deliveries/{late}", account.token)
    console.shows("Queued for 10 min")
    account.call("PATCH", history.path, {"enabled": False})
    console.refresh()
    console.open(f"/webhooks/{history.id}/deliveries/{retry}")
    console.shows("It will be skipped")
    expect(console.page.locator("main")).not_to_contain_text(re.compile("retried|Next|Retry"))


def test_an_empty_list_blames_the_right_thing(shared_fleet, account, history, console):
    delivery = history.add("DELIVERED", "evt_here")
    History(shared_fleet, account).add("DELIVERED", "evt_elsewhere")
    console.open(token=account.token)
    for query, text in [
        ("eventId=evt_elsewhere", "Not sent to this webhook"),
        ("eventId=evt_typo&status=FAILED", "No event has this id"),
        (f"eventId={delivery}", "That is a delivery\u2019s id"),
        (f"cursor={delivery}", "Nothing more"),
        ("eventId=evt_here&status=FAILED", "The other filters hide it"),
    ]:
        console.open(f"/webhooks/{history.id}?{query}")
        console.shows(text)
    console.link("Show it").click()
    expect(console.rows).to_contain_text(["evt_here"])
    console.open(f"/?cursor={history.id}")
    console.shows("Nothing more")
    expect(console.link("Newest")).to_be_visible()


def test_resend_is_offered_only_where_it_can_work(account, history, console):
    page = f"/webhooks/{history.id}/deliveries"
    bodiless, failed = history.add("FAILED", body=None), history.add("FAILED")
    repeated = history.add("FAILED", "evt_again")
    history.add("PENDING", "evt_again")

    def offers_none(delivery, text):
        console.open(f"{page}/{delivery}")
        console.refresh()
        console.shows(text)
        expect(console.page.locator(".heading .button")).to_have_count(0)

    console.open(f"{page}/{failed}", account.token)
    expect(console.button("Resend")).to_be_visible()
    offers_none(bodiless, "Its payload has not been recorded yet")
    offers_none(repeated, "This event is being sent again")
    account.call("PATCH", history.path, {"enabled": False})
    offers_none(failed, "Enable it first")
    account.call("DELETE", history.path)
    offers_none(failed, "The webhook has been deleted")
