import copy
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafkalistener.api.resolve import Listener
from kafkalistener.api.spec import Spec
from kafkalistener.controller.access import address_from
from kafkalistener.controller.names import label_value
from kafkalistener.controller.pod import pod_template
from kafkalistener.controller.revision import Revision, build_revision, inputs_digest
from kafkalistener.snapshots.faults import FaultError
from kafkalistener.snapshots.settings import SETTINGS_VARIABLE, ConsumerSettings

MOUNTED = {"python": "work:handle", "configMap": "code"}
SECURED = {"tls": {"caFrom": {"name": "cluster", "key": "ca.crt"}}}
HTTP = {"handler": {"http": {"port": 80}}, "image": "theirs"}


def listener(**spec):
    return Listener("shop", "orders", Spec.model_validate({"bootstrapServers": "kafka", "topic": "t"} | spec))


def pod(**spec):
    return pod_template(listener(**spec), "stock", "files")["spec"]


def app(**container):
    return {"spec": {"containers": [{"name": "app", **container}]}}


def settings_in(container):
    (value,) = (each["value"] for each in container["env"] if each["name"] == SETTINGS_VARIABLE)
    return ConsumerSettings.decode(value.replace("$$", "$"))


def test_the_consumer_is_told_the_pods_grace_period():
    for template, seconds in ((None, 30), ({"spec": {"terminationGracePeriodSeconds": 90}}, 90)):
        spec = pod(template=template)
        assert (
            spec["terminationGracePeriodSeconds"]
            == settings_in(spec["containers"][0]).grace_seconds
            == seconds
        )


def test_lists_merge_by_name_and_mappings_by_key():
    template = app(
        env=[{"name": "A", "value": "$(B)"}],
        volumeMounts=[{"name": "scratch", "mountPath": "/tmp"}],
        securityContext={"readOnlyRootFilesystem": False, "capabilities": None},
    )
    template["spec"]["containers"].insert(0, {"name": "proxy", "image": "envoy"})
    template["spec"]["volumes"] = [{"name": "tmp", "hostPath": {"path": "/x"}}]
    spec = pod(template=template)
    ours, proxy = spec["containers"]
    assert proxy == {"name": "proxy", "image": "envoy"}
    assert ours["env"][2:] == [{"name": "A", "value": "$(B)"}]
    assert ours["volumeMounts"] == [{"name": "scratch", "mountPath": "/tmp"}]
    assert spec["volumes"] == template["spec"]["volumes"], "a volume replaces ours whole"
    assert ours["securityContext"]["readOnlyRootFilesystem"] is False
    assert ours["securityContext"]["capabilities"] == {"drop": ["ALL"]}


def test_a_probe_keeps_one_handler():
    template = app(livenessProbe={"exec": {"command": ["true"]}}, readinessProbe={"periodSeconds": 9})
    (container,) = pod(template=template)["containers"]
    assert "httpGet" not in container["livenessProbe"]
    assert container["readinessProbe"]["httpGet"]["path"] == "/ready"
    assert container["readinessProbe"]["periodSeconds"] == 9


def test_a_default_request_gives_way_to_a_lower_limit():
    (container,) = pod(template=app(resources={"limits": {"memory": "100M", "cpu": 2}}))["containers"]
    assert container["resources"]["requests"] == {"cpu": "50m", "memory": "100M"}


def test_an_http_app_is_the_last_init_container_and_keeps_its_entrypoint():
    template = app(env=[{"name": "A", "value": "1"}])
    template["spec"]["initContainers"] = [{"name": "migrate", "image": "theirs"}]
    template["spec"]["containers"].append({"name": "consumer", "resources": {"limits": {"cpu": 1}}})
    spec = pod(**HTTP, template=template)
    (consumer,), (migrate, sidecar) = spec["containers"], spec["initContainers"]
    assert (consumer["image"], consumer["resources"]["limits"]) == ("stock", {"cpu": 1})
    assert settings_in(consumer).http.port == 80
    assert (migrate["name"], sidecar["image"], sidecar["restartPolicy"]) == ("migrate", "theirs", "Always")
    assert sidecar["env"] == [{"name": "A", "value": "1"}]
    assert "command" not in sidecar


