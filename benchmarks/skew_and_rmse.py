"""Skewness, kurtosis and RMSE beside their peers, all measured in one run.

python benchmarks/skew_and_rmse.py [--budget SECONDS] [PATTERN ...]   # the rows that match any

Dask runs on the calling thread. Its chunks make exact totals, as the ranks of ``comm=`` do.
"""

from functools import partial

from rows import parser_for, report

# isort: split
import dask.array
import dask.array.stats
import numpy as np
import pandas as pd
import scipy.stats

import efp

ROWS = []
CACHED, LARGE, FIELD = (1000, 1000), (1000, 6000), (365, 2000)


def normal(shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def land(shape):
    return np.sin(np.arange(shape[-1]) / 11.9) > 0.6


KINDS = {
    "normal": normal,
    "mean 1e4": lambda shape: 1e4 + normal(shape),
    "mean 6": lambda shape: 6 + normal(shape),
    "land": lambda shape: np.where(land(shape), np.nan, 288 + normal(shape)),
    "clouds": lambda shape: np.where(normal(shape, 1) > 0.8, np.nan, 288 + normal(shape)),
    "rain": lambda shape: np.maximum(normal(shape) - 1, 0) ** 2,
    "fill values": lambda shape: np.where(normal(shape, 1) > 0.8, 1e20, 288 + normal(shape)),
    "constant": lambda shape: np.full(shape, 0.1),
    "symmetric": lambda shape: normal(shape) - normal(shape)[::-1],
    "scores": lambda shape: np.random.default_rng(0).integers(1, 6, shape),
}


def shape_of(name, shape, axis, kind="normal", dtype="f8", **options):
    a = KINDS[kind](shape).astype(dtype)
    calls = {"efp": partial(getattr(efp, name), a, axis, **options)}
    if options.get("skipna"):  # SciPy would loop over the outputs in Python
        calls["pandas"] = partial(getattr(pd.DataFrame(a), name), axis=axis)
    else:
        calls["scipy"] = partial(getattr(scipy.stats, name), a, axis, **options)
    return a.size, calls


def weighted_kurtosis(shape, axis):
    a, weights = 288 + normal(shape), np.abs(normal(shape, 1))

    def by_numpy():
        squares = (a - np.average(a, axis, weights, keepdims=True)) ** 2
        return np.average(squares**2, axis, weights) / np.average(squares, axis, weights) ** 2 - 3

    return a.size, {"efp": partial(efp.kurtosis, a, axis, weights=weights), "numpy": by_numpy}


def grouped(name, n, groups, kind="normal", dtype="f8"):
    a, ids = KINDS[kind](n).astype(dtype), np.random.default_rng(1).integers(groups, size=n)
    own = partial(getattr(efp, name), a, by=ids, bias=False)
    method = "skew" if name == "skew" or not hasattr(pd.Series().groupby([]), "kurt") else "kurt"
    return n, {"efp": own, "pandas": lambda: getattr(pd.Series(a).groupby(ids), method)()}


def monthly(shape):
    a, month = 288 + normal(shape), np.arange(shape[0]) % 12
    return a.size, {
        "efp": partial(efp.skew, a, 0, by=month),
        "scipy": lambda: [scipy.stats.skew(a[i::12]) for i in range(12)],
    }


def computed(function, *arguments):
    return lambda: function(*arguments).compute(scheduler="synchronous")


def chunked(a):
    return dask.array.from_array(a, {0: len(a) // 3 + 1}, name=False)


def lazy_shape(name, shape, axis, kind="normal", dtype="f8"):
    a = chunked(KINDS[kind](shape).astype(dtype))
    peers = {"efp": efp, "dask": dask.array.stats}
    return a.size, {key: computed(getattr(x, name), a, axis) for key, x in peers.items()}


def forecast(shape, kind, dtype):
    truth = KINDS["mean 1e4" if kind in ("close", "equal") else kind](shape)
    return truth.astype(dtype), (truth + (kind != "equal") * normal(shape, 2)).astype(dtype)


def plain_rmse(x, y, axis, mean=np.mean):
    return np.sqrt(mean((x - y) ** 2, axis))


def rmse(shape, axis, kind="normal", dtype="f8", skipna=False):
    x, y = forecast(shape, kind, dtype)
    return x.size, {
        "efp": partial(efp.rmse, x, y, axis, skipna=skipna),
        "numpy": partial(plain_rmse, x, y, axis, np.nanmean if skipna else np.mean),
    }


def weighted_rmse(shape, dtype):
    x, y = forecast(shape, "close", dtype)
    area = np.cos(np.linspace(-1.5, 1.5, shape[1]))[:, None].astype(dtype)
    mean = partial(np.average, weights=np.broadcast_to(area, shape))
    return x.size, {
        "efp": partial(efp.rmse, x, y, (1, 2), weights=area),
        "numpy": partial(plain_rmse, x, y, (1, 2), mean),
    }


def grouped_rmse(n, groups, kind):
    (x, y), ids = forecast(n, kind, "f8"), np.random.default_rng(1).integers(groups, size=n)
    return n, {
        "efp": partial(efp.rmse, x, y, by=ids),
        "pandas": lambda: np.sqrt(pd.Series((x - y) ** 2).groupby(ids).mean()),
    }


def lazy_rmse(shape, axis, kind, dtype):
    x, y = map(chunked, forecast(shape, kind, dtype))
    return x.size, {"efp": computed(efp.rmse, x, y, axis), "dask": computed(plain_rmse, x, y, axis)}


def row(name, target, build, *arguments, **options):
    ROWS.append((name, target, partial(build, *arguments, **options)))


for dtype in ("f8", "f4"):
    for shape, axis in [(CACHED, 0), (CACHED, 1), (CACHED, None), (LARGE, 0), (LARGE, 1)]:
        where = f"{dtype}, axis {axis} of {shape}"
        for name, kind in [("skew", "normal"), ("kurtosis", "normal"), ("kurtosis", "mean 1e4")]:
            row(f"target {name}, {kind}, {where}", 5, shape_of, name, shape, axis, kind, dtype)
        for kind in ("normal", "close", "equal"):
            row(f"target rmse, {kind}, {where}", 1.5, rmse, shape, axis, kind, dtype)
for kind in ("mean 6", "rain", "fill values", "constant", "symmetric"):
    row(f"skew of {kind}, axis 0 of {FIELD}", None, shape_of, "skew", FIELD, 0, kind)
for dtype in ("f8", "f4"):
    for kind in ("land", "clouds"):
        where = f"{dtype} with {kind}, skipping NaN"
        row(f"skew of {where}", None, shape_of, "skew", FIELD, 0, kind, dtype, skipna=True)
        row(f"rmse of {where}", None, rmse, FIELD, 0, kind, dtype, skipna=True)
    row(f"rmse of {dtype} weighted by area", None, weighted_rmse, (20, 180, 240), dtype)
for axis in (0, 1):
    row(f"kurtosis weighted, axis {axis} of {FIELD}", None, weighted_kurtosis, FIELD, axis)
for length in (3, 8, 30):
    for axis, shape in enumerate([(length, 20_000), (20_000, length)]):
        where = f"short axis {axis} of {shape}"
        row(f"skew, {where}", None, shape_of, "skew", shape, axis)
        row(f"kurtosis, {where}", None, shape_of, "kurtosis", shape, axis, bias=length < 4)
        row(f"rmse, {where}", None, rmse, shape, axis)
row("skew of scores, short axis 1 of (20000, 5)", None, shape_of, "skew", (20_000, 5), 1, "scores")
for n in (10, 1000):
    row(f"skew, small input of {n}", None, shape_of, "skew", n, None)
    row(f"rmse, small input of {n}", None, rmse, n, None)
for groups in (100, 50_000):
    where = f"by {groups} groups"
    for name, kind in [("skew", "normal"), ("kurtosis", "normal"), ("kurtosis", "mean 1e4")]:
        row(f"{name}, {kind}, {where}", None, grouped, name, 500_000, groups, kind)
    row(f"skew, f4, {where}", None, grouped, "skew", 500_000, groups, dtype="f4")
    for kind in ("close", "equal"):
        row(f"rmse, {kind}, {where}", None, grouped_rmse, 500_000, groups, kind)
row("skew by month", None, monthly, (360, 2000))
for dtype in ("f8", "f4"):
    for shape in (LARGE, (3_000_000,)):
        where = f"{dtype}, axis 0 of {shape}"
        for name, kind in [("skew", "normal"), ("kurtosis", "mean 1e4")]:
            row(f"Dask {name}, {kind}, {where}", None, lazy_shape, name, shape, 0, kind, dtype)
        row(f"Dask rmse, {where}", None, lazy_rmse, shape, 0, "close", dtype)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.set_defaults(budget=0.05)
    report(ROWS, parser.parse_args())
