"""Each example as it is written, but for a topic of the test's own."""

import base64
import hmac
import json
import os
import re
import subprocess
import sys

import yaml

from tests.cluster.user import Listener, example
from tests.sandbox.environment import NO_CLUSTER
from tests.sandbox.layout import CHECKOUT
from tests.support import eventually, unique

ORDERS = [json.dumps({"id": number, "amount": 9.5}) for number in range(3)]


def apply(namespace, documents):
    for document in documents:
        namespace.apply(document)
    listener = Listener(namespace, documents[-1]["metadata"]["name"])
    listener.await_ready()
    return listener


def logged(listener, pattern):
    """The pattern's matches in the pods' logs, once there is one for each order."""

    def matches():
        log = listener.logs()
        found = re.findall(pattern, log)
        assert len(found) == len(ORDERS), log
        return found

    return eventually(matches, f"{pattern} is logged", interval=0.5)


def demo(tmp_path, documents, *arguments, **environment):
    manifest = tmp_path / "demo.yaml"
    manifest.write_text(yaml.safe_dump_all(documents))
    command = [sys.executable, "-m", "tests.demo", manifest, *arguments]
    done = subprocess.run(command, cwd=CHECKOUT, env=os.environ | environment, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    return done


def test_the_preview_logs_each_record_and_not_its_content(namespace, kafka):
    topic = kafka.topic()
    kafka.produce(topic, ORDERS)
    listener = apply(namespace, example("preview.yaml", topic=topic))
    assert logged(listener, rf'"24 bytes", "topic": "{topic}", "partition": 0, "offset": (\d+)') == [
        "0",
        "1",
        "2",
    ]
    assert "amount" not in listener.logs()


def test_the_first_listener_runs_its_handler_from_a_config_map(namespace, kafka):
    topic = kafka.topic()
    kafka.produce(topic, ORDERS)
    listener = apply(namespace, example("orders.yaml", topic=topic))
    assert logged(listener, r"charged 9\.50 for order (\d+)") == ["0", "1", "2"]
    eventually(lambda: kafka.committed(listener.group, topic) == {0: 3}, "the commit")


def test_billing_signs_with_its_dependency_and_the_key_from_its_secret(namespace, kafka):
    topic, key = kafka.topic(), os.urandom(32).hex()
    kafka.produce(topic, ORDERS)
    namespace.kubectl("create", "secret", "generic", "billing", f"--from-literal=signing-key={key}")
    image = os.environ["EXAMPLE_IMAGE_BILLING"]
    listener = apply(namespace, example("billing/listener.yaml", topic=topic, image=image))
    for signed, signature in logged(listener, r"invoice for order \d+: ([\w-]+\.[\w-]+)\.([\w-]+)"):
        expected = hmac.digest(key.encode(), signed.encode(), "sha256")
        assert base64.urlsafe_b64decode(f"{signature}=") == expected


def test_the_demo_grows_to_the_partition_count_and_loses_nothing(tmp_path):
    done = demo(tmp_path, example("demo.yaml", topic=unique("demo")))
    assert done.returncode == 0
    assert "Pods grew from 1 to 6, for 6 partitions." in done.stdout
    assert "sent 9000, handled 9000, lost 0, repeated 0" in done.stdout


def test_without_containers_the_demo_says_why_and_runs_the_manifest_locally(tmp_path):
    documents = example("demo.yaml", topic=unique("demo"))
    documents[-1]["metadata"]["name"] = unique("payments")
    done = demo(tmp_path, documents, "--records=60", **{NO_CLUSTER: "Containers need root."})
    assert done.returncode == 0
    assert "Containers need root." in done.stdout
    assert "$ kafkalistener run" in done.stdout
    assert "sent 60, handled 60, lost 0, repeated 0" in done.stdout


def test_the_demo_fails_when_records_are_lost(tmp_path):
    code, listener = example("demo.yaml", topic=unique("demo"))
    listener["metadata"]["name"] = unique("payments")
    code["data"]["payments.py"] += """
def careless(record: Record[Payment]) -> None:
    for _ in range({7: 0, 8: 0, 9: 2}.get(record.value.id, 1)):
        handle(record)
"""
    listener["spec"]["handler"]["python"] = "payments:careless"
    done = demo(tmp_path, [code, listener], "--records=60", **{NO_CLUSTER: "Containers need root."})
    assert done.returncode == 1
    assert "sent 60, handled 58, lost 2, repeated 1" in done.stdout
