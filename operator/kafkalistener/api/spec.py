"""What a user writes. Docstrings become the field descriptions in the CRD and in docs/fields.md.

Optional fields stay None, so that the operator can tell what was written; `resolve.py` has the defaults.
"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, StrictInt, StrictStr

from kafkalistener.api.client_properties import CONFIG_RULES
from kafkalistener.api.model import Model, Rule
from kafkalistener.api.values import BROKERS_PATTERN, DURATION_PATTERN, PARTITIONS_PATTERN
from kafkalistener.snapshots.settings import AckMode

MAX_PARTITIONS = 10_000

Duration = Annotated[StrictStr, Field(pattern=DURATION_PATTERN, max_length=32)]
TopicName = Annotated[StrictStr, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=249)]
Count = Annotated[StrictInt, Field(ge=1, le=MAX_PARTITIONS)]


def _spellings(*modes: AckMode) -> list[str]:
    forms = (form for mode in modes for form in (mode.value, mode.lower(), mode.lower().replace("_", "-")))
    return list(dict.fromkeys(forms))


def _only_with_ack_modes(field: str, *modes: AckMode) -> Rule:
    return Rule(
        f"!has(self.{field}) || (has(self.ackMode) && self.ackMode in {_spellings(*modes)})",
        f"{field} needs ackMode {' or '.join(modes)}; set that or remove {field}",
    )


def _above_zero(field: str) -> Rule:
    return Rule(f"!has(self.{field}) || self.{field}.matches('[1-9]')", f"{field} must be longer than zero")


if TYPE_CHECKING:
    AckModeSpelling = str
else:
    AckModeSpelling = Literal[tuple(_spellings(*AckMode))]
_KIP_848 = "(has(self.groupProtocol) && self.groupProtocol == 'consumer')"


class TopicPartitions(Model):
    """Some partitions of one topic."""

    topic: TopicName
    """The topic."""
    partitions: (
        Annotated[StrictInt, Field(ge=0, le=MAX_PARTITIONS - 1)]
        | Annotated[StrictStr, Field(pattern=PARTITIONS_PATTERN, max_length=4096)]
    )
    """Partition numbers and ranges, such as `"0-3,7"`."""


class Handler(Model):
    """The code that gets the records."""

    python: Annotated[StrictStr, Field(max_length=512)]
    """A function, as `module:name`. It is imported from the container's working directory."""
    config_map: (
        Annotated[StrictStr, Field(pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=253)] | None
    ) = None
    """A ConfigMap whose keys are the handler's files. It becomes the working directory, so no image build is
    needed. Editing it rolls the pods."""

    rules = (
        Rule(
            "self.python.matches('^[A-Za-z_][A-Za-z0-9_.-]*:[A-Za-z_][A-Za-z0-9_.]*$')",
            "python must be module:name, such as billing.orders:handle",
        ),
    )


class Scaling(Model):
    """How the number of pods follows the lag."""

    target_delay: Duration | None = None
    """How long a record may wait before it is handled. Default: `30s`."""
    max_replicas: Count | None = None
    """The most pods to run. Equal to `concurrency`, it fixes the size. Default: the cap."""

    rules = (_above_zero("targetDelay"),)


