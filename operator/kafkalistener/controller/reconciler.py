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
from kafkalistener.controller.observer import Observer
from kafkalistener.controller.reference import ReferencedWorkload
from kafkalistener.controller.referenced_pods import ReferencedPods
from kafkalistener.controller.report import Report
from kafkalistener.controller.reporter import Reporter
from kafkalistener.controller.resetter import Resetter, Scene
from kafkalistener.controller.sizer import Sizer
from kafkalistener.controller.workload import Workload
from kafkalistener.health.conditions import ConditionType, judge, unreadable
from kafkalistener.health.consuming import NOT_ADVANCING
from kafkalistener.health.facts import Facts
from kafkalistener.health.own_consumers import OwnConsumerTracker
from kafkalistener.health.readiness import SELF_ASSIGNED, rolled_out
from kafkalistener.kafka import changes
from kafkalistener.kafka.reader import Reading
from kafkalistener.scaling.policy import Decision
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import Subscription
from kafkalistener.snapshots.workload import PodSnapshot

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
        self._resetter = Resetter(feed)
        self._referenced_pods = (
            ReferencedPods(kube, owner.namespace, workload)
            if isinstance(workload, ReferencedWorkload)
            else None
        )
        self._size_before_reset = 0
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
                self.report = self._unreadable(self.wanted.listener)
                await self._reporter.report(self.report)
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
        obstacle = await self._start_at_latest(listener)
        reading = self._feed.reading
        if isinstance(reading, GroupSnapshot) and listener.may_start_at_end:
            reading = self._observer.own.from_first_sight(reading)
        group = reading if isinstance(reading, GroupSnapshot) else None
        self._observer.follow_expiry(listener, reading, refused=bool(self._feed.refused))
        try:
            try:
                await self._workload.refresh(listener, wanted)
                if self._referenced_pods:
                    await self._referenced_pods.refresh(group, stirred=self._resetting)
            finally:
                self._observer.observe(listener, reading, self._pods, resetting=self._resetting)
            await self._scale_and_apply(listener, group)
            if reading:
                await self._reset(listener, wanted, reading)
        finally:  # The metrics follow Kafka even while Kubernetes cannot be reached.
            # After a restart, the status that stands is better than one made before Kafka has answered.
            if reading or generation != self._reporter.status.observed_generation:
                self.report = self._judge(listener, generation, reading, obstacle)
        if self.report:
            was_resetting = self._resetting
            await self._reporter.report(self.report)
            if was_resetting and not self._resetting:
                await self._resume_after_reset()

    @property
    def _pods(self) -> tuple[PodSnapshot, ...]:
        return self._referenced_pods.pods if self._referenced_pods else tuple(self._family.pods.values())

    @property
    def _resetting(self) -> bool:
        """By the status that the API server holds, which is all that a successor would know."""
        reset = self._reporter.status.reset
        return reset is not None and reset.holds_pods

    async def _reset(self, listener: Listener, wanted: ListenerObject, reading: Reading) -> None:
        journal, workload, stored = self._journal, self._workload, self._reporter.status.reset
        if not (wanted.reset or wanted.reset_preview or journal.reset_preview or self._resetting):
            return
        obstacle = workload.obstacle if workload.hands_off else None
        scene = Scene(
            time.time(), listener, reading, workload.replicas, workload.rollout, self._pods, obstacle
        )
        journal.reset_preview = await self._resetter.preview(
            wanted.reset_preview, journal.reset_preview, scene
        )
        if journal.reset == stored:
            journal.reset = await self._resetter.step(wanted.reset, stored, scene)
        if journal.reset != stored:
            self._family.changed.set()

    async def _resume_after_reset(self) -> None:
        reset = self._reporter.status.reset
        self._size_before_reset = (reset and reset.replicas) or 0
        # The jump in the commits is neither work nor a rewind.
        self._start_afresh(self._observer.own, was_stuck=False)
        if isinstance(self._feed.reading, GroupSnapshot):
            await self._feed.read_again()

    def _forget_group(self) -> None:
        status = self._reporter.status
        consuming, ready = status.condition(ConditionType.CONSUMING), status.condition(ConditionType.READY)
        same_spec = status.observed_generation == self.wanted.generation
        own = OwnConsumerTracker(self_assigned=bool(ready and ready.reason == SELF_ASSIGNED))
        listener = self.wanted.listener
        # That may have been another group's sleep. For an expiry, too early a time does no harm.
        if not same_spec and not (isinstance(listener, Listener) and listener.spec.suspend):
            self._journal.asleep_since = None
        self._start_afresh(own, was_stuck=bool(same_spec and consuming and consuming.reason == NOT_ADVANCING))

    def _start_afresh(self, own: OwnConsumerTracker, *, was_stuck: bool) -> None:
        self._observer = Observer(self._journal, self._workload, own, was_stuck=was_stuck)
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

    async def _scale_and_apply(self, listener: Listener, group: GroupSnapshot | None) -> None:
        before = self._workload.replicas
        if before == 0 and (listener.spec.concurrency == 0 or listener.spec.workload_ref):
            self._at_zero = time.time()
        decision = await self._decide(listener, before, group)
        # A pod that started before `latest` has applied would read from the oldest record.
        held = self._journal.latest_is_pending(listener)
        replicas = min(before, decision.replicas) if held else decision.replicas
        try:
            await self._workload.apply(listener, replicas, hold_pods=held)
        finally:
            if before != self._workload.replicas == replicas:
                self._journal.add_step(time.time(), before, decision)

    async def _decide(self, listener: Listener, replicas: int, group: GroupSnapshot | None) -> Decision:
        if self._resetting:
            return Decision(0, "the offsets are being reset")
        decision = await self._sizer.decide(listener, replicas, group, hands_off=self._workload.hands_off)
        former, self._size_before_reset = self._size_before_reset, 0
        if former > decision.replicas and not (listener.spec.suspend or self._feed.refused):
            return Decision(min(former, self._sizer.most(listener)), "the reset is over")
        return decision

    def _unreadable(self, fault: Fault) -> Report:
        status = self._reporter.status
        facts = Facts(now=time.time(), subscription=Subscription(), target_delay=0, obstacle=fault)
        return Report(
            self.owner,
            self.wanted.generation,
            None,
            status.replicas or 0,
            facts,
            unreadable(facts),
            self._journal,
            status.selector,
            self.wanted.alerts,
        )

    def _judge(
        self, listener: Listener, generation: int, reading: Reading | None, obstacle: Fault | None
    ) -> Report:
        now, workload, monitor = time.time(), self._workload, self._observer.monitor
        own = self._observer.own.facts(listener.consumers_per_pod, workload.rollout, now)
        facts = Facts(
            now=now,
            subscription=listener.subscription,
            target_delay=listener.target_delay,
            suspended=bool(listener.spec.suspend),
            resetting=self._resetting or bool(self._journal.reset and self._journal.reset.holds_pods),
            reading=reading,
            progress=monitor.progress.behind if reading else (),
            overdue=monitor.overdue,
            drain_seconds=monitor.drain_seconds,
            unsettled_since=monitor.rebalances.unsettled_since,
            unexpected=monitor.rebalances.unexpected,
            obstacle=workload.obstacle or obstacle or self._sizer.obstacle,
            revision=workload.revision,
            rolled_out=self._journal.rolled_out,
            rollout=workload.rollout,
            pods=self._pods,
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
            listener.spec.alerts,
        )
