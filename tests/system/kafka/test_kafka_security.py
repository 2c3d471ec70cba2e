"""Kafka behind TLS and SASL, reached through KAFKA_CONFIG and KAFKA_TOKEN_FILE."""

import base64
import json
import time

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
    bearer = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
    properties = {
        "listener.name.client.oauthbearer.sasl.jaas.config": f"{bearer} required;",
        "listener.name.client.ssl.keystore.type": "PEM",
        "listener.name.client.ssl.keystore.location": authority.issue(),
        "listener.name.client.sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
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


def token(lifetime):
    """An unsigned JSON Web Token, which is what a broker takes until it is given a validator."""
    parts = {"alg": "none"}, {"sub": "hookfleet", "exp": time.time() + lifetime}
    return "".join(
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "."
        for part in parts
    )


def test_the_bridge_reads_another_cluster_with_a_token_that_is_renewed(
    fleet, make_fleet, authority, tmp_path
):
    token_file = tmp_path / "token"
    token_file.write_text(expired := token(-60))
    trust = config_file(tmp_path / "trust", {"ssl.ca.location": authority.ca_file})
    fleet.kafka.create("orders", 1)
    fleet.kafka.produce("orders", [{"n": 1}])
    source = {"topics": [fleet.kafka.name("orders")], "account": "a", "type": "t"}
    source |= {"startAt": "earliest", "brokers": fleet.brokers}
    source |= {"kafkaConfig": str(trust), "kafkaTokenFile": str(token_file)}
    (tmp_path / "bridge.json").write_text(json.dumps({"sources": {"far": source}}))
    near = make_fleet()
    bridge = near.start("bridge", wait=False, bridge_config=tmp_path / "bridge.json")
    bridge.wait_log("invalid_token")

    token_file.write_text(f"{token(3600)}\n")
    assert [event.value for event in near.kafka.wait("events")] == [b'{"n": 1}']
    assert expired.split(".")[1] not in bridge.stderr
    fleet.run("topics", "--check", kafka_config=trust, kafka_token_file=token_file)


def wait_unready(process, cause):
    wait_until(lambda: cause in process.ops.get("/readyz").text, f"/readyz to say: {cause}")
    assert process.ops.get("/readyz").status_code == 503
