"""The table of ACLs in docs/operations.md is enough, with a principal for each role."""

import signal

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from support import Gate, Kafka, Reply, wait_until
from support.bridge import bridge_file
from tools.services import ROOT

ROLES = ("producer", "dispatcher", "scheduler", "recorder", "api", "bridge")
USERS = " ".join(f'user_{name}="{name}"' for name in (*ROLES, "migrate", "operator", "admin"))
ANY_ACL = AclBindingFilter(
    ResourceType.ANY,
    None,
    ResourcePatternType.ANY,
    None,
    None,
    AclOperation.ANY,
    AclPermissionType.ANY,
)
BROKER = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:admin;User:ANONYMOUS",  # the second is the broker's own listeners
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.client.plain.sasl.jaas.config": (
        f"org.apache.kafka.common.security.plain.PlainLoginModule required {USERS};"
    ),
}


def login(user):
    credentials = {"sasl.username": user, "sasl.password": user}
    return {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanisms": "PLAIN", **credentials}


def documented_acls(prefix):
    section = (ROOT / "docs/operations.md").read_text().split("## Kafka ACLs")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    columns = (
        (ResourceType.TOPIC, AclOperation.READ),
        (ResourceType.TOPIC, AclOperation.WRITE),
        (ResourceType.TOPIC, AclOperation.DESCRIBE),
        (ResourceType.GROUP, AclOperation.READ),
        (ResourceType.GROUP, AclOperation.DESCRIBE),
    )
    for user, *cells in rows:
        grants = [
            (kind, operation, name)
            for (kind, operation), cell in zip(columns, cells, strict=True)
            for name in cell.split("`")[1::2]
        ]
        if "migrate" in user:
            assert "`Create` and `DescribeConfigs`" in section
            extra = AclOperation.CREATE, AclOperation.DESCRIBE_CONFIGS
            grants += [(ResourceType.TOPIC, operation, "P.*") for operation in extra]
        if user.split("`")[1] in ROLES:
            assert "each role `DescribeConfigs`" in section
            grants.append((ResourceType.TOPIC, AclOperation.DESCRIBE_CONFIGS, "P.*"))
        if "bridge" in user:
            assert "`Read` on its sources' topics" in section
            grants.append((ResourceType.TOPIC, AclOperation.READ, "P.orders"))
        for kind, operation, name in grants:
            pattern = ResourcePatternType["PREFIXED" if name.endswith("*") else "LITERAL"]
            resource, principal = prefix + name[1:].rstrip("*"), f"User:{user.split('`')[1]}"
            allow = AclPermissionType.ALLOW
            yield AclBinding(kind, resource, pattern, principal, "*", operation, allow)


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    directory = tmp_path_factory.mktemp("kafka")
    with Kafka(directory, properties=BROKER, protocol="SASL_PLAINTEXT") as cluster:
        yield cluster


def test_every_path_works_with_the_documented_acls(kafka, make_fleet, endpoint, tmp_path):
    def config(user):
        path = tmp_path / f"{user}.properties"
        path.write_text("".join(f"{name}={value}\n" for name, value in login(user).items()))
        return path

    fleet = make_fleet(migrate=False, brokers=kafka.bootstrap, kafka_client=login("admin"))
    refused = fleet.run("migrate", "--wait=5s", kafka_config=config("migrate"), check=False)
    assert refused.returncode == 1 and "uthorization" in refused.stderr
    acls = set(documented_acls(fleet.prefix))
    for created in fleet.kafka.admin.create_acls(list(acls)).values():
        created.result()
    # The controller answers before the broker has applied them.
    wait_until(lambda: acls <= set(fleet.kafka.admin.describe_acls(ANY_ACL).result()), "the ACLs")
    fleet.run("migrate", kafka_config=config("migrate"))
    fleet.kafka.create("orders", 1)
    fleet.settings["BRIDGE_CONFIG"] = bridge_file(fleet, orders={"account": "{/to}", "type": "a"})
    processes = {role: fleet.start(role, wait=False, kafka_config=config(role)) for role in ROLES}
    for process in processes.values():
        process.wait_ready()

    account, route = fleet.account(), endpoint.route(503, 400, 200)
    webhook = account.webhook(route.url)
    fleet.admin().call("POST", "/v1/events", {"type": "a", "accountId": account.id})
    failed = account.wait_delivery(webhook, "FAILED")
    account.call("POST", f"/v1/webhooks/{webhook['id']}/deliveries/{failed['id']}/resend")
    account.wait_delivery(webhook, "DELIVERED")

    path = f"/v1/webhooks/{webhook['id']}"
    account.call("PATCH", path, {"paused": True})
    fleet.event(account)
    wait_until(lambda: fleet.sql("SELECT 1 FROM hookfleet.backlog"), "a parked delivery")
    account.call("PATCH", path, {"paused": False})
    account.wait_deliveries(webhook, "DELIVERED", 2)

    fleet.kafka.produce("orders", [{"to": "late"}])
    fleet.kafka.wait("dead")
    late = fleet.account("late")
    webhook = late.webhook(route.url)
    fleet.run("dead", "replay", kafka_config=config("operator"))
    late.wait_delivery(webhook)
    fleet.run("status", kafka_config=config("operator"))

    fleet.kafka.produce("orders", [{"to": None}])
    fleet.kafka.wait("dead", 2)
    bridge = processes["bridge"].ops
    wait_until(lambda: "bridge_lag_seconds{" in bridge.get("/metrics").text, "the bridge's gauge")

    gauge = f'hookfleet_unread_records{{group="{fleet.prefix}.dispatcher"'
    for role in ("scheduler", "recorder"):
        wait_until(lambda r=role: gauge in processes[r].ops.get("/metrics").text, f"{role}'s gauge")

    # A dispatcher that stops puts its waiting deliveries back on their topic.
    busy, gate = fleet.account(), Gate()
    route = endpoint.route(Reply(gate=gate))
    processes["dispatcher"].stop()
    webhook = busy.webhook(route.url, maxConcurrency=1, timeoutSeconds=60)
    fleet.events(busy, 2)
    busy.wait_deliveries(webhook, "PENDING", 2)
    leaving = fleet.start("dispatcher", kafka_config=config("dispatcher"))
    route.wait()
    written = sum(fleet.kafka.ends("deliveries").values())
    leaving.signal(signal.SIGTERM)
    fleet.kafka.wait("deliveries", written + 1)
    gate.release()
    assert leaving.wait() == 0

    refused = [x.name for x in fleet.processes if "uthoriz" in x.stderr or "no right" in x.stderr]
    assert refused == []
