"""What the operator reports. Docstrings become the field descriptions in the CRD and in docs/fields.md."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from kafkalistener.api.model import Model

MOST_ENTRIES = 10
Long = Annotated[int, Field(json_schema_extra={"format": "int64"})]


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


class Reported(Model):
    # An operator that was rolled back still has to read what a later one wrote.
    model_config = ConfigDict(extra="ignore", validate_by_name=True)


class Condition(Reported):
    """One verdict."""

    type: str
    """`Ready`, `Reconciling`, `Stalled`, `Consuming`, `GroupStable` or `ScalingLimited`."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    reason: str
    """The cause, as one word."""
    message: str
    """The cause, and what to do about it."""
    last_transition_time: datetime
    """When `status` last changed."""
    observed_generation: Long
    """The generation of the spec that was judged."""


class PartitionStatus(Reported):
    """One partition that is behind."""

    topic: str
    """The topic."""
    partition: int
    """The partition's number."""
    lag: Long
    """Records after the committed offset."""
    delay: str
    """How long its oldest unfinished record has waited."""
    offset: Long | None = None
    """Its oldest unfinished record."""
    owner: str | None = None
    """The pod, or other client, that reads it."""
    failing_offset: Long | None = None
    """The record that is being retried."""
    error: str | None = None
    """The type of the error that the record raises."""


class ScaleStep(Reported):
    """One change in the number of pods."""

    time: datetime
    """When it was made."""
    from_replicas: int
    """Pods before."""
    to_replicas: int
    """Pods after."""
    reason: str
    """Why, with its figures."""


class Rebalance(Reported):
    """One rebalance of the group."""

    time: datetime
    """When it was seen to end."""
    duration: str
    """How long it was seen to last. One that fell between two reads shows `0s`."""
    members: int
    """Members afterwards."""
    joined: int
    """Members that joined."""
    left: int
    """Members that left."""
    cause: str = "Unknown"
    """`ScaleStep`, `Rollout` and `PartitionsChanged` are expected. The others are `OutOfMemory`, `Crash`,
    `Eviction`, `PodDeleted`, `PollTimeout`, `SessionTimeout`, `Stranger`, `BrokerOutage` and `Unknown`."""
    detail: str | None = None
    """What points to that cause."""


class Incident(Reported):
    """Records that were lost or rewound, with less than ten minutes between one time and the next."""

    since: datetime
    """When it was first seen."""
    time: datetime
    """When it was last seen."""
    records: Long
    """How many, counted in offsets."""
    partitions: str
    """The first partitions."""


class OffsetMove(Reported):
    """One partition of a reset."""

    topic: str
    """The topic."""
    partition: int
    """The partition's number."""
    from_offset: Long | None = None
    """The commit before, if there was one."""
    to_offset: Long
    """The next record to be read."""

    def __str__(self) -> str:
        before = "no commit" if self.from_offset is None else self.from_offset
        return f"{self.topic}-{self.partition}: {before} → {self.to_offset}"


class Reset(Reported):
    """The answer to a request of `kubectl kafkalistener reset`."""

    number: Long
    """The request's number. One that is no higher than this is never carried out."""
    id: str
    """Tells the request from another of the same number."""
    phase: Literal["Previewed", "Stopping", "Moving", "Done", "Failed"]
    """How far it has come. The pods are held at zero while `Stopping` and `Moving`."""
    time: datetime
    """When the phase began."""
    target: str
    """What was asked for."""
    message: str | None = None
    """Why it failed."""
    group: str | None = None
    """A digest of the brokers and the group that it is for."""
    replicas: int | None = None
    """The pods to go back to."""
    partitions: int | None = None
    """How many partitions it moves."""
    skipped: Long | None = None
    """The records that are passed over, counted in offsets."""
    repeated: Long | None = None
    """The records that are read again, counted in offsets."""
    moves: list[OffsetMove] | None = None
    """The offsets: all of them while `Moving`, and otherwise the first hundred."""

    @property
    def holds_pods(self) -> bool:
        return self.phase in ("Stopping", "Moving")


