from kafkalistener.health.rebalances import RebalanceTracker, SeenRebalance
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member
from kafkalistener.snapshots.subscription import PartitionId

STABLE, EMPTY = GroupState.STABLE, GroupState.EMPTY


def seen(*reads):
    """Each read is a state and the members' partitions, 2 s after the last."""
    tracker = RebalanceTracker()
    found = []
    for number, (state, shares) in enumerate(reads):
        members = tuple(
            Member(name, name, tuple(PartitionId("t", each) for each in share))
            for name, share in shares.items()
        )
        found.append(tracker.observe(GroupSnapshot(2 * number, state, (), members)))
    return [each for each in found if each]


def test_a_steady_group_shows_none_in_whatever_order_its_members_come():
    assert seen((STABLE, {"a": [0], "b": [1]}), (STABLE, {"b": [1], "a": [0]})) == []


def test_unsettled_states_make_one_rebalance_with_its_duration():
    assert seen(
        (STABLE, {"a": [0, 1]}),
        (GroupState.PREPARING, {"a": [], "b": []}),
        (GroupState.COMPLETING, {"a": [], "b": []}),
        (STABLE, {"a": [0], "b": [1]}),
    ) == [SeenRebalance(time=6, seconds=4, members=2, joined=1, left=0)]


def test_one_that_is_under_way_at_the_first_read_counts():
    assert len(seen((GroupState.PREPARING, {"a": []}), (STABLE, {"a": [0]}))) == 1


def test_one_that_ends_as_it_began_still_counts():
    assert len(seen((STABLE, {"a": [0]}), (GroupState.RECONCILING, {"a": []}), (STABLE, {"a": [0]}))) == 1


def test_one_between_two_reads_is_found_by_what_changed():
    assert seen((STABLE, {"a": [0]}), (STABLE, {"b": [0]}), (STABLE, {"b": [0, 1]}), (EMPTY, {})) == [
        SeenRebalance(time=2, seconds=0, members=1, joined=1, left=1),
        SeenRebalance(time=4, seconds=0, members=1, joined=0, left=0),
        SeenRebalance(time=6, seconds=0, members=0, joined=0, left=1),
    ]
