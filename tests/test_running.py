"""What a running sum carries along its line, and on threads from one segment to the next."""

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


@pytest.mark.usefixtures("kernel")
def test_a_sum_that_overflows_comes_back():
    a = np.zeros(5000)
    a[[0, 1, 3000, 4000]] = 1.5e308, 1.5e308, -1.5e308, -np.inf
    expected = np.repeat([1.5e308, np.inf, 1.5e308, -np.inf], [1, 2999, 1000, 1000])
    assert_same_bits(efp.cumsum(a), expected)
    assert_same_bits(efp.cumsum(np.tile(a, (9, 1)).T, 0), np.tile(expected, (9, 1)).T)


@pytest.mark.usefixtures("kernel")
def test_products_that_underflow_late_in_a_line_still_add_up():
    a = np.full(4000, 2.0**-540)
    a[:2000] = np.resize([1, -1], 2000)
    sums = efp.cumsum(a, weights=np.abs(a))
    assert_same_bits(sums[:2000], np.resize([1.0, 0], 2000))
    assert_same_bits(sums[2000:], np.round(np.arange(1, 2001) / 64) * 5e-324)
