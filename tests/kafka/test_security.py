"""Our consumer and the operator's client, on a broker with ACLs on."""

import copy
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from kafkalistener.api import manifests
from kafkalistener.cli import local
from kafkalistener.kafka import changes
from kafkalistener.kafka.admin import Admin
from kafkalistener.kafka.connection import connection_of
from kafkalistener.kafka.reader import GroupQuery, Reader
from kafkalistener.snapshots.connection import Credential
from kafkalistener.snapshots.faults import Fault, FaultError
from kafkalistener.snapshots.subscription import Subscription
from tests.cluster.user import manifest
from tests.sandbox.certificates import Authority
from tests.sandbox.processes import free_port
from tests.support import eventually, unique
from tests.support.logins import CLUSTER_CA, EXAMPLES, Secured, as_saved, secret_keys

SEES = "def handle(record):\n    see(record.offset)\n"
COPIES = "def handle(record):\n    return record.value\n"


@pytest.fixture(scope="module")
def secured():
    with Secured() as broker:
        broker.kafka.commits("makes the offsets topic")
        yield broker


def values(login):
    return {
        Credential(path): as_saved(login.secrets[key["name"]][key["key"]]).encode()
        for path, key in secret_keys(login.spec)
    }


def flags(login, directory):
    for credential, value in values(login).items():
        (directory / credential.file_name).write_bytes(value)
        yield f"--{credential.file_name}-file={directory / credential.file_name}"


def admin_for(login):
    listener = manifests.parse(manifest("test", login.spec | {"topic": "any"}))
    credentials = local.credentials(b"", listener, values(login))
    return Admin(connection_of(local.settings(listener, credentials, join=True)))


def read(reader, topic, group):
    query = GroupQuery(group, Subscription((topic,)))
    return reader.read([query])[query]


def changed(login, path, value):
    """With another value for a field of the spec, or for a key of a Secret."""
    login = copy.deepcopy(login)
    *steps, last = path
    holder = login.secrets if steps and steps[0] in login.secrets else login.spec
    for step in steps:
        holder = holder[step]
    holder[last] = value
    if value is None:
        del holder[last]
    return login


@pytest.mark.parametrize("example", [*EXAMPLES, "tls", "in the clear"])
def test_each_login_reads_with_two_acls_and_is_not_logged(secured, listener, tmp_path, example):
    login = secured.login(example if example in EXAMPLES else "strimzi-scram", public=True)
    if example == "tls":
        login = login._replace(spec={"bootstrapServers": f"SSL://{secured.tls}"})
    elif example == "in the clear":
        login.spec.update(bootstrapServers=secured.sasl_in_clear, tls={"enabled": False})
        login.spec["sasl"]["mechanism"] = "SCRAM-SHA-256"
    orders = listener(SEES, kafka=secured.kafka, **login.spec)
    secured.allow_reading(login.user, orders.topic, orders.group)
    orders.send(range(3))
    (roots := tmp_path / "roots.pem").write_text(secured.cluster_ca.certificate)

    consumer = orders.start(*flags(login, tmp_path), environment={"SSL_CERT_FILE": str(roots)})
    orders.sees([0, 1, 2])
    consumer.stop()
    assert orders.committed() == 3
    assert [word for word in login.hidden if word in consumer.log] == []


def test_run_asks_for_the_secrets_files_unless_a_prefix_turns_security_off(secured, listener):
    login = secured.login("strimzi-scram")
    orders = listener(SEES, kafka=secured.kafka, **login.spec)
    orders.send(range(1))
    lacking = orders.start()
    assert lacking.exit_code() == 1
    assert "give that value with --ca-file" in lacking.log
    orders.start(f"--bootstrap-servers=PLAINTEXT://{secured.bootstrap}")
    orders.sees([0])


