"""POST /in/{source}: who gets in, what is stored, and what is answered without PostgreSQL."""

import base64
import hashlib
import hmac
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import standardwebhooks
import stripe
import yaml
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support import wait_until
from support.inbox import RECORDING_HANDLER, SECRET, Inbox, signed, source
from tools.services import ROOT

OLD_SECRET = "whsec_" + base64.b64encode(b"a key that is on its way out....").decode()
TEXT_SECRET = "a secret taken verbatim"
PRIVATE_KEY = Ed25519PrivateKey.generate()
PUBLIC_KEY = "whpk_" + base64.b64encode(PRIVATE_KEY.public_key().public_bytes_raw()).decode()

SOURCES = {
    "standard": source(secrets=[SECRET, OLD_SECRET]),
    "ed25519": source(signature="ed25519", secrets=[PUBLIC_KEY]),
    "stripe": source(
        signature="hmac",
        secrets=[TEXT_SECRET],
        signatureHeader="Stripe-Signature",
        signatureFormat="t={timestamp},v1={hex}",
    ),
    "github": source(
        signature="hmac",
        secrets=[TEXT_SECRET],
        signatureHeader="X-Hub-Signature-256",
        signatureFormat="sha256={hex}",
        signedContent="{body}",
        idHeader="X-GitHub-Delivery",
        typeHeader="X-GitHub-Event",
    ),
    "any": source(),
    "odd": source(idPointer="/id"),
}


@pytest.fixture(scope="module")
def inbox(make_module_fleet):
    fleet = make_module_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    return Inbox(fleet, SOURCES)


def sign_standard(event_id, body, when, secret=SECRET):
    signature = standardwebhooks.Webhook(secret).sign(event_id, when, body.decode())
    return {
        "webhook-id": event_id,
        "webhook-timestamp": str(int(when.timestamp())),
        "webhook-signature": signature,
    }


def sign_ed25519(event_id, body, when):
    signature = PRIVATE_KEY.sign(f"{event_id}.{int(when.timestamp())}.".encode() + body)
    header = {"webhook-signature": "v1a," + base64.b64encode(signature).decode()}
    return sign_standard(event_id, body, when) | header


def sign_stripe(_, body, when):
    timestamp = int(when.timestamp())
    digest = hmac.new(TEXT_SECRET.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
    header = f"t={timestamp},v1={'0' * 64},v1={digest},v0=unused"
    assert stripe.WebhookSignature.verify_header(body.decode(), header, TEXT_SECRET, None)
    return {"Stripe-Signature": header}


def sign_github(event_id, body, _):
    digest = hmac.new(TEXT_SECRET.encode(), body, "sha256").hexdigest()
    return {
        "X-Hub-Signature-256": f"sha256={digest}",
        "X-GitHub-Delivery": event_id,
        "X-GitHub-Event": "order.paid",
    }


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("standard", sign_standard),
        ("ed25519", sign_ed25519),
        ("stripe", sign_stripe),
        ("github", sign_github),
    ],
)
def test_only_an_authentic_and_recent_webhook_is_stored(inbox, name, sign):
    def post(event_id, minutes=0, alter=lambda body: body):
        members = {} if name == "github" else {"id": event_id, "type": "order.paid"}
        body = json.dumps(members | {"subject": "ö-1"}, ensure_ascii=False, indent=1).encode()
        when = datetime.now(UTC) + timedelta(minutes=minutes)
        return inbox.post(name, alter(body), sign(event_id, body, when)).status_code, body

    status, body = post("now")
    assert (status, post("late", -4)[0], post("early", 4)[0]) == (200, 200, 200)
    assert post("altered", alter=lambda body: body + b" ")[0] == 401
    assert inbox.post(name, body, {}).status_code == 401
    stale = [] if name == "github" else [post("stale", -6)[0], post("future", 6)[0]]
    assert set(stale) <= {401}

    events = inbox.events(name)
    assert list(events) == ["now", "late", "early"]
    row = events["now"]
    assert (row["event_type"], row["subject_id"], row["raw"]) == ("order.paid", "ö-1", body)
    reasons = {"wrong_key": 1, "unsigned": 1, "clock_skew": len(stale)}
    for reason, count in reasons.items():
        assert inbox.metric("signature_failures_total", source=name, reason=reason) == count
    assert inbox.metric("answer_seconds_count", source=name) == 3


def test_any_of_the_secrets_serves(inbox):
    headers = sign_standard("rotated", b"{}", datetime.now(UTC), OLD_SECRET)
    assert inbox.post("standard", b"{}", headers).status_code == 200


def test_concurrent_duplicates_are_answered_200_and_stored_once(inbox):
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda n: inbox.send("any", f"twin{n % 4}", n=n), range(64)))
    inbox.settle("any")
    handled = [effect["eventId"] for effect in inbox.effects("any") if "twin" in effect["eventId"]]
    assert sorted(handled) == ["twin0", "twin1", "twin2", "twin3"]


def test_an_id_that_hookfleet_encoded_is_stored_as_it_was_emitted(inbox):
    for header in ("a%2Eb%20%C3%A9", "%41", "A", "100%"):
        inbox.send("any", header)
    assert {"a.b é", "%41", "A", "100%"} <= set(inbox.events("any"))


