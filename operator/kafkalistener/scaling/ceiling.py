"""Finds out whether a step up helped. Pods that share a bottleneck only slow each other down."""

from typing import NamedTuple

from kafkalistener.scaling.demand import Demand

_VERDICT_SECONDS = 20.0  # Of a steady group: long enough to time the pods anew.
_TRIAL_TARGETS = 4
_SLOWER = 1.3
_WORTHWHILE = 0.1  # Of the gain that was expected.
_CEILING_TARGETS = 20
_SHORTEST_CEILING = 300.0


class _Output(NamedTuple):
    replicas: int
    cost: float
    throughput: float


class Ceiling:
    def __init__(self, pods: int | None, until: float | None) -> None:
        self.pods = pods if until else None
        self.until = until if pods else None
        self.evidence = "more pods did not raise throughput"
        self.pending = False
        """The last step up looks doubtful, and it is too early to say."""
        self._before: _Output | None = None
        self._rejected: _Output | None = None

    def try_more_than(self, replicas: int, demand: Demand) -> None:
        self._before = _output(replicas, demand)

    def observe(self, now: float, replicas: int, demand: Demand, steady: float, target_delay: float) -> None:
        """Call it only while the group is steady and all its pods have joined."""
        self.pending = False
        if self.until and now >= self.until:
            self._lift()
        if self._rejected and replicas == self.pods and steady >= _VERDICT_SECONDS:
            # If the pods are no faster for being fewer, it was not their number that slowed them.
            if demand.throughput(_VERDICT_SECONDS) * _SLOWER < self._rejected.throughput:
                self._lift()
            self._rejected = None
        before = self._before
        if before is None or replicas <= before.replicas or not (after := _output(replicas, demand)):
            return
        slowed = after.cost > before.cost * _SLOWER
        expected = after.throughput * after.cost / before.cost
        gain = after.throughput - before.throughput
        if steady < _VERDICT_SECONDS:
            self.pending = slowed
        elif (
            slowed and demand.wait > target_delay / 2 and gain < _WORTHWHILE * (expected - before.throughput)
        ):
            self.pods = before.replicas
            self.until = round(now + max(_CEILING_TARGETS * target_delay, _SHORTEST_CEILING))
            self.evidence = (
                f"{replicas} pods handled {after.throughput:,.0f} records/s, "
                f"and {before.replicas} handled {before.throughput:,.0f}"
            )
            self._before, self._rejected = None, after
        elif steady > _VERDICT_SECONDS + _TRIAL_TARGETS * target_delay:
            self._before = None

    def _lift(self) -> None:
        self.pods = self.until = self._rejected = None


def _output(replicas: int, demand: Demand) -> _Output | None:
    return _Output(replicas, demand.cost, demand.throughput(_VERDICT_SECONDS)) if demand.cost else None
