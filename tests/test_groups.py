"""``by=`` and the joint histograms: known cases, errors, and each method at its usual sizes."""

import pickle

import dask.array as da
import numpy as np
import oracle
import pandas as pd
import pytest
import xarray as xr
from differential.tuning import tuned
from oracle import assert_same_bits

import efp

B = 2**53
NAN = np.nan


def test_known_cases():
    assert_same_bits(efp.sum([B + 1, -B], by=[0, 0]), np.array([1]))
    assert efp.mean(np.full(200, 2, np.int8), by=np.zeros(200, np.int8)).tolist() == [2]
    spread = efp.std([1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.4], by=[0, 0, 0])
    assert spread.tolist() == [0.12472188952844937]
    days = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    assert efp.nanmean([NAN] * 10 + [0.3] * 2, weights=days, by=[0] * 12).tolist() == [0.3]
    assert_same_bits(efp.nansum([NAN, NAN, 1, 2], by=[0, 0, 1, 1], min_count=1), [NAN, 3])
    assert efp.histogram2d([1 + 1e-9], [0.5], [[0, 1], [0, 1]])[0].tolist() == [[0]]


def test_the_groups_take_the_place_of_the_first_reduced_axis():
    a, ids = np.ones((2, 3, 4, 5)), np.arange(15).reshape(3, 5) % 7
    assert efp.sum(a, (3, 1), by=ids).shape == (2, 7, 4)
    assert efp.sum(a, (3, 1), by=ids, keepdims=True, groups=9).shape == (2, 9, 4, 1)
    assert efp.sum(5, by=1).tolist() == [0, 5]


def test_an_empty_group_is_empty_input():
    assert efp.sum([1.0, 2.0], by=[-1, 1], initial=5).tolist() == [5, 7]
    assert_same_bits(efp.mean([1.0, 2.0], by=[-1, 1]), [NAN, 2])
    assert efp.mean(np.ma.array([1.0, 2.0]), by=[-1, 1]).tolist() == [None, 2]
    assert efp.sum([], by=[]).shape == (0,)


def test_ids_as_users_hold_them():
    values = pd.Series([1.0, 2.0, 4.0], list("abc"))
    assert efp.sum(values, by=pd.Series([1, 9, 0, 0], list("czba"))).tolist() == [3, 4]
    assert efp.sum(values, by=pd.array([1, None, 0], "UInt8")).tolist() == [4, 1]
    assert efp.sum(values, by=values > 1).tolist() == [1, 6]
    assert efp.sum(values, by=np.array([1, -1, 0], ">i2")).tolist() == [4, 1]
    field = xr.DataArray(np.arange(6).reshape(2, 3), dims=("t", "x"))
    assert efp.sum(field, 1, by=xr.DataArray([0, 1, 0], dims="x")).tolist() == [[2, 1], [8, 4]]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"by": [0, 1, -2]}, ValueError, "least is -2"),
        ({"by": [0, 1, 2], "groups": 2}, ValueError, "id 2 is out of range for groups=2"),
        ({"by": [0, 1, 2], "groups": 2, "where": [True, True, False]}, ValueError, "out of range"),
        ({"by": np.array([0, 1, 2**64 - 1], "u8"), "groups": 2}, ValueError, "out of range"),
        ({"by": [0.0, 1.0, 1.0]}, TypeError, "integer ids, not float64"),
        ({"by": ["a", "b", "a"]}, TypeError, "factorize"),
        ({"by": [0, 1]}, ValueError, r"reduced axes, \(3,\)"),
        ({"by": [[0, 1]]}, ValueError, r"data's shape \(2, 3\)"),
        ({"by": [0, 1, 1], "groups": -1}, ValueError, "negative"),
        ({"by": [0, 1, 1], "groups": 2.0}, TypeError, "groups must be an integer"),
        ({"by": [0, 1, 1], "groups": 10**30}, ValueError, "too large"),
        ({"by": [0, 1, 2**62]}, ValueError, "too large|out of range"),
        ({"by": [0, 1, 1], "groups": 2**38}, MemoryError, "allocate"),
        ({"groups": 2}, TypeError, "needs by="),
        ({"by": [[0]], "axis": ()}, ValueError, "needs an axis"),
    ],
)
def test_bad_ids_change_nothing(options, error, words):
    a, options = np.ones((2, 3)), {"axis": 1} | options
    out, totals, moments = np.full((2, 2), 7.0), efp.Accumulator((2, 2)), efp.Moments((2, 2))
    for call in (lambda *x, **k: efp.mean(*x, **k, out=out), totals.add, moments.add):
        with pytest.raises(error, match=words):
            call(a, **options)
    assert (out == 7).all()
    assert not totals.value().any()
    assert not moments.weight.any()


