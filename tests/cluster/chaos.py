"""Breaks each part in a seeded order under load, then counts the records."""

import os
import random
import signal
import subprocess
import time
from collections import Counter

from tests.cluster import admin
from tests.cluster.user import kubectl
from tests.sandbox.broker import BrokerCluster
from tests.sandbox.layout import API_SERVER_PID, NODE_IP
from tests.support import eventually
from tests.support.background import in_the_background
from tests.support.kafka import Kafka

PARTITIONS = 3
RECORDS_PER_SECOND = 45  # Three pods' work at most, so the policy has reason to want more than the cap.
SESSION_SECONDS = 6
HANDLER = """
import time

def handle(record):
    time.sleep(0.04)
    return record.value
"""


class Chaos:
    """Each fault returns once the broken part is back, and not when the listener has recovered."""

    def __init__(self, listener, brokers, seed):
        self._listener = listener
        self._brokers = brokers
        self._random = random.Random(seed)

    def run(self, rounds):
        faults = [self.kill_a_pod, self.kill_the_operator, self.kill_the_api_server, self.restart_the_brokers]
        for _ in range(rounds):
            for fault in self._random.sample([*faults, self.cut_a_pod_off], len(faults) + 1):
                print(time.strftime("%X"), fault.__name__, flush=True)
                fault()

    def kill_a_pod(self):
        admin.send_signal(self._a_pod(), signal.SIGKILL)

    def kill_the_operator(self):
        admin.send_signal(admin.leader(), signal.SIGKILL)

    def kill_the_api_server(self):
        """It first hangs for longer than a leader's term, while the pods go on."""
        process = int(API_SERVER_PID.read_text())
        os.kill(process, signal.SIGSTOP)
        try:
            self._await_output(seconds=11)
        finally:
            os.kill(process, signal.SIGKILL)
        eventually(lambda: kubectl("get", "--raw=/readyz"), "the API server is back", interval=0.5)

    def restart_the_brokers(self):
        killed = self._random.choice(self._brokers.brokers)
        for broker in self._random.sample(self._brokers.brokers, 3):
            broker.kill() if broker is killed else broker.stop()
            broker.start()
            eventually(self._kafka().in_sync, "every copy is up to date", timeout=90, interval=0.5)

    def cut_a_pod_off(self):
        """For longer than its session, so that its partitions go to another while it still runs."""
        ports = ", ".join(broker.bootstrap.split(":")[1] for broker in self._brokers.brokers)
        rule = f"ip saddr {self._a_pod()['status']['podIP']} tcp dport {{ {ports} }} drop"
        table = f"table ip chaos {{\nchain input {{\ntype filter hook input priority -10\n{rule}\n}}\n}}\n"
        subprocess.run(["nft", "-f", "-"], input=table, text=True, check=True)
        try:
            self._await_output(seconds=SESSION_SECONDS + 3)
        finally:
            subprocess.run(["nft", "delete", "table", "ip", "chaos"], check=True)

    def _kafka(self):
        return Kafka(self._brokers.bootstrap)

    def _await_output(self, seconds):
        """Lets a fault last, and then sees that records are still being handled."""
        time.sleep(seconds)
        kafka = self._kafka()
        before = kafka.ends("handled")
        eventually(lambda: kafka.ends("handled") != before, "records are handled", interval=0.3)

    def _a_pod(self):
        def ready():
            pods = self._listener.namespace.items("pods")
            return [
                pod
                for pod in pods
                if "deletionTimestamp" not in pod["metadata"]
                and any(each["ready"] for each in pod["status"].get("containerStatuses", ()))
                and admin.is_running(pod)
            ]

        return self._random.choice(eventually(ready, "a pod is ready", interval=0.5))


def send_numbers(kafka, ended):
    sent = 0
    while not ended.wait(1 / RECORDS_PER_SECOND):
        kafka.producer.produce("numbers", str(sent), partition=sent % PARTITIONS)
        sent += 1
    assert kafka.producer.flush(60) == 0
    return sent


def sizes_of(namespace, ended):
    """Every size that the Deployment is given. The watch is made anew when the API server has broken it."""
    output = '--output=jsonpath={.spec.replicas}{"\\n"}'
    command = ["kubectl", f"--namespace={namespace.name}", "get", "deployments", "--watch", output]
    sizes = set()
    while not ended.is_set():
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watch:
            while not ended.wait(0.3) and watch.poll() is None:
                pass
            watch.terminate()
            sizes.update(map(int, watch.stdout))
    return sizes


def survive(namespace, seed, rounds):
    with BrokerCluster(NODE_IP) as brokers:
        kafka = Kafka(brokers.bootstrap)
        listener = namespace.listener(
            bootstrapServers=brokers.bootstrap,
            topic=kafka.topic(PARTITIONS, "numbers"),
            outputTopic=kafka.topic(1, "handled"),
            concurrency=2,
            scaling={"targetDelay": "5s"},
            config={"session.timeout.ms": SESSION_SECONDS * 1000},
            handler=namespace.handler(HANDLER),
        )
        listener.await_ready()
        with in_the_background(lambda ended: sizes_of(namespace, ended)) as sizes:
            with in_the_background(lambda ended: send_numbers(kafka, ended)) as sent:
                Chaos(listener, brokers, seed).run(rounds)
            listener.edit(concurrency=PARTITIONS + 2)  # An operator that is at work answers this.
            recovered = {"lag": 0, "replicas": PARTITIONS, "members": PARTITIONS, "groupState": "Stable"}
            listener.await_status(timeout=240, **recovered)
            listener.await_ready()
        reader = Kafka(brokers.bootstrap)
        assert sum(reader.ends("numbers").values()) == sent.result()
        eventually(
            lambda: reader.committed(listener.group, "numbers") == reader.ends("numbers"), "all is read"
        )
        handled = Counter(int(message.value()) for message in reader.read("handled"))
    lost = set(range(sent.result())) - handled.keys()
    print(f"seed {seed}: sent {sent.result()}, lost {len(lost)}, repeated {handled.total() - len(handled)}")
    assert not lost
    assert max(sizes.result()) == PARTITIONS
