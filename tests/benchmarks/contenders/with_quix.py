"""Quix Streams: at least once, with its default checkpoint every 5 s."""

from meter import TASK, count, count_with_delay, decode
from quixstreams import Application
from quixstreams.models import JSONDeserializer


def each(order):
    count(1)


app = Application(
    broker_address=TASK.membership["bootstrap.servers"],
    consumer_group=TASK.membership["group.id"],
    auto_offset_reset="earliest",
    consumer_extra_config=TASK.tuning,
    processing_guarantee="at-least-once",
)
orders = app.dataframe(app.topic(TASK.topic, value_deserializer=JSONDeserializer(loads=decode)))
orders.update({"each": each, "timing": count_with_delay}[TASK.style])
app.run()
