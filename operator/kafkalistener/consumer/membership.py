"""What happens when partitions come and go. The client calls these from inside a poll."""

import logging
import time
from collections.abc import Callable

from confluent_kafka import OFFSET_BEGINNING, OFFSET_STORED, Consumer, TopicPartition

from kafkalistener.consumer.commits import Commits
from kafkalistener.consumer.committer import Committer
from kafkalistener.consumer.dispatcher import Dispatcher
from kafkalistener.consumer.hooks import Hooks
from kafkalistener.consumer.intake import Intake
from kafkalistener.consumer.lifecycle import Lifecycle
from kafkalistener.consumer.opening import Opening
from kafkalistener.consumer.partition import Partition
from kafkalistener.consumer.subscriber import Subscriber
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.subscription import PartitionId

COMMIT_SECONDS = 5.0
log = logging.getLogger(__name__)


class Membership:
    def __init__(
        self,
        committer: Committer,
        commits: Commits,
        dispatcher: Dispatcher,
        intake: Intake,
        hooks: Hooks,
        lifecycle: Lifecycle,
        client_id: str,
        keep_working: Callable[[], object],
    ) -> None:
        self._client = committer.client
        self._committer = committer
        self._commits = commits
        self._dispatcher = dispatcher
        self._intake = intake
        self._hooks = hooks
        self._lifecycle = lifecycle
        self._keep_working = keep_working
        settings = self._settings = dispatcher.settings
        self._eager = settings.group_protocol == "classic" and settings.assignor != "cooperative-sticky"
        # The group waits for a member for at most max.poll.interval.ms.
        poll_interval = int(settings.config.get("max.poll.interval.ms", "300000"), 0) / 1000
        self._revoke_seconds = min(settings.drain_seconds, poll_interval / 2)
        self._assigned: dict[PartitionId, Partition] = {}
        self.openings: list[Opening] = []
        callbacks = {"on_assign": self._on_assign, "on_revoke": self._on_revoke, "on_lost": self._on_lost}
        self.subscriber = Subscriber(self._client, settings, client_id, dict(callbacks))

    def tick(self) -> None:
        self.subscriber.tick()
        if not self._lifecycle.ready:
            self._lifecycle.ready = self.subscriber.joined_empty_handed()
        try:
            self.openings = [opening for opening in self.openings if opening.advance()]
        except FaultError as error:
            self.openings = []
            self._lifecycle.fail(error)

    def _on_assign(self, client: Consumer, assigned: list[TopicPartition]) -> None:
        ids = self.subscriber.share(assigned)
        # Until the opening has found where to start, a missing commit is no error.
        lenient = self._settings.exactly_once and self._settings.offset_reset == "error"
        start = OFFSET_BEGINNING if lenient else OFFSET_STORED
        (client.assign if self._eager else client.incremental_assign)(
            [TopicPartition(*id, start) for id in ids]
        )
        partitions = [self._dispatcher.assign(id) for id in ids]
        self._assigned |= {partition.id: partition for partition in partitions}
        self._lifecycle.ready = True
        if partitions:
            self._record("assigned", partitions)
            if self._lifecycle.stopping:
                self._dispatcher.drain(partitions)
            self.openings.append(Opening(partitions, client, self._dispatcher, self._hooks))

    def _on_revoke(self, _: Consumer, revoked: list[TopicPartition]) -> None:
        if not (partitions := self._take_back(revoked)):
            return
        self._dispatcher.drain(partitions)
        if not self._settings.transactional:
            self._commits.abandon()
        self._committer.blocking = True
        began = time.monotonic()

        def work_deadline() -> float:
            return min(
                began + self._revoke_seconds, self._lifecycle.stop_asked_at + self._settings.drain_seconds
            )

        if not self._work_until(lambda: self._dispatcher.drained, work_deadline):
            log.warning("Giving up partitions with work still in hand; their next owner will repeat it")
        self._hooks.call("on_revoke", [partition.id for partition in partitions])
        self._work_until(self._hooks.tick, work_deadline)
        commit_deadline = time.monotonic() + min(COMMIT_SECONDS, self._revoke_seconds / 2)
        if not self._work_until(lambda: self._commits.settled, lambda: commit_deadline):
            log.warning("The last commit was not confirmed; the next owner may repeat records")
        self._committer.blocking = False
        self._dispatcher.drop(partitions)
        self._record("revoked", partitions)

    def _on_lost(self, _: Consumer, lost: list[TopicPartition]) -> None:
        self._lifecycle.ready = False
        if partitions := self._take_back(lost):
            self._dispatcher.drop(partitions)
            self._hooks.call("on_revoke", [partition.id for partition in partitions])
            self._record("lost", partitions)

    def _take_back(self, listed: list[TopicPartition]) -> list[Partition]:
        ids = list(self._assigned) if self._eager else [PartitionId(p.topic, p.partition) for p in listed]
        partitions = [self._assigned.pop(id) for id in ids if id in self._assigned]
        self._intake.resume(partitions)
        return partitions

    def _work_until(self, condition: Callable[[], bool], deadline: Callable[[], float]) -> bool:
        def worked() -> bool:
            self._keep_working()
            return condition()

        return self._lifecycle.wait(worked, deadline)

    def _record(self, kind: str, partitions: list[Partition]) -> None:
        self._dispatcher.tally.rebalances[kind] += 1
        names = ", ".join(str(partition.id) for partition in partitions[:20])
        more = f" and {len(partitions) - 20} more" if len(partitions) > 20 else ""
        log.log(
            logging.WARNING if kind == "lost" else logging.INFO, "%s %s%s", kind.capitalize(), names, more
        )
