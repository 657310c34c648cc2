"""Running sums whose lines start from totals: on threads, each segment's."""

import numpy as np
import pytest
from oracle import assert_same_bits

import efp


@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("threads", ["2", "3"])
def test_poison_does_not_reach_earlier_outputs(poison, threads, monkeypatch):
    monkeypatch.setenv("EFP_NUM_THREADS", threads)
    a, counts = np.ones(10**6), np.arange(1.0, 10**6 + 1)
    a[750_000] = poison
    assert_same_bits(efp.cumsum(a), np.where(counts <= 750_000, counts, poison))
