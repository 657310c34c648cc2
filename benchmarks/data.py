"""How much the speed depends on the data: each call on each kind, over its time on normal data.

python benchmarks/data.py [--shape 400 1500] [--kinds PATTERN] [PATTERN ...]
python benchmarks/data.py "^windows.*std" "^groups.*float32"   # the lines that match either

A line starts with its family: reductions, groups, windows or running. A star marks a missed target.
"""

import argparse
import collections
import functools
import itertools
import math
import re
import time
from functools import partial

from timing import race

# isort: split
import kinds
import numpy as np

import efp
from efp import _core

TARGETS = dict.fromkeys(kinds.ORDINARY, 2) | dict.fromkeys(kinds.EXTREME, 4)
AXES = {"first axis": 0, "last axis": -1, "whole": None}
RETRIES = 2
LABEL, COLUMN = 52, 7  # widths


@functools.cache
def field(kind, shape, dtype, seed=0):
    return kinds.draw(kind, np.random.default_rng(seed), shape, dtype)


@functools.cache
def weights(shape, dtype):
    return np.random.default_rng(2).random(shape, dtype) + 0.1


@functools.cache
def ids(order, shape):
    if order == "month":
        return np.arange(shape[0]) % 12
    shuffled = np.random.default_rng(3).integers(1000, size=shape)
    return shuffled if order == "1,000 shuffled ids" else np.sort(shuffled, None).reshape(shape)


def float_dtype(x):
    return x.dtype if x.dtype.kind == "f" else np.dtype(float)


def one_field(name, x, *arguments, **options):
    """``name`` is a function's, perhaps after "weighted"."""
    if name.startswith("weighted"):
        options["weights"] = weights(x.shape, float_dtype(x))
    if name.endswith("sum") and x.dtype.kind == "i":  # the sums would overflow
        options["dtype"] = float
    return partial(getattr(efp, name.split()[-1]), x, *arguments, **options)


def two_fields(name, x, axis):
    return partial(getattr(efp, name), field("normal", x.shape, float_dtype(x), 1), x, axis)


def trend(x, axis):
    shape = [n if i == axis % x.ndim else 1 for i, n in enumerate(x.shape)]
    times = np.arange(x.shape[axis], dtype=float_dtype(x)).reshape(shape)
    return partial(efp.linear_regression, times, x, axis)


def grouped(name, order, x):
    if name == "bincount":
        return partial(efp.bincount, ids(order, x.shape).ravel(), x.ravel())
    return one_field(name, x, 0 if order == "month" else None, by=ids(order, x.shape))


def lines():
    """Each line's label, and a function from the data to the call."""
    names = ["sum", "mean", "var", "std", "nansum", "nanmean", "nanvar", "nanstd"]
    names += ["weighted mean", "weighted std", "norm", "max", "accumulate", "moments"]
    for name, (along, axis) in itertools.product(names, AXES.items()):
        yield f"reductions {name}, {along}", partial(one_field, name, axis=axis)
    for name, (along, axis) in itertools.product(["covariance", "correlation"], AXES.items()):
        yield f"reductions {name}, {along}", partial(two_fields, name, axis=axis)
    one_axis = [(along, axis) for along, axis in AXES.items() if axis is not None]
    for along, axis in one_axis:
        yield f"reductions trend, {along}", partial(trend, axis=axis)
    names = ["sum", "mean", "var", "weighted mean", "bincount"]
    for name, order in itertools.product(names, ["1,000 shuffled ids", "runs", "month"]):
        if (name, order) != ("bincount", "month"):
            yield f"groups {name} by {order}", partial(grouped, name, order)
    names = ["moving_sum", "moving_mean", "moving_std"]
    names += ["weighted moving_mean", "weighted moving_std"]
    for name, window, (along, axis) in itertools.product(names, [3, 12, 100], one_axis):
        label = f"windows {name.replace('moving_', '')} of {window}, {along}"
        yield label, partial(one_field, name, window=window, axis=axis)
    names = ["cumsum", "nancumsum", "weighted cumsum"]
    for name, (along, axis) in itertools.product(names, AXES.items()):
        yield f"running {name}, {along}", partial(one_field, name, axis=axis)


def measure(calls, budget):
    """Seconds on normal data, and each other kind's time over that."""
    seconds = dict.fromkeys(calls, math.inf)

    def take_turn(kind):  # of several calls in a row, so that every kind is as warm in the cache
        seconds[kind] = min(
            seconds[kind], race({kind: calls[kind]}, budget, time.process_time)[kind]
        )

    for kind in calls:
        take_turn(kind)
    for _ in range(RETRIES):  # noise must not decide a near miss
        take_turn("normal")
        for kind in calls:
            if 0.8 < seconds[kind] / seconds["normal"] / TARGETS[kind] < 2:
                take_turn(kind)
    normal = seconds.pop("normal")
    return normal, {kind: own / normal for kind, own in seconds.items()}


def print_heading(chosen):
    titles = [
        [word[: COLUMN - 1] for word in re.split("[ -]", title)] for title in ["ns normal", *chosen]
    ]
    for words in itertools.zip_longest(*titles, fillvalue=""):
        print(" " * LABEL + "".join(f"{word:>{COLUMN - 1}} " for word in words))


def cell(kind, ratio):
    if ratio is None:
        return " " * COLUMN
    return f"{ratio:{COLUMN - 1}.1f}{'*' if ratio > TARGETS[kind] else ' '}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", default=[""], help="time the lines that match any")
    parser.add_argument("--shape", type=int, nargs=2, default=(400, 1500))
    parser.add_argument("--kinds", default="", help="a pattern of the kinds to time")
    parser.add_argument("--budget", type=float, default=0.003, help="seconds for each call")
    options = parser.parse_args()
    shape = tuple(options.shape)
    chosen = [kind for kind in kinds.KINDS if kind != "normal" and re.search(options.kinds, kind)]
    print(f"kernel {_core.kernel()}, shape {shape}; ns per element, then times slower")
    print_heading(chosen)
    timed, missed = collections.Counter(), collections.Counter()
    for (label, call_on), dtype in itertools.product(lines(), map(np.dtype, ["f8", "f4"])):
        label = f"{label}, {dtype}"
        if not any(re.search(pattern, label) for pattern in options.patterns):
            continue
        window = call_on.keywords.get("window")
        if window and window > shape[call_on.keywords["axis"]]:
            continue
        own = [kind for kind in chosen if kind != kinds.INTEGERS or dtype == np.float64]
        calls = {kind: call_on(field(kind, shape, dtype)) for kind in ["normal", *own]}
        normal, ratios = measure(calls, options.budget)
        cells = "".join(cell(kind, ratios.get(kind)) for kind in chosen)
        print(f"{label:{LABEL}}{normal / np.prod(shape) * 1e9:{COLUMN - 1}.2f} {cells}", flush=True)
        timed.update(own)
        missed.update(kind for kind in own if ratios[kind] > TARGETS[kind])
    print(f"{'missed':{LABEL + COLUMN}}" + "".join(f"{missed[k]:{COLUMN - 1}} " for k in chosen))
    for name, group in [("ordinary", kinds.ORDINARY), ("extreme", kinds.EXTREME)]:
        over, count = (sum(counts[kind] for kind in group) for counts in (missed, timed))
        print(
            f"{name} kinds: {over} of {count} take over {TARGETS[next(iter(group))]} times as long"
        )


if __name__ == "__main__":
    main()
