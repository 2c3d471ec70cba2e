"""A reader of the feed gets each event once, or is told that it cannot."""

import os
import signal
import time

import psycopg
import pytest

from support import stays, wait_until
from support.history import URL, iso
from support.results import failure, logged

DAY = 86400
# Past 30 s, PostgreSQL ends the paused transaction and the other recorder takes its events over.
PAUSE = float(os.environ.get("HOOKFLEET_TEST_PAUSE", "1"))

HOLD_SLOW_EVENTS = """
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
CREATE TRIGGER hold AFTER INSERT ON hookfleet.events FOR EACH ROW
WHEN (NEW.event_id = 'slow') EXECUTE FUNCTION hold()
"""


class Reader:
    def __init__(self, account, **params):
        self.account, self.params, self.seen = account, params | {"limit": 2}, []

    def read(self):
        while True:
            page = self.account.call("GET", "/v1/feed", params=self.params)
            self.seen += [item["id"] for item in page["data"]]
            self.params = {"limit": 2, "cursor": page["nextCursor"]}
            if not page["hasMore"]:
                return self.seen

    def wait(self, count):
        wait_until(lambda: len(self.read()) >= count, lambda: f"{count} events, not {self.seen}")
        return self.seen


@pytest.fixture
def account(fleet):
    fleet.start("api")
    return fleet.account()


def owner(fleet, recorders, partition):
    def counts():
        return [each.metric("hookfleet_results_recorded_total") for each in recorders]

    before = counts()
    fleet.kafka.produce("results", [failure("probe")], partition=partition)
    wait_until(lambda: counts() != before, "a recorder to take the result")
    return recorders[counts()[0] == before[0]]


def test_with_two_recorders_one_of_them_paused_and_across_midnight(fleet, account):
    recorders = [fleet.start("recorder") for _ in range(2)]
    midnight = time.time() // DAY * DAY

    def record(partition, event_id, at):
        fleet.kafka.produce("results", [logged(account.id, event_id, at)], partition=partition)

    def is_in_log(event_id):
        return account.all_pages("/v1/events", eventId=event_id)

    wait_until(
        lambda: owner(fleet, recorders, 0) is not owner(fleet, recorders, 1), "a partition each"
    )
    paused = owner(fleet, recorders, 0)
    reader, recent = Reader(account), Reader(account, since=iso(midnight))
    record(0, "before", midnight - 2)
    record(1, "after", midnight + 2)
    assert sorted(reader.wait(2)) == ["after", "before"] and recent.wait(1) == ["after"]

    fleet.sql(HOLD_SLOW_EVENTS)
    waiting = (
        "SELECT 1 FROM pg_stat_activity"
        " WHERE datname = current_database() AND wait_event = 'advisory'"
    )
    with psycopg.connect(fleet.database_url) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(1)")
        record(0, "slow", midnight - 1)
        wait_until(lambda: fleet.sql(waiting), "a recorder to be in the middle of writing")
        paused.signal(signal.SIGSTOP)
    try:
        record(1, "quick", midnight + 3)
        wait_until(lambda: is_in_log("quick"), "the later write to commit first")
        assert not is_in_log("slow")
        stays(lambda: len(set(reader.read())) == len(reader.seen), "no repeat", PAUSE)
    finally:
        paused.signal(signal.SIGCONT)
    record(1, "hours late", midnight - 7200)
    record(1, "last", midnight + 4)
    assert sorted(reader.wait(6)[2:]) == ["hours late", "last", "quick", "slow"]
    assert recent.wait(3) == ["after", "quick", "last"]


def test_bodies_go_first_and_then_a_cursor_that_was_left_behind_is_gone(fleet, account):
    old = time.time() - 5 * DAY
    recorder = fleet.start("recorder")
    records = [logged(account.id, f"old {n}", old + n) for n in range(3)]
    fleet.kafka.produce("results", [b"".join([*records, logged(account.id, "new")])])
    caught_up = Reader(account)
    caught_up.wait(4)
    recorder.stop()
    # As if they had been recorded on their day.
    fleet.sql("UPDATE hookfleet.days SET kept_from = NULL")
    fleet.sql(
        """UPDATE hookfleet.events SET position = 1000 * hookfleet.unix_ms(hookfleet.id_time(id))
           WHERE event_id <> 'new'"""
    )
    behind = account.call("GET", "/v1/feed?limit=1")["nextCursor"]
    webhook = account.webhook(URL)["id"]
    path = f"/v1/webhooks/{webhook}"
    account.call("POST", f"{path}/replay", {"since": iso(1), "until": iso(old + 0.5)})
    (delivery,) = account.deliveries(webhook)
    fleet.sql(
        """UPDATE hookfleet.deliveries SET status = 'FAILED',
           body_id = (SELECT id FROM hookfleet.events WHERE event_id = 'old 0')"""
    )

    recorder = fleet.start("recorder", payload_retention="3d")
    recorder.wait_log("dropped the bodies")
    recorder.stop()
    page = account.call("GET", "/v1/feed", params={"cursor": behind})
    assert [item["payload"] for item in page["data"]] == [None, None, "{}"]
    account.call("POST", f"{path}/deliveries/{delivery['id']}/resend", expect=410)
    replayed = account.call("POST", f"{path}/replay", {"since": iso(1)})
    assert replayed == {"queued": 1, "withoutBody": 3, "nextCursor": None}

    fleet.start("recorder", retention="3d").wait_log("dropped the history")
    refusal = account.call("GET", "/v1/feed", params={"cursor": behind}, expect=410)
    assert "older than the retention" in refusal["detail"]
    assert len(caught_up.read()) == 4
    assert Reader(account).read() == Reader(account, since=iso(old)).read() == ["new"]
