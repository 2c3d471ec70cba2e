"""Making a webhook in the console, and changing it."""

import json
import re

from playwright.sync_api import expect
from standardwebhooks import Webhook

from support import Gate, Reply
from support.browser import Changes
from support.history import URL

LONG = "12345678901234567890123"


def open_settings(console, history):
    console.open(f"/webhooks/{history.id}/settings", history.account.token)
    expect(console.field("Endpoint URL")).to_be_visible()


def save(console):
    console.button("Save changes").click()
    expect(console.button("Discard")).to_have_count(0)
    expect(console.button("Save changes")).not_to_have_attribute("aria-disabled", "true")


def stored(history, *names):
    webhook = history.account.call("GET", history.path)
    return [webhook[name] for name in names]


def refused(console, label, words):
    console.button("Save changes").click()
    expect(console.field(label)).to_be_focused()
    expect(console.field(label)).to_have_accessible_description(re.compile(f"^{words}"))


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
    console.button("Done").click()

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
    console.shows("This is not valid JSON")
    console.field("Data").fill(f'{{"n": {LONG}}}')
    console.button("Send").click()
    console.shows("On its way")
    gate.release()
    expect(console.dialog).to_contain_text(re.compile("Delivered.*HTTP 200.*thanks"))
    [request] = route.requests
    assert len(set(secrets)) == 2
    for secret in secrets:
        event = Webhook(secret).verify(request.body, request.headers)
        assert event["data"] == {"n": int(LONG)}


def test_a_webhook_is_edited_paused_disabled_and_deleted(account, history, console):
    account.call("PATCH", history.path, {"headers": {"X-Key": "k"}, "ratePerSecond": 5})
    history.add("FAILED", "evt_old")
    console.open(f"/webhooks/{history.id}/settings", account.token)
    console.field("Event types").fill("a.*\r\n b.c \n")
    console.unfold("Retries", "Limits")
    console.field("Waits between attempts").fill("30 s, 5m")
    console.field("Requests a second").fill("")
    console.field("Active from").fill("2020-01-02T05:30")
    console.field("Timeout in seconds").fill("soon")
    account.call("PATCH", history.path, {"description": "Changed elsewhere"})
    console.refresh()
    console.shows("Changed elsewhere")
    console.button("Save changes").click()
    console.shows("This must be a whole number from 1 to 60")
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
        (["Resume"], "Failing", False, True),
        (["Disable", "Disable"], "Disabled", False, False),
        (["Enable"], "Failing", False, True),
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


def test_what_people_type_is_understood_or_refused_in_the_forms_words(history, console):
    history.account.call("PATCH", history.path, {"events": ["order made"]})
    open_settings(console, history)
    console.unfold("Limits")
    console.field("Active from").press_sequentially("01")
    console.unfold("Limits")
    refused(console, "Active from", "Give both the date and the time")
    console.page.keyboard.press("Backspace")
    expect(console.page.get_by_role("alert")).to_have_count(0)

    console.unfold("Retries", "Signing")
    console.field("Waits between attempts").fill("1h 30m")
    refused(console, "Waits between attempts", "Write each wait with one unit")
    console.field("Waits between attempts").fill("30, 60, 5 min 1.5h")
    expect(console.page.get_by_role("alert")).to_have_count(0)
    console.field("Disable after failing for").fill("3")
    refused(console, "Disable after failing for", "Write a time with its unit")
    console.field("Disable after failing for").fill("3 Days")
    types = console.field("Event types")
    types.fill(types.input_value() + " invoice.paid user.created,a.*")
    save(console)
    assert stored(history, "events", "retryDelays", "disableAfter") == [
        ["order made", "invoice.paid", "user.created", "a.*"],
        ["30s", "1m", "5m", "90m"],
        "3d",
    ]

    history.account.call("PATCH", history.path, {"signature": "hmac"})
    console.refresh()
    console.field("Timestamp header").fill(console.field("Signature header").input_value())
    refused(console, "Timestamp header", "This must differ from “Signature header”")


def test_oauth_and_certificates_are_set_kept_and_removed(history, console, authority, tmp_path):
    own = {"uid": "mine", "metadata": {"n": int(LONG)}, "url": "https://127.0.0.1:9/"}
    history.account.call("PATCH", history.path, own)
    identity = authority.client("billing")
    (tmp_path / "key.pem").write_text(identity["key"], newline="\r\n")
    open_settings(console, history)
    console.unfold("Authentication", "Certificates", "Retries")
    console.field("Send an OAuth2 token").check()
    refused(console, "Token URL", "Fill this in")
    for label, text in [("Token URL", "login"), ("Client id", "me"), ("Client secret", "hush")]:
        console.field(label).fill(text)
    refused(console, "Token URL", "This must start with http")
    console.field("Token URL").fill("https://127.0.0.1:9/token")
    console.field("Client certificate").fill(identity["certificate"])
    refused(console, "Client certificate", "This needs its key")
    with console.page.expect_file_chooser() as chooser:
        console.field("Private key file").get_by_role("button").click()
    chooser.value.set_files(tmp_path / "key.pem")
    expect(console.field("Private key")).to_have_value(identity["key"])
    console.field("Trusted authority").fill(authority.ca_file.read_text())
    console.field("Policy").select_option("Persistent")
    console.field("An answer of 410 Gone").select_option("Disables the webhook")
    save(console)
    console.shows("The client certificate expires in 7 days")
    expect(console.field("Client secret")).to_have_value("***")

    console.field("Scope").fill("orders")
    console.field("Endpoint URL").fill("https://127.0.0.1:10/")
    refused(console, "Client secret", "A URL is now on another server, so enter “Client secret”")
    console.field("Endpoint URL").fill(own["url"])
    save(console)
    auth, tls, *rest = stored(history, "auth", "tls", "retryPolicy", "disableOnGone", *own)
    assert (auth["clientId"], auth["scope"], tls["subject"]) == ("me", "orders", "CN=billing")
    assert rest == ["persistent", True, *own.values()]

    console.field("Send an OAuth2 token").uncheck()
    for label in ("Client certificate", "Trusted authority"):
        console.field(label).fill("")
    save(console)
    assert stored(history, "auth", "tls") == [None, None]


