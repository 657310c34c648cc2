"""Every exact call of the accessor, and xarray's own way to the same result.

The field is float32 on a one-degree grid, with land as NaN.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import timing  # noqa: F401

# isort: split
import numpy as np
import pandas as pd
import sparse
import xarray as xr

import efp.xarray  # noqa: F401

LAT = np.linspace(-89.5, 89.5, 180)
LON = np.arange(0.5, 360)
SPACE = ("lat", "lon")
AREA = xr.DataArray(np.cos(np.deg2rad(LAT))[:, None] + 0 * LON, {"lat": LAT, "lon": LON})
REGIONS = ((AREA.lat + 90) // 20 * 100 + AREA.lon // 30).rename("region")
TAPS = xr.DataArray([1.0, 4, 6, 4, 1], dims="window")
PATTERNS = xr.DataArray(
    np.random.default_rng(0).standard_normal((16, *AREA.shape), "f4"), AREA.coords, ("mode", *SPACE)
)
BACKENDS = {
    name: {f"use_{x}": x in name for x in ("flox", "numbagg", "bottleneck")}
    for name in ("none", "flox", "flox, numbagg", "bottleneck")
}


def temperatures(steps, seed=0):
    """About a third of the cells are on land."""
    values = np.random.default_rng(seed).random((steps, len(LAT), len(LON)), "f4")
    is_land = np.sin(np.deg2rad(3 * LON)) * np.cos(np.deg2rad(2 * LAT))[:, None] > 0.25
    values *= np.where(is_land, np.nan, 30).astype("f4")
    values += np.float32(273)
    return values


def labelled(values, start="1901", freq="MS"):
    time = xr.date_range(start, periods=len(values), freq=freq)
    return xr.DataArray(values, {"time": time, "lat": LAT, "lon": LON}, name="temp")


def overlaps(rows, columns):
    """Sparse weights from the one-degree grid to a coarser one."""
    factors = []
    for new, old in [(rows, len(LAT)), (columns, len(LON))]:
        edges, cells = np.linspace(0, old, new + 1)[:, None], np.arange(old)
        shares = np.minimum(edges[1:], cells + 1) - np.maximum(edges[:-1], cells)
        factors.append((*np.nonzero(shares > 0), shares[shares > 0]))
    (y, lat, heights), (x, lon, widths) = factors
    places = np.broadcast_arrays(y[:, None], x, lat[:, None], lon)
    areas = np.outer(heights * np.cos(np.deg2rad(LAT[lat])), widths)
    stored = sparse.COO(np.reshape(places, (4, -1)), areas.ravel(), (rows, columns, *AREA.shape))
    return xr.DataArray(stored, AREA.coords, ("y", "x", *SPACE))


OVERLAPS = overlaps(72, 144)


class Case(NamedTuple):
    """Both ways take what ``arrange`` makes of the field, which is not timed."""

    efp: Callable
    xarray: Callable
    arrange: Callable = lambda x: (x,)


def alike(call, *arrange):
    """``call`` takes the field or its accessor."""
    return Case(lambda x, *others: call(x.efp, *others), call, *arrange)


def halves(x):
    """Two variables, which are the field's first years and as many later ones."""
    later = len(x) // 730 * 365 or len(x) // 2
    return x[:later], x[later : 2 * later].assign_coords(time=x.time[:later])


def as_dataset(x):
    return (xr.Dataset(dict(zip(("temp", "salt"), halves(x), strict=True))),)


def hourly(x):
    return (x.assign_coords(time=xr.date_range("1901", periods=len(x), freq="h")),)


def with_series(x):
    return x, x.time.copy(data=np.random.default_rng(1).standard_normal(len(x), "f4")).rename(None)


def with_days(x):
    return x, x.time.dt.days_in_month


def by_season(x, days):
    sums, weights = ((y * days).groupby("time.season").sum() for y in (x, x.notnull()))
    return sums / weights


def skewness(x):
    anomaly = x - x.mean("time")
    square = anomaly * anomaly
    return (square * anomaly).mean("time") / square.mean("time") ** 1.5


def trend(x):
    """``polyfit`` takes each line on its own if there is a NaN, which is far slower."""
    years = (x.time - x.time[0]) / np.timedelta64(365, "D")
    anomaly = years - years.mean()
    slope = x.dot(anomaly / anomaly.dot(anomaly))
    return xr.Dataset({"slope": slope, "intercept": x.mean("time") - slope * years.mean()})


def regridded(x):
    """Two sparse products and a division, for each block of steps."""

    def of_block(block):
        sums, weights = (
            sparse.tensordot(y, OVERLAPS.data, ((1, 2), (2, 3)), return_type=np.ndarray)
            for y in (np.nan_to_num(block), np.isfinite(block).astype(block.dtype))
        )
        with np.errstate(invalid="ignore"):
            return sums / weights

    options = {"dask": "parallelized", "output_dtypes": [float]}
    options["dask_gufunc_kwargs"] = {"output_sizes": {dim: OVERLAPS.sizes[dim] for dim in "yx"}}
    return xr.apply_ufunc(
        of_block, x, input_core_dims=[SPACE], output_core_dims=[("y", "x")], **options
    )


