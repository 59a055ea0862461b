import os

import pytest

from tests.cluster.chaos import survive


@pytest.mark.timeout(3600)
def test_no_record_is_lost_when_each_part_breaks_again_and_again(namespace):
    survive(namespace, seed=int(os.environ.get("SEED", "2")), rounds=6)
