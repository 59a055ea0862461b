"""When each connection's listeners are read."""

from heapq import heappop, heappush
from itertools import pairwise

import pytest

from kafkalistener.kafka.watcher import ROUND_SECONDS, Turns


def starts(sizes):
    """Of each connection's rounds in a minute, when all begin together."""
    turns, found = Turns(), [[] for _ in sizes]
    due = [(0.0, index) for index in range(len(sizes))]
    while due[0][0] < 60:
        now, index = heappop(due)
        found[index].append(start := turns.book(sizes[index], now))
        heappush(due, (start + ROUND_SECONDS, index))
    return found


@pytest.mark.parametrize(
    ("sizes", "seconds"),
    [([1], 1), ([10] * 10, 1), ([150, 1], 1), ([1100], 5), ([110] * 10, 5), ([1099, 1], 5)],
)
def test_a_round_takes_a_second_until_there_are_too_many_listeners(sizes, seconds):
    for times in starts(sizes):
        assert max(later - earlier for earlier, later in pairwise(times)) == pytest.approx(seconds)


def test_connections_that_begin_together_are_spread_over_the_round():
    times = sorted([*each for each in starts([110] * 10)])
    assert min(later - earlier for earlier, later in pairwise(times)) == pytest.approx(0.5)
