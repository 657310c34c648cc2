"""Inputs that reach the bounds of the loops of two variables in windows."""

import numpy as np
import oracle
import pytest
import window_oracle

import efp


def check(name, x, y, window, dtype=float, weights=None):
    """Down the first axis, so that each column has a lane."""
    exact, _ = window_oracle.exact_pairs(name, x, y, weights, True, 0, window - 1)
    oracle.assert_same_bits(
        getattr(efp, f"moving_{name}")(x, y, window, 0, dtype=dtype, weights=weights),
        window_oracle.rounded(exact[window - 1 :], dtype),
    )


def two_fields(steps=12):
    return np.random.default_rng(0).standard_normal((2, steps, 8))


@pytest.mark.parametrize("bits", [3, 50])
@pytest.mark.parametrize("name", ["covariance", "correlation"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_whole_numbers_whose_comoments_are_exact_or_nearly_so(name, bits, dtype):
    x, y = np.floor(np.tanh(two_fields()) * 2.0**bits)
    x[0] = y[0] = 2.0 ** (bits - 4)  # their unit is judged by the least
    check(name, x, y, 5, dtype)


@pytest.mark.parametrize("bits", [50, 51, 52])
def test_comoments_of_zero_whose_sums_are_just_too_long_to_be_exact(bits):
    x, y = np.floor((0.75 + np.tanh(two_fields(2)) / 4) * 2.0**bits) * [[1], [-1]]
    check("covariance", x[[0, 0, 1, 1] * 3], y[[0, 1] * 6], 4)


def test_values_too_far_apart_to_lose_a_pivot():
    x, y = np.exp(3 * two_fields())
    check("covariance", x, y, 5)


@pytest.mark.parametrize("scale", [1e-160, 1e-80, 1e78])
@pytest.mark.parametrize("name", ["covariance", "correlation"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_comoments_that_underflow_or_overflow(name, scale, dtype):
    check(name, *scale * two_fields(), 5, dtype)


@pytest.mark.parametrize("spread", [2**40, 2**52, 2**58])
def test_large_integers_that_lie_close_together_or_not(spread):
    x, y = 2**60 + np.random.default_rng(0).integers(spread, size=(2, 12, 8))
    x[0] = y[0] = 2**60
    x[6:], y[6:] = x[6] + x[6:] % 7, y[6] + y[6:] % 5
    check("covariance", x, y, 5)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("scale", [1e-200, 1e-307, 1e-320])
def test_tiny_values_whose_covariances_are_scaled_back(scale, dtype):
    x, y = two_fields(40)
    check("covariance", scale * x, y, 5, dtype)


def test_weighted_values_that_underflow_before_a_huge_factor():
    """The third value is the pivot, and the first keeps the others from being scaled."""
    x, y = two_fields(4) * [[[1e100]], [[1e-20]]]
    weights = np.full(x.shape, 1e-300)
    y[0], weights[2] = 1e70, 1
    check("covariance", x, y, 3, weights=weights)
