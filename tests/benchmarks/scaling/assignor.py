"""Deals partitions as a sticky assignor does: evenly by count, moving few, and blind to their load."""

from collections import Counter
from itertools import zip_longest


def deal(owners: list[int], pods: int) -> list[int]:
    """The new owner of each partition, among pods 0 to `pods` - 1."""
    held = Counter(owners)
    each, extra = divmod(len(owners), pods)
    room = {
        pod: each + (rank < extra) for rank, pod in enumerate(sorted(range(pods), key=lambda p: -held[p]))
    }
    loose = []
    for partition, owner in enumerate(owners):
        if room.get(owner):
            room[owner] -= 1
        else:
            loose.append(partition)
    rounds = zip_longest(*([pod] * room[pod] for pod in range(pods)))
    takers = dict(zip(loose, (pod for turn in rounds for pod in turn if pod is not None), strict=True))
    return [takers.get(partition, owner) for partition, owner in enumerate(owners)]
