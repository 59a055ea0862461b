"""What a user writes. Docstrings become the field descriptions in the CRD and in docs/fields.md.

Optional fields stay None, so that the operator can tell what was written; `resolve.py` has the defaults.
"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, StrictInt, StrictStr

from kafkalistener.api.alerts import Alerts
from kafkalistener.api.fields import Count, Duration, Flag, ObjectName, TopicName
from kafkalistener.api.model import Model, Rule
from kafkalistener.api.rules import SPEC_RULES, above_zero, spellings
from kafkalistener.api.security import Sasl, Tls
from kafkalistener.api.values import PARTITIONS_PATTERN
from kafkalistener.snapshots.settings import METRICS_PORT, AckMode
from kafkalistener.snapshots.subscription import MAX_PARTITIONS

if TYPE_CHECKING:
    AckModeSpelling = str
else:
    AckModeSpelling = Literal[tuple(spellings(*AckMode))]
_SKIPS = "(has(self.skip) && self.skip)"


class TopicPartitions(Model):
    """Some partitions of one topic."""

    topic: TopicName
    """The topic."""
    partitions: (
        Annotated[StrictInt, Field(ge=0, le=MAX_PARTITIONS - 1)]
        | Annotated[StrictStr, Field(pattern=PARTITIONS_PATTERN, max_length=4096)]
    )
    """Partition numbers and ranges, such as `"0-3,7"`."""


class Http(Model):
    """Post each record to the container in `image`, over loopback, as a CloudEvent."""

    port: Annotated[StrictInt, Field(ge=1, le=65535)]
    """The port that the container listens on."""
    path: Annotated[StrictStr, Field(pattern=r"^/[!-~]*$", max_length=1024)] | None = None
    """The path to post to. Default: `/`."""
    timeout: Duration | None = None
    """How long one call may take. Default: `30s`."""
    content_type: Annotated[StrictStr, Field(pattern=r"^[!-~]+/[ -~]+$", max_length=256)] | None = None
    """The type of records that have no `content-type` header. Default: `application/octet-stream`."""

    rules = (
        Rule(
            f"self.port != {METRICS_PORT}", f"port {METRICS_PORT} serves the consumer's metrics; use another"
        ),
        above_zero("timeout"),
    )


class External(Model):
    """Run your own consumer from `image`. It is configured through `KAFKA_*` and `SPRING_KAFKA_*`."""


class WorkloadRef(Model):
    """A Deployment that already runs your own consumer."""

    name: ObjectName
    """The Deployment, in the listener's namespace."""


class Handler(Model):
    """The code that gets the records."""

    python: Annotated[StrictStr, Field(max_length=512)] | None = None
    """A function or class, as `module:name`. It is imported from the container's working directory."""
    http: Http | None = None
    """Post each record to the container in `image`, over loopback, as a CloudEvent."""
    external: External | None = None
    """Write `{}` to run your own consumer from `image`, configured through `KAFKA_*` and `SPRING_KAFKA_*`
    variables."""
    config_map: ObjectName | None = None
    """A ConfigMap whose keys are the handler's files. It becomes the working directory, so no image build is
    needed. Editing it rolls the pods."""

    rules = (
        Rule(
            "[has(self.python), has(self.http), has(self.external)].exists_one(written, written)",
            "set exactly one of python, http and external",
        ),
        Rule(
            "!has(self.python) || self.python.matches('^[A-Za-z_][A-Za-z0-9_.-]*:[A-Za-z_][A-Za-z0-9_.]*$')",
            "python must be module:name, such as billing.orders:handle",
        ),
        Rule("!has(self.configMap) || has(self.python)", "configMap holds a python handler; remove it"),
    )


class OnError(Model):
    """What happens to a record that fails. By default it is retried for ever."""

    attempts: Annotated[StrictInt, Field(ge=1, le=1_000_000)] | None = None
    """With `deadLetterTopic` or `skip`: the calls after which a record leaves. Default: 5."""
    backoff: Duration | None = None
    """The wait before the first retry. It doubles each time, with jitter. Default: `200ms`."""
    max_backoff: Duration | None = None
    """The longest wait between retries. Default: `30s`, or `backoff` if that is longer."""
    dead_letter_topic: TopicName | None = None
    """Where a record goes when it leaves, with its original bytes and Spring's headers. It must exist."""
    skip: Flag | None = None
    """Drop a record when it leaves. Default: false."""
    max_consecutive: Annotated[StrictInt, Field(ge=1, le=1_000_000_000)] | None = None
    """When this many records in a row of one partition have left, other than by `Reject`, the next is retried
    until one succeeds or the limit is raised. Default: 100."""

    rules = (
        Rule(f"!has(self.deadLetterTopic) || !{_SKIPS}", "set one of deadLetterTopic and skip, not both"),
        Rule(
            f"!(has(self.attempts) || has(self.maxConsecutive)) || has(self.deadLetterTopic) || {_SKIPS}",
            "attempts and maxConsecutive need deadLetterTopic or skip: true to say where a record then goes",
        ),
        above_zero("backoff"),
        above_zero("maxBackoff"),
        Rule(
            "!has(self.backoff) || !has(self.maxBackoff)"
            " || duration(self.backoff) <= duration(self.maxBackoff)",
            "backoff is longer than maxBackoff; lower the one or raise the other",
        ),
    )