def hard_values(kind, rng, shape):
    x, u = rng.standard_normal(shape), rng.random(shape)
    growth = np.geomspace(1e-30, 1e30, x.size).reshape(shape)
    return {
        "field": np.where(u < 0.3, NAN, 15 + 10 * x).astype("f4"),
        "land": np.where((u[:1] < 0.3) | (u < 1e-4), NAN, 15 + 10 * x).astype("f4"),
        "normal": x,
        "filled": np.where(u < 0.2, 9.97e36, np.where(u < 0.21, -np.inf, x)),
        "decaying": np.exp(-((27.3 * u) ** 2)) * np.sign(x),
        "growing": x * growth,
        "integers": (x * 2**55).astype("i8"),
    }[kind]


def laid_ids(method, rng):
    """A shape, its reduced axes, and ids for which the engine takes this method."""
    runs = np.repeat(rng.integers(-1, 40, 3000), rng.integers(1, 14, 3000))[:12000]
    return {
        "even rows": ((36, 1100), (0,), np.arange(36)[:, None] % 3),
        "gathered rows": ((50, 3, 900), (0,), rng.integers(-1, 4, (50, 1, 1))),
        "shared runs": ((35, 40, 100), (1, 2), runs[:4000].reshape(1, 40, 100)),
        "shared shuffle": ((20, 3000), (1,), rng.integers(-1, 300, (1, 3000))),
        "own runs": ((3, 20, 4, 50), (1, 3), runs.reshape(3, 20, 4, 50)),
        "mixed lanes": ((60, 1500), (0,), rng.integers(-1, 30, (60, 1500))),
        "many groups": ((90_000,), (0,), rng.integers(-1, 70_000, 90_000)),
    }[method]


METHODS = ["even rows", "gathered rows", "shared runs", "shared shuffle", "own runs"]
METHODS += ["mixed lanes", "many groups"]


@pytest.mark.parametrize(
    "kind", ["field", "land", "normal", "filled", "decaying", "growing", "integers"]
)
@pytest.mark.parametrize("method", METHODS)
def test_each_method_in_sampled_outputs(method, kind, kernel):
    rng = np.random.default_rng(list(f"{method}{kind}{kernel}".encode()))
    shape, axes, ids = laid_ids(method, rng)
    a, name = hard_values(kind, rng, shape), rng.choice(["nansum", "nanmean", "nanstd"])
    is_weighted = rng.random() < 0.4
    weights = rng.random([n if i in axes else 1 for i, n in enumerate(shape)]) * 1e9
    options = {"by": ids, "weights": weights if is_weighted else None}
    result = getattr(efp, name)(a, axes, np.float64, keepdims=True, **options)
    for place in rng.integers(result.shape, size=(3, result.ndim)).tolist():
        index = tuple(slice(None) if i in axes else n for i, n in enumerate(place))
        x, w, own = (np.broadcast_to(y, shape)[index] for y in (a, weights, ids))
        chosen = own == place[axes[0]]
        expected = oracle.reduction(name, x[chosen], weights=w[chosen] if is_weighted else None)
        assert_same_bits(result[tuple(place)], expected)
    # The rounded route and the digits must also agree in every output.
    if name == "nansum":
        from_digits = efp.accumulate(a, axes, keepdims=True, skipna=True, **options).value()
    else:
        moments = efp.moments(a, axes, keepdims=True, skipna=True, **options)
        from_digits = getattr(moments, name.removeprefix("nan"))()
    assert_same_bits(result, from_digits)


