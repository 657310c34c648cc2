"""Seeded random groups and windows, in memory and on Dask, against the oracle."""

import pytest
from differential import routes


@pytest.mark.parametrize("first", [0, 100])
def test_random_groups_and_windows(first):
    counts = routes.run(range(first, first + 100), ["labelled"])
    assert counts["labelled"][routes.CHECKED] == 100
