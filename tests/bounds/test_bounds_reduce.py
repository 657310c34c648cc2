"""Inputs that reach the bounds of the sweeps, and the limits of pivots and scales."""

from fractions import Fraction

import numpy as np
import oracle
import pytest
from oracle import assert_same_bits

import efp


def check(name, a, dtype=np.float64, **options):
    expected = oracle.reduction(name, a, 0, dtype, **options)
    assert_same_bits(getattr(efp, name)(a, 0, dtype, **options), expected)


def test_a_low_part_of_floats_that_rounds():
    """A huge value leaves the others to the low part, which holds them up to a gap of 53 bits."""
    full = 1 - 2.0**-24
    for gap in range(28, 36):
        column = np.array([2.0**100, full, full, full * 2.0**-gap, -(2.0**100)], "f4")
        totals = efp.accumulate(np.tile(column[:, None], 9), 0)
        assert totals[8].as_fraction() == sum(map(Fraction, column.tolist()))


def test_products_whose_low_part_rounds():
    a, weights = np.random.default_rng(0).standard_normal((2, 20, 9))
    check("sum", a, weights=weights)


@pytest.mark.parametrize("exponents", [[200, 54], [300, 200, 54]])
def test_the_bound_of_each_block_is_kept(exponents):
    """The first of many blocks is exact. The last part of a later one rounds, and then cancels."""
    a = np.zeros((1500, 9))
    a[0] = 1
    large = np.ldexp(1.0, exponents)
    a[-2 * large.size - 1 :] = np.concatenate([large, [1], -large[::-1]])[:, None]
    assert_same_bits(efp.sum(a, 0), np.full(9, 2.0))


def test_a_section_takes_no_product_below_its_last_fold():
    for gap in range(40, 66, 4):
        x, y = np.ldexp(np.nextafter(2, 0), [0, -gap]), np.full(2, np.nextafter(2, 0))
        total = efp.accumulate(x, weights=y).as_fraction()
        assert total == sum(map(Fraction, x.tolist())) * Fraction(y[0])


def test_products_that_underflow():
    """Each rounds to zero, and their sum does not."""
    check("sum", np.full((6, 9), 2.0**-300), weights=np.full((6, 9), 2.0**-776))


def test_a_large_value_multiplies_what_its_weight_lost():
    """Each product of a value and its weight loses half of the least double."""
    a, weights = np.full((400, 9), 2.0**51 + 0.5), np.full((400, 9), 5e-324)
    a[0], weights[0] = 0, 1
    check("var", a, weights=weights)


@pytest.mark.parametrize("large", range(3))
def test_a_third_factor_multiplies_what_the_other_two_lost(large):
    factors = [np.full((6, 9), 2.0**-600), np.full((6, 9), 2.0**-500)]
    factors.insert(large, np.full((6, 9), 2.0**1000))
    assert_same_bits(efp.einsum("ij,ij,ij->j", *factors), np.full(9, 6 * 2.0**-100))


def test_subnormal_values_have_a_finite_scale():
    a = np.ldexp(np.arange(1.0, 73).reshape(8, 9), -1070)
    check("sum", a, weights=np.full(a.shape, 0.3))


@pytest.mark.parametrize("is_masked", [False, True])
def test_no_pivot_where_a_difference_would_round(is_masked):
    """The sample misses the outlier. A mask leaves only the range to tell of it."""
    a = np.full((12, 9), 1 + 2.0**-52)
    a[7] = np.linspace(5, 7, 9)
    check("var", a, where=np.ones(a.shape, bool) if is_masked else True)
    integers = 2**60 + np.arange(108).reshape(12, 9)
    integers[7] += 2**55 + np.arange(9)
    check("var", integers, where=np.ones(a.shape, bool) if is_masked else True)
