"""How `auth` and `tls` are checked, stored and shown."""

import base64
import json
import secrets
from datetime import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from support.oauth import CLIENT_SECRET, TokenServer

URL = "https://127.0.0.1:9/hook"
AUTH = {
    "type": "oauth2",
    "tokenUrl": "https://127.0.0.1:9/token",
    "clientId": "me",
    "clientSecret": "the client's secret",
}


@pytest.fixture
def account(api_fleet):
    return api_fleet.account()


def test_secrets_are_sealed_and_masked_and_the_expiry_is_shown(api_fleet, account, authority):
    tls = authority.client("Ada") | {"ca": authority.ca_file.read_text()}
    webhook = account.webhook(URL, auth=AUTH, tls=tls)
    assert webhook["auth"] == AUTH | {"clientSecret": "***", "scope": None, "audience": None}
    assert webhook["tls"].items() >= (tls | {"key": "***", "subject": "CN=Ada"}).items()
    for member, pem in ("expiresAt", tls["certificate"]), ("caExpiresAt", tls["ca"]):
        end = x509.load_pem_x509_certificate(pem.encode()).not_valid_after_utc
        assert datetime.fromisoformat(webhook["tls"][member]) == end

    def row():
        return api_fleet.sql("SELECT * FROM hookfleet.webhooks WHERE id = %s", [webhook["id"]])[0]

    assert "secret" not in str([*row().values()])
    assert "PRIVATE" not in str(row())
    account.call("DELETE", f"/v1/webhooks/{webhook['id']}")
    assert row()["credentials"] == b""


def test_pem_is_taken_as_people_save_it(account, authority):
    ada, root = authority.client("Ada"), authority.ca_file.read_text()
    for tls in [
        {"certificate": ada["key"] + ada["certificate"] + root},
        {"certificate": root + "Bag Attributes\n" + ada["certificate"], "key": ada["key"].strip()},
        {
            "certificate": "\ufeff" + (ada["certificate"] + root).replace("\n", "\r\n"),
            "key": "\ufeff" + ada["key"].replace("\n", "\r\n"),
            "ca": "",
        },
    ]:
        shown = account.webhook(URL, tls=tls)["tls"]
        assert (shown["certificate"], shown["key"]) == (ada["certificate"] + root, "***")
    assert account.webhook(URL, tls={"ca": ada["key"] + root})["tls"]["ca"] == root


def test_what_cannot_work_is_refused_with_its_cause(account, authority):
    ada = authority.client("Ada")
    locked = serialization.load_pem_private_key(ada["key"].encode(), None).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"word"),
    )
    for members, words in [
        ({"tls": ada | {"key": authority.client("Bob")["key"]}}, "key does not match"),
        ({"tls": ada | {"key": locked.decode()}}, "key has a passphrase"),
        ({"tls": ada | {"key": ada["key"][:100]}}, "key holds no whole private key"),
        ({"tls": ada | {"key": "***"}}, "no stored value"),
        ({"tls": {"key": ada["key"]}}, "key needs its certificate"),
        ({"tls": {"certificate": ada["certificate"]}}, "certificate needs its key"),
        ({"tls": {"ca": ada["certificate"].replace("\n", "\\n")}}, "ca holds no PEM certificate"),
        ({"tls": {"ca": ada["certificate"] + ada["certificate"][:200]}}, "in certificate 2"),
        ({"tls": authority.client("Old", expired=True)}, "certificate expired at "),
        ({"tls": {"cert": "x"}}, "it takes certificate, key, ca"),
        ({"tls": ada, "url": "http://127.0.0.1:9/"}, "https"),
        ({"auth": AUTH | {"type": "basic"}}, "type must be oauth2"),
        ({"auth": AUTH | {"clientId": None}}, "clientId is required"),
        ({"auth": AUTH | {"scope": ["a"]}}, "scope must be a string"),
        ({"auth": AUTH | {"tokenUrl": "file:///token"}}, "tokenUrl "),
        ({"auth": AUTH | {"tokenUrl": "https://a:b@127.0.0.1:9/"}}, "no credentials"),
        ({"auth": AUTH, "headers": {"authorization": "x"}}, "Authorization"),
        ({"auth": AUTH, "url": "https://a:b@127.0.0.1:9/"}, "Authorization"),
    ]:
        problem = account.call("POST", "/v1/webhooks", {"url": URL, **members}, expect=400)
        assert (problem["field"], words in problem["detail"]) == (next(iter(members)), True), (
            problem
        )


