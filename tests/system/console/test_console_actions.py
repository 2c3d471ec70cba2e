"""No lost answer and no slip of the hand makes an action happen twice, or costs a secret."""

import time
from collections.abc import Callable
from typing import NamedTuple

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from support import wait_until
from support.browser import Changes, expire_links, link_token
from support.history import URL


def patched(**fields):
    return lambda history: history.account.call("PATCH", history.path, fields)


def recorded(status, **options):
    return lambda history: history.add(status, at=time.time() - 60, **options)


def with_an_event_it_never_had(history):
    patched(events=["other"])(history)
    history.fleet.event(history.account)
    wait_until(lambda: history.account.all_pages("/v1/events"), "the event to be logged")
    patched(events=None)(history)


class Action(NamedTuple):
    page: str
    presses: list[str]  # the last one acts
    audited_as: str
    outcome: str
    undo: str | None = None  # the button that it may leave under the pointer
    prepare: Callable = lambda history: None  # gives the delivery, for a page that needs one


WEBHOOK = "/webhooks/{id}"
SETTINGS, DELIVERY = f"{WEBHOOK}/settings", WEBHOOK + "/deliveries/{delivery}"
UPDATE, RESEND = "webhook.update", "delivery.resend"
FAILED, RETRYING = recorded("FAILED"), recorded("PENDING", durations=[5], due_in=3600)
ACTIONS = {
    "create": Action("/webhooks/new", ["Create webhook"], "webhook.create", "whsec_", "Done"),
    "save": Action(SETTINGS, ["Save changes"], UPDATE, "Settings saved"),
    "rotate": Action(
        SETTINGS, ["Rotate secret", "Rotate"], "webhook.rotate-secret", "whsec_", "Done"
    ),
    "pause": Action(SETTINGS, ["Pause"], UPDATE, "is paused", "Resume"),
    "resume": Action(SETTINGS, ["Resume"], UPDATE, "resumed", "Pause", patched(paused=True)),
    "enable": Action(SETTINGS, ["Enable"], UPDATE, "enabled", "Pause", patched(enabled=False)),
    "disable": Action(SETTINGS, ["Disable", "Disable"], UPDATE, "is disabled", "Enable"),
    "delete": Action(SETTINGS, ["Delete", "Delete"], "webhook.delete", "Webhook deleted"),
    "test": Action(SETTINGS, ["Send test", "Send"], "webhook.test", "Open the delivery", "Done"),
    "resend": Action(DELIVERY, ["Resend"], RESEND, "Resend of", None, FAILED),
    "send again": Action(
        DELIVERY, ["Send again", "Send again"], RESEND, "Resend of", None, recorded("DELIVERED")
    ),
    "retry one": Action(DELIVERY, ["Retry now"], "webhook.retry", "Retrying 1", None, RETRYING),
    "retry all": Action(WEBHOOK, ["Retry now"], "webhook.retry", "Retrying 1", None, RETRYING),
    "recover": Action(
        WEBHOOK, ["Recover", "Recover"], "webhook.recover", "Queued 1 event", "Done", FAILED
    ),
    "replay": Action(
        WEBHOOK,
        ["Replay", "Replay"],
        "webhook.replay",
        "Queued 1 event",
        "Done",
        with_an_event_it_never_had,
    ),
}
RETRY_THEMSELVES = ("recover", "replay")


def audited(account):
    return [entry["action"] for entry in account.all_pages("/v1/audit")]


@pytest.mark.parametrize("name", ACTIONS)
def test_a_lost_answer_and_double_clicks_act_once(name, account, history, endpoint, console):
    action = ACTIONS[name]
    delivery = action.prepare(history)
    earlier = audited(account)
    console.stop_polling()
    console.open(action.page.format(id=history.id, delivery=delivery), account.token)
    if name in ("create", "save"):
        console.field("Endpoint URL").fill(endpoint.route().url)
    *opening, acting = action.presses
    for press in opening:
        console.button(press).dblclick()
        expect(console.dialog).to_be_visible()

    changes = Changes(console.page, lose=1)
    console.button(acting).dblclick()
    if name not in RETRY_THEMSELVES:
        console.shows("No answer came")
        console.button(acting).dblclick()
    changes.wait(2)
    console.shows(action.outcome)
    if action.undo:
        console.second_click(console.button(action.undo))
        expect(console.button(action.undo)).to_be_visible()

    assert audited(account) == [action.audited_as, *earlier]
    assert [answer.headers.get("idempotent-replayed") for answer in changes.answers] == [
        None,
        "true",
    ]


