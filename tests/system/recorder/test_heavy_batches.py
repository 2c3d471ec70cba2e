"""A heavy batch is written another way than a light one, to the same effect."""

import itertools
import time

import psycopg

from support import wait_until
from support.history import id_at
from support.results import DELIVERED, EXHAUSTED, FAILED, PENDING, news

HEAVY = 600
ADD_ROW = """INSERT INTO hookfleet.deliveries
             (id, webhook_id, body_id, status, event_id, event_type)
             VALUES (%(id)s, %(id)s, %(id)s, 'PENDING', 'evt', 'test.event')"""
NOTE_STATEMENTS = """
CREATE TABLE public.statements (sql text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN INSERT INTO public.statements VALUES (current_query()); RETURN NULL; END';
CREATE TRIGGER note BEFORE INSERT ON hookfleet.deliveries EXECUTE FUNCTION note()
"""


def record(fleet, results):
    fleet.kafka.produce("results", [b"".join(results)])


def wait_rows(fleet, count, status="%"):
    query = "SELECT count(*) FROM hookfleet.deliveries WHERE status::text LIKE %s"
    wait_until(lambda: fleet.sql(query, [status])[0]["count"] == count, f"{count} rows")


def test_new_and_known_deliveries_come_out_as_from_a_light_batch(fleet):
    outcomes = [
        {"status": PENDING, "answer": 500},
        {"status": FAILED, "reason": EXHAUSTED, "answer": 410},
        {"status": DELIVERED, "answer": 200},
        {"status": DELIVERED, "answer": 204, "attempt": 2},
    ]
    pairs = list(itertools.product([None, {"status": PENDING}, *outcomes], outcomes))

    def history(ids):
        query = """SELECT status, reason, attempt_count, ARRAY(
                       SELECT (number, started_at, http_status, response_snippet)::text
                       FROM hookfleet.attempt_history WHERE delivery_id = id ORDER BY 1)
                   FROM unnest(%s::uuid[]) WITH ORDINALITY AS wanted (id, place)
                   JOIN hookfleet.delivery_history USING (id) ORDER BY place"""
        return fleet.sql(query, [ids])

    def play(padding):
        stories = {id_at(time.time()): pair for pair in pairs}
        before = len(fleet.sql("SELECT id FROM hookfleet.deliveries"))
        earlier = [news(each, **first, at=1) for each, (first, _) in stories.items() if first]
        record(fleet, earlier)
        wait_rows(fleet, before + len(earlier))
        later = [news(each, **second, at=2) for each, (_, second) in stories.items()]
        record(fleet, later + [news(id_at(time.time()), DELIVERED) for _ in range(padding)])
        wait_rows(fleet, before + len(stories) + padding)
        return history(list(stories))

    fleet.sql(NOTE_STATEMENTS)
    fleet.start("recorder")
    heavy = play(HEAVY)
    assert heavy == play(0)
    assert len(fleet.sql("SELECT sql FROM public.statements WHERE starts_with(sql, 'COPY')")) == 1
    assert {row["status"] for row in heavy} == {"PENDING", "FAILED", "DELIVERED"}


def test_it_gives_way_to_a_writer_that_locks_rows_in_the_order_of_ids(fleet):
    fleet.start("recorder")
    known, *fresh = sorted(id_at(time.time()) for _ in range(HEAVY))
    record(fleet, [news(known, PENDING)])
    wait_rows(fleet, 1)
    waits = """SELECT query FROM pg_stat_activity
               WHERE datname = current_database() AND wait_event = 'transactionid'
               AND clock_timestamp() - query_start > interval '300 ms'"""
    with psycopg.connect(fleet.database_url) as other:
        other.execute("SELECT FROM hookfleet.deliveries WHERE id = %s FOR UPDATE", [known])
        record(fleet, [news(each, DELIVERED) for each in (known, *fresh)])
        wait_until(lambda: fleet.sql(waits), "the recorder to wait")
        other.execute("SET lock_timeout = '100ms'")  # a recorder that held this row would fail it
        other.execute(ADD_ROW, {"id": fresh[-1]})
    wait_rows(fleet, HEAVY, "DELIVERED")
