"""Inputs that reach the bounds of the sums of powers, and of squared differences."""

import numpy as np
import pair_oracle
import pytest
import skewness_oracle
from oracle import assert_same_bits

import efp


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def check(a, dtype=float, **options):
    for name in skewness_oracle.NAMES:
        expected = skewness_oracle.reduction(name, a, 0, dtype, **options)
        assert_same_bits(getattr(efp, name)(a, 0, dtype=dtype, **options), expected)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("mean", [0, 6, 1e4])
def test_ordinary_powers(dtype, mean):
    check((mean + normal(70, 8)).astype(dtype), dtype)


def test_floats_that_are_nearly_symmetric():
    """The first step is zero, so that the pivot leaves the cancellation as it is."""
    half = normal(30, 8).astype("f4")
    check(np.vstack([0 * half[:1], half, 1e-4 * half[:1], -half]), "f4")


def test_powers_that_leave_their_pivot():
    a = 1000 * normal(80, 8)
    a[:64] = 0.3
    check(a)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_squared_differences(dtype, is_weighted):
    x, y, weights = (normal(3, 70, 8) ** 2).astype(dtype)
    weights = weights if is_weighted else None
    expected = pair_oracle.reduction("rmse", x, y, 0, dtype, weights=weights)
    assert_same_bits(efp.rmse(x, y, 0, weights=weights), expected)
