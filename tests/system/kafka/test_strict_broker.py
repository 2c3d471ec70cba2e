"""A broker that creates topics on first use, as Apache's does by default, and that can be made to
refuse rights and settings."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)

from support import Gate, Kafka, Reply, stays, wait_until
from tools.services import DEV_DIR

ROLES = ("producer", "dispatcher", "scheduler", "recorder", "api")
UNCLEAN = "unclean.leader.election.enable"
BROKER = {
    "auto.create.topics.enable": "true",
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
    "create.topic.policy.class.name": "ManagedPolicy",
}


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    source = Path(__file__).with_name("ManagedPolicy.java")
    command = ["javac", "-proc:none", "-cp", DEV_DIR / "kafka-jars/*", "-d", classes, source]
    subprocess.run(command, check=True)
    with Kafka(tmp_path_factory.mktemp("kafka"), properties=BROKER, plugins=[classes]) as cluster:
        yield cluster


@pytest.fixture
def new_fleet(kafka, make_fleet):
    return lambda **options: make_fleet(brokers=kafka.bootstrap, retry_delays="1m", **options)


def config_of(fleet, resource):
    (answer,) = fleet.kafka.admin.describe_configs([resource]).values()
    return {name: entry.value for name, entry in answer.result().items()}


def topic_config(fleet, topic):
    return config_of(fleet, ConfigResource("topic", fleet.kafka.name(topic)))


def configure(fleet, kind, name, setting, value):
    entry = ConfigEntry(setting, value, incremental_operation=AlterConfigOpType.SET)
    change = ConfigResource(kind, name, incremental_configs=[entry])
    fleet.kafka.admin.incremental_alter_configs([change])[change].result()


@contextmanager
def denied(fleet, kind, name, right):
    """Takes one right on one of the fleet's topics or groups away from everyone."""
    resource = ResourceType[kind], fleet.kafka.name(name), ResourcePatternType.LITERAL
    acls = [
        AclBinding(*resource, "User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW),
        AclBinding(*resource, "User:*", "*", AclOperation[right], AclPermissionType.DENY),
    ]
    these = AclBindingFilter(*resource, None, None, AclOperation.ANY, AclPermissionType.ANY)
    admin = fleet.kafka.admin
    for acl in acls:
        admin.create_acls([acl])[acl].result()
    wait_until(lambda: len(admin.describe_acls(these).result()) == 2, "the broker to apply them")
    try:
        yield
    finally:
        admin.delete_acls([these])[these].result()


def wait_unready(process, *causes):
    for cause in causes:
        wait_until(
            lambda cause=cause: cause in process.ops.get("/readyz").text,
            lambda cause=cause: f"/readyz to say {cause!r}: {process.ops.get('/readyz').text}",
        )


def test_roles_that_start_before_migrate_create_nothing_and_wait(new_fleet, endpoint):
    fleet = new_fleet(migrate=False)
    fleet.run("migrate", "--no-topics")
    serve = fleet.start("serve", wait=False)
    for role in ROLES:
        serve.wait_log("does not exist: run `hookfleet migrate`", role=role)
        assert serve.metric("hookfleet_role_ready", role=role) == 0
    for command in (["emit"], ["dead", "list"], ["status"], ["topics", "--check"]):
        done = fleet.run(*command, stdin='{"type":"a","accountId":"a"}', check=False)
        assert done.returncode == 1
    assert fleet.kafka.names() == []

    fleet.run("migrate")
    serve.wait_ready()
    account = fleet.account()
    webhook = account.webhook(endpoint.url())
    fleet.admin().call("POST", "/v1/events", {"type": "a", "accountId": account.id}, expect=202)
    account.wait_delivery(webhook)


def test_no_role_is_ready_on_a_topic_that_an_emitter_created(new_fleet):
    fleet = new_fleet(migrate=False)
    fleet.emit("early")
    assert "max.message.bytes is 1048588" in fleet.run("migrate", check=False).stderr
    serve = fleet.start("serve", wait=False)
    events = fleet.kafka.name("events")
    for role in ("producer", "api"):
        serve.wait_log(f"{events}: message.timestamp.type is CreateTime", role=role)
        assert serve.metric("hookfleet_role_ready", role=role) == 0

    configure(fleet, "topic", events, "message.timestamp.type", "LogAppendTime")
    configure(fleet, "topic", events, "max.message.bytes", str(2 << 20))
    serve.wait_ready()


def test_a_refused_setting_is_done_without_only_if_the_brokers_value_is_safe(new_fleet):
    managed = new_fleet(partitions=3, flush_one_replica=None)
    assert topic_config(managed, "events")["flush.messages"] == "1"
    assert "as it should be" in managed.run("topics", "--check").stdout

    configure(managed, "broker", "0", UNCLEAN, "true")
    try:
        wait_until(lambda: topic_config(managed, "events")[UNCLEAN] == "true", "the new default")
        assert topic_config(new_fleet(), "events")[UNCLEAN] == "false"
        with denied(managed, "TOPIC", "events", "ALTER_CONFIGS"):
            refused = managed.run("migrate", check=False)
        assert refused.returncode == 1
        assert f"no right to AlterConfigs the topic {managed.prefix}.events" in refused.stderr
        assert f"{UNCLEAN} is true; it must be false" in refused.stderr
    finally:
        configure(managed, "broker", "0", UNCLEAN, "false")


def test_migrate_has_an_older_topic_with_one_replica_write_to_disk(new_fleet):
    fleet = new_fleet()
    configure(fleet, "topic", fleet.kafka.name("events"), "retention.ms", "-1")
    wait_until(lambda: topic_config(fleet, "events")["retention.ms"] == "-1", "the change")
    before = topic_config(fleet, "events")
    assert "a power cut loses" in fleet.run("topics", "--check", flush_one_replica=None).stdout

    assert '"warn"' not in fleet.run("migrate", flush_one_replica=None).stderr
    assert topic_config(fleet, "events") == before | {"flush.messages": "1"}


def test_a_dispatcher_that_may_not_hand_work_over_leaves_it_where_it_is(new_fleet, endpoint):
    fleet = new_fleet(partitions=1)
    for process in [fleet.start(role, wait=False) for role in ("api", "producer", "recorder")]:
        process.wait_ready()
    account, gate = fleet.account(), Gate()
    route = endpoint.route(Reply(gate=gate))
    webhook = account.webhook(route.url, maxConcurrency=1, timeoutSeconds=60)
    events = fleet.events(account, 5)
    fleet.kafka.wait("deliveries", 5)

    with denied(fleet, "TOPIC", "deliveries", "WRITE"):
        dispatcher = fleet.start("dispatcher")
        route.wait()
        dispatcher.signal(signal.SIGTERM)
        wait_unready(dispatcher, f"no right to Write the topic {fleet.prefix}.deliveries")
        gate.release()
        assert dispatcher.wait() == 0
        fleet.start("dispatcher")
        account.wait_deliveries(webhook, "DELIVERED", 5)
    assert sorted(request.headers["webhook-id"] for request in route.requests) == sorted(events)


@pytest.mark.parametrize(
    ("kind", "name", "right"),
    [("TOPIC", "dead", "WRITE"), ("TOPIC", "events", "READ"), ("GROUP", "producer", "READ")],
)
def test_a_role_names_the_right_that_it_lacks_and_loses_nothing(new_fleet, kind, name, right):
    fleet = new_fleet(partitions=1)
    with denied(fleet, kind, name, right):
        producer = fleet.start("producer", wait=False)
        producer.wait_log("no right" if kind == "GROUP" else "started")
        fleet.emit("unusable")
        wait_unready(
            producer, f"no right to {right.title()} the {kind.lower()} {fleet.prefix}.{name}"
        )
        stays(lambda: producer.ops.get("/readyz").status_code == 503, "it is not ready", 1.5)
    assert [record.value for record in fleet.kafka.wait("dead")] == [b"unusable"]
    producer.wait_ready()


def test_the_api_and_emit_name_the_right_that_they_lack(new_fleet):
    fleet = new_fleet()
    api = fleet.start("api")
    event = {"type": "a", "accountId": "a"}
    cause = f"no right to Write the topic {fleet.prefix}.events"
    with denied(fleet, "TOPIC", "events", "WRITE"):
        assert cause in fleet.admin().call("POST", "/v1/events", event, expect=503)["detail"]
        wait_unready(api, cause)
        assert cause in fleet.run("emit", stdin='{"type":"a","accountId":"a"}', check=False).stderr
    admin = fleet.admin()
    wait_until(lambda: admin.post("/v1/events", json=event).status_code == 202, "the right")
    api.wait_ready()
