"""An error's type says what becomes of its record."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kafkalistener.consumer.record import Record


class Reject(Exception):
    """This record can never succeed: with `deadLetterTopic` or `skip` it leaves at once.

    A batch handler says which record with `record=`.
    """

    def __init__(self, reason: str = "", *, record: Record[Any, Any] | None = None) -> None:
        super().__init__(reason)
        self.record = record


class RecordFailed(Exception):
    """Names the record that broke a batch: `raise RecordFailed(record) from error`."""

    def __init__(self, record: Record[Any, Any]) -> None:
        super().__init__()
        self.record = record


class Unusable(Exception):
    """Retrying cannot help. Unlike `Reject`, a long run of these means that the listener is at fault."""


class Undecodable(Unusable):
    pass


class RetryAfter(Exception):
    delay = 0.0
    """The least time to wait before the next try."""


class Postponed(RetryAfter):
    """The handler did not take the record, so no attempt is used up."""


class Nack(Postponed):
    def __init__(self, delay: float) -> None:
        super().__init__()
        self.delay = delay
