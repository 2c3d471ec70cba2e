"""examples/verify, and examples/emit when Kafka refuses. The manual has the emitters succeed."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from support import Client, free_port, wait_until
from support.inbox import SECRET
from support.manual import QUICK_JAVA, blocks
from support.waiting import TIMEOUT
from tools.services import DEV_DIR, ROOT

EMITTERS = [
    [sys.executable, "../emit.py"],
    ["go", "run", "."],
    ["java", "-cp", f"{DEV_DIR}/kafka-jars/*", "../Emit.java"],
    ["../emit.sh"],
]


def test_an_emitter_fails_unless_kafka_has_its_event(servers):
    def emit(command):
        return subprocess.run(
            [*command, servers["brokers"], "no such topic!", "demo"],
            cwd=ROOT / "examples/emit/go",
            env=os.environ | QUICK_JAVA,
            capture_output=True,
            text=True,
            timeout=3 * TIMEOUT,
        )

    with ThreadPoolExecutor() as pool:
        for done in pool.map(emit, EMITTERS):
            assert done.returncode == 1 and "evt_" not in done.stdout, done
            assert re.search("(invalid|unknown).topic", done.stderr, re.I), done


@pytest.fixture(params=[(sys.executable, "verify.py"), ("node", "verify.mjs")], ids=["py", "node"])
def verifier(request, tmp_path):
    """Gives its URL, and a function that reads what it has printed."""
    program, script = request.param
    address, output = f"127.0.0.1:{free_port()}", tmp_path / "output"
    command = [program, ROOT / "examples/verify" / script, address]
    with (
        open(output, "w") as stdout,
        subprocess.Popen(command, env=os.environ | {"WEBHOOK_SECRET": SECRET}, stdout=stdout) as it,
    ):
        try:
            wait_until(lambda: "listening" in output.read_text(), f"{script} to listen")
            yield f"http://{address}/", output.read_text
        finally:
            it.terminate()


def test_a_verifier_accepts_the_fleet_even_during_a_rotation(shared_fleet, verifier):
    url, output = verifier
    account = shared_fleet.account()
    plain, leaving = account.webhook(url, secret=SECRET), account.webhook(url, secret=SECRET)
    arriving, stranger = account.webhook(url), account.webhook(url)
    account.call("POST", f"/v1/webhooks/{leaving['id']}/rotate-secret", {})
    account.call("POST", f"/v1/webhooks/{arriving['id']}/rotate-secret", {"secret": SECRET})

    headers = {"ce_id": "é 1", "ce_type": "blob", "ce_accountid": account.id}
    shared_fleet.emit(b"\xff\x00 not UTF-8\r\n" * 20_000, headers=headers)
    for webhook in plain, leaving, arriving:
        assert account.wait_delivery(webhook, "DELIVERED")["attemptCount"] == 1
    assert account.wait_delivery(stranger, "FAILED")["attempts"][0]["httpStatus"] == 401
    assert output().count("%C3%A9%201") == 3


def test_the_manuals_python_verifies_a_body_that_is_not_json(shared_fleet, endpoint):
    (example,) = blocks("docs/receiving.md", "python")
    account, route = shared_fleet.account(), endpoint.route()
    account.webhook(route.url, secret=SECRET)
    headers = {"ce_id": "1", "ce_type": "blob", "ce_accountid": account.id}
    shared_fleet.emit(b"\xff neither JSON nor UTF-8", headers=headers)
    (request,) = route.wait()
    given = {"secret": SECRET, "headers": request.headers}
    exec(example.text, given | {"raw_body": request.body})
    with pytest.raises(WebhookVerificationError):
        exec(example.text, given | {"raw_body": request.body + b"!"})


def test_a_verifier_refuses_what_is_changed_stale_or_unsigned(verifier):
    def signed(age=0):
        at = int(time.time()) - age
        signature = Webhook(SECRET).sign("evt_1", datetime.fromtimestamp(at, UTC), "{}")
        return {"webhook-id": "evt_1", "webhook-timestamp": str(at), "webhook-signature": signature}

    with Client(verifier[0]) as client:

        def status(headers, body="{}"):
            return client.post("/", headers=headers, content=body).status_code

        assert status(signed(), "{ }") == 401
        for headers in (
            {},
            signed(age=400),
            signed(age=-400),
            signed() | {"webhook-id": "evt_2"},
            signed() | {"webhook-timestamp": "soon"},
            signed() | {"webhook-signature": "v1,"},
            signed() | {"webhook-signature": b"v1,\xe9"},
        ):
            assert status(headers) == 401, headers
        assert status(signed()) == status(signed(age=200)) == 204
