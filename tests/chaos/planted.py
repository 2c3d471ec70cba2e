"""Shows that the checker can fail."""

from functools import partial

from confluent_kafka import TopicPartition

from support import wait_until

from .checker import ALWAYS, UNLESS_CRASHED
from .run import Run

_FIRST = "(SELECT id FROM hookfleet.deliveries WHERE event_id = 'e0')"

# For each rule, a change to the evidence that it must notice.
FORGERIES = {
    "lost": "DELETE FROM seen WHERE event = 'e0'",
    "never emitted": "DELETE FROM emitted WHERE event = 'e0'",
    "altered on the way": "UPDATE seen SET digest = gen_random_uuid() WHERE event = 'e0'",
    "missing from history": f"DELETE FROM hookfleet.deliveries WHERE id = {_FIRST}",
    "twice in history": "UPDATE hookfleet.deliveries SET event_id = 'e0' WHERE event_id = 'e1'",
    "left pending": f"UPDATE hookfleet.deliveries SET status = 'PENDING' WHERE id = {_FIRST}",
    "wrong status in history": "UPDATE hookfleet.deliveries SET status = 'FAILED'",
    "wrong body in history": "UPDATE hookfleet.events SET size = size - 1",
    "success not in history": "WITH inner_ones AS"
    " (UPDATE hookfleet.deliveries SET attempt_started_at = NULL)"
    f" DELETE FROM hookfleet.separate_attempts WHERE delivery_id = {_FIRST}",
    "invented attempt": "DELETE FROM seen WHERE status = 500",
    "repeated": "INSERT INTO seen SELECT * FROM seen WHERE event = 'e0'",
    "retried early": "UPDATE seen SET at = last.at - 0.9 FROM seen AS last"
    " WHERE seen.status = 500 AND last.status = 200 AND last.event = seen.event",
    "attempt not in history": "DELETE FROM hookfleet.separate_attempts WHERE http_status = 500",
}


def planted(run: Run) -> None:
    """evidence is forged, and then a record is really lost: the checker must notice each"""
    run.open(partitions=1)
    audiences = run.hooks(1, partial(run.sink().url, "flaky"))
    run.emitter.burst(audiences, 100)
    run.check()

    rules = ALWAYS | UNLESS_CRASHED
    missed = []
    with run.checker() as checker:
        for rule in rules:
            with checker.database.transaction(force_rollback=True):
                checker.database.execute(FORGERIES[rule])
                if rule not in checker.breaches(rules, run.first_wait):
                    missed.append(rule)
    run.require(not missed, f"forgeries that went unnoticed: {', '.join(missed) or 'none'}")

    topics = run.fleet.kafka
    run.running("dispatcher")[0].stop()
    end = topics.ends("deliveries")[0]
    run.emitter.burst(audiences, 100)
    wait_until(lambda: topics.ends("deliveries")[0] == end + 100, "the deliveries")
    cut = TopicPartition(topics.name("deliveries"), 0, end + 1)
    topics.admin.delete_records([cut])[cut].result()
    run.fleet.start("dispatcher")
    run.wait_idle()
    with run.checker() as checker:
        found = {name: b.count for name, b in checker.breaches(rules, run.first_wait).items()}
    run.require(found == {"lost": 1, "left pending": 1}, f"with one record deleted: {found}")
