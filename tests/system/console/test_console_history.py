"""What the console shows of deliveries, and the ways to send them again."""

import re
import time
from urllib.parse import unquote

from playwright.sync_api import expect

from support import Reply, stays, wait_until
from support.browser import path_of


def test_a_delivery_fails_is_found_is_resent_and_arrives(shared_fleet, account, endpoint, console):
    route = endpoint.route(503, Reply(401, body="bad signature"), 200)
    webhook = account.webhook(route.url, description="Billing")
    body = f'{{"id":"evt/1 é", "type":"invoice.paid","accountId":"{account.id}",\r\n'
    body += '\t"n":12345678901234567890,"s":"\\u00e9, [\\"]","e":{}}'
    shared_fleet.emit(body.encode())
    account.wait_delivery(webhook, "FAILED")

    console.open()
    console.field("API key").fill("wrong ключ")
    console.page.keyboard.press("Enter")
    console.shows("This key is unknown")
    console.field("API key").fill(f" {account.token} ")
    console.page.keyboard.press("Enter")
    expect(console.rows).to_contain_text(["Failing"])
    console.page.keyboard.type("/evt/1 é\n")
    expect(console.rows).to_have_text([re.compile("Failed.*Billing.*2 attempts")])
    console.page.keyboard.type("j\n")

    console.shows("did not accept the request as authentic (HTTP 401)")
    steps = ["Event received", "HTTP 503 attempt 1", re.compile("HTTP 401.*bad signature")]
    expect(console.page.get_by_role("listitem")).to_contain_text(steps)
    assert console.field("Payload text").text_content() == body
    console.link("Formatted").click()
    console.shows('  "n": 12345678901234567890,\n  "s": "\\u00e9, [\\"]",\n  "e": {}\n}')
    with console.page.expect_download() as download:
        console.button("Download payload").click()
    assert download.value.path().read_bytes() == body.encode()

    console.button("Resend").click()
    console.shows("accepted it on the first attempt")
    assert [request.body for request in route.requests] == [body.encode()] * 3
    console.page.go_back()
    console.shows("This event did arrive")
    expect(console.button("Resend")).to_have_count(0)
    console.button("Send again").click()
    console.shows("has already accepted it")
    console.button("Send again").click()
    wait_until(lambda: len(route.requests) == 4, "the copy that was asked for")
    console.shows("Resend requested")
    console.button("Sign out").click()
    console.page.reload()
    expect(console.field("API key")).to_be_visible()


def test_filters_and_pages_live_in_the_url(account, history, console):
    now = time.time()
    history.add_all("DELIVERED", [f"ok{i}" for i in range(50)], at=now - 7200, durations=[120])
    history.add("FAILED", "recent", type="a&b", durations=[900])
    history.add("FAILED", "ancient", at=now - 3 * 86400)
    console.open(f"/webhooks/{history.id}", account.token)
    expect(console.field("Outcomes")).to_contain_text("50delivered0pending1failed0skipped")
    expect(console.field("Latency")).to_contain_text("900 msmedian")
    console.link("Older").click()
    expect(console.rows).to_have_count(1)

    console.field("Status").select_option("Failed")
    expect(console.rows).to_contain_text(["recent"])
    console.link("7 days").click()
    console.page.reload()
    expect(console.rows).to_have_text([re.compile("recent"), re.compile("ancient")])
    console.field("Event type").fill("a&b")
    console.page.keyboard.press("Enter")
    expect(console.rows).to_have_count(1)
    assert unquote(console.page.url).endswith("?status=FAILED&range=7d&event=a&b")
    console.page.go_back()
    expect(console.field("Event type")).to_have_value("")

    console.open(f"/webhooks/{history.id}?range=1h&eventId=ancient")
    expect(console.rows).to_have_text([re.compile("ancient")])
    console.open(f"/webhooks/{history.id}")
    console.page.get_by_role("group", name="Outcomes over time").focus()
    for _ in range(8):
        console.page.keyboard.press("ArrowLeft")
        if "120 ms" in console.field("Latency").inner_text():
            break
    console.page.keyboard.press("Enter")
    expect(console.field("Outcomes")).to_contain_text("50delivered0pending0failed")
    console.field("From").fill("2020-01-02T05:30")
    console.field("To").fill("")
    console.button("Apply").click()
    expect(console.field("Outcomes")).to_contain_text("50delivered0pending2failed")
    assert unquote(console.page.url).endswith("?since=2020-01-02T00:00:00.000Z")


def test_live_refresh_keeps_focus_and_selection(account, history, console):
    history.add_all("DELIVERED", ["evt_held"], at=time.time() - 60, type="held")
    console.open(f"/webhooks/{history.id}", account.token)
    console.link("held").focus()
    console.page.locator("td code").evaluate("code => getSelection().selectAllChildren(code)")
    history.add_all("DELIVERED", [f"new{i}" for i in range(60)])
    expect(console.rows).to_have_count(51)  # a whole page has come, and the row in use has stayed
    expect(console.link("held")).to_be_focused()
    assert console.page.evaluate("String(getSelection())") == "evt_held"

    console.field("Event id").press_sequentially("half typed")
    console.refresh()
    expect(console.rows).to_have_count(50)
    expect(console.field("Event id")).to_have_value("half typed")
    expect(console.field("Event id")).to_be_focused()


