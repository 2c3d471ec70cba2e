"""The console as a whole: how it is served, who may do what, and how it bears trouble."""

import json
import re

import pytest
from playwright.sync_api import Error, expect

from support import Reply, wait_until
from support.browser import PHONE, expire_links, link_token, path_of
from tools.services import ROOT

MARKUP = '<img src=x onerror="document.title=1"><b id=injected>bold</b></pre>&amp;'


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
    console.link("Changes").click()
    check(f"ins:text-is({json.dumps(text)})")
    console.link("Event log").click()
    check("td.detail")
    console.open(path_of(delivery))  # it names no account, so the admin is asked for one
    console.link(account.id).click()
    check(".payload")
    check(".timeline pre")
    with pytest.raises(Error, match="TrustedHTML"):
        console.page.evaluate("document.body.innerHTML = '<b>'")
    wait_until(lambda: console.page.title() and console.faults, "the violation to be logged")
    assert all("TrustedHTML" in fault for fault in console.faults)
    console.faults.clear()


def test_a_read_only_link_offers_no_change_and_expires(shared_fleet, account, history, console):
    failed = history.add("FAILED")
    history.add("PENDING", durations=[5], due_in=3600)
    token = link_token(shared_fleet, account, readOnly=True)
    webhook = f"/webhooks/{history.id}"
    console.open(token=token)
    for path, text in [
        ("/", "Last event"),
        ("/events", "No events in this period"),
        (webhook, "waits for a retry"),
        (f"{webhook}/deliveries/{failed}", "Timeline"),
        (f"{webhook}/settings", "Signing secret"),
    ]:
        console.open(path)
        console.shows(text)
        changes = re.compile(
            "New|Pause|Recover|Replay|Retry|test|Resend|Save|Rotate|Disable|Delete"
        )
        expect(console.page.locator(".button", has_text=changes)).to_have_count(0)
    expect(console.field("Endpoint URL")).to_be_disabled()
    console.shows("Read-only")
    for _ in range(3):
        console.page.go_back()
        assert token not in console.page.url

    expire_links(shared_fleet, account)
    console.refresh()
    console.shows("This link has expired")


def test_a_rate_limit_and_an_outage_are_waited_out(shared_fleet, account, history, console):
    console.open(token=account.token)
    expect(console.rows).to_have_count(1)
    limit = f"/v1/accounts/{account.id}"
    shared_fleet.admin().call("PATCH", limit, {"requestsPerMinute": 1})
    console.refresh()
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
