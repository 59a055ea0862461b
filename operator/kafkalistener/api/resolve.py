"""Applies the defaults to a spec."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kafkalistener.api import values
from kafkalistener.api.kinds import ListenerKind
from kafkalistener.api.security import SecretKey
from kafkalistener.api.spec import Http, OnError, Scaling, Spec
from kafkalistener.snapshots.connection import Credential, OAuth, Security
from kafkalistener.snapshots.settings import AckMode, ConsumerSettings, ErrorPolicy, HttpTarget
from kafkalistener.snapshots.subscription import PartitionId, Subscription

DEFAULT_TARGET_DELAY = "30s"
DEFAULT_PARALLEL_CALLS = 64


@dataclass(frozen=True)
class Listener:
    namespace: str
    name: str
    spec: Spec

    @property
    def kind(self) -> ListenerKind:
        handler = self.spec.handler
        if handler is None:
            return ListenerKind.REFERENCE if self.spec.workload_ref else ListenerKind.PREVIEW
        if handler.external:
            return ListenerKind.EXTERNAL
        return ListenerKind.HTTP if handler.http else ListenerKind.PYTHON

    @property
    def consumers_per_pod(self) -> int:
        return self.spec.consumers_per_pod or 1

    @property
    def only_observes(self) -> bool:
        return self.scaling.mode == "Observe"

    @property
    def may_start_at_end(self) -> bool:
        """Whether the pods may skip what a partition with no commit holds, as clients do by default."""
        return self.kind is ListenerKind.REFERENCE and self.spec.auto_offset_reset != "earliest"

    @property
    def group_id(self) -> str:
        return self.spec.group_id or f"{self.namespace}.{self.name}"

    @property
    def preview_group_id(self) -> str:
        return f"{self.group_id}.preview"

    @property
    def scaling(self) -> Scaling:
        return self.spec.scaling or Scaling()

    @property
    def target_delay(self) -> float:
        return values.seconds(self.scaling.target_delay or DEFAULT_TARGET_DELAY)

    @cached_property
    def subscription(self) -> Subscription:
        spec = self.spec
        if spec.topic_pattern:
            return Subscription(pattern=spec.topic_pattern)
        listed = {
            PartitionId(entry.topic, number)
            for entry in spec.topic_partitions or ()
            for numbers in values.partition_ranges(entry.partitions)
            for number in numbers
        }
        topics = {spec.topic} if spec.topic else set(spec.topics or (each.topic for each in listed))
        return Subscription(topics=tuple(sorted(topics)), partitions=tuple(sorted(listed)))

    @property
    def secret_keys(self) -> dict[Credential, SecretKey]:
        tls, sasl = self.spec.tls, self.spec.sasl
        oauth = sasl.oauth if sasl else None
        keys: dict[Credential, Any] = {
            Credential.CA: tls and tls.ca_from,
            Credential.CERTIFICATE: tls and tls.certificate_from,
            Credential.KEY: tls and tls.key_from,
            Credential.USERNAME: sasl and sasl.username_from,
            Credential.PASSWORD: sasl and sasl.password_from,
            Credential.CLIENT_SECRET: oauth and oauth.client_secret_from,
            Credential.OAUTH_CA: oauth and oauth.ca_from,
        }
        return {credential: key for credential, key in keys.items() if key}

    @property
    def _security(self) -> Security | None:
        tls, sasl = self.spec.tls, self.spec.sasl
        if not (tls or sasl or "SSL" in values.protocols(self.spec.bootstrap_servers)):
            return None
        oauth = sasl.oauth if sasl else None
        extensions = tuple(sorted(oauth.extensions.items())) if oauth and oauth.extensions else ()
        return Security(
            tls=not tls or tls.enabled is not False,
            mechanism=sasl.mechanism if sasl else None,
            username=sasl.username if sasl else None,
            oauth=OAuth(oauth.token_url, oauth.client_id, oauth.scope, extensions) if oauth else None,
            needs=tuple(self.secret_keys),
        )

    @cached_property
    def settings(self) -> ConsumerSettings:
        spec = self.spec
        parallel = spec.ordering in ("Key", "Unordered")
        return ConsumerSettings(
            brokers=values.brokers(spec.bootstrap_servers),
            group_id=self.preview_group_id if self.kind is ListenerKind.PREVIEW else self.group_id,
            subscription=self.subscription,
            **_written(
                handler=spec.handler and spec.handler.python,
                http=spec.handler and spec.handler.http and _http_target(spec.handler.http),
                group_protocol=spec.group_protocol,
                assignor="roundrobin" if spec.topic_partitions else spec.assignor,
                # `latest` never reaches a client, where it would skip records on each restart with no commit.
                offset_reset="error" if spec.auto_offset_reset == "error" else None,
                ack_mode=spec.ack_mode and AckMode(spec.ack_mode.upper().replace("-", "_")),
                ack_count=spec.ack_count,
                ack_seconds=spec.ack_time and values.seconds(spec.ack_time),
                max_batch_size=spec.max_batch_size,
                delivery=spec.delivery,
                ordering=spec.ordering,
                max_in_flight=spec.max_in_flight or (DEFAULT_PARALLEL_CALLS if parallel else None),
                output_topic=spec.output_topic,
                id_header=spec.id_header,
                on_error=spec.on_error and _error_policy(spec.on_error),
                security=self._security,
                config={name: str(value) for name, value in sorted((spec.config or {}).items())},
            ),
        )


def _written(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _http_target(http: Http) -> HttpTarget:
    timeout = http.timeout and values.seconds(http.timeout)
    return HttpTarget(http.port, **_written(path=http.path, timeout=timeout, content_type=http.content_type))


def _error_policy(on_error: OnError) -> ErrorPolicy:
    backoff = values.seconds(on_error.backoff) if on_error.backoff else ErrorPolicy().backoff
    ceiling = max(backoff, ErrorPolicy().max_backoff)
    return ErrorPolicy(
        backoff=backoff,
        max_backoff=values.seconds(on_error.max_backoff) if on_error.max_backoff else ceiling,
        **_written(
            attempts=on_error.attempts,
            dead_letter_topic=on_error.dead_letter_topic,
            skip=on_error.skip,
            max_consecutive=on_error.max_consecutive,
        ),
    )
