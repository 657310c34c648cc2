"""The trapezoid rule. The differential test has the random cases."""

import tracemalloc
from fractions import Fraction

import filter_oracle
import numpy as np
import oracle
import pytest
from differential.expected import assert_result, round_all

import efp

NAN, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("y", "options", "expected"),
    [
        ([1.5e308, 1.5e308], {"dx": 0.5}, 7.5e307),
        (np.uint8([200, 200]), {}, 200),
        ([0.25, 0.25], {"x": [-1.5e308, 1.5e308]}, 7.5e307),
        ([1, 1], {"x": [2**62, 2**62 + 1]}, 1),
        ([1, 1], {"x": np.uint8([3, 1])}, -2),
        ([1, 1], {"x": [-(2**63), 2**63 - 1]}, 2**64),
        ([1, 1, 1], {"x": [2.0**-60, 1, 0]}, -(2.0**-60)),
        ([3, 3], {"dx": 5e-324}, 1.5e-323),
        ([2.0**100, 0], {"x": [0, 5e-324]}, 2.0**-975),
        ([], {}, 0),
        ([NAN], {"x": [INF]}, 0),
        ([INF, 1], {"x": [2.0**-60, 1]}, INF),
        ([1, INF, 1], {"x": [0, 2, 1]}, NAN),
        ([1, INF, 1], {"x": [0, 0, 1]}, NAN),
        (np.ma.array([1, 3, NAN, 5, 7], mask=[0, 0, 1, 0, 0]), {}, 8),
    ],
)
def test_known_integrals(y, options, expected):
    oracle.assert_same_bits(efp.trapezoid(y, **options), float(expected))
    arrays = {name: np.array(x) if name == "x" else x for name, x in options.items()}
    oracle.assert_same_bits(efp.trapezoid(np.asanyarray(y), **arrays), float(expected))
    if len(y):
        last = efp.cumulative_trapezoid(y, initial=0, **options)[-1]
        oracle.assert_same_bits(last, float(expected))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"x": [0, 1]}, ValueError, "3 points"),
        ({"x": np.ones((2, 1))}, ValueError, "3 points"),
        ({"x": 1.0}, ValueError, "3 points"),
        ({"x": np.arange(3).astype("M8[D]")}, TypeError, "dtype"),
        ({"dx": [1, 2]}, TypeError, "dx must be a number"),
        ({"dx": 2**70}, TypeError, "dx must be a float"),
        ({"dtype": int}, TypeError, "floating"),
        ({"axis": 2}, np.exceptions.AxisError, "axis 2"),
        ({"axis": None}, TypeError, "axis must be an integer, not None"),
    ],
)
@pytest.mark.parametrize("function", [efp.trapezoid, efp.cumulative_trapezoid])
def test_refusals(function, options, error, words):
    with pytest.raises(error, match=words):
        function(np.ones((2, 3)), **options)


def test_initial_is_zero_or_none():
    with pytest.raises(ValueError, match="initial"):
        efp.cumulative_trapezoid([1, 2], initial=1)


@pytest.mark.parametrize("spacing", ["dx", "from zero", "across zero"])
def test_a_long_line(spacing):
    """Only some of its steps need a second double, and its ends have half the weight."""
    rng = np.random.default_rng(0)
    y, x = rng.standard_normal(17_000), np.cumsum(rng.random(17_000)) ** 1.5 / 3
    x = x - x[9000] * 1.0001 + rng.random(17_000) if spacing == "across zero" else x
    starts, ends = (
        (np.zeros(len(y) - 1), np.full(len(y) - 1, 0.1)) if spacing == "dx" else (x[:-1], x[1:])
    )
    twice = oracle.sum_of_products(
        pair
        for values in (y[:-1], y[1:])
        for points in (-starts, ends)
        for pair in zip(values.tolist(), points.tolist(), strict=True)
    )
    options = {"dx": 0.1} if spacing == "dx" else {"x": x}
    assert efp.trapezoid(y, **options) == float(twice / 2)
    assert efp.cumulative_trapezoid(y, **options)[-1] == float(twice / 2)


@pytest.mark.parametrize("axis", [0, 1])
def test_many_lines_in_slabs_and_in_chunks(axis):
    da = pytest.importorskip("dask.array")
    rng = np.random.default_rng(1)
    y, x = np.moveaxis(rng.standard_normal((14, 9000)), 0, axis).copy(), np.geomspace(0.1, 1e5, 14)
    sample = (*[slice(None)] * (1 - axis), slice(None, None, 499))
    exact, _ = filter_oracle.exact_integrals(y[sample], np.expand_dims(x, 1 - axis), 1, True, axis)
    running = efp.cumulative_trapezoid(y, x, axis=axis, initial=0)
    assert_result(running[sample], round_all(exact, float))
    oracle.assert_same_bits(efp.trapezoid(y, x, axis=axis), running.take(-1, axis))
    for steps in (1, 7):
        lazy = da.from_array(y, {axis: steps, 1 - axis: -1})
        found = (
            efp.cumulative_trapezoid(lazy, x, axis=axis, initial=0),
            efp.trapezoid(lazy, x, axis=axis),
        )
        sums, whole = da.compute(*found, scheduler="synchronous")
        oracle.assert_same_bits(sums, running)
        oracle.assert_same_bits(whole, running.take(-1, axis))


def test_a_long_running_integral_copies_little():
    y = np.ones(1 << 20)
    x = np.arange(len(y)) * 0.1
    tracemalloc.start()
    try:
        found = efp.cumulative_trapezoid(y, x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    oracle.assert_same_bits(found, x[1:])
    assert peak < 2 * y.nbytes


@pytest.mark.parametrize("x", [np.arange(9) / 4, np.arange(9) / 10, np.arange(9) * 2.0**-160])
def test_many_floats_whose_weights_may_be_floats(x):
    y = np.random.default_rng(3).standard_normal((9, 8000)).astype(np.float32)
    exact, _ = filter_oracle.exact_integrals(y[:, ::499], x[:, None], 1, True, 0)
    assert_result(efp.trapezoid(y, x, axis=0)[::499], round_all(exact[-1], float))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("order", "CF")
def test_coordinates_of_every_point(axis, order):
    """Their first steps need two doubles, which an infinity must not meet."""
    rng = np.random.default_rng(4)
    y, x = rng.standard_normal((70, 70)), np.cumsum(rng.random((70, 70)), axis).copy(order)
    own = (*[slice(None)] * (1 - axis), slice(None, None, 23))
    for last in (1, INF):
        y[-1, -1] = last
        exact, _ = filter_oracle.exact_integrals(y[own], x[own], 1, True, axis)
        running = efp.cumulative_trapezoid(y, x, axis=axis, initial=0)
        assert_result(running[own], round_all(exact, float))
        oracle.assert_same_bits(efp.trapezoid(y, x, axis=axis), running.take(-1, axis))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("dx", [0.1, 3])
def test_a_very_long_line_of_even_steps(dtype, dx):
    y = np.random.default_rng(5).integers(-999, 999, 70_000)
    exact = Fraction(dx) * (2 * int(y.sum()) - int(y[0] + y[-1])) / 2
    assert efp.trapezoid(y.astype(dtype), dx=dx, dtype=np.dtype(float)) == float(exact)


def test_many_chunks_merge_in_order():
    da = pytest.importorskip("dask.array")
    y, x = np.random.default_rng(2).standard_normal((2, 40))
    assert efp.trapezoid(da.from_array(y, 1), x).compute(scheduler="synchronous") == efp.trapezoid(
        y, x
    )