@pytest.mark.parametrize("outlier", [1, 1e-40, np.inf])
def test_weights_that_repeat_until_the_mask_changes(outlier, kernel):
    rng = np.random.default_rng(0)
    ids, weights = np.sort(rng.integers(-1, 50, 2500)), rng.random(2500)
    a = np.where(rng.random(2500) < 0.3, NAN, rng.standard_normal((12, 2500)))
    a[[3, 4, 9], [5, 5, 2000]], weights[1500] = NAN, outlier
    for options in ({}, {"weights": weights}):
        steps = [efp.nanmean(step, by=ids, **options) for step in a]
        assert_same_bits(efp.nanmean(a, 1, by=ids, **options), steps)


@pytest.mark.parametrize("threads", [1, 3])
def test_bins_are_emptied_before_they_overflow(threads, kernel):
    """After a start that sets the grid, every value is the largest that it holds."""
    a = np.full(2_200_000, -np.nextafter(8, 0))
    a[:5000] = 1
    expected = oracle.rounded(oracle.exact("sum", [1.0, a[-1]], [5000, a.size - 5000]), float)
    with tuned(kernel, threads=threads):
        assert efp.sum(a, by=[1]).tolist() == [0, expected]


def test_groups_a_hair_from_a_midpoint(kernel):
    rng = np.random.default_rng(0)
    hairs = rng.choice([2.0**-900, 0, -(2.0**-900)], 3000)
    terms = np.stack(
        np.broadcast_arrays(1, 2.0**-53, hairs, 1e200, 2.0**-300, -1e200, -(2.0**-300))
    )
    order = rng.permutation(terms.size)
    sums = efp.bincount(order % 3000, terms.ravel()[order])
    assert_same_bits(sums, 1 + 2.0**-52 * (hairs > 0))


def tasks(lazy):
    return len(lazy.__dask_graph__())


def test_dask_tasks_do_not_grow_with_the_groups():
    field = da.ones((48, 40, 50), chunks=(6, 20, 50))
    ids = np.arange(2000).reshape(40, 50)
    counts = [tasks(efp.mean(field, (1, 2), by=ids % groups)) for groups in (2, 60, 2000)]
    assert max(counts) == counts[0]


def test_lazy_ids():
    ids = da.from_array(np.ma.masked_equal([0, 2, 9, 2], 9), 2)
    assert efp.sum([1, 2, 4, 8], by=ids, groups=3).compute().tolist() == [1, 0, 10]
    assert efp.accumulate([1, 2, 4, 8], by=ids, groups=3).compute().value().tolist() == [1, 0, 10]
    with pytest.raises(ValueError, match="need groups="):
        efp.sum([1, 2, 4, 8], by=ids)
    with pytest.raises(ValueError, match="id 2 is out of range"):
        efp.sum([1, 2, 4, 8], by=ids, groups=2).compute()


def test_a_chunk_keeps_only_the_groups_that_it_met():
    field, days = da.ones((120, 30, 30), chunks=(1, 30, 30)), da.arange(120, chunks=1) * 3
    sizes = []

    def measure(key, value, graph, state, worker):
        if "-chunk-" in key[0] and "efp" in type(value).__module__:
            sizes.append((value.__sizeof__(), len(pickle.dumps(value))))

    mean = efp.mean(field, 0, by=days, groups=366)
    result = mean.compute(
        scheduler="synchronous", optimize_graph=False, callbacks=[(None, None, None, measure, None)]
    )
    assert np.nansum(result) == field.size
    assert 0 < np.max(sizes) < 900 * 8 * 2 * 50  # a sum and a count for some 40 groups