def _rolled_by_pandas(index, block):
    table = pd.DataFrame(block.reshape(len(block), -1), index)
    return table.rolling("365D").mean().to_numpy(block.dtype).reshape(block.shape)


def yearly_windows(x):
    """xarray has no windows of time, so its users go through pandas."""
    of_block = functools.partial(_rolled_by_pandas, x.indexes["time"])
    if x.chunks is None:
        return x.copy(data=of_block(x.data))
    means = x.chunk(time=-1).data.map_blocks(of_block, meta=x.data._meta)
    return x.copy(data=means.rechunk(x.chunks))


def _reduction(name, dim):
    return alike(lambda of: getattr(of, name)(dim))


def _weighted(name):
    return alike(lambda of: getattr(of.weighted(AREA), name)(SPACE))


#: These also suit a series.
ALONG_TIME = {
    **{f"{name} over time": _reduction(name, "time") for name in ("sum", "mean", "var", "std")},
    "skew": Case(lambda x: x.efp.skew("time"), skewness),
    "weighted mean over time": alike(lambda of, days: of.weighted(days).mean("time"), with_days),
    "climatology": alike(lambda of: of.groupby("time.month").mean()),
    "climatology of std": alike(lambda of: of.groupby("time.month").std()),
    "weighted seasons": Case(
        lambda x, days: x.efp.groupby("time.season").mean(weights=days), by_season, with_days
    ),
    "anomalies": alike(lambda of: of.groupby("time.month") - of.groupby("time.month").mean()),
    "resample": alike(lambda of: of.resample(time="YS").mean()),
    "coarsen time": alike(lambda of: of.coarsen(time=5, boundary="trim").mean()),
    "rolling mean": alike(lambda of: of.rolling(time=13, center=True, min_periods=6).mean()),
    "rolling std": alike(lambda of: of.rolling(time=13, center=True, min_periods=6).std()),
    "filter": Case(
        lambda x: x.efp.rolling(time=5, center=True).mean(window_weights=TAPS),
        lambda x: x.rolling(time=5, center=True).construct("window").dot(TAPS / 16),
    ),
    # pandas takes each column on its own, which is slow for a whole grid.
    "windows of time": Case(
        lambda x: x.efp.rolling(time="365D").mean(),
        yearly_windows,
        lambda x: (x.isel(lat=slice(8), missing_dims="ignore"),),
    ),
    "cumsum": alike(lambda of: of.cumsum("time")),
    "grouped cumsum": alike(lambda of: of.groupby("time.year").cumsum()),
    "cov": Case(lambda x, y: x.efp.cov(y, "time"), lambda x, y: xr.cov(x, y, "time"), halves),
    "corr with a series": Case(
        lambda x, y: x.efp.corr(y, "time"), lambda x, y: xr.corr(x, y, "time"), with_series
    ),
    "linear_regression": Case(lambda x: x.efp.linear_regression("time", per="365D"), trend),
    "rmse": Case(
        lambda x, y: x.efp.rmse(y, "time"),
        lambda x, y: np.sqrt(((x - y) ** 2).mean("time")),
        halves,
    ),
    "dot over time": alike(lambda of, series: of.dot(series), with_series),
    "integrate": alike(lambda of: of.integrate("time", "D")),
    "integrate hours in days": alike(lambda of: of.integrate("time", "D"), hourly),
    "cumulative_integrate": alike(lambda of: of.cumulative_integrate("time", "D")),
    "cumulative hours in days": alike(lambda of: of.cumulative_integrate("time", "D"), hourly),
    "Dataset mean": alike(lambda of: of.mean("time"), as_dataset),
}
CASES = {
    **ALONG_TIME,
    **{f"{name} over space": _reduction(name, SPACE) for name in ("sum", "mean", "std")},
    **{f"{name} of all": _reduction(name, None) for name in ("sum", "mean", "var")},
    **{f"area-weighted {name}": _weighted(name) for name in ("sum", "mean", "std")},
    "zonal mean": _reduction("mean", "lon"),
    "regions": alike(lambda of: of.groupby(REGIONS).mean()),
    "bins": alike(lambda of: of.groupby_bins("lat", np.arange(-90, 91, 15)).mean(SPACE)),
    "coarsen space": alike(lambda of: of.coarsen(lat=3, lon=4).mean()),
    "dot with patterns": Case(
        lambda x: x.efp.dot(PATTERNS, SPACE),
        lambda x: xr.dot(x, PATTERNS, dim=SPACE, optimize=True),
        lambda x: (x.fillna(0),),
    ),
    "integrate over space": alike(lambda of: of.integrate(SPACE)),
    "sparse mean": Case(lambda x: x.efp.weighted(OVERLAPS).mean(SPACE), regridded),
}
