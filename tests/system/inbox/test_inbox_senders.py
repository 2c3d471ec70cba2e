"""The presets, as the manual gives them, beside the senders' own packages."""

import base64
import hashlib
import hmac
import json
import time
from datetime import UTC, datetime
from urllib.parse import urlencode

import httpx
import pytest
import stripe
import svix.webhooks
from slack_sdk.signature import SignatureVerifier
from twilio.request_validator import RequestValidator

from support.inbox import RECORDING_HANDLER, Inbox
from support.manual import blocks

TEXT = "a secret taken verbatim"
LONG = "whsec_" + base64.b64encode(bytes(range(128))).decode()
ENV = {
    "STRIPE_ENDPOINT_SECRET": LONG,
    "SVIX_ENDPOINT_SECRET": LONG,
    "META_VERIFY_TOKEN": "let me in",
} | dict.fromkeys(
    [
        "GITHUB_WEBHOOK_SECRET",
        "GITLAB_SECRET_TOKEN",
        "SHOPIFY_CLIENT_SECRET",
        "SLACK_SIGNING_SECRET",
        "TWILIO_AUTH_TOKEN",
        "META_APP_SECRET",
    ],
    TEXT,
)
EXAMPLES = json.loads(blocks("docs/inbox-senders.md", "json")[0].text)
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
BODY = '{"id": "e1", "event_id": "e1", "type": "paid", "object": "paid", "note": "ö"}'.encode()


@pytest.fixture(scope="module")
def inbox(make_module_fleet):
    fleet = make_module_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    sources = {name: keys | {"handler": {"function": "record"}} for name, keys in EXAMPLES.items()}
    return Inbox(fleet, sources, env=ENV)


def by_hash(body):
    return "body:" + hashlib.sha256(body).hexdigest()


def as_stripe(body):
    return {
        "Stripe-Signature": stripe.WebhookSignature.generate_signature_header(body.decode(), LONG)
    }


def as_meta(body):
    return {"X-Hub-Signature-256": "sha256=" + hmac.digest(TEXT.encode(), body, "sha256").hex()}


def as_github(body, event_id="e1"):
    return as_meta(body) | {"X-GitHub-Delivery": event_id, "X-GitHub-Event": "paid"}


def as_gitlab(_):
    return {"X-Gitlab-Token": TEXT, "Idempotency-Key": "e1", "X-Gitlab-Event": "paid"}


def as_shopify(body):
    return {
        "X-Shopify-Hmac-Sha256": base64.b64encode(
            hmac.digest(TEXT.encode(), body, "sha256")
        ).decode(),
        "X-Shopify-Webhook-Id": "e1",
        "X-Shopify-Topic": "paid",
        "X-Shopify-Shop-Domain": "shop.example",
    }


def as_slack(body):
    now = str(int(time.time()))
    signature = SignatureVerifier(TEXT).generate_signature(timestamp=now, body=body)
    return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature}


def as_svix(body, prefix="svix"):
    now = datetime.now(UTC)
    return {
        f"{prefix}-id": "e1",
        f"{prefix}-timestamp": str(int(now.timestamp())),
        f"{prefix}-signature": svix.webhooks.Webhook(LONG).sign("e1", now, body.decode()),
    }


SIGNERS = {
    "stripe": as_stripe,
    "github": as_github,
    "gitlab": as_gitlab,
    "shopify": as_shopify,
    "slack": as_slack,
    "svix": as_svix,
    "meta": as_meta,
}


def handled(inbox, name):
    inbox.settle(name)
    return inbox.effects(name)


def test_the_manual_shows_every_preset(inbox):
    path = inbox.fleet.directory / "unknown.json"
    path.write_text('{"sources": {"s": {"preset": "?"}}}')
    message = inbox.fleet.run("inbox", "check", inbox_config=path, check=False).stderr
    assert f"must be one of {', '.join(EXAMPLES)}\n" in message
    assert set(EXAMPLES) == {*SIGNERS, "twilio"}


@pytest.mark.parametrize("name", SIGNERS)
def test_a_preset_takes_its_senders_request_once_and_no_altered_one(inbox, name):
    body = BODY.replace(b'"id"', b'"entry"') if name == "meta" else BODY
    headers = SIGNERS[name](body)
    if name == "gitlab":
        altered = body, headers | {"X-Gitlab-Token": TEXT[:-1]}
    else:
        altered = body.replace(b"e1", b"e2"), headers
    answers = [inbox.post(name, *each) for each in (altered, (body, {}), *[(body, headers)] * 2)]
    assert [answer.status_code for answer in answers] == [401, 401, 200, 200]
    (event,) = (each for each in handled(inbox, name) if each["raw"] == body)
    assert event["eventId"] == (by_hash(body) if name == "meta" else "e1")
    assert event["eventType"] == "paid"
    forwarded = {"x-shopify-shop-domain": "shop.example"} if name == "shopify" else {}
    assert event["headers"] == forwarded


def test_svix_is_taken_under_either_prefix_by_the_id_that_it_signed(inbox):
    assert inbox.post("svix", BODY, as_svix(BODY, "webhook") | {"svix-id": "x"}).status_code == 200
    assert inbox.post("svix", BODY, as_svix(BODY) | {"svix-id": "x"}).status_code == 401
    assert list(inbox.events("svix")) == ["e1"]


