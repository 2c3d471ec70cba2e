"""Kafka behind TLS and SASL, reached through KAFKA_CONFIG."""

import pytest

from support import Authority, Kafka, Relay, wait_until

PASSWORD = "a password=with#signs"


@pytest.fixture(scope="module")
def client(authority):
    return {
        "security.protocol": "SASL_SSL",
        "ssl.ca.location": str(authority.ca_file),
        "sasl.mechanisms": "PLAIN",
        "sasl.username": "hookfleet",
        "sasl.password": PASSWORD,
    }


def config_file(path, properties):
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    return path


@pytest.fixture(scope="module")
def kafka(authority, tmp_path_factory):
    login = "org.apache.kafka.common.security.plain.PlainLoginModule"
    properties = {
        "listener.name.client.ssl.keystore.type": "PEM",
        "listener.name.client.ssl.keystore.location": authority.issue(),
        "listener.name.client.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.client.plain.sasl.jaas.config": (
            f'{login} required user_hookfleet="{PASSWORD}";'
        ),
    }
    directory = tmp_path_factory.mktemp("kafka")
    with Kafka(directory, properties=properties, protocol="SASL_SSL") as cluster:
        yield cluster


@pytest.fixture(scope="module")
def fleet(kafka, make_module_fleet, client, tmp_path_factory):
    config = config_file(tmp_path_factory.mktemp("config") / "kafka.properties", client)
    return make_module_fleet(
        brokers=kafka.bootstrap, kafka_client=client, kafka_config=config, retry_delays="200ms"
    )


def test_every_role_works(fleet, endpoint):
    serve = fleet.start("serve")
    account = fleet.account()
    webhook = account.webhook(endpoint.route(503, 200).url)
    fleet.admin().call("POST", "/v1/events", {"type": "t", "accountId": account.id}, expect=202)
    assert account.wait_delivery(webhook)["attemptCount"] == 2
    assert PASSWORD not in serve.stderr


def test_a_refusal_is_explained_even_after_a_slow_handshake(fleet, client, tmp_path):
    faults = {
        "Invalid username or password": {"sasl.password": "not the password"},
        "certificate verify failed": {"ssl.ca.location": Authority(tmp_path).ca_file},
    }
    with Relay(int(fleet.brokers.rpartition(":")[2])) as relay:
        relay.freeze()
        processes = {
            cause: fleet.start(
                "scheduler",
                wait=False,
                kafka_brokers=f"127.0.0.1:{relay.port}",
                kafka_config=config_file(tmp_path / cause, client | fault),
            )
            for cause, fault in faults.items()
        }
        for process in processes.values():
            process.wait_log("waiting for Kafka: no broker has answered")
        relay.restore()
        for cause, process in processes.items():
            wait_unready(process, cause)
            assert "not the password" not in process.stderr


def wait_unready(process, cause):
    wait_until(lambda: cause in process.ops.get("/readyz").text, f"/readyz to say: {cause}")
    assert process.ops.get("/readyz").status_code == 503
