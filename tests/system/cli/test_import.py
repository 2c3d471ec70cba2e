"""`import` and `export`. Only `api` runs, so nothing is ever sent to these URLs."""

import base64
import csv
import io
import json
import secrets

import pytest

from support import wait_until

URL = "http://127.0.0.1:9/"
SECRET = "whsec_" + base64.b64encode(bytes(range(24))).decode()
NOTHING = {"created": 0, "changed": 0, "unchanged": 0, "deleted": 0}


@pytest.fixture
def name():
    return f"00{secrets.randbelow(10**12)}"


def run(fleet, *args, **options):
    return fleet.run(*args, api_url=fleet.api_url, **options)


def imported(fleet, text, *options):
    """What became of the webhooks, without the counts of zero."""
    report = json.loads(run(fleet, "import", "-", "--json", *options, stdin=text).stdout)
    return {what: count for what, count in report["webhooks"].items() if count}


def webhooks_of(fleet, account):
    return {w["uid"]: w for w in fleet.admin(account).all_pages("/v1/webhooks")}


SAVED = {
    "plain": 'account,uid,url,events,enabled,ratePerSecond\nID,01,URL,"a.*,b",false,0.5\n',
    "european": "\ufeffHooks, by plan\r\n\r\nACCOUNT;Uid;URL_;Events;Enabled;Rate per second;\r\n"
    ";;;;;;\r\nID;01;URL;a.*, b;FALSE;0,5;\r\n\r\n",
    "tabs": "description\taccount_id\tuid\turl\tevents\tenabled\trate-per-second\r"
    '\t="ID"\t01\tURL\t"a.*\nb"\tno\t.5',
    "lines": '\ufeff\n{"account": "ID", "uid": "01", "url": "URL", "events": ["a.*", "b"],'
    ' "enabled": "false", "ratePerSecond": 0.5}\r\n\r\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_is_read_as_people_save_it(api_fleet, name, form):
    text = SAVED[form].replace("URL_", "Url").replace("ID", name).replace("URL", URL)
    assert imported(api_fleet, text) == {"created": 1}
    expected = {"url": URL, "events": ["a.*", "b"], "enabled": False, "ratePerSecond": 0.5}
    assert webhooks_of(api_fleet, name)["01"].items() >= expected.items()
    assert imported(api_fleet, text) == {"unchanged": 1}


def test_notes_and_ignored_columns_are_passed_over(api_fleet, name):
    text = (
        "account,uid,url,accountName,Remarks,Event types\n"
        f'{name},a,{URL},Caf\u00e9,a 5" disk,x\n{name},b,{URL},Cafe\u0301,,y\n'
    )
    refused = run(api_fleet, "import", "-", stdin=text, check=False)
    assert "row 1, column Event types: is not one of" in refused.stderr
    assert imported(api_fleet, text, "--ignore", "event types") == {"created": 2}


def test_another_encoding_is_named_and_never_guessed(api_fleet, name, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(f"account,accountName\n{name},Müller\n", encoding="cp1252")
    assert "--encoding" in run(api_fleet, "import", path, check=False).stderr
    run(api_fleet, "import", path, "--encoding", "windows-1252")
    assert api_fleet.admin().call("GET", f"/v1/accounts/{name}")["name"] == "Müller"


def test_every_mistake_is_named_by_row_and_column_and_nothing_changes(api_fleet, name):
    rows = [
        "Our hooks",
        "account,uid,url,timeoutSeconds,paused,secret,evnets",
        *(f"{name},ok{n},{URL}" for n in range(120)),
        "",
        f"{name},bad,ftp://x,99,maybe,hunter2",
        f"{name},ok0,{URL}",
        f",orphan,{URL}",
        f'{name},thousand,{URL},"1,000",,,,extra',
        "120 rows,,,,,",
    ]
    done = run(api_fleet, "import", "-", stdin="\r\n".join(rows), check=False)
    assert done.returncode == 1
    *mistakes, last = done.stderr.splitlines()
    assert sorted(line.split(": ")[1] for line in mistakes) == [
        "row 124, column paused",
        "row 124, column secret",
        "row 124, column timeoutSeconds",
        "row 124, column url",
        "row 125, column uid",
        "row 126, column account",
        "row 127, column 8",
        "row 127, column timeoutSeconds",
        "row 128",
        "row 2, column evnets",
    ]
    assert "nothing was changed" in last
    assert "hunter2" not in done.stderr
    api_fleet.admin().call("GET", f"/v1/accounts/{name}", expect=404)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "there is no header"),
        ('account,url\na,"http://x\nb,http://y\n', "row 2: a quote is out of place"),
        ('{"account": "a"}\n{"account": "b", "url": \n', "line 2: the object"),
        ('{"account": "a"}\n\n{"account": "b", "events": "x;y"}', "line 3, field events"),
        ("account,accountName\na,One\na,Two\n", "row 3, column accountName: differs"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(api_fleet, text, words):
    done = run(api_fleet, "import", "-", stdin=text, check=False)
    assert (done.returncode, words in done.stderr) == (1, True), done.stderr


def test_an_import_changes_what_it_names_and_prunes_only_what_has_a_uid(api_fleet):
    account, other = api_fleet.account(), api_fleet.account()
    account.webhook(URL, uid="a", description="old", timeoutSeconds=3, signature="ed25519")
    account.webhook(URL, uid="gone")
    account.webhook(URL + "by-hand")
    other.webhook(URL, uid="gone")
    text = f"account,uid,url,description\n{account.id},a,{URL}2,\n{account.id},b,{URL},new\n"

    before = webhooks_of(api_fleet, account.id)
    dry = run(api_fleet, "import", "-", "--prune", "--dry-run", "--json", stdin=text)
    assert [
        (c["action"], c["webhook"], c["fields"]) for c in json.loads(dry.stdout)["changes"]
    ] == [
        ("change", "a", ["url", "description"]),
        ("create", "b", []),
        ("delete", "gone", []),
    ]
    assert webhooks_of(api_fleet, account.id) == before

    done = imported(api_fleet, text, "--prune", "--set", '{"enabled": false}')
    assert done == {"created": 1, "changed": 1, "deleted": 1}
    after = webhooks_of(api_fleet, account.id)
    assert {uid: w["enabled"] for uid, w in after.items()} == {"a": False, "b": False, None: True}
    assert (after["a"]["description"], after["a"]["timeoutSeconds"]) == (None, 3)
    assert after["a"]["publicKey"] == before["a"]["publicKey"]
    assert webhooks_of(api_fleet, other.id).keys() == {"gone"}


def test_a_row_without_a_uid_is_known_by_its_url(api_fleet, name):
    text = f"account,url,description\n{name},http://u:p@127.0.0.1:9/,"
    assert imported(api_fleet, text + "one") == {"created": 1}
    assert imported(api_fleet, text + "two") == {"changed": 1}
    assert webhooks_of(api_fleet, name)[None]["description"] == "two"


def test_a_secret_is_set_only_on_a_new_webhook_unless_asked(api_fleet, name):
    def text(secret):
        return f"account,uid,url,signature,secret\n{name},a,{URL},hmac,{secret}\n"

    def stored():
        rows = csv.DictReader(io.StringIO(run(api_fleet, "export", "--secrets").stdout))
        return [row["secret"] for row in rows if row["account"] == name]

    imported(api_fleet, text("first"))
    assert "--overwrite-secrets" in run(api_fleet, "import", "-", stdin=text("second")).stderr
    assert stored() == ["first"]
    assert imported(api_fleet, text("second"), "--overwrite-secrets") == {"changed": 1}
    assert stored() == ["second"]


def test_an_import_that_is_killed_is_finished_by_running_it_again(api_fleet, name, tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("account,uid,url\n" + "".join(f"{name},{n},{URL}\n" for n in range(400)))
    count = "SELECT count(*) FROM hookfleet.webhooks WHERE account_id = %s"
    process = api_fleet.start("import", path, wait=False, api_url=api_fleet.api_url)
    wait_until(lambda: api_fleet.sql(count, [name])[0]["count"], "the first batch")
    process.kill()
    done = imported(api_fleet, path.read_text())
    assert done["unchanged"] >= 100
    assert sum(done.values()) == api_fleet.sql(count, [name])[0]["count"] == 400
    api_fleet.sql("DELETE FROM hookfleet.webhooks WHERE account_id = %s", [name])


OAUTH = {"type": "oauth2", "tokenUrl": URL, "clientId": "me", "clientSecret": "hunter2"}
AWKWARD = ["=1+1", "+x", "-x", "@x", "\tx", "'=x", " =x", '="007"', 'a,"b"\r\nc', " ü ", ""]


@pytest.fixture(scope="module")
def full(make_module_fleet):
    fleet = make_module_fleet()
    fleet.start("api")
    admin = fleet.admin()
    admin.call("PUT", "/v1/accounts/007", {"name": "=cmd()", "metadata": {"n": 1.50}})
    admin.call("PUT", "/v1/accounts/-empty", {})
    for settings in [
        *({"uid": f"={n}", "description": text} for n, text in enumerate(AWKWARD)),
        {"uid": "lists", "events": ["a,b", "c;d", "[e"], "retryDelays": [], "ratePerSecond": 1.125},
        {"uid": "hmac", "signature": "hmac", "secret": "=hunter2", "headers": {"A": "hunter2"}},
        {
            "uid": "shaped",
            "filter": {"/n": {"gte": 1.5}},
            "template": "{{/data}}",
            "ordering": "key",
        },
        {"uid": "oauth", "auth": OAUTH, "disableAfter": "36h"},
        {"uid": "keys", "signature": "ed25519", "url": "http://u:hunter2@127.0.0.1:9/"},
        {
            "secret": SECRET,
            "headerPrefix": ["svix", "webhook"],
            "activeFrom": "2030-01-02T03:04:05Z",
        },
    ]:
        fleet.admin("007").call("POST", "/v1/webhooks", {"url": URL} | settings)
    return fleet


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_has_no_secret_and_imports_again_to_no_change(full, tmp_path, form):
    path, versions = tmp_path / f"all.{form}", "SELECT version FROM hookfleet.directory_version"
    run(full, "export", path, database_url=None, secret_key=None)
    text, before = path.read_bytes().decode(), full.sql(versions)
    assert not any(secret in text for secret in ("hunter2", "whsec_", "whsk_"))
    if form == "csv":
        cells = [cell for row in csv.reader(io.StringIO(text, newline="")) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(" ").startswith(tuple("=+-@\t\r"))]
    assert json.loads(run(full, "import", path, "--prune", "--json").stdout) == {
        "accounts": NOTHING | {"unchanged": 2},
        "webhooks": NOTHING | {"unchanged": len(AWKWARD) + 6},
    }
    assert full.sql(versions) == before


def test_an_export_with_secrets_fills_another_fleet_whatever_its_defaults(full, fleet, tmp_path):
    path, defaults = tmp_path / "all.csv", tmp_path / "defaults.json"
    run(full, "export", path, "--secrets")
    assert path.stat().st_mode & 0o077 == 0
    defaults.write_text('{"retryPolicy": "persistent"}')
    fleet.start("api", webhook_defaults=defaults)
    run(fleet, "import", path)
    copy, original = (
        sorted(run(f, "export", "--secrets").stdout.split("\n")) for f in (fleet, full)
    )
    assert copy == original

    text = f"account,uid,url,retryPolicy\nnew,a,{URL},\n"
    assert [imported(fleet, text) for _ in range(2)] == [{"created": 1}, {"unchanged": 1}]
    assert webhooks_of(fleet, "new")["a"]["retryPolicy"] == "persistent"
