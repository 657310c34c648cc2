"""Filters, integrals and grouped running sums beside SciPy, NumPy and pandas, in one run.

python benchmarks/filters.py [--budget SECONDS] [PATTERN ...]   # the rows that match any pattern

SciPy's filters are given symmetric weights, which they take at twice the speed of others.
"""

from functools import cache, partial

from rows import parser_for, report

# isort: split
import numpy as np
import pandas as pd
from scipy import integrate, ndimage

import efp

ROWS = []
FIELD, LINE = (1000, 1000), (1_000_000,)
PLACES = {"first axis": (FIELD, 0), "last axis": (FIELD, 1), "one line": (LINE, 0)}
KINDS = ["rain", "fill values", "NaN on land", "decay"]


@cache
def data(shape, kind="normal", dtype="f8", axis=0):
    """``axis`` is that of time."""
    rng = np.random.default_rng(0)
    values = rng.standard_normal(shape)
    series = np.moveaxis(values, axis, 0)
    if kind == "rain":
        values = rng.gamma(0.4, size=shape) * (rng.random(shape) < 0.15)
    elif kind == "fill values":
        values[rng.random(shape) < 0.02] = 9.969209968386869e36
    elif kind == "NaN on land":
        series[:, np.sin(np.arange(series.shape[1]) / 23) > 0.6] = np.nan
    elif kind == "decay":
        series[:] = np.exp(-np.outer(np.arange(len(series)), np.linspace(0, 2, series.shape[1])))
    return values.astype(dtype)


def lanczos(count):
    places = np.arange(count) - count // 2
    return np.sinc(places / 5) * np.sinc(places / (count // 2 + 1))


def filtered(name, weights, shape, axis, kind="normal", dtype="f8", **options):
    a, weights = data(shape, kind, dtype, axis), np.array(weights)
    function = getattr(efp, f"moving_{name}")
    return a.size, {
        "efp": partial(function, a, len(weights), axis, window_weights=weights, **options),
        "scipy": partial(ndimage.correlate1d, a, weights, axis),
    }


FILTERS = {
    "1-2-1": ([1.0, 2, 1], 2),
    "3 weights": ([0.23, 0.54, 0.23], 2),
    "31 weights": (lanczos(31), 5),
}
for label, (taps, target) in FILTERS.items():
    for name in ("sum", "mean"):
        for dtype in ("f8", "f4"):
            for place in ("first axis", "last axis"):
                build = partial(filtered, name, taps, *PLACES[place], dtype=dtype)
                ROWS.append((f"filter, {name}, {label}, {np.dtype(dtype)}, {place}", target, build))
    for kind in KINDS:
        build = partial(filtered, "mean", taps, FIELD, 0, kind)
        ROWS.append((f"filter, mean, {label}, {kind}", None, build))
    build = partial(filtered, "mean", taps, FIELD, 1, align="center", min_count=1)
    ROWS.append((f"filter, mean, {label}, centred with short ends", None, build))
    ROWS.append(
        (f"filter, mean, {label}, one line", None, partial(filtered, "mean", taps, LINE, 0))
    )
ROWS.append(
    ("filter, mean, 1-2-1, 100 values", None, partial(filtered, "mean", [1, 2, 1], (100,), 0))
)


def integrated(name, spacing, shape, axis, kind="normal", dtype="f8"):
    y, rng = data(shape, kind, dtype, axis), np.random.default_rng(1)
    options = {"dx": 0.1}
    if spacing == "x from zero":  # the first few steps need a second part
        options = {"x": (np.linspace(0, 1, shape[axis]) ** 1.5).astype(dtype)}
    elif spacing != "dx":
        own = shape if spacing == "x of every point" else shape[axis]
        options = {"x": np.cumsum(rng.random(own), axis * (own is shape)).astype(dtype)}
    peer = np.trapezoid if name == "trapezoid" else integrate.cumulative_trapezoid
    return y.size, {
        "efp": partial(getattr(efp, name), y, axis=axis, **options),
        "numpy" if name == "trapezoid" else "scipy": partial(peer, y, axis=axis, **options),
    }


for place, (shape, axis) in PLACES.items():
    for spacing in ["dx", "x", "x from zero", "x of every point"][: 2 + len(shape)]:
        build = partial(integrated, "trapezoid", spacing, shape, axis)
        ROWS.append((f"trapezoid, {spacing}, {place}", 3, build))
    for spacing in ("dx", "x"):
        build = partial(integrated, "cumulative_trapezoid", spacing, shape, axis)
        ROWS.append((f"cumulative_trapezoid, {spacing}, {place}", None, build))
for kind in KINDS:
    ROWS.append(
        (f"trapezoid, x, {kind}", None, partial(integrated, "trapezoid", "x", FIELD, 0, kind))
    )
ROWS += [
    ("trapezoid, x, float32", None, partial(integrated, "trapezoid", "x", FIELD, 0, dtype="f4")),
    ("trapezoid, x, 40 levels", None, partial(integrated, "trapezoid", "x", (40, 25_000), 0)),
    (
        "trapezoid, x from zero, 40 levels",
        None,
        partial(integrated, "trapezoid", "x from zero", (40, 25_000), 0),
    ),
    ("trapezoid, dx, 100 values", None, partial(integrated, "trapezoid", "dx", (100,), 0)),
    ("trapezoid, x, 100 values", None, partial(integrated, "trapezoid", "x", (100,), 0)),
]

IDS = {
    "runs of 365": lambda n: np.arange(n) // 365,
    "runs of 4": lambda n: np.arange(n) // 4,
    "12 interleaved": lambda n: np.arange(n) % 12,
    "12 shuffled": lambda n: np.random.default_rng(1).integers(12, size=n),
    "a tenth as many shuffled": lambda n: np.random.default_rng(1).integers(n // 10, size=n),
}


def cumulated(label, shape, axis, kind="normal"):
    a, ids = data(shape, kind, "f8", axis), IDS[label](shape[axis])
    table = (pd.DataFrame if a.ndim > 1 else pd.Series)(np.moveaxis(a, axis, 0), copy=False)
    return a.size, {
        "efp": partial(efp.nancumsum, a, axis, by=ids),
        "pandas": lambda: table.groupby(ids).cumsum(),
    }


def ungrouped(shape, axis):
    """The most that a grouped sum could reach, since it runs on the same loops."""
    size, calls = cumulated("12 interleaved", shape, axis)
    return size, calls | {"efp": partial(efp.nancumsum, data(shape, "normal", "f8", axis), axis)}


for place, (shape, axis) in PLACES.items():
    ROWS.append(
        (f"cumsum, no groups beside pandas' 12, {place}", None, partial(ungrouped, shape, axis))
    )
for label in IDS:
    for place, (shape, axis) in PLACES.items():
        ROWS.append((f"cumsum, {label}, {place}", 2, partial(cumulated, label, shape, axis)))
for kind in KINDS:
    build = partial(cumulated, "12 interleaved", FIELD, 0, kind)
    ROWS.append((f"cumsum, 12 interleaved, {kind}", None, build))
ROWS.append(
    ("cumsum, 12 interleaved, 100 values", None, partial(cumulated, "12 interleaved", (100,), 0))
)

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.set_defaults(budget=0.1)
    report(ROWS, parser.parse_args())
