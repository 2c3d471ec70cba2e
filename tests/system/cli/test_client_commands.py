"""`accounts`, `webhooks`, `deliveries` and `recover`."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Reply, free_port
from support.terminal import run_on_terminal

ESCAPES = "\x1b[2J\x07\x9b31m"
SHOWN = "\\x1b[2J\\x07\\x9b31m"


class Cli:
    """Calling it returns a command's JSON; text() and failure() give what a person sees."""

    def __init__(self, fleet, **settings):
        self.fleet, self.settings = fleet, {"api_url": fleet.api_url} | settings

    def __call__(self, *arguments, **settings):
        return json.loads(self.text(*arguments, "--json", **settings))

    def text(self, *arguments, **settings):
        return self.fleet.run(*arguments, **self.settings | settings).stdout

    def failure(self, *arguments, **settings):
        done = self.fleet.run(*arguments, check=False, **self.settings | settings)
        assert done.stdout == ""
        return done.returncode, done.stderr


@pytest.fixture
def account(shared_fleet):
    return shared_fleet.account()


@pytest.fixture
def cli(shared_fleet, account):
    """As a customer has it: with the account's key alone."""
    return Cli(shared_fleet, api_key=account.token, admin_token=None)


def test_an_account_and_its_keys(shared_fleet):
    cli, name = Cli(shared_fleet), "Zoë & Søn/1?#%"
    created = cli("accounts", "create", name, "--requests-per-minute", 50)
    assert cli("webhooks", "list", api_key=created["apiKey"])["data"] == []
    assert cli("webhooks", "list", account=name)["data"] == []
    cli("accounts", "update", name, "--requests-per-minute", 70)
    assert cli("accounts", "show", name)["requestsPerMinute"] == 70
    title, row = cli.text("accounts", "list", "--limit", 1).splitlines()
    assert row.startswith(name)
    assert row.index("70") == title.index("REQUESTS/MIN")

    second = cli("accounts", "add-key", name, "--description", "spare")
    cli("accounts", "revoke-key", name, second["id"])
    keys = cli("accounts", "keys", name)["data"]
    assert [key["description"] for key in keys if key["revokedAt"]] == ["spare"]
    assert "HTTP 401" in cli.failure("webhooks", "list", api_key=second["apiKey"])[1]

    link = cli.text("accounts", "link", name, "--read-only").strip()
    address, _, token = link.partition("#token=")
    assert address == f"{shared_fleet.api_url}/console/"
    assert shared_fleet.client(token).call("GET", "/v1/session")["readOnly"] is True


def test_every_option_of_a_webhook_reaches_the_api(cli, account, endpoint, tmp_path):
    (tmp_path / "secret").write_text("an imported secret\n")
    wanted = {
        "description": "first",
        "events": ["a.*", "b"],
        "enabled": True,
        "paused": True,
        "activeFrom": "2020-01-31T09:00:00.000Z",
        "signature": "hmac",
        "signedContent": "{body}",
        "signatureFormat": "sha256={hex}",
        "signatureHeader": "X-Sig",
        "timestampHeader": "X-Time",
        "retryPolicy": "brief",
        "retryDelays": ["1s", "2m"],
        "honorRetryAfter": True,
        "timeoutSeconds": 3,
        "maxConcurrency": 4,
        "ratePerSecond": 0.5,
    }
    options = ["--secret-file", tmp_path / "secret", "--headers", '{"X-Team": "a"}']
    for name, value in wanted.items():
        options.append("--" + re.sub("([A-Z])", r"-\1", name).lower())
        options.append(", ".join(value) if isinstance(value, list) else value)
    created = cli("webhooks", "create", endpoint.url("/"), *options)
    assert created["secret"] == "an imported secret"
    assert wanted.items() <= account.call("GET", f"/v1/webhooks/{created['id']}").items()

    cli("webhooks", "update", created["id"], "--paused", "false", "--events", "")
    shown = cli("webhooks", "show", created["id"])
    assert (shown["paused"], shown["events"], shown["description"]) == (False, None, "first")
    rotated = cli("webhooks", "rotate-secret", created["id"], "--overlap-seconds", 0)
    assert rotated["secret"] != created["secret"]

    test = cli("webhooks", "test", created["id"], "--type", "ping", "--data", '{"n": 1}')
    assert json.loads(account.wait_delivery(created)["payload"])["data"] == {"n": 1}
    assert test["event"] == "ping"
    assert endpoint.requests[0].headers["x-team"] == "a"
    cli("webhooks", "delete", created["id"])
    assert cli.text("webhooks", "list") == "None.\n"


