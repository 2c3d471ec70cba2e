"""The console in Chromium, against a whole fleet. One module, so one fleet and one browser."""

import re
import time
from urllib.parse import unquote

import pytest
from playwright.sync_api import Error, expect
from standardwebhooks import Webhook

from support import Gate, Reply, stays, wait_until
from support.browser import PHONE
from support.history import History
from tools.services import ROOT

MARKUP = '<img src=x onerror="document.title=1"><b id=injected>bold</b></pre>&amp;'


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


@pytest.fixture
def history(shared_fleet, account):
    return History(shared_fleet, account)


def link_token(fleet, account, **fields):
    return fleet.admin().call("POST", f"/v1/accounts/{account.id}/console-links", fields)["token"]


def path_of(delivery):
    return f"/webhooks/{delivery['webhookId']}/deliveries/{delivery['id']}"


def refresh(console):
    """As when the user comes back to the tab, which saves waiting for the next poll."""
    console.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_every_file_is_served_under_the_policy(shared_fleet):
    client, folder = shared_fleet.client(), ROOT / "api/console"
    for file in (path for path in folder.rglob("*") if path.is_file()):
        served = client.get(f"/console/{file.relative_to(folder)}")
        assert served.content == file.read_bytes(), file
        assert served.headers["Content-Security-Policy"].startswith("default-src 'none';")
        assert "unsafe" not in served.headers["Content-Security-Policy"]
    for path in ("/", "/console"):
        assert client.get(path, follow_redirects=True).url.path == "/console/"
    for path in ("/console/nothing.js", "/console/core", "/console/core/%2e%2e"):
        assert client.get(path).status_code == 404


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
    console.button("Sign out").click()
    console.page.reload()
    expect(console.field("API key")).to_be_visible()


def test_markup_stays_text_and_long_text_fits_a_phone(shared_fleet, endpoint, console):
    text = MARKUP + "w" * 150
    account = shared_fleet.account("é/" + text)
    route = endpoint.route(Reply(400, {"Content-Type": "text/html"}, text))
    webhook = account.webhook(route.url, description=text, events=[text])
    headers = {"ce_id": text, "ce_type": text, "ce_accountid": account.id}
    shared_fleet.emit(text.encode(), headers=headers | {"content-type": "text/html"})
    delivery = account.wait_delivery(webhook, "FAILED")

    def check(selector):
        expect(console.page.locator(selector).first).to_have_text(text)
        assert console.page.locator("#injected, main img").count() == 0
        assert console.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    console.page.set_viewport_size(PHONE)
    console.open(token=shared_fleet.admin().token)
    console.link(account.id).click()
    check("td.name a")
    console.rows.click()
    check("td.detail")
    console.link("Settings").click()
    expect(console.field("Description")).to_have_value(text)
    check("h1")
    console.open(path_of(delivery))  # it names no account, so the admin is asked for one
    console.field("Account id").fill(account.id)
    console.button("Open").click()
    check(".payload")
    check(".timeline pre")
    with pytest.raises(Error, match="TrustedHTML"):
        console.page.evaluate("document.body.innerHTML = '<b>'")
    wait_until(lambda: console.page.title() and console.faults, "the violation to be logged")
    assert all("TrustedHTML" in fault for fault in console.faults)
    console.faults.clear()


def test_a_webhook_is_created_tested_and_rotated(account, endpoint, console):
    gate = Gate()
    route = endpoint.route(Reply(gate=gate, body="thanks"))
    console.open(token=account.token)
    console.shows("No webhooks yet")
    console.link("New webhook").click()
    console.field("Endpoint URL").fill("ftp://example.com")
    console.button("Create webhook").click()
    expect(console.field("Endpoint URL")).to_have_attribute("aria-invalid", "true")
    expect(console.field("Endpoint URL")).to_be_focused()
    console.field("Endpoint URL").fill(route.url)
    console.button("Create webhook").click()
    secrets = [console.dialog.locator("code").inner_text()]
    console.page.keyboard.press("Escape")

    console.link("Settings").click()
    console.button("Rotate secret").click()
    console.button("Rotate").click()
    console.shows("Both secrets sign until")
    secrets.append(console.dialog.locator("code").inner_text())
    console.button("Done").click()
    console.shows("A rotation is under way")
    expect(console.button("Rotate secret")).to_be_focused()

    console.button("Send test").click()
    console.field("Data").fill("{oops")
    console.button("Send").click()
    console.shows("Data is not valid JSON")
    console.field("Data").fill('{"n": 9007199254740993}')
    console.button("Send").click()
    console.shows("On its way")
    gate.release()
    expect(console.dialog).to_contain_text(re.compile("Delivered.*HTTP 200.*thanks"))
    [request] = route.requests
    assert len(set(secrets)) == 2
    for secret in secrets:
        event = Webhook(secret).verify(request.body, request.headers)
        assert event["data"] == {"n": 9007199254740993}


