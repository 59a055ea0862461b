from kafkalistener.kafka.watcher import Watch
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot, GroupState

GOOD = GroupSnapshot(0, GroupState.EMPTY, ())
MOVING = Fault("KafkaError", "The broker answered NOT_COORDINATOR.")
SILENT = Fault("BrokerUnreachable", "Cannot reach Kafka.")


def test_a_failed_read_is_passed_on_only_if_it_lasts():
    delivered = []
    watch = Watch(None, None, delivered.append)
    for now, reading in {0: MOVING, 8: MOVING, 9: GOOD, 10: MOVING, 20: MOVING, 22: GOOD, 28: SILENT}.items():
        watch.report(reading, now)
    assert delivered == [GOOD, MOVING, GOOD]
    watch.report(SILENT, 32)
    assert delivered[-1] == SILENT
