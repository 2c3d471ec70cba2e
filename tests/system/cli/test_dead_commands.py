"""`dead list` and `dead replay`."""

import json
import time

import pytest

from support import wait_until


@pytest.fixture
def fleet(make_fleet):
    return make_fleet(retry_delays="1s")


def listed(fleet, *arguments):
    return json.loads(fleet.run("dead", "list", "--json", *arguments).stdout)["data"]


def replayed(fleet, *arguments):
    return json.loads(fleet.run("dead", "replay", "--json", *arguments).stdout)["replayed"]


def bury(fleet, value, reason, *, own=(), extra=(), origin=None, **options):
    """Writes to the dead topic as the producer does, and returns the record's id."""
    headers = [
        *own,
        ("reason", reason),
        ("origin-topic", origin or fleet.kafka.name("events")),
        ("origin-partition", "1"),
        ("origin-offset", "7"),
        ("origin-timestamp", "1"),
        *extra,
    ]
    (record,) = fleet.kafka.produce("dead", [value], headers=headers, **options)
    return f"{record.partition}:{record.offset}"


def test_each_record_goes_back_once_however_it_is_chosen(fleet):
    assert fleet.run("dead", "list").stdout == "No dead records.\n"
    reasons = ["bad", "unknown account", "bad", "unknown account", "bad", "bad"]
    ids = [bury(fleet, str(n), reason, partition=n // 5) for n, reason in enumerate(reasons)]

    def waiting():
        return sorted(record["value"] for record in listed(fleet))

    assert [record["id"] for record in listed(fleet, "--limit", 2)] == [ids[5], ids[4]]
    assert replayed(fleet, "--reason", "unknown") == 2
    assert replayed(fleet, ids[4]) == 1
    assert waiting() == ["0", "2", "5"]
    assert replayed(fleet) == 3
    assert replayed(fleet) == 0
    assert waiting() == []
    assert sorted(r.value for r in fleet.kafka.read("events")) == [b"%d" % n for n in range(6)]
    assert [record["state"] for record in listed(fleet, "--replayed")] == ["replayed"] * 6
    assert replayed(fleet, ids[0]) == 1


def test_records_of_one_millisecond_are_listed_in_order_of_id(make_fleet):
    # A topic that keeps the writer's time, so that the records can share one.
    fleet = make_fleet(migrate=False)
    fleet.kafka.create("dead", 2)
    now = int(time.time() * 1000)
    # A fetch holds one of these from a partition, so the two partitions are read in turns.
    value = "x" * 700_000
    ids = [bury(fleet, value, "bad", partition=n // 3, timestamp=now) for n in range(6)]
    newer = bury(fleet, "x", "bad", partition=0, timestamp=now + 1)

    assert [record["id"] for record in listed(fleet)] == [newer, *reversed(ids)]
    assert [record["id"] for record in listed(fleet, "--limit", 2)] == [newer, "1:2"]


def test_a_record_goes_back_as_it_was_or_not_at_all(fleet):
    own = [("ce_id", b"\xff"), ("empty", None), ("reason", b"the emitter's own")]
    whole = bury(fleet, b"\x00\xff\x1b[2J", "bad \x1b]0;title\x07\x9b", own=own, key=b"k")
    cut = bury(fleet, "start", "too large", extra=[("cut-from", "3000000")])
    foreign = bury(fleet, "x", "bad", origin=f"{fleet.prefix}.other")

    table = fleet.run("dead", "list").stdout
    assert "bad \\x1b]0;title\\x07\\x9b" in table
    assert table.replace("\n", "").isprintable()
    (record,) = listed(fleet, whole)
    assert (record["valueBase64"], record["key"], record["originOffset"]) == ("AP8bWzJK", "k", 7)

    done = fleet.run("dead", "replay", check=False)
    assert (done.returncode, done.stdout) == (1, "Replayed 1 record.\n")
    assert f"{cut} cannot be replayed: only its start was kept" in done.stderr
    assert f"{foreign} cannot be replayed" in done.stderr
    (back,) = fleet.kafka.read("events")
    assert (back.key, back.value, back.headers) == (b"k", b"\x00\xff\x1b[2J", dict(own))
    assert {record["id"] for record in listed(fleet)} == {cut, foreign}

    assert "no record 0:99" in fleet.run("dead", "replay", "0:99", check=False).stderr
    assert fleet.run("dead", "replay", "seven", check=False).returncode == 2


def test_an_event_for_an_account_made_later_arrives_after_a_replay(fleet, endpoint):
    fleet.start("serve")
    body = b'{"id": "evt_1",  "type": "a", "accountId": "late"}'
    origin = fleet.emit(body, headers=[("reason", "mine")])
    fleet.emit(b"never usable")
    fleet.kafka.wait("dead", 2)
    (record,) = listed(fleet, "--reason", "account")
    assert (record["originPartition"], record["originOffset"]) == (origin.partition, origin.offset)
    assert record["headers"] == [{"name": "reason", "value": "mine"}]

    route = endpoint.route(200)
    fleet.account("late").webhook(route.url)
    assert replayed(fleet) == 2
    route.wait(1)
    assert route.requests[0].body == body
    (again,) = wait_until(lambda: listed(fleet), "the unusable record to come back")
    assert (again["value"], again["headers"]) == ("never usable", [])
