"""The pods' configuration, which the operator hands over as JSON in one environment variable.

A user's image may hold an older package than the operator. Defaults are left out, so that such an image runs
until a listener uses a setting that it does not know, and then stops. A default therefore never changes
without a new `version`.
"""

from enum import StrEnum
from typing import Literal

import msgspec

from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.subscription import Subscription

SETTINGS_VARIABLE = "KAFKALISTENER_SETTINGS"
POD_NAME_VARIABLE = "KAFKALISTENER_POD"
METRICS_PORT = 9464


class AckMode(StrEnum):
    RECORD = "RECORD"
    BATCH = "BATCH"
    TIME = "TIME"
    COUNT = "COUNT"
    COUNT_TIME = "COUNT_TIME"
    MANUAL = "MANUAL"
    MANUAL_IMMEDIATE = "MANUAL_IMMEDIATE"
    AUTO = "AUTO"

    @property
    def manual(self) -> bool:
        return self in (AckMode.MANUAL, AckMode.MANUAL_IMMEDIATE)


class ConsumerSettings(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="version",
    tag=1,
):
    brokers: tuple[str, ...]
    group_id: str
    subscription: Subscription
    handler: str | None = None
    group_protocol: Literal["classic", "consumer"] = "classic"
    assignor: Literal["cooperative-sticky", "range", "roundrobin"] = "cooperative-sticky"
    offset_reset: Literal["earliest", "error"] = "earliest"
    ack_mode: AckMode = AckMode.BATCH
    ack_count: int = 1
    ack_seconds: float = 5.0
    max_batch_size: int = 500
    config: dict[str, str] = {}
    grace_seconds: float = 30.0
    """From SIGTERM to SIGKILL."""

    @property
    def reads_uncommitted(self) -> bool:
        return self.config.get("isolation.level", "").lower() == "read_uncommitted"

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def decode(cls, text: str) -> "ConsumerSettings":
        try:
            return msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError as error:
            raise FaultError(
                Fault(
                    "UnknownSetting",
                    f"The image's kafkalistener package does not know one of the listener's settings "
                    f"({error}). Rebuild the image with the operator's version of the package.",
                )
            ) from None
