"""The pods' configuration, which the operator hands over as JSON in one environment variable.

A user's image may hold an older package than the operator. Defaults are left out, so that such an image runs
until a listener uses a setting that it does not know, and then stops. A default therefore never changes
without a new `version`.
"""

from enum import StrEnum
from typing import Literal

import msgspec

from kafkalistener.snapshots.connection import NO_CREDENTIALS, PLAIN_TEXT, Credentials, Security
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


class _Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ErrorPolicy(_Settings, frozen=True):
    attempts: int = 5
    backoff: float = 0.2
    max_backoff: float = 30.0
    dead_letter_topic: str | None = None
    skip: bool = False
    max_consecutive: int = 100

    @property
    def lets_records_leave(self) -> bool:
        return self.skip or self.dead_letter_topic is not None


class HttpTarget(_Settings, frozen=True):
    port: int
    path: str = "/"
    timeout: float = 30.0
    content_type: str = "application/octet-stream"


class ConsumerSettings(_Settings, frozen=True, kw_only=True, tag_field="version", tag=1):
    brokers: tuple[str, ...]
    group_id: str
    subscription: Subscription
    handler: str | None = None
    http: HttpTarget | None = None
    group_protocol: Literal["classic", "consumer"] = "classic"
    assignor: Literal["cooperative-sticky", "range", "roundrobin"] = "cooperative-sticky"
    offset_reset: Literal["earliest", "error"] = "earliest"
    ack_mode: AckMode = AckMode.BATCH
    ack_count: int = 1
    ack_seconds: float = 5.0
    max_batch_size: int = 500
    delivery: Literal["AtLeastOnce", "AtMostOnce", "ExactlyOnce"] = "AtLeastOnce"
    ordering: Literal["Partition", "Key", "Unordered"] = "Partition"
    max_in_flight: int = 1
    output_topic: str | None = None
    id_header: str | None = None
    on_error: ErrorPolicy = ErrorPolicy()
    config: dict[str, str] = {}
    grace_seconds: float = 30.0
    """From SIGTERM to SIGKILL."""
    security: Security = PLAIN_TEXT
    credentials: Credentials = NO_CREDENTIALS
    """Never handed over: the process that consumes reads them from files."""

    @property
    def reads_uncommitted(self) -> bool:
        return self.config.get("isolation.level", "").lower() == "read_uncommitted"

    @property
    def at_most_once(self) -> bool:
        return self.delivery == "AtMostOnce"

    @property
    def exactly_once(self) -> bool:
        return self.delivery == "ExactlyOnce"

    @property
    def transactional(self) -> bool:
        return self.exactly_once and self.output_topic is not None

    @property
    def offsets_in_database(self) -> bool:
        return self.exactly_once and self.output_topic is None

    @property
    def written_topics(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.output_topic, self.on_error.dead_letter_topic)))

    @property
    def drain_seconds(self) -> float:
        """How long a stop or a revoke waits for the work in hand. The rest is for committing and leaving."""
        return max(self.grace_seconds - 10, self.grace_seconds / 2)

    def encode(self) -> str:
        return msgspec.json.encode(msgspec.structs.replace(self, credentials=NO_CREDENTIALS)).decode()

    @classmethod
    def decode(cls, text: str) -> ConsumerSettings:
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
