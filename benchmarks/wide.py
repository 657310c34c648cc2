"""Every public function on seeded random sizes, shapes, layouts and kinds of data.

Prints each row's speed as a ratio to NumPy (or to the interface's own method) and to the fastest
peer in the same run, worst first. Collectives and ``comm=`` are in collectives.py.

python benchmarks/wide.py [--rows 400] [--largest 1e8] [--field FILE.npy] [--plot FILE.png]
"""

import argparse
import math
import statistics
from functools import partial
from typing import NamedTuple

from timing import exact_peer, plain_read, race

# isort: split
import bottleneck
import dask.array
import numbagg
import numpy as np
import xarray

import efp
import efp.xarray
from efp import _core


def _replace(x, places, value):
    x[places] = value
    return x


def _cancelling(rng, x):
    half = x.size // 2
    x[half : 2 * half] = -x[:half]
    return _replace(x, -1, 1e-12)


DATA = {
    "normal": lambda rng, x: x,
    "positive": lambda rng, x: 288 + 10 * x,
    "mostly zeros": lambda rng, x: _replace(x, x < 1.6, 0),
    "constant": lambda rng, x: np.full_like(x, 1.9),
    "sorted": lambda rng, x: np.sort(x),
    "growing": lambda rng, x: x * np.geomspace(1e-8, 1e8, x.size, dtype=x.dtype),
    "fill under a mask": lambda rng, x: np.ma.masked_equal(
        _replace(x, np.arange(x.size) % 97 < 30, 1e20), x.dtype.type(1e20)
    ),
    "outlier": lambda rng, x: _replace(x, x.size // 3, 1e15),
    "decaying": lambda rng, x: (
        x * np.geomspace(1, np.finfo(x.dtype).smallest_subnormal, x.size).astype(x.dtype)
    ),
    "rare NaN": lambda rng, x: _replace(
        x, rng.integers(x.size, size=1 + x.size // 100_000), np.nan
    ),
    "cancelling": _cancelling,
}
LAYOUTS = {
    "C": lambda x: x,
    "Fortran": lambda x: x.T.copy().T,
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder()),
    "reversed": lambda x: x[..., ::-1],
    "with a halo": lambda x: x.take(np.arange(-1, x.shape[-1] + 1), -1, mode="wrap")[..., 1:-1],
}


def reduction(name, x, axis, rng):
    x = np.ma.filled(x, np.nan) if name.startswith("nan") else x
    calls = {
        "efp": partial(getattr(efp, name), x, axis),
        "numpy": partial(getattr(np, name), x, axis),
    }
    if name.startswith("nan") and type(x) is np.ndarray and x.dtype.isnative:
        ddof = {"ddof": 0} if name[3:] in ("var", "std") else {}
        calls["bottleneck"] = partial(getattr(bottleneck, name), x, axis=axis)
        calls["numbagg"] = partial(getattr(numbagg, name), x, axis=axis, **ddof)
    if name == "sum" and type(x) is np.ndarray:
        calls["read"] = plain_read(x)
        if x.dtype == np.float64 and x.flags.c_contiguous and (axis is None or x.ndim == 1):
            calls["xsum"] = exact_peer(x.reshape(-1))
    return calls


def cumulative(name, x, axis, rng):
    return {m.__name__: partial(getattr(m, name), x, axis) for m in (efp, np)}


def kept(name, x, axis, rng):
    peer = np.sum if name == "accumulate" else np.var
    return {"efp": partial(getattr(efp, name), x, axis), "numpy": partial(peer, x, axis)}


def product(name, x, axis, rng):
    w = np.empty_like(np.ma.getdata(x))
    w[...] = rng.random(x.shape, np.float32)
    w += 0.1
    if name == "dot":
        x, w = x.ravel(), w.ravel()
    along = -1 if axis is None else axis
    pairs = {
        "weighted sum": (lambda: efp.sum(x, axis, weights=w), lambda: (x * w).sum(axis)),
        "average": (lambda: efp.average(x, axis, w), lambda: np.average(x, axis, w)),
        "dot": (lambda: efp.dot(x, w), lambda: (np.ma if np.ma.isMA(x) else np).dot(x, w)),
        "vecdot": (lambda: efp.vecdot(x, w, axis=along), lambda: np.vecdot(x, w, axis=along)),
        "weighted cumsum": (lambda: efp.cumsum(x, axis, weights=w), lambda: np.cumsum(x * w, axis)),
        "norm": (lambda: efp.norm(x, axis=axis), lambda: np.linalg.norm(x, axis=axis)),
    }
    if np.ma.isMA(x):  # NumPy's own functions would ignore the mask
        pairs["vecdot"] = (pairs["vecdot"][0], lambda: (x * w).sum(along))
        pairs["norm"] = (pairs["norm"][0], lambda: np.sqrt((x * x).sum(axis)))
    return dict(zip(("efp", "numpy"), pairs[name], strict=True))


def grouped(name, x, axis, rng):
    x = x.ravel()
    if name == "histogram":
        return {m.__name__: partial(m.histogram, x, 100, (-3, 300), weights=x) for m in (efp, np)}
    ids = rng.integers(min(x.size, int(rng.choice([10, 1000]))), size=x.size)
    return {
        "efp": partial(efp.bincount, ids, x),
        "numpy": lambda: np.bincount(ids, np.ma.filled(x, 0)),
    }


def paired(name, x, axis, rng):
    """Against a series along the axis, or a second field. NumPy takes the two-pass formula."""
    shape = [n if axis in (None, i) else 1 for i, n in enumerate(x.shape)]
    other = rng.standard_normal(shape, np.float32)

    def formula():
        means = [v.mean(axis, keepdims=True) for v in (other, x)]
        a, b = other - means[0], x - means[1]
        joint = (a * b).mean(axis)
        if name == "covariance":
            return joint
        if name == "correlation":
            return joint / np.sqrt((a * a).mean(axis) * (b * b).mean(axis))
        slope = joint / (a * a).mean(axis)
        return slope, means[1].squeeze(axis) - slope * means[0].squeeze(axis)

    return {"efp": partial(getattr(efp, name), other, x, axis), "numpy": formula}


def extreme(name, x, axis, rng):
    x = np.ma.filled(x, np.nan) if name.startswith("nan") else x
    return {m.__name__: partial(getattr(m, name), x, axis) for m in (efp, np)}


def by_ids(name, x, axis, rng):
    """Ids along one axis, in runs or shuffled, against a loop over the groups."""
    if name == "histogram2d":
        x = np.ma.filled(x, np.nan).ravel()
        bins = 30, [(-3, 300), (-3, 3)]
        return {m.__name__: partial(m.histogram2d, x, x[::-1], *bins, weights=x) for m in (efp, np)}
    name, x, axis = name.split()[0], np.ma.filled(x, np.nan), axis or 0
    groups = min(12, x.shape[axis])
    ids = rng.permutation(x.shape[axis]) % groups
    ids = np.sort(ids) if rng.random() < 0.5 else ids
    calls = {
        "efp": partial(getattr(efp, name), x, axis, by=ids),
        "numpy": lambda: [
            getattr(np, name)(x.compress(ids == i, axis), axis) for i in range(groups)
        ],
    }
    if x.dtype.isnative:
        options = {"axis": axis, "num_labels": groups} | ({"ddof": 0} if name == "nanstd" else {})
        calls["numbagg"] = partial(getattr(numbagg, f"group_{name}"), x, ids, **options)
    return calls


def moving(name, x, axis, rng):
    axis = -1 if axis is None else axis
    window = min(100, (x.shape[axis] + 1) // 2)

    def sums_of(values):
        sums = np.moveaxis(np.cumsum(values, axis), axis, 0)
        return sums[window:] - sums[:-window]

    def differences():
        if name in ("moving_sum", "moving_mean"):
            return sums_of(x) / window if name == "moving_mean" else sums_of(x)
        variances = sums_of(x * x) / window - (sums_of(x) / window) ** 2
        return np.sqrt(variances) if name == "moving_std" else variances

    calls = {"efp": partial(getattr(efp, name), x, window, axis), "numpy": differences}
    if type(x) is np.ndarray and x.dtype.isnative:
        calls["bottleneck"] = partial(
            getattr(bottleneck, name.replace("moving", "move")), x, window, axis=axis
        )
    return calls


def through(name, x, axis, rng):
    interface, name = name.split()
    x = np.ma.filled(x, np.nan)
    if interface == "xarray":
        field, dim = xarray.DataArray(x), None if axis is None else f"dim_{axis}"
        return {
            "efp": partial(getattr(field.efp, name), dim),
            "numpy": partial(getattr(field, name), dim),
        }
    lazy = dask.array.from_array(
        x, chunks=(max(1, x.shape[0] * 2**22 // x.size), *x.shape[1:]), name=False
    )
    return {
        label: lambda m=m: getattr(m, name)(lazy, axis).compute(scheduler="synchronous")
        for label, m in (("efp", efp), ("numpy", dask.array))
    }


FUNCTIONS = [
    *[(reduction, name) for name in ("sum", "sum", "sum", "mean", "var", "std")],
    *[(reduction, name) for name in ("nansum", "nanmean", "nanvar", "nanstd")],
    *[(product, name) for name in ("weighted sum", "average", "dot", "vecdot", "norm")],
    (product, "weighted cumsum"),
    *[(cumulative, name) for name in ("cumsum", "nancumsum")],
    *[(kept, name) for name in ("accumulate", "moments")],
    *[(grouped, name) for name in ("bincount", "histogram")],
    *[(paired, name) for name in ("covariance", "correlation", "linear_regression")],
    *[(extreme, name) for name in ("max", "nanmin")],
    *[(by_ids, name) for name in ("nansum by", "nanmean by", "nanstd by", "histogram2d")],
    *[(moving, name) for name in ("moving_sum", "moving_mean", "moving_var", "moving_std")],
    *[(through, name) for name in ("xarray mean", "xarray std", "dask sum", "dask nanmean")],
    (through, "dask cumsum"),
]


class Row(NamedTuple):
    to_fastest: float
    to_numpy: float
    function: str
    size: int
    text: str
    ratios: dict


def draw_shape(rng, size):
    lengths = size ** rng.dirichlet(np.full(rng.integers(1, 4), 2.0))
    return tuple(max(2, round(n)) for n in lengths)


def measure(seed, largest):
    rng = np.random.default_rng(seed)
    family, name = FUNCTIONS[seed % len(FUNCTIONS)]
    shape = draw_shape(rng, 10 ** rng.uniform(1, math.log10(largest)))
    dtype, kind = rng.choice(["float32", "float64"]), rng.choice(list(DATA))
    layout = rng.choice(["C"] * 4 + list(LAYOUTS))
    axis = None if len(shape) == 1 or rng.random() < 0.25 else int(rng.integers(len(shape)))
    x = LAYOUTS[layout](
        DATA[kind](rng, rng.standard_normal(math.prod(shape), dtype)).reshape(shape)
    )
    seconds = race(family(name, x, axis, rng), budget=0.04)
    own = seconds.pop("efp")
    ratios = {peer: time / own for peer, time in seconds.items()}
    fastest = min(ratio for peer, ratio in ratios.items() if peer not in ("read", "xsum"))
    text = f"{seed:4} {name:18}{dtype:8}{shape!s:20}axis {axis!s:5}{layout:12}{kind:18}"
    text += f"{own / x.size * 1e9:9.2f} ns"
    return Row(fastest, ratios["numpy"], name, x.size, text, ratios)


def summarize(rows):
    print(f"\nkernel {_core.kernel()}, geometric means (and the worst row)")
    print(f"{'function':18}{'rows':>5}{'to NumPy':>18}{'to the fastest':>18}")
    for name in [*dict.fromkeys(name for _, name in FUNCTIONS), "all"]:
        chosen = [row for row in rows if name in (row.function, "all")]
        columns = [[row.to_numpy for row in chosen], [row.to_fastest for row in chosen]]
        cells = (f"{statistics.geometric_mean(c):11.2f} ({min(c):.2f})" for c in columns if c)
        print(f"{name:18}{len(chosen):5}{''.join(cells)}")
    print(f"rows below 0.7 of NumPy: {sum(row.to_numpy < 0.7 for row in rows)}")
    sums = [row for row in rows if "read" in row.ratios]
    met = sum(row.to_numpy >= 2 or row.ratios["read"] >= 1 / 1.1 for row in sums)
    print(f"sums at twice NumPy or within 10% of a plain read: {met} of {len(sums)}")
    print(f"worst sum beside xsum: {min(row.ratios.get('xsum', math.inf) for row in rows):.2f}")


def plot(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    labels = {
        reduction: "sums, means, variances",
        product: "products and norms",
        cumulative: "cumsum",
    }
    labels |= {
        kept: "accumulate, moments",
        grouped: "bincount, histogram",
        by_ids: "groups",
        paired: "two variables",
        extreme: "extremes",
        moving: "moving windows",
        through: "xarray, Dask",
    }
    for family, label in labels.items():
        chosen = [row for row in rows if (family, row.function) in FUNCTIONS]
        axes.scatter(
            [row.size for row in chosen], [row.to_numpy for row in chosen], 12, label=label
        )
    axes.axhline(1, color="black", linewidth=0.8)
    axes.axhline(2, color="black", linewidth=0.8, linestyle=":")
    axes.set(xscale="log", yscale="log", xlabel="elements", ylabel="times faster than NumPy")
    axes.yaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=15 * len(FUNCTIONS))
    parser.add_argument("--seed", type=int, default=0, help="of the first row")
    parser.add_argument("--largest", type=float, default=1e8)
    parser.add_argument("--field", help="a .npy file of real data, which is tiled to size")
    parser.add_argument("--plot")
    options = parser.parse_args()
    if options.field:
        field = np.load(options.field).ravel()
        DATA["real field"] = lambda rng, x: np.resize(field.astype(x.dtype), x.size)
    seeds = range(options.seed, options.seed + options.rows)
    rows = sorted(measure(seed, options.largest) for seed in seeds)
    for row in rows:
        print(row.text, *(f" {peer} {ratio:.2f}" for peer, ratio in row.ratios.items()))
    summarize(rows)
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
