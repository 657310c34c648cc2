"""Every public function on seeded random sizes, shapes, layouts and kinds of data.

Prints each row's speed as a ratio to NumPy (or to the interface's own method) and to the fastest
peer in the same run, worst first. Collectives and ``comm=`` are in collectives.py, and
arithmetic on totals in accumulators.py.

python benchmarks/wide.py [--seed N] [--largest 1e8] [--field FILE.npy] [--plot FILE.png] [PATTERN]
python benchmarks/wide.py --seconds 60 --largest 3e6     # a quick run
python benchmarks/wide.py --seed N --rows 1              # row N again, given the same limits
python benchmarks/wide.py --record FILE --largest 3e6    # time efp alone, and keep its times
python benchmarks/wide.py --against FILE [PATTERN]       # time those rows again, and compare
"""

import argparse
import itertools
import math
import re
import secrets
import statistics
import time
from functools import partial
from typing import NamedTuple

from timing import plain_read, race

# isort: split
import kinds
import numpy as np
import record
from wide_cases import FUNCTIONS, draw_row, function_of

from efp import _core

LARGE = 10**4  # elements from which a call's overhead no longer decides
INTERFACES = ("xarray", "dask", "numba", "pandas")
# These have the targets of products.py and targets.py. So has a dot product that fits the cache.
MATRIX_PRODUCT = re.compile(r"(dask )?(matmul|tensordot|cov|corrcoef)\b")
DOT_PRODUCT = re.compile("(vec|numba )?dot")
CACHE = 2**25  # bytes


class Row(NamedTuple):
    to_fastest: float
    to_numpy: float
    function: str
    size: int
    is_ordinary: bool
    is_dense_product: bool
    text: str
    ratios: dict


def time_alone(options, seed):
    text, _, _, calls = draw_row(seed, options)
    return text, race({"efp": calls["efp"]}, 0.02, time.process_time)["efp"]


def measure(seed, options):
    name, (text, kind, x, calls) = function_of(seed), draw_row(seed, options)
    if name == "sum" and type(x) is np.ndarray:
        calls["read"] = plain_read(x)
    seconds = race(calls, 0.005 if options.seconds else 0.04, time.process_time)
    own = seconds.pop("efp")
    ratios = {peer: theirs / own for peer, theirs in seconds.items()}
    fastest = min(ratio for peer, ratio in ratios.items() if peer not in ("read", "xsum"))
    text += f"{own / x.size * 1e9:9.2f} ns"
    is_ordinary, is_cached = kind not in kinds.EXTREME, 2 * x.nbytes <= CACHE
    is_dense = bool(MATRIX_PRODUCT.match(name) or (is_cached and DOT_PRODUCT.match(name)))
    return Row(fastest, ratios["numpy"], name, x.size, is_ordinary, is_dense, text, ratios)


def summarize(rows):
    print(f"\nkernel {_core.kernel()}, geometric means (and the worst row)")
    print(f"{'function':28}{'rows':>5}{'to NumPy':>18}{'to the fastest':>18}")
    for name in [*dict.fromkeys(name for _, name in FUNCTIONS), "all"]:
        chosen = [row for row in rows if name in (row.function, "all")]
        columns = [[row.to_numpy for row in chosen], [row.to_fastest for row in chosen]]
        cells = (f"{statistics.geometric_mean(c):11.2f} ({min(c):.2f})" for c in columns if c)
        if chosen:
            print(f"{name:28}{len(chosen):5}{''.join(cells)}")
    sums = [row for row in rows if "read" in row.ratios]
    met = sum(row.to_numpy >= 2 or row.ratios["read"] >= 1 / 1.1 for row in sums)
    print(f"sums at twice NumPy or within 10% of a plain read: {met} of {len(sums)}")
    print(f"worst sum beside xsum: {min(row.ratios.get('xsum', math.inf) for row in rows):.2f}")


