"""The operator's memory while listeners are made, broken and deleted."""

import itertools
import random
import socket
import time
from collections import deque
from statistics import median

import pytest

from tests.benchmarks.operator.company import a_company, apply
from tests.benchmarks.operator.gauges import Container
from tests.cluster import admin
from tests.cluster.user import kubectl
from tests.sandbox.layout import NODE_IP
from tests.support import eventually

MINUTES = 20
STEADY, PASSING = 100, 40


def breakages(body, number, dead_broker):
    """Each new login is a client of its own, which has to be closed again."""
    stranger = body["spec"]["sasl"] | {"username": f"stranger-{number}"}
    return [
        {"bootstrapServers": dead_broker, "sasl": stranger},
        {"sasl": stranger},
        {"topic": f"{body['spec']['topic']}.missing-{number}"},
        {"tls": {"caFrom": {"name": f"missing-{number}", "key": "ca.crt"}}},
        {"template": {"spec": {"schedulerName": "none", "containers": [{"name": f"imageless-{number}"}]}}},
    ]


@pytest.mark.timeout(60 * (MINUTES + 10))
def test_memory_is_flat():
    chance, passing, memory = random.Random(1), deque(), {minute: [] for minute in range(MINUTES)}
    with a_company() as company, socket.socket() as closed:
        closed.bind((NODE_IP, 0))
        company.grow_to(STEADY)
        operator, began = Container(admin.leader()), time.monotonic()
        for number in itertools.count(STEADY):
            if (minute := int(time.monotonic() - began) // 60) == MINUTES:
                break
            memory[minute].append(operator.memory_mib())
            passing.append(number)
            older = passing[len(passing) // 2]
            choices = breakages(company.listener(older), older, f"{NODE_IP}:{closed.getsockname()[1]}")
            apply([company.listener(number), company.listener(older, **chance.choice(choices))])
            if len(passing) > PASSING:
                oldest = company.listener(passing.popleft())["metadata"]
                kubectl("delete", "kl", f"--namespace={oldest['namespace']}", oldest["name"], "--wait=false")
            time.sleep(max(began + number - STEADY - time.monotonic(), 0))
        eventually(
            lambda: (
                operator.judged() == len(kubectl("get", "kl", "--all-namespaces", "--output=name").split())
            ),
            "only those that exist are left",
            interval=1,
        )
    by_minute = [round(median(samples), 1) for samples in memory.values()]
    print(f"{number - STEADY} listeners came and went. MiB by minute: {by_minute}")
    assert median(by_minute[-5:]) < median(by_minute[5:10]) * 1.03