def test_a_lost_answer_is_forgotten_once_the_page_shows_the_change(account, history, console):
    failed = history.add("FAILED")
    console.open(DELIVERY.format(id=history.id, delivery=failed), account.token)
    for page, press, shown in [(None, "Resend", "did arrive"), (SETTINGS, "Pause", "is paused")]:
        if page:
            console.open(page.format(id=history.id))
        changes = Changes(console.page, lose=1)
        console.button(press).click()
        changes.wait()
        console.refresh()
        console.shows(shown)
        expect(console.page.get_by_text("No answer came")).to_have_count(0)

    account.call("PATCH", history.path, {"paused": False})
    console.refresh()
    console.button("Pause").click()  # under the first one's key, this would do nothing
    expect(console.button("Resume")).to_be_visible()


def test_a_lost_secret_is_fetched_even_after_a_reload(account, endpoint, console):
    route = endpoint.route()
    console.open("/webhooks/new", account.token)
    console.field("Endpoint URL").fill(route.url)
    secrets = []
    for opening, acting in [(None, "Create webhook"), ("Rotate secret", "Rotate")]:
        Changes(console.page, lose=1)
        for is_again in (False, True):
            if opening:
                console.link("Settings").click()
                console.button(opening).click()
            console.button(acting).click()
            if not is_again:
                console.shows("No answer came")
                console.page.reload()
        secrets.append(console.dialog.locator("code").inner_text())
        console.button("Done").click()

    [webhook] = account.all_pages("/v1/webhooks")
    account.call("POST", f"/v1/webhooks/{webhook['id']}/test")
    [request] = route.wait()
    for secret in secrets:
        Webhook(secret).verify(request.body, request.headers)


def test_an_unanswered_change_stays_with_its_account(shared_fleet, account, console):
    console.open("/webhooks/new", account.token)
    console.field("Endpoint URL").fill(URL)
    Changes(console.page, lose=1)
    console.button("Create webhook").click()
    console.shows("No answer came")
    other = shared_fleet.account()
    console.open("/webhooks/new", other.token)
    console.shows(other.id)
    expect(console.field("Endpoint URL")).to_be_editable()
    expect(console.field("Endpoint URL")).to_have_value("")


def test_a_rotation_never_lands_unseen_on_a_colleagues(account, history, console):
    console.open(SETTINGS.format(id=history.id), account.token)
    console.button("Rotate secret").click()
    expect(console.dialog).to_be_visible()

    def rotate_first(call):
        account.call("POST", f"{history.path}/rotate-secret")
        call.fallback()

    console.page.route("**/rotate-secret", rotate_first)
    console.button("Rotate").click()
    console.shows("nothing was rotated")
    console.shows("The oldest secret will stop working at once")
    assert audited(account).count("webhook.rotate-secret") == 1


def test_a_held_enter_key_presses_once(account, history, console):
    console.open(SETTINGS.format(id=history.id), account.token)
    changes = Changes(console.page)
    console.button("Pause").focus()
    console.page.keyboard.down("Enter")
    expect(console.button("Resume")).to_be_focused()
    console.page.keyboard.down("Enter")
    console.page.keyboard.up("Enter")
    console.button("Send test").click()
    assert len(changes.requests) == 1


def test_a_secret_stays_until_its_reader_lets_it_go(shared_fleet, account, history, console):
    console.open(token=link_token(shared_fleet, account))
    console.open(SETTINGS.format(id=history.id))
    console.field("Description").fill("Half done")
    console.button("Rotate secret").click()
    console.button("Rotate").press("Enter")
    secret = console.dialog.locator("code")
    text = secret.inner_text()
    for key in ("Shift", "Enter", "Escape", "Escape", "Escape"):
        console.page.keyboard.press(key)
    expect(console.button("Keep open")).to_be_focused()
    console.button("Keep open").click()
    console.page.go_back()
    expire_links(shared_fleet, account)
    console.refresh()
    console.shows("This link has expired")
    expect(secret).to_have_text(text)
    console.button("Close").click()
    console.button("I have copied it").click()
    expect(console.dialog).to_have_count(0)

    console.open(SETTINGS.format(id=history.id), link_token(shared_fleet, account))
    expect(console.field("Description")).to_have_value("Half done")


def test_a_recovery_is_not_ended_by_a_slip_nor_without_a_word(
    shared_fleet, account, history, console
):
    history.add_all("FAILED", [f"evt_{i}" for i in range(101)], at=time.time() - 60)
    console.open(WEBHOOK.format(id=history.id), link_token(shared_fleet, account))
    console.button("Recover").click()
    console.shows("101 events will be sent again")
    changes = Changes(console.page, hold=True)
    console.button("Recover").press("Enter")
    changes.wait()
    for key in ("Enter", "Escape"):
        console.page.keyboard.press(key)
    console.shows("Closing stops the recovery")
    console.button("Keep open").click()
    expect(console.button("Stop")).to_be_visible()

    expire_links(shared_fleet, account)
    changes.pass_on()
    console.shows("This link has expired")
    expect(console.dialog).to_contain_text("Stopped after 100 eventsYour link or key expired")