class Scaling(Model):
    """How the number of pods follows the lag."""

    target_delay: Duration | None = None
    """How long a record may wait before it is handled. Default: `30s`."""
    max_replicas: Count | None = None
    """The most pods to run. Equal to `concurrency`, it fixes the size. Default: the cap."""
    mode: Literal["Auto", "Observe"] | None = None
    """`Observe` reports the size that it would choose in `status.recommendation`, and keeps `concurrency`
    pods or leaves a `workloadRef` alone. Default: `Auto`."""
    max_partitions: Count | None = None
    """Lets the operator add partitions to `topic`, up to this many, after sustained overload at the cap. Keys
    then move between partitions, and it cannot be undone. Default: the topic is never touched."""

    rules = (above_zero("targetDelay"),)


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
    groups each get them all. Required for your own consumer. Default: `<namespace>.<name>`."""
    group_protocol: Literal["classic", "consumer"] | None = None
    """`consumer` is KIP-848, which needs Kafka 4. Default: `classic`."""
    assignor: Literal["cooperative-sticky", "range", "roundrobin"] | None = None
    """How the classic protocol deals partitions out. To join a live group, name the one that it uses.
    Default: `cooperative-sticky`."""
    auto_offset_reset: Literal["earliest", "latest", "error"] | None = None
    """Where a partition with no valid commit starts. `latest` applies once: if the group has no commits,
    every partition's end is committed before any pod starts, and from then on it means `earliest`. `error`
    stops the pods. With `workloadRef` it only tells the operator what your consumer does. Default:
    `earliest`, or `latest` with `workloadRef`."""
    concurrency: Annotated[StrictInt, Field(le=MAX_PARTITIONS)] = 1
    """The fewest pods to run, reduced to the cap with an event. `kubectl scale` sets it. 0 lets the listener
    sleep while the topic is idle. Default: 1."""
    consumers_per_pod: Count | None = None
    """How many members of the group each pod of your own consumer runs. The cap is divided by it. Default:
    1."""
    ack_mode: AckModeSpelling | None = None
    """When finished records are committed: `RECORD`, `BATCH`, `TIME`, `COUNT`, `COUNT_TIME`, `MANUAL`,
    `MANUAL_IMMEDIATE` or `AUTO`. Spring's lower-case spellings work too. Default: `BATCH`."""
    ack_count: Annotated[StrictInt, Field(ge=1, le=1_000_000_000)] | None = None
    """With `COUNT` or `COUNT_TIME`: the records between commits. Default: 1."""
    ack_time: Duration | None = None
    """With `TIME`, `COUNT_TIME` or `AUTO`: the time between commits. Default: `5s`."""
    max_batch_size: Annotated[StrictInt, Field(ge=1, le=100_000)] | None = None
    """The most records in one batch. Default: 500."""
    delivery: Literal["AtLeastOnce", "AtMostOnce", "ExactlyOnce"] | None = None
    """`AtMostOnce` commits a record before it is handled. `ExactlyOnce` uses Kafka transactions if there is
    an `outputTopic`, and otherwise offsets that the handler keeps in its database. Default: `AtLeastOnce`."""
    ordering: Literal["Partition", "Key", "Unordered"] | None = None
    """Which records are handled one after another: those of a partition, those of a key, or none. Default:
    `Partition`."""
    max_in_flight: Annotated[StrictInt, Field(ge=1, le=4096)] | None = None
    """How many handler calls a pod runs at once. Default: 1, or 64 with `Key` or `Unordered`."""
    output_topic: TopicName | None = None
    """What the handler returns is produced here before the input is committed. It must exist."""
    id_header: Annotated[StrictStr, Field(min_length=1, max_length=256)] | None = None
    """The header that gives `record.id`, for handlers that deduplicate. Default: the id is the topic,
    partition and offset."""
    on_error: OnError | None = None
    """What happens to a record that fails. By default it is retried for ever."""
    handler: Handler | None = None
    """The code that gets the records. Without it or `workloadRef` the listener is a preview: it logs each
    record's position and size, and reads as group `<groupId>.preview`, so the real group misses nothing."""
    workload_ref: WorkloadRef | None = None
    """A Deployment that already runs your own consumer; immutable. The operator only scales and watches
    it."""
    scaling: Scaling | None = None
    """How the number of pods follows the lag."""
    alerts: Alerts | None = None
    """How the shipped Prometheus rules treat this listener."""
    suspend: Flag | None = None
    """Stop the pods. Status says when the broker will expire the offsets. Default: false."""
    tls: Tls | None = None
    """Encrypts the connections, and checks the brokers' certificates and names. `{}` trusts the system's
    roots. Default: on with `sasl` or an `SSL://` prefix, and otherwise off."""
    sasl: Sasl | None = None
    """How to log in to the brokers. Default: no login."""
    config: (
        Annotated[dict[str, StrictInt | Annotated[StrictStr, Field(max_length=4096)]], Field(max_length=64)]
        | None
    ) = None
    """Further client properties, for the pods only. Quote `"true"` and `"false"`. Those that another
    field owns, or that would break a promise, are refused."""
    image: Annotated[StrictStr, Field(pattern=r"^[!-~]+$", max_length=1024)] | None = None
    """The image with the handler. For `handler.python` it also holds the kafkalistener package. Default:
    the stock image."""
    template: dict[str, Any] | None = None
    """A pod template, merged over the operator's. Lists are merged by name; the handler's container is
    `app`."""

    rules = SPEC_RULES
