"""One process's share of the work. It is not in `__main__`, which a pool's processes do not import."""

import sys
from typing import NamedTuple

from tests.benchmarks.scaling import traces
from tests.benchmarks.scaling.comparison import Comparison, compare
from tests.benchmarks.scaling.scenario import Scenario, arrivals_of

# KEDA always faces the same consumer as the policy: ours with ackMode BATCH, or one on Kafka's auto-commit.
WITH_BUSY_TIME = "with_busy_time"
COMMIT_SECONDS = {WITH_BUSY_TIME: 1, "offsets_only": 5}


class Case(NamedTuple):
    mode: str
    trace: str
    spread: str


def run(case: Case, trace: traces.Floats) -> Comparison:
    print("Simulating", *case, file=sys.stderr)
    arrivals = arrivals_of(trace, skewed=case.spread == "skewed")
    scenario = Scenario(arrivals, commit_seconds=COMMIT_SECONDS[case.mode])
    return compare(scenario, notes=case.mode == WITH_BUSY_TIME)