class Spec(Model):
    """What to read, and how."""

    bootstrap_servers: Annotated[StrictStr, Field(max_length=4096)]
    """The brokers, as comma-separated `host:port`. The operator connects too, and looks a bare Service name
    up in the listener's namespace."""
    topic: TopicName | None = None
    """The topic to read. Set exactly one of `topic`, `topics`, `topicPattern` and `topicPartitions`."""
    topics: Annotated[list[TopicName], Field(min_length=1, max_length=1000)] | None = None
    """Several topics to read."""
    topic_pattern: Annotated[StrictStr, Field(min_length=1, max_length=1024)] | None = None
    """An RE2 pattern. Every topic whose whole name matches is read, except names that start with `__`."""
    topic_partitions: Annotated[list[TopicPartitions], Field(min_length=1, max_length=100)] | None = None
    """Read only these partitions. The pods share them evenly."""
    partitions: Count | None = None
    """With `topic`: the partition count that you expect. If the broker's differs, status says so and the
    smaller one sets the cap. All partitions are read either way. Default: the broker's count."""
    group_id: Annotated[StrictStr, Field(pattern=r"^[^\x00-\x1f]+$", max_length=512)] | None = None
    """The consumer group; immutable. Pods of one listener share the records, and listeners with different
    groups each get them all. Default: `<namespace>.<name>`."""
    group_protocol: Literal["classic", "consumer"] | None = None
    """`consumer` is KIP-848, which needs Kafka 4. Default: `classic`."""
    assignor: Literal["cooperative-sticky", "range", "roundrobin"] | None = None
    """How the classic protocol deals partitions out. To join a live group, name the one that it uses.
    Default: `cooperative-sticky`."""
    auto_offset_reset: Literal["earliest", "latest", "error"] | None = None
    """Where a partition with no valid commit starts. `latest` applies once: if the group has no commits,
    every partition's end is committed before any pod starts, and from then on it means `earliest`. `error`
    stops the pods. Default: `earliest`."""
    concurrency: Annotated[StrictInt, Field(le=MAX_PARTITIONS)] = 1
    """The fewest pods to run, reduced to the cap with an event. `kubectl scale` sets it. Default: 1."""
    ack_mode: AckModeSpelling | None = None
    """When finished records are committed: `RECORD`, `BATCH`, `TIME`, `COUNT`, `COUNT_TIME`, `MANUAL`,
    `MANUAL_IMMEDIATE` or `AUTO`. Spring's lower-case spellings work too. Default: `BATCH`."""
    ack_count: Annotated[StrictInt, Field(ge=1, le=1_000_000_000)] | None = None
    """With `COUNT` or `COUNT_TIME`: the records between commits. Default: 1."""
    ack_time: Duration | None = None
    """With `TIME`, `COUNT_TIME` or `AUTO`: the time between commits. Default: `5s`."""
    max_batch_size: Annotated[StrictInt, Field(ge=1, le=100_000)] | None = None
    """The most records in one batch. Default: 500."""
    handler: Handler | None = None
    """The code that gets the records. Without it the listener is a preview: it logs each record's position
    and size, and reads as group `<groupId>.preview`, so the real group misses nothing."""
    scaling: Scaling | None = None
    """How the number of pods follows the lag."""
    suspend: Annotated[bool, Field(strict=True)] | None = None
    """Stop the pods. Status says when the broker will expire the offsets. Default: false."""
    config: (
        Annotated[dict[str, StrictInt | Annotated[StrictStr, Field(max_length=4096)]], Field(max_length=64)]
        | None
    ) = None
    """Further librdkafka properties, for the pods only. Quote `"true"` and `"false"`. Those that another
    field owns, or that would break a promise, are refused."""
    image: Annotated[StrictStr, Field(pattern=r"^\S+$", max_length=1024)] | None = None
    """An image that holds the handler and the kafkalistener package. Default: the stock image."""
    template: dict[str, Any] | None = None
    """A pod template, merged over the operator's. Lists are merged by name; the handler's container is
    `app`."""

    rules = (
        Rule(
            f"self.bootstrapServers.matches(r'{BROKERS_PATTERN}')",
            "bootstrapServers must be host:port pairs with commas between, such as kafka-0:9092,kafka-1:9092",
        ),
        Rule(
            "[has(self.topic), has(self.topics), has(self.topicPattern), has(self.topicPartitions)]"
            ".exists_one(written, written)",
            "set exactly one of topic, topics, topicPattern and topicPartitions",
        ),
        Rule(
            "!has(self.topicPattern) || ''.matches(self.topicPattern) in [true, false]",
            "topicPattern must be an RE2 pattern, such as orders[.].*",
        ),
        Rule("!has(self.partitions) || has(self.topic)", "partitions goes with topic only; remove it"),
        Rule(
            "has(self.groupId) == has(oldSelf.groupId)"
            " && (!has(self.groupId) || self.groupId == oldSelf.groupId)",
            "groupId is immutable; create another listener to read as another group",
        ),
        Rule(
            f"!has(self.assignor) || !{_KIP_848}",
            "under groupProtocol: consumer the broker assigns partitions; remove assignor",
        ),
        Rule(
            f"!has(self.topicPartitions) || !{_KIP_848}",
            "topicPartitions needs groupProtocol: classic",
        ),
        Rule(
            "!has(self.topicPartitions) || !has(self.assignor) || self.assignor == 'roundrobin'",
            "topicPartitions are dealt out round-robin; remove assignor",
        ),
        Rule("self.concurrency >= 1", "concurrency must be at least 1; to stop the pods, set suspend: true"),
        Rule(
            "!has(self.scaling) || !has(self.scaling.maxReplicas)"
            " || self.scaling.maxReplicas >= self.concurrency",
            "concurrency is above scaling.maxReplicas; lower the one or raise the other",
        ),
        _only_with_ack_modes("ackCount", AckMode.COUNT, AckMode.COUNT_TIME),
        _only_with_ack_modes("ackTime", AckMode.TIME, AckMode.COUNT_TIME, AckMode.AUTO),
        _above_zero("ackTime"),
        Rule(
            "!has(self.image) || has(self.handler)",
            "image needs handler.python to say what to call in it; for a preview, remove image",
        ),
        *CONFIG_RULES,
        Rule(
            f"!has(self.config) || !{_KIP_848}"
            " || !('session.timeout.ms' in self.config || 'heartbeat.interval.ms' in self.config)",
            "under groupProtocol: consumer the broker sets session.timeout.ms and heartbeat.interval.ms;"
            " remove them from config",
        ),
    )
