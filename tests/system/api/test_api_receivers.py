"""What is set up through the API, as an endpoint sees it."""

import base64
import hashlib
import hmac
import json
import time
from datetime import datetime

import pytest
import stripe
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from standardwebhooks import Webhook, WebhookVerificationError

from support import wait_until
from support.history import iso

EVENT = '{"id": "evt_1", "object": "event", "type": "a.b", "accountId": "%s", "note": "é"}'


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


def path_of(webhook):
    return f"/v1/webhooks/{webhook['id']}"


def probe(account, webhook, route):
    """The request that a test event causes."""
    count = len(route.requests)
    account.call("POST", f"{path_of(webhook)}/test", expect=201)
    route.wait(count + 1)
    return route.requests[count]


def hex_digest(secret, content):
    return hmac.new(secret.encode(), content, hashlib.sha256).hexdigest()


def plain_accepts(request, secret):
    content = request.headers["x-webhook-timestamp"].encode() + b"." + request.body
    return request.headers["x-webhook-signature"] == hex_digest(secret, content)


def standard_accepts(request, secret):
    try:
        Webhook(secret).verify(request.body, dict(request.headers))
    except WebhookVerificationError:
        return False
    return True


def test_receivers_written_for_other_senders_verify_with_their_old_secrets(
    shared_fleet, account, endpoint
):
    stripes, githubs, plain = (endpoint.route(200) for _ in range(3))
    account.webhook(
        stripes.url,
        secret="whsec_takenVerbatim",
        signature="hmac",
        signatureFormat="t={timestamp},v1={hex}",
        signatureHeader="Stripe-Signature",
    )
    account.webhook(
        githubs.url,
        secret="a sécret with spaces",
        signature="hmac",
        signedContent="{body}",
        signatureFormat="sha256={hex}",
        signatureHeader="X-Hub-Signature-256",
    )
    account.webhook(plain.url, secret="0123abcd", signature="hmac")
    body = (EVENT % account.id).encode()
    shared_fleet.admin().call("POST", "/v1/events", content=body, expect=202)
    for route in stripes, githubs, plain:
        route.wait(1)
        assert route.requests[0].body == body

    header = stripes.requests[0].headers["stripe-signature"]
    assert stripe.Webhook.construct_event(body, header, "whsec_takenVerbatim").id == "evt_1"
    with pytest.raises(stripe.SignatureVerificationError):
        stripe.Webhook.construct_event(body, header, "whsec_another")
    expected = "sha256=" + hex_digest("a sécret with spaces", body)
    assert githubs.requests[0].headers["x-hub-signature-256"] == expected
    assert plain_accepts(plain.requests[0], "0123abcd")


def test_a_test_event_is_signed_recorded_and_for_one_webhook(account, endpoint):
    route, bystander = endpoint.route(200), endpoint.route(200)
    webhook, other = account.webhook(route.url, events=["other"]), account.webhook(bystander.url)
    request = probe(account, webhook, route)
    event = Webhook(webhook["secret"]).verify(request.body, dict(request.headers))
    assert list(event) == ["id", "type", "eventType", "data"]
    assert event["type"] == event["eventType"] == "webhook.test"
    recorded = account.wait_delivery(webhook)
    assert (recorded["eventId"], recorded["payload"]) == (event["id"], request.body.decode())

    custom = {"type": "invoice.paid", "data": {"amount": 1.10, "lines": [None]}}
    assert account.call("POST", f"{path_of(webhook)}/test", custom)["event"] == "invoice.paid"
    route.wait(2)
    assert custom.items() <= json.loads(route.requests[1].body).items()
    assert bystander.requests == [] and account.deliveries(other) == []


def test_standard_signs_with_both_secrets_until_the_overlap_ends(account, endpoint):
    route = endpoint.route(200)
    webhook = account.webhook(route.url)
    rotate = f"{path_of(webhook)}/rotate-secret"
    rotation = account.call("POST", rotate, expect=200)
    active, expires = (
        datetime.fromisoformat(rotation[k]) for k in ("activeAt", "previousExpiresAt")
    )
    assert (expires - active).total_seconds() == 24 * 3600
    secrets = [webhook["secret"], rotation["secret"]]

    def accepted():
        request = probe(account, webhook, route)
        return [standard_accepts(request, secret) for secret in secrets]

    assert accepted() == [True, True]
    account.call("POST", rotate, {"secret": secrets[1]})
    assert accepted() == [True, True], "repeating a rotation must not drop the old secret"
    secrets.append(account.call("POST", rotate, {"overlapSeconds": 1})["secret"])
    wait_until(lambda: not account.call("GET", path_of(webhook))["rotationEndsAt"], "the end")
    assert accepted() == [False, False, True]


