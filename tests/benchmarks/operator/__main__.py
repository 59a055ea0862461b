"""Measures one operator with 100 and with 1,000 listeners, and a change of leader with 100."""

import json
import os
import signal
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from kafkalistener.controller.status import FIGURES_SECONDS
from tests.benchmarks.operator.company import a_company, apply
from tests.benchmarks.operator.gauges import Container, first_sight_of
from tests.cluster import admin
from tests.cluster.user import OPERATOR, Namespace, kubectl
from tests.support import eventually

SCRAPE_SECONDS = 15  # The chart's default.
BUSY_SECONDS = 45
IDLE_SECONDS = FIGURES_SECONDS + 5
NEW_LISTENERS = 10


def say(message):
    print(time.strftime("%X"), message, file=sys.stderr, flush=True)


def read_by_prometheus(company):
    series = f'kafkalistener_kafka_up{{namespace=~"{"|".join(company.tenants)}"}}'
    query = urllib.parse.urlencode({"query": f"sum({series}) or vector(0)"})
    with urllib.request.urlopen(f"{os.environ['PROMETHEUS_URL']}/api/v1/query?{query}") as answer:
        return int(json.load(answer)["data"]["result"][0]["value"][1])


def settle(company):
    def quiet():
        before = admin.writes_so_far()
        time.sleep(5)
        return admin.writes_so_far() == before

    eventually(lambda: read_by_prometheus(company) == company.count, "every group is read", 300, interval=2)
    time.sleep(FIGURES_SECONDS)  # What the first readings changed may be held back for that long.
    eventually(quiet, "the pods are made and the statuses written", 300)


def while_idle():
    before = admin.writes_so_far()
    time.sleep(IDLE_SECONDS)
    return {"idle_writes": int(admin.writes_so_far() - before)}


def while_busy(company):
    operator = Container(admin.leader())
    intervals, cpu, began = operator.read_intervals(), operator.cpu_seconds(), time.monotonic()
    memory = []
    while time.monotonic() - began < BUSY_SECONDS:
        memory.append(operator.memory_mib())
        time.sleep(0.25)
    cores = (operator.cpu_seconds() - cpu) / (time.monotonic() - began)
    longest, reads = operator.reads_since(intervals)
    # A listener that was not read at all would show in no interval.
    assert reads >= company.count * (BUSY_SECONDS / longest - 1)
    assert read_by_prometheus(company) == company.count
    return {"memory_mib": max(memory), "cores": cores, "observe_seconds": longest}


def seconds_until(namespace, name, size, action):
    """From the start of the action until that Deployment has that size."""
    with first_sight_of(Namespace(namespace), f"{name} {size}") as seen:
        began = time.monotonic()
        action()
        return seen.result(timeout=60) - began


def deploy_seconds(company):
    times = []
    for number in range(10_010, 10_010 + NEW_LISTENERS):
        body = company.listener(number)
        namespace, name = body["metadata"]["namespace"], body["metadata"]["name"]
        times.append(seconds_until(namespace, name, 1, lambda body=body: apply([body])))
        kubectl("delete", "kl", f"--namespace={namespace}", name)
    say(f"Seconds to each new Deployment: {[round(each, 2) for each in times]}")
    return {"deploy_seconds": max(times)}


def cold_start(company):
    """From the start of the process until it has read and judged every listener."""
    kubectl("scale", *OPERATOR, "--replicas=0")
    admin.await_none()
    kubectl("scale", *OPERATOR, "--replicas=1")
    [pod] = eventually(
        lambda: [each for each in admin.SYSTEM.items("pods") if each["status"]["phase"] == "Running"],
        "the operator starts",
        interval=0.5,
    )
    operator = Container(pod)
    eventually(lambda: operator.judged() == company.count, "every listener is judged", 120, interval=0.2)
    figures = {"start_seconds": operator.age()}
    kubectl("scale", *OPERATOR, "--replicas=2")
    kubectl("rollout", "status", *OPERATOR)
    return figures


def takeovers(company):
    """From the leader's end until a listener that is edited just after it has been carried out."""
    ends = {
        "clean_stop": lambda pod: admin.send_signal(pod, signal.SIGTERM),
        "kill": lambda pod: admin.send_signal(pod, signal.SIGKILL),
        "lost_node": lambda pod: admin.send_signal(pod, signal.SIGSTOP),  # No kubelet starts it again.
    }
    figures = {}
    for number, (how, end) in enumerate(ends.items(), 50):
        pod, body = admin.leader(), company.listener(number, concurrency=2)

        def act(pod=pod, body=body, end=end):
            end(pod)
            apply([body])

        figures[f"takeover_{how}_seconds"] = seconds_until(
            *map(body["metadata"].get, ("namespace", "name")), 2, act
        )
        admin.SYSTEM.kubectl("delete", "pod", pod["metadata"]["name"], "--grace-period=1")
        kubectl("rollout", "status", *OPERATOR)
    return figures


def show_warnings():
    for pod in admin.SYSTEM.items("pods"):
        say(f"Restarts: {pod['status']['containerStatuses'][0]['restartCount']}")
        log = admin.SYSTEM.kubectl("logs", pod["metadata"]["name"]).splitlines()
        print(*[line for line in log if '"listener"' not in line][-20:], sep="\n", file=sys.stderr)


def measure(company, count):
    say(f"Growing to {count} listeners")
    company.grow_to(count)
    settle(company)
    say("Idle")
    figures = while_idle()
    with company.committing():
        say("A tenth of the groups commit")
        figures |= while_busy(company) | deploy_seconds(company)
        say(figures)
        show_warnings()
        say("Starting cold")
        figures |= cold_start(company)
        if count <= 100:
            say("Changing leaders")
            figures |= takeovers(company)
    say(figures)
    return figures


def main():
    admin.upgrade(podAnnotations={"sandbox/scrape-interval": f"{SCRAPE_SECONDS}s"})
    with a_company() as company:
        results = {count: measure(company, count) for count in map(int, sys.argv[1:] or (100, 1000))}
    table = Table("Listeners", *map(str, results), box=box.MARKDOWN)
    for name in next(iter(results.values())):
        table.add_row(name, *(f"{each[name]:.3g}" if name in each else "" for each in results.values()))
    Console().print(table)
    if path := os.environ.get("OUT"):
        Path(path).write_text(json.dumps(results[max(results)] | {"by_listeners": results}, indent=2))


if __name__ == "__main__":
    main()
