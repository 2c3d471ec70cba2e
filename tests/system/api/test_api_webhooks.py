"""Saving and reading webhooks. Only `api` runs, so nothing is ever sent to these URLs."""

import base64
import json

import pytest

URL = "http://127.0.0.1:9/hook"
SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()


@pytest.fixture
def account(api_fleet):
    return api_fleet.account()


def change(account, webhook, **fields):
    return account.call("PATCH", f"/v1/webhooks/{webhook['id']}", fields, expect=200)


def test_defaults_and_a_secret_that_is_shown_once(account):
    created = account.webhook(URL)
    assert created.pop("secret").startswith("whsec_")
    read = account.call("GET", f"/v1/webhooks/{created['id']}")
    assert (read.pop("backlog")["count"], read) == (0, created)
    assert account.all_pages("/v1/webhooks") == [created]
    expected = {
        "url": URL,
        "events": None,
        "enabled": True,
        "paused": False,
        "signature": "standard",
        "headers": {},
        "retryPolicy": "standard",
        "retryDelays": None,
        "honorRetryAfter": False,
        "timeoutSeconds": 15,
        "maxConcurrency": 100,
        "ratePerSecond": None,
    }
    assert {name: created[name] for name in expected} == expected


def test_every_setting_is_kept_and_null_restores_its_default(account):
    settings = {
        "description": "'); DROP TABLE webhooks; -- ünï\n",
        "events": ["invoice.*", 'a,"b"\\{c}', "NULL"],
        "enabled": False,
        "paused": True,
        "activeFrom": "2030-01-02T03:04:05.678Z",
        "signature": "hmac",
        "signedContent": "{body}",
        "signatureFormat": "sha256={hex}",
        "signatureHeader": "X-Sig",
        "timestampHeader": "X-Time",
        "retryPolicy": "brief",
        "retryDelays": ["250ms", "90s", "2h"],
        "honorRetryAfter": True,
        "timeoutSeconds": 60,
        "maxConcurrency": 3,
        "ratePerSecond": 0.1,
    }
    plain, full = account.webhook(URL), account.webhook(URL, **settings)
    untouched = change(account, full, url=URL + "2")
    assert {name: untouched[name] for name in settings} == settings
    restored = change(account, full, **dict.fromkeys(settings))
    assert {name: restored[name] for name in settings} == {name: plain[name] for name in settings}
    assert change(account, full, retryDelays=[0.5, 60])["retryDelays"] == ["500ms", "1m"]
    change(account, full, retryDelays=[])
    assert account.call("GET", f"/v1/webhooks/{full['id']}")["retryDelays"] == []


REFUSED = [
    ("url", {"url": None}),
    ("url", {"url": 5}),
    ("url", {"url": "ftp://127.0.0.1/"}),
    ("url", {"url": "127.0.0.1/hook"}),
    ("url", {"url": "http://127.0.0.1/a b"}),
    ("url", {"url": "http://127.0.0.1/\0"}),
    ("url", {"url": URL + "x" * 2048}),
    ("url", {"url": "http://***@127.0.0.1/"}),
    ("url", {"url": "http://a:b@127.0.0.1/", "headers": {"authorization": "x"}}),
    ("evnets", {"evnets": ["a"]}),
    ("events", {"events": []}),
    ("events", {"events": "a"}),
    ("events", {"events": [""]}),
    ("events", {"events": [1]}),
    ("enabled", {"enabled": "false"}),
    ("activeFrom", {"activeFrom": "2030-01-02T03:04:05"}),
    ("activeFrom", {"activeFrom": "0001-01-01T00:00:00+01:00"}),
    ("description", {"description": "x" * 1001}),
    ("secret", {"secret": "not a whsec"}),
    ("secret", {"signature": "hmac", "secret": ""}),
    ("secret", {"signature": "ed25519", "secret": SECRET}),
    ("signature", {"signature": "rsa"}),
    ("signedContent", {"signedContent": "{body}"}),
    ("signedContent", {"signature": "hmac", "signedContent": "{timestamp}"}),
    ("signatureFormat", {"signature": "hmac", "signatureFormat": "{hex}\r\nHost: x"}),
    ("signatureHeader", {"signature": "hmac", "signatureHeader": "Content-Length"}),
    ("headers", {"headers": ["A: b"]}),
    ("headers", {"headers": {"A": "b\r\nC: d"}}),
    ("headers", {"headers": {"A: b": "c"}}),
    ("headers", {"headers": {"A": ""}}),
    ("headers", {"headers": {"A": 1}}),
    ("headers", {"headers": {"A": "***"}}),
    ("headers", {"headers": {"A": "b", "a": "c"}}),
    ("headers", {"headers": {"A": "b" * 8192}}),
    ("headers", {"headers": {f"H{i}": "b" for i in range(21)}}),
    ("headers", {"headers": {"Transfer-Encoding": "chunked"}}),
    ("headers", {"headers": {"HOST": "x"}}),
    ("headers", {"headers": {"Webhook-Signature": "x"}}),
    ("headers", {"headers": {"webhook-id": "x"}}),
    ("headers", {"signature": "hmac", "headers": {"x-webhook-signature": "x"}}),
    ("retryPolicy", {"retryPolicy": "never"}),
    ("retryDelays", {"retryDelays": ["1s"] * 21}),
    ("retryDelays", {"retryDelays": ["4d", "4d"]}),
    ("retryDelays", {"retryDelays": [1e300]}),
    ("retryDelays", {"retryDelays": [0]}),
    ("retryDelays", {"retryDelays": ["soon"]}),
    ("timeoutSeconds", {"timeoutSeconds": 61}),
    ("timeoutSeconds", {"timeoutSeconds": 1.5}),
    ("maxConcurrency", {"maxConcurrency": 0}),
    ("ratePerSecond", {"ratePerSecond": 0}),
]


