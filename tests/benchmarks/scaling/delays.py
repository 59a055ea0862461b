"""How long records waited, from the cumulative arrivals and departures of first-in, first-out queues."""

from math import log

import numpy as np

from tests.benchmarks.scaling.traces import Floats

_SHORTEST, _RATIO, _BINS = 0.5, 1.01, 1300  # Bins 1% wide, from half a tick to days.


class Delays:
    def __init__(self, ends: Floats, runs: int) -> None:
        self._ends = np.ascontiguousarray(ends.T)
        self._times = np.arange(len(ends), dtype=float)
        self._histograms = np.zeros((runs, _BINS))

    def add(self, first: int, done: Floats) -> Floats:
        """`done` is by second, from `first`, run and partition. Returns the worst delay by second and run."""
        times = self._times[first + 1 : first + len(done)]
        worst = np.zeros((done.shape[1], len(times)))
        for ends, reached in zip(self._ends, np.ascontiguousarray(done.T), strict=True):
            served = np.diff(reached)
            delays = (times - np.interp(reached[:, 1:] - served / 2, ends, self._times)) * (served > 0)
            self._count(delays, served)
            np.maximum(worst, delays, out=worst)
        return worst.T

    def add_unserved(self, done: Floats) -> None:
        """What is left at the end counts with its age then, so that falling behind for good is no escape."""
        for ends, reached in zip(self._ends, done.T, strict=True):
            self._count(self._times[:0:-1] - 0.5, np.diff(np.maximum(ends, reached[:, None])))

    def percentile(self, percent: float) -> Floats:
        below = self._histograms.cumsum(axis=1)
        found: Floats = _SHORTEST * _RATIO ** ((below >= below[:, -1:] * percent / 100).argmax(axis=1) + 0.5)
        return found

    def _count(self, delays: Floats, records: Floats) -> None:
        bins = np.log(np.maximum(delays / _SHORTEST, 1, dtype=np.float32)) / log(_RATIO)
        cells = np.minimum(bins.astype(int), _BINS - 1) + np.arange(len(self._histograms))[:, None] * _BINS
        np.add.at(self._histograms.ravel(), cells.ravel(), records.ravel())
