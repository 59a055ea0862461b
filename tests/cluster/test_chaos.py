import pytest

from tests.cluster.chaos import survive


@pytest.mark.exclusive
@pytest.mark.timeout(600)
def test_no_record_is_lost_when_each_part_breaks_once(namespace):
    survive(namespace, seed=1, rounds=1)
