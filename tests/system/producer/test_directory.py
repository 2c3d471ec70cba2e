"""The accounts and webhooks that producers and dispatchers hold, behind a slow or odd database."""

import itertools

import pytest

from support import wait_until

# As large as the API allows: 64 kB of event names.
ADD_LARGE = """
INSERT INTO hookfleet.webhooks (id, account_id, url, secrets, events)
SELECT gen_random_uuid(), %s, 'http://127.0.0.1:9/large', '', names
FROM generate_series(1, %s), (
    SELECT array_agg(rpad(n::text, 250, 'x')) AS names FROM generate_series(1, 250) n) list
"""
DELETE_LARGE = "UPDATE hookfleet.webhooks SET deleted_at = now() WHERE url LIKE '%/large'"


@pytest.fixture
def fleet(make_fleet):
    fleet = make_fleet(retry_delays="1s", partitions=1)
    for process in [fleet.start(role, wait=False) for role in ("api", "dispatcher")]:
        process.wait_ready()
    return fleet


def event_ids(route):
    return sorted(request.headers["webhook-id"] for request in route.requests)


def test_a_producer_commits_and_misses_nothing_though_every_read_is_slow(fleet, endpoint):
    account, old, added = fleet.account(), endpoint.route(), endpoint.route()
    account.webhook(old.url)
    relay = fleet.relay_database()
    fleet.start("producer")
    events = [fleet.event(account)]
    old.wait()
    relay.delay = 1.2

    def emit_until_committed(count):
        def is_committed():
            events.append(fleet.event(account))
            return fleet.kafka.committed("producer", "events")[0].offset >= count

        wait_until(lambda: fleet.kafka.committed("producer", "events"), "a first commit")
        wait_until(is_committed, f"{count} events to be committed while more keep coming")

    emit_until_committed(20)
    account.webhook(added.url)
    before = len(events)
    emit_until_committed(before + 5)
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the last commit")
    wait_until(lambda: fleet.kafka.lag("dispatcher", "deliveries") == 0, "the last delivery")
    assert event_ids(old) == sorted(events)
    assert set(event_ids(added)) >= set(events[before:])
    assert all(a != b for a, b in itertools.pairwise(event_ids(added)))


def test_large_webhooks_come_over_a_slow_link_and_deleted_ones_not_at_all(fleet, endpoint):
    account, route = fleet.account(), endpoint.route()
    fleet.sql(ADD_LARGE, [account.id, 200])
    account.webhook(route.url)
    relay = fleet.relay_database()
    relay.bytes_per_second = 2e6  # so that they take longer than any one statement may
    producer = fleet.start("producer")
    fleet.event(account)
    route.wait(1)

    loaded = relay.answered
    assert loaded > 12e6
    fleet.sql(DELETE_LARGE)
    fleet.event(account)
    route.wait(2)
    wait_until(lambda: fleet.kafka.lag("producer", "events") == 0, "the deletions to be read")
    producer.stop()
    fleet.start("producer")
    assert relay.answered - loaded < 1e6


def test_a_restore_that_hands_out_the_same_versions_again_is_noticed(fleet, endpoint):
    """Behind PgBouncer no connection breaks when the server does."""
    account, lost, restored = fleet.account(), endpoint.route(), endpoint.route()
    account.webhook(lost.url)
    fleet.start("producer")
    fleet.event(account)
    lost.wait()

    fleet.sql(f"""
        ALTER TABLE hookfleet.webhooks DISABLE TRIGGER take_version;
        UPDATE hookfleet.webhooks SET url = '{restored.url}', updated_at = now();
        ALTER TABLE hookfleet.webhooks ENABLE TRIGGER take_version;
        ALTER TABLE hookfleet.directory_version RENAME TO replaced;
        CREATE TABLE hookfleet.directory_version AS TABLE hookfleet.replaced""")
    wait_until(lambda: fleet.event(account) and restored.requests, "the restored webhook", 20)
