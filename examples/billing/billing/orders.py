"""Signs an invoice for each order, with a library from pip and a key from a Secret."""

import os
from dataclasses import dataclass

import jwt

from kafkalistener import Record

SIGNING_KEY = os.environ["SIGNING_KEY"]


@dataclass
class Order:
    id: int
    amount: float


def handle(record: Record[Order]) -> None:
    order = record.value
    invoice = jwt.encode({"order": order.id, "amount": order.amount}, SIGNING_KEY, algorithm="HS256")
    print(f"invoice for order {order.id}: {invoice}")
