"""Carries out a reset: stops the pods, moves the offsets, and lets the pods go again.

Each step is taken only once the API server holds the status that calls for it. So whenever the operator
dies, its successor repeats at most a commit of the same offsets, with the pods still stopped.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from kafkalistener.api.reset import ResetRequest, refusal
from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import OffsetMove, Reset, moment
from kafkalistener.controller import names
from kafkalistener.controller.feed import Feed
from kafkalistener.kafka import changes
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.group import GroupSnapshot
from kafkalistener.snapshots.subscription import PartitionId
from kafkalistener.snapshots.workload import PodSnapshot, Rollout

_SECONDS_TO_STOP = 180  # After the pods have gone, a killed member's session still has to run out.
_SECONDS_TO_COMMIT = 20
_MOST_PARTITIONS = 2000  # The plan has to fit in the status.
_MOVES_KEPT = 100


class Scene(NamedTuple):
    """What a step may rest on."""

    now: float
    listener: Listener
    reading: GroupSnapshot | Fault
    replicas: int
    rollout: Rollout | None
    pods: Collection[PodSnapshot]
    obstacle: Fault | None
    """What keeps the operator from setting the size."""


class _Refused(Exception):
    pass


class Resetter:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._failing_since: float | None = None

    async def preview(self, request: ResetRequest | None, last: Reset | None, scene: Scene) -> Reset | None:
        if request is None:
            return None
        if last and last.id == request.id:
            return last
        return _trimmed(await self._consider(request, scene))

    async def step(self, request: ResetRequest | None, stored: Reset | None, scene: Scene) -> Reset | None:
        """The state that follows `stored`, which is as the API server has it."""
        if stored and stored.holds_pods:
            try:
                if stored.group != _group_digest(scene.listener):
                    raise _Refused("The listener's brokers or group changed meanwhile.")
                if stored.phase == "Moving":
                    return await self._move(stored, scene)
                if not request or request.id != stored.id:
                    raise _Refused("The request was withdrawn.")
                return await self._await_stop(request, stored, scene)
            except _Refused as error:
                outcome = "Some offsets may have moved." if stored.phase == "Moving" else "Nothing was moved."
                return _trimmed(_next(stored, "Failed", scene, message=f"{error} {outcome}"))
        if request is None or (stored and request.number <= stored.number):
            return stored
        answer = await self._consider(request, scene)
        if answer.phase == "Failed":
            return answer
        group = _group_digest(scene.listener)
        return _next(_answer(request, scene), "Stopping", scene, replicas=scene.replicas, group=group)

    async def _consider(self, request: ResetRequest, scene: Scene) -> Reset:
        """Finds what would make it fail before any pod is stopped for it."""
        answer = _answer(request, scene)
        try:
            if request.expires.timestamp() < scene.now:
                raise _Refused(
                    "The request had expired when the operator saw it. Check the clocks, and retry."
                )
            if scene.obstacle:
                raise _Refused(f"The operator cannot stop the pods. {scene.obstacle.message}")
            _refuse_strangers(scene)
            return answer.model_copy(update=await self._plan(request, scene))
        except _Refused as error:
            return _next(answer, "Failed", scene, message=str(error))

    async def _await_stop(self, request: ResetRequest, stored: Reset, scene: Scene) -> Reset:
        rollout, group = scene.rollout, scene.reading
        running = not all(pod.ended for pod in scene.pods) or (
            rollout is not None and (rollout.replicas or rollout.existing or not rollout.observed)
        )
        if not running and isinstance(group, GroupSnapshot) and not group.members:
            return _next(stored, "Moving", scene, **await self._plan(request, scene))
        grace = (scene.listener.spec.template or {}).get("spec", {})
        grace = grace.get("terminationGracePeriodSeconds") if isinstance(grace, dict) else None
        if scene.now - stored.time.timestamp() < _SECONDS_TO_STOP + (grace if type(grace) is int else 0):
            return stored
        if isinstance(group, Fault):
            raise _Refused(group.message)
        raise _Refused("The pods did not stop." if running else "Other clients are in the group. Stop them.")

    async def _plan(self, request: ResetRequest, scene: Scene) -> dict[str, Any]:
        if reason := refusal(scene.listener):
            raise _Refused(reason)
        if isinstance(scene.reading, Fault):
            raise _Refused(scene.reading.message)
        settings = scene.listener.settings
        partitions = _chosen(request, scene.reading)
        try:
            moves = await self._feed.call(
                changes.plan_reset,
                settings.group_id,
                partitions,
                request.to,
                uncommitted=settings.reads_uncommitted,
            )
        except FaultError as error:
            raise _Refused(error.fault.message) from None
        return {
            "partitions": len(moves),
            "skipped": sum(max(each.distance, 0) for each in moves),
            "repeated": sum(max(-each.distance, 0) for each in moves),
            "moves": [
                OffsetMove(topic=id.topic, partition=id.partition, from_offset=old, to_offset=new)
                for id, old, new, _ in moves
            ],
        }

    async def _move(self, stored: Reset, scene: Scene) -> Reset:
        offsets = {PartitionId(each.topic, each.partition): each.to_offset for each in stored.moves or ()}
        try:
            if isinstance(scene.reading, Fault):
                raise FaultError(scene.reading)
            await self._feed.call(changes.move_offsets, scene.listener.settings.group_id, offsets)
        except FaultError as error:
            self._failing_since = self._failing_since or scene.now
            if scene.now - self._failing_since < _SECONDS_TO_COMMIT:
                return stored
            self._failing_since = None
            raise _Refused(f"{error.fault.message} A reset needs Read on the group and topics.") from None
        self._failing_since = None
        return _trimmed(_next(stored, "Done", scene))


def _answer(request: ResetRequest, scene: Scene) -> Reset:
    return Reset(
        number=request.number, id=request.id, phase="Previewed", time=moment(scene.now), target=request.target
    )


def _next(reset: Reset, phase: str, scene: Scene, **fields: Any) -> Reset:
    return reset.model_copy(update={"phase": phase, "time": moment(scene.now), **fields})


def _trimmed(reset: Reset) -> Reset:
    return reset.model_copy(update={"moves": reset.moves and reset.moves[:_MOVES_KEPT]})


def _group_digest(listener: Listener) -> str:
    return names.digest([listener.settings.brokers, listener.settings.group_id])


def _refuse_strangers(scene: Scene) -> None:
    if isinstance(scene.reading, Fault) or scene.listener.kind.own_consumer:
        return
    ours = {pod.name for pod in scene.pods}
    if stranger := next((each for each in scene.reading.members if each.client_id not in ours), None):
        raise _Refused(
            f"Client {stranger.client_id[:100]!r} is in the group and is none of the pods. "
            "Stop it, or retry in a minute if it is a pod that was killed."
        )


def _chosen(request: ResetRequest, group: GroupSnapshot) -> list[PartitionId]:
    chosen = [
        each.id
        for each in group.partitions
        if request.topic in (None, each.id.topic) and request.partition in (None, each.id.partition)
    ]
    if not chosen:
        raise _Refused("The listener reads no such partition.")
    if len(chosen) > 1 and (request.partition is not None or isinstance(request.to, int)):
        raise _Refused("That fits more than one partition. Name one, with --topic and --partition.")
    if len(chosen) > _MOST_PARTITIONS:
        raise _Refused(f"One reset moves at most {_MOST_PARTITIONS:,} partitions. Choose some with --topic.")
    return chosen
