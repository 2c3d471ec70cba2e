"""What a later release stored in a webhook survives a change by this one."""

import base64
import os
import uuid

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from support import stays

# The format's number, the key's fingerprint and the nonce: common/crypto/vault.c.
HEADER, NONCE = 21, 12
# Field 99 of a WebhookSecrets.
UNKNOWN_SECRET = b"\x9a\x06\x05later"


@pytest.fixture(scope="module")
def later(make_module_fleet):
    fleet = make_module_fleet()
    fleet.sql(
        "ALTER TABLE hookfleet.webhooks DROP CONSTRAINT webhooks_signature_check,"
        " DROP CONSTRAINT webhooks_retry_policy_check,"
        " DROP CONSTRAINT webhooks_timeout_seconds_check, ADD colour text"
    )
    fleet.start("serve")
    return fleet


def row_of(fleet, webhook):
    return fleet.sql("SELECT * FROM hookfleet.webhooks WHERE id = %s", [webhook["id"]])[0]


def cipher_of(fleet):
    return AESGCM(base64.b64decode(fleet.settings["SECRET_KEY"]))


def secrets_of(fleet, webhook):
    sealed = row_of(fleet, webhook)["secrets"]
    header, owner = sealed[:HEADER], uuid.UUID(webhook["id"]).bytes
    return cipher_of(fleet).decrypt(header[-NONCE:], sealed[HEADER:], header + owner)


def add_unknown_secret(fleet, webhook):
    header = row_of(fleet, webhook)["secrets"][: HEADER - NONCE] + os.urandom(NONCE)
    plain, owner = secrets_of(fleet, webhook) + UNKNOWN_SECRET, uuid.UUID(webhook["id"]).bytes
    sealed = header + cipher_of(fleet).encrypt(header[-NONCE:], plain, header + owner)
    fleet.sql("UPDATE hookfleet.webhooks SET secrets = %s WHERE id = %s", [sealed, webhook["id"]])


def test_an_unknown_scheme_policy_limit_column_and_secret_survive_a_patch(later):
    account = later.account()
    webhook = account.webhook("http://127.0.0.1:9/", signature="hmac", signedContent="{body}")
    add_unknown_secret(later, webhook)
    later.sql(
        "UPDATE hookfleet.webhooks SET signature = 'rsa', retry_policy = 'eager',"
        " timeout_seconds = 300, colour = 'teal' WHERE id = %s",
        [webhook["id"]],
    )
    before, secrets = row_of(later, webhook), secrets_of(later, webhook)

    path = f"/v1/webhooks/{webhook['id']}"
    shown = account.call("PATCH", path, {"description": "new"})
    assert (shown["signature"], shown["retryPolicy"]) == ("rsa", "eager")
    after = row_of(later, webhook)
    changed = {column for column in before if before[column] != after[column]}
    assert changed == {"description", "secrets", "version", "updated_at", "settings_bytes"}
    assert secrets_of(later, webhook) == secrets

    account.call("PATCH", path, {"secret": "mine"}, expect=409)
    account.call("POST", f"{path}/rotate-secret", expect=409)
    account.call("PATCH", path, {"signature": "standard", "headers": {"A": "b"}})
    assert secrets_of(later, webhook).endswith(UNKNOWN_SECRET)


def test_deliveries_wait_for_a_release_that_can_sign_them(later, endpoint):
    account, route = later.account(), endpoint.route(200)
    webhook = account.webhook(route.url)
    later.sql("UPDATE hookfleet.webhooks SET signature = 'rsa' WHERE id = %s", [webhook["id"]])
    later.event(account)
    account.wait_delivery(webhook, "PENDING")
    stays(lambda: not route.requests, "no request", 0.5)
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"signature": "standard"})
    account.wait_delivery(webhook, "DELIVERED")
