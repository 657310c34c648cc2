"""The right answers for products of arrays, from Python's integers. Nothing here calls efp."""

import itertools
import math
from fractions import Fraction

import numpy as np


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
