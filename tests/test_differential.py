"""Seeded random calls down each route of one process, and large inputs at the usual sizes."""

import generate
import numpy as np
import oracle
import pytest
from differential import routes
from differential.tuning import tuned

import efp
from efp import _core


def test_random_calls_take_every_loop(request):
    request.addfinalizer(lambda: _core.set_switches((), False))
    _core.set_switches((), True)
    for counts in routes.run(range(5000), routes.LOCAL).values():
        assert counts[routes.CHECKED] == 5000
    assert {name: count for name, _, count in _core.counted_loops() if count < 100} == {}


def test_random_calls_on_tables():
    assert routes.run(range(30_000, 30_600), ["tables"])["tables"][routes.CHECKED] > 200


@pytest.mark.parametrize(("route", "seeds", "least"), [("xarray", 1500, 120), ("numba", 700, 8)])
def test_random_calls_through_an_interface(route, seeds, least):
    pytest.importorskip(route)
    pytest.importorskip("dask.array")
    assert routes.run(range(20_000, 20_000 + seeds), [route])[route][routes.CHECKED] >= least


@pytest.mark.parametrize("name", ["std", "nanstd", "var"])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("has_mask", [False, True])
def test_ties_of_two_values_on_threads_and_dask(kernel, name, dtype, has_mask):
    """Random calls seldom draw these, and they have a way of their own."""
    da = pytest.importorskip("dask.array")
    rng = np.random.default_rng(2)
    a = rng.standard_normal((2, 300)).astype(dtype)
    a[1, ::3] = a[0, ::3] * (1 - np.finfo(dtype).eps ** 0.5 * rng.random(100))
    a[0, ::17], a[1, ::29] = np.nan, np.inf
    where = rng.random(a.shape) < 0.9 if has_mask else True
    function, expected = getattr(efp, name), oracle.reduction(name, a, 0, dtype, where=where)
    with tuned(kernel, threads=3, size=64):
        oracle.assert_same_bits(function(a, 0, where=where), expected)
    for chunks in [(2, 70), (1, 70)]:
        lazy = function(da.from_array(a, chunks), 0, where=where)
        oracle.assert_same_bits(lazy.compute(scheduler="synchronous"), expected)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("kernel")
def test_large_reductions_in_sampled_outputs(seed):
    rng = np.random.default_rng(seed)
    shapes = [(150, 2100), (2100, 150), (70, 9, 600), (3, 20000), (20000, 3), (700, 3, 40)]
    shape = shapes[seed % len(shapes)]
    a = generate.values(rng, shape, rng.choice(["f8", "f4"]))
    weights = generate.values(rng, shape, a.dtype) if seed % 3 == 0 else None
    where = rng.random(shape) < 0.7 if seed % 4 == 0 else np.ones(shape, bool)
    options = {"weights": weights} | ({} if where.all() else {"where": where})
    for axis in (i for i, length in enumerate(shape) if length < 3000):
        name = rng.choice(["sum", "nansum", "nanmean", "std"])
        result = getattr(efp, name)(a, axis, **options)
        sample = (*rng.integers(result.shape, size=(6, result.ndim)).T,)
        rows, factors, kept = (
            x if x is None else np.moveaxis(x, axis, -1)[sample] for x in (a, weights, where)
        )
        expected = oracle.reduction(name, rows, -1, a.dtype, weights=factors, where=kept)
        oracle.assert_same_bits(result[sample], expected)
        # The rounded route and the digits must also agree in every output.
        sums = efp.moments(a, axis, skipna=name[0] == "n", **options) if "sum" not in name else None
        if sums is None:
            from_digits = efp.accumulate(a, axis, skipna=name[0] == "n", **options).value(a.dtype)
        else:
            from_digits = getattr(sums, name.removeprefix("nan"))(dtype=a.dtype)
        oracle.assert_same_bits(result, from_digits)


@pytest.mark.parametrize("decades", [0, 5, 30, 100, 600])
@pytest.mark.parametrize("length", [700, 5000, 40000])
@pytest.mark.usefixtures("kernel")
def test_wide_sums_that_cancel_to_their_smallest_term(decades, length):
    rng = np.random.default_rng(decades)
    half = rng.standard_normal(length // 2) * 10.0 ** rng.uniform(
        -decades / 2, decades / 2, length // 2
    )
    a = rng.permutation(np.concatenate([half, -half, [5e-324]]))
    assert efp.sum(a) == 5e-324
    assert efp.cumsum(a)[-1] == 5e-324
    assert efp.bincount(np.ones(a.size, int), a).tolist() == [0, 5e-324]
    assert efp.accumulate(half).as_fraction() == oracle.exact("sum", half.tolist())[0]


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("binades", [10, 35, 60])
@pytest.mark.usefixtures("kernel")
def test_long_sums_a_hair_from_a_midpoint(dtype, binades):
    """No estimate can prove these, whether the size of the values drifts or not."""
    rng = np.random.default_rng(binades)
    step = float(np.finfo(dtype).eps)
    for exponents in (rng.uniform(-binades, 0, 60_000), np.linspace(-binades, 9, 60_000)):
        half = (rng.random(60_000) * 2.0**exponents).astype(dtype)
        for hair in (2.0**-120, 0, -(2.0**-120)):
            a = np.concatenate([half, np.array([1, step / 2, hair], dtype), -rng.permutation(half)])
            expected = 1 + step * (hair > 0)
            assert efp.sum(a) == efp.dot(a, np.ones_like(a)) == efp.cumsum(a)[-1] == expected
            assert np.all(efp.sum(np.tile(a[:, None], 9), 0) == expected)
        # Without the cancellation, the estimates are used.
        oracle.assert_same_bits(efp.sum(half), oracle.reduction("sum", half, dtype=dtype))


@pytest.mark.parametrize("poison", [np.nan, -np.inf])
@pytest.mark.usefixtures("kernel")
def test_poison_lasts_as_long_as_it_is_in_a_long_window(poison):
    a = np.ones(9000)
    a[700] = poison
    oracle.assert_same_bits(
        efp.cumsum(a), np.where(np.arange(9000) < 700, np.arange(1, 9001), poison)
    )
    oracle.assert_same_bits(efp.moving_mean(a, 3000), np.where(np.arange(6001) <= 700, poison, 1))
