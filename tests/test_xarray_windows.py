"""coarsen and rolling, beside xarray's own."""

import numpy as np
import pytest
import xarray as xr
from datasets import (
    METHODS,
    assert_like_xarray,
    chunked,
    draw_dataset,
    draw_weights,
    exactly,
    no_accelerators,
    pick,
)
from numpy import nan
from oracle import assert_same_bits


def draw_lengths(rng, data, count):
    dims = rng.choice(list(data.dims), count, replace=False)
    return {str(dim): int(rng.integers(1, min(data.sizes[dim], 5) + 1)) for dim in dims}


def check(rng, data, arrange, name, options):
    def call(of, **more):
        return getattr(arrange(of), name)(**options, **more)

    ours, field = call(data.efp), data.sst
    with no_accelerators():
        assert_like_xarray(call(field.efp), call(field))
        theirs = call(data.drop_vars("icy"))  # it pads bools as objects
        icy = call(data.assign(icy=data.icy.astype(float))).icy
    assert_like_xarray(ours.drop_vars("icy"), theirs)
    xr.testing.assert_allclose(ours.icy.astype(float), icy)
    lazy = call(chunked(rng, data).efp)
    assert lazy.sst.chunks is not None
    xr.testing.assert_identical(lazy.compute(), ours)
    for weights in (None, draw_weights(rng, field)):
        result = call(field.efp, weights=weights, dtype=pick(rng, [None, "f8"]))
        known = {key: value for key, value in options.items() if key != "keep_attrs"}
        assert_same_bits(
            result.values, exactly(arrange, name, field, weights, result.dtype, **known)
        )
        if weights is not None:
            lazy = call(chunked(rng, field).efp, weights=weights, dtype=result.dtype)
            xr.testing.assert_identical(lazy.compute(), result)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("boundary", ["exact", "trim", "pad"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_coarsen(name, boundary, count, request):
    rng = np.random.default_rng(list(request.node.name.encode()))
    data = draw_dataset(rng)
    lengths = draw_lengths(rng, data, count)
    if boundary == "exact":
        data = data.isel({dim: slice(data.sizes[dim] // n * n) for dim, n in lengths.items()})
    if boundary == "pad":  # xarray cannot pad cftime's dates
        data["time"] = xr.date_range("2000", periods=data.sizes["time"])
    side = {dim: pick(rng, ["left", "right"]) for dim in lengths}
    coord_func = pick(rng, ["mean", "min"])
    options = {"keep_attrs": pick(rng, [None, False])}
    check(rng, data, lambda of: of.coarsen(lengths, boundary, side, coord_func), name, options)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(("count", "draw"), [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0)])
def test_rolling(name, count, draw, request):
    rng = np.random.default_rng(list(request.node.name.encode()))
    data = draw_dataset(rng)
    lengths = draw_lengths(rng, data, count)
    center = {dim: pick(rng, [False, True]) for dim in lengths}
    least = pick(rng, [None, 1, 2, 3])
    options = {"keep_attrs": pick(rng, [None, False])}
    if name in ("var", "std"):
        options["ddof"] = pick(rng, [0, 1])
    check(rng, data, lambda of: of.rolling(lengths, least, center), name, options)


def test_bool_windows():
    flags = xr.DataArray([True, False, True, True], dims="t")
    assert_same_bits(flags.efp.rolling(t=2).mean().values, [nan, 0.5, 0.5, 1])
    assert_same_bits(flags.efp.coarsen(t=3, boundary="pad").sum().values, [2.0, 1.0])


def test_large_integers_are_rounded_once():
    counts = xr.DataArray([[2**53 + 1, -(2**53), 5]], dims=("y", "x"))
    assert_same_bits(counts.efp.coarsen(x=2, boundary="pad").sum().values, [[1.0, 5.0]])
    for lengths in ({"x": 2}, {"x": 2, "y": 1}):
        assert_same_bits(counts.efp.rolling(lengths).sum().values, [[nan, 1, 5.0 - 2**53]])


def test_padding_counts_as_missing():
    for values in ([1, 2, 3], [1.0, 2, 3]):
        blocks = xr.DataArray(values, dims="x").efp.coarsen(x=2, boundary="pad", side="right")
        assert_same_bits(blocks.sum(skipna=False).values, [nan, 5])
        assert_same_bits(blocks.sum(min_count=2).values, [nan, 5])
    dates = xr.DataArray(np.array(["2000-01-01", "2000-01-03", "2000-01-09"], "M8[s]"), dims="x")
    means = dates.efp.coarsen(x=2, boundary="pad").mean()
    assert means.dt.day.values.tolist() == [2, 9]


def test_padding_a_cftime_axis():
    time = xr.date_range("2000", periods=5, freq="2D", calendar="360_day")
    series = xr.DataArray(np.arange(5.0), {"time": time})
    for side, days, sums in [("left", [2, 6, 9], [1.0, 5, 4]), ("right", [1, 4, 8], [0.0, 3, 7])]:
        result = series.efp.coarsen(time=2, boundary="pad", side=side).sum()
        assert result.indexes["time"].day.tolist() == days
        assert_same_bits(result.values, sums)


def test_a_window_longer_than_the_data():
    series = xr.DataArray([1.0, 2, 6], dims="t")
    assert_same_bits(series.efp.rolling(t=9, min_periods=2).mean().values, [nan, 1.5, 3])
    assert_same_bits(series.efp.coarsen(t=9, boundary="pad").mean().values, [3.0])
    assert series.efp.coarsen(t=9, boundary="trim").mean().shape == (0,)


def test_a_missing_complex_number_has_two_missing_parts():
    sums = xr.DataArray([1j], dims="t").efp.rolling(t=1, min_periods=2).sum()
    assert_same_bits(sums.values, [complex(nan, nan)])
    blocks = xr.DataArray([1], dims="t").efp.coarsen(t=2, boundary="pad")
    for sums in (
        xr.DataArray([1j], dims="t").efp.coarsen(t=2, boundary="pad").sum(skipna=False),
        blocks.sum(weights=xr.DataArray([1j], dims="t"), skipna=False),
    ):
        assert_same_bits(sums.values, [complex(nan, nan)])


def test_empty_results():
    field = xr.DataArray(np.ones((2, 6, 3)), dims=("y", "t", "x"))
    assert field.chunk(2).efp.coarsen(t=7, boundary="trim").mean().values.shape == (2, 0, 3)
    assert field[:, :0].efp.rolling(t=2, y=2).sum().shape == (2, 0, 3)


def test_errors_name_the_cause():
    series = xr.DataArray([1.0, 2, 6], dims="t")
    for error, text, call in [
        (ValueError, "do not fill", lambda: series.efp.coarsen(t=2)),
        (TypeError, "boundary", lambda: series.efp.coarsen(t=2, boundary="wrap")),
        (ValueError, "side", lambda: series.efp.coarsen(t=3, side="up")),
        (ValueError, "not found", lambda: series.efp.coarsen(x=2)),
        (KeyError, "not found", lambda: series.efp.rolling(x=2)),
        (ValueError, "> 0", lambda: series.efp.rolling(t=0)),
        (TypeError, "window", lambda: series.efp.rolling(t=1.5)),
        (ValueError, "min_periods", lambda: series.efp.rolling(t=2, min_periods=0)),
        (TypeError, "min_periods", lambda: series.efp.rolling(t=2).sum(min_count=1)),
        (TypeError, "comm", lambda: series.efp.rolling(t=2).sum(comm=None)),
    ]:
        with pytest.raises(error, match=text):
            call()


@pytest.mark.parametrize("name", METHODS)
def test_a_filter_is_refused(name):
    time = xr.date_range("2000", periods=6)
    series = xr.DataArray([[1.0, 2, 7, 3, 0, 5]], {"lat": [0], "time": time}, name="u")
    taps = xr.DataArray([1, 2, 1], dims="window")
    for data in (series, series.chunk(2), series.to_dataset()):
        for arranged, weights in [
            (data.efp.rolling(time=3), taps),
            (data.efp.rolling(time=3), taps * np.cos(series.lat)),
            (data.efp.rolling(time=3, lat=1), taps),
            (data.efp.coarsen(time=3), taps),
            (data.efp.resample(time="3D"), taps),
        ]:
            with pytest.raises(ValueError, match=r"construct\(...\).*efp.mean\(\['window'\]"):
                getattr(arranged, name)(weights=weights)


def test_the_remedy_for_a_filter():
    series, taps = xr.DataArray([1, 2, 7, 3], dims="time"), xr.DataArray([1, 2, 1], dims="window")
    for data in (series, series.chunk(3)):
        windows = data.rolling(time=3).construct("window")
        means = windows.efp.mean(["window"], weights=taps, skipna=False)
        assert_same_bits(means.values, [nan, nan, 3, 4.75])
        blocks = data[:3].coarsen(time=3).construct(time=("block", "window"))
        assert_same_bits(blocks.efp.mean(["window"], weights=taps).values, [3.0])