@pytest.mark.parametrize("steps", [1, 3, 7])
@pytest.mark.parametrize("years", [2, 11])
def test_bands_of_groups_are_finished_apart(steps, years, monkeypatch):
    monkeypatch.setattr("efp._run.dask_groups._MANY_OUTPUTS", 0)
    monkeypatch.setattr("efp._run.dask_groups._SMALL_BUNDLE", 0)
    monkeypatch.setattr("efp._run.dask_bundles._MOST_CHUNKS", 8)
    rng = np.random.default_rng(steps)
    days = np.delete(np.arange(years * 12 * steps) % (12 * steps), [3, 9])
    days[[1, -1]] = -1
    a = np.ma.masked_greater(rng.standard_normal((3, len(days), 200)), 1)
    options = {"by": days, "weights": rng.random((len(days), 1)), "groups": 12 * steps + 2}
    lazy = efp.std(da.from_array(a, (2, steps, 150)), 1, **options)
    assert lazy.numblocks[1] > 1
    result, expected = lazy.compute(scheduler="synchronous"), efp.std(a, 1, **options)
    assert_same_bits(result.filled(7), expected.filled(7))


@pytest.mark.parametrize("bins", [4, [3, 5], [-2, 0, 1, 3], [[-2, 0, 3], 4]])
def test_histogram2d_returns_what_numpy_does(bins):
    x, y = np.random.default_rng(0).standard_normal((2, 3000), np.float32)
    for own, wanted in zip(efp.histogram2d(x, y, bins), np.histogram2d(x, y, bins), strict=True):
        assert_same_bits(own, wanted)


@pytest.mark.parametrize("hold", [np.asarray, pd.DataFrame, xr.DataArray, lambda x: x.T.tolist()])
def test_histogramdd_returns_what_numpy_does(hold):
    table = np.random.default_rng(0).standard_normal((500, 3))
    options = {"bins": (2, 3, 4), "range": [None, (-1, 1), None]}
    counts, edges = efp.histogramdd(hold(table), **options)
    wanted = np.histogramdd(table, **options)
    for own, other in zip([counts, *edges], [wanted[0], *wanted[1]], strict=True):
        assert_same_bits(own, other)
    assert efp.histogramdd([0.5, 1.5, 1.7], 2)[0].tolist() == [1, 2]


def test_a_census_matches_labels():
    area = xr.DataArray([[1.0, 2.0, 4.0], [8.0, 16.0, 32.0]], {"y": [0, 1], "x": [0, 1, 2]})
    totals, *_ = efp.histogram2d(area.x[::-1], area.y, [[0, 1, 2], [0, 1, 2]], weights=area)
    assert totals.tolist() == [[1, 8], [6, 48]]


