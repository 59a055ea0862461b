"""Asks the policy for a size, and sees to what its answer needs from Kafka."""

import time

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.feed import Feed
from kafkalistener.controller.journal import Journal
from kafkalistener.health.sleep import OffsetKeeper
from kafkalistener.kafka import changes
from kafkalistener.scaling.policy import Decision, Goal, Scaler
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot

_SECONDS_BETWEEN_GROWTHS = 30  # Brokers learn of new partitions one by one, and a refusal tends to last.


class Sizer:
    def __init__(self, feed: Feed, journal: Journal) -> None:
        self._feed = feed
        self._journal = journal
        self._scaler = Scaler(journal.learnt)
        self._keeper = OffsetKeeper(journal.asleep_since)
        self._next_growth = 0.0
        self._growth_refused: Fault | None = None
        self.limit: Fault | None = None
        """Why more pods cannot help."""
        self.obstacle: Fault | None = None

    async def decide(
        self, listener: Listener, replicas: int, group: GroupSnapshot | None, *, hands_off: bool
    ) -> Decision:
        """The size to set. With `hands_off` it is only recorded, as advice."""
        advising = hands_off or listener.only_observes
        may_sleep = listener.spec.concurrency == 0 and not listener.spec.suspend and not advising
        self.obstacle = None
        only_watches = listener.spec.workload_ref and listener.only_observes
        self._journal.holds_group = not (self._feed.refused or only_watches)
        if advising and not listener.spec.suspend:
            self._keeper = OffsetKeeper(None)
        elif group:
            await self._keep_offsets(listener, replicas, group)
        needs_member = may_sleep and group is not None and self._keeper.needs_member(group)
        goal = self._goal(listener, 1 if needs_member else listener.spec.concurrency)
        decision = self._scaler.decide(goal, replicas, group)
        if needs_member and replicas == 0:
            decision = decision._replace(reason="the group needs a member, so that its offsets do not expire")
        if decision.partitions and group:
            await self._grow_topic(group, decision.partitions)
        self.limit = (decision.partitions and self._growth_refused) or decision.limit
        self._journal.learnt, self._journal.asleep_since = self._scaler.learnt, self._keeper.asleep_since
        self._journal.recommend(decision if advising and group else None)
        if listener.spec.workload_ref:
            # Neither a dead broker nor a mistyped topic is a reason to shrink somebody's Deployment.
            informed = listener.spec.suspend or (group and group.partitions and not group.missing_topics)
            return decision if informed else Decision(replicas)
        if self._feed.refused:
            return Decision(0, "the listener may not use its group")
        return goal.fewest if listener.only_observes else decision

    def most(self, listener: Listener) -> int:
        return self._goal(listener, listener.spec.concurrency).most.replicas

    def _goal(self, listener: Listener, concurrency: int) -> Goal:
        return Goal(
            concurrency=concurrency,
            target_delay=listener.target_delay,
            cap=self._journal.cap,
            max_replicas=listener.scaling.max_replicas,
            suspended=bool(listener.spec.suspend),
            consumers_per_pod=listener.consumers_per_pod,
            own_consumer=listener.kind.own_consumer,
            ordering=listener.settings.ordering,
            max_in_flight=listener.settings.max_in_flight,
            starts_at_oldest=listener.kind.own_consumer and not listener.may_start_at_end,
            max_partitions=listener.scaling.max_partitions,
        )

    async def _keep_offsets(self, listener: Listener, replicas: int, group: GroupSnapshot) -> None:
        if (commits := self._keeper.observe(group, replicas)) is not None:
            try:
                if commits:
                    await self._feed.call(changes.repeat_commits, listener.settings.group_id, commits)
                self._keeper.fell_asleep()
            except FaultError as error:
                self.obstacle = error.fault

    async def _grow_topic(self, group: GroupSnapshot, partitions: int) -> None:
        if time.monotonic() < self._next_growth:
            return
        self._next_growth = time.monotonic() + _SECONDS_BETWEEN_GROWTHS
        self._growth_refused = None
        try:
            if await self._feed.call(changes.add_partitions, group.partitions[0].id.topic, partitions):
                self._journal.add_partitions(group, partitions)
        except FaultError as error:
            self._growth_refused = Fault(
                "PartitionsRefused",
                f"More partitions are needed and could not be added. {error.fault.message} "
                "The operator needs Alter on the topic.",
            )
