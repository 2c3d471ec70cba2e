"""examples/inbox against its provider, and the inbox behind hookfleet itself."""

import json
import threading

import pytest

from examples.inbox.provider import Provider, send
from support import free_port, wait_until
from support.inbox import RECORDING_HANDLER, Inbox, source
from tools.services import ROOT

EXAMPLE = ROOT / "examples/inbox"
SECRET, TOKEN = "the provider's signing secret", "the-provider-token"
SIGNING = {
    "signature": "hmac",
    "signatureHeader": "X-SignDocs-Signature",
    "timestampHeader": "X-SignDocs-Timestamp",
    "secret": SECRET,
}


@pytest.fixture
def provider():
    with Provider(0, TOKEN) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


@pytest.fixture
def home(make_fleet):
    """The application's database, which hookfleet's other roles never touch."""
    fleet = make_fleet(migrate=False)
    fleet.sql((EXAMPLE / "contracts.sql").read_text())
    return fleet


def start_example(home, provider, reconcile=None, *, strict=False, **settings):
    """A `strict` provider allows fewer calls than are configured: only its headers say so."""
    sources = json.loads((EXAMPLE / "inbox.json").read_text())["sources"]
    if strict:
        provider.limit, provider.window = 1, 5
        sources["signdocs"]["provider"]["ratePerSecond"] = 0.25
    if reconcile:
        sources["signdocs"]["reconcile"] = reconcile
    env = {"SIGNDOCS_SECRET": SECRET, "SIGNDOCS_TOKEN": TOKEN, "SIGNDOCS_URL": provider.url}
    return Inbox(home, sources, env=env, **settings)


def assert_signed_and_fetched(inbox, provider, transaction):
    wait_until(lambda: inbox.states("signdocs").get(transaction) == "signed", "the contract")
    inbox.settle("signdocs")
    (contract,) = inbox.fleet.sql("SELECT * FROM contracts.contracts")
    assert (contract["transaction_id"], contract["state"]) == (transaction, "signed")
    jobs = inbox.fleet.sql("SELECT * FROM inbox.follow_ups")
    assert {job["name"]: (job["content_type"], job["content"]) for job in jobs} == {
        part: provider.document(transaction, part) for part in ("download", "evidence")
    }
    assert {status for _, status in provider.calls} == {200}
    return contract


def lose_events(shared_fleet, listen, transaction, event_ids):
    """Has hookfleet send the provider's events to an inbox that is down, until it gives up."""
    account = shared_fleet.account()
    webhook = account.webhook(f"http://{listen}/in/signdocs", retryPolicy="brief", **SIGNING)
    for event_id, event_type in zip(
        event_ids, ["STEP.COMPLETED", "SIGNING_SESSION.COMPLETED"], strict=True
    ):
        event = {"id": event_id, "eventType": event_type, "accountId": account.id}
        shared_fleet.emit(event | {"data": {"transactionId": transaction}}, partition=0)
    failed = account.wait_deliveries(webhook, "FAILED", 2)
    assert [delivery["attemptCount"] for delivery in failed] == [3, 3]
    return account, webhook


def test_webhooks_out_of_order_sign_the_contract(home, provider):
    inbox = start_example(home, provider)
    for event_type in (
        "SIGNING_SESSION.COMPLETED",
        "STEP.COMPLETED",
        "TRANSACTION.DEADLINE_APPROACHING",
    ):
        assert send(f"{inbox.url}/in/signdocs", SECRET, event_type, "tx1") == 200
    assert_signed_and_fetched(inbox, provider, "tx1")
    assert len(provider.calls) == 2
    assert [notice["kind"] for notice in home.sql("SELECT * FROM contracts.notices")] == [
        "deadline"
    ]


def test_a_contract_whose_events_were_all_lost_is_found_by_subject(shared_fleet, home, provider):
    listen = f"127.0.0.1:{free_port()}"
    start_example(home, provider, listen=listen).process.stop()
    home.run("inbox", "register", "signdocs", "tx2")
    lose_events(shared_fleet, listen, "tx2", ["e1", "e2"])
    home.sql("UPDATE inbox.subjects SET created_at = created_at - interval '16 minutes'")

    inbox = start_example(home, provider, strict=True, listen=listen)
    assert assert_signed_and_fetched(inbox, provider, "tx2")["reference"] == "C-tx2"
    assert inbox.metric("reconciled_total", origin="lookup") == 1


def test_lost_events_are_pulled_from_hookfleet(shared_fleet, home, provider):
    listen = f"127.0.0.1:{free_port()}"
    account, webhook = lose_events(shared_fleet, listen, "tx3", ["e.1", "e 2"])
    pull = {"url": shared_fleet.api_url, "apiKey": account.token, "webhookId": webhook["id"]}

    inbox = start_example(
        home, provider, {"hookfleet": pull | {"every": "300ms"}}, strict=True, listen=listen
    )
    assert_signed_and_fetched(inbox, provider, "tx3")
    wait_until(lambda: inbox.metric("reconciled_total", origin="hookfleet") == 2, "both events")

    # A resend now brings nothing new.
    account.call("POST", f"/v1/webhooks/{webhook['id']}/recover", {"since": "2020-01-01T00:00:00Z"})
    account.wait_deliveries(webhook, "DELIVERED", 2)
    assert set(inbox.events("signdocs")) == {"e.1", "e 2"}
    assert inbox.metric("reconcile_failures_total", origin="hookfleet") == 0


def test_hookfleets_own_webhooks_are_accepted_and_pulled_under_one_id(shared_fleet, make_fleet):
    account, listen = shared_fleet.account(), f"127.0.0.1:{free_port()}"
    webhooks = {
        scheme: account.webhook(f"http://{listen}/in/{scheme}", signature=scheme, events=["none"])
        for scheme in ("standard", "ed25519", "hmac")
    }
    sources = {
        scheme: source(signature=scheme, secrets=[webhook["secret"]])
        for scheme, webhook in webhooks.items()
    }
    # More than a page of deliveries that were skipped, one of them with an id that gets encoded.
    missed = account.webhook(f"http://{listen}/in/missed", enabled=False)
    event_ids = [*shared_fleet.events(account, 104), "é/1.0"]
    shared_fleet.emit({"id": "é/1.0", "type": "odd", "accountId": account.id})
    account.wait_deliveries(missed, "SKIPPED", len(event_ids))
    pull = {"url": shared_fleet.api_url, "apiKey": account.token, "webhookId": missed["id"]}
    sources["missed"] = source(
        secrets=[missed["secret"]], reconcile={"hookfleet": pull | {"ratePerSecond": 1000}}
    )
    home = make_fleet(migrate=False)
    home.sql(RECORDING_HANDLER)
    inbox = Inbox(home, sources, listen=listen)

    for scheme, webhook in webhooks.items():
        delivery = account.call("POST", f"/v1/webhooks/{webhook['id']}/test", {}, expect=201)
        account.wait_delivery(webhook, "DELIVERED")
        assert inbox.events(scheme)[delivery["eventId"]]["event_type"] == "webhook.test"

    wait_until(lambda: set(inbox.events("missed")) == set(event_ids), "all to be pulled")
    account.call("PATCH", f"/v1/webhooks/{missed['id']}", {"enabled": True})
    (odd,) = account.deliveries(missed, eventId="é/1.0")
    account.call("POST", f"/v1/webhooks/{missed['id']}/deliveries/{odd['id']}/resend", expect=201)
    account.wait_delivery(missed, "DELIVERED")
    assert set(inbox.events("missed")) == set(event_ids)
