"""Filters, windows of time, pairs and running sums in groups, beside xarray's and pandas' own.

The differential test compares their bits with the oracle's.
"""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from datasets import assert_like_xarray, chunked, draw_dataset, no_accelerators
from oracle import assert_same_bits

import efp

nan = np.nan


@pytest.mark.parametrize("seed", range(4))
def test_cumsum_in_groups(seed):
    rng = np.random.default_rng(seed)
    data = draw_dataset(rng)
    data = data.assign_coords(basin=data.basin.fillna(0))
    for arrange, dim in [
        (lambda of: of.groupby("time.month"), None),
        (lambda of: of.resample(time="YS"), None),
        (lambda of: of.groupby("time.season"), ["time", "lat"]),
        (lambda of: of.groupby("time.year"), "lat"),
    ]:
        for own in (data, data.sst):
            ours = arrange(own.efp).cumsum(dim)
            with no_accelerators():
                theirs = arrange(own).cumsum(dim).assign_coords(own.coords)  # older ones drop them
            assert_like_xarray(ours, theirs)
        xr.testing.assert_identical(arrange(chunked(rng, own).efp).cumsum(dim).compute(), ours)
    ours = data.depth.efp.groupby("basin").cumsum()
    with no_accelerators():
        theirs = data.depth.groupby("basin").map(lambda x: x.cumsum()).sel(lat=data.lat)
    np.testing.assert_allclose(ours, theirs.transpose(*ours.dims))


def test_cumsum_outside_the_groups():
    labels = xr.DataArray([1, nan, 1, nan, 2], dims="i", name="g")
    counts = xr.DataArray([1, 2**63 - 1, 2, 2**63 - 1, 5], dims="i")
    for data in (counts, counts.chunk(2)):
        assert_same_bits(data.efp.groupby(labels).cumsum().values, [1, nan, 3, nan, 5])
    halves = xr.DataArray(np.ones((2, 2), "f2"), dims=("i", "j")).chunk(1)
    regions = xr.DataArray([[1, nan], [1, 2]], dims=("i", "j"), name="g")
    assert_same_bits(halves.efp.groupby(regions).cumsum().values, np.float16([[1, nan], [2, 1]]))
    nullable = xr.DataArray(pd.array([1, None, 2, 3], "Int64"), {"g": ("i", [0, 1, 0, 1])}, "i")
    assert_same_bits(nullable.efp.groupby("g").cumsum(skipna=False).values, [1, nan, 3, nan])
    series = xr.DataArray(
        np.arange(12).astype("m8[s]"), {"time": xr.date_range("2000", periods=12, freq="MS")}
    )
    assert series.efp.resample(time="QS").cumsum().values[3:6].astype(int).tolist() == [3, 7, 12]
    with pytest.raises(ValueError, match="overlap"):
        series.efp.groupby(time=xr.groupers.SeasonGrouper(["DJFM", "MAMJ"])).cumsum()


@pytest.mark.parametrize("seed", range(3))
def test_pairs_and_shapes_in_groups(seed):
    rng = np.random.default_rng(seed)
    data = draw_dataset(rng)
    field, index = data.sst, data.zonal.isel(lat=0, drop=True)
    for name, arguments in [
        ("cov", (index,)),
        ("corr", (index,)),
        ("rmse", (index,)),
        ("skew", ()),
        ("kurtosis", ()),
    ]:
        ours = getattr(field.efp.groupby("time.season"), name)(*arguments)
        with no_accelerators():
            model = field.groupby("time.season").mean()
        xr.testing.assert_identical(ours.copy(data=model.values), model)
        for season, members in field.groupby("time.season"):
            alone = getattr(members.efp, name)(*arguments, "time")
            assert_same_bits(ours.sel(season=season).values, alone.values)
        of_dataset = getattr(data.efp.groupby("time.season"), name)(*arguments)
        assert_same_bits(of_dataset.sst.transpose(*ours.dims).values, ours.values)
        assert ("depth" in of_dataset) == (not arguments)
    lines = field.efp.resample(time="YS").linear_regression("time", per="365D")
    for year, members in field.resample(time="YS"):
        alone = members.efp.linear_regression("time", per="365D")
        assert_same_bits(lines.slope.sel(time=year).values, alone.slope.values)
    lazy = chunked(rng, data).efp.resample(time="YS").linear_regression("time", per="365D")
    assert_same_bits(lazy.sst_intercept.transpose(*lines.slope.dims).values, lines.intercept.values)
    tree = xr.DataTree(data).efp.skew("time", bias=False)
    expected = efp.skew(field.values, field.get_axis_num("time"), bias=False, skipna=True)
    assert_same_bits(tree.sst.values, expected)


