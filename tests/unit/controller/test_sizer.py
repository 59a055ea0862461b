import asyncio
from dataclasses import replace

import pytest

from kafkalistener.api.status import Status
from kafkalistener.controller.journal import Journal
from kafkalistener.controller.sizer import Sizer
from kafkalistener.snapshots.faults import Fault
from kafkalistener.snapshots.group import GroupSnapshot, GroupState, Member, PartitionSnapshot
from kafkalistener.snapshots.subscription import PartitionId
from tests.unit.controller.test_reports import listener

ONLY = PartitionId("t", 0)
EMPTY = GroupSnapshot(20, GroupState.EMPTY, (PartitionSnapshot(ONLY, 0, 7, 7),), kip_848=True)
AWAKE = replace(EMPTY, time=10, state=GroupState.STABLE, members=(Member("m", "m", (ONLY,)),))


class Feed:
    def __init__(self, refused=None):
        self.refused, self.commits = refused, []

    async def call(self, request, group_id, commits):
        self.commits.append(commits)


def journal_after(feed, *passes):
    """Each pass is a spec's fields, the replicas and the group."""
    journal = Journal.resume(Status())
    sizer = Sizer(feed, journal)
    for spec, replicas, group in passes:
        asyncio.run(sizer.decide(listener(**spec), replicas, group, hands_off=False))
    return journal


@pytest.mark.parametrize("at_first", [{"concurrency": 0}, {"suspend": True}])
def test_a_suspended_groups_commits_are_repeated_once_and_its_last_member_is_remembered(at_first):
    feed, suspended = Feed(), ({"suspend": True}, 0, replace(EMPTY, time=5000))
    journal = journal_after(feed, ({}, 1, AWAKE), (at_first, 0, EMPTY), suspended, suspended)
    assert (feed.commits, journal.asleep_since) == ([{ONLY: 7}], 10)


@pytest.mark.parametrize(
    ("spec", "refused", "holds"),
    [
        ({}, None, True),
        ({"suspend": True}, Fault("GroupInUse", "why"), False),
        ({"scaling": {"mode": "Observe"}}, None, True),
        ({"scaling": {"mode": "Observe"}, "workloadRef": {"name": "a"}}, None, False),
    ],
)
def test_whether_it_holds_its_group_is_kept(spec, refused, holds):
    assert journal_after(Feed(refused), (spec, 1, None)).holds_group is holds
