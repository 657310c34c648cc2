"""Sums by group beside their peers, on the inputs that have speed targets.

python benchmarks/groups.py [--budget SECONDS] [PATTERN ...]

A target is a ratio to the fastest peer. Where a plain read is timed, coming within 10% of it also
meets the target. EFP_KERNEL chooses the kernel.
"""

import os
import tracemalloc
from functools import cache, partial

from rows import parser_for, report
from timing import plain_read

# isort: split
import numpy as np

import efp

os.environ.setdefault("POLARS_MAX_THREADS", "1")
rng = np.random.default_rng(0)
ROWS = []
CLIFF, WIDE_CLIFF = 0.25, 0.1  # the second is for data over hundreds of decades
FILL = 9.969209968386869e36  # netCDF's default


def row(name, target, build, *arguments):
    """``build`` gives the number of elements and the calls, once they are needed."""
    ROWS.append((name, target, partial(build, *arguments)))


def places(ny, nx):
    return np.meshgrid(np.linspace(-1.5, 1.5, ny), np.linspace(0, 6.2, nx), indexing="ij")


@cache
def field(steps, ny, nx):
    """Temperatures in degrees Celsius, with NaN on a third of the grid."""
    lat, lon = places(ny, nx)
    x = rng.standard_normal((steps, ny, nx), np.float32)
    x += (30 * np.cos(lat) - 3).astype(np.float32)
    x[:, np.sin(3 * lon + 2 * lat) * np.cos(4 * lat) + 0.2 * np.sin(17 * lon) > 0.22] = np.nan
    return x


def calendar(kind, steps):
    """Ids, and the days that each step lasts."""
    unit = "M" if kind == "months" else "D"
    times = np.datetime64("1991-01", unit) + np.arange(steps + 1)
    days = np.diff(times.astype("M8[D]")).astype(float)
    if kind == "days of the year":
        return (times - times.astype("M8[Y]")).astype(int)[:-1], days
    return times[:-1].astype("M8[M]").astype(int) % 12, days


def regions(count, ny, nx):
    """Each point belongs to the nearest of some random centres."""
    lat, lon = (x.astype(np.float32).ravel() for x in places(ny, nx))
    ids, nearest = np.zeros(ny * nx, int), np.full(ny * nx, np.inf)
    for i, centre in enumerate(rng.choice(ny * nx, count, replace=False)):
        distance = (lat - lat[centre]) ** 2 + (lon - lon[centre]) ** 2
        ids[distance < nearest], nearest = i, np.minimum(distance, nearest)
    return ids.reshape(ny, nx)


def grouped(name, x, axis, ids, weights):
    """flox and numbagg take no weights, so their users sum the products and the weights."""
    groups, is_last = ids.max() + 1, axis != 0

    def by_numbagg(name, x):
        import numbagg

        options = {"axis": axis, "num_labels": groups} | ({"ddof": 0} if name == "nanstd" else {})
        return getattr(numbagg, f"group_{name}")(x, ids, **options)

    def by_flox(name, x, engine):
        import flox

        x = x if is_last else np.moveaxis(x, 0, -1)
        options = {"func": name, "expected_groups": np.arange(groups), "engine": engine}
        return flox.groupby_reduce(x, ids, **options)[0]

    def by_numpy(name, x):
        if not is_last:
            return np.stack([getattr(np, name)(x[ids == i], 0) for i in range(groups)])
        sums = np.stack([np.bincount(ids.ravel(), np.nan_to_num(step).ravel()) for step in x])
        if name == "nansum":
            return sums
        return sums / np.stack([np.bincount(ids[step == step], minlength=groups) for step in x])

    def weighted(peer):
        return peer("nansum", x * weights) / peer("nansum", (x == x) * weights)

    peers = {"numbagg": by_numbagg, "flox": partial(by_flox, engine="flox"), "numpy": by_numpy}
    calls = {"efp": partial(getattr(efp, name), x, axis, weights=weights, by=ids)}
    for label, peer in peers.items():
        calls[label] = partial(peer, name, x) if weights is None else partial(weighted, peer)
    return x.size, calls


def climatology(name, kind, shape, is_weighted):
    x, (ids, days) = field(*shape), calendar(kind, shape[0])
    size, calls = grouped(name, x, 0, ids, days[:, None, None] if is_weighted else None)
    return size, calls | ({"read": plain_read(x)} if name == "nanmean" and not is_weighted else {})


def regional(count, shape, is_weighted):
    area = np.cos(places(*shape[1:])[0]) * 1.2e10 if is_weighted else None
    return grouped("nanmean", field(*shape), (1, 2), regions(count, *shape[1:]), area)


def column(n, groups, dtype):
    import pandas as pd
    import polars as pl

    x, ids = rng.standard_normal(n, dtype), rng.integers(groups, size=n)
    series, keys = pd.Series(x), pd.Categorical.from_codes(ids, np.arange(groups))
    frame = pl.DataFrame({"x": x, "id": ids})
    return n, {
        "efp": partial(efp.nanmean, x, by=ids),
        "pandas": lambda: series.groupby(keys, observed=False).mean(),
        "polars": lambda: frame.group_by("id").agg(pl.col("x").mean()),
    }


def alike(name, *arguments, **options):
    calls = {m.__name__: partial(getattr(m, name), *arguments, **options) for m in (efp, np)}
    return arguments[0].size, calls


