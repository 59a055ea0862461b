"""`kubectl kafkalistener`, from a bad record to a listener that is healthy again."""

import json
import shlex
import subprocess
from datetime import UTC, datetime, timedelta

from tests.cluster.on_call import diagnosis, plugin
from tests.support import eventually

PRINTS = "def handle(record):\n    print('handled', int(record.value), flush=True)\n"
ANNOTATION = "kafkalistener.dev/reset"


def test_the_suggested_reset_previews_steps_over_a_bad_record_and_runs_once(namespace, kafka):
    topic = kafka.topic(2)
    kafka.produce(topic, [b"1", b"poison", b"2"], partition=1)
    listener = namespace.listener(topic=topic, handler=namespace.handler(PRINTS))
    listener.await_condition("Consuming", "False", "RecordFailing")
    listener.await_ready()
    (pod,) = pods = listener.pod_names()
    screen = plugin(listener, "status")
    assert all(each in screen for each in (f"{topic}-1", pod, "ValueError", "ScaleStep", "concurrency is 1"))
    logs, reset = (shlex.split(step["command"]) for step in diagnosis(listener)[0]["steps"])
    assert "ValueError" in subprocess.check_output(logs, text=True)

    assert "Records skipped for good: 1" in subprocess.check_output(reset, text=True)
    assert "from 0 to 3" in plugin(
        listener, "reset", "--partition=1", "--to-offset=9", "--execute", succeeds=False
    )
    assert (listener.pod_names(), kafka.committed(listener.group, topic)[1]) == (pods, 1)

    done = json.loads(subprocess.check_output([*reset, "--execute", "-o", "json"]))
    assert done["moves"] == [{"topic": topic, "partition": 1, "fromOffset": 1, "toOffset": 2}]
    listener.await_event("MovingOffsets", f"{topic}-1: 1 → 2")
    eventually(lambda: kafka.committed(listener.group, topic)[1] == 3, "the rest is handled")
    listener.await_ready()
    assert [line for line in listener.logs().splitlines() if line.startswith("handled")] == ["handled 2"]
    assert [each["reason"] for each in diagnosis(listener)] == ["Healthy"]
    metadata = listener.get()["metadata"]
    assert (metadata["generation"], [each for each in metadata["annotations"] if ANNOTATION in each]) == (
        1,
        [],
    )

    def annotate(minutes=5, **fields):
        expires = (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat()
        request = {
            "uid": metadata["uid"],
            "id": "x",
            "number": 9,
            "to": "earliest",
            "expires": expires,
        } | fields
        namespace.kubectl("annotate", "kl/orders", "--overwrite", f"{ANNOTATION}={json.dumps(request)}")

    pods = listener.pod_names()
    for used_or_copied in ({"number": done["number"]}, {"uid": "of-another-listener"}):
        annotate(**used_or_copied)
        preview = json.loads(plugin(listener, "reset", "--to-earliest", "-o", "json"))  # It has seen both.
        assert (preview["repeated"], listener.status()["reset"]) == (3, done)
    annotate(minutes=-1)
    listener.await_event("ResetFailed", "expired")
    assert (listener.pod_names(), "lastRewind" in listener.status()) == (pods, False)


def test_offsets_in_the_handlers_database_are_not_reset(namespace, kafka):
    listener = namespace.listener(
        topic=kafka.topic(), delivery="ExactlyOnce", suspend=True, handler=namespace.handler()
    )
    assert "database" in plugin(listener, "reset", "--to-latest", "--execute", succeeds=False)
    request = {"uid": listener.get()["metadata"]["uid"], "id": "x", "number": 1, "to": "latest"}
    request["expires"] = (datetime.now(UTC) + timedelta(minutes=5)).isoformat()
    namespace.kubectl("annotate", "kl/orders", f"{ANNOTATION}={json.dumps(request)}")
    listener.await_event("ResetFailed", "database")
    assert "Forbidden" in plugin(listener, "status", "--as", "nobody", succeeds=False)
