"""The few calls that the operator makes, on plain dicts: the client's models cost more than a request."""

import json
import os
from typing import Any, NamedTuple

from kubernetes.aio import client, config

from kafkalistener import api

Body = dict[str, Any]
MANAGER = "kafkalistener"
_TIMEOUT = 15
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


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


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status
        self.message = message


async def connect() -> client.ApiClient:
    """Looks for credentials in the same order as kopf, so that both talk to the same cluster."""
    configuration = client.Configuration()
    try:
        config.load_incluster_config(configuration)
    except config.ConfigException:
        await config.load_kube_config(os.environ.get("KUBECONFIG"), client_configuration=configuration)
    return client.ApiClient(configuration)


class Kube:
    def __init__(self, connection: client.ApiClient) -> None:
        self._connection = connection

    async def get(self, kind: Kind, namespace: str, name: str) -> Body | None:
        try:
            return await self._request("GET", kind.path(namespace, name))
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    async def uids(self, kind: Kind, selector: str) -> set[str]:
        found: set[str] = set()
        query = {"labelSelector": selector, "limit": "500"}
        while True:
            page = await self._request("GET", kind.path(), query, {"Accept": _ONLY_METADATA})
            found.update(item["metadata"]["uid"] for item in page["items"] or ())
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return found

    async def items(self, kind: Kind, namespace: str) -> list[Body]:
        return (await self._request("GET", kind.path(namespace)))["items"] or []

    async def patch(self, kind: Kind, seen: Body, changes: Body, *subresource: str) -> None:
        """Fails with 409 if the object has changed since it was seen."""
        metadata = seen["metadata"]
        guarded = changes.get("metadata", {}) | {"resourceVersion": metadata["resourceVersion"]}
        await self._request(
            "PATCH",
            kind.path(metadata["namespace"], metadata["name"], *subresource),
            {"fieldManager": MANAGER},
            {"Content-Type": "application/merge-patch+json"},
            changes | {"metadata": guarded},
        )

    async def create(self, kind: Kind, body: Body) -> None:
        await self._request("POST", kind.path(body["metadata"]["namespace"]), body=kind.header | body)

    async def apply(self, kind: Kind, body: Body, *subresource: str) -> Body:
        metadata = body["metadata"]
        return await self._request(
            "PATCH",
            kind.path(metadata["namespace"], metadata["name"], *subresource),
            {"fieldManager": MANAGER, "force": "true"},
            {"Content-Type": "application/apply-patch+yaml"},
            kind.header | body,
        )

    async def _request(
        self,
        method: str,
        path: str,
        query: dict[str, str] | None = None,
        headers: dict[str, str] | None = None,
        body: Body | None = None,
    ) -> Body:
        request = await self._connection.param_serialize(
            method,
            path,
            query_params=query,
            header_params=headers,
            body=body,
            auth_settings=["BearerToken"],
        )
        response = await self._connection.call_api(*request, _request_timeout=_TIMEOUT)
        content = await response.read()
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        answer: Body = json.loads(content) if is_json else {}
        if not (is_json and 200 <= response.status < 300):
            raise ApiError(response.status, answer.get("message") or response.reason)
        return answer
