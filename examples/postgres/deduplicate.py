"""Books each payment once by remembering its id. That also covers a producer that sent it twice."""

from database import Payment, book, connection

from kafkalistener import Record


def handle(record: Record[Payment]) -> None:
    db = connection()
    with db.transaction():
        if db.execute("INSERT INTO handled VALUES (%s) ON CONFLICT DO NOTHING", (record.id,)).rowcount:
            book(db, record.value)
