"""How long the broker keeps things, and how old the backlogs are. Both are read seldom, and may be denied."""

import time
from collections.abc import Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from heapq import nlargest
from math import inf
from typing import NamedTuple

from confluent_kafka import KafkaException
from confluent_kafka.admin import ConfigResource, ResourceType

from kafkalistener.kafka.admin import TIMEOUT, Admin
from kafkalistener.kafka.ages import Timestamps, timestamps
from kafkalistener.snapshots.group import Age, GroupSnapshot, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId

_CHECK_SECONDS = 600
_TOPIC_SECONDS = 30  # Somebody who is alerted raises the retention, and wants to see it.
_SURVEY_SECONDS = 10
_SECONDS_BETWEEN_SURVEYS = 2
_PARTITIONS_PER_SURVEY = 240


class _Policy(NamedTuple):
    read_at: float
    seconds: float = inf
    by_size: bool = False


class _Finding(NamedTuple):
    start: int
    offsets: range
    timestamps: Timestamps
    kept_for: float
    """How old the log was when its size limit was last seen to cut it."""


@dataclass(slots=True)
class _Backlog:
    """Of one group."""

    surveyed: float
    ends: dict[PartitionId, int]
    """Of the partitions that had a backlog then."""
    findings: dict[PartitionId, _Finding] = field(default_factory=dict)
    ages: tuple[Age, ...] = ()


class Retention:
    def __init__(self, admin: Admin) -> None:
        self._admin = admin
        self._of_offsets: float | None = None
        self._checked = self._surveyed = -inf
        self._policies: dict[str, _Policy] = {}
        self._backlogs: dict[Hashable, _Backlog] = {}

    def added_to[Key: Hashable](self, groups: Mapping[Key, GroupSnapshot]) -> dict[Key, GroupSnapshot]:
        """Raises nothing: a figure that the broker does not give, as many hosted ones do not, stays None."""
        now = time.monotonic()
        if groups and now - self._checked > _CHECK_SECONDS:
            self._checked = now
            self._of_offsets = self._read_of_offsets()
            self._backlogs = {k: b for k, b in self._backlogs.items() if now - b.surveyed < _CHECK_SECONDS}
            self._policies = {k: p for k, p in self._policies.items() if now - p.read_at < _CHECK_SECONDS}
        for key in groups.keys() - self._backlogs.keys():
            self._backlogs[key] = _Backlog(now, _ends(groups[key]))
        if groups and now - self._surveyed > _SECONDS_BETWEEN_SURVEYS:
            self._survey(groups, now)
            self._surveyed = time.monotonic()
        return {
            key: replace(group, offsets_retention=self._of_offsets, ages=self._backlogs[key].ages)
            for key, group in groups.items()
        }

    def _survey[Key: Hashable](self, groups: Mapping[Key, GroupSnapshot], now: float) -> None:
        """Only a backlog that was there at the last survey is looked up, so a group that keeps up is free."""
        due = (key for key in groups if now - self._backlogs[key].surveyed > _SURVEY_SECONDS)
        asked: dict[PartitionId, int] = {}
        chosen: list[tuple[_Backlog, list[PartitionSnapshot]]] = []
        for key in sorted(due, key=lambda key: self._backlogs[key].surveyed):
            backlog, group = self._backlogs[key], groups[key]
            old = (p for p in group.partitions if p.id in backlog.ends and p.finished < backlog.ends[p.id])
            standing = nlargest(_PARTITIONS_PER_SURVEY, old, key=lambda each: each.lag)
            new = {each.id: each.finished for each in standing if not _known(backlog, each)}
            # A request can name a partition only once. A group that does not fit is first next time.
            if len(asked) + len(new) <= _PARTITIONS_PER_SURVEY and asked.keys().isdisjoint(new):
                asked |= new
                chosen.append((backlog, standing))
                backlog.surveyed, backlog.ends = now, _ends(group)
        found: dict[PartitionId, Timestamps] = {}
        with suppress(KafkaException):
            found = timestamps(self._admin.client, asked) if asked else {}
        self._read_policies({each.id.topic for _, standing in chosen for each in standing}, now)
        for backlog, standing in chosen:
            self._update(backlog, standing, found)

    def _update(
        self, backlog: _Backlog, standing: list[PartitionSnapshot], found: Mapping[PartitionId, Timestamps]
    ) -> None:
        findings, ages, now = {}, [], time.time()
        for each in standing:
            policy, finding = self._policies[each.id.topic], backlog.findings.get(each.id)
            if not _known(backlog, each) and (stamps := found.get(each.id)):
                kept_for = finding.kept_for if finding else inf
                if finding and each.start > finding.start and now - finding.timestamps.first < policy.seconds:
                    kept_for = now - stamps.first  # What has gone was too young to go by time.
                finding = _Finding(each.start, range(each.finished, each.end), stamps, kept_for)
            if finding:
                findings[each.id] = finding
                seconds = min(policy.seconds, finding.kept_for if policy.by_size else inf)
                retention = seconds if seconds < inf else None
                ages.append(Age(each.id, finding.offsets, finding.timestamps.wanted, retention))
        backlog.findings, backlog.ages = findings, tuple(ages)

    def _read_policies(self, topics: Collection[str], now: float) -> None:
        stale = [
            t for t in topics if t not in self._policies or now - self._policies[t].read_at > _TOPIC_SECONDS
        ]
        if not stale:
            return
        resources = [ConfigResource(ResourceType.TOPIC, topic) for topic in stale]
        answers = self._admin.client.describe_configs(resources, request_timeout=TIMEOUT)
        for resource, answer in answers.items():
            policy = self._policies.get(resource.name, _Policy(now))._replace(read_at=now)
            with suppress(KafkaException, LookupError, TypeError, ValueError):
                config = {name: entry.value for name, entry in answer.result().items()}
                deletes, milliseconds = "delete" in config["cleanup.policy"], int(config["retention.ms"])
                seconds = milliseconds / 1000 if deletes and milliseconds >= 0 else inf
                policy = _Policy(now, seconds, deletes and int(config.get("retention.bytes", -1)) >= 0)
            self._policies[resource.name] = policy

    def _read_of_offsets(self) -> float | None:
        client = self._admin.client
        try:
            node = client.describe_cluster(request_timeout=TIMEOUT).result().nodes[0]
            broker = ConfigResource(ResourceType.BROKER, str(node.id))
            config = client.describe_configs([broker], request_timeout=TIMEOUT)[broker].result()
            return 60 * float(config["offsets.retention.minutes"].value)
        except KafkaException, LookupError:
            return None


def _ends(group: GroupSnapshot) -> dict[PartitionId, int]:
    return {each.id: each.end for each in group.partitions if each.committed != each.end and each.lag}


def _known(backlog: _Backlog, partition: PartitionSnapshot) -> bool:
    finding = backlog.findings.get(partition.id)
    return finding is not None and (finding.start, finding.offsets.start) == (
        partition.start,
        partition.finished,
    )
