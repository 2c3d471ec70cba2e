"""Finding things in the console: trouble, ids and changes, and the way back."""

import re
import time

import pytest
from playwright.sync_api import expect

from support.browser import link_token
from support.history import URL, History


@pytest.fixture(scope="module")
def shared_fleet(api_fleet):
    """A dispatcher would correct the made-up backlogs."""
    return api_fleet


def test_trouble_comes_first_with_its_cause_and_its_count(shared_fleet, account, console):
    failing, late, gone = (History(shared_fleet, account, description=name) for name in "ABC")
    failing.add("FAILED", durations=[5], http_status=502)
    late.add("PENDING", at=time.time() - 60)
    late.park(12, "endpoint", since=time.time() - 60)
    gone.switch_off("failing")
    for number in range(57):
        account.webhook(f"{URL}/{number}/end")
    troubled = ["C.*Switched off.*failed for too long", "A.*Failing.*HTTP 502", "B.*12 wait for"]
    troubled = [re.compile(text) for text in troubled]

    console.open(token=account.token)
    console.shows("3 need attention")
    expect(console.page.locator("tbody tr:nth-child(-n+3)")).to_have_text(troubled)
    console.link("Older").click()
    expect(console.rows).to_have_count(7)
    expect(console.rows.first.get_by_role("link")).to_be_focused()
    console.link("Need attention (3)").click()
    expect(console.rows).to_have_text(troubled)
    console.link("All").click()
    console.field("Search by name or URL").fill("/3/END")
    console.page.keyboard.press("Enter")
    expect(console.rows).to_have_text([re.compile("/3/end")])

    console.open("/fleet", shared_fleet.admin().token)
    expect(console.field("Need attention").locator("tr", has_text=account.id)).to_have_count(3)
    backlog = console.field("Largest backlogs").locator("tr", has_text=account.id)
    expect(backlog).to_contain_text("12The endpoint")
    backlog.locator("a.row-link").click()
    console.shows("Deliveries are backed up")


def test_a_heading_gives_the_condition_and_its_cause(shared_fleet, account, console):
    failing, late, gone = (History(shared_fleet, account) for _ in range(3))
    scheduled = History(shared_fleet, account, activeFrom="2099-01-01T00:00:00Z")
    failing.add("FAILED", durations=[5], http_status=404)
    late.park(4210, "rate", since=time.time() - 720)
    gone.switch_off("gone")
    console.open(token=account.token)
    for history, word, cause in [
        (failing, "Failing", "nothing at this path (HTTP 404)"),
        (
            late,
            "Backed up",
            "4,210 deliveries wait for the rate limit, the oldest for 12 min",
        ),
        (gone, "Switched off", "answered 410 Gone"),
        (scheduled, "Scheduled", "from Jan 1, 2099"),
    ]:
        console.open(f"/webhooks/{history.id}")
        console.shows(cause)
        expect(console.page.locator(".title .badge")).to_have_text(word)


def test_back_and_the_breadcrumb_return_to_the_place(account, history, console):
    history.add_all("FAILED", [f"evt_{i}" for i in range(95)])
    console.open(f"/webhooks/{history.id}?status=FAILED&range=7d", account.token)
    console.link("Older").click()
    expect(console.rows).to_have_count(45)
    url, link = console.page.url, console.rows.nth(40).get_by_role("link")
    breadcrumb = console.field("Breadcrumb").get_by_role("link").last
    for leave in console.page.go_back, breadcrumb.click:
        link.scroll_into_view_if_needed()
        scrolled = console.page.evaluate("scrollY")
        link.click()
        console.shows("Timeline")
        leave()
        expect(link).to_be_focused()
        assert (console.page.url, console.page.evaluate("scrollY")) == (url, scrolled)
    assert scrolled > 0
    console.link("Settings").click()
    console.link("Deliveries").click()
    expect(console.page).to_have_url(url)


def test_a_search_replaces_the_last_and_takes_any_id(account, history, console):
    delivery = history.add("FAILED", "evt_one")
    history.add("DELIVERED", "evt_two")
    console.open(token=account.token)
    expect(console.rows).to_have_count(1)
    for text, shown in [
        ("evt_one", "Failed"),
        ("evt_two", "Delivered"),
        (delivery, "The delivery with this id"),
        (history.id, "That is a webhook\u2019s id"),
    ]:
        console.page.keyboard.type(f"/{text}\n")
        console.shows(shown)
    console.page.get_by_role("search").click()
    console.page.keyboard.type("evt_none\n")
    console.shows("No event or delivery has this id")
    assert console.page.url.endswith("?eventId=evt_none")


def test_the_audit_trail_says_who_changed_what(shared_fleet, account, history, console):
    colleague = shared_fleet.client(link_token(shared_fleet, account, actor="user 17"))
    colleague.call("PATCH", history.path, {"timeoutSeconds": 7, "headers": {"X-Key": "hidden"}})
    account.call("PATCH", history.path, {"paused": True})
    console.open(f"/webhooks/{history.id}/audit", account.token)
    entries = ["Paused.*API key", "Timeout seconds15 → 7.*user 17", "Created a webhook"]
    expect(console.rows).to_have_text([re.compile(text) for text in entries])
    expect(console.page.locator("main")).not_to_contain_text("hidden")
    console.link("Audit trail").click()
    console.field("Kind").select_option("Made a console link")
    expect(console.rows).to_have_text([re.compile("user 17.*admin")])


def test_the_admin_searches_accounts(shared_fleet, console):
    shared_fleet.account("wid", name="Zeta Works")
    shared_fleet.account("widgets")
    console.open(token=shared_fleet.admin().token)
    for text, found in ("zeta", ["Zeta Works"]), ("wid", ["Zeta Works", "widgets"]):
        console.field("Search by id or name").fill(text)
        console.page.keyboard.press("Enter")
        expect(console.rows.locator("a")).to_have_text(found)
    console.link("widgets").click()
    console.shows("No webhooks yet")
    console.link("Accounts").click()
    expect(console.rows).to_have_count(2)
