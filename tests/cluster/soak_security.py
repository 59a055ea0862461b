"""The logins that `make test` leaves out, and a rotation that cuts the old pods off."""

from tests.cluster.test_security import each_reads, listen, rotation, write_secret
from tests.sandbox.layout import NODE_IP
from tests.support import eventually
from tests.support.logins import Secured


def test_the_other_examples_read_with_two_acls_and_show_no_credential(namespace):
    springs = ("strimzi-mutual-tls", "confluent-cloud", "confluent-cloud-oauth", "event-hubs")
    each_reads(namespace, ("strimzi-scram", "confluent-cloud"), springs)


def test_a_rotation_loses_nothing_when_the_old_logins_end_at_once(namespace):
    with Secured(NODE_IP) as secured:
        with rotation(namespace, secured, concurrency=2) as repeated:
            secured.broker.stop()
            secured.broker.start()
        print(f"{len(repeated)} records came twice")


def test_the_pods_that_work_outlast_a_deleted_secret_and_a_wrong_password(namespace):
    with Secured(NODE_IP) as secured:
        kafka, login, topic = secured.kafka, secured.login("strimzi-scram"), secured.kafka.topic()
        secured.allow_reading(login.user, topic, f"{namespace.name}.orders")
        orders = listen(namespace, "orders", login, topic=topic, handler=namespace.handler())
        orders.await_ready()
        working = orders.pod_names()

        namespace.kubectl("delete", "secret", "orders-billing")
        orders.await_stall("SecretNotFound")
        assert orders.pod_names() == working
        write_secret(namespace, "orders-billing", {"password": "wrong"})
        orders.await_stall("AuthenticationFailed")
        assert orders.pod_names() > working
        kafka.produce(topic, [b"x"])
        eventually(lambda: kafka.committed(orders.group, topic) == {0: 1}, "the old pod reads on")

        write_secret(namespace, "orders-billing", login.secrets["billing"])
        orders.await_ready()


def test_an_acl_that_only_the_pods_miss_is_named(namespace):
    with Secured(NODE_IP) as secured:
        kafka, login, topic = secured.kafka, secured.login("strimzi-scram"), secured.kafka.topic()
        kafka.allow(login.user, "DESCRIBE", "TOPIC", topic)
        kafka.allow(login.user, "READ", "GROUP", f"{namespace.name}.orders")
        orders = listen(namespace, "orders", login, topic=topic, handler=namespace.handler())
        assert "a topic" in orders.await_stall("NotAuthorized")
        kafka.allow(login.user, "READ", "TOPIC", topic)
        orders.await_ready()