def test_types_are_picked_and_rules_previewed_before_they_are_saved(shared_fleet, account, console):
    paid = {"description": "Paid in full", "example": {"total": int(LONG)}}
    for name, entry in [("bill.paid", paid), ("bill.sent", {}), ("user.made", {})]:
        shared_fleet.admin().call("PUT", f"/v1/event-types/{name}", entry)
    console.open("/webhooks/new", account.token)
    console.field("Endpoint URL").fill(URL)
    console.page.get_by_label("Paid in full").check()
    expect(console.field("Event types")).to_have_value("bill.paid")
    console.field("Event types").fill("bill.paid user.* usr.gone")
    expect(console.page.get_by_label("Taken by user.*")).to_be_checked()
    console.shows("check the spelling: usr.gone")

    console.unfold("Content", "Order")
    sent = console.field("What would be sent")
    console.field("Template").fill('{"text": "Paid: {{/data/total}}"}')
    expect(sent).to_contain_text(f'"text": "Paid: {LONG}"')
    console.field("Filter").fill('{"/data/total": {"like": 1}}')
    console.shows("Check the filter")
    console.field("Filter").fill(f'{{"/data/total": {{"gt": {LONG}}}}}')
    console.shows("It fails the filter")
    console.field("Deliver in order").select_option("Events with the same key")
    console.field("Order key").fill("{/data/customer}")
    console.button("Create webhook").click()
    console.button("Done").click()

    console.link("Settings").click()
    console.unfold("Content", "Order")
    expect(console.field("Deliver in order")).to_be_disabled()
    console.field("Filter").fill(console.field("Filter").input_value().replace("gt", "gte"))
    expect(sent).to_contain_text(LONG)
    save(console)
    [webhook] = account.all_pages("/v1/webhooks")
    assert webhook["filter"] == {"/data/total": {"gte": int(LONG)}}
    assert (webhook["ordering"], webhook["orderKey"]) == ("key", "{/data/customer}")

    console.button("Send test").click()
    console.field("Event type").fill("bill.paid")
    expect(console.field("Data")).to_have_value(re.compile(LONG))


def test_a_new_webhook_names_only_what_was_chosen(account, console):
    console.open("/webhooks/new", account.token)
    changes = Changes(console.page)
    console.field("Endpoint URL").fill(URL)
    console.unfold("Signing", "Retries", "Order")
    console.field("Policy").select_option("Standard")  # the operator's default may be another
    console.button("Create webhook").click()
    console.shows("Your signing secret")
    assert json.loads(changes.requests[0].post_data) == {"url": URL, "retryPolicy": "standard"}


def test_edits_outlast_other_pages_and_a_slow_save(history, console):
    open_settings(console, history)
    console.field("Description").fill("First")
    console.link("Deliveries").click()
    console.link("Settings").click()
    expect(console.field("Description")).to_have_value("First")

    changes = Changes(console.page, hold=True)
    console.button("Save changes").click()
    changes.wait()
    console.field("Description").fill("First, and more")
    console.field("Event types").fill("typed.meanwhile")
    changes.pass_on()
    console.shows("Not saved yet")
    assert stored(history, "description", "events") == ["First", None]
    save(console)
    assert stored(history, "description", "events") == ["First, and more", ["typed.meanwhile"]]


def test_a_colleagues_change_is_never_overwritten_unasked(history, console):
    open_settings(console, history)
    changes = Changes(console.page)
    console.field("Event types").fill("mine")
    history.account.call("PATCH", history.path, {"description": "Theirs"})
    save(console)
    assert all("if-match" in request.headers for request in changes.requests)
    assert stored(history, "description", "events") == ["Theirs", ["mine"]]

    for theirs, choice, kept in [("a", "Use theirs", "a"), ("b", "Keep mine", "mine.too")]:
        console.field("Event types").fill("mine.too")
        history.account.call("PATCH", history.path, {"events": [theirs]})
        console.button("Save changes").click()
        console.shows(f"Event types is now {theirs}")
        assert stored(history, "events") == [[theirs]]
        console.button(choice).click()
        save(console)
        assert stored(history, "events") == [[kept]]


def test_another_scheme_is_asked_about_and_its_secret_outlasts_a_lost_answer(
    history, endpoint, console
):
    route = endpoint.route()
    history.account.call("PATCH", history.path, {"signature": "ed25519", "url": route.url})
    open_settings(console, history)
    console.unfold("Signing")
    console.field("Scheme").select_option("standard")
    console.shows("This scheme cannot use the present one")
    console.button("Save changes").click()
    console.shows("The present secret or key is erased")
    console.button("Cancel").click()
    assert stored(history, "signature") == ["ed25519"]

    Changes(console.page, lose=1)
    console.button("Save changes").click()
    console.button("Change the scheme").click()
    console.shows("No answer came")
    console.field("Description").fill("Typed since")
    console.button("Save changes").click()
    secret = console.dialog.locator("code").inner_text()
    console.shows("Settings saved")
    assert stored(history, "description") == ["Typed since"]
    history.account.call("POST", f"{history.path}/test")
    [request] = route.wait()
    Webhook(secret).verify(request.body, request.headers)
