"""cov, corr and linear_regression, beside xarray's own and against fractions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from datasets import (
    assert_like_xarray,
    chunked,
    draw_dataset,
    draw_weights,
    no_accelerators,
    pick,
)
from oracle import assert_same_bits

import efp


def moments(x, y, weights):
    """The count, the means, and the weighted means of the anomalies' products xx and xy."""
    rows = [
        tuple(map(Fraction, row)) for row in zip(x, y, weights, strict=True) if row[1] == row[1]
    ]
    total = sum(w for _, _, w in rows)
    mean_x, mean_y = (sum(row[i] * row[2] for row in rows) / total for i in (0, 1))
    xx = sum(w * (a - mean_x) ** 2 for a, _, w in rows) / total
    xy = sum(w * (a - mean_x) * (b - mean_y) for a, b, w in rows) / total
    return len(rows), mean_x, mean_y, xx, xy


@pytest.mark.parametrize("seed", range(12))
def test_cov_and_corr(seed):
    rng = np.random.default_rng(seed)
    data = draw_dataset(rng)
    field, other = pick(
        rng, [(data.sst, data.zonal), (data.zonal, data.sst), (data.sst, data["count"])]
    )
    dim = pick(rng, ["time", None, ["time", "lat"]])
    weights = pick(rng, [None, draw_weights(rng, data.zonal)])
    for name, options in [("cov", {"ddof": pick(rng, [0, 1, 2])}), ("corr", {})]:
        ours = getattr(field.efp, name)(other, dim, weights=weights, **options)
        with no_accelerators():
            theirs = getattr(xr, name)(field, other, dim, weights=weights, **options)
        assert set(ours.coords) == set(theirs.coords)
        bare = (x.reset_coords(drop=True) for x in (ours, theirs))
        xr.testing.assert_allclose(*bare, rtol=1e-3, atol=1e-3)
        assert ours.dtype == theirs.dtype or other.dtype.kind == "i"
        lazy = getattr(chunked(rng, field).efp, name)(other, dim, weights=weights, **options)
        assert lazy.chunks is not None
        xr.testing.assert_identical(lazy.compute(), ours)
        of_dataset = getattr(data.efp, name)(other, dim, weights=weights, **options)
        assert_like_xarray(
            of_dataset[field.name], ours.assign_coords(of_dataset[field.name].coords)
        )
    x, y = (v.transpose(*data.sst.dims).values for v in xr.broadcast(field, other))
    assert_same_bits(field.efp.corr(other).values, efp.correlation(x, y, skipna=True))


@pytest.mark.parametrize("outputs", [1, 40])
@pytest.mark.parametrize("ddof", [0, 1, 2.5])
def test_a_weighted_covariance_counts_its_pairs(ddof, outputs):
    rng = np.random.default_rng(outputs)
    x, weights = (xr.DataArray(rng.random(30), dims="t") for _ in range(2))
    y = xr.DataArray(rng.normal(288, 1, (30, outputs)), dims=("t", "cell"))
    y = y.where(y < 289)
    expected = []
    for column in y.values.T:
        n, *_, xy = moments(x.values, column, weights.values)
        expected.append(float(xy * n / (n - Fraction(ddof))))
    assert_same_bits(y.efp.cov(x, "t", ddof, weights).values, expected)
    assert y[:2].efp.cov(x[:2], "t", 2, weights[:2]).isnull().all()


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("calendar", ["standard", "360_day", "uneven", "centuries"])
def test_a_trend_is_rounded_once(calendar, lazy):
    rng = np.random.default_rng(1)
    if calendar == "uneven":  # past 2**53 steps
        time = np.datetime64("1990", "ns") + np.sort(rng.integers(10**18, size=25)).view("m8[ns]")
    elif calendar == "centuries":  # more nanoseconds than fit an int64
        time = xr.date_range("1700", periods=25, freq="20YS", unit="ns").values
    else:
        time = xr.date_range("1990", periods=25, freq="MS", calendar=calendar).values
    time = rng.permutation(time)
    if time.dtype == object:
        ticks = [(t - min(time)) // pd.Timedelta("1us") * 1000 for t in time]
    else:
        ticks = [
            int(t) - int(time.min().astype("M8[ns]")) for t in time.astype("M8[ns]").view("i8")
        ]
    decades = [Fraction(tick, 36525 * 8640 * 10**9) for tick in ticks]
    field = xr.DataArray(rng.normal(288, 1, (25, 20)), {"time": time}, ("time", "cell"), "sst")
    field = field.where(field < 289)
    held = field.chunk(time=7, cell=9) if lazy else field
    line = held.efp.linear_regression("time", per="3652.5D")
    assert (line.slope.chunks is not None) == lazy
    fits = [moments(decades, column, [1] * 25) for column in field.values.T]
    assert_same_bits(line.slope.values, [float(xy / xx) for *_, xx, xy in fits])
    intercepts = [float(y - x * xy / xx) for _, x, y, xx, xy in fits]
    assert_same_bits(line.intercept.values, intercepts)


def test_a_regression_on_numbers_and_durations():
    data = draw_dataset(np.random.default_rng(2))
    line = data.efp.linear_regression("lat")
    assert list(line) == [
        f"{x}_{y}" for x in ("sst", "zonal", "depth") for y in ("slope", "intercept")
    ]
    fit = data.zonal.dropna("time").polyfit("lat", 1).polyfit_coefficients
    ours = line.sel(time=fit.time)
    np.testing.assert_allclose([ours.zonal_slope, ours.zonal_intercept], fit, rtol=1e-9)
    lead = xr.DataArray(np.array([1, 2, "NaT", 4], "m8[D]").astype("m8[s]"), dims="t")
    line = xr.DataArray([3, 5, 0, 9], dims="t").efp.linear_regression(lead, per="12h", dtype="f4")
    assert_same_bits(line.to_dataarray().values, np.float32([1, 1]))


def test_times_with_a_zone():
    time = pd.date_range("2000-03-25 12:00", periods=2, tz="Europe/Oslo")  # 23 hours apart
    series = xr.DataArray([0.0, 46.0], {"time": time})
    assert series.efp.linear_regression("time", per="1h").slope.item() == 2


def test_errors_name_the_cause():
    data = draw_dataset(np.random.default_rng(3))
    for error, text, call in [
        (ValueError, "per=", lambda: data.efp.linear_regression("time")),
        (ValueError, "positive", lambda: data.efp.linear_regression("time", per=10)),
        (ValueError, "positive", lambda: data.efp.linear_regression("time", per="-1D")),
        (ValueError, "positive", lambda: data.efp.linear_regression("time", per="365")),
        (ValueError, "3652.5D", lambda: data.efp.linear_regression("time", per="10Y")),
        (ValueError, "for times", lambda: data.efp.linear_regression("lat", per="1D")),
        (ValueError, "DataArray", lambda: data.sst.efp.corr(data.sst.values)),
        (ValueError, "lat", lambda: data.sst.efp.cov(data.zonal.isel(lat=[0]))),
        (TypeError, "real", lambda: data.sst.efp.cov(data.zonal * 1j)),
    ]:
        with pytest.raises(error, match=text):
            call()
