"""The note in an offset commit's metadata: what only the pod knows about a partition.

    kl1 t=1767225600123 f=40 h=52 c=9100 o=1767225590000 n=100 u=1 x=52 e=ValueError

Offsets are relative to the commit, which keeps the note short. Readers pass over keys that they do not know.
"""

import re
from typing import NamedTuple

MAX_BYTES = 128
_VERSION = "kl1"
_NUMBER = re.compile(r"-?[0-9]{1,19}")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_]")


class Failure(NamedTuple):
    offset: int
    error: str
    outage: bool = False
    """It would have left, but `onError.maxConsecutive` records in a row already have."""


class Note(NamedTuple):
    time: float
    finished: int
    """Every record below this offset is finished."""
    handled: int
    """Every record below this offset has been through the handler, acknowledged or not."""
    cost: float | None = None
    """The pod's seconds per record."""
    oldest: float | None = None
    """The timestamp of the oldest record that waits for the handler."""
    failure: Failure | None = None
    streak: int = 0
    """How many records in a row have been dead-lettered or skipped, other than by `Reject`."""

    def encode(self, committed: int) -> str:
        text = f"{_VERSION} t={int(self.time * 1000)}"
        if self.finished != committed:
            text += f" f={self.finished - committed}"
        if self.handled != self.finished:
            text += f" h={self.handled - committed}"
        if self.cost is not None:
            text += f" c={max(round(self.cost * 1e6), 1)}"
        if self.oldest is not None:
            text += f" o={int(self.oldest * 1000)}"
        if self.streak:
            text += f" n={self.streak}"
        if self.failure:
            text += " u=1" if self.failure.outage else ""
            text += f" x={self.failure.offset - committed} e={_NOT_IN_A_NAME.sub('_', self.failure.error)}"
        return text[:MAX_BYTES]  # Only the error's name can be long enough to be cut.

    @classmethod
    def decode(cls, metadata: str | None, committed: int) -> Note | None:
        """None for metadata that another client wrote."""
        version, *pairs = (metadata or "")[:MAX_BYTES].split(" ")
        fields = dict(pair.partition("=")[::2] for pair in pairs)
        numbers = {key: int(value) for key, value in fields.items() if _NUMBER.fullmatch(value)}
        if version != _VERSION or "t" not in numbers:
            return None
        finished = committed + numbers.get("f", 0)
        error = _NOT_IN_A_NAME.sub("_", fields.get("e", ""))
        return cls(
            time=numbers["t"] / 1000,
            finished=finished,
            handled=committed + numbers["h"] if "h" in numbers else finished,
            cost=numbers["c"] / 1e6 if numbers.get("c", 0) > 0 else None,
            oldest=numbers["o"] / 1000 if "o" in numbers else None,
            failure=Failure(committed + numbers["x"], error, "u" in numbers) if "x" in numbers else None,
            streak=max(numbers.get("n", 0), 0),
        )