def drawn(kind, n):
    u = rng.random(n)
    return {
        "normal": lambda: rng.standard_normal(n),
        "decaying": lambda: np.exp(-((27 * u) ** 2)),
        "rain-like": lambda: np.where(u < 0.5, 0, rng.gamma(0.1, 1e-4, n)),
        "filled": lambda: np.where(u < 0.3, FILL, rng.standard_normal(n)),
    }[kind]()


def bincount(kind, n, groups):
    return alike("bincount", rng.integers(groups, size=n), drawn(kind, n) if kind else None)


def histogram(n, bins, dtype, options):
    x, w = rng.standard_normal(n, dtype), rng.random(n, dtype)
    return alike("histogram", x, bins, (-4, 4), weights=w, **options)


def census(shape, bins):
    t = field(*shape).ravel()
    s, volume = 35 + rng.standard_normal(t.size, np.float32), rng.random(t.size) * 1e12
    return alike("histogram2d", t, s, bins, [(-5, 32), (31, 39)], weights=volume)


def on_dask(kind, shape, steps):
    """``kind`` is that of a calendar, or a number of regions."""
    import dask.array as da
    import flox

    source = da.from_array(field(*shape), (steps, -1, -1), name=False)
    x = source.map_blocks(np.copy)  # each chunk is made when it is needed, as from a file
    if isinstance(kind, int):
        ids, axis, moved = regions(kind, *shape[1:]), (1, 2), x
    else:
        ids, axis, moved = calendar(kind, shape[0])[0], 0, da.moveaxis(x, 0, -1)
    lazy = {
        "efp": lambda: efp.nanmean(x, axis, by=ids),
        "flox": lambda: flox.groupby_reduce(moved, ids, func="nanmean")[0],
    }
    return x.size, {name: OnDask(make) for name, make in lazy.items()}


class OnDask:
    def __init__(self, make):
        self.make = make

    def __call__(self):
        return self.make().compute(scheduler="synchronous")

    def costs(self):
        """Tasks, and the peak of allocated megabytes."""
        result, sizes = self.make(), [0]

        def count_totals(key, value, graph, state, worker):  # which tracemalloc does not see
            held = (x for x in state["cache"].values() if type(x).__module__.startswith("efp"))
            sizes.append(sum(x.__sizeof__() for x in held) + tracemalloc.get_traced_memory()[0])

        tracemalloc.start()
        result.compute(scheduler="synchronous", callbacks=[(None, None, None, count_totals, None)])
        peak = max(*sizes, tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        return f"{len(sizes) - 1} tasks, {peak / 1e6:.0f} MB"


MONTHLY, DAILY = (480, 180, 360), (3653, 73, 144)
for kind, shape in [
    ("months", MONTHLY),
    ("months", (60, 600, 900)),
    ("months of days", DAILY),
    ("days of the year", DAILY),
    ("days of the year", (10957, 45, 80)),
]:
    row(f"mean by {kind}, {shape}", 2.5, climatology, "nanmean", kind, shape, False)
    row(f"std by {kind}, {shape}", 2, climatology, "nanstd", kind, shape, False)
    if kind == "months":
        row(f"weighted mean by {kind}, {shape}", 4, climatology, "nanmean", kind, shape, True)
for shape in [(200, 180, 360), (14, 720, 1440)]:
    for count in (10, 100, 1000):
        row(f"mean of {count} regions, {shape}", 2, regional, count, shape, False)
        row(f"weighted mean of {count} regions, {shape}", 4, regional, count, shape, True)
for dtype in ("f4", "f8"):
    row(f"column of 2e6 {dtype} in 50000 groups", 1, column, 2_000_000, 50_000, dtype)
    for bins in (50, 3000):
        row(f"weighted histogram of {dtype}, {bins} bins", 3, histogram, 3_000_000, bins, dtype, {})
for bins in (60, 400):
    row(f"weighted histogram2d, {bins} bins each", 5, census, (40, 180, 360), bins)
for n in (1_200_000, 10_000_000):
    for groups in (10, 1000, 10_000, 64_800, 1_000_000):
        target = 1.1 if groups <= 10_000 else 0.5
        row(f"bincount of {n:g} in {groups}", target, bincount, "normal", n, groups)
row("bincount without weights, 1000", 1.1, bincount, None, 3_000_000, 1000)
N = 1_200_000
for bins in (10_000, 100_000):
    row(f"cliff: density, {bins} bins", CLIFF, histogram, N, bins, "f8", {"density": True})
for kind in ("decaying", "rain-like", "filled"):
    for groups in (1000, N):
        target = WIDE_CLIFF if kind == "decaying" else CLIFF
        row(f"cliff: bincount, {kind}, {groups}", target, bincount, kind, N, groups)
for kind, shape, steps in [
    ("months", MONTHLY, 12),
    ("months", MONTHLY, 120),
    ("months of days", DAILY, 365),
    ("days of the year", DAILY, 365),
    ("days of the year", (1461, 180, 360), 30),
    ("days of the year", (1461, 180, 360), 1),
    (648, MONTHLY, 12),
]:
    row(f"Dask: mean by {kind}, {shape} in {steps}s", 2, on_dask, kind, shape, steps)


if __name__ == "__main__":
    report(ROWS, parser_for(__doc__).parse_args())
