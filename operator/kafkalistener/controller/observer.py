"""Carries what each reading shows of one group into its trackers and the journal."""

import time
from math import inf

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.journal import Journal
from kafkalistener.controller.reference import ReferencedWorkload
from kafkalistener.controller.workload import Workload
from kafkalistener.health.commit_pace import CommitPace
from kafkalistener.health.consuming import patience
from kafkalistener.health.expiry import offsets_expiry
from kafkalistener.health.loss import LossTracker
from kafkalistener.health.monitor import Monitor
from kafkalistener.health.own_consumers import OwnConsumerTracker
from kafkalistener.health.progress import ProgressTracker
from kafkalistener.health.rebalances import RebalanceTracker, Roster
from kafkalistener.kafka.reader import Reading
from kafkalistener.scaling.cap import cap_of
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.workload import PodSnapshot


class Observer:
    def __init__(
        self,
        journal: Journal,
        workload: Workload | ReferencedWorkload,
        own: OwnConsumerTracker,
        *,
        was_stuck: bool,
    ) -> None:
        self._journal = journal
        self._workload = workload
        self.own = own
        self.monitor = Monitor(
            ProgressTracker(was_stuck=was_stuck),
            RebalanceTracker(journal.seen_rebalances()),
            LossTracker(journal.lost_records),
            CommitPace(journal.commit_interval),
        )

    def observe(
        self, listener: Listener, group: Reading | None, pods: tuple[PodSnapshot, ...], *, resetting: bool
    ) -> None:
        journal, monitor, workload = self._journal, self.monitor, self._workload
        now, rollout = time.time(), workload.rollout
        monitor.rebalances.happenings.observe(now, workload.replicas, workload.revision, rollout, pods)
        if not isinstance(group, GroupSnapshot):
            if group:
                monitor.lose_sight(now)
            return
        own_consumer = listener.kind.own_consumer
        if own_consumer:
            self.own.observe(group, workload.replicas)
        seats = max(workload.replicas, rollout.existing if rollout else 0) * listener.consumers_per_pod
        news = monitor.observe(
            group,
            Roster(pods, seats, named=not own_consumer),
            # One that calls assign() is no member.
            has_reader=bool(group.members or (self.own.self_assigned and rollout and rollout.ready)),
            uncommitted=listener.settings.reads_uncommitted,
            patience=patience(listener.target_delay),
        )
        if news and not resetting:
            journal.add_news(news, group.time)
        journal.lost_records, journal.commit_interval = monitor.loss.gap, monitor.pace.interval
        self._follow_cap(listener, group)
        journal.confirm_latest_start(listener, group)

    def follow_expiry(self, listener: Listener, reading: Reading | None, *, refused: bool) -> None:
        journal = self._journal
        if not listener.spec.suspend or refused:
            journal.offsets_expiry = None
        elif reading:
            group = reading if isinstance(reading, GroupSnapshot) else None
            if expiry := offsets_expiry(group, journal.asleep_since or time.time()):
                journal.offsets_expiry = min(expiry, journal.offsets_expiry or inf)

    def _follow_cap(self, listener: Listener, group: GroupSnapshot) -> None:
        journal = self._journal
        assignor = self.own.assignor if listener.kind.own_consumer else listener.settings.assignor
        cap = cap_of(
            group,
            expected_partitions=listener.spec.partitions,
            per_topic=assignor == "range",
            consumers_per_pod=listener.consumers_per_pod,
        )
        # A mistyped topic is no reason to stop the pods that still read the right one.
        if not journal.cap or cap.pods >= journal.cap.pods or (group.partitions and not group.missing_topics):
            journal.cap = cap