def test_a_census_of_chunks_of_unknown_size():
    x = da.arange(10.0, chunks=4)
    x = x[x > 2]
    assert efp.histogram2d(x, 0.5, [[0, 5, 9], [0, 1]], weights=x)[0].compute().tolist() == [
        [7],
        [35],
    ]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: efp.histogram2d([1, 2], [1, 2, 3]), ValueError, "broadcast"),
        (lambda: efp.histogram2d([1], [1], weights=[1j]), TypeError, "must be real"),
        (lambda: efp.histogram2d([1], [1], "auto"), TypeError, "rule"),
        (lambda: efp.histogram2d([1], [1], 2**21), ValueError, "too large"),
        (lambda: efp.histogram2d([1], [1], [[1, 0], [0, 1]]), ValueError, "monotonic"),
        (lambda: efp.histogram2d([NAN], [1]), ValueError, "not finite"),
        (lambda: efp.histogramdd([[1], [1]], [2, 2, 2]), ValueError, "2 coordinates"),
        (lambda: efp.histogramdd(np.ones((2, 2, 2))), ValueError, "must be a table"),
    ],
)
def test_bad_histograms(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_batch_is_added_to_its_own_groups_alone():
    assert_same_bits(efp.Accumulator(3).add([1.0, 2], by=[0, 0]).value(), [3.0, 0, 0])
    assert_same_bits(efp.Accumulator(3).add([1.0, 2], by=[-1, -1]).value(), [0.0, 0, 0])
    climate = efp.Moments((3, 2)).add([[1.0, 2], [3, 4]], 0, by=[0, 0])
    assert_same_bits(climate.mean(), [[2, 3], [np.nan] * 2, [np.nan] * 2])
    kept = efp.Accumulator((2, 3, 1)).add(np.ones((2, 1, 4)), (1, 2), by=[[1] * 4], keepdims=True)
    assert_same_bits(kept.value()[..., 0], [[0.0, 4, 0]] * 2)
    for totals, options in [(efp.Accumulator(3), {"groups": 1}), (efp.Accumulator(), {})]:
        with pytest.raises(ValueError, match="no axis of 1 groups"):
            totals.add([1.0], by=[0], **options)


def test_groups_that_each_lie_in_one_chunk_are_finished_there(monkeypatch):
    monkeypatch.setattr("efp._run.dask_groups._MANY_OUTPUTS", 0)
    a, years = np.random.default_rng(0).standard_normal((60, 400)), np.arange(60) // 6
    lazy = efp.std(da.from_array(a, (12, -1)), 0, by=years)
    assert lazy.chunks[0] == (2,) * 5
    assert_same_bits(lazy.compute(), efp.std(a, 0, by=years))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2"])
def test_edges_that_overflow_are_refused(dtype):
    x = np.array([-0.9, 0, 0.9], dtype) * np.finfo(dtype).max
    with pytest.raises(ValueError, match="too wide"):
        efp.histogram(x, 1)
    with pytest.raises(ValueError, match="too wide"):
        efp.histogram2d(x, x, 10, [(x[0], x[2])] * 2)
    assert efp.histogram(x, x)[0].tolist() == [1, 2]


def test_edges_that_round_out_of_order_are_refused():
    x = np.float16([-1.61e-6, 1.073e-6, 3.934e-6])
    with pytest.raises(ValueError, match="too narrow"):
        efp.histogram2d(x, x, 100)


@pytest.mark.parametrize("dtype", ["i8", "u1", "f8"])
def test_a_short_group_is_masked(dtype):
    a, options = np.ma.array([7, 1, 2, 9], dtype, mask=[0, 0, 0, 1]), {"by": [0, 1, 1, 1]}
    for values in [a, pd.array(a.tolist(), "Int64")] + [a.data * [1, 1, 1, 0]] * (dtype != "f8"):
        assert efp.nansum(values, min_count=2, **options).tolist() == [None, 3]
        assert efp.nansum(values, min_count=5) is np.ma.masked
        out = np.ma.zeros(2, int)
        assert efp.nansum(values, out=out, min_count=2, **options).tolist() == [None, 3]
        assert_same_bits(efp.nansum(values, out=np.zeros(2), min_count=2, **options), [NAN, 3])
        with pytest.raises(ValueError, match="min_count"):
            efp.nansum(values, out=out.data, min_count=2, **options)
    assert efp.nansum(a, by=[0, 0, 0, 1], min_count=1).tolist() == [10, None]
    with pytest.raises(ValueError, match="min_count"):
        efp.nansum(a, by=[0, 0, 0, 1], min_count=1, out=np.zeros(2, int))


def test_a_short_group_cannot_overflow():
    a, ids = [2**62, 2**62, 2**53, 1, 0], [0, 0, 1, 1, 1]
    assert efp.nansum(a, by=ids, min_count=3).tolist() == [None, 2**53 + 1]


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
@pytest.mark.parametrize("initial", [np.inf, -np.inf])
def test_an_infinite_initial_meets_infinite_products(dtype, initial):
    values = np.array([-np.inf, np.inf, 1, np.nan] * 2, dtype)
    weights, ids = np.arange(1.0, 9), np.arange(8) % 4
    with np.errstate(invalid="ignore"):
        expected = values[:4].real.astype(float) + initial
    for by in (ids, ids.astype("u8")[None]):
        sums = efp.sum(values.reshape(by.shape), weights=weights, by=by, initial=initial)
        assert np.array_equal(sums.real, expected, equal_nan=True)
    assert np.array_equal(
        efp.sum(values.reshape(2, 4), 0, weights=weights.reshape(2, 4), initial=initial).real,
        expected,
        equal_nan=True,
    )
