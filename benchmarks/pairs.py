"""Two variables and extremes beside their peers, all measured in one run.

python benchmarks/pairs.py [--budget SECONDS] [PATTERN ...]   # the rows that match any pattern

Dask runs on the calling thread.
"""

from functools import partial

from rows import parser_for, report

# isort: split
import dask
import dask.array
import numpy as np
import xarray as xr

import efp

ROWS = []
MONTH = 2629800.0  # seconds


def sea_temperatures(shape, kind="kelvin", dtype="f4"):
    """Time comes first, and three tenths of the grid are land, in patches."""
    rng = np.random.default_rng(0)
    field = rng.standard_normal(shape, np.dtype(dtype))
    if kind != "anomalies":
        field += 288
    rows, columns = np.ogrid[: shape[1], : shape[2]]
    height = np.sin(rows / 7.3) + np.sin(columns / 11.9)
    field[:, height > np.quantile(height, 0.7)] = np.nan
    if kind == "clouds":
        field[rng.random(shape, np.float32) < 0.2] = np.nan
    return field


def series(length, kind):
    if kind == "times":
        return 1.7e9 + MONTH * np.arange(length)
    return np.random.default_rng(1).standard_normal(length).astype(kind)


def on_map(name, shape, kind, x_kind, chunks=None, time_last=False):
    y = sea_temperatures(shape, kind)
    x = sea_temperatures(shape)[::-1].copy() if x_kind == "field" else series(shape[0], x_kind)
    dims = ("time", "y", "x")
    field = xr.DataArray(y, dims=dims)
    if time_last:
        field = field.transpose("y", "x", "time").copy(data=np.moveaxis(y, 0, -1).copy())
    index = xr.DataArray(x, dims=dims[: x.ndim])
    if chunks:
        field = field.copy(data=dask.array.from_array(field.data, chunks, name=False))
    if name == "linear_regression":
        field = field.assign_coords(time=x)
        peer = partial(field.polyfit, "time", 1)
    else:
        peer = partial(xr.corr if name == "correlation" else xr.cov, field, index, "time")
    own = partial(getattr(efp, name), index, field, field.get_axis_num("time"), skipna=True)
    if not chunks:
        return y.size, {"efp": own, "xarray": peer}
    compute = partial(dask.compute, scheduler="synchronous")
    return y.size, {"efp": lambda: compute(own()), "xarray": lambda: compute(peer())}


def vectors(n, mean, dtype="f8"):
    x, y = np.random.default_rng(0).standard_normal((2, int(n)), np.dtype(dtype))
    x, y = x + mean, 0.3 * x + y + mean
    return x.size, {"efp": partial(efp.correlation, x, y), "numpy": partial(np.corrcoef, x, y)}


def weighted_pattern(shape):
    y = sea_temperatures(shape)
    field = xr.DataArray(y, dims=("time", "y", "x"))
    area = xr.DataArray(np.cos(np.linspace(-1.5, 1.5, shape[1])), dims="y")
    return y.size, {
        "efp": partial(efp.correlation, field, field[0], (1, 2), weights=area, skipna=True),
        "xarray": partial(xr.corr, field, field[0], ("y", "x"), weights=area),
    }


def extreme(name, shape, axis):
    a = np.random.default_rng(0).standard_normal(shape)
    return a.size, {m.__name__: partial(getattr(m, name), a, axis) for m in (efp, np)}


def row(name, target, build, *arguments, **options):
    ROWS.append((name, target, partial(build, *arguments, **options)))


for shape in [
    (480, 120, 180),
    (150, 181, 360),
    (40, 400, 625),
    (12, 720, 1200),
    (300, 128, 256),
    (3650, 50, 55),
]:
    for x_kind in ("f4", "f8"):
        label = f"correlation map of {shape}, {x_kind} index"
        row(label, 8, on_map, "correlation", shape, "kelvin", x_kind)
    row(f"trend map of {shape}", 8, on_map, "linear_regression", shape, "kelvin", "times")
MAP = (365, 150, 190)
for kind in ("anomalies", "clouds"):
    row(f"correlation map of {kind}", 8, on_map, "correlation", MAP, kind, "f8")
    row(f"trend map of {kind}", 8, on_map, "linear_regression", MAP, kind, "times")
row("correlation map of two fields", 8, on_map, "correlation", MAP, "kelvin", "field")
row("correlation map, time last", 8, on_map, "correlation", MAP, "kelvin", "f4", time_last=True)
row("covariance map", None, on_map, "covariance", MAP, "kelvin", "f4")
row("correlation of patterns, weighted", None, weighted_pattern, MAP)
for chunks in [(120, -1, -1), (12, -1, -1), (-1, 50, -1)]:
    for x_kind in ("f4", "f8"):
        label = f"Dask correlation map, chunks {chunks}, {x_kind} index"
        row(label, 4, on_map, "correlation", MAP, "kelvin", x_kind, chunks)
    label = f"Dask trend map, chunks {chunks}"
    row(label, 4, on_map, "linear_regression", MAP, "kelvin", "times", chunks)
for n in (100, 1e4, 5e4, 3e5, 1e7):
    for mean in (0, 1.7e9):
        row(f"correlation of {n:g} float64, mean {mean:g}", 2, vectors, n, mean)
row("correlation of 3e+05 float32, mean 288", None, vectors, 3e5, 288, "f4")
for shape, axis in [((1000,), None), ((3000, 3000), None), ((100, 90000), 0)]:
    for name in ("max", "nanmin"):
        row(f"{name}, axis {axis} of {shape}", None, extreme, name, shape, axis)


if __name__ == "__main__":
    report(ROWS, parser_for(__doc__).parse_args())
