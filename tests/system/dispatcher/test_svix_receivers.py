"""A receiver that was written for Svix need not change."""

import base64

import pytest
from svix.webhooks import Webhook, WebhookVerificationError

LONG_SECRET = "whsec_" + base64.b64encode(bytes(range(128))).decode()


def signing_headers(request, prefix):
    return {
        name.lower(): value
        for name, value in request.headers.items()
        if name.lower().startswith(prefix)
    }


@pytest.mark.parametrize("prefix", ["svix", ["webhook", "svix"]])
def test_the_svix_package_verifies_from_its_own_headers_alone(shared_fleet, endpoint, prefix):
    account, route = shared_fleet.account(), endpoint.route(200)
    webhook = account.webhook(route.url, headerPrefix=prefix, secret=LONG_SECRET)
    assert webhook["headerPrefix"] == prefix
    rotated = account.call("POST", f"/v1/webhooks/{webhook['id']}/rotate-secret")
    event_id = shared_fleet.event(account)
    route.wait(1)
    request = route.requests[0]

    headers = signing_headers(request, "svix-")
    assert headers["svix-id"] == event_id
    for secret in (LONG_SECRET, rotated["secret"]):
        Webhook(secret).verify(request.body, headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(LONG_SECRET).verify(request.body + b" ", headers)
    usual = {name.replace("svix", "webhook"): value for name, value in headers.items()}
    assert signing_headers(request, "webhook-") == ({} if prefix == "svix" else usual)


def test_no_custom_header_can_replace_a_prefixed_one(shared_fleet, endpoint):
    account = shared_fleet.account()
    webhook = account.webhook(endpoint.route(200).url, headers={"Svix-Signature": "x"})
    path = f"/v1/webhooks/{webhook['id']}"
    assert account.call("PATCH", path, {"headerPrefix": "svix"}, expect=400)["field"] == "headers"


def test_persistent_retries_every_answer_but_2xx(shared_fleet, endpoint):
    account, route = shared_fleet.account(), endpoint.route(400, 301, 410, 200)
    webhook = account.webhook(route.url, retryPolicy="persistent")
    shared_fleet.event(account)
    assert account.wait_delivery(webhook, "DELIVERED")["attemptCount"] == 4
