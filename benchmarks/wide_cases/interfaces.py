"""xarray, Dask, Numba and pandas. For each, its own method stands for NumPy."""

import functools
from functools import partial

import dask.array
import dask.array.stats
import numba
import numpy as np
import pandas as pd
import scipy.stats
import sparse
import xarray

import efp
import efp.numba
import efp.xarray

from .groups import regridding_matrix
from .scans import draw_taps


def labelled(name, x, axis, rng):
    """The accessor against xarray on NumPy alone, and with all of its faster back ends."""
    name, field = name.split(maxsplit=1)[1], xarray.DataArray(np.ma.filled(x, np.nan))
    dim, length = f"dim_{axis or 0}", x.shape[axis or 0]
    if name == "resample" or "integrate" in name:
        field[dim] = np.datetime64("2000-01-01", "s") + np.arange(length) * 86400
    days = f"{max(2, length // 120)}D"  # at most 120 bins, since xarray alone loops over them
    months = xarray.DataArray(np.arange(length) % 12, dims=dim, name="month")
    years = xarray.DataArray(np.arange(length) * 12 // length, dims=dim, name="year")
    weights = xarray.DataArray(rng.random(length) + 0.1, dims=dim)
    taps = xarray.DataArray(draw_taps(length, rng), dims="window")
    dims, window = None if axis is None else dim, {dim: min(13, length)}
    shared = {
        "groupby": lambda of: of.groupby(months).mean(),
        "anomaly": lambda of: of.groupby(months) - of.groupby(months).mean(),
        "grouped cumsum": lambda of: of.groupby(years).cumsum(),
        "resample": lambda of: of.resample({dim: days}).mean(),
        "coarsen": lambda of: of.coarsen({dim: min(4, length)}, boundary="trim").mean(),
        "rolling": lambda of: of.rolling(window).mean(),
        "weighted": lambda of: of.weighted(weights).mean(dims),
        "cumsum": lambda of: of.cumsum(dim),
        "dot": lambda of: of.dot(weights),
        "integrate": lambda of: of.integrate(dim, "D"),
        "cumulative_integrate": lambda of: of.cumulative_integrate(dim, "D"),
    }.get(name, lambda of: getattr(of, name)(dims))
    own, theirs = {
        "corr": (lambda of: of.corr(weights, dim), lambda of: xarray.corr(of, weights, dim)),
        "trend": (lambda of: of.linear_regression(dim, dim), lambda of: of.polyfit(dim, 1)),
        "skew": (shared, lambda of: of.reduce(partial(scipy.stats.skew, axis=None), dims)),
        "rmse": (
            lambda of: of.rmse(weights, dims),
            lambda of: np.sqrt(((of - weights) ** 2).mean(dims)),
        ),
        "grouped corr": (
            lambda of: of.groupby(years).corr(weights),
            lambda of: (
                xarray.Dataset({"x": of, "y": weights})
                .groupby(years)
                .map(lambda group: xarray.corr(group.x, group.y, dim))
            ),
        ),
        "filter": (
            lambda of: of.rolling({dim: taps.size}).sum(window_weights=taps.values),
            lambda of: of.rolling({dim: taps.size}).construct("window").dot(taps),
        ),
    }.get(name, (shared, shared))

    def by_xarray(is_on):
        with xarray.set_options(use_flox=is_on, use_numbagg=is_on, use_bottleneck=is_on):
            return theirs(field)

    calls = {"efp": partial(own, field.efp), "numpy": partial(by_xarray, False)}
    return calls | ({"back ends": partial(by_xarray, True)} if x.dtype.isnative else {})


def labelled_regridding(name, x, axis, rng):
    """Without efp it is two sparse products and a division. The first axis of a field is time."""
    x = np.ma.filled(x, np.nan)
    field = xarray.DataArray(x[None] if x.ndim == 1 else x)
    grid, matrix = field.dims[1:], regridding_matrix(field.shape[1:], rng)
    stored = sparse.COO.from_scipy_sparse(matrix).reshape((-1, *field.shape[1:]))
    weights = xarray.DataArray(stored, dims=("cell", *grid))

    def product(values):
        return (matrix @ values.reshape(len(values), -1).T).T

    def by_xarray():
        sums, shares = (
            xarray.apply_ufunc(product, terms, input_core_dims=[grid], output_core_dims=[["cell"]])
            for terms in (field.fillna(0), field.notnull())
        )
        return sums / shares

    return {"efp": lambda: field.efp.weighted(weights).mean(grid), "numpy": by_xarray}


@functools.cache
def _compiled(module, name):
    function = getattr(module, name)
    return numba.njit((lambda x, y: function(x, y)) if name == "dot" else lambda x, y: function(x))


def compiled(name, x, axis, rng):
    """Whole arrays under ``@njit``, where NumPy's names stand for Numba's own loops."""
    name, x = name.split()[1], np.ascontiguousarray(np.ma.filled(x, 0), x.dtype.name).ravel()
    y = rng.random(x.size, x.dtype)
    return {m.__name__: partial(_compiled(m, name), x, y) for m in (efp, np)}


def chunked(name, x, axis, rng):
    name, x = name.split()[1], np.ma.filled(x, np.nan)
    if name in ("cumsum", "skew"):  # Dask's own would flatten the array into tiny chunks
        axis = axis or 0
    lazy = dask.array.from_array(
        x, chunks=(max(1, x.shape[0] * 2**22 // x.size), *x.shape[1:]), name=False
    )
    if name == "matmul":
        operand = rng.standard_normal((x.shape[-1], min(16, x.shape[-1])), x.dtype.name)
    else:
        operand = axis
    peer = dask.array.stats if name == "skew" else dask.array
    return {
        label: lambda m=m: getattr(m, name)(lazy, operand).compute(scheduler="synchronous")
        for label, m in (("efp", efp), ("numpy", peer))
    }


def tabular(name, x, axis, rng):
    """Each of up to 20 columns of a table."""
    name, x = name.split()[1], np.ma.filled(x, np.nan)
    width = min(20, x.shape[-1]) if x.ndim > 1 else 1
    columns = x.astype(x.dtype.name).ravel()[: x.size - x.size % width].reshape(width, -1)
    frame = pd.DataFrame(dict(enumerate(columns)))
    return {"efp": partial(getattr(efp, f"nan{name}"), frame, 0), "numpy": getattr(frame, name)}