def test_a_failure_is_found_read_and_resent(shared_fleet, cli, account, endpoint):
    route = endpoint.route(Reply(status=400, body=ESCAPES.encode()), 200)
    webhook = account.webhook(route.url)["id"]
    body = b"\xff\x00" + ESCAPES.encode()
    shared_fleet.emit(body, headers={"ce_id": "a&b=c", "ce_type": "t", "ce_accountid": account.id})
    failed = account.wait_delivery(webhook, "FAILED")["id"]

    filters = ["--status", "failed", "--since", "1h", "--event-id", "a&b=c", "--unresolved"]
    assert [d["id"] for d in cli("deliveries", "list", webhook, *filters)["data"]] == [failed]
    assert cli("deliveries", "list", webhook, "--until", "1h")["data"] == []
    shown = cli.text("deliveries", "show", webhook, failed)
    assert re.search(r"^reason +refused$", shown, re.MULTILINE)
    assert shown.count(SHOWN) == 2
    assert shown.replace("\n", "").isprintable()
    assert cli.text("deliveries", "show", webhook, failed, "--json").strip().isprintable()
    payload = ["deliveries", "show", webhook, failed, "--payload"]
    assert cli.text(*payload).encode(errors="surrogateescape") == body
    assert SHOWN in run_on_terminal(shared_fleet, *payload, **cli.settings)

    assert cli("deliveries", "resend", webhook, failed)["resendOf"] == failed
    delivered = account.wait_delivery(webhook)["id"]
    assert route.requests[1].body == body
    assert "HTTP 409" in cli.failure("deliveries", "resend", webhook, delivered)[1]
    trace = Cli(shared_fleet).text("deliveries", "trace", "a&b=c").splitlines()[1:]
    assert [line.split()[:3] for line in trace] == [
        [account.id, webhook, d] for d in (delivered, failed)
    ]


def test_recovery_after_an_outage(make_fleet, endpoint):
    fleet = make_fleet()
    fleet.start("serve")
    cli, accounts, counts = Cli(fleet), [fleet.account() for _ in range(4)], [230, 2, 3, 1]
    routes = [endpoint.route(400) for _ in accounts]
    webhooks = [a.webhook(route.url)["id"] for a, route in zip(accounts, routes, strict=True)]
    events = list(map(fleet.events, accounts, counts))
    for account, webhook, route, count in zip(accounts, webhooks, routes, counts, strict=True):
        account.wait_deliveries(webhook, "FAILED", count)
        route.script(200)
    accounts[3].call("PATCH", f"/v1/webhooks/{webhooks[3]}", {"enabled": False})

    for options, count in (([], 50), (["--limit", 120], 120), (["--all"], 230)):
        page = cli("deliveries", "list", webhooks[0], *options, account=accounts[0].id)
        assert len({delivery["id"] for delivery in page["data"]}) == count

    assert cli("recover", "--all", "--since", "2h", "--until", "1h")["queued"] == 0
    assert cli("recover", webhooks[1], "--since", "1h", api_key=accounts[1].token)["queued"] == 2
    shown = run_on_terminal(fleet, "recover", "--all", "--since", "1h", **cli.settings)
    assert "deliveries queued, at webhook 1 of 4" in shown
    assert re.search(rf"{webhooks[3]} +0 +.*disabled", shown)
    assert shown.endswith("Queued 233 deliveries.\r\n")
    assert cli("recover", "--all", "--since", "1h")["queued"] == 0
    for index in range(3):
        delivered = accounts[index].wait_deliveries(webhooks[index], "DELIVERED", counts[index])
        assert sorted(delivery["eventId"] for delivery in delivered) == sorted(events[index])


def test_recover_outlasts_the_limit_and_an_api_that_is_away(cli, endpoint):
    batch = Reply(status=202, body=b'{"queued": 7, "withoutBody": 2, "nextCursor": null}')
    limited = Reply(status=429, headers={"Retry-After": "1"})
    route = endpoint.route(limited, 503, batch, path="/v1/webhooks/w/recover")
    code, message = cli.failure("recover", "w", "--since", "1h", api_url=endpoint.url("/"))
    assert code == 1
    assert "2 could not be resent" in message
    assert "7 queued" in message
    first, second, third = route.requests
    assert second.time - first.time >= 1
    assert first.headers["idempotency-key"] == third.headers["idempotency-key"]


def test_mistakes_are_named(shared_fleet, cli, endpoint):
    operator = {"api_key": None, "admin_token": shared_fleet.settings["ADMIN_TOKEN"]}
    create = ["webhooks", "create", endpoint.url("/")]
    cases = [
        (["webhooks", "list"], {"api_key": None}, 2, "HOOKFLEET_API_KEY"),
        (["webhooks", "list"], operator, 2, "--account"),
        (["accounts", "list"], {}, 2, "HOOKFLEET_ADMIN_TOKEN"),
        (["webhooks", "list"], {"api_url": "localhost:8080"}, 2, "--api-url"),
        (["webhooks", "list"], {"api_url": f"http://127.0.0.1:{free_port()}"}, 1, "connect"),
        (["webhooks", "list"], {"api_url": endpoint.url("/")}, 1, "not hookfleet's"),
        (["webhooks", "show", "nothing"], {}, 1, "HTTP 404"),
        (["webhooks", "update", "w"], {}, 2, "what to change"),
        ([*create, "--paused", "maybe"], {}, 2, "--paused: must be true or false"),
        ([*create, "--timeout-seconds", "600"], {}, 1, "timeoutSeconds"),
        ([*create, "--headers", "X-A: b"], {}, 2, "--headers: must be a JSON object"),
        ([*create, "--events", "a", "--events", "b"], {}, 2, "more than one --events"),
        (["recover", "--since", "1h"], {}, 2, "either a webhook or --all"),
        (["recover", "--all"], {}, 2, "--since is required"),
        (["recover", "--all", "--since", "2026-01-31"], {}, 2, "with an offset"),
        (["dead", "replay", "--all", "0:1"], {}, 2, "unknown option --all"),
        (["dead", "replay", "--account", "acme"], {}, 2, "unknown option --account"),
    ]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda case: cli.failure(*case[0], **case[1]), cases))
    for (arguments, _, code, words), (seen_code, message) in zip(cases, outcomes, strict=True):
        assert (seen_code, words in message) == (code, True), (arguments, message)
        assert cli.settings["api_key"] not in message
