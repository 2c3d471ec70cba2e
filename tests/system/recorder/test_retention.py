"""Dropping old days, and the sweep that ends deliveries as lost."""

import psycopg
import pytest

from support import wait_until

ADD_DELIVERIES = """
WITH made AS (
    INSERT INTO hookfleet.deliveries
        (id, webhook_id, body_id, next_attempt_at, status, event_id, event_type)
    SELECT id, id, id, now() - %(due)s::interval, %(status)s, %(name)s, 'a'
    FROM generate_series(1, %(count)s) n, LATERAL (
        SELECT (left(hookfleet.id_floor(now() - %(age)s::interval)::text, 14)
                || right(gen_random_uuid()::text, 22))::uuid AS id WHERE n > 0) ids
    RETURNING id),
bodies AS (INSERT INTO hookfleet.bodies SELECT id, 'text/plain', 'body' FROM made)
INSERT INTO hookfleet.attempts SELECT id, now(), 1, 5 FROM made
"""

KEEP_RECORDERS_OFF_PROGRESS = """
CREATE FUNCTION ignore() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER ignore BEFORE INSERT OR DELETE ON hookfleet.history_progress FOR EACH ROW
WHEN (starts_with(current_setting('application_name'), 'hookfleet')) EXECUTE FUNCTION ignore()
"""


@pytest.fixture
def fleet(make_fleet):
    fleet = make_fleet(retry_delays="1s", log_level="debug")
    fleet.sql(KEEP_RECORDERS_OFF_PROGRESS)
    return fleet


def add(fleet, name, status, age, due=None, count=1):
    """Adds deliveries that were made `age` ago, and whose next attempt was due `due` ago."""
    fleet.sql("SELECT hookfleet.open_day(now() - %s::interval)", [age])
    values = {"name": name, "status": status, "age": age, "due": due, "count": count}
    fleet.sql(ADD_DELIVERIES, values)


def history_is_complete_until(fleet, ago):
    """Stands for the partition of the results topic that trails most."""
    fleet.sql("DELETE FROM hookfleet.history_progress")
    fleet.sql("INSERT INTO hookfleet.history_progress VALUES (99, now() - %s::interval)", [ago])


def states(fleet):
    rows = fleet.sql("SELECT DISTINCT event_id, status, reason FROM hookfleet.delivery_history")
    return sorted(" ".join(filter(None, row.values())) for row in rows)


def make_a_pass(fleet, recorders=1, tries=3, **settings):
    processes = [fleet.start("recorder", wait=False, **settings) for _ in range(recorders)]
    for process in processes:
        process.wait_log("retention has made a pass")
    for process in processes:
        process.stop()
    # A drop gives way if its lock does not come at once.
    if any(process.logs("stays until the next pass") for process in processes) and tries > 1:
        return processes + make_a_pass(fleet, recorders, tries - 1, **settings)
    return processes


def test_whole_days_past_retention_go_unless_they_hold_a_pending_delivery(fleet):
    add(fleet, "inside", "DELIVERED", "3 days")
    add(fleet, "outside", "DELIVERED", "4 days")
    add(fleet, "alive", "PENDING", "5 days")
    add(fleet, "beside it", "FAILED", "5 days")
    add(fleet, "far outside", "SKIPPED", "400 days")
    processes = make_a_pass(fleet, recorders=3, retention="3d")
    assert states(fleet) == ["alive PENDING", "beside it FAILED", "inside DELIVERED"]
    assert sum(len(process.logs("dropped the history")) for process in processes) == 2
    for table in "bodies", "attempts":
        assert fleet.sql(f"SELECT count(*) FROM hookfleet.{table}") == [{"count": 3}]
    assert fleet.sql("SELECT hookfleet.open_day(now() - interval '4 days') AS o") == [{"o": False}]

    fleet.sql("UPDATE hookfleet.deliveries SET status = 'DELIVERED'")
    make_a_pass(fleet, retention="3d")
    assert states(fleet) == ["inside DELIVERED"]


def test_only_what_has_been_silent_too_long_in_a_complete_history_is_lost(fleet):
    add(fleet, "never tried", "PENDING", "10 days 1 hour", count=5001)
    add(fleet, "overdue", "PENDING", "20 days", due="10 days 1 hour")
    add(fleet, "long schedule", "PENDING", "16 days", due="9 days 23 hours")
    add(fleet, "young", "PENDING", "9 days 23 hours")
    add(fleet, "done", "DELIVERED", "20 days")
    before = states(fleet)

    history_is_complete_until(fleet, "2 hours")
    make_a_pass(fleet)
    assert states(fleet) == before

    history_is_complete_until(fleet, "1 second")
    make_a_pass(fleet, recorders=2)
    assert states(fleet) == [
        "done DELIVERED",
        "long schedule PENDING",
        "never tried FAILED lost",
        "overdue FAILED lost",
        "young PENDING",
    ]


def test_a_day_waits_for_a_reader_and_sees_what_a_writer_commits_meanwhile(fleet):
    add(fleet, "old", "DELIVERED", "3 days")
    waiting = """SELECT 1 FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event_type = 'Lock'"""
    with psycopg.connect(fleet.database_url) as other:
        other.execute("SELECT count(*) FROM hookfleet.delivery_history")
        recorder = fleet.start("recorder", retention="1s")
        recorder.wait_log("stays until the next pass")
        other.execute("UPDATE hookfleet.deliveries SET status = 'PENDING'")
        wait_until(lambda: fleet.sql(waiting), "the drop to wait for its lock")
    passes = len(recorder.logs("made a pass"))
    wait_until(lambda: len(recorder.logs("made a pass")) > passes, "the pass to end")
    assert states(fleet) == ["old PENDING"]

    fleet.sql("UPDATE hookfleet.deliveries SET status = 'FAILED'")
    recorder.wait_log("dropped the history")
    assert states(fleet) == []


def test_a_day_stays_while_history_trails_and_as_much_longer_as_it_was_recorded_late(fleet):
    add(fleet, "on time", "FAILED", "5 days")
    add(fleet, "recorded late", "FAILED", "6 days")
    history_is_complete_until(fleet, "4 days")
    make_a_pass(fleet, retention="3d")
    assert states(fleet) == ["on time FAILED", "recorded late FAILED"]

    note = "SELECT hookfleet.keep_day(now() - %s::interval, false, %s::interval)"
    fleet.sql(note, ["5 days", "1 second"])
    fleet.sql(note, ["6 days", "4 days"])
    history_is_complete_until(fleet, "1 second")
    make_a_pass(fleet, retention="3d")
    assert states(fleet) == ["recorded late FAILED"]
    make_a_pass(fleet, retention="20h")
    assert states(fleet) == []
