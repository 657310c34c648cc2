"""The rows of wide.py: each seed draws a function, its data, and the calls of efp and its peers.

A family of rows takes the name, the data, an axis and a generator. It returns the calls by name.
"""

import re

import kinds
import numpy as np

from . import groups, interfaces, matrices, reductions, scans

# The functions whose results for large integers do not overflow.
TAKES_INTEGERS = re.compile("mean|average|var|std|norm|min|max|corr|regression|moments|skew|kurt")
LAYOUTS = {
    "C": lambda x: x,
    "Fortran": lambda x: x.T.copy().T,
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder()),
    "reversed": lambda x: x[..., ::-1],
    "with a halo": lambda x: x.take(np.arange(-1, x.shape[-1] + 1), -1, mode="wrap")[..., 1:-1],
}
FAMILIES = [
    (reductions.reduction, "sum, sum, sum, mean, var, std, nansum, nanmean, nanvar, nanstd"),
    (reductions.product, "weighted sum, average, dot, vecdot, norm, weighted std, weighted cumsum"),
    (reductions.kept, "accumulate, moments"),
    (reductions.paired, "covariance, correlation, linear_regression"),
    (reductions.higher_moment, "skew, kurtosis"),
    (reductions.error, "rmse"),
    (reductions.extreme, "min, max, nanmin, nanmax"),
    (groups.grouped, "bincount, histogram"),
    (groups.joint, "histogram2d, histogramdd"),
    (groups.by_ids, "nansum by, nanmean by, nanstd by"),
    (groups.by_column, "skew by, kurtosis by"),
    (groups.mesh, "mesh sum"),
    (groups.regridded, "sparse sum, sparse nanmean, sparse nanstd, sparse matmul"),
    (scans.cumulative, "cumsum, nancumsum"),
    (scans.grouped_cumulative, "cumsum by"),
    (scans.moving, "moving_sum, moving_mean, moving_var, moving_std"),
    (scans.moving_pair, "moving_covariance, moving_correlation"),
    (scans.time_windows, "moving_mean in time, moving_std in time"),
    (scans.filtered, "moving_sum filter, moving_mean filter"),
    (scans.integral, "trapezoid, cumulative_trapezoid"),
    (matrices.matrix_product, "matmul, matmul stacked, tensordot"),
    (matrices.covariance_matrix, "cov, corrcoef, corrcoef skipna"),
    (matrices.contraction, "einsum"),
    (interfaces.labelled, "xarray mean, xarray std, xarray skew, xarray weighted, xarray dot"),
    (interfaces.labelled, "xarray groupby, xarray anomaly, xarray resample, xarray coarsen"),
    (interfaces.labelled, "xarray corr, xarray trend, xarray rmse, xarray grouped corr"),
    (interfaces.labelled, "xarray cumsum, xarray grouped cumsum, xarray rolling, xarray filter"),
    (interfaces.labelled, "xarray integrate, xarray cumulative_integrate"),
    (interfaces.labelled_regridding, "xarray sparse mean"),
    (interfaces.compiled, "numba sum, numba dot"),
    (interfaces.chunked, "dask sum, dask nanmean, dask cumsum, dask skew, dask matmul"),
    (interfaces.tabular, "pandas mean, pandas std"),
]
FUNCTIONS = [(family, name) for family, names in FAMILIES for name in names.split(", ")]


def draw_shape(rng, size):
    lengths = size ** rng.dirichlet(np.full(rng.integers(1, 4), 2.0))
    return tuple(max(2, round(n)) for n in lengths)


def function_of(seed):
    return FUNCTIONS[seed % len(FUNCTIONS)][1]


def draw_row(seed, options):
    """The row's description, its kind of data, the data and the calls."""
    rng = np.random.default_rng(seed)
    family, name = FUNCTIONS[seed % len(FUNCTIONS)]
    shape = draw_shape(rng, 10 ** rng.uniform(*np.log10([options.smallest, options.largest])))
    choices = [k for k in kinds.KINDS if k != kinds.INTEGERS or TAKES_INTEGERS.search(name)]
    dtype, kind = rng.choice(["float32", "float64"]), rng.choice(choices)
    layout = rng.choice(["C"] * 4 + list(LAYOUTS))
    axis = None if len(shape) == 1 or rng.random() < 0.25 else int(rng.integers(len(shape)))
    x = LAYOUTS[layout](kinds.draw(kind, rng, shape, dtype))
    text = f"{seed:7} {name:28}{x.dtype.name:8}{shape!s:20}axis {axis!s:5}{layout:12}{kind:18}"
    return text, kind, x, family(name, x, axis, rng)
