"""What both handlers share."""

import os
import threading
from dataclasses import dataclass

import psycopg

_thread = threading.local()


@dataclass
class Payment:
    account: str
    cents: int


def connection() -> psycopg.Connection:
    """One for each of the consumer's threads, made anew if the database has closed it."""
    if not hasattr(_thread, "connection") or _thread.connection.closed:
        # The timeout frees the locks of a pod that froze in the middle of a transaction.
        options = "-c idle_in_transaction_session_timeout=10s"
        _thread.connection = psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, options=options)
    return _thread.connection


def book(db: psycopg.Connection, payment: Payment) -> None:
    db.execute("INSERT INTO payments (account, cents) VALUES (%s, %s)", (payment.account, payment.cents))
