"""Reads objects from the API server. Tests poll, and a kubectl for each look would take a whole core."""

import base64
import json
from functools import cache

import urllib3

from tests.sandbox.layout import KUBECONFIG

_GROUPS = {
    "apps/v1": ("deployments", "replicasets"),
    "coordination.k8s.io/v1": ("leases",),
    "kafkalistener.dev/v1alpha1": ("kafkalisteners",),
    "networking.k8s.io/v1": ("networkpolicies",),
    "policy/v1": ("poddisruptionbudgets",),
}
_PLURALS = {"kl": "kafkalisteners", "networkpolicy": "networkpolicies", "pdb": "poddisruptionbudgets"}


def read(namespace, kind, name="", **query):
    """One object, or without a name the list of them. None if there is no such object."""
    plural = _PLURALS.get(kind, kind.removesuffix("s") + "s")
    root = next((f"apis/{group}" for group, plurals in _GROUPS.items() if plural in plurals), "api/v1")
    path = f"/{root}/namespaces/{namespace}/{plural}/{name}".rstrip("/")
    try:
        answer = _api_server().request("GET", path, fields=query)
    except urllib3.exceptions.HTTPError as error:
        raise AssertionError(f"GET {path}: {error}") from None
    if answer.status == 404 and answer.json().get("details", {}).get("name") == name:
        return None
    assert answer.status == 200, f"GET {path}: {answer.data}"
    return answer.json()


@cache
def _api_server():
    config = json.loads(KUBECONFIG.read_text())
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    return urllib3.connection_from_url(
        cluster["server"],
        ca_cert_data=base64.b64decode(cluster["certificate-authority-data"]).decode(),
        headers={"Authorization": f"Bearer {user['token']}"},
        maxsize=8,
        timeout=60,
    )
