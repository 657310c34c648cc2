"""Moving windows and running sums beside their peers, on the inputs that have speed targets.

python benchmarks/windows.py [--budget SECONDS] [--numbagg] [PATTERN ...]   # rows that match any

A target is a ratio to the fastest peer. numbagg is optional, since it takes a minute to compile.
"""

from functools import partial

from rows import parser_for, report

# isort: split
import bottleneck
import dask.array as da
import numpy as np

import efp

rng = np.random.default_rng(0)
ROWS = []
PEERS = {"bottleneck": bottleneck}
CLIFF, WIDE_CLIFF = 0.25, 0.1  # the second is for data over hundreds of decades


def row(name, target, build, dtypes=("f8", "f4")):
    ROWS.extend((f"{name}, {dtype}", target, partial(build, dtype)) for dtype in dtypes)


def field(kind, shape, dtype, axis=0):
    """Temperatures. Land is whole lines of NaN in runs, or for a lone line gaps in it."""
    x = rng.standard_normal(shape, dtype if dtype[0] == "f" else "f8")
    if kind == "large integers":
        return (x * 2**44).astype(dtype) + 2**41
    if kind == "logarithms":
        return np.log(np.maximum(x + 1, 0))
    if kind == "decaying":
        return np.exp(-((27 * rng.random(shape)) ** 2)).astype(dtype)
    if kind != "anomalies":
        x = 288 + 5 * x
    if kind == "ice":
        x[np.arange(x.size).reshape(shape) // (x.size // 20) % 2 == 0] = 271.35
    if kind == "land":
        lines = x if x.ndim == 1 else np.moveaxis(x, axis, -1)[..., 0]
        land = np.repeat(rng.random(lines.size // 23 + 1) < 0.3, 23)[: lines.size]
        np.moveaxis(x, axis, -1)[land.reshape(lines.shape)] = np.nan
    if kind in ("one inf", "one huge value"):
        x.flat[x.size // 100] = np.inf if kind == "one inf" else 9.97e36
    return x


def rolling(name, kind, shape, axis, window, dtype):
    x = field(kind, shape, dtype, axis)
    options = {"axis": axis, "min_count": 1}
    own = partial(getattr(efp, f"moving_{name}"), align="right", skipna=True)
    calls = {"efp": partial(own, x, window, **options)}
    for label, module in PEERS.items():
        calls[label] = partial(getattr(module, f"move_{name}"), x, window=window, **options)
    return x.size, calls


def differences(kind, shape, axis, window, dtype):
    x = field(kind, shape, dtype, axis)

    def with_numpy():
        sums = np.moveaxis(np.cumsum(x, axis), axis, 0)
        return (sums[window:] - sums[:-window]) / window

    return x.size, {"efp": partial(efp.moving_mean, x, window, axis), "numpy": with_numpy}


def running(kind, shape, axis, dtype):
    x = field(kind, shape, dtype)
    return x.size, {m.__name__: partial(m.cumsum, x, axis) for m in (efp, np)}


def weighted(shape, weights_shape, axis, dtype):
    x, w = field("anomalies", shape, dtype), rng.random(weights_shape, dtype)
    own = partial(efp.cumsum, x, axis, weights=w)
    return x.size, {"efp": own, "numpy": lambda: np.cumsum(x * w, axis)}


def lazy(shape, chunks, axis, dtype):
    x = da.from_array(field("anomalies", shape, dtype), chunks, name=False)
    return x.size, {
        label: lambda m=m: m.cumsum(x, axis).compute(scheduler="synchronous")
        for label, m in (("efp", efp), ("dask", da))
    }


def growth(dtype):
    """The time for a tenth of the data, ten times, from memory in both."""
    x = np.abs(field("anomalies", 40_000_000, dtype))
    parts = x.reshape(10, -1)
    return x.size, {"efp": partial(efp.cumsum, x), "tenths": lambda: list(map(efp.cumsum, parts))}


DOWN = [
    ((365, 90, 180), 0, 31),
    ((120, 180, 360), 0, 12),
    ((8, 700, 900), 1, 5),
    ((20000, 150), 0, 365),
]
ALONG = [
    ((4_000_000,), 0, 100),
    ((100_000,), 0, 7),
    ((3_000_000,), 0, 50_000),
    ((2000, 1461), 1, 30),
]
for name in ("sum", "mean", "var", "std"):
    is_spread = name in ("var", "std")
    for way, cases, target in [
        ("down", DOWN, 1 if is_spread else 1.5),
        ("along", ALONG, 0.5 if is_spread else 1),
    ]:
        for shape, axis, window in cases:
            label = f"{name} of {window} {way} axis {axis} of {shape}"
            row(label, target, partial(rolling, name, "land", shape, axis, window))
for kind in ("anomalies", "ice", "one huge value"):
    for name in ("mean", "std"):
        for shape in [(2_000_000,), (365, 6000)]:
            row(
                f"{name} of 31, {kind}, {shape}",
                None,
                partial(rolling, name, kind, shape, 0, 31),
                ["f8"],
            )
for shape, axis in [((100_000,), 0), ((10_000_000,), 0), ((50, 300, 360), 0), ((3000, 1000), 1)]:
    row(f"cumsum, axis {axis} of {shape}", 1.5, partial(running, "anomalies", shape, axis))
row("cumsum of ten times the data", 10 / 12, growth, ["f8"])
for shape, weights_shape, axis in [
    ((4_000_000,), (4_000_000,), 0),
    ((50, 300, 360), (50, 1, 1), 0),
    ((12, 50, 90, 120), (50, 90, 120), 1),
]:
    row(
        f"weighted cumsum, axis {axis} of {shape}", 1, partial(weighted, shape, weights_shape, axis)
    )
for shape, chunks, axis in [
    ((16_000_000,), 2_000_000, 0),
    ((240, 180, 360), (12, -1, -1), 0),
    ((730, 120, 180), (100, 60, -1), 0),
    ((48, 50, 60, 100), (12, -1, -1, -1), 1),
]:
    row(f"lazy cumsum, axis {axis} of {shape}", 1, partial(lazy, shape, chunks, axis))
for shape in [(1_200_000,), (120, 10_000)]:
    row(
        f"cliff: moving mean, logarithms, {shape}",
        CLIFF,
        partial(differences, "logarithms", shape, 0, 12),
    )
    row(f"cliff: cumsum, one inf, {shape}", CLIFF, partial(running, "one inf", shape, 0))
    row(
        f"cliff: cumsum, large integers, {shape}",
        CLIFF,
        partial(running, "large integers", shape, 0),
        ["i8"],
    )
    row(
        f"cliff: cumsum, decaying, {shape}",
        WIDE_CLIFF,
        partial(running, "decaying", shape, 0),
        ["f8"],
    )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--numbagg", action="store_true")
    options = parser.parse_args()
    if options.numbagg:
        import numbagg

        PEERS["numbagg"] = numbagg
    report(ROWS, options)


if __name__ == "__main__":
    main()
