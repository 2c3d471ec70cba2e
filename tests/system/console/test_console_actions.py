"""No lost answer and no slip of the hand makes an action happen twice, or costs a secret."""

import time
from typing import NamedTuple

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from support.browser import Changes, link_token
from support.history import URL


class Action(NamedTuple):
    page: str
    presses: list[str]  # the last one acts
    audited_as: str
    outcome: str
    undo: str | None = None  # the button that it may leave under the pointer
    before: dict | None = None
    retries_itself: bool = False


WEBHOOK, SETTINGS = "/webhooks/{id}", "/webhooks/{id}/settings"
ACTIONS = {
    "create": Action("/webhooks/new", ["Create webhook"], "webhook.create", "whsec_", "Done"),
    "save": Action(SETTINGS, ["Save changes"], "webhook.update", "Settings saved"),
    "rotate": Action(
        SETTINGS, ["Rotate secret", "Rotate"], "webhook.rotate-secret", "whsec_", "Done"
    ),
    "pause": Action(SETTINGS, ["Pause"], "webhook.update", "is paused", "Resume"),
    "resume": Action(SETTINGS, ["Resume"], "webhook.update", "resumed", "Pause", {"paused": True}),
    "enable": Action(
        SETTINGS, ["Enable"], "webhook.update", "enabled", "Pause", {"enabled": False}
    ),
    "disable": Action(SETTINGS, ["Disable", "Disable"], "webhook.update", "is disabled", "Enable"),
    "delete": Action(SETTINGS, ["Delete", "Delete"], "webhook.delete", "Webhook deleted"),
    "test": Action(SETTINGS, ["Send test", "Send"], "webhook.test", "Open the delivery", "Done"),
    "resend": Action(WEBHOOK + "/deliveries/{failed}", ["Resend"], "delivery.resend", "Resend of"),
    "recover": Action(
        WEBHOOK, ["Recover", "Recover"], "webhook.recover", "Queued 1 event", "Done", None, True
    ),
}


def audited(account):
    return [entry["action"] for entry in account.all_pages("/v1/audit")]


def expire_links(fleet, account):
    expire = "UPDATE hookfleet.console_links SET expires_at = now() WHERE account_id = %s"
    fleet.sql(expire, [account.id])


@pytest.mark.parametrize("name", ACTIONS)
def test_a_lost_answer_and_double_clicks_act_once(name, account, history, console):
    action = ACTIONS[name]
    account.call("PATCH", history.path, action.before or {})
    failed = history.add("FAILED", at=time.time() - 60)
    earlier = audited(account)
    console.open(action.page.format(id=history.id, failed=failed), account.token)
    if name in ("create", "save"):
        console.field("Endpoint URL").fill(f"{URL}/new")
    *opening, acting = action.presses
    for press in opening:
        console.button(press).dblclick()
        expect(console.dialog).to_be_visible()

    changes = Changes(console.page, lose=1)
    console.button(acting).dblclick()
    if not action.retries_itself:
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


def test_a_key_is_not_used_again_for_a_later_action(account, history, console):
    console.open(SETTINGS.format(id=history.id), account.token)
    Changes(console.page, lose=1)
    console.button("Pause").click()
    console.shows("No answer came")
    console.refresh()
    console.button("Resume").click()
    console.button("Pause").click()
    expect(console.button("Resume")).to_be_visible()
    assert account.call("GET", history.path)["paused"]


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
