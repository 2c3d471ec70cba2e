"""History's queries stay on their indexes, whatever the planner's statistics say."""

import pytest

from support import wait_until
from support.history import History

ROWS = 60_000
FILL = """
INSERT INTO hookfleet.deliveries (id, webhook_id, body_id, status, event_id, event_type)
SELECT id, CASE WHEN n %% 2 = 0 THEN %(own)s::uuid ELSE %(other)s::uuid END, id, 'DELIVERED',
       n, 'test.event'
FROM generate_series(1, %(count)s) n,
     hookfleet.id_floor(now() - n * interval '23 hours' / %(count)s) id
"""
CONNECTED = """SELECT FROM pg_stat_activity
               WHERE datname = current_database() AND application_name LIKE 'hookfleet%'"""
READ = "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE indexrelname LIKE %s"


def entries_read(fleet, api, indexes):
    api.stop()  # a connection reports its counts when it ends
    wait_until(lambda: not fleet.sql(CONNECTED), "the API's connections to end")
    return fleet.sql(READ, [indexes])[0]["sum"]


def test_a_busy_webhooks_stats_do_not_walk_the_primary_key(fleet):
    api = fleet.start("api")
    own, other = History(fleet), History(fleet)
    fleet.sql(
        "SELECT hookfleet.open_day(now() - n * interval '1 day') FROM generate_series(0, 1) n"
    )
    fleet.sql(FILL, {"own": own.id, "other": other.id, "count": ROWS})
    fleet.sql("ANALYZE")

    own.account.call("GET", f"/v1/webhooks/{own.id}/stats")
    assert 0 < entries_read(fleet, api, "deliveries%pkey") < ROWS / 4


@pytest.mark.parametrize("owner", ["webhook_id", "gen_random_uuid()"])
def test_a_webhook_that_the_statistics_lack_has_each_event_looked_up_by_its_id(fleet, owner):
    api = fleet.start("api")
    History(fleet).add_all("FAILED", [f"old{number}" for number in range(300)], body=None)
    fleet.sql(f"UPDATE hookfleet.deliveries SET webhook_id = {owner}")
    fleet.sql("ANALYZE")
    new = History(fleet)
    new.add_all("FAILED", [f"new{number}" for number in range(1000)], body=None)

    new.account.call("GET", f"/v1/webhooks/{new.id}/stats?unresolved=true")
    assert 0 < entries_read(fleet, api, "deliveries%") < 20 * 1000
