"""The right answers for products of arrays, from Python's integers. Nothing here calls efp."""

import itertools
import math
from fractions import Fraction

import numpy as np
import oracle


def _integers(part):
    """An array of Python's integers, with zero for poison, and the power of two to divide by."""
    ratios = [x.as_integer_ratio() if math.isfinite(x) else (0, 1) for x in part.ravel().tolist()]
    scale = max((below for _, below in ratios), default=1)
    integers = [above * (scale // below) for above, below in ratios]
    return np.array(integers, object).reshape(part.shape), scale


def _real_sum(parts, kept, axes):
    """The sum of the finite products, and what the others add up to."""
    integers, scales = zip(*map(_integers, parts), strict=True)
    terms = np.asarray(math.prod(integers), object)
    finite = np.where(kept, terms, 0).sum(axes, keepdims=True) * Fraction(1, math.prod(scales))
    with np.errstate(invalid="ignore"):
        signs = math.prod(np.where(np.isfinite(x), (x > 0) * 1.0 - (x < 0), x) for x in parts)
        return finite, np.where(kept & ~np.isfinite(signs), signs, 0).sum(axes, keepdims=True)


def exact(factors, kept, axes):
    """As ``oracle.exact_reduction``, of factors that have all axes and broadcast to ``kept``."""
    shape = [length for i, length in enumerate(kept.shape) if i not in axes]
    finite, poison = [0, 0], [0.0, 0.0]
    choices = [[(x.real, 0), (x.imag, 1)] if x.dtype.kind == "c" else [(x, 0)] for x in factors]
    for chosen in itertools.product(*choices):
        parts, powers = zip(*chosen, strict=True)
        part, sign = sum(powers) % 2, -1 if sum(powers) > 1 else 1
        own = _real_sum([x[None] for x in parts], kept[None], tuple(i + 1 for i in axes))
        with np.errstate(invalid="ignore"):
            finite[part], poison[part] = finite[part] + sign * own[0], poison[part] + sign * own[1]
    count = math.prod(shape)
    real, imag = (
        [
            x or Fraction(y)
            for x, y in zip(*(np.resize(z, count).tolist() for z in pair), strict=True)
        ]
        for pair in zip(poison, finite, strict=True)
    )
    return np.fromiter(zip(real, imag, strict=True), object, count).reshape(shape)


def _covariance(first, second, weights, ddof, squares_weights, is_correlation):
    """From the deviations about the exact means. A variable is a real and an imaginary row."""
    total = weights.sum()
    (a, b), (c, d) = ([total * x - weights.dot(x) for x in parts] for parts in (first, second))
    joint = weights.dot(a * c + b * d), weights.dot(b * c - a * d)
    if is_correlation:
        spreads = weights.dot(a * a + b * b) * weights.dot(c * c + d * d)
        if spreads == 0:
            return math.nan, math.nan
        return tuple(oracle.root(Fraction(x * x, spreads)) * (-1 if x < 0 else 1) for x in joint)
    divisor = total and total - ddof * (
        Fraction(weights.dot(weights), total) if squares_weights else 1
    )
    return tuple(Fraction(x, total**2) / divisor if divisor > 0 else math.nan for x in joint)


def exact_covariances(rows, kept, weights=None, ddof=0, *, kind="fweights"):
    """``rows`` is a list of the variables, and ``kept`` the observations of each that count.

    ``kind`` is "fweights", "aweights" or "correlation".
    """
    weights = np.ones(kept.shape[1], int) if weights is None else weights
    factors, unit = _integers(weights)
    ddof = int(ddof) * (1 if kind == "aweights" else unit)
    scaled = [_integers(np.stack([x.real, x.imag])) for x in rows]
    is_poison = [~(np.isfinite(x) & np.isfinite(weights)) for x in rows]
    result = np.empty((len(rows), len(rows)), object)
    for i, j in np.ndindex(result.shape):
        (first, above), (second, below), both = scaled[i], scaled[j], kept[i] & kept[j]
        parts = math.nan, math.nan
        if not (is_poison[i] | is_poison[j])[both].any():
            options = ddof, kind == "aweights", kind == "correlation"
            parts = _covariance(first[:, both], second[:, both], factors[both], *options)
        scale = 1 if kind == "correlation" else above * below
        result[i, j] = tuple(x / scale if x == x else x for x in parts)
    return result
