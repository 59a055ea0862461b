"""Which listener may use a consumer group. Two that shared one would each get only part of the records."""

from dataclasses import dataclass

from kafkalistener.api.resolve import Listener
from kafkalistener.api.status import Status
from kafkalistener.controller.access import address_from
from kafkalistener.controller.names import Owner
from kafkalistener.snapshots.faults import Fault


@dataclass(eq=False, slots=True)
class _Claim:
    owner: Owner
    created: str
    group_id: str
    brokers: frozenset[str]
    deployment: tuple[str, str]
    refused: bool
    """True too for a claim that has not been checked."""
    cluster_id: str | None = None
    checked: bool = False

    @property
    def rank(self) -> tuple[bool, str, Owner]:
        """Whoever has the group keeps it. Otherwise the oldest gets it."""
        return self.refused, self.created, self.owner

    def yields_to(self, other: _Claim) -> bool:
        if other.rank >= self.rank or other.deployment == self.deployment:  # That is ReplicasContested.
            return False
        if self.cluster_id and other.cluster_id:
            return self.cluster_id == other.cluster_id
        # While a cluster has not said who it is, the last verdict stands. A newcomer waits for its own
        # brokers, but not for somebody else's.
        undecided = self.refused and (self.checked or not self.cluster_id)
        return undecided or not self.brokers.isdisjoint(other.brokers)


class GroupClaims:
    def __init__(self, *, namespaced: bool) -> None:
        self._namespaced = namespaced
        self._by_uid: dict[str, _Claim] = {}
        self._by_group: dict[str, list[_Claim]] = {}

    def put(self, owner: Owner, created: str, listener: Listener, status: Status) -> None:
        """`status` tells a new operator who had the group."""
        reference, group_id = listener.spec.workload_ref, listener.settings.group_id
        brokers = frozenset(address_from(owner.namespace, each) for each in listener.settings.brokers)
        old = self._by_uid.get(owner.uid)
        claims = not (reference and listener.only_observes) and not self._misnamed(listener)
        if claims and old and old.group_id == group_id:
            old.brokers = brokers  # It stands until the new brokers turn out to be another cluster.
            return
        self.forget(owner.uid)
        if not claims:
            return
        had_it = bool(not old and status.group_id == group_id and status.holds_group)
        deployment = (owner.namespace, reference.name if reference else owner.child_name)
        claim = _Claim(
            owner, created, group_id, brokers, deployment, not had_it, checked=status.holds_group is False
        )
        self._by_uid[owner.uid] = claim
        self._by_group.setdefault(group_id, []).append(claim)

    def forget(self, uid: str) -> None:
        if claim := self._by_uid.pop(uid, None):
            self._by_group[claim.group_id].remove(claim)
            if not self._by_group[claim.group_id]:
                del self._by_group[claim.group_id]

    def refusal(self, owner: Owner, listener: Listener, cluster_id: str | None) -> Fault | None:
        if self._misnamed(listener):
            return Fault(
                "GroupNotAllowed",
                f'In this cluster groupId has to start with "{owner.namespace}.". '
                "It cannot be edited, so make the listener anew.",
            )
        if (claim := self._by_uid.get(owner.uid)) is None:
            return None
        if cluster_id and claim.cluster_id not in (None, cluster_id):
            claim.refused = True  # It is a newcomer there.
        claim.cluster_id = cluster_id or claim.cluster_id
        holder = next((each for each in self._by_group[claim.group_id] if claim.yields_to(each)), None)
        claim.refused, claim.checked = holder is not None, claim.checked or claim.cluster_id is not None
        if holder is None:
            return None
        neighbour = holder.owner.namespace == owner.namespace
        who = f"The listener {holder.owner.name}" if neighbour else "A listener in another namespace"
        return Fault(
            "GroupInUse", f"{who} has the group {claim.group_id}. Delete it, or use another groupId."
        )

    def _misnamed(self, listener: Listener) -> bool:
        """A namespace's name holds no dot, so no two namespaces share a prefix."""
        return self._namespaced and not listener.settings.group_id.startswith(f"{listener.namespace}.")
