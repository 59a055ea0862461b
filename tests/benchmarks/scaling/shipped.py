"""Hands the operator's own policy the snapshots that it would get from a broker."""

from collections.abc import Sequence

from kafkalistener.kafka.watcher import ROUND_SECONDS
from kafkalistener.scaling.cap import Cap
from kafkalistener.scaling.policy import Goal, Scaler
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.note import Note
from kafkalistener.snapshots.subscription import PartitionId
from tests.benchmarks.scaling.scenario import Scenario
from tests.benchmarks.scaling.simulator import View


class Shipped:
    period = round(ROUND_SECONDS)
    first_sizes: Sequence[int] = (1,)

    def __init__(self, scenario: Scenario, *, notes: bool) -> None:
        self._ids = [PartitionId("trace", number) for number in range(scenario.arrivals.shape[1])]
        cap = Cap(len(self._ids), "the partitions")
        self._goal = Goal(1, scenario.target_delay, cap, own_consumer=not notes)
        self._notes = notes
        self._scaler = Scaler()
        self._owners: list[int] = []
        self._members: tuple[Member, ...] = ()

    def sizes(self, view: View) -> Sequence[int]:
        return [self._scaler.decide(self._goal, int(view.replicas[0]), self._snapshot(view)).replicas]

    def _snapshot(self, view: View) -> GroupSnapshot:
        owners = view.owners[0].tolist()
        if owners != self._owners:
            self._owners = owners
            self._members = tuple(
                Member(
                    str(pod), str(pod), tuple(i for i, o in zip(self._ids, owners, strict=True) if o == pod)
                )
                for pod in sorted(set(owners))
            )
        ends, costs = view.ends.astype(int).tolist(), view.costs.tolist()
        commits = view.committed[0].round().astype(int).tolist()
        partitions = [
            PartitionSnapshot(
                each, 0, end, done, Note(view.now, done, done, costs[pod]) if self._notes and done else None
            )
            for each, end, done, pod in zip(self._ids, ends, commits, owners, strict=True)
        ]
        state = GroupState.PREPARING if view.paused_until.max() > view.now else GroupState.STABLE
        return GroupSnapshot(view.now, state, tuple(partitions), self._members)