def test_github_may_send_a_form_and_a_large_body(inbox):
    payload = '{"zen": "a+b & ö"}'
    form = urlencode({"payload": payload}).encode()
    large = json.dumps({"pad": "x" * 3_000_000}).encode()
    assert inbox.post("github", form, as_github(form, "form") | FORM).status_code == 200
    assert inbox.post("github", large, as_github(large, "large")).status_code == 200
    bodies = {event["eventId"]: event["raw"] for event in handled(inbox, "github")}
    assert (bodies["form"], len(bodies["large"])) == (payload.encode(), len(large))
    limit = 25 * 2**20
    assert f"{limit} bytes" in inbox.post("github", bytes(limit + 1), {}).json()["detail"]


def test_slack_gets_its_challenge_once_verified_and_a_command_no_words(inbox):
    body = b'{"type":"url_verification","challenge":"c123"}'
    assert inbox.post("slack", body, as_slack(body)).text == "c123"
    assert inbox.post("slack", body, as_slack(b"{}")).status_code == 401
    command = b"command=%2Fdeploy&text=to+prod"
    answer = inbox.post("slack", command, as_slack(command) | FORM)
    assert (answer.status_code, answer.text) == (200, "")
    bodies = [json.loads(each["raw"]) for each in handled(inbox, "slack") if each["raw"] != BODY]
    assert bodies == [{"command": "/deploy", "text": "to prod"}]


def test_meta_gets_its_challenge_for_the_right_token(inbox):
    def ask(name, token):
        query = {"hub.mode": "subscribe", "hub.challenge": "1158", "hub.verify_token": token}
        return httpx.get(f"{inbox.url}/in/{name}", params=query)

    assert ask("meta", "let me in").text == "1158"
    assert ask("meta", "let me").status_code == 403
    assert ask("github", "let me in").status_code == 405
    assert inbox.metric("refusals_total", source="meta", reason="verify_token") == 1


def test_twilio_signs_its_url_with_the_fields_or_the_bodys_hash(inbox):
    validator, url = RequestValidator(TEXT), EXAMPLES["twilio"]["publicUrl"]

    def post(query, body, signature):
        return inbox.post("twilio" + query, body, FORM | {"X-Twilio-Signature": signature})

    fields = {"MessageSid": "SM1", "Body": "ö + 1", "Empty": ""}
    ways = {
        "queued": (url, "", None),
        "sent": (url.replace(".com", ".com:443"), "?team=a%20b", None),
        "read": (url, "", "HMAC_SHA256"),
    }
    for status, (signed_url, query, algorithm) in ways.items():
        sent = fields | {"MessageStatus": status}
        signature = validator.compute_signature(signed_url + query, sent, algorithm)
        form = urlencode(sent).encode()
        assert post(query, form, signature).text == "<Response/>"
        assert post(query, form + b"&To=1", signature).status_code == 401
        assert post("?other", form, signature).status_code == 401

    query = "?bodySHA256=" + validator.compute_hash(BODY.decode())
    signature = validator.compute_signature(url + query, {})
    assert validator.validate(url + query, BODY.decode(), signature)
    assert post(query, BODY, signature).status_code == 200
    assert post(query, b"{}", signature).status_code == 401

    events = {each["eventType"]: json.loads(each["raw"]) for each in handled(inbox, "twilio")}
    expected = {status: fields | {"MessageStatus": status} for status in ways}
    assert events == expected | {None: json.loads(BODY)}


def check(inbox, name, headers, *options, body=BODY, newline="\r\n", end=b""):
    lines = [f"POST /in/{name} HTTP/1.1", *(f"{key}: {value}" for key, value in headers.items())]
    path = inbox.fleet.directory / "captured.http"
    path.write_bytes((newline.join(lines) + newline * 2).encode() + body + end)
    arguments = "inbox", "check", "--request", path, *options
    done = inbox.fleet.run(*arguments, inbox_config=inbox.config, env=ENV, check=False)
    said = done.stdout + done.stderr
    assert not [secret for secret in (TEXT[:-1], LONG[6:30]) if secret in said]
    return done.returncode, said


@pytest.mark.parametrize(
    "saved",
    [{}, {"newline": "\n", "end": b"\n"}, {"end": b"\r\n"}],
    ids=["sent", "unix", "windows"],
)
def test_check_reads_a_request_however_it_was_saved(inbox, saved):
    said = "200: it verifies with secret 1, and holds 1 event.\nid e1, type paid, subject -\n"
    assert check(inbox, "stripe", as_stripe(BODY), **saved) == (0, said)


def test_check_says_why_a_request_does_not_verify(inbox):
    late = "--at", datetime.fromtimestamp(time.time() + 3600, UTC).isoformat()
    cases = [
        (("stripe", as_slack(BODY)), 1, "no header Stripe-Signature"),
        (("stripe", as_slack(BODY)), 1, "signed for the source slack"),
        (("stripe", {"Stripe-Signature": "t=1"}), 1, "holds no signature"),
        (("stripe", as_stripe(b"{}")), 1, f"the body's {len(BODY)} bytes"),
        (("stripe", as_stripe(BODY), *late), 1, "The signature is right, by secret 1"),
        (("gitlab", {"X-Gitlab-Token": TEXT[:-1]}), 1, "none of the source's secrets"),
        (("stripe", {"Content-Length": 5}), 2, "changed after it was sent"),
        (("other", as_stripe(BODY)), 2, "give --source"),
        (("other", as_stripe(BODY), "--source", "stripe"), 0, "it verifies"),
    ]
    for arguments, status, words in cases:
        returncode, said = check(inbox, *arguments)
        assert (returncode, words in said) == (status, True), said
