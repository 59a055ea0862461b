"""Names the cause of a failed read in our own words; a remote server's text never reaches a status."""

from collections.abc import Collection
from enum import Enum

from confluent_kafka import KafkaError

from kafkalistener.snapshots.faults import Fault

UNREACHABLE = "BrokerUnreachable"
DENIED = "NotAuthorized"
_TLS = "TlsFailed"
_LOGIN = "AuthenticationFailed"
_TOKEN = "TokenRequestFailed"
REFUSED = frozenset({_TLS, _LOGIN, _TOKEN})
"""The reasons for which there is no connection, although something may answer."""

_DENIED = {
    KafkaError.TOPIC_AUTHORIZATION_FAILED: "a topic. It needs Read on its inputs and Write on its outputs",
    KafkaError.GROUP_AUTHORIZATION_FAILED: "the group. It needs Read on it",
    KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED: "a transactional id. It needs Write on <groupId>.*",
    KafkaError.CLUSTER_AUTHORIZATION_FAILED: "the cluster",
}
_NO_ANSWER = (KafkaError._TIMED_OUT, KafkaError._TRANSPORT, KafkaError._TIMED_OUT_QUEUE)
_ADDRESSES = "Check bootstrapServers, and the addresses that the brokers advertise."


def _unreachable(cause: str, advice: str = _ADDRESSES) -> Fault:
    return Fault(UNREACHABLE, f"Cannot reach Kafka at {{brokers}}: {cause}. {advice}")


def _no_token(cause: str, field: str) -> Fault:
    return Fault(_TOKEN, f"Cannot get a token: {cause}. Check sasl.oauth.{field}.")


class Cause(Enum):
    """Why a connection failed. Of several, the one listed first says the most."""

    TOKEN_SERVER_UNTRUSTED = _no_token("the token server's certificate is not trusted", "caFrom")
    TOKEN_SERVER_AWAY = _no_token("the token server cannot be reached", "tokenUrl")
    NO_TOKEN = _no_token("the token server refused, or sent no JWT", "clientId, clientSecretFrom and scope")
    MECHANISM = Fault(
        _LOGIN, "Kafka at {brokers} does not offer that SASL mechanism. Check sasl.mechanism and the port."
    )
    LOGIN = Fault(
        _LOGIN,
        "Kafka at {brokers} refused the login. Check sasl's user name and password, or OAuth client.",
    )
    UNTRUSTED = Fault(
        _TLS,
        "The certificate of Kafka at {brokers} is not trusted. "
        "Check tls.caFrom, and that the certificate is in date and names that host.",
    )
    CERTIFICATE = Fault(
        _TLS,
        "Kafka at {brokers} wants a client certificate that it trusts. "
        "Check tls.certificateFrom, and that it is in date.",
    )
    HANDSHAKE = Fault(_TLS, "The TLS handshake with Kafka at {brokers} failed. Check tls and the port.")
    NO_SUCH_NAME = _unreachable("the name does not resolve")
    PORT_CLOSED = _unreachable("the connection was refused")
    NO_TLS = _unreachable(
        "the connection was closed in the TLS handshake",
        "Check the port; if it has no TLS, set tls: {{enabled: false}}.",
    )
    BROKEN = _unreachable("the connection was closed or timed out")
    HUNG_UP = _unreachable("the connection was closed", "Check whether that port needs tls or sasl.")
    SILENCE = _unreachable("there was no answer in time")


def cause_of(error: KafkaError) -> Cause:
    """For what a client reports in its error callback."""
    code, text = error.code(), error.str().lower()

    def says(*words: str) -> bool:
        return any(each in text for each in words)

    if code == KafkaError._AUTHENTICATION:
        if not says("failed to acquire sasl oauthbearer token", "no token available"):
            return Cause.MECHANISM if says("mechanism handshake failed: broker") else Cause.LOGIN
        if says("ssl certificate", "ssl: ", "trust anchors"):
            return Cause.TOKEN_SERVER_UNTRUSTED
        away = says("failed to connect", "could not resolve", "timed out")
        return Cause.TOKEN_SERVER_AWAY if away else Cause.NO_TOKEN
    if says("certificate verify failed"):
        return Cause.UNTRUSTED
    # Under TLS 1.3 a refusal of our certificate comes after the handshake, as a transport error.
    if says("alert certificate", "alert bad certificate", "alert unknown ca"):
        return Cause.CERTIFICATE
    if code == KafkaError._SSL:
        return Cause.HANDSHAKE
    if code == KafkaError._RESOLVE:
        return Cause.NO_SUCH_NAME
    if code == KafkaError._ALL_BROKERS_DOWN:  # That is all it says of a broker that hangs up.
        return Cause.HUNG_UP
    if says("connection refused"):
        return Cause.PORT_CLOSED
    return Cause.NO_TLS if says("ssl handshake failed") else Cause.BROKEN


def got_no_answer(error: KafkaError) -> bool:
    return error.code() in (*_NO_ANSWER, KafkaError._AUTHENTICATION, KafkaError._SSL)


def denial(error: KafkaError) -> Fault | None:
    if what := _DENIED.get(error.code()):
        return Fault(DENIED, f"The broker's ACLs deny this listener {what}.")
    return None


def classify(error: KafkaError, brokers: Collection[str], causes: Collection[Cause]) -> Fault:
    """A request that finds no connection only times out, so the cause comes from the connections' errors."""
    if not got_no_answer(error):
        return denial(error) or Fault("KafkaError", f"The broker answered {error.name()}.")
    fault: Fault = next((cause for cause in Cause if cause in causes), Cause.SILENCE).value
    return Fault(fault.reason, fault.message.format(brokers=",".join(brokers)))
