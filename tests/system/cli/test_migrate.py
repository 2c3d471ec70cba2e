"""`migrate` and `topics`."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from confluent_kafka.admin import ConfigResource

from support import free_port
from tools.services import ROOT

TOPICS = ["dead", "deliveries", "events", "parked", "positions", "results", "retry.1s"]


def applied(fleet):
    return fleet.sql("SELECT * FROM hookfleet.migrations ORDER BY version")


def test_three_at_once_and_then_again_make_what_topics_prints(make_fleet):
    fleet = make_fleet(migrate=False, retry_delays="1s", partitions=3, flush_one_replica=None)
    with ThreadPoolExecutor() as pool:
        list(pool.map(fleet.run, ["migrate"] * 3))
    first = applied(fleet)
    files = sorted(path.name for path in (ROOT / "common/db/migrations").iterdir())
    assert [row["name"] for row in first] == files
    assert fleet.kafka.names() == TOPICS

    needs = json.loads(
        fleet.run("topics", "--json", kafka_brokers=None, replication_factor=1).stdout
    )
    assert sorted(topic["name"] for topic in needs["topics"]) == list(map(fleet.kafka.name, TOPICS))
    assert {fleet.kafka.name("dispatcher"), fleet.kafka.name("backlog")} <= set(needs["groups"])
    for topic in needs["topics"]:
        keeping = {"cleanup.policy": "delete", "retention.ms": str(7 * 24 * 3600 * 1000)}
        if topic["name"] == fleet.kafka.name("positions"):
            keeping = {"cleanup.policy": "compact", "segment.ms": str(3600 * 1000)}
        assert topic["config"] == keeping | {
            "flush.messages": "1",
            "unclean.leader.election.enable": "false",
            "message.timestamp.type": "LogAppendTime",
            "max.message.bytes": str(2 << 20),
        }
        (answer,) = fleet.kafka.admin.describe_configs(
            [ConfigResource("topic", topic["name"])]
        ).values()
        assert {name: answer.result()[name].value for name in topic["config"]} == topic["config"]
    assert len(fleet.kafka.ends("events")) == 3

    fleet.run("migrate", retry_delays="1s,2s")
    assert applied(fleet) == first
    assert fleet.kafka.names() == [*TOPICS, "retry.2s"]
    assert "as it should be" in fleet.run("topics", "--check").stdout
    assert "min.insync.replicas=2" in fleet.run("topics").stdout


def test_topics_that_someone_else_manages_are_judged(make_fleet):
    fleet = make_fleet(migrate=False, retry_delays="1h")
    fleet.run("migrate", "--no-topics", kafka_brokers=None)
    assert applied(fleet)
    assert fleet.kafka.names() == []

    sound = {"message.timestamp.type": "LogAppendTime", "max.message.bytes": 4 << 20}
    configs = {
        "events": {"cleanup.policy": "compact"},
        "retry.1h": sound | {"retention.ms": 60_000},
        "results": sound | {"retention.ms": 86_400_000},
        "dead": sound | {"retention.ms": -1, "unclean.leader.election.enable": "true"},
        "positions": sound,
    }
    for name, config in configs.items():
        fleet.kafka.create(name, 1, config)

    check = fleet.run("topics", "--check", "--json", check=False)
    assert check.returncode == 1
    assert {
        (found["topic"].partition(".")[2], found["level"], found["detail"].partition(";")[0])
        for found in json.loads(check.stdout)["findings"]
        if not found["detail"].startswith("max.message.bytes")
    } == {
        ("events", "error", "message.timestamp.type is CreateTime"),
        ("events", "error", "cleanup.policy is compact"),
        ("deliveries", "error", "it does not exist"),
        ("parked", "error", "it does not exist"),
        ("dead", "error", "unclean.leader.election.enable is true"),
        ("positions", "error", "cleanup.policy is delete"),
        ("retry.1h", "error", "retention.ms is 60000"),
        ("results", "warning", "retention.ms is 86400000"),
    }
    refused = fleet.run("migrate", check=False)
    assert refused.returncode == 1
    assert "max.message.bytes is 1048588; it must be at least 2097152" in refused.stderr


def test_servers_that_are_away_are_waited_for(make_fleet):
    fleet = make_fleet(migrate=False)
    relay = fleet.relay_database()
    relay.cut()
    migrate = fleet.start("migrate", wait=False, kafka_brokers=f"127.0.0.1:{free_port()}")
    migrate.wait_log("waiting for PostgreSQL")
    assert str(urlsplit(fleet.settings["DATABASE_URL"]).port) in migrate.stderr
    relay.restore()
    migrate.wait_log("waiting for Kafka")
    assert applied(fleet)
    migrate.kill()

    relay.cut()
    impatient = fleet.run("migrate", "--wait", "200ms", check=False)
    assert impatient.returncode == 1
    assert "hookfleet: PostgreSQL: " in impatient.stderr


def test_more_replicas_than_brokers_is_an_error_and_not_a_wait(make_fleet):
    refused = make_fleet(migrate=False).run("migrate", replication_factor=3, check=False)
    assert refused.returncode == 1
    assert "replication factor of 3 cannot be reached" in refused.stderr
