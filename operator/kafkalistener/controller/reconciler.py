"""One listener's loop. It has its own task and its own retries, so its troubles hold up no other."""

import asyncio
import logging
import random
import time
from contextlib import suppress
from math import inf

from aiohttp import ClientError

from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import Status
from kafkalistener.controller.cache import Family
from kafkalistener.controller.child import ListenerGone
from kafkalistener.controller.feed import Feed
from kafkalistener.controller.journal import Journal
from kafkalistener.controller.kube import ApiError, Kube
from kafkalistener.controller.names import Owner
from kafkalistener.controller.objects import ListenerObject
from kafkalistener.controller.reference import ReferencedWorkload
from kafkalistener.controller.report import Report
from kafkalistener.controller.reporter import Reporter
from kafkalistener.controller.sizer import Sizer
from kafkalistener.controller.workload import Workload
from kafkalistener.health.conditions import ConditionType, judge
from kafkalistener.health.consuming import NOT_ADVANCING
from kafkalistener.health.expiry import offsets_expiry
from kafkalistener.health.facts import Facts
from kafkalistener.health.own_consumers import OwnConsumerTracker
from kafkalistener.health.progress import PartitionProgress, ProgressTracker
from kafkalistener.health.readiness import SELF_ASSIGNED, rolled_out
from kafkalistener.health.rebalances import RebalanceTracker
from kafkalistener.kafka import changes
from kafkalistener.kafka.reader import Reading
from kafkalistener.scaling.cap import cap_of
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot

_LONGEST_SLEEP = 10
_FIRST_BACKOFF = 0.2
log = logging.getLogger(__name__)


