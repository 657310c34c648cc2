"""No result depends on the caller's floating-point mode. The differential test draws modes too."""

import array
import collections
from fractions import Fraction

import dask
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from modes import MODES, in_mode
from oracle import assert_same_bits
from xarray.groupers import BinGrouper, UniqueGrouper

import efp
import efp.xarray

TINY, ZEROS = np.float32([1e-40, 2e-40]), np.zeros(2)
FIRST, SECOND = TINY.tolist()
TOTAL = 2.999997843319071e-40
MASKED = np.ma.MaskedArray(TINY, [0, 0])
COLUMNS = {"a": TINY, "b": ZEROS}
LABELLED = pd.Series([1, 2], TINY), pd.Series([10, 1], [SECOND, FIRST])
BIG = 2**53 + 2

pytestmark = pytest.mark.parametrize("mode", MODES)


def drift(stock):
    budget = efp.Budget(["mass"])
    budget.measure("mass", 0.0)
    budget.report()
    budget.measure("mass", stock)
    return budget.report()


def updated(value):
    sums = efp.Accumulator(2)
    sums[:] = value
    sums += value
    sums -= value
    return sums


CASES = {
    "list": (lambda: efp.sum([TINY, ZEROS]), TOTAL),
    "scalars": (lambda: efp.sum([*TINY, 0.0]), TOTAL),
    "complex": (lambda: efp.sum([TINY, [0j, 0j]]), complex(TOTAL)),
    "masked item": (lambda: efp.sum((MASKED, [np.ma.masked, 0.0])), TOTAL),
    "other sequence": (lambda: efp.sum(collections.deque([TINY, array.array("d", ZEROS)])), TOTAL),
    "long integer": (lambda: efp.sum([BIG, -2.0]), 2.0**53),
    "pandas": (lambda: efp.sum(pd.DataFrame(COLUMNS)), TOTAL),
    "polars": (lambda: efp.sum(pl.DataFrame(COLUMNS)), TOTAL),
    "arrow": (lambda: efp.sum(pa.table(COLUMNS)), TOTAL),
    "weights": (lambda: efp.sum(np.ones((2, 2)), weights=[TINY, ZEROS]), TOTAL),
    "labels": (lambda: efp.dot(*LABELLED), 21),
    "out": (lambda: efp.sum(TINY, dtype="f4", out=np.zeros(())), TOTAL),
    "masked out": (lambda: efp.sum(TINY, dtype="f4", out=np.ma.zeros(())).data, TOTAL),
    "running out": (lambda: efp.cumsum(TINY, dtype="f4", out=np.zeros(2)), [FIRST, TOTAL]),
    "initial": (lambda: efp.sum(ZEROS, initial=TINY[0]), FIRST),
    "ddof": (lambda: efp.var([0, 1], weights=TINY[0], ddof=TINY[0]), 0.5),
    "edges": (lambda: efp.histogram(TINY, [0.0, TINY[1], 1.0])[0], [1, 1]),
    "operators": (lambda: (updated([TINY[0], 0.0]) - [0.0, TINY[1]]).value(), [FIRST, -SECOND]),
    "equality": (lambda: efp.Accumulator(2) == [TINY[0], 0.0], [False, True]),
    "divisor": (lambda: efp.accumulate(TINY, ()).value(divisor=[TINY[0], 1.0])[0], 1.0),
    "moments": (lambda: efp.Moments().add([TINY, ZEROS]).mean(), TOTAL / 4),
    "budget": (lambda: drift([TINY, ZEROS])["mass"].drift, TOTAL),
    "transport": (lambda: efp.to_transport([1.0, -1.0])[[0, 2, 6, 7, 9]], [0.0, 1, 0, 0, -1]),
    "truncate": (lambda: efp.truncate(np.float16([6e-8])), np.float16([6e-8])),
}


@pytest.mark.parametrize("name", CASES)
def test_values(mode, name):
    call, expected = CASES[name]
    with in_mode(mode):
        result = call()
    assert_same_bits(result, expected)


@pytest.mark.parametrize("shape", [(0, 300), (1, 300), (5, 300)])
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_a_subnormal_initial_is_added_to_zeros(mode, shape, dtype):
    a, ids = np.zeros(shape, dtype), np.arange(shape[0] * 300).reshape(shape)
    for data in (a, da.from_array(a, (2, 200))):
        for options in ({}, {"axis": 0}, {"by": ids, "groups": 2000}):
            with in_mode(mode), dask.config.set(scheduler="synchronous"):
                sums = np.asarray(efp.sum(data, dtype=float, initial=5e-324, **options))
            assert np.all(sums == 5e-324)


