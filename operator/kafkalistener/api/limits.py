"""The limits on a whole spec, which a CRD's rules cannot add up. The operator and `validate` apply them."""

from kafkalistener.api import values
from kafkalistener.api.resolve import Listener
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.subscription import MAX_PARTITIONS

# The settings go in one variable, which Linux ends at 128 KiB, and in an annotation.
LARGEST_SETTINGS = 100 * 1024


def exceeded(listener: Listener) -> Fault | None:
    """Ask before anything else of a listener: it counts the listed partitions before they are spelt out."""
    entries = listener.spec.topic_partitions or ()
    listed = sum(len(each) for entry in entries for each in values.partition_ranges(entry.partitions))
    if listed > MAX_PARTITIONS:
        problem = f"topicPartitions lists {listed:,} partitions, and the most is {MAX_PARTITIONS:,}"
    elif (size := len(listener.settings.encode().encode())) > LARGEST_SETTINGS:
        problem = (
            f"The topics, listed partitions and config take {size // 1024} KiB to write out, "
            f"and the most is {LARGEST_SETTINGS // 1024} KiB"
        )
    else:
        return None
    return Fault("LimitExceeded", f"{problem}. Use topicPattern, or several listeners.")
