"""Whether the process should go on, and the one event that the poll loop sleeps on."""

import math
import threading
import time
from collections.abc import Callable


class Lifecycle:
    def __init__(self) -> None:
        self.stop_asked_at = math.inf
        self.error: BaseException | None = None
        self.last_beat = time.monotonic()
        self.ready = False
        # A bare lock: an Event costs several times as much, and workers wake the loop often.
        self._asleep = threading.Lock()

    @property
    def stopping(self) -> bool:
        return self.stop_asked_at < math.inf

    def stop(self) -> None:
        self.stop_asked_at = min(self.stop_asked_at, time.monotonic())
        self.wake()

    def fail(self, error: BaseException) -> None:
        """Stops as cleanly as for a signal, and then reports the first error."""
        self.error = self.error or error
        self.stop()

    def wake(self, *_: object) -> None:
        try:
            self._asleep.release()
        except RuntimeError:
            return  # Awake already.

    def sleep(self, seconds: float) -> None:
        """Returns early for a `wake` since the last sleep."""
        self.last_beat = time.monotonic()
        self._asleep.acquire(timeout=max(seconds, 0))

    def wait(self, condition: Callable[[], object], deadline: Callable[[], float]) -> bool:
        while not (met := condition()) and time.monotonic() < deadline():
            self.sleep(0.05)
        return bool(met)
