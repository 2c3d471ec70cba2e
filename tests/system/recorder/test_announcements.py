"""In a heavy load, new deliveries get their rows late, and none is lost by that."""

import time

from support import stays, wait_until
from support.history import URL, id_at
from support.results import DELIVERED, PENDING, news

HOLD = """
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER hold BEFORE DELETE ON hookfleet.announcements FOR EACH ROW EXECUTE FUNCTION hold()
"""


def test_announcements_hold_history_back_outlive_their_recorder_and_undo_nothing(fleet):
    def record(ids, status):
        fleet.kafka.produce("results", [b"".join(news(each, status) for each in ids)])

    def statuses():
        query = "SELECT status::text, count(*) FROM hookfleet.deliveries GROUP BY 1"
        return {row["status"]: row["count"] for row in fleet.sql(query)}

    def is_complete():
        query = "SELECT min(as_of) > to_timestamp(%s) AS is FROM hookfleet.history_progress"
        return fleet.sql(query, [announced])[0]["is"]

    fleet.sql(HOLD)
    recorder = fleet.start("recorder")
    ids = [id_at(time.time()) for _ in range(600)]
    record(ids, PENDING)
    announced = time.time() + 0.001
    wait_until(lambda: fleet.sql("SELECT id FROM hookfleet.announcements"), "the announcements")
    record(ids[:400], DELIVERED)
    wait_until(lambda: statuses() == {"DELIVERED": 400}, "the outcomes")
    stays(lambda: not is_complete(), "history to count as incomplete", 2.5)

    recorder.stop()
    fleet.sql("DROP TRIGGER hold ON hookfleet.announcements")
    fleet.start("recorder", wait=False)
    wait_until(is_complete, "history to be complete")
    assert statuses() == {"DELIVERED": 400, "PENDING": 200}


def test_a_bursts_events_are_found_by_id_before_and_after_their_deliveries_have_rows(fleet):
    def is_found(event_id):
        return [each["id"] for each in account.all_pages("/v1/events", eventId=event_id)] == [
            event_id
        ]

    def count(rows):
        return fleet.sql(f"SELECT count(*) FROM hookfleet.{rows}")[0]["count"]

    fleet.sql(HOLD)
    fleet.start("api")
    account, other = fleet.account(), fleet.account()
    account.webhook(URL, events=["taken"])
    taken, (left,) = fleet.events(account, 3000, "taken"), fleet.events(account, 1, "left")
    fleet.emit({"id": taken[0], "type": "left", "accountId": other.id})
    producer = fleet.start("producer")
    wait_until(lambda: producer.metric("hookfleet_events_total") == 3002, "the routing")
    fleet.start("recorder")
    wait_until(lambda: count("events") == 3002, "the log")

    announced = fleet.sql("""SELECT event_id FROM hookfleet.events WHERE has_delivery
                             AND id NOT IN (SELECT body_id FROM hookfleet.deliveries) LIMIT 3""")
    assert len(announced) == 3
    wanted = [left, taken[0], taken[-1], *(row["event_id"] for row in announced)]
    assert all(map(is_found, wanted))
    fleet.sql("DROP TRIGGER hold ON hookfleet.announcements")
    wait_until(lambda: count("deliveries") == 3000, "the deliveries")
    assert all(map(is_found, wanted))

    fleet.sql("UPDATE hookfleet.deliveries SET body_id = id")  # as if a template had made it
    assert all(map(is_found, wanted))
