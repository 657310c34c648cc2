"""The drawers of windows of time, and of two variables in windows."""

import datetime
import math

import generate
import numpy as np
import oracle
import window_oracle

from .draw import REAL, Draw
from .expected import Expected, round_all
from .pairs import draw_variables, variance_dtype
from .scans import MOST_TERMS, draw_field, natural_dtype


def _draw_times(draw, axis, longest):
    """Returns how far each window reaches back. Few of them hold more than ``longest``."""
    gaps = draw.pick([[1], [0, 1], [1, 2, 3], [0, 1, 1, 2, 9], [0, 0, 1, 1, 1, 1, 40]])
    ticks = np.cumsum(draw.rng.choice(gaps, draw.shape[axis]))
    window = math.ceil(np.mean(gaps) * longest ** draw.rng.random())
    kind = draw.pick(["integers", "integers", "floats", "dates"])
    if kind == "integers":
        dtype = np.dtype(draw.pick(["i8", "i8", "u8", "i4"]))
        ends = [np.iinfo(dtype).min, np.iinfo(dtype).max - int(ticks.max(initial=0))]
        times = ticks.astype(dtype) + dtype.type(draw.pick([0, *ends]))
        window = given = window - draw.pick([0, 0, 0.5])
    elif kind == "floats":  # whose differences are often within a rounding of the window
        step = draw.pick([0.1, 0.1, 1 / 3, 5e-324])
        times, window = (ticks - draw.pick([0, 7])) * step, window * step
        times, given = times.astype(draw.pick(["f8", "f8", "f4"])), window
    else:
        times = (ticks - 5).astype(draw.pick(["M8[h]", "m8[h]"]))
        times = times.astype(times.dtype.str.replace("[h]", draw.pick(["[h]", "[s]", "[ns]"])))
        forms = [f"{window}h", np.timedelta64(60 * window, "m"), datetime.timedelta(hours=window)]
        given = draw.pick(forms)
    draw.add("times", times, (axis % draw.ndim,), "times")
    draw.options["window"] = given
    return window_oracle.reach_back((ticks if kind == "dates" else times).tolist(), window)


def _longest(draw, axis):
    return min(2 * draw.shape[axis], MOST_TERMS // max(math.prod(draw.shape), 1)) + 2


def _draw_axis(draw, is_field):
    axis = 0 if is_field else draw.pick(range(-draw.ndim, draw.ndim))
    if axis != -1 or draw.chance(0.5):
        draw.options["axis"] = axis
    draw.axes = (axis % draw.ndim,)
    return axis


def _with_an_axis(draw, is_field):
    return Draw(draw.rng, (draw.pick([5, 9]), 33) if is_field else draw.shape or (1,))


def moving_in_time(draw):
    is_field = draw.chance(0.1)
    draw = _with_an_axis(draw, is_field)
    name = draw.pick(["sum", "mean", "var", "std"])
    is_spread = name in ("var", "std")
    if is_field:
        a = draw_field(draw)
    else:
        a = draw.add("a", _ordinary(draw)) if draw.chance(0.3) else draw.data()
    axis = _draw_axis(draw, is_field)
    back = _draw_times(draw, axis, _longest(draw, axis))
    weights = draw.weights(a, REAL if is_spread else generate.DTYPES, 0.3)
    draw.where()
    skipna = draw.option("skipna", 0.5, [True, True, False])
    options = {"min_count": draw.option("min_count", 0.4, [0, 0, 1, 2, 5], 1)}
    if is_spread:
        options["ddof"] = draw.option("ddof", 0.5, [1, 1, 2.5, -1], 0)
    natural = natural_dtype(name, a, weights)
    if natural.kind in "iu" and (skipna or options["min_count"]):
        natural = np.dtype(float)
    dtype = draw.format(natural, is_spread, names=("dtype",))
    kept = draw.kept & (a == a) if skipna else draw.kept
    formula = "nan" * bool(skipna) + name
    exact, counts = oracle.exact_windows(formula, a, weights, kept, axis, back, 0, **options)
    mask = counts < max(options["min_count"], 1) if draw.is_masked else None
    return draw.case(f"moving_{name}", round_all(exact, dtype, mask), part=lambda index: index)


def _ordinary(draw):
    """Values of one size, which have a loop of their own; perhaps with rain, gaps or fills."""
    values = draw.rng.standard_normal(draw.shape) + draw.pick([0, 0, 3, 288, 1e9])
    kind = draw.pick(["plain", "plain", "rain", "whole", "gaps", "times", *["fill", "fading"] * 3])
    if kind == "times":
        return 2**60 + (values * draw.pick([1, 1e9])).astype("i8")
    if kind == "whole":
        values = np.round(values)
    elif kind == "fill":
        values[draw.rng.random(draw.shape) < 0.1] = draw.pick([1e20, -1e12, 15 * 2.0**119])
    elif kind == "fading":
        values *= np.geomspace(draw.pick([1, 1e-280]), 1e-30, values.size).reshape(draw.shape)
        values *= draw.pick([1, 1e-40, 1e-285])
    elif kind != "plain":
        other = draw.pick([0, 0.1] if kind == "rain" else [np.nan, np.nan, np.inf])
        values[draw.rng.random(draw.shape) < (0.7 if kind == "rain" else 0.1)] = other
    return values.astype(draw.pick(["f8", "f8", "f4"]))


def moving_pair(draw):
    draw = _with_an_axis(draw, False)
    name, axis = draw.pick(["covariance", "correlation"]), _draw_axis(draw, False)
    is_ordinary = draw.chance(0.5)
    x, y = (draw.add(v, _ordinary(draw)) for v in "xy") if is_ordinary else draw_variables(draw)
    weights = draw.weights(x, REAL, 0.1 if is_ordinary else 0.4)
    draw.where()
    skipna = draw.option("skipna", 0.5, [True, True, False])
    longest, trimmed, ahead = _longest(draw, axis) // 2, 0, 0
    if draw.chance(0.3):
        back, align = _draw_times(draw, axis, longest), "right"
        min_count = draw.option("min_count", 0.4, [0, 1, 2, 5], 1)
    else:
        align = draw.option("align", 0.7 if draw.shape[axis] else 1, ["right", "center"])
        longest = longest if align else min(longest, draw.shape[axis])
        window = draw.options["window"] = int((longest + 1) ** draw.rng.random() ** 0.7)
        has_gaps, choices = bool(align or skipna), [0, 1, 1, int(draw.rng.integers(window + 1))]
        min_count = draw.option("min_count", 0.7 if has_gaps else 0.2, choices, window * has_gaps)
        ahead = (window - 1) // 2 if align == "center" else 0
        back, trimmed = window - 1 - ahead, 0 if align else window - 1
    ddof = draw.option("ddof", 0.5 * (name == "covariance"), [1, 1, 1, 2.5, -1], 0)
    natural = np.promote_types(variance_dtype(x, weights), variance_dtype(y, weights))
    dtype = draw.option("dtype", 0.2, generate.FLOATS, natural)
    kept = draw.kept & (x == x) & (y == y) if skipna else draw.kept
    found = window_oracle.exact_pairs(name, x, y, weights, kept, axis, back, ahead, ddof, min_count)
    exact, counts = (np.delete(a, range(trimmed), axis) for a in found)
    mask = counts < max(min_count, 1) if draw.is_masked else None
    expected = Expected(window_oracle.rounded(exact, dtype), mask)
    return draw.case(f"moving_{name}", expected, part=(lambda index: index) if align else None)
