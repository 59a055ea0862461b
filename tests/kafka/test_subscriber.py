"""Joining the group anew, as after a transaction that broke off."""

from contextlib import closing

from confluent_kafka import Consumer

from kafkalistener.consumer.subscriber import Subscriber
from kafkalistener.kafka import clients
from kafkalistener.snapshots.settings import ConsumerSettings
from kafkalistener.snapshots.subscription import Subscription
from tests.support import eventually, unique


def test_a_rejoin_in_the_middle_of_a_rebalance_gives_up_every_partition(kafka, protocol):
    topic = kafka.topic(4)
    settings = ConsumerSettings(
        brokers=(kafka.bootstrap,),
        group_id=unique("group"),
        subscription=Subscription((topic,)),
        group_protocol=protocol,
    )
    revoked = []

    def on_revoke(_, partitions):
        subscriber.must_rejoin |= not revoked
        revoked.extend(each.partition for each in partitions)

    with (
        closing(Consumer(clients.consumer(settings, "first"))) as first,
        closing(Consumer(clients.consumer(settings, "second"))) as second,
    ):
        subscriber = Subscriber(first, settings, "first", {"on_revoke": on_revoke})

        def shares():
            second.poll(0)
            first.poll(0.01)
            subscriber.tick()
            return len(first.assignment()), len(second.assignment())

        eventually(lambda: shares() == (4, 0), "the first has all", interval=0)
        second.subscribe([topic])
        eventually(lambda: shares() and set(revoked) == {0, 1, 2, 3}, "it gives up all", 20, interval=0)
        eventually(lambda: shares() == (2, 2), "it is back", interval=0)
