"""A request to reset a listener's offsets. It is an annotation, which GitOps tools leave alone."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BeforeValidator, Field, StrictInt, StrictStr, ValidationError

from kafkalistener.api import GROUP
from kafkalistener.api.fields import TopicName
from kafkalistener.api.model import Model
from kafkalistener.api.resolve import Listener

RESET_ANNOTATION = f"{GROUP}/reset"
PREVIEW_ANNOTATION = f"{GROUP}/reset-preview"
_Whole = Annotated[StrictInt, Field(ge=0, lt=2**62)]


def _written_out(time: object) -> object:
    """pydantic would take an offset in quotes for a time in 1970."""
    if ":" not in str(time):
        raise ValueError("not a time")
    return time


class ResetRequest(Model):
    uid: StrictStr
    """Of the listener, so that a copy of its manifest resets no other."""
    number: _Whole
    """Above that of the last reset, so that an old annotation that is applied again does nothing."""
    id: Annotated[StrictStr, Field(max_length=64)]
    expires: AwareDatetime
    """It is not begun after this, as by an operator that comes back the next day."""
    to: Literal["earliest", "latest"] | _Whole | Annotated[AwareDatetime, BeforeValidator(_written_out)]
    topic: TopicName | None = None
    partition: _Whole | None = None

    @classmethod
    def decode(cls, text: str | None) -> ResetRequest | None:
        try:
            return cls.model_validate_json(text) if text else None
        except ValidationError:
            return None

    def encode(self) -> str:
        return self.model_dump_json(exclude_none=True)

    @property
    def target(self) -> str:
        if self.partition is None:
            what = f"every partition of {self.topic}" if self.topic else "every partition"
        else:
            what = f"{self.topic}-{self.partition}" if self.topic else f"partition {self.partition}"
        if isinstance(self.to, str):
            return f"{what} to the {self.to} offset"
        return (
            f"{what} to offset {self.to}" if isinstance(self.to, int) else f"{what} to {self.to.isoformat()}"
        )


def refusal(listener: Listener) -> str | None:
    """Why this listener's offsets cannot be reset, whatever the request."""
    if listener.settings.offsets_in_database:
        return (
            "Its offsets live in the handler's database, and Kafka holds only a copy. "
            "Suspend the listener and change them there."
        )
    if listener.spec.workload_ref and listener.only_observes:
        return "Under scaling.mode: Observe the operator may not stop the Deployment. Use mode: Auto."
    return None
