"""The right skewness and kurtosis, from deviations about the exact mean. No efp here."""

import math
from fractions import Fraction

import numpy as np
import oracle
from pair_oracle import as_integers, each_output

NAMES = "skew", "kurtosis"


def exact(name, values, weights, bias=True, fisher=True):
    """Of lists of Python numbers, by SciPy's formulas."""
    if not all(map(math.isfinite, values + weights)):
        return math.nan
    (y, _), (w, scale) = as_integers(values), as_integers(weights)
    total, order = sum(w), NAMES.index(name) + 3
    n = Fraction(total, scale)
    if total == 0 or (not bias and n <= order - 1):
        return math.nan
    above = sum(map(math.prod, zip(w, y, strict=True)))
    deviations = [(total * value - above) * (1 if total > 0 else -1) for value in y]
    second, higher = (
        Fraction(sum(own * d**k for own, d in zip(w, deviations, strict=True)), total)
        for k in (2, order)
    )
    if second <= 0:
        return math.nan
    if name == "skew":
        square = higher**2 / second**3 * (1 if bias else n * (n - 1) / (n - 2) ** 2)
        return oracle.root(square) * (-1 if higher < 0 else 1)
    ratio = higher / second**2
    excess = ratio - 3 if bias else ((n * n - 1) * ratio - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))
    return excess if fisher else excess + 3


def reduction(name, a, axis=None, dtype=float, *, weights=None, where=True, **options):
    """The rounded result, as an array."""
    operands = np.asarray(a), 1 if weights is None else weights
    return each_output(lambda *lists: exact(name, *lists, **options), operands, where, axis, dtype)