def test_a_subnormal_ddof_breaks_a_tie(mode):
    a = np.resize(np.float32([0, 2 * 4097]), 600)  # its variance, 4097**2, is an odd 25-bit number
    with in_mode(mode):
        found = [
            efp.var(a, ddof=5e-324),
            efp.var(a.reshape(-1, 2), 1, ddof=5e-324),
            efp.var(a, by=np.arange(600) // 2, ddof=5e-324),
            efp.moving_var(a, 2, ddof=5e-324),
            efp.moving_var(np.tile(a[:, None], 20), 4, 0, ddof=5e-324),
            efp.covariance(a, a, ddof=5e-324),
            efp.moments(a.reshape(-1, 2), 1).var(5e-324, dtype="f4"),
        ]
    assert [set(np.ravel(x).tolist()) for x in found] == [{4097**2 + 1}] * len(found)


def test_chunks_of_different_dtypes(mode):
    def joined(*rows):
        """They are thin and wide, so that one task reads both."""
        chunks = [dask.delayed(np.full((1, 2048), x)) for x in rows]
        return da.concatenate([da.from_delayed(x, (1, 2048), float) for x in chunks])

    cases = [joined(TINY[0], 0.0), joined(BIG, -2.0), joined(BIG + 1, -2.0)]
    with in_mode(mode), dask.config.set(scheduler="synchronous"):
        sums = [efp.sum(x, 0).compute() for x in cases[:2]]
        with pytest.raises(TypeError, match="one dtype"):
            efp.sum(cases[2], 0).compute()
    assert [set(x.tolist()) for x in sums] == [{FIRST}, {2**53}]


@pytest.mark.parametrize("lazy", [False, True])
def test_labels_of_groups(mode, lazy):
    data = xr.DataArray([1.0, 2, 4, 8], dims="x")
    tiny = [5e-324, 1e-323, 1.0, np.nan]
    for labels, grouper, expected in [
        (tiny, BinGrouper([0, 5e-324, 0.5], labels=["a", "b"]), [1, 2]),
        (tiny, BinGrouper(pd.IntervalIndex.from_breaks([-1, 0, 0.5])), [np.nan, 3]),
        (tiny, UniqueGrouper(labels=[1e-323, 5e-324]), [2, 1]),
        ([2**55 + 1, 2**55 + 7, 2**55 - 1, 0], BinGrouper([1.0, 2.0**55, 2.0**56]), [4, 3]),
    ]:
        labelled = data.assign_coords(k=("x", labels))
        labelled = labelled.chunk(x=(1, 1, 2)) if lazy else labelled
        with in_mode(mode):
            sums = labelled.efp.groupby(k=grouper).sum().compute(scheduler="synchronous")
        assert_same_bits(sums.values, np.array(expected, float))


def test_a_number_of_bins(mode):
    data = xr.DataArray(np.arange(11.0), {"x": np.arange(11) / 10})
    with in_mode(mode):
        sums = data.efp.groupby_bins("x", 10).sum()
    xr.testing.assert_identical(sums, data.groupby_bins("x", 10).sum())


@pytest.mark.parametrize("lazy", [False, True])
def test_subnormal_weights_of_times(mode, lazy):
    times = xr.DataArray(np.array([0, 30], "m8[s]"), {"k": ("x", [0, 0])}, "x")
    weights = xr.DataArray([5e-324, 1e-323], dims="x")
    weights = weights.chunk(1) if lazy else weights
    with in_mode(mode):
        means = [x.mean(weights=weights) for x in (times.efp, times.efp.groupby("k"))]
        means = [x.compute(scheduler="synchronous") for x in means]
    assert all(x.values == np.timedelta64(20, "s") for x in means)


def test_the_unit_of_a_slope(mode):
    line = xr.DataArray([0.0, 1], {"time": np.array([0, 1], "M8[s]")})
    with in_mode(mode):
        slope = line.efp.linear_regression("time", per="0.1s").slope
    assert slope == 0.1


def test_coarsened_coordinates(mode):
    data = xr.DataArray(np.ones(30), {"x": np.float32(np.arange(30) / 7)})
    with in_mode(mode):
        coarse = data.efp.coarsen(x=3).sum()
    xr.testing.assert_identical(coarse, data.coarsen(x=3).sum())


def test_subnormal_coordinates(mode):
    a = xr.DataArray([1, 2], {"x": [5e-324, 1e-323]}).drop_indexes("x")
    series = a.set_xindex("x").to_series()
    with in_mode(mode):
        assert a.efp.sum(weights=a[::-1]) == 5
        for items in ([a, a[::-1]], [series, series.iloc[::-1]]):
            with pytest.raises(ValueError, match="differ in their labels"):
                efp.sum(items, 0)


def test_refusals(mode):
    third, slots, imaginary = Fraction(1, 3), [5e-324] + [0] * 6, complex(0, 5e-324)
    for error, words, call in [
        (TypeError, "cannot hold the integer", lambda: efp.sum([BIG + 1, 0.5])),
        (TypeError, "holds exactly", lambda: efp.var(ZEROS, ddof=third)),
        (TypeError, "complex initial", lambda: efp.sum(ZEROS, initial=imaginary)),
        (efp.TransportError, "integers", lambda: efp.from_transport(slots)),
        (efp.TransportError, "bits below", lambda: efp.to_transport([[TINY[0], 0.0]])),
    ]:
        with in_mode(mode), pytest.raises(error, match=words):
            call()


def test_printing(mode):
    values = [5e-324, 0.1, 1e-310, 1e22 / 3]
    things = [efp.accumulate(values, ()), efp.moments(values, ()), *map(drift, values)]
    with in_mode(mode):
        texts = [(repr(x), x._repr_html_()) for x in things]
    assert texts == [(repr(x), x._repr_html_()) for x in things]
