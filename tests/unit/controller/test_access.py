"""What the operator reads on a listener's behalf, how often, and where it then connects."""

import asyncio
import base64
import functools
import gc
import uuid
from types import SimpleNamespace

import pytest

from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.controller import secrets
from kafkalistener.controller.access import Access, is_listed
from kafkalistener.controller.kube import SECRET, ApiError
from kafkalistener.controller.tenancy import Tenancy
from kafkalistener.snapshots.connection import Credential
from kafkalistener.snapshots.faults import FaultError

KEY = {"name": "login", "key": "password"}
SASL = {"mechanism": "PLAIN", "username": "me", "passwordFrom": KEY}
URL = "https://login.example.com/token"


class Cluster:
    """It has nothing but `get`."""

    def __init__(self):
        self.now = 0.0
        self.secrets = {}
        self.asked = []
        self.error = None

    def write(self, namespace, password):
        uid = self.secrets.get(namespace, {"metadata": {"uid": str(uuid.uuid4())}})["metadata"]["uid"]
        self.secrets[namespace] = {
            "metadata": {"uid": uid, "resourceVersion": str(uuid.uuid4())},
            "data": {"password": base64.b64encode(password.encode()).decode()},
        }

    async def get(self, kind, namespace, name):
        assert (kind, name) == (SECRET, "login")
        self.asked.append(namespace)
        if self.error:
            raise self.error
        return self.secrets.get(namespace)

    async def poll(self, access, listener):
        self.now += secrets.POLL_SECONDS
        await access.connection(listener)
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        return await access.connection(listener)


@pytest.fixture
def cluster(monkeypatch):
    cluster = Cluster()
    monkeypatch.setattr(secrets, "time", SimpleNamespace(monotonic=lambda: cluster.now))
    return cluster


def in_a_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


def listener(namespace="shop", **spec):
    least = {"bootstrapServers": "kafka.kafka.svc", "topic": "t", "sasl": SASL}
    return Listener(namespace, "orders", Spec.model_validate(least | spec))


@in_a_loop
async def test_many_listeners_make_one_request_and_one_client_for_each_set_of_credentials(cluster):
    for number in range(10):
        cluster.write(f"team-{number}", f"password-{number}")
    pairs = [(Access(cluster, Tenancy()), listener(f"team-{number % 10}")) for number in range(1000)]
    for _ in range(4):
        connections = await asyncio.gather(*(access.connection(each) for access, each in pairs))
        cluster.now += secrets.POLL_SECONDS / 2
    assert len(set(connections)) == 10
    assert len(cluster.asked) == 20
    assert connections[13].credentials.get(Credential.PASSWORD) == "password-3"


@in_a_loop
async def test_only_a_new_value_changes_the_fingerprint_and_no_value_gives_it_away(cluster):
    access, orders = Access(cluster, Tenancy()), listener()
    for namespace in ("shop", "guesser"):
        cluster.write(namespace, "old")
    first, fingerprint = await access.connection(orders), await access.fingerprint(orders)
    assert await Access(cluster, Tenancy()).fingerprint(listener("guesser")) != fingerprint

    cluster.write("shop", "old\n")
    assert (await cluster.poll(access, orders), await access.fingerprint(orders)) == (first, fingerprint)
    cluster.write("shop", "new")
    assert (await cluster.poll(access, orders)).credentials.get(Credential.PASSWORD) == "new"
    assert await access.fingerprint(orders) != fingerprint


@in_a_loop
async def test_it_rides_out_the_api_server_but_not_a_deleted_secret(cluster):
    access, orders = Access(cluster, Tenancy()), listener()
    cluster.write("shop", "a")
    first = await access.connection(orders)
    cluster.error = ApiError(503, "away")
    assert await cluster.poll(access, orders) is first
    cluster.error = ApiError(403, "forbidden")
    with pytest.raises(FaultError, match="SecretForbidden"):
        await cluster.poll(access, orders)
    cluster.error, cluster.secrets = None, {"other": cluster.secrets["shop"]}
    with pytest.raises(FaultError, match=r"SecretNotFound: .* no Secret login.* sasl\.passwordFrom"):
        await cluster.poll(access, orders)
    cluster.write("shop", "a")
    assert await cluster.poll(access, orders) == first


@in_a_loop
async def test_values_are_dropped_with_their_last_listener(cluster):
    cluster.write("gone", "a")
    await Access(cluster, Tenancy()).connection(listener("gone"))
    await asyncio.sleep(0)
    gc.collect()
    assert [
        each for each in gc.get_objects() if type(each) is secrets.Secrets and each._kube is cluster
    ] == []


@pytest.mark.parametrize(
    ("url", "brokers", "reason"),
    [
        (URL, "kafka-0.kafka.svc:9092", None),
        (URL, "kafka-0.kafka.svc:9092,kafka:9092", "BrokerNotAllowed: .* kafka.shop.svc:9092"),
        (f"{URL}/", "kafka-0.kafka.svc:9092", "TokenUrlNotAllowed"),
        (URL.replace("https", "http"), "kafka-0.kafka.svc:9092", "TokenUrlNotAllowed"),
    ],
)
@in_a_loop
async def test_an_address_that_is_not_listed_is_refused_before_any_secret_is_read(
    cluster, url, brokers, reason
):
    cluster.write("shop", "a")
    sasl = {"mechanism": "OAUTHBEARER", "oauth": {"tokenUrl": url, "clientId": "me", "clientSecretFrom": KEY}}
    access = Access(cluster, Tenancy(brokers=("*.kafka.svc:9092",), token_urls=(URL,)))
    connecting = access.connection(listener(bootstrapServers=brokers, sasl=sasl))
    if reason:
        with pytest.raises(FaultError, match=reason):
            await connecting
    else:
        await connecting
    assert bool(cluster.asked) is not bool(reason)


@pytest.mark.parametrize(
    ("listed", "let_in", "kept_out"),
    [
        ("kafka.svc:9092", "KAFKA.svc:9092", "kafka.svc:90921"),
        ("kafka.svc:9092", "kafka.svc:9092", "kafka-svc:9092"),
        ("*.example.com:9092", "a.eu.example.com:9092", "badexample.com:9092"),
        ("*.example.com:9092", "a.example.com:9092", "a.example.com.example.net:9092"),
        ("10.0.0.*:9092", "10.0.0.17:9092", "10.0.0.example.com:9092"),
        ("kafka-*.kafka.svc:9092", "kafka-12.kafka.svc:9092", "kafka-1.kafka.svc:9093"),
        ("[::1]:9092", "[::1]:9092", "1:9092"),
    ],
)
def test_a_listed_broker(listed, let_in, kept_out):
    assert is_listed(let_in, listed)
    assert not is_listed(kept_out, listed)
