"""What every Python contender shares: its task, its decoder, and a count that is printed as it grows."""

import json
import os
import threading
import time
from types import SimpleNamespace

import msgspec


class Order(msgspec.Struct):
    id: int
    sent: float = 0.0
    customer: str = ""
    note: str = ""


TASK = SimpleNamespace(**json.loads(os.environ["BENCH_TASK"]))
decode = msgspec.json.Decoder(Order).decode
_seen = 0
_first = 0.0
_delays = []


def count(records):
    global _seen, _first
    if not _seen:
        _first = time.time()
    _seen += records


def count_with_delay(order):
    _delays.append(time.time() - order.sent)
    count(1)


def _report():
    while True:
        time.sleep(0.05)
        delays = [_delays.pop() for _ in range(len(_delays))]
        os.write(1, " ".join(map(str, ["MARK", _seen, time.time(), _first, *delays, "\n"])).encode())


threading.Thread(target=_report, daemon=True).start()
