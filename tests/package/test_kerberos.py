"""The image's files log in to Kafka with a keytab, as the chart sets a pod up for it."""

import os
from pathlib import Path

import pytest

from support import Kafka, free_port
from support.waiting import TIMEOUT
from tools.services import DEV_DIR
from tools.services.daemon import Daemon, run
from tools.services.kafka import QUICK_JVM

IMAGE = Path(os.environ["HOOKFLEET_PACKAGES"]) / "image"
TOOLS = DEV_DIR / "kerberos/sbin"
PRINCIPALS = {"broker": "kafka/127.0.0.1@FLEET.TEST", "client": "hookfleet@FLEET.TEST"}

CONFIG = """
[libdefaults]
default_realm = FLEET.TEST
dns_canonicalize_hostname = false
qualify_shortname = ""
dns_lookup_kdc = false
dns_lookup_realm = false
[realms]
FLEET.TEST = {{
  kdc = 127.0.0.1:{port}
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
}}
"""


@pytest.fixture
def realm(tmp_path):
    """A folder with the krb5.conf of a running KDC, and a keytab for each of PRINCIPALS."""
    config = tmp_path / "krb5.conf"
    config.write_text(CONFIG.format(port=free_port(), folder=tmp_path))
    env = dict.fromkeys(["KRB5_CONFIG", "KRB5_KDC_PROFILE"], str(config))
    run([TOOLS / "kdb5_util", "create", "-s", "-P", "master"], env=env)
    for name, principal in PRINCIPALS.items():
        for query in "addprinc -randkey", f"ktadd -k {tmp_path / name}.keytab":
            run([TOOLS / "kadmin.local", "-p", "admin", "-q", f"{query} {principal}"], env=env)
    kdc = Daemon(tmp_path, "kdc")
    kdc.start([TOOLS / "krb5kdc", "-n"], env=env)
    try:
        kdc.wait_ready(lambda: "starting" in kdc.log())
        yield tmp_path
    finally:
        kdc.stop()


def test_the_image_logs_in_with_a_keytab(realm, make_fleet):
    properties = {
        "sasl.kerberos.service.name": "kafka",
        "listener.name.client.sasl.enabled.mechanisms": "GSSAPI",
        "listener.name.client.gssapi.sasl.jaas.config": (
            "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true"
            f' keyTab="{realm}/broker.keytab" principal="{PRINCIPALS["broker"]}";'
        ),
    }
    (realm / "kafka.properties").write_text(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanisms=GSSAPI\n"
        f"sasl.kerberos.keytab={realm}/client.keytab\n"
        f"sasl.kerberos.principal={PRINCIPALS['client']}\n"
    )
    jvm = [*QUICK_JVM, f"-Djava.security.krb5.conf={realm}/krb5.conf"]
    with Kafka(realm, properties=properties, protocol="SASL_PLAINTEXT", jvm=jvm) as kafka:
        env = {
            "PATH": str(IMAGE / "bin"),
            "KRB5_CONFIG": str(realm / "krb5.conf"),
            "KRB5CCNAME": f"FILE:{realm}/tickets",
            "HOOKFLEET_KAFKA_BROKERS": kafka.bootstrap,
            "HOOKFLEET_KAFKA_CONFIG": str(realm / "kafka.properties"),
            "HOOKFLEET_PARTITIONS": "1",
            "HOOKFLEET_DATABASE_URL": make_fleet(migrate=False).database_url,
        }
        run(["hookfleet", "migrate", f"--wait={TIMEOUT:.0f}s"], env=env)
        assert "kafka/127.0.0.1" in run(["klist"], env=env)
