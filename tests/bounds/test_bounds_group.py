"""Inputs that reach the bounds of sums by group."""

import numpy as np
import oracle
import pytest
import skewness_oracle
from oracle import assert_same_bits

import efp

HUGE = np.finfo(float).max


def check(name, a, weights=None):
    """Two groups each get all the values."""
    twice = None if weights is None else np.repeat(weights, 2)
    results = getattr(efp, name)(np.repeat(a, 2), weights=twice, by=np.arange(2 * len(a)) % 2)
    assert_same_bits(results, [oracle.reduction(name, np.asarray(a), weights=weights)] * 2)


@pytest.mark.parametrize("run", [1, 20])
def test_the_bound_covers_what_the_second_level_loses(run):
    """Each small term is lost, and together they pass the midpoint."""
    terms = np.zeros((5, 2, run))
    terms[:, :, 0] = np.array([2.0**200, 1, 3 * 2.0**-55, 3 * 2.0**-55, -(2.0**200)])[:, None]
    ids = np.broadcast_to(np.arange(2)[:, None], terms.shape)
    assert efp.sum(terms, by=ids).tolist() == [1 + 2.0**-52] * 2


def test_a_sum_that_overflows_on_its_way():
    check("sum", [HUGE, HUGE, -HUGE])


def test_exact_products_that_overflow_on_their_way():
    values = np.repeat([2.0**512, 2.0**512, -(2.0**512)], 2)
    totals = efp.accumulate(values, weights=np.full(6, 2.0**511), by=np.arange(6) % 2)
    assert totals.value().tolist() == [2.0**1023] * 2


@pytest.mark.parametrize(("value", "weight"), [(1.9e-170, 1e300), (1.9 * 2.0**-470, 2.0**-15)])
def test_a_weighted_square_that_underflows_in_part(value, weight):
    check("std", np.full(5, value), weight * np.random.default_rng(0).uniform(1, 2, 5))


def test_more_terms_than_a_class_of_exponents_holds():
    n, value = 2**20 + 1, 2 - 2.0**-33
    sums = efp.sum(np.full(2 * n, value), by=np.tile([False, True], n))
    assert sums.tolist() == [n * value] * 2


def check_powers(a, copies=1):
    for name in skewness_oracle.NAMES:
        found = getattr(efp, name)(
            np.tile(a, copies), by=np.zeros(len(a) * copies, int), groups=300
        )
        assert_same_bits(found[0], skewness_oracle.reduction(name, a, 0, float))


@pytest.mark.parametrize("scale", [1, 1e-79, 1e-105])
def test_powers_of_a_few_values(scale):
    for values in np.random.default_rng(0).standard_normal((10, 5)):
        check_powers(scale * values)


def test_powers_whose_low_parts_grow():
    """Equal terms round alike, and a table of many bins is not renormalized."""
    check_powers(np.array([0.1, 0.7, 0.7, -1.9]), 2**15)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_values_beside_the_edges(dtype):
    rng = np.random.default_rng(0)
    for _ in range(150):
        bins, width = int(rng.integers(2, 6)), rng.uniform(1, 2)
        even = (width * (np.arange(bins + 1) - 1)).astype(dtype)
        for edges in (even.astype(float), even**3.0):
            x = (edges[:, None] + np.arange(-4, 5) * 2.0**-54).ravel()
            x = np.concatenate([x, edges + 2.0**-27, edges - 2.0**-27])
            assert_same_bits(efp.histogram(x, edges)[0], np.histogram(x, edges)[0])
