"""Decides when the pods change.

The template that was applied is kept in the Deployment, with a digest of what it was built from. It is built
anew only when that digest changes, so a new operator, with another stock image or other defaults, restarts
no pod.
"""

import msgspec

from kafkalistener.api.resolve import Listener
from kafkalistener.controller.kube import Body
from kafkalistener.controller.names import digest
from kafkalistener.controller.pod import pod_template

_NOT_FOR_THE_PODS = {"concurrency", "scaling", "alerts", "suspend", "partitions"}


class Revision(msgspec.Struct, frozen=True):
    id: str
    """Of the template. Pods carry it."""
    inputs: str
    sharing: str
    """Pods that differ in this cannot be in the group together."""
    template: msgspec.Raw
    """As JSON, which takes a tenth of the memory."""

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def decode(cls, text: str) -> Revision | None:
        """None unless it is as the operator wrote it."""
        try:
            revision = msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError:
            return None
        return revision if digest(revision.pod_template()) == revision.id else None

    def pod_template(self) -> Body:
        template: Body = msgspec.json.decode(self.template)
        return template


def inputs_digest(listener: Listener, handler_digest: str | None, secrets_digest: str | None = None) -> str:
    written = listener.spec.written()
    for_the_pods = {field: written[field] for field in written.keys() - _NOT_FOR_THE_PODS}
    return digest([for_the_pods, handler_digest, secrets_digest])


def build_revision(
    listener: Listener, stock_image: str, handler_digest: str | None, secrets_digest: str | None = None
) -> Revision:
    template = pod_template(listener, stock_image, handler_digest, secrets_digest)
    settings = listener.settings
    sharing = [settings.group_protocol, settings.assignor, settings.subscription.partitions]
    return Revision(
        id=digest(template),
        inputs=inputs_digest(listener, handler_digest, secrets_digest),
        sharing=digest("unknown" if listener.kind.own_consumer else sharing),
        template=msgspec.Raw(msgspec.json.encode(template)),
    )
