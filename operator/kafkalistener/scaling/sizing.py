"""The fewest pods that meet a demand.

Kafka deals partitions out by count, not by load, so the busiest pod sets the delay, and only a size that
takes a partition away from it helps: of 12 partitions it holds two with 6 pods, and still two with 11.
"""

from math import ceil

from kafkalistener.scaling.demand import Demand

_WORTHWHILE = 1.1  # More pods have to take at least this much off the busiest one.


def pods_for(demand: Demand, target_delay: float, most: int) -> int:
    # The whole shows what an average deal needs; each pod's share shows whether the actual deal is worse.
    return max(
        _pods_to_spread([load.need(target_delay) for load in loads], len(demand.loads), most)
        for loads in (demand.loads, *demand.by_pod())
    )


def _pods_to_spread(needs: list[float], partitions: int, most: int) -> int:
    heaviest = max(needs)
    others = len(needs) - 1
    typical = (sum(needs) - heaviest) / others if others else 0

    def busiest(pods: int) -> float:
        return heaviest + typical * min(ceil(partitions / pods) - 1, others)

    acceptable = max(1.0, busiest(most) * _WORTHWHILE)
    return next(pods for pods in range(1, most + 1) if busiest(pods) <= acceptable)
