"""What each optional loop buys: the time of its case with the loop off, over the time with it on.

A loop stays only while that is at least 1.5. tests/test_loops.py checks that each has a case here,
and that the case takes it.

python benchmarks/loops.py [PATTERN]
"""

import re
import sys
import time
from functools import partial

import numpy as np
import scipy.sparse

import efp
from efp import _core
from efp._operands.inputs import read
from efp._operands.output import Rounding
from efp._operation import Operation
from efp._totals.partial import PartialTotals

LEAST_GAIN = 1.5


def normal(*shape, dtype="f8"):
    return np.random.default_rng(0).standard_normal(shape, dtype)


def unrounded(values):
    return efp.accumulate(values).value()


def variance_of_moments(values):
    return efp.moments(values, 0).var()


def unrounded_correlation(x, y):
    """What each rank does under ``comm=``, and each Dask chunk, down the first axis."""
    inputs = read(y)._replace(covariate=read(np.broadcast_to(x, y.shape)).values)
    totals = PartialTotals.of(Operation.CORRELATION, inputs, (0,), False, y.dtype)
    return totals.rounded(Rounding(y.dtype))


def unrounded_skewness(a):
    totals = PartialTotals.of(Operation.SKEWNESS, read(a), (0,), False, a.dtype)
    return totals.rounded(Rounding(a.dtype))


def dots(x, y):
    return [efp.dot(x, y) for _ in range(100)][-1]


def times_transpose(a):
    return efp.matmul(a, a.T)


def with_nan(values):
    return np.where(values > 0.5, np.nan, values)


def rain(*shape):
    rng = np.random.default_rng(1)
    return rng.gamma(0.4, size=shape) * (rng.random(shape) < 0.15)


def shuffled_ids(groups, n):
    return np.random.default_rng(1).integers(groups, size=n)


def banded(n):
    diagonals = scipy.sparse.dia_array((normal(5, n), [-70, -1, 0, 1, 70]), (n, n))
    return diagonals.tocsr()


def add_each(fields):
    total = efp.Accumulator(fields.shape[1:])
    for field in fields:
        total += field
    return total.value()


