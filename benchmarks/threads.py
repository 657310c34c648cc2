"""How much faster two threads are than one, and how time and memory grow with the size.

python benchmarks/threads.py [threads] [growth]
"""

import argparse
import os
from functools import partial

from timing import peak_growth, plain_read, race

# isort: split
import numpy as np

import efp


def with_threads(count, call):
    os.environ["EFP_NUM_THREADS"] = str(count)
    call()


def calls(size):
    rng = np.random.default_rng(0)
    x, ids = rng.standard_normal(size), rng.integers(1000, size=size)
    gappy, rows = np.where(ids < 300, np.nan, x).astype("f4"), x.reshape(-1, 100)
    return {
        "sum": partial(efp.sum, x),
        "sum of columns": partial(efp.sum, rows, 0),
        "weighted mean": partial(efp.mean, rows, weights=rows[0] ** 2),
        "var": partial(efp.var, x),
        "dot": partial(efp.dot, x, x[::-1].copy()),
        "nanmax, float32": partial(efp.nanmax, gappy),
        "nanstd, float32": partial(efp.nanstd, gappy),
        "std of rows": partial(efp.std, rows, 1),
        "std of columns": partial(efp.std, rows, 0),
        "moments": partial(efp.moments, x),
        "correlation": partial(efp.correlation, rows[:, :1], rows, 0),
        "mean by id": partial(efp.mean, x, by=ids),
        "histogram": partial(efp.histogram, x, 100, (-3, 3), weights=x),
        "bincount": partial(efp.bincount, ids, x),
        "cumsum": partial(efp.cumsum, x),
        "moving_sum": partial(efp.moving_sum, x, 100),
        "moving_std": partial(efp.moving_std, x, 100),
    }


def compare_threads(sizes, budget):
    table = {}
    for size in sizes:
        for name, call in calls(size).items():
            seconds = race({n: partial(with_threads, n, call) for n in (1, 2)}, budget)
            table.setdefault(name, []).append(seconds[1] / seconds[2])
    print("two threads against one; the target is 1.6 from 1e6, unless memory is the limit")
    print(f"{'elements':18}", *(f"{size:8.0e}" for size in sizes))
    for name, gains in table.items():
        print(f"{name:18}", *(f"{gain:8.2f}" for gain in gains))


def compare_sizes(size, budget):
    """Memory counts the input. A read shows how much of the time's growth is the cache's."""
    os.environ["EFP_NUM_THREADS"] = "1"
    sizes = size, 10 * size
    ones = [np.ones(n) for n in sizes]
    cases = [calls(n) | {"a plain read": plain_read(x)} for n, x in zip(sizes, ones, strict=True)]
    print(f"from {sizes[0]:.0e} to {sizes[1]:.0e} elements; the limit is 12")
    print(f"{'':18}{'time':>8}{'memory':>8}")
    for name in cases[0]:
        pair = {n: case[name] for n, case in zip(sizes, cases, strict=True)}
        peaks = [8 * n + peak_growth(call) for n, call in pair.items()]
        growths = [large / small for small, large in (race(pair, budget).values(), peaks)]
        print(f"{name:18}", *(f"{x:7.1f}" for x in growths), "OVER" * (max(growths) > 12))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["threads", "growth"])
    parser.add_argument("--budget", type=float, default=0.1, help="seconds for each call")
    parser.add_argument("--size", type=int, default=5 * 10**6, help="from which growth is timed")
    options = parser.parse_args()
    if "threads" in options.parts:
        compare_threads([10**4, 6 * 10**5, 10**6, 3 * 10**6, 3 * 10**7], options.budget)
    if "growth" in options.parts:
        compare_sizes(options.size, options.budget)