class Reconciler:
    def __init__(
        self,
        kube: Kube,
        feed: Feed,
        workload: Workload | ReferencedWorkload,
        owner: Owner,
        family: Family,
        wanted: ListenerObject,
        status: Status,
    ) -> None:
        self.owner = owner
        self.wanted = wanted
        self.report: Report | None = None
        self._family = family
        self._feed = feed
        self._workload = workload
        self._reporter = Reporter(kube, owner, status)
        self._journal = Journal.resume(status)
        self._at_zero = -inf
        self._forget_group()

    async def run(self) -> None:
        """Call it only once the cache is complete."""
        self._workload.resume(self._reporter.status.replicas)
        backoff = _FIRST_BACKOFF
        try:
            while True:
                self._family.changed.clear()
                if await self._try_pass():
                    backoff = _FIRST_BACKOFF
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_LONGEST_SLEEP):
                            await self._family.changed.wait()
                else:
                    self._journal.errors_total += 1
                    await asyncio.sleep(backoff * random.uniform(0.5, 1))
                    backoff = min(backoff * 2, _LONGEST_SLEEP)
        except ListenerGone:
            self.report = None
        finally:
            self._feed.close()

    async def _try_pass(self) -> bool:
        extra = {"listener": str(self.owner)}
        try:
            if self.wanted.deleting and isinstance(self._workload, ReferencedWorkload):
                await self._workload.release()
                raise ListenerGone
            if isinstance(self.wanted.listener, Fault):
                self.report = None
                await self._reporter.report_unreadable(self.wanted.generation, self.wanted.listener)
            else:
                await self._pass(self.wanted.listener, self.wanted)
        except ListenerGone:
            raise
        except (ApiError, ClientError, TimeoutError) as error:
            log.warning("A request to Kubernetes failed, and will be retried: %r", error, extra=extra)
        except Exception:
            log.exception("Reconciling failed, and will be retried", extra=extra)
        else:
            return True
        return False

    async def _pass(self, listener: Listener, wanted: ListenerObject) -> None:
        generation = wanted.generation
        if await self._feed.follow(listener):
            self._forget_group()
        if not listener.spec.suspend:
            self._journal.offsets_expiry = None
        obstacle = await self._start_at_latest(listener)
        reading = self._feed.reading
        if isinstance(reading, GroupSnapshot) and listener.may_start_at_end:
            reading = self._own.from_first_sight(reading)
        group = reading if isinstance(reading, GroupSnapshot) else None
        progress = self._observe(listener, group) if group else ()
        try:
            await self._workload.refresh(listener, wanted)
            await self._scale_and_apply(listener, group)
        finally:  # The metrics follow Kafka even while Kubernetes cannot be reached.
            # After a restart, the status that stands is better than one made before Kafka has answered.
            if reading or generation != self._reporter.status.observed_generation:
                self.report = self._judge(listener, generation, reading, progress, obstacle)
        if self.report:
            await self._reporter.report(self.report)

    def _forget_group(self) -> None:
        status = self._reporter.status
        consuming, ready = status.condition(ConditionType.CONSUMING), status.condition(ConditionType.READY)
        same_spec = status.observed_generation == self.wanted.generation
        self._progress = ProgressTracker(
            was_stuck=bool(same_spec and consuming and consuming.reason == NOT_ADVANCING)
        )
        self._rebalances = RebalanceTracker()
        self._own = OwnConsumerTracker(self_assigned=bool(ready and ready.reason == SELF_ASSIGNED))
        if not same_spec:
            self._journal.asleep_since = None  # That may have been another group's sleep.
        self._sizer = Sizer(self._feed, self._journal)

    async def _start_at_latest(self, listener: Listener) -> Fault | None:
        group = self._feed.reading
        pending = self._journal.latest_is_pending(listener) and not listener.spec.suspend
        if pending and isinstance(group, GroupSnapshot):
            try:
                skipped = await self._feed.call(changes.start_at_end, listener.settings.group_id, group)
            except FaultError as error:
                return error.fault
            self._journal.add_latest_start(listener, group, skipped)
            if skipped:
                await self._feed.read_again()
        return None

    def _observe(self, listener: Listener, group: GroupSnapshot) -> tuple[PartitionProgress, ...]:
        journal = self._journal
        if rebalance := self._rebalances.observe(group):
            journal.add_rebalance(rebalance)
        own_consumer = listener.kind.own_consumer
        if own_consumer:
            self._own.observe(group, self._workload.replicas)
        journal.cap = cap_of(
            group,
            expected_partitions=listener.spec.partitions,
            per_topic=(self._own.assignor if own_consumer else listener.settings.assignor) == "range",
            consumers_per_pod=listener.consumers_per_pod,
        )
        if listener.spec.suspend and (expiry := offsets_expiry(group)):
            journal.offsets_expiry = min(expiry, journal.offsets_expiry or inf)
        return self._progress.observe(group, own_consumer=own_consumer)

    async def _scale_and_apply(self, listener: Listener, group: GroupSnapshot | None) -> None:
        before = self._workload.replicas
        if before == 0 and (listener.spec.concurrency == 0 or listener.spec.workload_ref):
            self._at_zero = time.time()
        decision = await self._sizer.decide(listener, before, group, hands_off=self._workload.hands_off)
        # A pod that started before `latest` has applied would read from the oldest record.
        held = self._journal.latest_is_pending(listener)
        replicas = min(before, decision.replicas) if held else decision.replicas
        try:
            await self._workload.apply(listener, replicas, hold_pods=held)
        finally:
            if before != self._workload.replicas == replicas:
                self._journal.add_step(time.time(), before, decision)

    def _judge(
        self,
        listener: Listener,
        generation: int,
        reading: Reading | None,
        progress: tuple[PartitionProgress, ...],
        obstacle: Fault | None,
    ) -> Report:
        now, workload = time.time(), self._workload
        own = self._own.facts(listener.consumers_per_pod, workload.rollout, now)
        facts = Facts(
            now=now,
            subscription=listener.subscription,
            target_delay=listener.target_delay,
            suspended=bool(listener.spec.suspend),
            reading=reading,
            progress=progress,
            obstacle=workload.obstacle or obstacle or self._sizer.obstacle,
            revision=workload.revision,
            rolled_out=self._journal.rolled_out,
            rollout=workload.rollout,
            pods=tuple(self._family.pods.values()),
            since_sleep=now - self._at_zero,
            own=own if listener.kind.own_consumer else None,
            limit=self._sizer.limit,
        )
        self._journal.rolled_out = rolled_out(facts)
        return Report(
            self.owner,
            generation,
            listener,
            workload.replicas,
            facts,
            judge(facts),
            self._journal,
            workload.selector,
        )