# The loop's name in csrc/core/switches.h, an ordinary case in words, and a maker of its call.
CASES = [
    # accumulators
    (
        "ADD_IN_PLACE",
        "an accumulator += each of 30 fields",
        lambda: partial(add_each, normal(30, 20_000)),
    ),
    # reductions
    ("SPLIT_SUMS", "sum down 30 rows", lambda: partial(efp.sum, normal(30, 2000), 0)),
    ("SPLIT_SUMS", "unrounded sum", lambda: partial(unrounded, normal(100_000))),
    (
        "PLAIN_FLOATS",
        "float32 weighted deviation down 100 rows",
        lambda: partial(
            efp.std, normal(100, 2000, dtype="f4"), 0, weights=normal(100, 2000, dtype="f4") ** 2
        ),
    ),
    (
        "FILTER_IN_SWEEP",
        "nanmean down 200 rows",
        lambda: partial(efp.nanmean, with_nan(normal(200, 1000)), 0),
    ),
    ("FILTER_IN_SWEEP", "sum of int64", lambda: partial(efp.sum, np.arange(200_000))),
    (
        "ASSUME_NO_NAN",
        "float32 nanmean of rain down 365 rows",
        lambda: partial(efp.nanmean, rain(365, 1000).astype("f4"), 0),
    ),
    ("CHECKED_SUMS", "sum of rain down 12 rows", lambda: partial(efp.sum, rain(12, 10_000), 0)),
    (
        "TRANSPOSED_ROWS",
        "sum of each row of 4 log-normal values",
        lambda: partial(efp.sum, np.exp(5 * normal(10_000, 4)), 1),
    ),
    (
        "PIVOTS_AND_SCALES",
        "variance of a constant field",
        lambda: partial(efp.var, np.full((100, 2000), 1.9), 0),
    ),
    ("TWO_VALUES", "deviation of two fields", lambda: partial(efp.std, normal(2, 20_000), 0)),
    (
        "SMALL_SECTIONS",
        "dot products of orthogonal vectors of 100",
        lambda: partial(dots, *np.linalg.qr(normal(100, 2))[0].T.copy()),
    ),
    (
        "EXPONENT_TABLE",
        "unrounded sum of a plume",
        lambda: partial(unrounded, np.exp(-((9 * normal(100_000)) ** 2))),
    ),
    (
        "SCALED_PRODUCTS",
        "moments of decay down 400 rows",
        lambda: partial(variance_of_moments, np.exp(-np.outer(range(400), np.linspace(0, 2, 200)))),
    ),
    # two variables
    (
        "PAIRS_IN_ONE_PASS",
        "correlation map of 120 steps, skipping NaN",
        lambda: partial(efp.correlation, normal(120, 1), normal(120, 5000), 0, skipna=True),
    ),
    (
        "PLAIN_PAIRS",
        "float32 correlation map of 120 steps",
        lambda: partial(
            efp.correlation, normal(120, 1, dtype="f4"), normal(120, 5000, dtype="f4"), 0
        ),
    ),
    (
        "EXACT_PAIRS",
        "unrounded correlation map of 120 steps",
        lambda: partial(unrounded_correlation, normal(120, 1), normal(120, 5000)),
    ),
    (
        "POWERS_IN_ONE_PASS",
        "kurtosis down 120 rows",
        lambda: partial(efp.kurtosis, 288 + normal(120, 2000), 0),
    ),
    (
        "PLAIN_POWERS",
        "float32 kurtosis down 120 rows",
        lambda: partial(efp.kurtosis, normal(120, 2000, dtype="f4"), 0),
    ),
    (
        "EXACT_POWERS",
        "unrounded skewness down 360 rows",
        lambda: partial(unrounded_skewness, 288 + normal(360, 1000)),
    ),
    ("SWEPT_DIFFERENCES", "RMSE of two fields", lambda: partial(efp.rmse, *normal(2, 100_000))),
    # matrix products
    (
        "BLOCKED_PRODUCTS",
        "product of two 150 x 150 matrices",
        lambda: partial(efp.matmul, normal(150, 150), normal(150, 150)),
    ),
    (
        "PLAIN_PRODUCTS",
        "the same of 300 x 300 in float32",
        lambda: partial(efp.matmul, normal(300, 300, dtype="f4"), normal(300, 300, dtype="f4")),
    ),
    (
        "SLICED_PRODUCTS",
        "an orthogonal matrix times its transpose",
        lambda: partial(times_transpose, np.linalg.qr(normal(150, 150))[0]),
    ),
    (
        "SYMMETRIC_PRODUCTS",
        "a 400 x 300 matrix times its transpose",
        lambda: partial(times_transpose, normal(400, 300)),
    ),
    (
        "STACKED_PRODUCTS",
        "1,000 products of 6 x 6 matrices",
        lambda: partial(efp.matmul, normal(1000, 6, 6), normal(1000, 6, 6)),
    ),
    # running sums and windows
    ("SCAN_ON_GRID", "moving sum of 12", lambda: partial(efp.moving_sum, normal(200, 500), 12)),
    (
        "WINDOWS_BY_ROWS",
        "moving mean of 365 down 20,000 rows",
        lambda: partial(efp.moving_mean, normal(20_000, 150), 365, 0),
    ),
    (
        "WINDOWS_ALONG_A_LINE",
        "moving mean of 50,000 along 3e6",
        lambda: partial(efp.moving_mean, 288 + normal(3_000_000), 50_000),
    ),
    (
        "PAIRS_IN_RUNS",
        "moving correlation of 12",
        lambda: partial(efp.moving_correlation, *normal(2, 200, 500), 12),
    ),
    (
        "PAIR_RUNS_AGAIN",
        "moving correlation of 12, with fill values",
        lambda: partial(
            efp.moving_correlation,
            np.where(normal(200, 500) > 2, 1e20, normal(200, 500)),
            normal(500, 200).T.copy(),
            12,
        ),
    ),
    (
        "WINDOWS_IN_ONE_DOUBLE",
        "float32 moving variance of 12",
        lambda: partial(efp.moving_var, normal(200, 500, dtype="f4"), 12),
    ),
    ("ROUND_BY_COUNT", "moving mean of 12", lambda: partial(efp.moving_mean, normal(200, 500), 12)),
    (
        "FILTER_FROM_ANCHOR",
        "filter of 9 weights, on every second value",
        lambda: partial(efp.moving_mean, normal(100_000)[::2], 9, window_weights=np.hamming(9)),
    ),
    (
        "FILTER_IN_PLACE",
        "filter of 3 weights",
        lambda: partial(efp.moving_sum, normal(200_000), 3, window_weights=np.hamming(3)),
    ),
    (
        "FILTER_OF_ONE_TAP",
        "filter of 1 weight, along an axis of 2",
        lambda: partial(efp.moving_sum, normal(100_000, 2), 1, window_weights=[0.3]),
    ),
    (
        "WINDOWS_OF_TWO",
        "moving deviation of 3, skipping NaN",
        lambda: partial(efp.moving_std, with_nan(normal(50_000)), 3, min_count=1, skipna=True),
    ),
    (
        "SKIP_LINES_OF_NAN",
        "moving deviation of 12 on land, with 70% sea",
        lambda: partial(
            efp.moving_std,
            normal(120, 1000) + np.where(np.arange(1000) % 100 < 70, np.nan, 0),
            12,
            0,
        ),
    ),
    ("INTEGER_CUMSUM", "running sum of int64", lambda: partial(efp.cumsum, np.arange(10**5))),
    # groups
    (
        "GROUPS_BY_ROWS",
        "monthly mean of a field",
        lambda: partial(efp.mean, normal(120, 5000), 0, by=np.arange(120) % 12),
    ),
    (
        "GROUPS_OF_ONE_ROW",
        "monthly deviation of 15 monthly fields",
        lambda: partial(efp.nanstd, normal(15, 5000), 0, by=np.arange(15) % 12),
    ),
    (
        "GROUP_RUNS",
        "mean of 30 zones at each step",
        lambda: partial(efp.mean, normal(20, 15_000), 1, by=np.arange(15_000) // 500),
    ),
    (
        "GROUP_EXPONENTS",
        "bincount with log-normal weights",
        lambda: partial(efp.bincount, shuffled_ids(100, 300_000), np.exp(9 * normal(300_000))),
    ),
    (
        "GROUP_POWERS",
        "kurtosis by region",
        lambda: partial(efp.kurtosis, normal(100_000), by=shuffled_ids(100, 100_000)),
    ),
    (
        "GROUP_COPIES",
        "count of classes, most of them 0",
        lambda: partial(efp.bincount, (3 * normal(300_000) - 2).clip(0).astype(int)),
    ),
    (
        "GROUP_EXACT_BINS",
        "weighted variance of a constant field by region",
        lambda: partial(
            efp.var,
            np.full(200_000, 1.9),
            weights=normal(200_000) ** 2 + 1,
            by=shuffled_ids(100, 200_000),
        ),
    ),
    # sparse weights
    (
        "SPARSE_SUMS",
        "regridding 32 steps, with 5 weights in a row",
        lambda: partial(efp.sum, normal(32, 5000), 1, weights=banded(5000)),
    ),
    (
        "SPARSE_LINES",
        "a matrix of 5 diagonals times a vector",
        lambda: partial(efp.matmul, banded(50_000), normal(50_000)),
    ),
]


def without(names, call):
    _core.set_switches(names, False)
    call()


def main():
    from timing import race

    print(f"kernel {_core.kernel()}\n{'loop':26}{'case':50}{'gain':>6}")
    for name, words, make in CASES:
        if re.search(sys.argv[1] if sys.argv[1:] else "", name):
            call = make()
            calls = {"on": partial(without, (), call), "off": partial(without, (name,), call)}
            seconds = race(calls, clock=time.process_time)
            gain = seconds["off"] / seconds["on"]
            print(f"{name:26}{words:50}{gain:6.2f}{'  SHORT' * (gain < LEAST_GAIN)}", flush=True)


if __name__ == "__main__":
    main()