class LatestStart(Reported):
    """The one use of `autoOffsetReset: latest`."""

    time: datetime
    """When it applied."""
    group_id: str
    """The group that it applied to."""
    topics: str
    """What the listener was reading."""
    partitions: int
    """How many partitions there were."""
    skipped: Long
    """The records that were passed over; 0 if the group was already in use."""


class Recommendation(Reported):
    """The size that the operator would choose."""

    replicas: int
    """The number of pods."""
    reason: str
    """Why, with the figures of the time when it first chose so."""


class LearntFigures(Reported):
    """What the scaling policy has learnt."""

    capacity: float | None = None
    """The records that a pod handles in a second."""
    ceiling: int | None = None
    """The size beyond which more pods did not help."""
    ceiling_until: datetime | None = None
    """When a larger size may be tried again."""


class PartitionsAdded(Reported):
    """One growth of the topic."""

    time: datetime
    """When it was made."""
    from_partitions: int
    """Partitions before."""
    to_partitions: int
    """Partitions after."""


class Status(Reported):
    """What the operator sees. Figures from Kafka are absent while Kafka cannot be read."""

    observed_generation: Long = -1
    """The generation of the spec that this status describes."""
    conditions: (
        Annotated[
            list[Condition],
            Field(
                json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}
            ),
        ]
        | None
    ) = None
    """The verdicts, as kstatus reads them."""
    topics: str | None = None
    """What is read, in short."""
    group_id: str | None = None
    """The group that the pods join."""
    holds_group: bool | None = None
    """Whether this listener has its consumer group, which no other may then use."""
    replicas: int | None = None
    """The pods that the Deployment is set to."""
    ready_replicas: int | None = None
    """The pods that are ready."""
    selector: str | None = None
    """The label selector of the pods."""
    partitions: int | None = None
    """The partitions read."""
    cap: int | None = None
    """The most pods that the partitions can feed."""
    cap_reason: str | None = None
    """What sets the cap."""
    lag: Long | None = None
    """Records after the committed offsets."""
    delay: str | None = None
    """How long the oldest unfinished record has waited."""
    time_to_drain: str | None = None
    """How long the backlog will take to go, while it is shrinking."""
    retention_deadline: datetime | None = None
    """The earliest time at which retention may delete a record that is waiting."""
    lost_records: Long | None = None
    """Records after the committed offsets that Kafka has deleted."""
    last_loss: Incident | None = None
    """The last time that Kafka deleted records before the group had finished them."""
    last_rewind: Incident | None = None
    """The last time that commits went back, other than by `reset`."""
    commit_interval: str | None = None
    """The longest that your own consumer has lately taken to commit while records were waiting."""
    group_state: str | None = None
    """`Stable`, `Empty`, `PreparingRebalance`, `CompletingRebalance` or, under KIP-848, `Reconciling`."""
    members: int | None = None
    """The members of the group."""
    worst_partitions: list[PartitionStatus] | None = None
    """The ten partitions that are failing or furthest behind."""
    scale_steps: list[ScaleStep] | None = None
    """The last ten changes in the number of pods."""
    recommendation: Recommendation | None = None
    """The size that the operator would choose, while it only observes or something else sets the size."""
    learnt: LearntFigures | None = None
    """What the scaling policy has learnt, kept for the operator's next start."""
    partitions_added: PartitionsAdded | None = None
    """The last time that `scaling.maxPartitions` let the operator grow the topic."""
    asleep_since: datetime | None = None
    """While the listener sleeps or is suspended: when its group last had a member."""
    rebalances: list[Rebalance] | None = None
    """The last ten rebalances."""
    latest_start: LatestStart | None = None
    """Set once `autoOffsetReset: latest` has applied."""
    reset: Reset | None = None
    """The last reset of the offsets."""
    reset_preview: Reset | None = None
    """What a reset would do, while the plugin asks."""
    offsets_expire_at: datetime | None = None
    """While suspended: the earliest time at which the broker may delete the committed offsets."""
    rolled_out: str | None = None
    """The revision of the pods that has finished rolling out."""

    def condition(self, kind: str) -> Condition | None:
        return next((each for each in self.conditions or () if each.type == kind), None)
