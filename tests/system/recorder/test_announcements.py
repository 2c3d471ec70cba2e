"""In a heavy load, new deliveries get their rows late, and none is lost by that."""

import time

from support import stays, wait_until
from support.history import id_at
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
