"""`listen`, against requests that other code has signed."""

import base64
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from standardwebhooks import Webhook

from support import free_port, wait_until

SECRET = "whsec_" + base64.b64encode(b"a secret of 24 bytes....").decode()


@pytest.fixture(scope="module")
def fleet(make_module_fleet):
    return make_module_fleet(migrate=False)


def listen(fleet, *arguments):
    address = f"127.0.0.1:{free_port()}"
    process = fleet.start("listen", "--listen", address, *arguments, wait=False)
    process.wait_log("listening")
    return process, fleet.client(url=f"http://{address}")


def signed(body, event_id="evt_1", secret=SECRET, age=timedelta()):
    now = datetime.now(UTC) - age
    headers = {
        "webhook-id": event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(event_id, now, body),
    }
    return {"content": body, "headers": headers}


def test_only_a_fresh_and_right_signature_is_accepted(fleet, tmp_path):
    (tmp_path / "secret").write_text(f"\ufeff{SECRET}\r\n")
    process, client = listen(fleet, "--secret-file", tmp_path / "secret", "--json")
    requests = [
        signed('{"n": "ü"}'),
        signed("{}", secret="whsec_" + base64.b64encode(b"x" * 24).decode()),
        signed("{}", age=timedelta(hours=1)),
        {"content": b"\xff\x00"},
    ]
    assert [client.post("/in", **request).status_code for request in requests] == [
        200,
        401,
        401,
        401,
    ]
    lines = [json.loads(line) for line in process.stdout.splitlines()]
    assert [line["signature"] for line in lines] == ["verified", "wrong", "stale", "missing"]
    assert (lines[0]["id"], lines[0]["path"], lines[0]["body"]) == ("evt_1", "/in", '{"n": "ü"}')
    assert lines[3]["bodyBase64"] == "/wA="


def test_the_other_two_schemes(fleet):
    key, now = Ed25519PrivateKey.generate(), str(int(time.time()))
    public = "whpk_" + base64.b64encode(key.public_key().public_bytes_raw()).decode()
    signature = "v1a," + base64.b64encode(key.sign(f"e.{now}.body".encode())).decode()
    ed25519 = {"webhook-id": "e", "webhook-timestamp": now, "webhook-signature": signature}
    hex_digest = {"X-Sig": "sha256=" + hmac.digest(b"plain", b"body", "sha256").hex()}
    hmac_options = ["--signature=hmac", "--secret=plain", "--signed-content={body}"]
    hmac_options += ["--signature-format=sha256={hex}", "--signature-header=X-Sig"]

    for options, headers in (["--secret", public], ed25519), (hmac_options, hex_digest):
        _, client = listen(fleet, *options)
        assert client.post("/", content="body", headers=headers).status_code == 200
        assert client.post("/", content="forged", headers=headers).status_code == 401


def test_it_fails_each_event_as_often_as_told_and_prints_no_escapes(fleet):
    process, client = listen(fleet, "--secret", SECRET, "--fail", 503, "--times", 2)
    answers = [client.post("/", **signed("a\x1b[2J\nb\x9b", id)).status_code for id in "aabab"]
    assert answers == [503, 503, 503, 200, 503]
    assert "id a  signature verified  answered 200\n  a\\x1b[2J\n  b\\x9b\n" in process.stdout


def test_stalled_requests_wait_together_and_are_released_by_a_stop(fleet):
    _, brief = listen(fleet, "--stall", "300ms")
    assert brief.post("/").elapsed >= timedelta(milliseconds=299)

    process, client = listen(fleet, "--stall", "1h")
    with ThreadPoolExecutor(8) as pool:
        answers = [pool.submit(client.post, "/") for _ in range(8)]
        wait_until(lambda: process.stdout.count("stalling") == 8, "all eight to arrive")
        assert not any(answer.done() for answer in answers)
        process.stop()
        assert [answer.result().status_code for answer in answers] == [200] * 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fail", "200"], "--fail"),
        (["--stall", "5"], "--stall"),
        (["--times", "2"], "--times needs"),
        (["--signature", "hmac"], "needs --secret"),
        (["--secret", "whsec_!"], "secret"),
    ],
)
def test_a_bad_option_is_named(fleet, arguments, message):
    done = fleet.run("listen", *arguments, check=False)
    assert done.returncode == 2
    assert message in done.stderr
