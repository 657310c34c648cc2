"""The drawers of filters, integrals and grouped running sums."""

import math

import filter_oracle
import generate
import numpy as np
import oracle

from efp._ranks import ranks_of
from efp._stats.integrals import divided_integral

from .arguments import Operand
from .draw import REAL, Draw
from .expected import round_all
from .scans import natural_dtype

MOST_TERMS = 700  # that the oracle adds
MOST_ELEMENTS = 150


def _small(draw):
    """A draw with an axis, and few enough elements."""
    shape = draw.shape or (draw.pick([1, 2, 9]),)
    return Draw(
        draw.rng,
        shape if math.prod(shape) <= MOST_ELEMENTS else generate.shape(draw.rng, 100) or (7,),
    )


def _axis(draw, axes=None):
    axes = axes or range(-draw.ndim, draw.ndim)
    axis = draw.option("axis", 0.8 if -1 in axes else 1, axes, -1) % draw.ndim
    draw.axes = (axis,)
    return axis


def _taps(draw, window):
    kind, rng = draw.rng.integers(6), draw.rng
    if kind < 2:
        return rng.integers(-draw.chance(0.3) * 3, 5, window).astype(draw.pick(["i8", "f8", "f4"]))
    if kind == 2:
        return rng.integers(1, 3, window) * draw.pick([0.25, 0.1, -1 / 3, 5e-324, 1e307])
    if kind == 3:
        return rng.standard_normal(window)
    taps = generate.values(rng, (window,), draw.pick(["f8", "f8", "f4", "f2", "i4", "u1", "?"]))
    return np.where(np.isfinite(taps), taps, taps.dtype.type(1))


def _near_ties(draw, dtype):
    """One, half its last place and a hair, so that many short windows lie at or by a midpoint."""
    step = float(np.finfo(dtype).eps)
    choices = [1, 1 + step, step / 2, step / 4, 0, 0, step**2 / 64, -(2.0**-140)]
    scale = draw.pick([1, 1, -(2.0**100), 2.0**-930 if dtype == "f8" else 1])
    return draw.add("a", (draw.rng.choice(choices, draw.shape) * scale).astype(dtype))


def _field(draw):
    values = draw.rng.standard_normal(draw.shape) * draw.pick([1, 1, 100])
    values = np.round(values) if draw.chance(0.2) else values
    values[draw.rng.random(draw.shape) < draw.pick([0, 0, 0.02, 0.5])] = draw.pick([np.nan, 0])
    return draw.add("a", values.astype(draw.pick(["f8", "f4"])))


