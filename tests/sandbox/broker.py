"""A real single-node Apache Kafka broker, in KRaft mode."""

import base64
import shutil
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tests.sandbox.java import kafka_command
from tests.sandbox.processes import Service, ends_within, execute, free_port

_SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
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
    ) -> None:
        self._settings = _SETTINGS | dict(settings or {})
        self._host = host
        self._port = port or free_port(host)
        self._log = log
        self._service: Service | None = None
        self.bootstrap = f"{host}:{self._port}"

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
        shutil.rmtree(self._directory)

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
        controller = f"127.0.0.1:{free_port('127.0.0.1', besides=self._port)}"
        settings = self._settings | {
            "listeners": f"PLAINTEXT://{self.bootstrap},CONTROLLER://{controller}",
            "advertised.listeners": f"PLAINTEXT://{self.bootstrap}",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": self._directory / "data",
        }
        properties = self._directory / "server.properties"
        properties.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        tool = [*kafka_command(), "-XX:TieredStopAtLevel=1", "kafka.tools.StorageTool"]
        execute(
            "Formatting Kafka's storage", [*tool, "format", f"--cluster-id={cluster_id}", "-c", properties]
        )
