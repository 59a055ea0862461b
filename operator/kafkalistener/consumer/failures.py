"""Decides whether a failed record is retried or leaves."""

import random
import traceback
from dataclasses import dataclass

from kafkalistener.consumer.errors import Nack, Postponed, Reject, RetryAfter, Unusable
from kafkalistener.snapshots.settings import ConsumerSettings, ErrorPolicy

_TRIES_BEFORE_REPORT = 3


@dataclass(slots=True)
class Trouble:
    """One record's failures so far."""

    error: str = ""
    tries: int = 0
    attempts: int = 0
    """The tries that count towards `onError.attempts`."""
    outage: bool = False
    reported: bool = False
    """Whether it has lasted long enough to show in status."""

    def stall(self, error: str, policy: ErrorPolicy, patience: int = 0) -> float:
        """Counts a try that is to be repeated, and returns the wait."""
        self.error = error
        self.tries += 1
        self.reported = self.tries >= _TRIES_BEFORE_REPORT + patience
        return backoff(policy, self.tries)


def backoff(policy: ErrorPolicy, tries: int) -> float:
    doubled = policy.backoff * 2.0 ** min(tries - 1, 64)
    return min(doubled, policy.max_backoff) * random.uniform(0.8, 1)


def retry_delay(
    error: BaseException, trouble: Trouble, streak: int, settings: ConsumerSettings
) -> float | None:
    """None if the record leaves."""
    policy = settings.on_error
    name = type(error).__name__
    if isinstance(error, Nack):
        return error.delay
    asked = error.delay if isinstance(error, RetryAfter) else 0
    if isinstance(error, Postponed) or not (policy.lets_records_leave or settings.at_most_once):
        return max(trouble.stall(name, policy), asked)
    if isinstance(error, Reject) or settings.at_most_once:
        return None
    trouble.attempts += 1
    spent = isinstance(error, Unusable) or trouble.attempts >= policy.attempts
    trouble.outage = spent and streak >= policy.max_consecutive
    if spent and not trouble.outage:
        return None
    # A record on its ordinary way to the dead-letter topic is no news.
    return max(trouble.stall(name, policy, patience=0 if trouble.outage else _TRIES_BEFORE_REPORT), asked)


def describe(error: BaseException) -> str:
    """The traceback without the messages, which often quote a payload or a connection string."""
    parts: list[str] = []
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        frames = ((frame.f_code, line) for frame, line in traceback.walk_tb(link.__traceback__))
        places = "".join(f"\n  {code.co_filename}:{line} in {code.co_name}" for code, line in frames)
        parts.append(f"{type(link).__name__}{places}")
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    return "\ncaused by ".join(parts)
