"""The pods of a `workloadRef`. They lack our label, so they are listed, and only while something stirs."""

import time
from dataclasses import replace

from kafkalistener.controller.kube import POD, Kube
from kafkalistener.controller.pod_state import pod_snapshot
from kafkalistener.controller.reference import ReferencedWorkload
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.workload import PodSnapshot

_POLL_SECONDS = 3
_STIRRED_SECONDS = 60


class ReferencedPods:
    def __init__(self, kube: Kube, namespace: str, workload: ReferencedWorkload) -> None:
        self._kube = kube
        self._namespace = namespace
        self._workload = workload
        self._seen: object = None
        self._stirred_until = self._due = 0.0
        self.pods: tuple[PodSnapshot, ...] = ()

    async def refresh(self, group: GroupSnapshot | None, *, stirred: bool) -> None:
        workload, now = self._workload, time.monotonic()
        seen = (workload.replicas, workload.rollout, group and (group.state, group.members))
        restless = any(pod.crashing or (pod.terminating and not pod.ended) for pod in self.pods)
        if seen != self._seen:
            self._due = now  # A pod that has just left the group will soon be gone, and its reason with it.
        if stirred or restless or seen != self._seen or (workload.rollout and not workload.rollout.complete):
            self._seen, self._stirred_until = seen, now + _STIRRED_SECONDS
        if not (workload.selector and workload.rollout):
            self.pods = ()
        elif self._due <= now < self._stirred_until:
            listed = await self._kube.items(POD, self._namespace, workload.selector)
            # Its pods carry no revision of ours.
            self.pods = tuple(replace(pod_snapshot(each), revision=workload.revision) for each in listed)
            self._due = now + _POLL_SECONDS