def test_each_way_of_being_refused_has_its_own_message_and_keeps_it(secured):
    scram, mutual, oauth = map(secured.login, ("strimzi-scram", "strimzi-mutual-tls", EXAMPLES[3]))
    closed, stranger = f"127.0.0.1:{free_port('127.0.0.1')}", Authority("stranger").issue("billing")
    foreign = changed(mutual, ("billing",), None)
    foreign.secrets["billing"] = dict(zip(("user.crt", "user.key"), stranger, strict=True))
    wrong_ca = changed(scram, (CLUSTER_CA["name"], "ca.crt"), secured.clients_ca.certificate)
    misdirected = changed(oauth, ("sasl", "oauth", "clientId"), "misdirected")
    secured.tokens.secrets["misdirected"] = oauth.secrets["identity"]["client-secret"]
    secured.tokens.audiences["misdirected"] = "another"

    def at(login, address):
        return changed(login, ("bootstrapServers",), address)

    plain, moved = scram._replace(spec={}), secured.tokens.url.replace("/token", "/moved")
    cases = [
        (changed(scram, ("billing", "password"), "wrong"), "AuthenticationFailed: .* refused the login"),
        (misdirected, "AuthenticationFailed: .* refused the login"),
        (at(scram, secured.tls), "AuthenticationFailed: .* does not offer"),
        (wrong_ca, "TlsFailed: .* not trusted"),
        (changed(scram, ("tls",), None), "TlsFailed: .* not trusted"),
        (at(scram, secured.sasl.replace("127.0.0.1", "localhost")), "TlsFailed: .* names that host"),
        (foreign, "TlsFailed: .* wants a client certificate"),
        (at(scram, closed), "BrokerUnreachable: .* connection was refused"),
        (at(scram, secured.sasl_in_clear), "BrokerUnreachable: .* if it has no TLS"),
        (at(plain, secured.tls), "BrokerUnreachable: .* needs tls or sasl"),
        (at(plain, secured.sasl_in_clear), "BrokerUnreachable: .* needs tls or sasl"),
        (changed(oauth, ("identity", "client-secret"), "wrong"), "TokenRequestFailed: .* refused"),
        (changed(oauth, ("sasl", "oauth", "caFrom"), None), "TokenRequestFailed: .* not trusted"),
        (
            changed(oauth, ("sasl", "oauth", "tokenUrl"), f"https://{closed}/"),
            "TokenRequestFailed: .* reached",
        ),
        (changed(oauth, ("sasl", "oauth", "tokenUrl"), moved), "TokenRequestFailed: .* no JWT"),
        (scram, "NotAuthorized: .* a topic"),
    ]
    topic = secured.kafka.topic()

    def twice(case):
        reader = Reader(admin_for(case[0]))
        return [str(read(reader, topic, "group")) for _ in range(2)]

    with ThreadPoolExecutor(len(cases)) as pool:
        said = list(pool.map(twice, cases))
    unmet = [
        (case[1], texts) for case, texts in zip(cases, said, strict=True) if not re.match(case[1], texts[1])
    ]
    assert unmet == []
    assert [texts for texts in said if texts[0] != texts[1]] == []
    assert not re.search("remote text|invalid credentials|SSL routines", str(said))
    assert {each["path"] for each in secured.tokens.requests} == {"/token", "/moved"}, (
        "no redirect is followed"
    )


def test_the_operator_watches_with_describe_and_needs_more_only_to_write(secured):
    kafka, login, group = secured.kafka, secured.login("strimzi-scram"), unique("group")
    topic, admin = kafka.topic(), admin_for(login)
    kafka.produce(topic, [b"x"] * 3)
    reader = Reader(admin)

    kafka.allow(login.user, "DESCRIBE", "TOPIC", topic)
    assert "deny this listener the group" in read(reader, topic, group).message
    kafka.allow(login.user, "DESCRIBE", "GROUP", group)
    allowed, denied = (GroupQuery(each, Subscription((topic,))) for each in (group, "another"))
    readings = reader.read([allowed, denied])
    assert readings[allowed].lag == 3, "a listener that shares the client does not share the denial"
    assert readings[denied].reason == "NotAuthorized"

    for kind, name in (("GROUP", group), ("TOPIC", topic)):
        with pytest.raises(FaultError, match=f"NotAuthorized: .* {kind.lower()}"):
            changes.start_at_end(admin, group, readings[allowed])
        kafka.allow(login.user, "READ", kind, name)
    assert changes.start_at_end(admin, group, readings[allowed]) == 3

    with pytest.raises(FaultError, match="NotAuthorized"):
        changes.add_partitions(admin, topic, 2)
    kafka.allow(login.user, "ALTER", "TOPIC", topic)
    assert changes.add_partitions(admin, topic, 2)
    eventually(lambda: not isinstance(read(reader, topic, group), Fault), "the new partition is read")

    assert readings[allowed].offsets_retention is None
    kafka.allow(login.user, "DESCRIBE_CONFIGS", "BROKER", "kafka-cluster")
    assert read(Reader(admin), topic, group).offsets_retention == 7 * 24 * 3600


@pytest.mark.parametrize(("lacking", "words"), [("TOPIC", "a topic"), ("GROUP", "the group")])
def test_a_consumer_that_may_describe_but_not_read_stops_and_says_so(
    secured, listener, tmp_path, lacking, words
):
    login = secured.login("strimzi-scram")
    orders = listener(SEES, kafka=secured.kafka, **login.spec)
    orders.send(range(1))
    for kind, name in (("TOPIC", orders.topic), ("GROUP", orders.group)):
        secured.kafka.allow(login.user, "DESCRIBE" if kind == lacking else "READ", kind, name)
    consumer = orders.start(*flags(login, tmp_path))
    assert consumer.exit_code() == 1
    assert f"NotAuthorized: The broker's ACLs deny this listener {words}" in consumer.log


def test_outputs_need_write_and_transactions_their_id_and_nothing_is_lost_meanwhile(
    secured, listener, tmp_path
):
    kafka, login, output = secured.kafka, secured.login("strimzi-scram"), secured.kafka.topic()
    orders = listener(COPIES, kafka=kafka, outputTopic=output, delivery="ExactlyOnce", **login.spec)
    secured.allow_reading(login.user, orders.topic, orders.group)
    kafka.allow(login.user, "DESCRIBE", "TOPIC", output)
    orders.send(range(3))
    consumer = orders.start(*flags(login, tmp_path))

    consumer.says("TRANSACTIONAL_ID_AUTHORIZATION_FAILED")
    kafka.allow(login.user, "WRITE", "TRANSACTIONAL_ID", f"{orders.group}.", "PREFIXED")
    consumer.says("TOPIC_AUTHORIZATION_FAILED")
    assert orders.committed() == 0
    kafka.allow(login.user, "WRITE", "TOPIC", output)
    orders.has_committed(3)
    assert [message.value() for message in kafka.read(output)] == [b"0", b"1", b"2"]
