"""Matrix products and covariance matrices beside the BLAS and other peers, in one run.

python benchmarks/products.py [--budget SECONDS] [PATTERN ...]   # the rows that match any pattern

Beside EFP_KERNEL=avx2, OpenBLAS is held to its AVX2 kernel too. An element is one product.
"""

import os
from functools import partial

from rows import parser_for, report

# isort: split
import kinds
import numpy as np

import efp
from efp import _core

DENSE = {"f8": 0.5 if _core.kernel() == "avx512" else 0.35, "f4": 0.4}
ROWS = []


def draw(shape, dtype="f8", kind="normal", seed=0):
    return kinds.draw(kind, np.random.default_rng(seed), shape, dtype)


def product(a, b):
    terms = np.prod(np.broadcast_shapes(a.shape[:-1], (*b.shape[:-2], 1))) * np.prod(b.shape[-2:])
    size = terms if b.ndim > 1 else a.size
    return size, {"efp": partial(efp.matmul, a, b), "numpy": partial(np.matmul, a, b)}


def dense(m, k, n, dtype, kind="normal"):
    return product(draw((m, k), dtype, kind), draw((k, n), dtype, kind, 1))


def with_vector(dtype, is_on_the_left):
    a, x = draw((7000, 6000), dtype), draw(7000 if is_on_the_left else 6000, dtype)
    return product(x, a) if is_on_the_left else product(a, x)


def orthogonal(n, dtype):
    q = np.linalg.qr(draw((n, n)))[0].astype(dtype)
    return product(q.T, q)


def banded(n, dtype):
    return product(*(np.triu(np.tril(draw((n, n), dtype, seed=i), 5), -5) for i in range(2)))


def integer_valued(n, dtype):
    return product(*(np.round(3 * draw((n, n), dtype, seed=i)) for i in range(2)))


def stacked(n, dtype):
    return product(*(draw((100_000, n, n), dtype, seed=i) for i in range(2)))


def matrix_of(name, shape, dtype, mean=0, kind="normal", **options):
    m = draw(shape, dtype, kind) + mean
    lines = shape[not options.get("rowvar", True)]
    options["dtype"] = dtype
    return lines * m.size, {
        "efp": partial(getattr(efp, name), m, **options),
        "numpy": partial(getattr(np, name), m, **options),
    }


def with_gaps(steps, columns):
    import numbagg
    import pandas as pd

    table = draw((steps, columns))
    table[draw(table.shape, seed=1) > 1] = np.nan
    calls = {
        "efp": partial(efp.corrcoef, table, rowvar=False, skipna=True),
        "pandas": pd.DataFrame(table).corr,
        "numbagg": partial(numbagg.nancorrmatrix, table.T),
    }
    return table.size * columns, calls


def on_two_threads(n):
    a, b = draw((n, n)), draw((n, n), seed=1)

    def on(threads):
        os.environ["EFP_NUM_THREADS"] = str(threads)
        efp.matmul(a, b)
        os.environ["EFP_NUM_THREADS"] = "1"

    return n**3, {"efp": partial(on, 2), "one thread": partial(on, 1)}


def add(name, target, make, *arguments, **options):
    ROWS.append((name, target, partial(make, *arguments, **options)))


SQUARES = [(n, n, n) for n in (200, 333, 500, 1000, 2000, 4000)]
TALL_OR_WIDE = [(200, 20_000, 200), (20_000, 200, 200), (200, 200, 20_000), (3000, 60, 3000)]
THIN = [(30, 100_000, 30), (100_000, 30, 30), (1_000_000, 3, 3), (8, 2000, 2000)]
for dtype in ("f8", "f4"):
    for shape in SQUARES + TALL_OR_WIDE:
        add(f"dense {dtype} {shape}", DENSE[dtype], dense, *shape, dtype)
    for shape in [*THIN, (4, 4, 4), (20, 20, 20), (64, 64, 64)]:
        add(f"thin or small {dtype} {shape}", None, dense, *shape, dtype)
    for kind in ("rain", "fill values", "NaN on land", "log-normal", "positive", "decay", "plume"):
        add(f"kind {dtype} {kind}", None, dense, 600, 600, 600, dtype, kind)
    add(f"matrix times vector {dtype}", 0.9, with_vector, dtype, False)
    add(f"vector times matrix {dtype}", 0.9, with_vector, dtype, True)
    for n in (300, 1200):
        for make in (orthogonal, banded, integer_valued):
            add(f"cancelling {dtype} {n} {make.__name__}", 0.1, make, n, dtype)
    for n in (3, 4, 6, 8, 12, 16):
        add(f"stacked {dtype} {n} x {n}", 1, stacked, n, dtype)
    for name in ("cov", "corrcoef"):
        for shape, mean in [((1000, 2000), 0), ((1000, 2000), 1e5), ((3000, 300), 288)]:
            add(f"{name} {dtype} {shape}, mean {mean:g}", 0.5, matrix_of, name, shape, dtype, mean)
        add(
            f"{name} {dtype} of 20 columns",
            0.5,
            matrix_of,
            name,
            (200_000, 20),
            dtype,
            rowvar=False,
        )
    area = np.linspace(1, 2, 2000)
    add(f"cov {dtype} with aweights", 0.5, matrix_of, "cov", (500, 2000), dtype, aweights=area)
    for kind in ("rain", "fill values", "NaN on land"):
        shape = (500, 1500)
        add(f"cov {dtype} {kind}", None, matrix_of, "cov", shape, dtype, 0, kind, rowvar=False)
for shape in [(2000, 300), (50_000, 20)]:
    add(f"gaps: corrcoef {shape}, also to be 5 times pandas", 2, with_gaps, *shape)
for n in (500, 1000, 2000):
    add(f"two threads {n}", 1.7, on_two_threads, n)

if __name__ == "__main__":
    report(ROWS, parser_for(__doc__).parse_args())
