"""The drawers for two variables, and for extremes."""

import functools

import generate
import numpy as np
import pair_oracle

import efp

from .draw import REAL, numpy_dtype
from .expected import Expected


def variance_dtype(a, weights):
    if weights is None:
        return numpy_dtype(np.var, a.dtype)
    return numpy_dtype(_weighted_mean, a.dtype, weights.dtype)


def _weighted_mean(a, weights):
    return np.average(a, weights=weights)


def draw_variables(draw):
    """Either may be broadcast, or both along different axes, or one may follow the other."""
    is_ambiguous = len(draw.axes) == 1 and draw.axes != (draw.ndim - 1,)
    shapes = [draw.shape, draw.broadcastable(1 if is_ambiguous else None)]
    if len(shapes[1]) == draw.ndim and draw.chance(0.2):
        lengths = zip(*shapes, strict=True)
        shapes[0] = tuple(1 if m == n and draw.chance(0.5) else m for m, n in lengths)
    first = draw.values(shapes[0], draw.pick(REAL))
    second = draw.values(shapes[1], draw.like(first, REAL))
    if shapes[0] == shapes[1] and draw.chance(0.2):
        second = np.where(draw.rng.random(first.shape) < 0.1, second, first)
    names = draw.pick(["xy", "yx"])
    pair = {name: draw.add(name, v) for name, v in zip(names, (first, second), strict=True)}
    return pair["x"], pair["y"]


def pair(draw):
    name = draw.pick(["covariance", "correlation", "linear_regression", "rmse"])
    draw.axis()
    draw.keepdims()
    x, y = draw_variables(draw)
    weights = draw.weights(x, REAL, 0.3)
    draw.where()
    draw.by()
    natural = np.promote_types(variance_dtype(x, weights), variance_dtype(y, weights))
    dtype = draw.option("dtype", 0.3, generate.FLOATS, natural)
    ddof = draw.option("ddof", 0.5 * (name == "covariance"), [0, 1, 1, 2.5, -1, 7], 0)
    kept = draw.kept
    if draw.option("skipna", 0.5, [True, True, True, False]):
        kept = kept & (x == x) & (y == y)
    mask = draw.empty_outputs(kept) if draw.is_masked else None

    def values_of(field):
        reduce = functools.partial(pair_oracle.reduction, field, x, y, draw.axes, dtype, ddof=ddof)
        return draw.each_output(lambda own: reduce(weights=weights, where=own), kept)

    expected = [Expected(values_of(field), mask) for field in pair_oracle.fields_of(name)]

    def call(**arguments):
        result = getattr(efp, name)(**arguments)
        return (result.slope, result.intercept) if len(expected) == 2 else result

    return draw.case(name, *expected, call=call)


def extreme(draw):
    name, a = draw.pick(["min", "max", "nanmin", "nanmax"]), draw.data(dtypes=REAL)
    draw.axis()
    keepdims = draw.keepdims()
    draw.where()
    others = [i for i in range(draw.ndim) if i not in draw.axes]
    rows, kept = (x.transpose(*others, *draw.axes) for x in (a, draw.kept))
    values = np.zeros([draw.shape[i] for i in others], a.dtype)
    empty, errors = np.zeros(values.shape, bool), set()
    for index in np.ndindex(values.shape):
        chosen = rows[(*index, ...)][kept[index]].tolist()
        numbers = [x + 0 for x in chosen if x == x]
        counted = numbers if name.startswith("nan") else chosen
        empty[index] = not counted
        if numbers and len(numbers) == len(counted):
            values[index] = (max if name.endswith("max") else min)(numbers)
        elif chosen:
            values[index] = np.nan
        elif not draw.is_masked:
            errors.add(ValueError)
    if keepdims:
        values, empty = (np.expand_dims(x, draw.axes) for x in (values, empty))
    return draw.case(name, Expected(values, empty if draw.is_masked else None, frozenset(errors)))
