from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.api.status import Status
from kafkalistener.controller.groups import GroupClaims
from kafkalistener.controller.names import Owner

OURS = {"handler": {"python": "work:handle"}}


class Claimant:
    def __init__(self, claims, namespace, name, created, *, held=None, **spec):
        """`held` is what its status says."""
        self.claims, self.owner = claims, Owner(namespace, name, f"{namespace}/{name}")
        spec = {"bootstrapServers": "kafka.example.com:9092", "topic": "orders", "groupId": "billing"} | spec
        self.listener = Listener(namespace, name, Spec.model_validate(spec))
        status = {} if held is None else {"groupId": "billing", "holdsGroup": held}
        claims.put(self.owner, str(created), self.listener, Status.model_validate(status))

    def refusal(self, cluster_id=None):
        return self.claims.refusal(self.owner, self.listener, cluster_id)


def test_the_oldest_gets_the_group_and_the_next_gets_it_when_that_is_deleted():
    claims = GroupClaims(namespaced=False)
    second, first = Claimant(claims, "shop", "b", 2, **OURS), Claimant(claims, "shop", "a", 1, **OURS)
    stranger = Claimant(claims, "bank", "c", 3, **OURS)
    assert "The listener a has the group billing" in second.refusal().message
    assert first.refusal() is None
    assert stranger.refusal().message.startswith("A listener in another namespace has")
    claims.forget(first.owner.uid)
    assert stranger.refusal().reason == "GroupInUse"
    assert second.refusal() is None


def test_an_edit_does_not_let_an_older_listener_take_a_group_in_use():
    claims = GroupClaims(namespaced=False)
    assert Claimant(claims, "shop", "preview", 1).refusal("one") is None
    holder = Claimant(claims, "shop", "holder", 2, **OURS)
    assert holder.refusal("one") is None
    assert Claimant(claims, "shop", "preview", 1, **OURS).refusal("one")
    assert holder.refusal("one") is None


def test_clusters_are_told_apart_by_their_id_and_not_by_their_address():
    claims = GroupClaims(namespaced=False)
    assert Claimant(claims, "shop", "a", 1, **OURS).refusal("one") is None
    alias = Claimant(claims, "shop", "alias", 2, bootstrapServers="10.0.0.1:9092", **OURS)
    other = Claimant(claims, "shop", "other", 3, bootstrapServers="10.0.0.2:9092", **OURS)
    assert alias.refusal() and other.refusal(), "no pod starts before the cluster has said who it is"
    assert alias.refusal("one")
    assert other.refusal("two") is None
    assert other.refusal() is None, "an outage changes nothing"


def test_somebody_elses_dead_broker_keeps_nobody_out():
    claims = GroupClaims(namespaced=False)
    assert Claimant(claims, "shop", "a", 1, bootstrapServers="dead:9092", **OURS).refusal() is None
    newcomer = Claimant(claims, "bank", "b", 2, **OURS)
    assert newcomer.refusal()
    assert newcomer.refusal("one") is None


def test_a_new_operator_keeps_the_verdicts_while_it_waits_for_kafka():
    claims = GroupClaims(namespaced=False)
    refused = Claimant(claims, "shop", "a", 1, held=False, bootstrapServers="alias:9092", **OURS)
    holder = Claimant(claims, "shop", "b", 2, held=True, **OURS)
    assert refused.refusal() and refused.refusal("one")
    assert holder.refusal() is holder.refusal("one") is None


def test_a_listener_that_only_observes_claims_nothing():
    claims = GroupClaims(namespaced=False)
    observer = Claimant(claims, "shop", "a", 1, workloadRef={"name": "app"}, scaling={"mode": "Observe"})
    assert observer.refusal() is Claimant(claims, "shop", "b", 2, **OURS).refusal() is None
    assert Claimant(claims, "shop", "a", 1, held=False, workloadRef={"name": "app"}).refusal()


def test_new_brokers_stop_no_pod_unless_they_are_a_cluster_where_the_group_is_in_use():
    claims = GroupClaims(namespaced=False)
    assert Claimant(claims, "shop", "a", 1, **OURS).refusal("one") is None
    holder = Claimant(claims, "bank", "b", 2, bootstrapServers="other:9092", **OURS)
    assert holder.refusal("two") is None
    edited = Claimant(claims, "shop", "a", 1, held=True, bootstrapServers="mistyped:9092", **OURS)
    assert edited.refusal() is None
    assert edited.refusal("two")
    assert holder.refusal("two") is None


def test_a_group_can_be_required_to_carry_its_namespace_and_a_refused_one_is_not_held():
    claims = GroupClaims(namespaced=True)
    for namespace in ("shop", "bank"):
        squatter = Claimant(claims, namespace, "a", 1, groupId="shop-eu.billing", **OURS)
        assert squatter.refusal().reason == "GroupNotAllowed"
    assert Claimant(claims, "shop-eu", "b", 2, groupId="shop-eu.billing", **OURS).refusal() is None
    assert Claimant(claims, "shop", "c", 3, groupId=None, **OURS).refusal() is None
