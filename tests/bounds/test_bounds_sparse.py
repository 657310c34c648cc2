"""Inputs that reach the bounds of sums with sparse weights."""

import numpy as np
import oracle
import pytest
from oracle import assert_same_bits
from sparse_matrices import stored_as

import efp

HUGE = np.finfo(float).max


def check(name, lines, weights, dtype):
    """Each line alone, and then all as steps."""
    lines, n = np.atleast_2d(lines), len(weights)
    matrix = stored_as("csr", np.zeros(n), np.arange(n), weights, (1, n))
    expected = oracle.reduction(name, lines, 1, dtype, weights=weights)[:, None]
    for line, wanted in zip(lines, expected, strict=True):
        assert_same_bits(getattr(efp, name)(line, weights=matrix, dtype=dtype), wanted)
    steps = getattr(efp, name)(np.tile(lines, (33, 1)), 1, weights=matrix, dtype=dtype)
    assert_same_bits(steps, np.tile(expected, (33, 1)))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_terms_that_cancel(dtype):
    rng = np.random.default_rng(0)
    lines, weights = rng.standard_normal((6, 9)), rng.standard_normal(9)
    lines[:, -1] = -(lines[:, :-1] @ weights[:-1]) / weights[-1]
    check("sum", lines, weights, dtype)


@pytest.mark.parametrize("shift", [25, 28, 31, 36])
def test_floats_that_just_lack_room_in_a_double(shift):
    small = (1 + 2.0**-23) * 2.0**-shift
    check("sum", np.float32([3, small, -3]), np.ones(3), "f4")


@pytest.mark.parametrize("shift", [48, 52, 56, 60])
def test_doubles_that_just_lack_room_in_two(shift):
    small = (1 + 2.0**-52) * 2.0**-shift
    check("sum", [np.pi, np.e, small, -np.pi, -np.e], np.ones(5), "f8")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_products_that_underflow(dtype):
    check("sum", np.full(9, -(2.0**-1000)), np.full(9, 1.3 * 2.0**-76), dtype)
    check("sum", np.full(9, 1.1 * 2.0**-1000), np.full(9, 1.3 * 2.0**-60), dtype)


def test_huge_weights_do_not_make_a_sum_look_exact():
    values = np.ldexp([np.pi, np.e, 1, -np.pi, -np.e], [-900, -900, -1020, -900, -900])
    check("sum", values, np.full(5, 2.0**1000), "f8")


@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("share", [0.12, 0.15, 0.6])
def test_an_offset_that_overflows(name, share):
    check(name, [1, 0.9], np.array([share, 0.97 * share]) * HUGE, "f8")


def test_a_plain_sum_that_lands_past_a_midpoint_of_floats():
    """Each small term is lost, and together they carry the sum back over the midpoint."""
    terms = [1 + 2.0**-24 + 2.0**-52, *[-0.9 * 2.0**-53] * 4]
    check("sum", terms, np.ones(5), "f4")


def test_a_variance_whose_small_squares_are_each_lost():
    check("var", [0, 1, *[0.95 * 2.0**-26.5] * 300], np.ones(302), "f4")


def test_a_variance_of_many_terms():
    rng = np.random.default_rng(1)
    check("var", rng.standard_normal((3, 1500)), rng.random(1500), "f8")


def test_a_deviation_whose_only_term_underflows():
    check("std", [1, 1.25], np.array([1, 2.0**-1074]), "f8")


def test_a_deviation_of_the_greatest_values():
    check("std", [HUGE, 0.7 * HUGE], np.array([0.3, 0.4]), "f8")


def test_a_quotient_that_overflows_a_double():
    check("mean", [1e300, -0.9e300], np.array([1, 2.0**-40 - 1]), "f4")
