"""KEDA 2.20's Kafka scaler with the Horizontal Pod Autoscaler."""

from collections import deque
from collections.abc import Sequence
from itertools import product
from math import ceil
from typing import NamedTuple

from tests.benchmarks.scaling.simulator import View

PERIOD = 15
_DEFAULT_WINDOW = 300
_TOLERANCE = 0.1


class Tuning(NamedTuple):
    threshold: int = 10
    window: int = _DEFAULT_WINDOW
    even: bool = False


_THRESHOLDS = (10, 20, 30, 50, 70, 100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000, 3000, 5000)
TUNINGS = [Tuning(*each) for each in product(_THRESHOLDS, (60, _DEFAULT_WINDOW, 900), (False, True))]


class Autoscaler:
    def __init__(self, tuning: Tuning, partitions: int) -> None:
        self._tuning = tuning
        self._partitions = partitions
        self._divisors = [each for each in range(1, partitions + 1) if partitions % each == 0]
        self._recommended: deque[int] = deque(maxlen=tuning.window // PERIOD)

    def size(self, lag: int, replicas: int) -> int:
        (threshold, window, even), partitions = self._tuning, self._partitions
        if even:
            lag = threshold * next((each for each in self._divisors if each * threshold >= lag), partitions)
        if lag // threshold > partitions:
            lag = partitions * threshold
        near = abs(lag - threshold * replicas) <= _TOLERANCE * threshold * replicas
        self._recommended.append(replicas if near else ceil(lag / threshold))
        wanted = min(max(1, *self._recommended), partitions)
        return min(wanted, max(2 * replicas, 4 if window == _DEFAULT_WINDOW else replicas + 4))


class Baselines:
    """A run for each tuning of KEDA, and then one for each fixed size."""

    period = PERIOD

    def __init__(self, partitions: int) -> None:
        self._autoscalers = [Autoscaler(each, partitions) for each in TUNINGS]
        self._fixed = list(range(1, partitions + 1))
        self.first_sizes: Sequence[int] = [1] * len(TUNINGS) + self._fixed

    def sizes(self, view: View) -> Sequence[int]:
        lags = (view.ends - view.committed).sum(axis=1).round().astype(int).tolist()
        runs = zip(self._autoscalers, lags, view.replicas.tolist(), strict=False)
        return [autoscaler.size(lag, replicas) for autoscaler, lag, replicas in runs] + self._fixed
