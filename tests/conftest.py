import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.kafka import Kafka

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

TESTS = Path(__file__).parent
NEEDS = {"kafka": "KAFKA_BOOTSTRAP", "cluster": "PROMETHEUS_URL"}


def tier_of(item):
    return item.path.relative_to(TESTS).parts[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("exclusive"):
            item.add_marker(pytest.mark.xdist_group("exclusive"))  # One worker runs them in turn.
        elif tier_of(item) == "cluster":
            item.add_marker(pytest.mark.shared)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    tier = tier_of(item)
    # SANDBOX_INSIDE keeps the tests away from a developer's own broker and cluster.
    if tier in NEEDS and not (os.environ.get("SANDBOX_INSIDE") and os.environ.get(NEEDS[tier])):
        why = os.environ.get("SANDBOX_NO_CLUSTER", "They run inside the sandbox: use `make test`.")
        message = f"THE {tier.upper()} TESTS DID NOT RUN. {why}"
        if os.environ.get("CI"):
            pytest.fail(message, pytrace=False)
        pytest.skip(message)


@pytest.fixture(scope="session")
def kafka():
    return Kafka(os.environ["KAFKA_BOOTSTRAP"])