def test_recovery_shows_progress_and_outlasts_a_lost_answer(account, history, endpoint, console):
    route = endpoint.route()
    account.call("PATCH", history.path, {"url": route.url})
    missed = [f"evt_{i}" for i in range(130)]
    history.add_all("FAILED", [*missed, "resolved"], at=time.time() - 60)
    history.add("DELIVERED", "resolved")
    history.add("FAILED", "too old", at=time.time() - 2 * 86400)
    batches = []

    def pass_only_the_first_answer(call):
        batches.append(call.fetch())
        call.abort() if len(batches) > 1 else call.fulfill(response=batches[0])

    console.open(f"/webhooks/{history.id}", account.token)
    console.button("Recover").click()
    console.shows("130 events will be sent again")
    console.page.route("**/recover", pass_only_the_first_answer)
    console.button("Recover").click()
    expect(console.dialog).to_contain_text("Queued 100 of 130 events…No connection")
    expect(console.dialog.get_by_role("progressbar")).to_have_js_property("position", 100 / 130)
    console.page.route("**/recover", lambda call: call.continue_())  # the newest route wins
    console.shows("Queued 130 events")
    account.wait_deliveries(history.id, "DELIVERED", 131)
    assert sorted(request.headers["webhook-id"] for request in route.requests) == sorted(missed)


def test_a_retry_shows_its_cause_and_when_it_is_due(shared_fleet, account, endpoint, console):
    webhook = account.webhook(endpoint.route(Reply(drop=True)).url, retryDelays=["1h"])
    headers = {"ce_id": "1", "ce_type": "blob", "ce_accountid": account.id}
    shared_fleet.emit(b"\xff\x00", headers=headers)
    console.open(path_of(account.wait_delivery(webhook, "PENDING")), account.token)
    console.shows("The connection was refused or broke off")
    console.shows("Next attempt in 1 h")
    expect(console.field("Payload text")).to_have_text("/wA=")
    expect(console.button("Resend")).to_have_count(0)
    console.button("Retry now").click()
    console.shows("attempt 2")


def test_an_event_that_matched_nothing_is_found_and_replayed(
    shared_fleet, account, endpoint, console
):
    route = endpoint.route()
    account.webhook(endpoint.route().url, events=["taken"])
    shared_fleet.event(account, "taken")
    missed = shared_fleet.event(account, "missed", note="kept for later")
    wait_until(lambda: len(account.all_pages("/v1/events")) == 2, "both to be logged")
    webhook = account.webhook(route.url, description="Latecomer")

    console.open("/events", account.token)
    expect(console.rows).to_have_count(2)
    console.field("Status").select_option("Matched no webhook")
    expect(console.rows).to_have_text([re.compile(f"{missed}No webhook")])
    console.rows.click()
    console.shows("This event arrived, and matched no webhook")
    console.shows("kept for later")
    console.field("Breadcrumb").get_by_role("link").click()
    expect(console.rows).to_have_count(1)

    console.button("Replay").click()
    console.field("To the webhook").select_option("Latecomer")
    console.field("Only these event types").fill("missed")
    console.button("Replay").click()
    console.shows("Queued 1 event")
    assert account.wait_delivery(webhook)["eventId"] == missed
    assert len(route.requests) == 1


def test_the_admin_finds_an_event_in_any_account(shared_fleet, account, history, console):
    history.add("FAILED", "evt_anywhere")
    console.open("/search?eventId=evt_anywhere", shared_fleet.admin().token)
    expect(console.rows).to_contain_text([account.id])
    console.rows.click()
    expect(console.button("Resend")).to_be_visible()
    console.open(token=shared_fleet.account().token)  # another customer's link, in the same tab
    console.shows("No webhooks yet")
    console.open(f"/webhooks/{history.id}")
    console.shows("There is no such webhook")


def test_events_of_two_types_under_one_id_are_counted_and_judged_apart(history, console):
    history.add("DELIVERED", "ord_7", type="order.created", at=time.time() - 60)
    failed = {
        kind: history.add("FAILED", "ord_7", type=f"order.{kind}", at=time.time() - 60)
        for kind in ("created", "paid", "shipped")
    }
    console.open(f"/webhooks/{history.id}/deliveries/{failed['created']}", history.account.token)
    console.shows("This event did arrive")
    console.open(f"/webhooks/{history.id}/deliveries/{failed['paid']}")
    console.shows("order.paid")
    stays(lambda: "did arrive" not in console.page.inner_text("body"), "no such notice", 0.5)
    console.open(f"/webhooks/{history.id}")
    console.button("Recover").click()
    console.shows("2 events will be sent again")
