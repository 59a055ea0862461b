"""Builds a listener's PodDisruptionBudget."""

from typing import NamedTuple

from kafkalistener.controller import names
from kafkalistener.controller.kube import Body


class Budget(NamedTuple):
    owner: names.Owner

    def body(self) -> Body:
        return {
            "metadata": self.owner.child_metadata,
            "spec": {
                "selector": {"matchLabels": names.selector(self.owner.name)},
                # Neither a single pod nor a broken one may hold up a node's drain.
                "maxUnavailable": 1,
                "unhealthyPodEvictionPolicy": "AlwaysAllow",
            },
        }
