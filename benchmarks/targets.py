"""Reductions beside their peers, on the inputs that have speed targets, all measured in one run.

python benchmarks/targets.py [--budget SECONDS] [PATTERN ...]   # the rows that match any pattern

A target is a ratio to the fastest inexact peer. Coming within 10% of a plain read also meets it.
"""

import itertools
import math
import statistics
from functools import cache, partial

from rows import parser_for, report
from timing import exact_peer, plain_read, race

# isort: split
import kinds
import numpy as np

import efp

rng = np.random.default_rng(0)
ROWS = []
MEMORY = 4e7  # elements, which no cache holds
CLIFF, WIDE_CLIFF = 0.25, 0.1  # the second is for data over hundreds of decades


@cache
def pool(kind, dtype):
    draw = rng.standard_normal if kind == "normal" else rng.random
    return draw(int(1.1 * MEMORY), np.dtype(dtype))


def drawn(kind, shape, dtype):
    shape = np.array(shape, int, ndmin=1)
    return pool(kind, dtype)[: shape.prod()].reshape(shape)


normal, uniform = partial(drawn, "normal"), partial(drawn, "uniform")


def row(name, target, build, dtypes=("f8", "f4")):
    """``build(dtype)`` gives the number of elements and the calls, once they are needed."""
    for dtype in dtypes:
        ROWS.append((f"{name}, {np.dtype(dtype)}", target, partial(build, dtype)))


def alike(name, x, *arguments, reads=(), **options):
    calls = {m.__name__: partial(getattr(m, name), x, *arguments, **options) for m in (efp, np)}
    return x.size, calls | ({"read": plain_read(*reads)} if reads else {})


def along(name, shape, axis, dtype):
    x = normal(shape, dtype)
    return alike(name, x, axis, reads=[x] * (name in ("sum", "mean") and x.size > 1e7))


def of_rain(name, shape, axis, dtype):
    return alike(name, kinds.draw("rain", rng, shape, dtype), axis)


def swapped(shape, axis, dtype):
    x = normal(shape, dtype).astype(">" + dtype)
    return alike("sum", x, axis, reads=[x] * (x.size > 1e7))


def decades(n, count, dtype):
    x = normal(n, dtype) * 10.0 ** rng.uniform(-count / 2, count / 2, int(n))
    size, calls = alike("sum", x)
    return size, calls | {"xsum": exact_peer(x), "fsum": partial(math.fsum, x.tolist())}


def weighted_variance(x, w, axis=None):
    w = np.broadcast_to(w, x.shape)
    return np.average((x - np.average(x, axis, w, keepdims=True)) ** 2, axis, w)


def weighted(name, shape, weights_shape, axis, dtype):
    x, w = normal(shape, dtype), uniform(weights_shape, dtype)
    peers = {
        "sum": lambda: (x * w).sum(axis),
        "mean": lambda: np.average(x, axis, np.broadcast_to(w, x.shape)),
        "std": lambda: np.sqrt(weighted_variance(x, w, axis)),
    }
    return x.size, {"efp": partial(getattr(efp, name), x, axis, weights=w), "numpy": peers[name]}


def skipping(name, shape, axis, dtype):
    import bottleneck
    import numbagg

    x = normal(shape, dtype).copy()
    x[uniform(shape, dtype) < 0.3] = np.nan
    options = {"axis": axis} | ({"ddof": 1} if name in ("nanvar", "nanstd") else {})
    calls = {
        m.__name__: partial(getattr(m, name), x, **options) for m in (efp, bottleneck, numbagg)
    }
    calls["numbagg"]()  # compiles it
    seconds = race({peer: calls[peer] for peer in ("bottleneck", "numbagg")}, budget=0.005)
    return x.size, {key: calls[key] for key in ("efp", min(seconds, key=seconds.get))}


def dot(n, dtype):
    return alike("dot", normal(n, dtype), uniform(n, dtype))


def series_with_field(shape, dtype):
    import xarray as xr

    field, series = normal(shape, dtype), uniform(shape[0], dtype)
    labelled = xr.DataArray(series, dims="t"), xr.DataArray(field, dims=("t", "y", "x"))
    return field.size, {
        "efp": partial(efp.vecdot, series[:, None, None], field, axis=0),
        "xr.dot": partial(xr.dot, *labelled, dim="t"),
    }


def kept(name, n, dtype):
    x, w = normal(n, dtype), uniform(n, dtype)
    if name == "moments":
        return x.size, {"efp": partial(efp.moments, x), "numpy": x.var}
    return x.size, {"efp": partial(efp.accumulate, x, weights=w), "numpy": lambda: (x * w).sum()}


def awkward(kind, shape, dtype):
    u = uniform(shape, "f8")
    makers = {
        "decaying": lambda: np.exp(-((27 * u) ** 2)),
        "decaying along rows": lambda: u * np.exp(-(np.linspace(0, 27, shape[-1]) ** 2)),
        "infinities": lambda: np.where(u < 0.3, -np.inf, normal(shape, dtype)),
        "a fill value": lambda: np.where(u < 0.01, kinds.FILL, normal(shape, dtype)),
        "totals above 2**53": lambda: u * 2.0**58,
        "normal": lambda: normal(shape, dtype),
    }
    return makers[kind]().astype(dtype)


