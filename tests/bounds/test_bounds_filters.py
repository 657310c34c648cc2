"""Inputs that reach the bounds of the loops of filters."""

import filter_oracle
import numpy as np
import pytest
from differential.expected import assert_result, round_all

import efp

ODD = [0.7310585786300049, -1.1920929061281322, 0.4142135623730951]


def check(a, taps, dtype=None, name="sum", weights=None):
    """Down the first axis, so that each column has a lane."""
    exact, _ = filter_oracle.exact_filter(name, a, weights, True, 0, taps)
    function, dtype = getattr(efp, f"moving_{name}"), np.dtype(dtype or a.dtype)
    found = function(a, len(taps), 0, window_weights=taps, weights=weights, dtype=dtype)
    assert_result(found, round_all(exact[len(taps) - 1 :], dtype))


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def choice(values, *shape):
    return np.random.default_rng(1).choice(values, shape)


@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(12, 8), (4, 64)])
def test_ordinary_values(name, dtype, shape):
    check(normal(*shape).astype(dtype), ODD, name=name)


@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("hair", [2.0**-140, -(2.0**-140)])
def test_a_run_whose_estimates_fall_on_midpoints(name, dtype, hair):
    """The sums lose the hair, so only the run's margin keeps them from rounding to even."""
    step = float(np.finfo(dtype).eps)
    ones = 1 + step * (np.arange(64) % 2)
    a = np.array([ones, np.full(64, step / 2), np.full(64, hair), np.zeros(64)], dtype)
    check(a, [1, 1, 1, 1], name=name)


@pytest.mark.parametrize("bits", [36, 40, 58, 64])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_sums_just_too_long_to_be_exact(bits, dtype):
    a = (1 + normal(16, 8) ** 2) * choice([1, 2.0**-bits, 2.0 ** (-bits // 2)], 16, 8)
    check(a.astype(dtype), [1, 2, 1])


@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**-1030, 2.0**-1070])
@pytest.mark.parametrize("taps", [ODD, [1, 1, 1]])
@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("shape", [(12, 8), (4, 64)])
def test_tiny_values(scale, taps, name, shape):
    check(normal(*shape) * scale, taps, name=name)


@pytest.mark.parametrize(("values", "weights"), [(-1074, -1), (-899, -176), (-1074, -30)])
def test_products_that_underflow_alone_but_not_together(values, weights):
    a = np.ldexp(choice([1.0, 1, 0], 12, 8), values)
    check(a, np.ldexp([1.0, 1, 1, 1], weights))


def test_sums_that_overflow_on_the_way():
    check(choice([1e308, 1.5e308, np.inf], 12, 8), [1, 1, -1, -1])


def test_huge_values_with_tiny_weights():
    check(choice([1e300, 1e292, 1.234e292], 12, 8), np.multiply(ODD, 2.0**-200))
    check(np.ldexp(choice([1.0, 1.5], 12, 8), 990), np.ldexp([1, 1.2345678e-30, 1.7e-40], -200))


@pytest.mark.parametrize("x", [np.arange(4) * 0.7, np.geomspace(0.01, 100, 4)])
def test_steps_whose_low_parts_have_long_products(x):
    """The first step's low parts add exactly, so all that it loses is the end of a product."""
    y = normal(4, 64) * choice([1, 2.0**-30, 2.0**-60], 4, 64)
    y[0] = 2.0 ** choice([0, 1, 2], 64)
    exact, _ = filter_oracle.exact_integrals(y, x[:, None], 1, True, 0)
    assert_result(efp.cumulative_trapezoid(y, x, axis=0, initial=0), round_all(exact, float))
    y[0], y[1] = 1, np.ldexp(normal(64), -70)
    exact, _ = filter_oracle.exact_integrals(y, None, 0.7, True, 0)
    assert_result(efp.cumulative_trapezoid(y, dx=0.7, axis=0, initial=0), round_all(exact, float))


def test_large_integers_with_weights():
    a = (normal(12, 8) * 2.0**60).astype(np.int64) + 1
    check(a, ODD, float, weights=normal(12, 8, seed=1))
    check(a, [1, -1], float, weights=np.full((1, 1), 0.7))
