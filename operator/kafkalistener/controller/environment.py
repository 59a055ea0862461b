"""What `handler.external` is told: only what the user wrote, and the offset reset."""

from collections.abc import Iterator
from typing import NamedTuple

from kafkalistener.api.resolve import Listener
from kafkalistener.snapshots.connection import PLAIN_TEXT, Credential, Security
from kafkalistener.snapshots.mounts import CLEANED, SPRING_FILE
from kafkalistener.snapshots.settings import AckMode

_FILES = {
    Credential.CA: "KAFKA_TLS_CA_FILE",
    Credential.CERTIFICATE: "KAFKA_TLS_CERTIFICATE_FILE",
    Credential.KEY: "KAFKA_TLS_KEY_FILE",
    Credential.USERNAME: "KAFKA_SASL_USERNAME_FILE",
    Credential.PASSWORD: "KAFKA_SASL_PASSWORD_FILE",
    Credential.CLIENT_SECRET: "KAFKA_OAUTH_CLIENT_SECRET_FILE",
    Credential.OAUTH_CA: "KAFKA_OAUTH_CA_FILE",
}


class _Variable(NamedTuple):
    name: str
    value: object


def external_variables(listener: Listener) -> dict[str, str]:
    variables = (*_neutral(listener), *_spring(listener), *_security(listener.settings.security))
    return {name: str(value) for name, value in variables if value is not None}


def _neutral(listener: Listener) -> Iterator[_Variable]:
    spec, settings = listener.spec, listener.settings
    yield _Variable("KAFKA_BOOTSTRAP_SERVERS", ",".join(settings.brokers))
    yield _Variable("KAFKA_GROUP_ID", settings.group_id)
    yield _Variable("KAFKA_TOPICS", ",".join(settings.subscription.topics) or None)
    yield _Variable("KAFKA_TOPIC_PATTERN", spec.topic_pattern)
    yield _Variable("KAFKA_AUTO_OFFSET_RESET", settings.offset_reset)
    yield _Variable("KAFKA_CONSUMERS_PER_POD", spec.consumers_per_pod)
    yield _Variable("KAFKA_ACK_MODE", spec.ack_mode and settings.ack_mode)
    yield _Variable("KAFKA_ACK_COUNT", spec.ack_count)
    yield _Variable("KAFKA_ACK_TIME_MS", _ack_milliseconds(listener))
    yield _Variable("KAFKA_MAX_BATCH_SIZE", spec.max_batch_size)
    yield from _properties("KAFKA_CONFIG_", listener)


def _spring(listener: Listener) -> Iterator[_Variable]:
    spec, settings = listener.spec, listener.settings
    consumer, container = "SPRING_KAFKA_CONSUMER_", "SPRING_KAFKA_LISTENER_"
    # The consumer's own list, if the application has one, would win over the general one.
    for prefix in ("SPRING_KAFKA_", consumer):
        yield _Variable(f"{prefix}BOOTSTRAP_SERVERS", ",".join(settings.brokers))
    yield _Variable(f"{consumer}GROUP_ID", settings.group_id)
    yield _Variable(
        f"{consumer}AUTO_OFFSET_RESET", "none" if settings.offset_reset == "error" else "earliest"
    )
    yield _Variable(f"{consumer}MAX_POLL_RECORDS", spec.max_batch_size)
    yield _Variable(f"{container}CONCURRENCY", spec.consumers_per_pod)
    if settings.ack_mode is AckMode.AUTO:
        yield _Variable(f"{consumer}ENABLE_AUTO_COMMIT", "true")
        yield _Variable(f"{consumer}AUTO_COMMIT_INTERVAL", _ack_milliseconds(listener))
    elif spec.ack_mode:
        yield _Variable(f"{consumer}ENABLE_AUTO_COMMIT", "false")
        yield _Variable(f"{container}ACK_MODE", settings.ack_mode)
        yield _Variable(f"{container}ACK_COUNT", spec.ack_count)
        yield _Variable(f"{container}ACK_TIME", _ack_milliseconds(listener))
    yield from _properties(f"{consumer}PROPERTIES_", listener)


def _security(security: Security) -> Iterator[_Variable]:
    if security == PLAIN_TEXT:
        return
    yield _Variable("KAFKA_SECURITY_PROTOCOL", security.protocol)
    yield _Variable("KAFKA_SASL_MECHANISM", security.mechanism)
    yield _Variable("KAFKA_SASL_USERNAME", security.username)
    for credential in security.needs:
        yield _Variable(_FILES[credential], f"{CLEANED}/{credential.file_name}")
    yield _Variable("SPRING_KAFKA_SECURITY_PROTOCOL", security.protocol)
    if security.needs:
        # Not SPRING_CONFIG_IMPORT, which many apps set to reach a config server.
        yield _Variable("SPRING_CONFIG_ADDITIONAL_LOCATION", f"file:{CLEANED}/{SPRING_FILE}")
    if oauth := security.oauth:
        yield _Variable("KAFKA_OAUTH_TOKEN_URL", oauth.token_url)
        yield _Variable("KAFKA_OAUTH_CLIENT_ID", oauth.client_id)
        yield _Variable("KAFKA_OAUTH_SCOPE", oauth.scope)
        yield _Variable("KAFKA_OAUTH_EXTENSIONS", oauth.listed_extensions)
        # Java clients from 4.0 call no token URL that this does not list.
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={oauth.token_url}"
        yield _Variable("JDK_JAVA_OPTIONS", allowed)


def _ack_milliseconds(listener: Listener) -> int | None:
    return max(round(listener.settings.ack_seconds * 1000), 1) if listener.spec.ack_time else None


def _properties(prefix: str, listener: Listener) -> Iterator[_Variable]:
    for name, value in listener.settings.config.items():
        yield _Variable(prefix + name.upper().replace(".", "_"), value)
