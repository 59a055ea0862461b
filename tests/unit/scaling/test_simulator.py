"""The benchmark's own parts, against figures worked out by hand."""

import numpy as np
import pytest

from tests.benchmarks.scaling import traces
from tests.benchmarks.scaling.assignor import deal
from tests.benchmarks.scaling.comparison import compare, ratios
from tests.benchmarks.scaling.keda import Autoscaler, Tuning
from tests.benchmarks.scaling.scenario import Scenario, arrivals_of
from tests.benchmarks.scaling.simulator import simulate


class Scripted:
    period = 1
    first_sizes = (1,)

    def __init__(self, steps):
        self.steps = steps

    def sizes(self, view):
        return [self.steps.get(view.now, view.replicas[0])]


def test_a_burst_waits_as_long_as_its_pod_needs():
    arrivals = np.zeros((200, 4))
    arrivals[0] = 2500
    (outcome,) = simulate(Scenario(arrivals, service_noise=0), Scripted({}))
    assert outcome.p99_delay == pytest.approx(99, abs=1.5)
    assert (outcome.rebalances, outcome.pod_seconds) == (0, 200)


def test_records_that_are_never_served_count_with_their_age():
    arrivals = np.zeros((100, 4))
    arrivals[0] = 10**7
    (outcome,) = simulate(Scenario(arrivals), Scripted({}))
    assert outcome.p99_delay == pytest.approx(100, abs=1.5)


def test_a_step_is_paid_for_at_once_and_pauses_the_moved_partitions_when_its_pod_has_started():
    (outcome,) = simulate(Scenario(np.full((100, 4), 5.0), service_noise=0), Scripted({20: 2}))
    assert (outcome.rebalances, outcome.pod_seconds) == (1, 180)
    assert np.flatnonzero(outcome.delays > 1).tolist() == [33]


@pytest.mark.parametrize(("before", "after", "moved"), [(1, 4, 18), (4, 5, 4), (24, 12, 12), (12, 13, 1)])
def test_the_assignor_deals_evenly_and_moves_little(before, after, moved):
    old = deal([0] * 24, before)
    new = deal(old, after)
    assert {new.count(pod) for pod in range(after)} <= {24 // after, -(-24 // after)}
    assert sum(a != b for a, b in zip(old, new, strict=True)) == moved


@pytest.mark.parametrize(
    ("tuning", "lag", "replicas", "size"),
    [
        (Tuning(100), 540, 5, 5),
        (Tuning(100), 560, 5, 6),
        (Tuning(100, even=True), 450, 4, 6),
        (Tuning(100), 10**6, 22, 22),
        (Tuning(100), 10**6, 1, 4),
        (Tuning(100, window=60), 10**6, 1, 5),
        (Tuning(100), 0, 9, 1),
    ],
)
def test_keda_recommends(tuning, lag, replicas, size):
    assert Autoscaler(tuning, 24).size(lag, replicas) == size


def test_keda_keeps_the_largest_size_of_its_window():
    autoscaler = Autoscaler(Tuning(100, window=60), 24)
    assert [autoscaler.size(lag, 8) for lag in (800, 0, 0, 0, 0)] == [8, 8, 8, 8, 1]


def test_the_skewed_spread_gives_the_busiest_partition_twice_the_mean():
    rates = arrivals_of(np.full(2000, 2400.0), skewed=True).mean(axis=0)
    assert (rates.max(), rates.mean()) == pytest.approx((100, 50), rel=0.01)


@pytest.mark.parametrize("notes", [True, False])
def test_the_shipped_policy_follows_a_trace_with_fewer_steps_than_tuned_keda(notes):
    arrivals = arrivals_of(np.repeat([80.0, 700, 300], 500), skewed=False)
    found = compare(Scenario(arrivals, commit_seconds=1 if notes else 5), notes=notes)
    assert found.ours.p99_delay < 30
    assert ratios([found])["rebalances"] < 1
    assert found.foresight_pod_seconds < found.ours.pod_seconds < found.fixed.pod_seconds


def test_a_rate_holds_until_the_next_row(tmp_path):
    path = tmp_path / "trace.csv"
    path.write_text("\ufeffseconds,records_per_second\r\n0,5\r\n2,7.5\r\n3,1\r\n\r\n")
    assert traces.read(path).tolist() == [5, 5, 7.5]


@pytest.mark.parametrize("text", ["", "0,5", "0,5\n0,6", "0,-1\n9,0", "0,x\n9,0", "0,nan\n9,0", "0,0\n9,0"])
def test_a_bad_trace_is_refused(tmp_path, text):
    (path := tmp_path / "trace.csv").write_text(text)
    with pytest.raises(ValueError):
        traces.read(path)
