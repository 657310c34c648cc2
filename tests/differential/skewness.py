"""The drawer for skewness and kurtosis."""

import functools

import generate
import numpy as np
import skewness_oracle

from .draw import REAL
from .expected import Expected
from .pairs import variance_dtype


def _values(draw):
    """Some have a large mean, or a few levels, so that much cancels."""
    values = draw.values(draw.shape, draw.pick([*REAL, *["f4"] * 4, "f8", "f8"]))
    if values.dtype.kind != "f" or values.ndim == 0 or draw.chance(0.6):
        return values
    noise = draw.rng.standard_normal(draw.shape)
    noise = draw.pick([noise, noise, np.round(noise), noise**5])
    with np.errstate(over="ignore", under="ignore"):
        return (draw.pick([0, 0, 3, 288, -1e4]) + noise).astype(values.dtype)


def skewness(draw):
    draw.axis()
    draw.keepdims()
    if draw.chance(0.3):  # a skewness of zero, which only exact sums show
        noise = draw.rng.standard_normal(draw.shape)
        noise = np.array(noise - np.flip(noise, draw.axes), draw.pick(["f4", "f8"]))
        name, a, weights = "skew", draw.add("a", noise), None
    else:
        name, a = draw.pick(skewness_oracle.NAMES), draw.add("a", _values(draw))
        weights = draw.weights(a, REAL, 0.4)
        draw.where()
        draw.by()
    dtype = draw.option("dtype", 0.3, generate.FLOATS, variance_dtype(a, weights))
    options = {
        "bias": draw.option("bias", 0.5, [False, False, True], True),
        "fisher": draw.option("fisher", 0.4 * (name == "kurtosis"), [False, False, True], True),
    }
    kept = draw.kept & (a == a) if draw.option("skipna", 0.5, [True, True, False]) else draw.kept
    reduce = functools.partial(skewness_oracle.reduction, name, a, draw.axes, dtype, **options)
    values = draw.each_output(lambda own: reduce(weights=weights, where=own), kept)
    return draw.case(name, Expected(values, draw.empty_outputs(kept) if draw.is_masked else None))
