"""Users of a secured broker, each in the shape of one of examples/secured."""

import secrets
from typing import NamedTuple

import yaml
from cryptography.hazmat.primitives.serialization import PrivateFormat

from tests.sandbox.layout import CHECKOUT
from tests.sandbox.secured import SecuredBroker
from tests.support import unique
from tests.support.kafka import Kafka

EXAMPLES = ("strimzi-scram", "strimzi-mutual-tls", "confluent-cloud", "confluent-cloud-oauth", "event-hubs")
CLUSTER_CA = {"name": "events-cluster-ca-cert", "key": "ca.crt"}


def password():
    """With all that a shell, a JAAS line, the kubelet or Spring would read as more than text."""
    return f"{secrets.token_hex(8)} \"'\\n;=,%s $$ $(HOME) ${{a:b}} #"


class Login(NamedTuple):
    user: str
    spec: dict
    secrets: dict
    """The text of each key, by Secret."""
    hidden: list
    """What must not show anywhere."""


class Secured(SecuredBroker):
    def __init__(self, host="127.0.0.1", token_port=0):
        self.passwords = {"APIKEY": password(), "$ConnectionString": f"Endpoint=sb://a/;Key={password()}"}
        super().__init__(host, plain_users=self.passwords, token_port=token_port)

    def __enter__(self):
        super().__enter__()
        self.kafka = Kafka(self.bootstrap)
        return self

    def allow_reading(self, user, topic, group):
        self.kafka.allow(user, "READ", "TOPIC", topic)
        self.kafka.allow(user, "READ", "GROUP", group)

    def login(self, example, public=False):
        """The example's fields for a user with no ACLs. Unless our CA is `public`, they have to name it."""
        *_, listener = yaml.safe_load_all((CHECKOUT / f"examples/secured/{example}.yaml").read_text())
        spec = {name: each for name, each in listener["spec"].items() if name in ("tls", "sasl", "config")}
        prefix = "".join(listener["spec"]["bootstrapServers"].rpartition("://")[:2])
        spec["bootstrapServers"] = prefix + (self.sasl if "sasl" in spec else self.mutual)
        user, word, name = unique("billing"), password(), None
        if example == "strimzi-scram":
            spec["sasl"]["username"] = user
            self.kafka.set_password(user, word)
            name, data = "billing", {"password": word}
        elif example == "strimzi-mutual-tls":
            # The older form of key, which cert-manager writes too.
            certificate, key = self.clients_ca.issue(user, form=PrivateFormat.TraditionalOpenSSL)
            user, word = f"CN={user}", key.splitlines()[1]
            name, data = "billing", {"user.crt": certificate, "user.key": key}
        elif example == "confluent-cloud":
            user, word = "APIKEY", self.passwords["APIKEY"]
            name, data = "confluent", {"api-key": user, "api-secret": word}
        elif example == "confluent-cloud-oauth":
            spec["sasl"]["oauth"] |= {"tokenUrl": self.tokens.url, "clientId": user}
            spec["sasl"]["oauth"] |= {} if public else {"caFrom": CLUSTER_CA}
            self.tokens.secrets[user] = word
            name, data = "identity", {"client-secret": word}
        else:
            user, word = "$ConnectionString", self.passwords["$ConnectionString"]
            name, data = "event-hubs", {"connection-string": word}
        if not public:
            spec.setdefault("tls", {"caFrom": CLUSTER_CA})
        held = {name: data, CLUSTER_CA["name"]: {"ca.crt": self.cluster_ca.certificate}}
        # Escaping changes the rest of a password, but not its random part.
        return Login(user, spec, held, [word.split()[0].rpartition("=")[2] if " " in word else word])


def as_saved(text):
    """As an editor on Windows saves it."""
    return f"\ufeff{text.rstrip()}\n".replace("\n", "\r\n")


def secret_keys(spec):
    """Each `...From` of a spec, by its path."""
    for name, value in spec.items():
        if name.endswith("From"):
            yield name, value
        elif isinstance(value, dict):
            yield from ((f"{name}.{path}", key) for path, key in secret_keys(value))