def test_bad_requests_get_a_clear_answer(inbox):
    assert inbox.post("nobody", b"{}", signed("x", b"{}")).status_code == 404
    assert httpx.get(f"{inbox.url}/").status_code == 404
    wrong_method = httpx.get(f"{inbox.url}/in/any")
    assert (wrong_method.status_code, wrong_method.headers["allow"]) == (405, "POST")

    largest = b'{"a":"' + b"x" * (2 * 1024 * 1024 - 8) + b'"}'
    inbox.send("any", "largest", largest)
    refusal = inbox.post("any", largest + b" ", signed("too-large", largest + b" "))
    assert refusal.status_code == 413
    assert "2097152 bytes" in refusal.json()["detail"]
    assert "too-large" not in inbox.events("any")


def test_no_authentic_body_makes_the_store_fail(inbox):
    usable = {
        b'\xef\xbb\xbf{"id":"marked"}\r\n': "marked",
        b'{"id":123456789012345678901234567890}': "123456789012345678901234567890",
        b'{"id":"cut","text":"\\ud83d","nul":"\\u0000","big":1e400}': "cut",
        b"[1]": "body:" + hashlib.sha256(b"[1]").hexdigest(),
        b'{"id":"deep","a":' + b"[" * 100_000 + b"]" * 100_000 + b"}": "deep",
        b"""{"id":"'); DROP TABLE t; --\\\\","subject":null}""": "'); DROP TABLE t; --\\",
    }
    dead = {
        b"": "empty",
        b"\x00\xff\xfe": "not UTF-8",
        b"a=1&b=2": "not valid JSON",
        b'{"id":"unfinished"': "not valid JSON",
        b'{"id":"a\\u0000b"}': "the id at /id",
        b'{"id":"\\ud800"}': "the id at /id",
        b'{"id":"' + b"x" * 10_000 + b'"}': "the id at /id",
        b'{"id":"s","subject":{}}': "the subject at /subject",
        b'{"id":"t","type":"\\n"}': "the type at /type",
    }
    for body in [*usable, *dead] * 2:
        inbox.send("odd", "unused", body)
    inbox.settle("odd")

    rows = {row["raw"]: row for row in inbox.events("odd").values()}
    assert len(inbox.events("odd")) == len(usable) + len(dead)
    assert {effect["raw"]: effect["eventId"] for effect in inbox.effects("odd")} == usable
    for body, reason in dead.items():
        assert rows[body]["dead_at"]
        assert reason in rows[body]["last_error"]
    wait_until(lambda: inbox.metric("dead", source="odd", queue="events") == len(dead), "the gauge")


def test_without_postgresql_it_answers_503_and_recovers_unaided(make_fleet):
    fleet = make_fleet(migrate=False)
    fleet.sql(RECORDING_HANDLER)
    relay = fleet.relay_database()
    relay.cut()
    inbox, leaving = (Inbox(fleet, {"shop": source()}, wait=False) for _ in range(2))

    def status(event_id):
        return inbox.post("shop", b"{}", signed(event_id, b"{}")).status_code

    for each in (inbox, leaving):
        each.process.wait_log("waiting for PostgreSQL")
    leaving.process.stop()
    assert status("before") == 503
    assert inbox.post("shop", b"{}", {}).status_code == 401
    relay.restore()
    inbox.process.wait_ready()
    assert status("first") == 200

    relay.cut()
    assert status("cut") == 503
    wait_until(lambda: inbox.process.ops.get("/readyz").status_code == 503, "it to be unready")
    relay.restore()
    assert status("second") == 200

    relay.freeze()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(status, ["frozen"] * 8)) == {503}
    relay.restore()
    assert status("frozen") == 200

    inbox.settle("shop")
    assert sorted(effect["eventId"] for effect in inbox.effects("shop")) == [
        "first",
        "frozen",
        "second",
    ]
    assert inbox.metric("answers_total", status="503") == 10
    relay.cut()
    inbox.process.stop()


def test_a_mistake_in_the_file_stops_it_with_the_place(inbox):
    path = inbox.fleet.directory / "mistaken.json"
    path.write_text(json.dumps({"sources": {"shop": source(secrets=["${SHOP_SECRET}"])}}))
    for command in (["inbox"], ["inbox", "check"]):
        done = inbox.fleet.run(*command, "--inbox-config", path, check=False)
        assert done.returncode == 2
        assert "sources.shop.secrets[0]: the environment variable SHOP_SECRET" in done.stderr
    done = inbox.fleet.run("inbox", "check", inbox_config=path, env={"SHOP_SECRET": SECRET + "\n"})
    assert done.stdout.splitlines()[1].split()[:3] == ["/in/shop", "webhook-id", "/type"]


def test_the_alerts_use_real_metrics(inbox):
    alerts = (ROOT / "charts/hookfleet/files/alerts/inbox.yaml").read_text()
    series = inbox.process.ops.get("/metrics").text
    (group,) = yaml.safe_load(alerts)["groups"]
    for rule in group["rules"]:
        ((name, label),) = re.findall(r"(hookfleet_\w+)(?:\{(.*?)\})?", rule["expr"])
        key, _, values = re.match(r'(?:(\w+)(=~|=)"(.*)")?', label).groups("")
        for value in values.split("|"):
            wanted = re.escape(f'{key}="{value}"' if key else "")
            assert re.search(rf"^{name}\{{.*{wanted}", series, re.MULTILINE)
