"""The only finalizer. It is held while a Deployment that is not ours is kept at zero."""

from kafkalistener.api import GROUP
from kafkalistener.controller.kube import LISTENER, Kube
from kafkalistener.controller.names import Owner

FINALIZER = f"{GROUP}/wake-workload"


async def set_finalizer(kube: Kube, owner: Owner, *, held: bool) -> bool:
    """Returns whether it is held now. A listener that is being deleted takes no new one."""
    listener = await kube.get(LISTENER, owner.namespace, owner.name)
    if not listener or (metadata := listener["metadata"])["uid"] != owner.uid:
        return False
    present = metadata.get("finalizers", [])
    if held and "deletionTimestamp" in metadata:
        return False
    if held != (FINALIZER in present):
        wanted = [*present, FINALIZER] if held else [each for each in present if each != FINALIZER]
        await kube.patch(LISTENER, listener, {"metadata": {"finalizers": wanted}})
    return held
