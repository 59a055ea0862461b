"""Builds a listener's Deployment."""

from typing import NamedTuple

from kafkalistener.api import GROUP
from kafkalistener.controller import names
from kafkalistener.controller.kube import Body
from kafkalistener.controller.revision import Revision

APPLIED_ANNOTATION = f"{GROUP}/applied"
_ONE_AT_A_TIME = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}


class Deployment(NamedTuple):
    owner: names.Owner
    revision: Revision
    replicas: int
    recreate: bool

    def body(self) -> Body:
        template = self.revision.pod_template()
        template["metadata"]["annotations"][names.REVISION_ANNOTATION] = self.revision.id
        return {
            "metadata": self.owner.child_metadata
            | {"annotations": {APPLIED_ANNOTATION: self.revision.encode()}},
            "spec": {
                "replicas": self.replicas,
                "paused": False,
                "revisionHistoryLimit": 2,
                "selector": {"matchLabels": names.selector(self.owner.name)},
                "strategy": {"type": "Recreate"} if self.recreate else _ONE_AT_A_TIME,
                "template": template,
            },
        }
