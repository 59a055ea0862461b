"""Real Apache Kafka brokers in KRaft mode: one alone, or a cluster of three."""

import base64
import shutil
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

from tests.sandbox.java import kafka_command
from tests.sandbox.processes import Service, ends_within, execute, free_port

# Under the tests' light load, the optimising compiler and a parallel collector cost more than they save.
FRUGAL = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
_SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    # On, so that the tests would notice a client that creates a topic by asking about it.
    "auto.create.topics.enable": "true",
    "offsets.topic.num.partitions": 3,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 3,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 2000,
    "group.consumer.heartbeat.interval.ms": 500,
    "group.consumer.min.heartbeat.interval.ms": 500,
    "group.consumer.session.timeout.ms": 10000,
    "group.consumer.min.session.timeout.ms": 10000,
    "log.cleaner.dedupe.buffer.size": 16 * 1024 * 1024,
}
_REPLICATED = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    "offsets.topic.replication.factor": 3,
    "transaction.state.log.replication.factor": 3,
    "transaction.state.log.min.isr": 2,
    # A killed broker keeps its partitions for this long, and cannot register again before.
    "broker.session.timeout.ms": 6000,
    "broker.heartbeat.interval.ms": 1000,
}


class _Quorum(NamedTuple):
    cluster_id: str
    controllers: tuple[str, ...]

    @classmethod
    def on(cls, ports: list[int]) -> Self:
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        return cls(cluster_id, tuple(f"127.0.0.1:{port}" for port in ports))


def free_ports(host: str, count: int, besides: int | None = None) -> list[int]:
    ports: set[int] = set()
    while len(ports) < count:
        ports.add(free_port(host, besides))
    return list(ports)


class Broker:
    """Starts on entry and is gone, with its data, on exit or when this process dies.

    In between it can be stopped or killed, and started again with the same data and port.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        *,
        port: int | None = None,
        log: Path | None = None,
        settings: Mapping[str, object] | None = None,
        listeners: Mapping[str, str] | None = None,
        java_options: Sequence[str] = FRUGAL,
        node_id: int = 1,
        quorum: _Quorum | None = None,
    ) -> None:
        """`listeners` are addresses by name, beside the plain one."""
        port = port or free_port(host)
        self.bootstrap = f"{host}:{port}"
        self.node_id = node_id
        self._settings = _SETTINGS | dict(settings or {})
        self._listeners = {"PLAINTEXT": self.bootstrap, **(listeners or {})}
        self._quorum = quorum or _Quorum.on(free_ports("127.0.0.1", 1, besides=port))
        self._java_options = java_options
        self._log = log
        self._service: Service | None = None

    def __enter__(self) -> Self:
        self._directory = Path(tempfile.mkdtemp(prefix="kafka-"))
        try:
            self._format()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self._directory, ignore_errors=True)

    def start(self) -> None:
        """Start the broker, unless it runs, and return once it serves clients."""
        if self._service:
            return
        command = [
            *kafka_command(),
            "-Xms128m",
            "-Xmx768m",
            f"-Djava.io.tmpdir={self._directory}",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
            *self._java_options,
            "kafka.Kafka",
            str(self._directory / "server.properties"),
        ]
        service = Service("Kafka", command, self._log or self._directory / "kafka.log")
        self._watchdog = service.watchdog("KILL", self._directory)
        self._service = service
        service.wait_until(lambda: "Kafka Server started" in service.output())

    def stop(self) -> None:
        """Shut down cleanly, and return once the broker has exited."""
        if self._service:
            self._service.process.terminate()
            if not ends_within(self._service.process, 60):
                raise self._service.failure("did not stop within 60 s")
            self.kill()

    def kill(self) -> None:
        """End the broker with SIGKILL, and return once it has exited."""
        if self._service:
            for process in (self._watchdog, self._service.process):
                process.kill()
                process.communicate()
            self._service = None

    def _format(self) -> None:
        cluster_id, controllers = self._quorum
        advertised = ",".join(f"{name}://{address}" for name, address in self._listeners.items())
        settings = self._settings | {
            "node.id": self.node_id,
            "listeners": f"{advertised},CONTROLLER://{controllers[self.node_id - 1]}",
            "advertised.listeners": advertised,
            "controller.quorum.voters": ",".join(f"{n}@{each}" for n, each in enumerate(controllers, 1)),
            "log.dirs": self._directory / "data",
        }
        properties = self._directory / "server.properties"
        properties.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        tool = [*kafka_command(), *FRUGAL, "kafka.tools.StorageTool"]
        execute(
            "Formatting Kafka's storage", [*tool, "format", f"--cluster-id={cluster_id}", "-c", properties]
        )


class BrokerCluster:
    """Three brokers that hold three copies of everything, and need two. Enter it like a Broker.

    Each is also a controller, so only one of `brokers` can be away at a time.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        *,
        logs: Path | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        ports = free_ports(host, 6)
        quorum = _Quorum.on(ports[3:])
        self.brokers = [
            Broker(
                host,
                port=port,
                log=logs and logs / f"kafka-{node_id}.log",
                settings=_REPLICATED | dict(settings or {}),
                node_id=node_id,
                quorum=quorum,
            )
            for node_id, port in enumerate(ports[:3], 1)
        ]
        self.bootstrap = ",".join(broker.bootstrap for broker in self.brokers)

    def __enter__(self) -> Self:
        kafka_command()  # Any download happens once.
        try:
            with ThreadPoolExecutor() as pool:  # None serves before a second one runs.
                list(pool.map(Broker.__enter__, self.brokers))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for broker in self.brokers:
            broker.__exit__()
