"""What the watches cannot be made to do on cue: start late, overtake a write, and miss a deletion."""

import asyncio

from kafkalistener.controller.cache import Cache
from kafkalistener.controller.fleet import Fleet
from kafkalistener.controller.kube import BUDGET, LISTENER, POD
from kafkalistener.controller.objects import ListenerObject
from kafkalistener.controller.tenancy import Tenancy


def body(uid, name="orders", version=1, generation=1, **spec):
    metadata = {
        "namespace": "shop",
        "name": name,
        "uid": uid,
        "creationTimestamp": "2026-01-01T00:00:00Z",
        "labels": {"kafkalistener.dev/listener": "orders"},
    }
    return {"metadata": metadata | {"resourceVersion": str(version), "generation": generation}, "spec": spec}


class Listing:
    def __init__(self, uids):
        self._uids = uids
        self.asked = asyncio.Event()

    async def versions(self, kind, namespace, selector):
        self.asked.set()
        return dict.fromkeys(self._uids.get(kind, ()), 1)

    def fence(self):
        pass


def test_nothing_is_reconciled_until_every_pod_is_known_and_a_missed_deletion_is_found():
    async def scenario():
        listing = Listing({POD: {"pod"}})
        fleet = Fleet(listing, "stock", Tenancy())
        fleet.on_event(LISTENER, body("gone", bootstrapServers="kafka", topic="t"), deleted=False)
        assert list(fleet.reconcilers) == ["gone"]
        syncing = asyncio.create_task(fleet.run())
        await listing.asked.wait()
        assert (fleet.reconcilers, fleet.synced.is_set()) == ({}, False)
        fleet.on_event(POD, body("pod"), deleted=False)
        await asyncio.wait_for(fleet.synced.wait(), 5)
        syncing.cancel()

    asyncio.run(scenario())


def test_an_older_version_never_replaces_a_newer_one():
    cache = Cache()
    cache.put(BUDGET, body("a", version=10))
    assert cache.put(BUDGET, body("a", version=9)).children[BUDGET].version == 10


def test_the_late_deletion_of_an_object_spares_its_successor():
    cache = Cache()
    cache.put(BUDGET, body("old"))
    family = cache.put(BUDGET, body("new", version=2))
    cache.forget(BUDGET, "old")
    assert family.children[BUDGET].uid == "new"


def test_a_copy_with_our_label_is_not_taken_for_the_original():
    cache = Cache()
    family = cache.put(BUDGET, body("ours"))
    cache.put(BUDGET, body("copy", name="orders-copy", version=2))
    assert family.children[BUDGET].uid == "ours"


def test_a_field_from_a_newer_crd_is_a_fault_and_not_ignored():
    fault = ListenerObject.read(body("a", bootstrapServers="kafka", topic="t", fromTheFuture=1)).listener
    assert fault.reason == "UnknownField"
    assert "fromTheFuture" in fault.message
