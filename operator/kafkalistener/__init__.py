"""What handler authors import."""

from kafkalistener.consumer.decoding import Decoder
from kafkalistener.consumer.errors import RecordFailed, Reject
from kafkalistener.consumer.outputs import Output
from kafkalistener.consumer.record import Record
from kafkalistener.snapshots.subscription import PartitionId

__all__ = ["Decoder", "Output", "PartitionId", "Record", "RecordFailed", "Reject"]