def test_a_refusal_names_its_field_and_changes_nothing(account):
    webhook = account.webhook(URL)
    before = account.all_pages("/v1/webhooks")
    for field, fields in REFUSED:
        for method, path in ("POST", "/v1/webhooks"), ("PATCH", f"/v1/webhooks/{webhook['id']}"):
            response = account.request(method, path, json={"url": URL, **fields})
            assert response.status_code == 400, fields
            assert response.headers["content-type"] == "application/problem+json"
            assert response.json()["field"] == field, response.text
            assert response.json()["detail"].startswith(f"{field}: ")
    assert account.all_pages("/v1/webhooks") == before


def test_a_new_signature_header_cannot_land_on_a_stored_header(account):
    webhook = account.webhook(URL, signature="hmac", headers={"X-Mine": "1"})
    response = account.patch(f"/v1/webhooks/{webhook['id']}", json={"signatureHeader": "x-mine"})
    assert (response.status_code, response.json()["field"]) == (400, "headers")


def test_a_change_of_scheme_keeps_the_secret_only_if_it_can_serve(account):
    webhook = account.webhook(URL, secret=SECRET)
    assert "secret" not in change(account, webhook, signature="hmac")
    signed = change(account, webhook, signature="ed25519")
    assert signed["secret"] == signed["publicKey"] and signed["secret"].startswith("whpk_")
    assert change(account, webhook, signature="hmac")["secret"].startswith("whsec_")
    change(account, webhook, secret="any text")
    assert change(account, webhook, signature="standard")["secret"].startswith("whsec_")


def test_credentials_are_in_no_answer_row_or_log(api_fleet, account):
    body = {
        "url": "http://user:urlpassword@127.0.0.1:9/",
        "headers": {"X-Token": "headervalue"},
        "secret": SECRET,
    }
    created = account.call("POST", "/v1/webhooks", body, headers={"Idempotency-Key": "k"})
    assert (created["url"], created["headers"]) == ("http://***@127.0.0.1:9/", {"X-Token": "***"})

    tables = ("webhooks", "api_keys", "idempotent_answers")
    rows = [api_fleet.sql(f"SELECT * FROM hookfleet.{table}") for table in tables]
    seen = (
        repr(rows) + json.dumps(account.all_pages("/v1/webhooks")) + api_fleet.processes[0].stderr
    )
    for secret in "urlpassword", "headervalue", SECRET[6:-1], account.token:
        assert secret not in seen


def test_a_deleted_webhook_is_gone_but_its_history_is_not(api_fleet, account):
    path = f"/v1/webhooks/{account.webhook(URL)['id']}"
    delivery = account.call("POST", f"{path}/test", expect=201)
    account.call("DELETE", path, expect=204)
    kept = "SELECT secrets FROM hookfleet.webhooks WHERE id = %s"
    assert api_fleet.sql(kept, [delivery["webhookId"]]) == [{"secrets": b""}]
    for method in "GET", "PATCH", "DELETE":
        account.call(method, path, expect=404)
    account.call("POST", f"{path}/rotate-secret", expect=404)
    account.call("POST", f"{path}/test", expect=409)
    assert account.all_pages("/v1/webhooks") == []
    assert account.all_pages(f"{path}/deliveries") == [delivery]
    assert account.call("GET", f"{path}/deliveries/{delivery['id']}")["attempts"] == []
    assert account.call("GET", f"{path}/stats")["totals"]["pending"] == 1


def test_a_webhook_whose_secrets_are_damaged_can_still_be_listed_and_deleted(api_fleet, account):
    webhook = account.webhook(URL)
    api_fleet.sql("UPDATE hookfleet.webhooks SET secrets = 'x' WHERE id = %s", [webhook["id"]])
    assert [w["id"] for w in account.all_pages("/v1/webhooks", include="health")] == [webhook["id"]]
    account.call("PATCH", f"/v1/webhooks/{webhook['id']}", {"paused": True}, expect=500)
    account.call("DELETE", f"/v1/webhooks/{webhook['id']}", expect=204)
