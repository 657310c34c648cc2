"""What becomes of each of xarray's methods that efp has no exact form of.

A *kind* is ``data`` or ``tree`` for the accessors, or the name of the method that made the object.
Advice has its code in backquotes, where ``{own}`` is xarray's object and ``{efp}`` is efp's.
"""

import difflib
from collections.abc import Collection
from typing import TypeVar

_T = TypeVar("_T")


def _by_name(rows: dict[str, _T]) -> dict[str, _T]:
    return {name: entry for names, entry in rows.items() for name in names.split()}


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


_IN_GROUPS = _words(
    "all any apply assign assign_coords count dims encoded fillna first group1d groupers groups "
    "last map shuffle_to_chunks sizes where"
)
#: These add no floats up, and are xarray's own. So are ``min`` and ``max``, but for ``comm``.
HANDED_OVER = _by_name(
    {
        "data": _words("all any apply argmax argmin count idxmax idxmin map"),
        "tree": _words("all any count map_over_datasets"),
        "groupby groupby_bins": _IN_GROUPS,
        "resample": _IN_GROUPS | _words("asfreq backfill bfill ffill nearest pad"),
        "rolling cumulative": _words(
            "argmax argmin center construct count dim max min min_periods ndim obj rollings "
            "window window_labels"
        ),
        "coarsen": _words("all any boundary construct coord_func count max min obj side windows"),
        "weighted": _words(""),
    }
)

#: These select, label, convert or describe the data, and have no use for ``.efp``.
NOT_STATISTICS = _words(
    """
    T ancestors argsort as_numpy assign assign_attrs assign_coords astype attrs bfill
    broadcast_equals broadcast_like children chunk chunks chunksizes clip close combine_first
    compute conj conjugate convert_calendar coords copy data data_vars dataset depth descendants
    dims drop drop_attrs drop_dims drop_duplicates drop_encoding drop_indexes drop_isel drop_nodes
    drop_sel drop_vars dropna ds dt dtype dtypes dump_to_store encoding equals expand_dims ffill
    fillna filter filter_by_attrs filter_like find_common_ancestor from_dataframe from_dict
    from_iris from_series get get_axis_num get_index groups has_attrs has_data head identical imag
    indexes info is_empty is_hollow is_leaf is_root isel isin isnull isomorphic item items
    iter_lineage keys leaves level lineage load load_async load_store loc match merge name nbytes
    ndim notnull orphan parent parents path persist plot prune query rank real reindex reindex_like
    relative_to rename rename_dims rename_vars reorder_levels reset_coords reset_encoding
    reset_index roll root round same_tree searchsorted sel set_close set_coords set_index set_xindex
    shape shift siblings size sizes sortby squeeze stack str subtree subtree_with_keys swap_dims
    tail thin to_array to_dask_dataframe to_dataarray to_dataframe to_dataset to_dict to_index
    to_iris to_masked_array to_netcdf to_numpy to_pandas to_series to_stacked_array
    to_unstacked_dataset to_zarr transpose unify_chunks unstack update values variable variables
    where width xindexes
    """
)

_INEXACT = "xarray's own, `{own}.{name}(...)`, rounds at each step."
_LINE = "A straight line is `{efp}.linear_regression(x)`, with per= if x holds times."
#: Why each is missing, and what to write. A name alone is for every kind that xarray gives it.
REFUSED = _by_name(
    {
        "prod cumprod": "efp has no exact product of many factors. " + _INEXACT,
        "median quantile": "It sorts the values, and has no long sum to make exact. "
        "Write `{own}.{name}(...)`.",
        "weighted.quantile": "efp has no weighted quantile. " + _INEXACT,
        "reduce": "It would be only as exact as the function that it is given. Call a statistic "
        "by name, as in `{efp}.mean()`, or for another function write `{own}.reduce(...)`.",
        "pipe map_blocks eval": "It runs your own code. Write `{own}.{name}(...)`, and put .efp "
        "in front of the sums in that code.",
        "polyfit curvefit": f"{_LINE} efp fits no other curve. {_INEXACT}",
        "interp interp_like interp_calendar interpolate interpolate_na": "Interpolation adds "
        "weighted values. If you have its weights as a DataArray, which may be sparse, the exact "
        "form is `data.efp.dot(weights, dim)`. " + _INEXACT,
        "diff": "Each difference is one subtraction, so it is already rounded once. "
        "Write `{own}.diff(...)`.",
        "differentiate": "For even steps, the exact centred difference over two steps is "
        "`data.efp.rolling({{dim: 3}}, center=True).sum(window_weights=[-1, 0, 1])`. " + _INEXACT,
        "pad": "Write `{own}.pad(...)`. In place of its inexact mode='mean', pad with NaN and "
        "fill that with `data.efp.mean(dim)`.",
        "rolling_exp": "An exponential mean of the last n values is "
        "`data.efp.rolling({{dim: n}}, min_periods=1)"
        ".mean(window_weights=(1 - alpha) ** np.arange(n)[::-1])`. " + _INEXACT,
    }
)

