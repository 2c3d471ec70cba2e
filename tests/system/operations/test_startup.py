"""Settings, and starting before the servers are up."""

import re
import signal

import pytest

from support import Relay
from tools.services import ROOT

ROLES = ["producer", "dispatcher", "scheduler", "recorder", "api"]
HELP_ENTRY = re.compile(r"^  --[a-z-]+ \S+, HOOKFLEET_(\w+)(\[_FILE\])?\n +(.*)$", re.MULTILINE)


@pytest.fixture(scope="module")
def fleet(make_module_fleet):
    return make_module_fleet()


@pytest.fixture
def absent(fleet):
    """Settings that lead through two cut relays, and the relays."""
    url = fleet.settings["DATABASE_URL"]
    database_port = re.search(r":(\d+)/", url)[1]
    with (
        Relay(int(fleet.brokers.rpartition(":")[2])) as kafka,
        Relay(int(database_port)) as database,
    ):
        kafka.cut()
        database.cut()
        settings = {
            "kafka_brokers": f"127.0.0.1:{kafka.port}",
            "database_url": url.replace(f":{database_port}/", f":{database.port}/"),
        }
        yield settings, kafka, database


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KAFKA_BROKERS", None),
        ("DATABASE_URL", "postgresql://user:sesame@[/"),
        ("SECRET_KEY", "sesame"),
        ("ADMIN_TOKEN", None),
        ("RETRY_DELAYS", "10s,soon"),
        ("ALLOW_NETWORKS", "127.0.0.0/33"),
        ("CA_FILE", ROOT / "README.md"),
        ("PROXY", "user:sesame@127.0.0.1"),
        ("PROXY_RESOLVES", "true"),
        ("RETENTION", "30"),
    ],
)
def test_a_bad_setting_stops_start_up_and_is_named(fleet, name, value):
    done = fleet.run("serve", check=False, **{name: value})
    assert done.returncode == 2
    assert f"HOOKFLEET_{name}" in done.stderr
    assert "sesame" not in done.stderr


@pytest.mark.parametrize("name", ["LISTEN", "OPS_LISTEN"])
def test_a_port_in_use_is_named(fleet, endpoint, name):
    done = fleet.run("serve", check=False, **{name: f"127.0.0.1:{endpoint.port}"})
    assert done.returncode != 0
    assert f"HOOKFLEET_{name}" in done.stderr


def test_every_role_can_be_stopped_while_it_waits(fleet, absent):
    processes = [fleet.start(role, wait=False, **absent[0]) for role in ROLES]
    for process in processes:
        process.wait_log("waiting for", role=process.role)
        assert process.ops.get("/healthz").status_code == 200
        assert process.ops.get("/readyz").status_code == 503
    for process in processes:
        process.signal(signal.SIGTERM)
    assert {process.role: process.wait() for process in processes} == dict.fromkeys(ROLES, 0)


def test_servers_that_come_up_later_are_waited_for(fleet, absent, endpoint):
    settings, kafka, database = absent
    process = fleet.start("serve", wait=False, **settings)
    process.wait_log("waiting for PostgreSQL")
    database.restore()
    process.wait_log("waiting for Kafka")
    kafka.restore()
    process.wait_ready()
    process.wait_log("no longer waiting for Kafka")

    account = fleet.account()
    webhook = account.webhook(endpoint.url())
    fleet.event(account)
    account.wait_delivery(webhook)
    process.stop()
    assert len(process.logs()) == len(process.stderr.splitlines())  # every line is JSON


def test_the_manual_lists_the_settings_that_the_binary_has(fleet):
    commands = re.findall(r"^  (\S+(?: \S+)?)  ", fleet.run("--help").stdout, re.MULTILINE)
    helps = "".join(fleet.run(*command.split(), "--help").stdout for command in commands)
    entries = HELP_ENTRY.findall(helps)
    required = {name for name, _, text in entries if text.endswith("(required)")}
    built = {}
    for name, secret, text in entries:
        default = re.search(r"\(default: (.*)\)$", text)
        unset = "required" if name in required else ""
        built[name] = (f"`{default[1]}`" if default else unset, "yes" if secret else "")

    manual = (ROOT / "docs/settings.md").read_text()
    rows = re.findall(r"^\| `([A-Z_]+)` \|(.*?)\|(.*?)\|", manual, re.MULTILINE)
    assert "KAFKA_BROKERS" in built
    assert {name: (default.strip(), secret.strip()) for name, default, secret in rows} == built
