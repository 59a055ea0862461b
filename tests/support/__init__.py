"""What the test tiers, the demo and the benchmarks share."""

import time
import uuid


def eventually(condition, what="", timeout=60, interval=0.05):
    """Returns the condition's first true result. A failed `assert` in it counts as not yet."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if result := condition():
                return result
            last = repr(result)
        except AssertionError as error:
            last = str(error)
        if time.monotonic() > deadline:
            raise AssertionError(f"Not within {timeout} s: {what or condition}. Last saw: {last}")
        time.sleep(interval)


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"
