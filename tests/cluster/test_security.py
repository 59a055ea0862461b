"""The operator and its pods on a broker with ACLs on."""

import base64
import json
import os
import time
import urllib.request
from collections import Counter
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.cluster.user import Namespace, arriving
from tests.sandbox import release
from tests.sandbox.layout import NODE_IP, TOKEN_URL
from tests.sandbox.processes import free_port
from tests.support import eventually, unique
from tests.support.logins import CLUSTER_CA, Secured, as_saved, password, secret_keys

COPIES = "def handle(record):\n    return f'{record.partition}:{record.offset}'.encode()\n"


def write_secret(namespace, name, data):
    """Not by `apply`, which would keep a copy of the values in an annotation."""
    encoded = {key: base64.b64encode(as_saved(text).encode()).decode() for key, text in data.items()}
    body = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": encoded}
    namespace.kubectl("apply", "--server-side", "--filename=-", stdin=json.dumps(body))


def listen(namespace, name, login, **spec):
    """A listener with Secrets of its own, named after it."""
    spec = json.loads(json.dumps(login.spec | spec))
    for _, key in secret_keys(spec):
        key["name"] = f"{name}-{key['name']}"
    for secret, data in login.secrets.items():
        write_secret(namespace, f"{name}-{secret}", data)
    return namespace.listener(name, **spec)


def all_that_shows(namespace):
    """Whatever someone sees who may read anything but Secrets."""
    texts = [namespace.kubectl("get", "kl,deployments,replicasets,pods,events,configmaps", "--output=json")]
    for where in (namespace, Namespace(release.NAMESPACE)):
        for pod in where.items("pods"):
            if pod["status"].get("podIP") and "deletionTimestamp" not in pod["metadata"]:
                texts.append(where.kubectl("logs", pod["metadata"]["name"], "--all-containers"))
                if "ports" in pod["spec"]["containers"][0]:
                    with urllib.request.urlopen(f"http://{pod['status']['podIP']}:9464/metrics") as answer:
                        texts.append(answer.read().decode())
    shown = "\n".join(texts)
    assert "kafkalistener_consumer_" in shown and f'namespace="{namespace.name}"' in shown
    return shown


def each_reads(namespace, ours, springs):
    with Secured(NODE_IP, token_port=urlsplit(TOKEN_URL).port) as secured:
        kafka, topic, handler = secured.kafka, secured.kafka.topic(), namespace.handler()
        kafka.produce(topic, [b"x"] * 3)
        spring = {"handler": {"external": {}}, "image": os.environ["EXAMPLE_IMAGE_SPRING"]}
        wanted = [(each, each, {"handler": handler}) for each in ours]
        wanted += [(f"spring-{each}", each, spring) for each in springs]
        listeners, hidden = [], []
        for name, example, spec in wanted:
            login = secured.login(example)
            secured.allow_reading(login.user, topic, name)
            listeners.append(listen(namespace, name, login, topic=topic, groupId=name, **spec))
            hidden += login.hidden
        for listener in listeners:
            listener.await_ready()
            eventually(lambda name=listener.name: kafka.committed(name, topic) == {0: 3}, listener.name)

        shown = all_that_shows(namespace)
        assert [word for word in hidden if word in shown] == []
        assert {(each["path"], each["scope"]) for each in secured.tokens.requests} == {("/token", "kafka")}


def test_each_kind_of_login_reads_with_two_acls_and_shows_no_credential(namespace):
    each_reads(namespace, ("strimzi-mutual-tls", "confluent-cloud-oauth", "event-hubs"), ("strimzi-scram",))


@contextmanager
def rotation(namespace, secured, **spec):
    """Changes a password under load. The list that it yields holds, on exit, the records that came twice."""
    kafka, login, repeated = secured.kafka, secured.login("strimzi-scram"), []
    topic, output = kafka.topic(2), kafka.topic()
    secured.allow_reading(login.user, topic, f"{namespace.name}.orders")
    kafka.allow(login.user, "WRITE", "TOPIC", output)
    spec |= {"topic": topic, "outputTopic": output, "handler": namespace.handler(COPIES)}
    orders = listen(namespace, "orders", login, **spec)
    orders.await_ready()
    before, word = orders.pod_names(), password()

    def replaced():
        return not before & {pod["metadata"]["name"] for pod in orders.pods()}

    with arriving(kafka, topic, per_second=10, partitions=2):
        kafka.set_password(login.user, word)  # As under Strimzi, the old one stops working at once.
        write_secret(namespace, "orders-billing", {"password": word})
        rotated = time.monotonic()
        yield repeated
        eventually(replaced, "the pods are replaced", 120, interval=1)
        orders.await_ready()
        taken = time.monotonic() - rotated
    print(f"The rotation took {taken:.0f} s")
    assert taken < 120
    ends = kafka.ends(topic)
    eventually(
        lambda: kafka.committed(orders.group, topic) == ends, "every record is committed", interval=0.5
    )
    copies = Counter(message.value().decode() for message in kafka.read(output))
    assert copies.keys() == {
        f"{partition}:{offset}" for partition in ends for offset in range(ends[partition])
    }
    repeated += [record for record, count in copies.items() if count > 1]
    shown = all_that_shows(namespace)
    assert [each for each in (*login.hidden, word.split()[0]) if each in shown] == []


def test_a_rotation_loses_and_repeats_nothing_and_each_refusal_is_named(namespace):
    with Secured(NODE_IP) as secured:
        with rotation(namespace, secured) as repeated:
            refusals_are_named(namespace, secured)  # While the operator has yet to look at the Secret.
        assert repeated == []


def refusals_are_named(namespace, secured):
    """These listeners sleep, so that they cost no pods."""
    login, oauth = secured.login("strimzi-scram"), secured.login("confluent-cloud-oauth")
    topic, wrong = secured.kafka.topic(), unique("wrong")
    absent = {"passwordFrom": {"name": "absent", "key": "password"}}
    cases = {
        "AuthenticationFailed": (login, {"billing": {"password": wrong}}, {}),
        "TlsFailed": (login, {CLUSTER_CA["name"]: {"ca.crt": secured.clients_ca.certificate}}, {}),
        "BrokerUnreachable": (login, {}, {"bootstrapServers": f"{NODE_IP}:{free_port(NODE_IP)}"}),
        "NotAuthorized": (login, {}, {}),
        "InvalidSecret": (login, {CLUSTER_CA["name"]: {"ca.crt": wrong}}, {}),
        "SecretNotFound": (login, {}, {"sasl": login.spec["sasl"] | absent}),
        "TokenUrlNotAllowed": (oauth, {}, {}),
    }
    listeners = {}
    for reason, (user, secrets, spec) in cases.items():
        user = user._replace(secrets=user.secrets | secrets)
        listeners[reason] = listen(namespace, reason.lower(), user, topic=topic, concurrency=0, **spec)
    messages = {reason: listener.await_stall(reason) for reason, listener in listeners.items()}
    print(*messages.items(), sep="\n")
    assert len(set(messages.values())) == len(cases)
    assert secured.tokens.requests == []
    shown = all_that_shows(namespace)
    assert [each for each in (wrong, *login.hidden, *oauth.hidden) if each in shown] == []