#: By kind, what to write for a method that only the data, or only its accessor, has.
ON_PARTS = _by_name(
    {
        "tree": "Call it on each node that has the dimensions: "
        "`tree.map_over_datasets(lambda node: node{call} if dim in node.dims else node)`.",
        "groupby groupby_bins resample": "Call it on each group: "
        "`{efp}.map(lambda group: group{call})`.",
        "rolling cumulative coarsen": "Give the windows a dimension, and call it along that: "
        "`{efp}.construct(...){call}`.",
        "weighted": "It takes no weights. Write `data{call}`.",
    }
)

#: What to write for a name that xarray's own object of that kind lacks too.
ELSEWHERE = _by_name(
    {
        "weighted.cumsum weighted.dot": "Write `data.efp.{name}(..., weights=weights)`.",
        "weighted.median": "xarray's own is `{own}.quantile(0.5)`, which rounds at each step.",
        "weighted.groupby weighted.groupby_bins weighted.resample weighted.rolling "
        "weighted.cumulative weighted.coarsen": "Give the weights to the statistic: "
        "`data.efp.{name}(...).mean(weights=weights)`.",
        "weighted": "Give the weights to the statistic: `{efp}.mean(weights=weights)`.",
        "groupby.polyfit groupby_bins.polyfit resample.polyfit weighted.polyfit": _LINE,
        "data.sum_of_weights data.sum_of_squares": "Write `{efp}.weighted(weights).{name}(dim)`.",
        "norm histogram histogram2d histogramdd bincount accumulate moments": "Call the function, "
        "`efp.{name}(data)`, whose result has no labels.",
    }
)

#: For what is handed over, when the window is a duration. xarray has no such windows.
OVER_DURATIONS = (
    "xarray's windows cannot be durations. Give a number of steps, or for a series use pandas: "
    "`data.to_series().rolling(duration)`. A count is "
    "`data.notnull().efp.rolling({{dim: duration}}).sum()`."
)

#: The names that NumPy, pandas and efp's own functions have for the accessor's methods.
_SYNONYMS = _by_name(
    {
        "nansum": "sum",
        "nanmean average": "mean",
        "nanvar": "var",
        "nanstd": "std",
        "nanmin": "min",
        "nanmax": "max",
        "nancumsum": "cumsum",
        "kurt": "kurtosis",
        "covariance": "cov",
        "correlation corrcoef": "corr",
        "trapezoid trapz": "integrate",
        "cumulative_trapezoid": "cumulative_integrate",
        "matmul tensordot einsum vecdot": "dot",
        "linregress trend": "linear_regression",
        "expanding": "cumulative",
        "moving_sum moving_mean moving_var moving_std": "rolling",
    }
)

#: What to do about an argument that a method lacks.
ARGUMENTS = _by_name(
    {
        "axis": "Name the dimension in place of its number.",
        "dim dims": "Windows run along the dimensions that they were made with, integrals take "
        "coord=, and other statistics dim=.",
        "where": "Leave values out with `data.where(condition)`, which makes them NaN.",
        "window_weights": "Only the sum and mean of rolling(...) take it. In other statistics of "
        "windows, give them a dimension with construct(...), and pass weights= along that.",
        "method engine reindex fill_value": "That is an option of flox, which efp does not use.",
        "min_count": "Only sums take it. For another statistic, keep the outputs where count() is "
        "large enough, or give min_periods to rolling(...).",
        "skipna": "cov, corr, linear_regression and sum_of_weights always leave NaN out. Before "
        "an integral, call dropna or fillna.",
        "comm": "Only exact statistics, min and max take it, and not in rolling or coarsen. Across "
        "ranks, a count is `data.notnull().efp.sum(dim, comm=comm)`, and rolling windows are "
        "efp.moving_mean and its kin. For anything else, gather the data on one rank.",
    }
)


def entry(table: dict[str, str], kind: str, name: str) -> str | None:
    return table.get(f"{kind}.{name}", table.get(name))


def nearest(name: str, known: Collection[str]) -> str | None:
    """The method that was probably meant."""
    if _SYNONYMS.get(name) in known:
        return _SYNONYMS[name]
    return next(iter(difflib.get_close_matches(name, known, 1, 0.75)), None)
