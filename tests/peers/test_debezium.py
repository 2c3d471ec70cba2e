"""Debezium on Kafka Connect feeds an outbox table through the bridge, set up as in the manual."""

import json
import re
import signal
import uuid
from urllib.parse import urlsplit

import pytest

from support import Postgres, free_port, wait_until
from tools.services import DEV_DIR, ROOT
from tools.services.daemon import Daemon
from tools.services.kafka import QUICK_JVM

MANUAL = (ROOT / "docs/bridge.md").read_text().partition("## Debezium's outbox")[2]
JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter"
OUTBOX = """CREATE TABLE public.outbox (
    id uuid PRIMARY KEY, aggregatetype text, aggregateid text, type text, account text, payload json
)"""
INSERT = "INSERT INTO public.outbox VALUES (%s, 'order', 'order-7', 'order.paid', '007', %s)"
PAYLOADS = [
    '{ "total": 12.50,\n\t"big": 12345678901234567890123, "b": 1, "a": 2 }',
    '{"name": "Zoë \\u00eb 😀 \\ud83d\\ude00", "quote": "\\"\\\\\\/\\n"}',
    '[1e400, -0.0, {"twice": 1, "twice": 2}] ',
    json.dumps({"large": "x" * 500_000}),
]


def block(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.S)[1]


def properties(path, values, more=""):
    path.write_text(more + "".join(f"{name}={value}\n" for name, value in values.items()))
    return path


@pytest.fixture
def postgres(tmp_path):
    with Postgres(tmp_path / "postgres", {"wal_level": "logical"}) as running:
        yield running


@pytest.fixture
def fleet(postgres, make_fleet):
    return make_fleet(postgres_url=postgres.url())


def start_connect(connect, fleet, directory, converter):
    database = urlsplit(fleet.database_url)
    worker = {
        "bootstrap.servers": fleet.brokers,
        "listeners": f"http://127.0.0.1:{free_port()}",
        "offset.storage.file.filename": directory / "offsets",
        "key.converter": JSON_CONVERTER,
        "value.converter": JSON_CONVERTER,
        "plugin.discovery": "service_load",
    }
    connector = {
        "name": "outbox",
        "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "plugin.name": "pgoutput",
        "database.hostname": database.hostname,
        "database.port": database.port,
        "database.user": database.username,
        "database.password": database.password,
        "database.dbname": database.path[1:],
        "table.include.list": "public.outbox",
        "publication.autocreate.mode": "filtered",
        "topic.prefix": fleet.prefix,
        "transforms.outbox.route.topic.replacement": f"{fleet.prefix}.outbox.event.order",
    }
    command = ["java", *QUICK_JVM, "-cp", DEV_DIR / "debezium-jars/*"]
    command += ["org.apache.kafka.connect.cli.ConnectStandalone"]
    command += [properties(directory / "worker.properties", worker)]
    command += [
        properties(directory / "outbox.properties", connector | converter, block("properties"))
    ]
    connect.start(command, cwd=directory)
    connect.wait_ready(lambda: "Processing messages" in connect.log())


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("converter", "keys"),
    [({}, {}), ({"value.converter": JSON_CONVERTER}, {"body": "/payload"})],
    ids=["text", "envelope"],
)
def test_payloads_arrive_byte_for_byte(fleet, endpoint, tmp_path, converter, keys):
    source = json.loads(block("json"))["sources"]["outbox"] | keys
    source["topics"] = [fleet.kafka.name(glob) for glob in source["topics"]]
    (tmp_path / "bridge.json").write_text(json.dumps({"sources": {"outbox": source}}))
    fleet.kafka.create("outbox.event.order", 2)
    fleet.start("serve", bridge_config=tmp_path / "bridge.json")
    route = endpoint.route()
    fleet.account("007").webhook(route.url, events=["order.paid"])
    fleet.sql(OUTBOX)
    rows = {str(uuid.uuid4()): payload for payload in PAYLOADS}

    connect = Daemon(tmp_path, "connect")
    try:
        start_connect(connect, fleet, tmp_path, converter)
        for row in rows.items():
            fleet.sql(INSERT, row)
            fleet.sql("DELETE FROM public.outbox")
        wait_until(lambda: len(route.requests) == len(rows), lambda: connect.log()[-3000:], 60)
    finally:
        connect.stop(signal.SIGKILL)

    assert {x.headers["webhook-id"]: x.body.decode() for x in route.requests} == rows
    assert {x.headers["content-type"] for x in route.requests} == {"application/json"}
    assert {x.key for x in fleet.kafka.read("events")} == {b"order-7"}
    assert not fleet.kafka.read("dead")
