"""The drawers of running sums and moving windows."""

import math

import generate
import numpy as np
import oracle

from .draw import REAL, Draw, numpy_dtype
from .expected import round_all

MOST_TERMS = 2500  # that the oracle adds, if it takes each output from scratch


def natural_dtype(name, a, weights):
    if weights is None:
        return numpy_dtype(getattr(np, name), a.dtype)
    if name == "sum":
        return numpy_dtype(np.sum, np.result_type(a, weights))
    mean = np.result_type(a, weights, *[float] * (a.dtype.kind in "biu"))
    return mean if name == "mean" else np.finfo(mean).dtype


def _operands(draw, a, axis, may_weigh, dtypes=generate.DTYPES):
    if axis is not None:
        draw.axes = (axis % draw.ndim,)
    weights = draw.weights(a, dtypes, 0.35 * may_weigh)
    draw.where()
    return weights


def cumulative(draw):
    dtypes = ["i8"] if draw.chance(0.2) else generate.DTYPES  # which has a loop of its own
    name, a = draw.pick(["cumsum", "nancumsum"]), draw.data(dtypes=dtypes)
    axis = draw.option("axis", 0.8, range(-draw.ndim, draw.ndim) or [None])
    length = a.size if axis is None else a.shape[axis]
    weights = _operands(draw, a, axis, a.size * length <= 2 * MOST_TERMS)
    dtype = draw.format(natural_dtype("sum", a, weights))
    kept = np.asarray(draw.kept & (a == a)) if name == "nancumsum" else draw.kept
    if axis is None:
        a, kept, weights = (x if x is None else x.reshape(-1) for x in (a, kept, weights))
    if weights is None:
        exact, counts = oracle.exact_running(a, kept, axis or 0)
    else:
        exact, counts = oracle.exact_windows("sum", a, weights, kept, axis or 0, length, 0)

    def part(index):
        row = math.prod(draw.shape[1:])
        return slice(index[0].start * row, index[0].stop * row) if axis is None else index

    expected = round_all(exact, dtype, counts == 0 if draw.is_masked else None)
    return draw.case(name, expected, split_axes=draw.axes[:1], part=part)


def draw_field(draw):
    """Wide rows of floats, often with NaN on land. They have loops of their own."""
    values = draw.values(draw.shape, draw.pick(["f8", "f4"]))
    if draw.chance(0.6):
        values = draw.rng.standard_normal(draw.shape).astype(values.dtype)
    if draw.chance(0.5):
        values[:, draw.rng.integers(9) : 25] = np.nan
    return draw.add("a", values)


def moving(draw):
    is_field = draw.chance(0.2)
    shape = (draw.pick([3, 6]), 33) if is_field else draw.shape
    draw = Draw(draw.rng, shape if any(shape) else (1,))
    name, a = (
        draw.pick(["sum", "mean", "var", "std"]),
        draw_field(draw) if is_field else draw.data(),
    )
    is_spread = name in ("var", "std")
    align = draw.option("align", 0.75, ["right", "center"])
    axes = [0] if is_field else [i for i in range(-draw.ndim, draw.ndim) if draw.shape[i] or align]
    axis = draw.option("axis", 0.8 if -1 in axes else 1, axes, -1)
    longest = min(draw.shape[axis] * (3 if align else 1), MOST_TERMS // max(a.size, 1) + 2)
    window = draw.options["window"] = int((longest + 1) ** draw.rng.random())
    weights = _operands(draw, a, axis, not is_field, REAL if is_spread else generate.DTYPES)
    skipna = draw.option("skipna", 0.5, [True, True, False])
    has_gaps = bool(align or skipna)
    counts = [0, 1, 1, int(draw.rng.integers(window + 1))]
    min_count = draw.option("min_count", 0.7 if has_gaps else 0.2, counts, window * has_gaps)
    options = {"min_count": min_count}
    if is_spread:
        options["ddof"] = draw.option("ddof", 0.5, [1, 1, 2.5, -1], 0)
    natural = natural_dtype(name, a, weights)
    if natural.kind in "iu" and (has_gaps or min_count):
        natural = np.dtype(float)
    dtype = draw.format(natural, is_spread, names=("dtype",))
    ahead = (window - 1) // 2 if align == "center" else 0
    kept = draw.kept & (a == a) if skipna else draw.kept
    formula = "nan" * bool(skipna) + name
    found = oracle.exact_windows(
        formula, a, weights, kept, axis, window - 1 - ahead, ahead, **options
    )
    exact, counts = (x if align else np.delete(x, range(window - 1), axis) for x in found)
    expected = round_all(exact, dtype, counts < max(min_count, 1) if draw.is_masked else None)
    return draw.case(f"moving_{name}", expected, part=(lambda index: index) if align else None)
