"""The right answers for two variables, from deviations about the exact means. No efp here."""

import math
from fractions import Fraction

import numpy as np
import oracle


def as_integers(values):
    """Integers, and the one power of two that they are all to be divided by."""
    ratios = [x.as_integer_ratio() for x in values]
    scale = max((below for _, below in ratios), default=1)
    return [above * (scale // below) for above, below in ratios], scale


def exact(name, x, y, weights, ddof=0):
    """Of lists of Python numbers. Beside efp's functions, ``name`` may be a line's field."""
    if not all(map(math.isfinite, x + y + weights)):
        return math.nan
    (x, x_scale), (y, y_scale), (w, w_scale) = map(as_integers, (x, y, weights))
    total = sum(w)
    if total == 0:
        return math.nan
    if name == "rmse":
        squares = (
            own * (a * y_scale - b * x_scale) ** 2 for own, a, b in zip(w, x, y, strict=True)
        )
        mean = Fraction(sum(squares), total * (x_scale * y_scale) ** 2)
        return oracle.root(mean) if mean >= 0 else math.nan
    sums = [sum(map(math.prod, zip(w, v, strict=True))) for v in (x, y)]
    dx, dy = ([total * value - s for value in v] for v, s in zip((x, y), sums, strict=True))

    def mean_product(a, b, scale):
        return Fraction(sum(map(math.prod, zip(w, a, b, strict=True))), total**3 * scale)

    joint = mean_product(dx, dy, x_scale * y_scale)
    if name == "covariance":
        weight = Fraction(total, w_scale)
        freedom = weight - Fraction(ddof)
        return math.nan if freedom == 0 or freedom < 0 < weight else joint * weight / freedom
    x_variance = mean_product(dx, dx, x_scale**2)
    if name == "correlation":
        y_variance = mean_product(dy, dy, y_scale**2)
        if x_variance <= 0 or y_variance <= 0 or joint**2 > x_variance * y_variance:
            return math.nan
        return oracle.root(joint**2 / (x_variance * y_variance)) * (-1 if joint < 0 else 1)
    if x_variance == 0:
        return math.nan
    slope = joint / x_variance
    if name == "slope":
        return slope
    return Fraction(sums[1], total * y_scale) - slope * Fraction(sums[0], total * x_scale)


def each_output(formula, operands, where, axis, dtype):
    """Rounds ``formula`` of a list of the kept elements of each operand."""
    arrays = np.broadcast_arrays(*operands, where)
    shape = arrays[0].shape
    axes = (
        range(len(shape)) if axis is None else np.atleast_1d(axis).astype(int) % max(len(shape), 1)
    )
    others = [i for i in range(len(shape)) if i not in axes]
    *columns, kept = (a.transpose(*others, *axes) for a in arrays)
    result = np.empty([shape[i] for i in others], dtype)
    for index in np.ndindex(result.shape):
        lists = (a[(*index, ...)][kept[index]].tolist() for a in columns)
        result[index] = oracle.round_fraction(formula(*lists), dtype)
    return result


def reduction(name, x, y, axis=None, dtype=float, *, weights=None, where=True, ddof=0):
    """The rounded result, as an array."""
    operands = x, y, 1 if weights is None else weights
    return each_output(lambda *lists: exact(name, *lists, ddof), operands, where, axis, dtype)


def fields_of(name):
    return ("slope", "intercept") if name == "linear_regression" else (name,)
