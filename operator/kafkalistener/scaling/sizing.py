"""The fewest pods that meet a demand.

Kafka deals partitions out by count, not by load, so the busiest pod sets the delay, and only a size that
takes a partition away from it helps: of 12 partitions it holds two with 6 pods, and still two with 11.
"""

from collections.abc import Sequence
from math import ceil

from kafkalistener.scaling.demand import Demand

_WORTHWHILE = 1.1  # More pods have to take at least this much off the busiest one.
_START_SECONDS = 15.0  # From a step until its pods consume.
_CATCH_UP_TARGETS = 4
_SHORTEST_CATCH_UP = 60.0
_OPTIMISM = 2.5  # Enough to halve the size. Only a consumer that is flat out shows its capacity.


def pods_to_catch_up(demand: Demand, target_delay: float, most: int) -> int:
    """Enough for what arrives, for what waits, and for what will pile up while the new pods start."""
    catch_up = max(_CATCH_UP_TARGETS * target_delay, _SHORTEST_CATCH_UP)
    unserved = [1.0] * len(demand.loads)
    for partitions, strain in zip(demand.deal, demand.strains, strict=True):
        for index in partitions:
            unserved[index] = 1 - 1 / max(strain.utilisation, 1)
    needs = [
        cost * max(arrival + (backlog + arrival * share * _START_SECONDS) / catch_up, backlog / target_delay)
        for (arrival, backlog, cost), share in zip(demand.loads, unserved, strict=True)
    ]
    # The whole shows what an average deal needs; each member's share shows whether the actual deal is worse.
    shares = ([needs[index] for index in partitions] for partitions in demand.deal)
    return max(_pods_to_spread(each, demand, most) for each in (needs, *shares))


def pods_to_keep_up(demand: Demand, most: int) -> int:
    """Enough for what arrives."""
    speed = 1 if demand.trusted else _OPTIMISM
    return _pods_to_spread([arrival * cost / speed for arrival, _, cost in demand.loads], demand, most)


def _pods_to_spread(needs: Sequence[float], demand: Demand, most: int) -> int:
    heaviest = max(needs, default=0)
    if heaviest > demand.widest:
        needs, heaviest = [min(need, demand.widest) for need in needs], demand.widest
    others = len(needs) - 1
    typical = (sum(needs) - heaviest) / others if others > 0 else 0
    per_consumer = len(demand.loads) / demand.consumers_per_pod

    def busiest(pods: int) -> float:
        return heaviest + typical * min(ceil(per_consumer / pods) - 1, others)

    best = busiest(most)
    acceptable = max(1.0, best * _WORTHWHILE)
    return next(pods for pods in range(1, most + 1) if busiest(pods) <= acceptable)