def judge(rows):
    dense = [row for row in rows if row.is_dense_product]
    rest = [row for row in rows if not row.is_dense_product]
    plain = [row for row in rest if not row.function.startswith(INTERFACES)]
    large = [row for row in rest if row.size >= LARGE]
    to_numpy, to_fastest = (5, 3.5) if _core.kernel() == "avx512" else (4, 3)
    print(f"\n{'geometric mean':58}{'rows':>5}{'ratio':>7}{'target':>7}")
    for label, ratios, target in [
        ("to NumPy", [row.to_numpy for row in rest], to_numpy),
        ("to NumPy, from 1e4 elements", [row.to_numpy for row in large], ""),
        ("to NumPy, without xarray, Dask, Numba and pandas", [row.to_numpy for row in plain], ""),
        ("to the fastest peer", [row.to_fastest for row in rest], ""),
        ("to the fastest peer, from 1e4 elements", [row.to_fastest for row in large], to_fastest),
        ("dense products, which those leave out, to NumPy", [row.to_numpy for row in dense], ""),
        ("every row, to NumPy", [row.to_numpy for row in rows], ""),
    ]:
        if ratios:
            print(f"{label:58}{len(ratios):5}{statistics.geometric_mean(ratios):7.2f}{target:>7}")
    ordinary = [row for row in large if row.is_ordinary]
    slow = [row for row in ordinary if row.to_fastest < 0.5]
    print(
        "\nordinary rows from 1e4 elements below 0.5 of the fastest peer:",
        f"{len(slow)} of {len(ordinary)} (target 0)",
    )
    show(slow)


def show(rows):
    for row in rows:
        print(row.text, *(f" {peer} {ratio:.2f}" for peer, ratio in row.ratios.items()))


def plot(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    modules = {name: family.__module__.split(".")[1] for family, name in FUNCTIONS}
    for label, marker in zip(dict.fromkeys(modules.values()), itertools.cycle("os^")):
        chosen = [row for row in rows if modules[row.function] == label]
        axes.scatter(
            [row.size for row in chosen],
            [row.to_numpy for row in chosen],
            12,
            marker=marker,
            label=label,
        )
    axes.axhline(1, color="black", linewidth=0.8)
    axes.axhline(2, color="black", linewidth=0.8, linestyle=":")
    axes.set(xscale="log", yscale="log", xlabel="elements", ylabel="times faster than NumPy")
    axes.yaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def beside_peers(seeds, options):
    print(f"first seed {options.seed}", flush=True)
    rows, end = [], time.monotonic() + (options.seconds or math.inf)
    for seed in seeds:
        rows.append(measure(seed, options))
        if time.monotonic() > end:
            break
    rows.sort()
    show(rows)
    summarize(rows)
    judge(rows)
    if options.plot:
        plot(rows, options.plot)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="", help="of the functions to time")
    parser.add_argument("--rows", type=int, default=15 * len(FUNCTIONS))
    parser.add_argument("--seconds", type=float, help="time briefly, and stop after so long")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="of the first row"
    )
    parser.add_argument("--smallest", type=float, default=10)
    parser.add_argument("--largest", type=float, default=1e8)
    parser.add_argument("--field", help="a .npy file of real data, which is tiled to size")
    parser.add_argument("--plot")
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--record", metavar="FILE", help="time efp alone, and keep its times")
    files.add_argument("--against", metavar="FILE", help="time a record's rows, and compare")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.rows)
    if options.against:
        limits, recorded = record.read(options.against)
        vars(options).update(limits)
        seeds = recorded
    seeds = [seed for seed in seeds if re.search(options.pattern, function_of(seed))]
    if not seeds:
        parser.error(f"no row's function matches {options.pattern!r}")
    if options.field:
        field = np.load(options.field).ravel()
        kinds.KINDS["real field"] = lambda rng, x: np.resize(field.astype(x.dtype), x.shape)
    if options.against:
        rows = {seed: recorded[seed] for seed in seeds}
        record.compare(rows, partial(time_alone, options), function_of)
    elif options.record:
        limits = {name: getattr(options, name) for name in ("smallest", "largest", "field")}
        record.write(options.record, limits, seeds, partial(time_alone, options))
    else:
        beside_peers(seeds, options)


if __name__ == "__main__":
    main()
