"""Which listener may scale a Deployment that several name: the oldest."""

from typing import NamedTuple

from kafkalistener.controller.kube import Body
from kafkalistener.controller.names import Owner


class _Claim(NamedTuple):
    created: str
    owner: Owner
    deployment: str


class Claims:
    def __init__(self) -> None:
        self._by_uid: dict[str, _Claim] = {}

    def put(self, owner: Owner, listener: Body) -> None:
        spec = listener["spec"]
        if "workloadRef" in spec and spec.get("scaling", {}).get("mode") != "Observe":
            created = listener["metadata"]["creationTimestamp"]
            self._by_uid[owner.uid] = _Claim(created, owner, spec["workloadRef"]["name"])
        else:
            self.forget(owner.uid)

    def forget(self, uid: str) -> None:
        self._by_uid.pop(uid, None)

    def holder(self, namespace: str, deployment: str) -> Owner | None:
        claims = self._by_uid.values()
        rivals = [
            each for each in claims if (each.owner.namespace, each.deployment) == (namespace, deployment)
        ]
        return min(rivals).owner if rivals else None
