"""How long the broker keeps things. These settings seldom change, so they are seldom read."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from confluent_kafka import KafkaException
from confluent_kafka.admin import ConfigResource, ResourceType

from kafkalistener.kafka.admin import TIMEOUT, Admin
from kafkalistener.snapshots.group import GroupSnapshot

_CHECK_SECONDS = 600
_Key = TypeVar("_Key")


class Retention:
    def __init__(self, admin: Admin) -> None:
        self._admin = admin
        self._of_offsets: float | None = None
        self._checked = -float("inf")

    def added_to(self, groups: Mapping[_Key, GroupSnapshot]) -> dict[_Key, GroupSnapshot]:
        """Raises nothing: a figure that the broker does not give, as many hosted ones do not, stays None."""
        if groups and time.monotonic() - self._checked > _CHECK_SECONDS:
            self._checked = time.monotonic()
            self._of_offsets = self._read_of_offsets()
        return {key: replace(group, offsets_retention=self._of_offsets) for key, group in groups.items()}

    def _read_of_offsets(self) -> float | None:
        client = self._admin.client
        try:
            node = client.describe_cluster(request_timeout=TIMEOUT).result().nodes[0]
            broker = ConfigResource(ResourceType.BROKER, str(node.id))
            config = client.describe_configs([broker], request_timeout=TIMEOUT)[broker].result()
            return 60 * float(config["offsets.retention.minutes"].value)
        except (KafkaException, LookupError):
            return None