def filtered(draw, shapes=((3, 33), (6, 33)), is_plain=False, most_taps=MOST_TERMS):
    kind = draw.rng.random() * (0.4 if is_plain else 1)
    draw = Draw(draw.rng, draw.pick(shapes)) if kind < 0.1 or is_plain else _small(draw)
    draw = draw if any(draw.shape) else Draw(draw.rng, (1,))
    if kind < 0.3:
        a = (
            _field(draw)
            if kind < 0.1 + 0.15 * is_plain
            else _near_ties(draw, draw.pick(["f8", "f8", "f4"]))
        )
    else:
        a = draw.data(dtypes=draw.pick([generate.DTYPES] * (not is_plain) + [["f8", "f4"]]))
    name, align = draw.pick(["sum", "mean"]), draw.option("align", 0.75, ["right", "center"])
    axis = _axis(draw, [i for i in range(-draw.ndim, draw.ndim) if draw.shape[i] or align])
    longest = min(draw.shape[axis] * (3 if align else 1), MOST_TERMS // max(a.size, 1) + 2)
    longest = min(longest, most_taps)
    window = draw.options["window"] = int((longest + 1) ** draw.rng.random() ** 0.7)
    taps = draw.options["window_weights"] = _taps(draw, window)
    weights = draw.weights(a, probability=0.25 * (not is_plain))
    if not is_plain:
        draw.where()
    skipna = draw.option("skipna", 0.5, [True, True, False])
    has_gaps = bool(align or skipna)
    counts = [0, 1, 1, int(draw.rng.integers(window + 1))]
    min_count = draw.option("min_count", 0.7 if has_gaps else 0.2, counts, window * has_gaps)
    natural = natural_dtype(name, a, weights)
    if natural.kind in "iu" and (has_gaps or min_count or taps.dtype.kind == "f"):
        natural = np.dtype(float)
    elif natural.kind == "u" and taps.min() < 0:
        natural = np.dtype(np.int64)
    dtype = draw.format(natural, names=("dtype",))
    kept = draw.kept & (a == a) if skipna else draw.kept
    ahead = (window - 1) // 2 if align == "center" else 0
    found = filter_oracle.exact_filter(name, a, weights, kept, axis, taps, ahead, min_count)
    exact, counts = (x if align else np.delete(x, range(window - 1), axis) for x in found)
    expected = round_all(exact, dtype, counts < max(min_count, 1) if draw.is_masked else None)
    return draw.case(f"moving_{name}", expected, part=(lambda index: index) if align else None)


def filtered_in_place(draw):
    """Long runs of floats with no mask, which have a loop of their own."""
    return filtered(draw, [(75,), (140,), (2, 72), (3, 65), (4, 64)], True)


def filtered_or_scaled(draw):
    """So has a filter of one weight."""
    if draw.chance(0.25):
        return filtered(draw, [(9,), (3, 10), (10, 2), (2, 3, 5)], True, 1)
    return filtered(draw)


def _coordinates(draw, y, axis):
    axes = (axis,) if draw.chance(0.6) else tuple(range(draw.ndim))
    shape = tuple(draw.shape[i] if i == axis or draw.chance(0.8) else 1 for i in axes)
    if draw.chance(0.5):
        return draw.add("x", draw.values(shape, draw.like(y, generate.DTYPES)), axes)
    rising = np.cumsum(draw.rng.random(shape), axes.index(axis)) - draw.pick([0, 0, 2, -1e3])
    return draw.add("x", (rising * draw.pick([1, -1])).astype(draw.pick(["f8", "f8", "f4"])), axes)


def integral(draw):
    draw = _small(draw)
    y, axis = draw.data("y", draw.pick([generate.DTYPES, REAL, ["f8", "f4"]])), _axis(draw)
    x = _coordinates(draw, y, axis) if draw.chance(0.65) else None
    steps = [0.1, -3, 0, 5e-324, 1e308, 2**60 + 1, np.float32(0.3), 1 - 2j, math.inf]
    dx = draw.option("dx", 0.6 * (x is None), steps, 1.0)
    natural = np.result_type(y, dx if x is None else x)
    natural = natural if natural.kind in "fc" else np.dtype(float)
    dtype = np.dtype(draw.option("dtype", 0.2, draw.formats(natural, True), natural))
    exact, counts = filter_oracle.exact_integrals(y, x, np.array(dx).item(), draw.kept, axis)
    if draw.chance(0.55):
        if not draw.shape[axis]:
            exact = np.empty((*draw.shape[:axis], 1, *draw.shape[axis + 1 :]), object)
            exact.fill((oracle.ZERO, oracle.ZERO))
        whole = exact[(*[slice(None)] * axis, -1, ...)]
        mask = np.asarray(counts.max(axis, initial=0) == 0) if draw.is_masked else None
        return draw.case("trapezoid", round_all(whole, dtype, mask))
    is_empty = (counts == 0) & (np.indices(draw.shape)[axis] > 0)
    expected = round_all(exact, dtype, is_empty if draw.is_masked else None)
    if draw.option("initial", 0.8, [0]) is None:
        return draw.case(
            "cumulative_trapezoid", expected.part((*[slice(None)] * axis, slice(1, None)))
        )
    return draw.case("cumulative_trapezoid", expected, part=lambda index: index)


def integral_in_units(draw):
    """What the accessor calls for a unit of time that does not divide the steps."""
    draw = _small(draw)
    if not all(draw.shape):
        return integral(draw)
    y, axis = draw.data("y", draw.pick([REAL, ["f8", "f4"]])), draw.rng.integers(draw.ndim).item()
    draw.axes, divisor = (axis,), draw.pick([3, 24, 24, 86400, 2**53 - 1, 2**53])
    unit = draw.pick([1, min(divisor, 86400)])  # whole units give as many ties as plain sums have
    x = draw.add("x", np.cumsum(draw.rng.integers(4, size=draw.shape[axis])) * unit, (axis,))
    dtype, is_cumulative = np.dtype(draw.pick(["f8", "f8", "f4", "f2"])), draw.chance(0.5)
    exact, counts = filter_oracle.exact_integrals(y, x, 1.0, draw.kept, axis)
    for index in np.ndindex(exact.shape):
        exact[index] = oracle.divided(exact[index], divisor)

    def call(y, x, comm=None):
        with ranks_of(comm) as ranks:
            return divided_integral(y, x, divisor, axis, dtype, is_cumulative, ranks)

    is_empty = (counts == 0) & ((np.indices(draw.shape)[axis] > 0) | (not is_cumulative))
    expected = round_all(exact, dtype, is_empty if draw.is_masked else None)
    if is_cumulative:
        return draw.case("divided integral", expected, call=call, part=lambda index: index)
    last = (*[slice(None)] * axis, -1, ...)
    whole = round_all(exact[last], dtype, is_empty[last] if draw.is_masked else None)
    return draw.case("divided integral", whole, call=call)


def running_by(draw):
    draw = _small(draw)
    name, a = draw.pick(["cumsum", "nancumsum"]), draw.data()
    axis = draw.option("axis", 1 if draw.ndim > 1 else 0.5, range(-draw.ndim, draw.ndim), 0)
    axis %= draw.ndim
    draw.axes, length = (axis,), draw.shape[axis]
    weights = draw.weights(a, probability=0.3 * (a.size * length <= 4 * MOST_TERMS))
    draw.where()
    ids = draw.rng.integers(-draw.chance(0.3), draw.pick([1, 2, 3, 6, 40]), size=length)
    ids = draw.pick(
        [ids, ids, np.sort(ids), np.resize(draw.rng.permutation(draw.pick([2, 5])), length)]
    )
    dtype = draw.pick(["i8", "i8", "i4", "i1"] + ["u1", "u8"] * bool(ids.min(initial=0) == 0))
    if dtype == "i8" and draw.chance(0.3):
        ids = np.where(ids < 0, -1, ids * 10**13)
    mask = draw.rng.random(length) < 0.3 if draw.chance(0.15) else None
    mask = mask if mask is not None and mask.any() else None
    draw.operands["by"] = Operand(ids.astype(dtype), (axis,), mask)
    ids = ids if mask is None else np.where(mask, -1, ids)
    dtype = draw.format(natural_dtype("sum", a, weights))
    kept = draw.kept & (a == a) if name == "nancumsum" else draw.kept
    exact, counts = filter_oracle.exact_running_by(a, weights, kept, axis, ids)
    dropped = draw.operands["by"].spread(ids < 0, a.shape)
    is_masked = draw.is_masked or (ids < 0).any()
    empty = dropped | ((counts == 0) & draw.is_masked) if is_masked else None
    return draw.case(name, round_all(exact, dtype, empty), part=lambda index: index)


DRAWERS = [filtered, filtered_or_scaled, filtered_in_place, running_by]
DRAWERS += [integral, integral, integral_in_units]
