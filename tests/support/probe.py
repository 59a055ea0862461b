"""Copied beside a test's handler, which reports and waits through it."""

import asyncio
import json
import os
import time
from pathlib import Path

__all__ = ["asyncio", "is_open", "os", "see", "time", "wait", "wait_async"]
_SEEN = os.open("seen", os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def see(value):
    """One write, so that it survives `kill -9` whole and in order among processes."""
    os.write(_SEEN, json.dumps(value).encode() + b"\n")


def is_open(gate):
    return Path(f"gate-{gate}").exists()


def wait(gate):
    while not is_open(gate):
        time.sleep(0.005)


async def wait_async(gate):
    await asyncio.to_thread(wait, gate)
