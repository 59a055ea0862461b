"""Manifests as people save them, and what they resolve to."""

import json
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml

from kafkalistener.api import manifests
from kafkalistener.cli import local
from kafkalistener.controller.objects import ListenerObject
from kafkalistener.snapshots.settings import AckMode, ConsumerSettings, ErrorPolicy

EXAMPLES = Path(__file__).parents[3] / "examples"
CLEAN = """apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: orders
  namespace: shop
spec:
  bootstrapServers: a:9092,b:9092
  topic: orders
"""
HANDLER = "  handler: {python: 'app:handle'}\n"
ALIASES = "  template:\n    a0: &a0 x\n" + "".join(
    f"    a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


def settings(text):
    [listener] = manifests.listeners(text if isinstance(text, bytes) else text.encode())
    return listener.settings


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"---\nkind: ConfigMap\n---\n{CLEAN}---\n",
        CLEAN.replace("a:9092,b:9092", "PLAINTEXT://a:9092, b"),
        CLEAN + "  ackMode:\n  concurrency:\n  config: {a: null}\n",
        CLEAN + "  concurrency: 1.0\n",
        json.dumps({"kind": "ConfigMap"}) + json.dumps(yaml.safe_load(CLEAN), indent="\t"),
        json.dumps({"kind": "List", "items": [None, yaml.safe_load(CLEAN)]}),
    ],
    ids=["crlf", "bom", "utf-16", "documents", "brokers", "empty fields", "1.0", "json stream", "list"],
)
def test_a_file_as_people_save_it_gives_the_same_settings(saved):
    assert settings(saved) == settings(CLEAN)


@pytest.mark.parametrize("text", ["2024-01-01", "10:30", "=", "1.2.3"])
def test_what_kubectl_takes_for_text_is_text(text):
    assert settings(f"{CLEAN}{HANDLER}  groupId: {text}\n").group_id == text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"topics": [f"{number:090}" for number in range(1000)]}, None),
        ({"topics": [f"{number:0249}" for number in range(1000)]}, "take 246 KiB .* the most is 100 KiB"),
        ({"topicPartitions": [{"topic": "a" * 40, "partitions": "0-1999"}]}, None),
        (
            {"topicPartitions": [{"topic": "a", "partitions": ",".join(["0-9999"] * 300)}] * 100},
            "300,000,000",
        ),
    ],
)
def test_the_limits_on_a_whole_spec(fields, message):
    document = yaml.safe_load(CLEAN)
    document["spec"] |= {"topic": None} | fields
    with pytest.raises(manifests.InvalidManifest, match=message) if message else nullcontext():
        manifests.parse(document)
    document["metadata"]["generation"] = 1
    in_operator = ListenerObject.read(document).listener
    assert getattr(in_operator, "reason", None) == (message and "LimitExceeded")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("secured/*")), ids=lambda path: path.name)
def test_the_secured_examples_are_valid(path):
    content = path.read_bytes()
    assert manifests.listeners(content) if b"kind: KafkaListener" in content else manifests.documents(content)


def test_a_preview_has_a_group_of_its_own():
    assert settings(CLEAN).group_id == "shop.orders.preview"
    assert settings(CLEAN + HANDLER).group_id == "shop.orders"


def test_defaults_that_depend_on_other_fields():
    resolved = settings(
        CLEAN + HANDLER + "  ordering: Key\n  ackMode: count-time\n  onError: {backoff: 1m30s}\n"
    )
    assert (resolved.max_in_flight, resolved.ack_mode) == (64, AckMode.COUNT_TIME)
    assert resolved.on_error == ErrorPolicy(backoff=90, max_backoff=90)


def test_the_pods_settings_leave_out_defaults_so_that_an_older_image_reads_them():
    text = settings(CLEAN + HANDLER).encode()
    assert text == (
        '{"version":1,"brokers":["a:9092","b:9092"],"group_id":"shop.orders",'
        '"subscription":{"topics":["orders"]},"handler":"app:handle"}'
    )
    assert ConsumerSettings.decode(text) == settings(CLEAN + HANDLER)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no document"),
        ("a: [", "not valid YAML"),
        (CLEAN.replace("v1alpha1", "v1"), "apiVersion must be"),
        (CLEAN + "  topic: payments\n", "topic is written twice"),
        (CLEAN + "\tsuspend: true\n", "line 9: .* a tab"),
        (CLEAN + "  groupId: y\n", "spec.groupId: .* put it in quotes"),
        (CLEAN + "  topik:\n", "spec.topik: unknown field"),
        (CLEAN + "  concurrency: !!int many\n", "not valid YAML"),
        pytest.param("[" * 200_000, "nesting depth", id="deep"),
        pytest.param(CLEAN + "  template: &a {b: *a}\n", "cannot be written as JSON", id="loop"),
        pytest.param(CLEAN + ALIASES, "larger than 256 KiB", id="aliases"),
        (CLEAN + "  topik: payments\n", "spec.topik: unknown field"),
    ],
)
def test_a_bad_file_names_its_cause(text, message):
    with pytest.raises(manifests.InvalidManifest, match=message):
        settings(text)


@pytest.mark.parametrize("own", ["workloadRef: {name: app}", "image: app\n  handler: {external: {}}"])
def test_run_refuses_an_own_consumer(own):
    with pytest.raises(manifests.InvalidManifest, match="the consumer is your own: start it yourself"):
        local.choose(f"{CLEAN}  groupId: g\n  {own}\n".encode(), None, None)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("kafkalistener.cli", {"confluent_kafka", "pydantic", "cel", "kopf", "kubernetes", "aiohttp"}),
        ("kafkalistener.consumer.process", {"pydantic", "cel", "kopf", "kubernetes", "aiohttp"}),
    ],
)
def test_each_command_imports_only_what_it_runs(module, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
    )
    assert unwanted.isdisjoint(loaded.split())
