"""The few calls that the operator makes, on plain dicts: the client's models cost more than a request."""

import asyncio
import os
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import msgspec
from aiohttp import ClientError
from kubernetes.aio import client, config

from kafkalistener import api

Body = dict[str, Any]
MANAGER = "kafkalistener"
_TIMEOUT = 15
_CONNECTIONS = 16
_CONNECTIONS_PER_NAMESPACE = 4  # So that one tenant's slow admission webhook cannot take them all.
_APPLY_TRIES = 5
_ONLY_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"


class Kind(NamedTuple):
    api_version: str
    name: str
    plural: str

    @property
    def header(self) -> Body:
        return {"apiVersion": self.api_version, "kind": self.name}

    def path(self, namespace: str | None = None, *below: str) -> str:
        root = "/apis" if "/" in self.api_version else "/api"
        scope = ("namespaces", namespace) if namespace else ()
        return "/".join((root, self.api_version, *scope, self.plural, *below))


LISTENER = Kind(api.API_VERSION, api.KIND, api.PLURAL)
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments")
BUDGET = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
AUTOSCALER = Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
POD = Kind("v1", "Pod", "pods")
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps")
SECRET = Kind("v1", "Secret", "secrets")
EVENT = Kind("v1", "Event", "events")
LEASE = Kind("coordination.k8s.io/v1", "Lease", "leases")


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status
        self.message = message


REQUEST_ERRORS = (ApiError, ClientError, TimeoutError)


class _Metadata(msgspec.Struct, rename="camel"):
    uid: str
    resource_version: str


class _Object(msgspec.Struct):
    metadata: _Metadata


class _Page(msgspec.Struct):
    metadata: Body
    items: list[_Object] | None


async def connect() -> client.ApiClient:
    """Looks for credentials in the same order as kopf, so that both talk to the same cluster."""
    configuration = client.Configuration()
    try:
        config.load_incluster_config(configuration)
    except config.ConfigException:
        await config.load_kube_config(os.environ.get("KUBECONFIG"), client_configuration=configuration)
    configuration.connection_pool_maxsize = _CONNECTIONS
    return client.ApiClient(configuration)


class Kube:
    def __init__(self, connection: client.ApiClient, leads: Callable[[], bool] = lambda: True) -> None:
        self._connection = connection
        self._leads = leads
        self._slots: WeakValueDictionary[str | None, asyncio.Semaphore] = WeakValueDictionary()

    def fence(self) -> None:
        if not self._leads():
            raise ApiError(503, "This replica no longer holds the Lease.")

    async def get(self, kind: Kind, namespace: str, name: str) -> Body | None:
        try:
            return _body(await self._request("GET", kind, namespace, name))
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    async def versions(self, kind: Kind, namespace: str | None, selector: str) -> dict[str, int]:
        """By uid."""
        found: dict[str, int] = {}
        query = {"labelSelector": selector, "limit": "100"}
        while True:
            content = await self._request(
                "GET", kind, namespace, query=query, headers={"Accept": _ONLY_METADATA.format("List")}
            )
            page = msgspec.json.decode(content, type=_Page)
            found |= {each.metadata.uid: int(each.metadata.resource_version) for each in page.items or ()}
            query["continue"] = page.metadata.get("continue", "")
            if not query["continue"]:
                return found

    async def items(self, kind: Kind, namespace: str, selector: str = "") -> list[Body]:
        query = {"labelSelector": selector, "resourceVersion": "0"} if selector else None
        return _body(await self._request("GET", kind, namespace, query=query))["items"] or []

    async def patch(self, kind: Kind, seen: Body, changes: Body, *subresource: str) -> Body:
        """Fails with 409 if the object has changed since it was seen."""
        metadata = seen["metadata"]
        guarded = changes.get("metadata", {}) | {"resourceVersion": metadata["resourceVersion"]}
        content = await self._request(
            "PATCH",
            kind,
            *(metadata["namespace"], metadata["name"], *subresource),
            query={"fieldManager": MANAGER},
            headers={"Content-Type": "application/merge-patch+json"},
            body=changes | {"metadata": guarded},
        )
        return _body(content)

    async def create(self, kind: Kind, body: Body) -> None:
        await self._request("POST", kind, body["metadata"]["namespace"], body=kind.header | body)

    async def apply(self, kind: Kind, body: Body, *subresource: str) -> Body:
        """Names a version that was read while this replica led. However late the write then arrives, as from
        a frozen process, it cannot undo what a later leader has written."""
        metadata = body["metadata"]
        where = metadata["namespace"], metadata["name"]
        tries = 1 if "resourceVersion" in metadata else _APPLY_TRIES
        while True:
            guard = {"resourceVersion": metadata.get("resourceVersion") or await self._version(kind, *where)}
            try:
                content = await self._request(
                    "PATCH",
                    kind,
                    *(*where, *subresource),
                    query={"fieldManager": MANAGER, "force": "true"},
                    headers={"Content-Type": "application/apply-patch+yaml"},
                    body=kind.header | body | {"metadata": metadata | guard},
                )
            except ApiError as error:
                tries -= 1
                if error.status != 409 or not tries:
                    raise
            else:
                return _body(content)

    async def _version(self, kind: Kind, namespace: str, name: str) -> str:
        content = await self._request(
            "GET", kind, namespace, name, headers={"Accept": _ONLY_METADATA.format("")}
        )
        return msgspec.json.decode(content, type=_Object).metadata.resource_version

    async def _request(
        self,
        method: str,
        kind: Kind,
        namespace: str | None = None,
        *below: str,
        query: dict[str, str] | None = None,
        headers: dict[str, str] | None = None,
        body: Body | None = None,
    ) -> bytes:
        async with self._slots.setdefault(namespace, asyncio.Semaphore(_CONNECTIONS_PER_NAMESPACE)):
            request = await self._connection.param_serialize(
                method,
                kind.path(namespace, *below),
                query_params=query,
                header_params=headers,
                body=body,
                auth_settings=["BearerToken"],
            )
            if method != "GET":
                self.fence()
            response = await self._connection.call_api(*request, _request_timeout=_TIMEOUT)
            content: bytes = await response.read()
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        if not (is_json and 200 <= response.status < 300):
            raise ApiError(response.status, (is_json and _body(content).get("message")) or response.reason)
        return content


def _body(content: bytes) -> Body:
    return msgspec.json.decode(content, type=Body)
