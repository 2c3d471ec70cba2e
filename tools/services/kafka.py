"""A private Apache Kafka cluster in KRaft mode, run from the jars that pom.xml names."""

import base64
import contextlib
import os
import shutil
import signal
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from .daemon import Daemon, run
from .state import DEV_DIR, State

# The quick compiler alone starts sooner and burns less CPU over a test run.
QUICK_JVM = ("-Xms256m", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
# For benchmarks: both compilers and the collector that Kafka ships with.
SUSTAINED_JVM = ("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20")

_LISTENERS = ("CLIENT", "INTERNAL", "CONTROLLER")


class Kafka:
    """Each node is a broker and a controller; nodes are numbered from 0.

    Clients use the listener CLIENT, which speaks `protocol` (such as SASL_SSL, with its keys and
    users in `properties`); the nodes talk to each other in plain text. `plugins` are folders of
    classes. As a context manager, a cluster that is started, then killed and deleted.
    """

    def __init__(
        self,
        directory: Path,
        brokers: int = 1,
        *,
        properties: Mapping[str, object] | None = None,
        protocol: str = "PLAINTEXT",
        jvm: Sequence[str] = QUICK_JVM,
        plugins: Sequence[Path] = (),
    ) -> None:
        self._directory = directory
        self._state = State(directory)
        self._properties = properties or {}
        self._protocol = protocol
        self._jvm = jvm
        self._classpath = os.pathsep.join(map(str, [DEV_DIR / "kafka-jars" / "*", *plugins]))
        self.daemons = [Daemon(directory, f"kafka-{node}") for node in range(brokers)]
        self._nodes = range(brokers)

    @property
    def bootstrap(self) -> str:
        return ",".join(self._address(node, "CLIENT") for node in self._nodes)

    @property
    def running(self) -> bool:
        return all(daemon.pid for daemon in self.daemons)

    def start(self, *nodes: int) -> None:
        """Starts the given nodes, or all, unless they run; returns when they serve clients."""
        if not any(daemon.pid for daemon in self.daemons):
            for node in self._nodes:
                for listener in _LISTENERS:
                    self._state.renew_port(f"{listener}-{node}")
        for node in nodes or self._nodes:
            if not self.daemons[node].pid:
                self._launch(node)
        for node in nodes or self._nodes:
            daemon = self.daemons[node]
            daemon.wait_ready(lambda daemon=daemon: "Kafka Server started" in daemon.log())

    def stop(self, *nodes: int) -> None:
        for node in nodes or self._nodes:
            self.daemons[node].stop()

    def kill(self, *nodes: int) -> None:
        for node in nodes or self._nodes:
            self.daemons[node].stop(signal.SIGKILL)

    def flush(self) -> None:
        """Writes the records to the disk now, which Kafka leaves to the kernel to do later."""
        for segment in self._directory.glob("data-*/*/*.log"):
            with contextlib.suppress(FileNotFoundError), open(segment, "rb") as file:
                os.fdatasync(file.fileno())

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        for node in self._nodes:
            shutil.rmtree(self._data(node))

    def _data(self, node: int) -> Path:
        return self._directory / f"data-{node}"

    def _address(self, node: int, listener: str) -> str:
        return f"127.0.0.1:{self._state.port(f'{listener}-{node}')}"

    def _java(self, *arguments: str | Path) -> list[str | Path]:
        logging = Path(__file__).with_name("log4j2.properties")
        flags = [*self._jvm, "-XX:-UsePerfData", f"-Dlog4j2.configurationFile={logging}"]
        return ["java", *flags, "-cp", self._classpath, *arguments]

    def _launch(self, node: int) -> None:
        config = self._directory / f"kafka-{node}.properties"
        config.write_text("".join(f"{k}={v}\n" for k, v in self._config(node).items()))
        if not (self._data(node) / "meta.properties").exists():
            cluster = self._state.get(
                "cluster", lambda: base64.urlsafe_b64encode(uuid.uuid4().bytes).decode()[:22]
            )
            flags = [f"--cluster-id={cluster}", f"--config={config}"]
            run(self._java("kafka.tools.StorageTool", "format", *flags))
        self.daemons[node].start(self._java("kafka.Kafka", config), cwd=self._directory)

    def _config(self, node: int) -> dict[str, object]:
        replicas = min(3, len(self._nodes))
        listeners = [f"{name}://{self._address(node, name)}" for name in _LISTENERS]
        voters = [f"{other}@{self._address(other, 'CONTROLLER')}" for other in self._nodes]
        return {
            "process.roles": "broker,controller",
            "node.id": node,
            "log.dirs": self._data(node),
            "listeners": ",".join(listeners),
            "advertised.listeners": ",".join(listeners),
            "listener.security.protocol.map": (
                f"CLIENT:{self._protocol},INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT"
            ),
            "inter.broker.listener.name": "INTERNAL",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": ",".join(voters),
            "auto.create.topics.enable": "false",
            "default.replication.factor": replicas,
            "min.insync.replicas": min(2, replicas),
            "offsets.topic.replication.factor": replicas,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": min(2, replicas),
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.dedupe.buffer.size": 8 << 20,
            "log.segment.delete.delay.ms": 1000,
            **self._properties,
        }