def test_only_the_named_keys_are_mounted_and_not_beside_an_http_handler():
    spec = pod(**HTTP, **SECURED)
    (consumer,), (sidecar,) = spec["containers"], spec["initContainers"]
    assert spec["volumes"][-1]["projected"]["sources"] == [
        {"secret": {"name": "cluster", "items": [{"key": "ca.crt", "path": "ca"}]}}
    ]
    assert [len(each["volumeMounts"]) for each in (consumer, sidecar)] == [2, 1]
    assert settings_in(consumer).security.protocol == "SSL"


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ({"metadata": {"labels": {"kafkalistener.dev/listener": "other"}}}, "selects the pods"),
        ({"metadata": {"annotations": {"kafkalistener.dev/revision": "1"}}}, "the operator's"),
        ({"metadata": {"labels": ["a"]}}, "template.metadata.labels must be a mapping"),
        ({"spec": {"terminationGracePeriodSeconds": "30s"}}, "whole number"),
        ({"spec": {"volumes": [{"name": "handler", "emptyDir": {}}]}}, "handler.configMap"),
        ({"spec": {"containers": [{"name": "main"}]}}, "name it app"),
        ({"spec": {"volumes": [{"name": "kafka-secrets", "emptyDir": {}}]}}, "tls and sasl"),
        (app(image="other"), "use spec.image"),
        (app(workingDir="/"), "handler.configMap"),
        (app(env=[{"name": SETTINGS_VARIABLE, "value": "{}"}]), SETTINGS_VARIABLE),
        (app(env={"A": "1"}), "template.spec.containers[app].env must be a list"),
        (app(ports=[{"name": "metrics", "containerPort": 80}]), "always 9464"),
    ],
)
def test_what_cannot_be_honoured_is_refused_with_a_message(template, words):
    with pytest.raises(FaultError, match=f"InvalidTemplate: .*{re.escape(words)}"):
        pod(handler=MOUNTED, template=template, **SECURED)


FIELDS = (
    "name env ports resources limits requests cpu livenessProbe volumeMounts mountPath labels annotations"
)
JSON = st.recursive(
    st.none() | st.integers(0, 1) | st.sampled_from(["app", "metrics", "NaN", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner),
    max_leaves=6,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(FIELDS.split()), JSON, max_size=2), JSON, st.booleans())
def test_any_template_is_merged_or_refused_and_never_altered(container, metadata, http):
    template = app(**container) | {"metadata": metadata}
    before = copy.deepcopy(template)
    built = listener(template=template, **(HTTP if http else {"handler": MOUNTED}))
    with suppress(FaultError):
        assert (
            pod_template(built, "stock", "files")["metadata"]["labels"]["kafkalistener.dev/listener"]
            == "orders"
        )
    assert built.spec.template == before


def test_only_what_the_pods_use_is_an_input():
    unchanged = inputs_digest(listener(), "files")
    sized = listener(concurrency=3, partitions=4, suspend=True, scaling={"targetDelay": "1s"})
    assert inputs_digest(sized, "files") == unchanged
    assert (
        inputs_digest(listener(), "edited") != unchanged != inputs_digest(listener(ackMode="RECORD"), "files")
    )


def test_the_digest_of_the_inputs_is_the_same_in_every_version():
    """If this changes, upgrading the operator rolls every listener's pods."""
    assert inputs_digest(listener(handler=MOUNTED), "files") == "a0cd2b98b633d473"


def test_a_revision_that_was_edited_is_not_believed():
    revision = build_revision(listener(), "stock", None)
    assert Revision.decode(revision.encode()) == revision
    assert Revision.decode(revision.encode().replace("stock", "other")) is None
    assert Revision.decode("{}") is Revision.decode("") is None


@given(st.from_regex(r"[a-z0-9]{40,50}([-.][a-z0-9]{1,9}){0,20}", fullmatch=True))
def test_any_name_gives_a_valid_label_of_its_own(name):
    label = label_value(name)
    assert len(label) <= 63
    assert re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", label)
    assert label != label_value(name + "x")


@pytest.mark.parametrize("broker", ["kafka.kafka:9092", "localhost:9092", "10.0.0.1:9092", "[::1]:9092"])
def test_only_a_bare_name_is_looked_up_in_the_listeners_namespace(broker):
    assert address_from("shop", broker) == broker
    assert address_from("shop", "kafka:9092") == "kafka.shop.svc:9092"
