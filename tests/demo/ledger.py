"""What was sent and what was handled, as the broker holds it. The product's own figures play no part."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from confluent_kafka import KafkaException

from tests.support import eventually
from tests.support.kafka import Kafka


@dataclass(frozen=True)
class Tally:
    sent: int
    handled: int
    lost: int
    repeated: int


class Ledger:
    def __init__(self, kafka: Kafka, topic: str, partitions: int) -> None:
        self._kafka = kafka
        self._topic = topic
        self._receipts = f"{topic}-receipts"
        self._partitions = partitions
        self.sent = 0

    @contextlib.contextmanager
    def topics(self) -> Iterator[None]:
        self._delete_topics()  # those of a demo that was killed
        self._kafka.topic(self._partitions, self._topic)
        self._kafka.topic(1, self._receipts)
        try:
            yield
        finally:
            with contextlib.suppress(KafkaException):  # the broker may be the thing that failed
                self._delete_topics()

    def send_up_to(self, total: int) -> None:
        numbers = range(self.sent, total)
        records = ({"value": json.dumps({"id": n}), "partition": n % self._partitions} for n in numbers)
        self._kafka.produce_each(self._topic, records)
        self.sent = total

    def lag(self, group: str) -> int:
        return self.sent - sum(self._kafka.committed(group, self._topic).values())

    def receipts(self) -> int:
        return sum(self._kafka.ends(self._receipts).values())

    def tally(self) -> Tally:
        times = Counter(int(receipt.value()) for receipt in self._kafka.read(self._receipts))
        handled = sum(number in times for number in range(self.sent))
        return Tally(self.sent, handled, lost=self.sent - handled, repeated=times.total() - len(times))

    def _delete_topics(self) -> None:
        ours = {self._topic, self._receipts}
        if present := ours & self._kafka.topics():
            for deletion in self._kafka.admin.delete_topics(list(present)).values():
                deletion.result()
            eventually(lambda: not ours & self._kafka.topics(), "the demo's topics are deleted")
