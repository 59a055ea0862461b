"""Holds the sandbox up, and cleans up after it.

It is stopped by SIGTERM, or by its input closing before a byte has arrived. So it ends with the command line
that started it, however that dies, unless the command line has let go of it by sending that byte.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading

from tests.sandbox import cgroups, environment, tools
from tests.sandbox.broker import Broker
from tests.sandbox.layout import LOGS, STATE, SUPERVISOR_PID
from tests.sandbox.processes import SandboxError, module


def clean_up() -> None:
    cgroups.remove()
    if STATE.exists():
        shutil.rmtree(STATE)


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the cleaning short
    sys.exit(0)


def _watch_parent() -> None:
    if not os.read(0, 1):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _run_cluster() -> None:
    cgroups.create()
    # The node ends when its input closes, which leaving this block does before it waits.
    with subprocess.Popen(
        ["unshare", "--net", "--mount", "--pid", "--uts", "--fork", "--kill-child", *module("node")],
        stdin=subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if name not in environment.PROXIES}
        | {"PATH": tools.search_path()},
    ) as node:
        node.wait()


def _run_kafka(reason: str) -> None:
    with Broker(log=LOGS / "kafka.log", java_options=()) as broker:  # At full speed, for the benchmarks.
        print(f"Kafka is ready at {broker.bootstrap}", flush=True)
        # An empty kubeconfig keeps commands away from the user's own cluster.
        environment.update(
            {"KAFKA_BOOTSTRAP": broker.bootstrap, "KUBECONFIG": os.devnull, environment.NO_CLUSTER: reason}
        )
        threading.Event().wait()


def main(no_cluster: str) -> None:
    try:
        signal.signal(signal.SIGTERM, _stop)
        SUPERVISOR_PID.write_text(str(os.getpid()))
        threading.Thread(target=_watch_parent, daemon=True).start()
        (STATE / "tmp").mkdir()
        tempfile.tempdir = os.environ["TMPDIR"] = str(STATE / "tmp")
        if no_cluster:
            _run_kafka(no_cluster)
        else:
            _run_cluster()
    except SandboxError as error:
        print(error, flush=True)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        clean_up()


if __name__ == "__main__":
    main(sys.argv[1])