def test_a_stored_secret_does_not_follow_a_changed_host(account, authority):
    tls, elsewhere = authority.client("Ada"), "https://127.0.0.2:9/"
    webhook = account.webhook(URL, auth=AUTH, tls=tls)
    path, masked = (
        f"/v1/webhooks/{webhook['id']}",
        {name: webhook[name] for name in ("auth", "tls")},
    )
    assert account.call("PATCH", path, {"url": f"{URL}/2", **masked}).items() >= masked.items()
    for changes, field in [
        ({"url": elsewhere}, "auth"),
        ({"url": elsewhere, **masked}, "auth"),
        ({"url": elsewhere, "auth": AUTH}, "tls"),
        ({"url": elsewhere, "auth": None, "tls": masked["tls"]}, "tls"),
        ({"auth": masked["auth"] | {"tokenUrl": elsewhere}}, "auth"),
        ({"auth": AUTH | {"tokenUrl": elsewhere}}, "tls"),
    ]:
        assert account.call("PATCH", path, changes, expect=400)["field"] == field
    account.call("PATCH", path, {"url": elsewhere, "auth": AUTH, "tls": tls})
    assert account.call("PATCH", path, {"url": URL, "auth": None, "tls": None})["tls"] is None


def test_the_commands_take_files_and_rekey_covers_the_secrets(
    make_fleet, tls_endpoint, authority, tmp_path
):
    old, new = (base64.b64encode(secrets.token_bytes(32)).decode() for _ in range(2))
    fleet, endpoint = make_fleet(secret_key=old), tls_endpoint()
    api, account, server = fleet.start("api"), fleet.account(), TokenServer(endpoint.route())
    route = endpoint.route(server.guard)
    files = {f"tls-{name}": pem for name, pem in authority.client("Ada").items()}
    files |= {"tls-ca": authority.ca_file.read_text(), "auth": json.dumps(server.auth())}
    options = [f"--{name}-file={tmp_path / name}" for name in files]
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    made = fleet.run("webhooks", "create", route.url, *options, api_url=api.url, account=account.id)
    assert "CN=Ada" in made.stdout
    api.stop()

    fleet.run("rekey", secret_key=f"{new},{old}")
    process = fleet.start("serve", secret_key=new, log_level="debug")
    fleet.event(account)
    assert route.wait()[0].headers["authorization"] == f"Bearer {server.tokens[0]}"
    assert CLIENT_SECRET not in made.stdout + api.stderr + process.stderr


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_every_option_survives_an_export_and_an_import(fleet, authority, form):
    def run(*words, stdin=None):
        return fleet.run(*words, api_url=fleet.api_url, stdin=stdin).stdout

    def imported(text):
        counts = json.loads(run("import", "-", "--json", stdin=text))["webhooks"]
        return [what for what, count in counts.items() if count]

    fleet.start("api")
    options = {"filter": {"/n": 10**30}, "template": "Paid: {{/n}}", "disableAfter": "3d"}
    options |= {"auth": AUTH, "tls": authority.client("Ada")}
    made = fleet.account("acct.1").webhook(URL, uid="a", **options)
    assert imported(run("export", "--format", form)) == ["unchanged"]

    whole = run("export", "--format", form, "--secrets").replace("acct.1", "acct.2")
    assert imported(whole) == ["created"]
    copy = fleet.admin("acct.2").call("GET", "/v1/webhooks/a")
    assert [copy[name] for name in options] == [made[name] for name in options]
    assert imported(whole.replace(str(10**30), str(10**30 + 1))) == ["changed"]
