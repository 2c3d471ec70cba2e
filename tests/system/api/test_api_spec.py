"""The API against proto/openapi.yaml, with requests that schemathesis makes from it."""

import subprocess
import sys
from pathlib import Path

from support.history import History
from tools.services import ROOT

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
    "unsupported_method",
)


def test_the_spec_is_served_without_a_token(api_fleet):
    served = api_fleet.client().get("/openapi.yaml")
    assert served.content == (ROOT / "proto/openapi.yaml").read_bytes()


def test_schemathesis_finds_no_5xx_and_no_answer_outside_the_spec(api_fleet, tmp_path):
    """No dispatcher runs in this fleet, so the URLs that it makes up are only stored."""
    history, admin = History(api_fleet), api_fleet.admin()
    account = history.account.id
    failed = history.add("FAILED", "evt_1", durations=[5])
    doomed = History(api_fleet, history.account)
    key = admin.call("POST", f"/v1/accounts/{account}/keys")["id"]
    token = admin.call("POST", "/v1/tokens", {"name": "a", "scopes": ["events:write"]})["id"]
    # With real ids, requests get past the 404s.
    (tmp_path / "schemathesis.toml").write_text(
        f"""
        [headers]
        Authorization = "Bearer {admin.token}"
        Hookfleet-Account = "{account}"
        [parameters]
        "header.Hookfleet-Account" = "{account}"
        accountId = "{account}"
        keyId = "{key}"
        tokenId = "{token}"
        webhookId = "{history.id}"
        deliveryId = "{failed}"
        # HTTP judges a precondition before the content, so 412 refuses a bad body too.
        [checks.negative_data_rejection]
        expected-statuses = [400, 401, 403, 404, 405, 406, 409, 412, 415, 422, 428, 429]
        # With a ce- header any bytes are a valid event, which a schema cannot say.
        [[operations]]
        include-operation-id = "createEvent"
        checks.negative_data_rejection.enabled = false
        [[operations]]
        include-operation-id = "putWebhook"
        parameters = {{ webhookId = "replaced" }}
        [[operations]]
        include-operation-id = "eraseAccount"
        parameters = {{ accountId = "{api_fleet.account().id}" }}
        [[operations]]
        include-operation-id = "deleteWebhook"
        parameters = {{ webhookId = "{doomed.id}" }}
        """
    )
    options = {
        "url": api_fleet.api_url,
        "seed": 1,
        "max-examples": 12,
        "phases": "examples,coverage,fuzzing",
        "checks": ",".join(CHECKS),
        "generation-database": "none",
    }
    command = [Path(sys.executable).with_name("schemathesis"), "run", ROOT / "proto/openapi.yaml"]
    done = subprocess.run(
        [*command, *(f"--{name}={value}" for name, value in options.items())],
        cwd=tmp_path,
        env={"NO_COLOR": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(history.deliveries()) > 10, "its requests did not reach the routes"
    print(done.stdout)