def test_a_webhook_is_edited_paused_disabled_and_deleted(account, history, console):
    account.call("PATCH", history.path, {"headers": {"X-Key": "k"}, "ratePerSecond": 5})
    history.add("FAILED", "evt_old")
    console.open(f"/webhooks/{history.id}/settings", account.token)
    console.field("Event types").fill("a.*\r\n b.c \n")
    for group in ("Retries", "Limits"):
        console.page.get_by_text(group, exact=True).click()
    console.field("Waits between attempts").fill("30 s, 5m")
    console.field("Requests a second").fill("")
    console.field("Active from").fill("2020-01-02T05:30")
    console.field("Timeout in seconds").fill("soon")
    account.call("PATCH", history.path, {"description": "Changed elsewhere"})
    refresh(console)
    console.shows("Changed elsewhere")
    console.button("Save changes").click()
    console.shows("Must be a whole number from 1 to 60")
    console.field("Timeout in seconds").fill("7")
    console.button("Save changes").click()
    console.shows("Settings saved")
    expected = {
        "description": "Changed elsewhere",
        "events": ["a.*", "b.c"],
        "headers": {"X-Key": "***"},
        "retryDelays": ["30s", "5m"],
        "ratePerSecond": None,
        "timeoutSeconds": 7,
        "activeFrom": "2020-01-02T00:00:00.000Z",
    }
    saved = account.call("GET", history.path)
    assert {name: saved[name] for name in expected} == expected

    for presses, badge, paused, enabled in [
        (["Pause"], "Paused", True, True),
        (["Resume"], "Active", False, True),
        (["Disable", "Disable"], "Disabled", False, False),
        (["Enable"], "Active", False, True),
    ]:
        for name in presses:
            console.button(name).click()
        expect(console.page.locator(".title .badge")).to_have_text(badge)
        saved = account.call("GET", history.path)
        assert (saved["paused"], saved["enabled"]) == (paused, enabled)
    console.button("Delete").click()
    console.button("Delete").click()
    console.shows("No webhooks yet")
    console.open(f"/webhooks/{history.id}")
    console.shows("has been deleted")
    expect(console.rows).to_contain_text(["evt_old"])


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
    refresh(console)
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


def test_a_read_only_link_offers_no_change_and_expires(shared_fleet, account, history, console):
    failed = history.add("FAILED")
    token = link_token(shared_fleet, account, readOnly=True)
    webhook = f"/webhooks/{history.id}"
    console.open(token=token)
    for path, text in [
        ("/", "Last event"),
        (webhook, "Outcomes"),
        (f"{webhook}/deliveries/{failed}", "Timeline"),
        (f"{webhook}/settings", "Signing secret"),
    ]:
        console.open(path)
        console.shows(text)
        changes = re.compile("New|Pause|Recover|test|Resend|Save|Rotate|Disable|Delete")
        expect(console.page.locator(".button", has_text=changes)).to_have_count(0)
    expect(console.field("Endpoint URL")).to_be_disabled()
    console.shows("Read-only")
    for _ in range(3):
        console.page.go_back()
        assert token not in console.page.url

    expire = "UPDATE hookfleet.console_links SET expires_at = now() WHERE account_id = %s"
    shared_fleet.sql(expire, [account.id])
    refresh(console)
    console.shows("This link has expired")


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


def test_a_rate_limit_and_an_outage_are_waited_out(shared_fleet, account, history, console):
    console.open(token=account.token)
    expect(console.rows).to_have_count(1)
    limit = f"/v1/accounts/{account.id}"
    shared_fleet.admin().call("PATCH", limit, {"requestsPerMinute": 1})
    refresh(console)
    console.shows("Too many requests")
    expect(console.rows).to_have_count(1)
    shared_fleet.admin().call("PATCH", limit, {"requestsPerMinute": 1000})
    console.button("Try now").click()
    expect(console.page.get_by_text("Too many requests")).to_have_count(0)

    direct = shared_fleet.settings["DATABASE_URL"]
    relay = shared_fleet.relay_database()
    console.origin = shared_fleet.start("api").url
    shared_fleet.settings["DATABASE_URL"] = direct
    console.page.goto("about:blank")
    relay.cut()
    console.open(token=account.token)
    console.shows("The service is unavailable")
    relay.restore()
    expect(console.rows).to_have_count(1)


def test_the_theme_follows_the_system_until_it_is_switched(console):
    body, light, dark = console.page.locator("body"), "rgb(246, 247, 249)", "rgb(14, 17, 22)"
    console.open()
    expect(body).to_have_css("background-color", light)
    console.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    console.button("Switch between light and dark").click()
    console.page.reload()
    expect(body).to_have_css("background-color", light)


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
