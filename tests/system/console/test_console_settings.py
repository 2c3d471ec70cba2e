"""Making a webhook in the console, and changing it."""

import re

from playwright.sync_api import expect
from standardwebhooks import Webhook

from support import Gate, Reply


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
    console.refresh()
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
