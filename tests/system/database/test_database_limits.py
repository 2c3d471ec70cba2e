"""What the database's locks and defaults may do to a fleet."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support import Postgres, wait_until
from support.inbox import RECORDING_HANDLER, Inbox, signed, source

ACTIVITY = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def waiting(fleet, condition="wait_event_type = 'Lock'"):
    """The statements that wait, each told from any other."""
    rows = fleet.sql(f"SELECT pid, query_start {ACTIVITY} AND {condition}")
    return {tuple(row.values()) for row in rows}


def post(inbox, event_id):
    return inbox.post("shop", b"{}", signed(event_id, b"{}"))


def test_a_statement_that_is_given_up_ends_on_the_server(fleet):
    fleet.sql(RECORDING_HANDLER)
    serve, inbox = fleet.start("serve"), Inbox(fleet, {"shop": source()})
    account = fleet.account()
    tables = "hookfleet.accounts, hookfleet.directory_version, hookfleet.outbox"
    with psycopg.connect(fleet.database_url) as holder, ThreadPoolExecutor() as pool:
        holder.execute(f"LOCK {tables}")
        answers = [pool.submit(account.get, "/v1/webhooks"), pool.submit(post, inbox, "a")]
        assert answers.pop().result().status_code == 200
        holder.execute("LOCK inbox.webhook_events")
        answers.append(pool.submit(post, inbox, "b"))
        storing = "wait_event_type = 'Lock' AND query LIKE '%store_events%'"
        wait_until(lambda: waiting(fleet, storing), "the inbox to wait")
        brief = "wait_event_type = 'Lock' AND query ~ 'store_events|hookfleet[.]'"
        first = wait_until(lambda: len(found := waiting(fleet, brief)) >= 5 and found, "waiters")
        assert [answer.result().status_code for answer in answers] == [503, 503]
        wait_until(lambda: not first & waiting(fleet), "the first statements to end", 20)
    serve.wait_ready()
    assert account.get("/v1/webhooks").status_code == post(inbox, "b").status_code == 200


@pytest.fixture
def private(tmp_path):
    with Postgres(tmp_path) as server:
        yield server


def test_commits_that_wait_for_a_standby_do_not_pile_up(private, make_fleet):
    fleet = make_fleet(postgres_url=private.url(), migrate=False)
    fleet.sql(RECORDING_HANDLER)
    inbox = Inbox(fleet, {"shop": source()})

    def wait_for_standbys(names):
        fleet.sql(f"ALTER SYSTEM SET synchronous_standby_names = '{names}'")
        fleet.sql("SELECT pg_reload_conf()")

    wait_for_standbys("absent")
    try:
        ids = map(str, range(1000))
        wait_until(lambda: post(inbox, next(ids)).status_code == 503, "a commit to wait")
        assert [post(inbox, next(ids)).status_code for _ in range(3)] == [503] * 3
        storing = "wait_event = 'SyncRep' AND query_start < now() - interval '5 s'"
        assert len(waiting(fleet, storing)) == len(waiting(fleet, "wait_event = 'SyncRep'")) == 1
    finally:
        wait_for_standbys("")
    wait_until(lambda: post(inbox, "after").status_code == 200, "commits to flow again")


def test_a_migration_does_not_queue_for_a_table(make_fleet):
    fleet = make_fleet()
    with psycopg.connect(fleet.database_url) as holder:
        holder.execute("LOCK hookfleet.migrations")
        migrate = fleet.start("migrate", "--no-topics", wait=False)
        migrate.wait_log("lock timeout")
        migrate.kill()


def test_the_databases_own_defaults_change_nothing(make_fleet, endpoint):
    fleet = make_fleet(migrate=False)
    for setting in [
        "default_transaction_isolation = 'repeatable read'",
        "timezone = 'Pacific/Kiritimati'",
        "datestyle = 'German'",
        "intervalstyle = 'sql_standard'",
        "bytea_output = 'escape'",
        "search_path = ''",
    ]:
        fleet.sql(f"ALTER DATABASE {fleet.prefix} SET {setting}")
    fleet.run("migrate")
    fleet.sql("SET search_path = public;" + RECORDING_HANDLER.replace("INTO ", "INTO public."))
    fleet.start("serve")
    account = fleet.account()
    webhook = account.webhook(endpoint.route().url)
    inbox = Inbox(fleet, {"shop": source(handler={"function": "public.record"})})
    replica = Inbox(fleet, {"shop": source(handler={"function": "public.record"})})

    with ThreadPoolExecutor(8) as pool:
        reads = pool.map(lambda _: account.get("/v1/webhooks"), range(200))
        assert {answer.status_code for answer in reads} == {200}
        repeats = pool.map(lambda n: post([inbox, replica][n % 2], str(n // 2)), range(200))
        assert {answer.status_code for answer in repeats} == {200}
    event = fleet.event(account, note="€\\")
    delivery = account.wait_delivery(webhook)
    assert (delivery["eventId"], json.loads(delivery["payload"])["note"]) == (event, "€\\")


def test_a_database_that_cannot_hold_every_id_is_refused(make_fleet):
    fleet = make_fleet(migrate=False)
    latin = f"{fleet.prefix}_latin"
    fleet.sql(f"CREATE DATABASE {latin} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    try:
        url = fleet.settings["DATABASE_URL"].replace(fleet.prefix, latin)
        refused = fleet.run("migrate", "--no-topics", database_url=url, check=False)
    finally:
        fleet.sql(f"DROP DATABASE {latin} WITH (FORCE)")
    assert refused.returncode == 1
    assert "encoding is LATIN1, and hookfleet needs UTF8" in refused.stderr


def test_each_connection_names_its_role_and_version(make_fleet):
    fleet = make_fleet(pooler_port=None)
    fleet.sql(RECORDING_HANDLER)
    fleet.start("serve")
    Inbox(fleet, {"shop": source()})
    fleet.account()
    fleet.start("status", "--watch", wait=False)
    version = fleet.run("--version").stdout.split()[1]
    roles = ["api", "dispatcher", "inbox", "producer", "recorder", "status"]

    def names():
        rows = fleet.sql(f"SELECT application_name {ACTIVITY} AND application_name <> ''")
        return {row["application_name"] for row in rows}

    expected = {f"hookfleet {version} {role}" for role in roles}
    wait_until(lambda: names() == expected, lambda: f"{expected}, not {names()}", 20)
