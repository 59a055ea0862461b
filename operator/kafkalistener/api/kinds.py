"""The kinds of listener, and the fields that each accepts. Rules and reference both come from this table."""

from enum import StrEnum
from typing import NamedTuple

from kafkalistener.api.model import Rule


class ListenerKind(StrEnum):
    PREVIEW = "a preview"
    PYTHON = "handler.python"
    HTTP = "handler.http"
    EXTERNAL = "handler.external"
    REFERENCE = "workloadRef"

    @property
    def own_consumer(self) -> bool:
        return self in (ListenerKind.EXTERNAL, ListenerKind.REFERENCE)

    @property
    def test(self) -> str:
        """In CEL, whether a spec is of this kind."""
        if self is ListenerKind.PREVIEW:
            return "(!has(self.handler) && !has(self.workloadRef))"
        return written(self.value)


def written(path: str) -> str:
    """In CEL, whether a field is set. `has` fails on a field whose parent is absent."""
    steps = path.split(".")
    return "(" + " && ".join(f"has(self.{'.'.join(steps[: n + 1])})" for n in range(len(steps))) + ")"


class Refusal(NamedTuple):
    fields: tuple[str, ...]
    kinds: tuple[ListenerKind, ...]
    message: str
    """`{field}` stands for the field's name."""

    def rules(self) -> list[Rule]:
        of_kind = " || ".join(kind.test for kind in self.kinds)
        return [
            Rule(f"!{written(field)} || !({of_kind})", self.message.format(field=field))
            for field in self.fields
        ]


_OWN = (ListenerKind.EXTERNAL, ListenerKind.REFERENCE)
_OURS = (ListenerKind.PREVIEW, ListenerKind.PYTHON, ListenerKind.HTTP)

REFUSALS = (
    Refusal(
        ("image",),
        (ListenerKind.PREVIEW,),
        "image needs a handler to say what to call in it; for a preview, remove image",
    ),
    Refusal(
        ("outputTopic", "idHeader", "onError", "scaling.maxPartitions"),
        (ListenerKind.PREVIEW,),
        "{field} needs a handler; for a preview, remove it",
    ),
    Refusal(("consumersPerPod",), _OURS, "{field} is for handler.external and workloadRef only; remove it"),
    Refusal(
        ("groupProtocol", "assignor"),
        _OWN,
        "your own consumer chooses its {field}, which the operator reads from the group; remove it",
    ),
    Refusal(
        ("topicPartitions", "delivery", "ordering", "maxInFlight", "outputTopic", "idHeader", "onError"),
        _OWN,
        "your own consumer cannot be made to obey {field}; remove it, or use handler.python or handler.http",
    ),
    Refusal(
        (
            *("handler", "image", "template", "config", "ackMode", "ackCount", "ackTime", "maxBatchSize"),
            "scaling.maxPartitions",
        ),
        (ListenerKind.REFERENCE,),
        "with workloadRef the operator sets only the Deployment's size; remove {field}",
    ),
)
KIND_RULES = tuple(*refusal.rules() for refusal in REFUSALS)


def accepts(kind: ListenerKind, field: str) -> bool:
    return not any(field in refusal.fields and kind in refusal.kinds for refusal in REFUSALS)
