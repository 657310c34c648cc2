"""How much faster two threads are than one, and what the default costs on small inputs."""

import os
from functools import partial

from timing import race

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
        "var": partial(efp.var, x),
        "nanstd, float32": partial(efp.nanstd, gappy),
        "std of rows": partial(efp.std, rows, 1),
        "std of columns": partial(efp.std, rows, 0),
        "moments": partial(efp.moments, x),
        "bincount": partial(efp.bincount, ids, x),
        "cumsum": partial(efp.cumsum, x),
        "moving_sum": partial(efp.moving_sum, x, 100),
    }


if __name__ == "__main__":
    sizes = [10**4, 10**6, 3 * 10**6, 3 * 10**7]
    table = {}
    for size in sizes:
        for name, call in calls(size).items():
            seconds = race({count: partial(with_threads, count, call) for count in (1, 2)})
            table.setdefault(name, []).append(seconds[1] / seconds[2])
    print(f"{'elements':18}", *(f"{size:8.0e}" for size in sizes))
    for name, gains in table.items():
        print(f"{name:18}", *(f"{gain:8.2f}" for gain in gains))