@pytest.mark.parametrize("center", [False, True])
def test_filters(center):
    rng = np.random.default_rng(int(center))
    data, taps = draw_dataset(rng), xr.DataArray([1, 2, 4, 1], dims="window")
    with no_accelerators():
        windows = data.sst.rolling(time=4, center=center).construct("window")
        model = data.rolling(time=4, center=center).mean()
    ours = data.efp.rolling(time=4, center=center).mean(window_weights=taps)
    assert_like_xarray(ours.copy(data=model.data_vars), model)
    assert {k: x.dtype for k, x in ours.items()} == {k: x.dtype for k, x in model.items()} | {
        "icy": float
    }
    expected = windows.efp.mean("window", weights=taps, skipna=False, dtype="f4")
    assert_same_bits(ours.sst.values, expected.values)
    square = xr.DataArray([[1, 2], [3, 4], [5, 6]], dims=["lat", "lon"])
    rolling = data.sst.efp.rolling(lon=2, lat=3, center=center)
    ours = rolling.sum(window_weights=square)
    xr.testing.assert_identical(ours, rolling.sum(window_weights=square.values.T))


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "cov", "corr"])
def test_windows_like_pandas(name):
    rng = np.random.default_rng(0)
    time = pd.Timestamp("2001") + pd.to_timedelta(np.cumsum(rng.integers(1, 40, 40)), "h")
    x, y = (xr.DataArray(v, {"time": time}, name="u") for v in rng.standard_normal((2, 40)))
    x[::7] = nan
    options = {"ddof": 1} if name in ("var", "std") else {}
    for window, least in [("3D", None), (pd.Timedelta("50h"), 3), (5, 3)]:
        others = [y] * (name in ("cov", "corr"))
        theirs = getattr(x.to_series().rolling(window, least), name)(
            *(v.to_series() for v in others)
        )
        ours = getattr(x.efp.rolling(time=window, min_periods=least), name)(*others, **options)
        assert_like_xarray(ours, x.copy(data=theirs.values))
        x2, *others = (v.convert_calendar("noleap") for v in (x, *others))
        rolling = x2.chunk(9).to_dataset().efp.rolling({"time": window}, least)
        assert_same_bits(getattr(rolling, name)(*others, **options).u.values, ours.values)


def test_windows_of_time_that_keep_nan():
    time = xr.date_range("2000", periods=4)
    for values in ([1, nan, 2, 3], pd.array([1, None, 2, 3], "Int64")):
        rolling = xr.DataArray(values, {"time": time}).efp.rolling(time="2D")
        assert_same_bits(rolling.sum(skipna=False).values, [1, nan, nan, 5])
        assert_same_bits(rolling.sum().values, [1.0, 1, 2, 5])


def test_errors_of_rolling():
    data = draw_dataset(np.random.default_rng(0))
    roll, ones = data.sst.efp.rolling, xr.ones_like(data.lat)
    for error, text, call in [
        (ValueError, "the only one", lambda: roll(time="30D", lat=2)),
        (ValueError, "no center", lambda: roll(time="30D", center=True)),
        (TypeError, "coordinate 'lat' of times", lambda: roll(lat="30D")),
        (ValueError, "fixed duration", lambda: roll(time="1MS").sum()),
        (ValueError, "never fall", lambda: data.isel(time=[1, 0]).efp.rolling(time="9D").sum()),
        (ValueError, "no window_weights", lambda: roll(time="9D").sum(window_weights=[1])),
        (ValueError, "ddof=0", lambda: roll(time="9D").cov(data.zonal, weights=ones)),
        (ValueError, "shape", lambda: roll(time=3).sum(window_weights=[1, 2])),
        (ValueError, "finite", lambda: roll(time=2).sum(window_weights=[1, nan])),
        (
            ValueError,
            "not both",
            lambda: roll(time=1, lat=1).sum(weights=ones, window_weights=[[1]]),
        ),
        (ValueError, "need all", lambda: data.efp.rolling(time=1, lat=1).sum(window_weights=[[1]])),
        (ValueError, "window_weights=", lambda: roll(time=3).mean(weights=xr.DataArray([1, 2, 1]))),
    ]:
        with pytest.raises(error, match=text):
            call()