def cliff(name, kind, shape, axis, dtype, **options):
    return alike(name, awkward(kind, shape, dtype), axis, **options)


def constant(shape, axis, dtype):
    x, w = np.full(shape, 273.15, dtype), uniform(shape, dtype)
    return x.size, {
        "efp": partial(efp.var, x, axis, weights=w),
        "numpy": partial(weighted_variance, x, w, axis),
    }


for name in ("sum", "mean"):
    row(f"whole {name} from memory", 2, partial(along, name, MEMORY, None))
for n in (10, 1e3, 1e5, 1e6):
    row(f"whole sum of {n:g}", None, partial(along, "sum", n, None))
for n, count in [(1e6, 30), (1e3, 600), (1e6, 600)]:
    row(f"sum of {n:g} over {count} decades", None, partial(decades, n, count), ["f8"])
for where, target, shapes in [
    ("from memory", 1.5, [(14, 1700, 1750), (365, 241, 480), (2900, 75, 190)]),
    ("in cache", 0.9, [(14, 70, 110), (73, 45, 92)]),
]:
    for shape in shapes:
        for axis in range(3):
            row(f"axis {axis} of {shape} {where}", target, partial(along, "sum", shape, axis))
for where, target, shapes in [
    ("in cache", 0.7, [(30, 4000), (120, 6480), (368, 2000)]),
    ("from memory", 0.9, [(30, 1300000)]),
    ("from memory", 1.15, [(300, 130000), (368, 115680), (4000, 10000)]),
]:
    for name, shape in itertools.product(["sum", "mean"], shapes):
        row(f"{name} down {shape} {where}", target, partial(along, name, shape, 0))
for rows in (200, 365, 1024):
    row(f"rain: nanmean down ({rows}, 1500)", 5, partial(of_rain, "nanmean", (rows, 1500), 0))
row("axis 1 of (2e6, 20) from memory", 1.5, partial(along, "sum", (2e6, 20), 1))
for shape, axis in [(3e5, None), (MEMORY, None), ((365, 241, 480), 0)]:
    row(f"byte-swapped, axis {axis} of {shape}", 1.5, partial(swapped, shape, axis))
for name, target in [("sum", 2), ("mean", 3), ("std", 3)]:
    for shape, weights, axis in [
        (150000, 150000, None),
        (2e7, 2e7, None),
        ((60, 241, 480), (241, 480), (1, 2)),
        ((60, 241, 480), (241, 1), (1, 2)),
        ((60, 241, 480), (60, 1, 1), 0),
    ]:
        label = f"weighted {name}, axis {axis} of {shape} by {weights}"
        row(label, target, partial(weighted, name, shape, weights, axis))
for n in (150000, 2e7):
    row(f"std of {n:g}", 3, partial(along, "std", n, None))
for shape, axis in [((12, 90000), 0), ((12, 1500000), 0), ((90000, 12), 1)]:
    row(f"var of 12, axis {axis} of {shape}", 1.2, partial(along, "var", shape, axis))
for name in ("nansum", "nanmean", "nanvar", "nanstd"):
    for shape, axis in [
        (1e4, None),
        (3e6, None),
        ((25, 400), 0),
        ((90, 30000), 0),
        ((9000, 40), 1),
    ]:
        row(f"{name}, axis {axis} of {shape}", 0.5, partial(skipping, name, shape, axis))
row("dot of 130000", 0.9, partial(dot, 130000), ["f8"])
row("dot of 130000", None, partial(dot, 130000), ["f4"])
row("dot from memory", 1, partial(dot, MEMORY))
for shape in [(120, 90, 180), (365, 241, 480)]:
    row(f"vecdot down {shape}", 0.7, partial(series_with_field, shape))
for name in ("products", "moments"):
    for n in (100, 1e6):
        row(f"unrounded {name} of {n:g}", None, partial(kept, name, n))

TWELVE = (12, 100000)
for kind in ("decaying", "decaying along rows"):
    row(f"cliff: var down 12 rows, {kind}", WIDE_CLIFF, partial(cliff, "var", kind, TWELVE, 0))
row("cliff: var of one, ddof=1", CLIFF, partial(cliff, "var", "normal", (1, 1200000), 0, ddof=1))
for kind in ("infinities", "a fill value"):
    for name in ("sum", "mean"):
        for shape, axis in [(TWELVE, None), (TWELVE, 0), ((400, 3000), 0), ((12000, 100), 1)]:
            label = f"cliff: {name} with {kind}, axis {axis} of {shape}"
            row(label, CLIFF, partial(cliff, name, kind, shape, axis))
row(
    "cliff: sum down 12 rows", CLIFF, partial(cliff, "sum", "totals above 2**53", TWELVE, 0), ["i8"]
)
for axis in (None, 0):
    row(f"cliff: weighted var of a constant, axis {axis}", CLIFF, partial(constant, TWELVE, axis))


def main():
    found = report(ROWS, parser_for(__doc__).parse_args())
    if skipping := [ratio for name, ratio in found.items() if name.startswith("nan")]:
        mean = statistics.geometric_mean(skipping)
        print(f"{'nan functions, geometric mean':79}{1.5:7}  {mean:.2f}{'  SHORT' * (mean < 1.5)}")


if __name__ == "__main__":
    main()