def test_ed25519_signs_with_both_keys_and_shows_only_public_ones(account, endpoint):
    route = endpoint.route(200)
    webhook = account.webhook(route.url, signature="ed25519")
    rotation = account.call("POST", f"{path_of(webhook)}/rotate-secret")
    request = probe(account, webhook, route)
    headers = request.headers
    content = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    signatures = [part.removeprefix("v1a,") for part in headers["webhook-signature"].split()]
    for key, signature in zip((rotation["secret"], webhook["secret"]), signatures, strict=True):
        public = Ed25519PublicKey.from_public_bytes(base64.b64decode(key.removeprefix("whpk_")))
        public.verify(base64.b64decode(signature), content)


def test_hmac_keeps_the_old_secret_until_active_at(account, endpoint):
    route = endpoint.route(200)
    webhook = account.webhook(route.url, signature="hmac", secret="old")
    rotate = f"{path_of(webhook)}/rotate-secret"
    assert account.call("POST", rotate, expect=400)["field"] == "overlapSeconds"
    for secret in "abandoned", "new":
        account.call("POST", rotate, {"secret": secret, "overlapSeconds": 3600})
        assert plain_accepts(probe(account, webhook, route), "old")

    rotation = account.call("POST", rotate, {"secret": "new", "overlapSeconds": 1})
    active_at = datetime.fromisoformat(rotation["activeAt"]).timestamp()
    wait_until(lambda: time.time() > active_at, "activeAt")
    assert plain_accepts(probe(account, webhook, route), "new")


def test_masked_credentials_survive_a_round_trip_and_stay_out_of_history(
    shared_fleet, account, endpoint
):
    route = endpoint.route(500, 200)
    url = route.url.replace("//", "//me:pass%40word@")
    webhook = account.webhook(url, headers={"X-Token": "tokenvalue", "User-Agent": "mine"})
    edited = {"url": webhook["url"], "headers": webhook["headers"] | {"X-New": "1"}}
    account.call("PATCH", path_of(webhook), edited)

    headers = probe(account, webhook, route).headers
    assert headers["authorization"] == "Basic " + base64.b64encode(b"me:pass@word").decode()
    assert (headers["x-token"], headers["user-agent"], headers["x-new"]) == (
        "tokenvalue",
        "mine",
        "1",
    )
    seen = json.dumps(account.wait_delivery(webhook)) + shared_fleet.processes[0].stderr
    assert not any(secret in seen for secret in ("pass%40word", "pass@word", "tokenvalue"))


def test_a_failed_event_is_resent_with_its_id_and_bytes(shared_fleet, account, endpoint):
    route = endpoint.route(410, 200)
    webhook = account.webhook(route.url)
    attributes = {"ce-id": "evt_1", "ce-type": "a", "ce-accountid": account.id}
    headers = attributes | {"Content-Type": "image/png"}
    shared_fleet.admin().call("POST", "/v1/events", content=b"\x00\xff", headers=headers)
    failed = account.wait_delivery(webhook, "FAILED")
    assert [(a["number"], a["httpStatus"]) for a in failed["attempts"]] == [(1, 410)]

    resend = f"{path_of(webhook)}/deliveries/{failed['id']}/resend"
    wait_until(lambda: account.post(resend).status_code == 201, "the body to be recorded")
    delivered = account.wait_delivery(webhook)
    assert (delivered["resendOf"], delivered["payloadBase64"]) == (failed["id"], "AP8=")
    assert account.deliveries(webhook, unresolved="true") == []
    sent = [(r.headers["webhook-id"], r.headers["content-type"], r.body) for r in route.requests]
    assert sent == [("evt_1", "image/png", b"\x00\xff")] * 2


def test_what_a_disabled_webhook_missed_is_recovered(shared_fleet, account, endpoint):
    route = endpoint.route(200)
    webhook = account.webhook(route.url, enabled=False)
    events = shared_fleet.events(account, 20)
    account.wait_deliveries(webhook, "SKIPPED", 20)
    account.call("PATCH", path_of(webhook), {"enabled": True})
    recover = f"{path_of(webhook)}/recover"
    wait_until(
        lambda: not account.call("POST", recover, {"since": iso(1)})["withoutBody"], "bodies"
    )
    account.wait_deliveries(webhook, "DELIVERED", 20)
    assert sorted(request.headers["webhook-id"] for request in route.requests) == sorted(events)


def test_deleting_a_webhook_skips_what_is_pending(account, endpoint):
    route = endpoint.route(200)
    webhook = account.webhook(route.url, paused=True)
    account.call("POST", f"{path_of(webhook)}/test", expect=201)
    account.call("DELETE", path_of(webhook))
    assert account.wait_delivery(webhook, "SKIPPED")["reason"] == "deleted"
    assert route.requests == []
