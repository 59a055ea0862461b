"""How long records waited, from the cumulative arrivals and departures of first-in, first-out queues."""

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
        done = np.ascontiguousarray(done.transpose(2, 1, 0))
        served = np.diff(done)
        middle = done[..., :-1] + served / 2
        arrived = np.stack(
            [np.interp(m, ends, self._times) for m, ends in zip(middle, self._ends, strict=True)]
        )
        delays = np.where(served > 0, np.arange(first + 1, first + done.shape[2]) - arrived, 0)
        self._count(delays, served)
        worst: Floats = delays.max(axis=0).T
        return worst

    def add_unserved(self, done: Floats) -> None:
        """What is left at the end counts with its age then, so that falling behind for good is no escape."""
        for ends, reached in zip(self._ends, done.T, strict=True):
            left = np.diff(np.maximum(ends, reached[:, None]))
            self._count(np.broadcast_to(self._times[:0:-1] - 0.5, left.shape)[None], left[None])

    def percentile(self, percent: float) -> Floats:
        below = self._histograms.cumsum(axis=1)
        found: Floats = _SHORTEST * _RATIO ** ((below >= below[:, -1:] * percent / 100).argmax(axis=1) + 0.5)
        return found

    def _count(self, delays: Floats, records: Floats) -> None:
        bins = np.log(np.maximum(delays, _SHORTEST) / _SHORTEST) / np.log(_RATIO)
        cells = np.minimum(bins.astype(int), _BINS - 1) + np.arange(len(self._histograms))[:, None] * _BINS
        counts = np.bincount(cells.ravel(), records.ravel(), self._histograms.size)
        self._histograms += counts.reshape(self._histograms.shape)
