from kafkalistener.health.sleep import OffsetKeeper
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId

ONLY = PartitionId("t", 0)


def group(time, *, awake=False, committed=7, **fields):
    state, members = (GroupState.STABLE, (Member("m", "m", ()),)) if awake else (GroupState.EMPTY, ())
    partitions = (PartitionSnapshot(ONLY, 0, 7, committed),)
    return GroupSnapshot(time, state, partitions, members, offsets_retention=300, **fields)


def test_a_member_is_needed_at_first_and_after_each_third_of_the_retention_even_over_a_restart():
    keeper = OffsetKeeper(None)
    assert keeper.needs_member(group(0))
    assert keeper.observe(group(10, awake=True), replicas=1) is None
    assert keeper.observe(group(11), replicas=0) == {}, "commits do nothing for a classic group"
    keeper.fell_asleep()
    restarted = OffsetKeeper(keeper.asleep_since)
    assert [restarted.needs_member(group(time)) for time in (110, 111)] == [False, True]


def test_under_kip_848_the_commits_are_repeated_once_even_if_they_have_just_expired():
    keeper = OffsetKeeper(None)
    keeper.observe(group(10, awake=True, kip_848=True), replicas=0)
    assert keeper.observe(group(11, committed=None), replicas=0) == {ONLY: 7}
    keeper.fell_asleep()
    assert keeper.observe(group(12), replicas=0) is None
