import pytest

from tests.support import unique
from tests.support.consumers import Listener


@pytest.fixture
def listener(kafka, tmp_path):
    """Makes listeners, and ends their consumers after the test."""
    made = []

    def make(source, partition_count=1, kafka=kafka, **spec):
        made.append(Listener(kafka, tmp_path / unique("listener"), source, partition_count, **spec))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture(params=["classic", "consumer"])
def protocol(request):
    return request.param
