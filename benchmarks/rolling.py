"""Moving covariances and correlations beside numbagg, and windows of time beside pandas and polars.

python benchmarks/rolling.py [--budget SECONDS] [PATTERN ...]   # rows that match any

A target is a ratio to the fastest peer.
"""

from functools import partial

from rows import parser_for, report

# isort: split
import numbagg
import numpy as np
import pandas as pd
import polars as pl

import efp

rng = np.random.default_rng(0)
ROWS = []
KINDS = ["rain", "fill values", "land", "gaps", "a mean of 3", "a large mean", "decaying"]


def field(kind, shape, axis, dtype):
    x = rng.standard_normal(shape)
    steps = np.moveaxis(x, axis, -1)
    if kind == "rain":  # with dry spells that are longer than a window
        wet = np.repeat(rng.random(steps.size // 40 + 1) < 0.5, 40)[: steps.size]
        steps *= steps * (wet.reshape(steps.shape) & (rng.random(steps.shape) < 0.5))
    elif kind == "fill values":
        x[rng.random(shape) < 1e-3] = 9.97e36
    elif kind == "land":  # whole lines in runs, or for a lone line gaps in it
        lines = steps if x.ndim == 1 else steps[:, 0]
        land = np.random.default_rng(1).random(lines.size // 23 + 1) < 0.3
        steps[np.repeat(land, 23)[: lines.size]] = np.nan
    elif kind == "gaps":
        x[rng.random(shape) < 0.1] = np.nan
    elif kind == "decaying":
        steps *= np.exp(-np.linspace(0, 700, steps.shape[-1]))
    x += {"a mean of 3": 3, "a large mean": 1e6, "land": 50}.get(kind, 0)
    return x.astype(dtype)


def pair(name, kind, shape, axis, window, dtype):
    x, y = (field(kind, shape, axis, dtype) for _ in "xy")
    options = {"axis": axis, "min_count": min(window, 3)}
    own = partial(getattr(efp, f"moving_{name}"), align="right", skipna=True, **options)
    peer = numbagg.move_cov if name == "covariance" else numbagg.move_corr
    return x.size, {
        "efp": partial(own, x, y, window, **({"ddof": 1} if name == "covariance" else {})),
        "numbagg": partial(peer, x, y, window=window, **options),
    }


def in_time(name, kind, shape, axis, hours, spacing, dtype):
    """The peers hold each line as a column of their own, which suits them best."""
    x, length, window = field(kind, shape, axis, dtype), shape[axis], f"{hours}h"
    gaps = rng.exponential(3600, length) if spacing == "irregular" else np.full(length, 3600)
    times = np.cumsum(gaps.astype(int)).astype("M8[s]").astype("M8[ns]")
    columns = np.ascontiguousarray(np.moveaxis(x, axis, -1).reshape(-1, length)).T
    frame = pd.DataFrame(columns, times, copy=False)
    table = pl.from_numpy(columns).fill_nan(None).with_columns(time=pl.Series(times).set_sorted())
    query = getattr(pl.exclude("time"), f"rolling_{name}_by")("time", window)
    own = partial(getattr(efp, f"moving_{name}"), x, window, axis, times=times, skipna=True)
    return x.size, {
        "efp": partial(own, ddof=1) if name == "std" else own,
        "pandas": lambda: getattr(frame.rolling(window), name)(),
        "polars": lambda: table.select(query),
    }


def add(label, target, build, *arguments, dtypes=("f8",)):
    ROWS.extend((f"{label}, {x}", target, partial(build, *arguments, x)) for x in dtypes)


LINE, DOWN, ALONG = ((1_000_000,), 0), ((2000, 500), 0), ((500, 2000), 1)
for name in ("covariance", "correlation"):
    for (shape, axis), windows in [
        (LINE, (5, 30, 1000, 50_000)),
        (DOWN, (5, 30, 365)),
        (ALONG, (5, 30, 365)),
    ]:
        for window in windows:
            label = f"{name} of {window}, axis {axis} of {shape}"
            dtypes = ("f8", "f4") if window == 30 else ("f8",)
            add(label, 1, pair, name, "plain", shape, axis, window, dtypes=dtypes)
    for kind in KINDS:
        for shape, axis in (LINE, DOWN):
            add(f"{name} of 30, {kind}, {shape}", None, pair, name, kind, shape, axis, 30)
    for size in (100, 10_000):
        add(f"{name} of 30, small, {size}", None, pair, name, "plain", (size,), 0, 30)

LINE, DOWN, ALONG = ((400_000,), 0), ((2000, 200), 0), ((200, 2000), 1)
for name in ("mean", "std"):
    for (shape, axis), windows in [(LINE, (3, 720, 20_000)), (DOWN, (24, 720)), (ALONG, (24, 720))]:
        for hours in windows:
            for spacing in ("irregular", "regular")[: 1 + (hours == 720)]:
                label = f"{name} over {hours}h, {spacing}, axis {axis} of {shape}"
                add(label, 2, in_time, name, "plain", shape, axis, hours, spacing)
    for kind in KINDS:
        for shape, axis in (LINE, DOWN):
            label = f"{name} over 24h, {kind}, {shape}"
            add(label, None, in_time, name, kind, shape, axis, 24, "irregular")
    for size in (100, 10_000):
        label = f"{name} over 24h, small, {size}"
        add(label, None, in_time, name, "plain", (size,), 0, 24, "irregular")

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.set_defaults(budget=0.08)
    report(ROWS, parser.parse_args())
