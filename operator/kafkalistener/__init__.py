"""What handler authors import. It loads on first use, since most commands need none of it."""

lazy from kafkalistener.consumer.decoding import Decoder
lazy from kafkalistener.consumer.errors import RecordFailed, Reject
lazy from kafkalistener.consumer.outputs import Output
lazy from kafkalistener.consumer.record import Record
lazy from kafkalistener.snapshots.subscription import PartitionId

__all__ = ["Decoder", "Output", "PartitionId", "Record", "RecordFailed", "Reject"]
