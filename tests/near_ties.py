"""Lines of values whose exact statistic is a tie, or a hair from one. Nothing here calls efp.

Random data comes within 2**-k of a last place of a tie once in 2**k results, so it never shows an
error bound that is too small. Here the last few values of a line are free, and near_tie_solver
finds them. A line is of one of three sorts:

- Its free values are ever smaller, and reach any hair.
- All of its values lie on a grid, so that an estimate's sums may be exact and only the formula
  errs. It comes as close as the products of two steps of the grid allow.
- It has few bits and is symmetric, which lets it reach the tie itself.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import near_tie_solver as solver
import numpy as np
import oracle
import pair_oracle
import skewness_oracle
from generate import pick
from near_tie_solver import PAIRS, POWERS, SQUARES, Line

STATISTICS = ("sum", "mean", "dot", "var", "std", "norm", *PAIRS, *POWERS)
CLOSE = 30  # a hair is below 2**-CLOSE of a last place
MOST_FREE = 6  # values
MOST_SQUARES = 10  # that it takes to add up to nearly any integer of 110 bits

BASES = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "offset": lambda rng, n: rng.standard_normal(n) + pick(rng, [30, 288, -1e4, 1e6]),
    "rain": lambda rng, n: rng.gamma(0.4, size=n) * ((rng.random(n) < 0.15) | (np.arange(n) == 0)),
    "wide": lambda rng, n: np.ldexp(rng.uniform(-1, 1, n), rng.integers(-25, 25, n)),
}
# The range of the power of two that multiplies the base.
SCALES = {
    "plain": lambda info: (-3, 12),
    "squares underflow": lambda info: ((info.minexp - info.nmant) // 2, info.minexp // 2 + 60),
    "nearly subnormal": lambda info: (info.minexp - 10, info.minexp + 2 * info.nmant),
    "squares overflow": lambda info: (info.maxexp // 2 - 30, info.maxexp // 2 + 3),
    "nearly infinite": lambda info: (info.maxexp - 45, info.maxexp - 26),
}


class Recipe(NamedTuple):
    """What the lines of one call have in common. The weights of "dot" are its second factor."""

    statistic: str
    dtype: str
    result: str
    base: str
    exponent: int
    is_weighted: bool
    ddof: int
    is_tie: bool
    grid_bits: int | None  # from the first bit of the largest value down to the grid


class Frame(NamedTuple):
    """All of a line but ``y``, so that lines can share their weights and their ``x``."""

    x: list
    weights: list
    free: range


def draw_recipe(rng, statistic, **fixed):
    dtype = fixed.get("dtype") or pick(rng, ["f8", "f8", "f4"])
    result = dtype if statistic == "norm" else pick(rng, [dtype] * 9 + ["f8", "f4", "f2"])
    low, high = SCALES[pick(rng, ["plain"] * 7 + list(SCALES))](np.finfo(dtype))
    finer = rng.integers(-2, pick(rng, [6, 16, 50]))  # than a last place of the result
    if statistic in ("sum", "mean", "intercept"):  # where a step of the grid counts in full
        finer = rng.integers(25 if statistic == "intercept" else 5, 56)
    grid_bits = np.finfo(result).nmant + int(finer)
    recipe = Recipe(
        statistic,
        dtype,
        result,
        base=pick(rng, ["normal", *BASES]),
        exponent=int(rng.integers(low, high) if result != "f2" else rng.integers(-24, 3)),
        is_weighted=rng.random() < 0.3,
        ddof=pick(rng, [0, 0, 1]) * (statistic in ("var", "std", "covariance", *POWERS)),
        is_tie=rng.random() < 0.2,
        grid_bits=grid_bits if rng.random() < 0.45 else None,
    )._replace(**fixed)
    if statistic in ("norm", "dot"):
        return recipe._replace(is_weighted=statistic == "dot")
    return recipe


def exact(recipe, line, statistic=None, skips_nan=False):
    """The oracle's value."""
    name = statistic or recipe.statistic
    if name in PAIRS:
        return pair_oracle.exact(name, line.x, line.y, line.weights, recipe.ddof)
    if name in POWERS:
        return skewness_oracle.exact(name, line.y, line.weights, bias=not recipe.ddof)
    name = "nan" * skips_nan + name.replace("dot", "sum")
    return oracle.exact(name, line.y, line.weights, recipe.ddof)[0]


def _floats(values, dtype, exponent):
    with np.errstate(under="ignore"):
        return np.ldexp(values, exponent).astype(dtype).tolist()


def _line(recipe, frame, y):
    return Line(_floats(y, recipe.dtype, recipe.exponent), frame.x, frame.weights)


def _grid(values, bits):
    return Fraction(2) ** (math.frexp(np.abs(values).max())[1] - bits)


def _coarse(values, bits):
    step = float(_grid(values, bits))
    return np.round(values / step) * step


def _mirrored(values, sign):
    """Each odd place has ``sign`` times the value before it. A last one alone mirrors itself."""
    pairs = values[: len(values) // 2 * 2].reshape(-1, 2)
    pairs[:, 1] = sign * pairs[:, 0]
    values[pairs.size :] *= sign > 0
    return values


def _frame_for_ties(rng, recipe, x, weights):
    """A free value must be divided by nothing but powers of two."""
    name, end, digits = recipe.statistic, len(x) // 2 * 2, np.finfo(recipe.dtype).nmant
    fixed = 4 if name == "correlation" else 2 if end > 2 else 1
    count = 2 * MOST_SQUARES if name in SQUARES else MOST_FREE
    start = min(max(end - count, fixed), end)
    bits = pick(rng, [4, 12, digits // 2 if name in (*PAIRS, *SQUARES) else digits])
    x, weights = _coarse(x, bits), _coarse(weights, bits)
    x[start // 2 * 2 :] = weights[start // 2 * 2 :] = 1
    if name == "rmse":
        x[start // 2 * 2 :] = 0
    if name == "correlation":
        x[:], x[:4], weights[:4] = 0, 1, 1
    return _mirrored(x, -1), _mirrored(weights, 1), range(start, end)


def _frame_for_grid(rng, recipe, x, weights):
    """Free values cannot be fine, so their factors are: a weight, or a distance from the mean."""
    bits = min(recipe.grid_bits, np.finfo(recipe.dtype).nmant)
    free = range(max(len(x) - MOST_FREE, min(len(x) - 1, 2), 1), len(x))
    factors = 2.0 ** -np.linspace(bits, bits / 3, len(free))[::-1]
    weights = _coarse(weights, bits)
    for i, factor in zip(free, factors, strict=True):
        if recipe.statistic in PAIRS:
            x[i] = np.average(x[:i], weights=weights[:i]) + factor * np.abs(x).max()
        elif recipe.is_weighted and recipe.statistic not in SQUARES:
            weights[i] = 4 * factor
    return _coarse(x, bits), _coarse(weights, bits), free


def draw_frame(rng, recipe, length):
    x = BASES[pick(rng, ["normal", "offset"])](rng, length)
    x = np.arange(length, dtype=float) if rng.random() < 0.3 else x
    weights = rng.uniform(0.1, 2, length) if recipe.is_weighted else np.ones(length)
    if recipe.statistic == "dot":
        weights = rng.standard_normal(length)
    if recipe.is_tie and length > 1:
        x, weights, free = _frame_for_ties(rng, recipe, x, weights)
    elif recipe.grid_bits:
        x, weights, free = _frame_for_grid(rng, recipe, x, weights)
    else:  # each free value comes closer by as many bits as it has
        count = int(rng.integers(2 + (recipe.dtype == "f4"), MOST_FREE))
        free = range(max(length - count, 1), length)
    exponent = pick(rng, [0, recipe.exponent])
    weights = _floats(weights, recipe.dtype, exponent * (recipe.statistic == "dot"))
    return Frame(_floats(x, recipe.dtype, exponent), weights, free)


def easy_line(rng, recipe, frame):
    y = BASES[recipe.base](rng, len(frame.x))
    return _line(recipe, frame, _coarse(y, recipe.grid_bits) if recipe.grid_bits else y)


def _two_values(rng, recipe, length):
    """Ties that short lines have too, from an odd integer with one bit too many for the result."""
    least = 2 ** (np.finfo(recipe.result).nmant + 1)
    if recipe.statistic == "norm":
        k = int(rng.integers(least // 5 + 1, least // 3)) | 1
        return np.pad([3 * k / least, -4 * k / least], (0, length))[:length]
    if recipe.statistic == "std":  # half the distance, if the two weigh the same
        distance = int(rng.integers(least, 2 * least - 2)) | 1
        first = distance - int(rng.integers(distance - least, least))
    else:  # and the square of that
        least = math.isqrt(least) + 1
        distance = int(rng.integers(least, 1.4 * least)) | 1
        first = int(rng.integers(least)) * (least // 4 if recipe.base == "offset" else 1)
    return np.resize(np.ldexp([float(first), float(first - distance)], -least.bit_length()), length)


def _tie(rng, recipe, frame):
    name, free = recipe.statistic, frame.free
    y = BASES[recipe.base](rng, len(frame.x))
    digits = min(np.finfo(dtype).nmant for dtype in (recipe.dtype, recipe.result))
    if name not in SQUARES:
        y[free.start :] = 0
        line = _line(recipe, frame, _coarse(y, pick(rng, [digits // 2, digits + 1, digits + 20])))
        solver.solve(recipe, line, free, hair=0)
        return line
    if name not in PAIRS and rng.random() < (0.8 if len(y) < 12 else 0.2):
        return _line(recipe, frame, _two_values(rng, recipe, len(y)))
    y = _coarse(y, pick(rng, [digits // 4, digits // 2]))
    centre = y[-1] if name == "var" and recipe.base == "offset" else 0
    y[free] = centre
    if name == "correlation":
        y[0] = np.abs(y).max() or 1
        y[2:3] = solver.last_place(Fraction(y[0]), recipe.result) / 2
    line = _line(recipe, frame, centre + _mirrored(y - centre, -1))
    solver.add_squares(recipe, line, free)
    return line


def _come_near(rng, recipe, line, free):
    # A bound that is too small shows only if the hair is finer than the true error.
    bits = CLOSE + 1 + int(rng.integers(pick(rng, [10, 40, 40, 100, 1000])))
    grid = _grid(line.y, recipe.grid_bits) if recipe.grid_bits else 0
    hair = Fraction(pick(rng, [-1, 1, 0, 0, 0] if grid else [-1, 1]), 2**bits)
    # Small deviations have fine squares, and they keep the cancellation of a large mean.
    from_mean = bool(grid) and recipe.statistic in ("var", "std", *PAIRS[:4], *POWERS)
    solver.solve(recipe, line, free, 0 if recipe.is_tie else hair, grid, from_mean)


def hard_line(rng, recipe, frame):
    """It comes as close as its length, its grid and the range of its dtype allow."""
    if recipe.is_tie:
        return _tie(rng, recipe, frame)
    line = easy_line(rng, recipe, frame)
    _come_near(rng, recipe, line, frame.free)
    return line


def in_integers(line):
    """With ``y`` scaled by a power of two, or None if its values would then pass 2**62."""
    scale = max(value.as_integer_ratio()[1] for value in line.y)
    y = [Fraction(value) * scale for value in line.y]
    return line._replace(y=list(map(float, y))) if max(map(abs, y)) < 2**62 else None


def running_line(rng, recipe, length):
    """Its sums are hard at a few places and at the end, and stay so over some zeros."""
    least, line = MOST_FREE + 2, Line([], [], [])
    ends = length - least * rng.integers(length // least or 1, size=3)
    for end in sorted({length, *ends.tolist()}):
        start = len(line.y)
        zeros = int(rng.integers(max(end - start - least, 0) // 2 + 1)) * (rng.random() < 0.5)
        frame = draw_frame(rng, recipe, end - start - zeros)
        part = easy_line(rng, recipe, frame)
        line = Line(*(old + new for old, new in zip(line, part, strict=True)))
        _come_near(rng, recipe, line, range(start + frame.free.start, len(line.y)))
        line = Line(line.y + [0.0] * zeros, line.x + [0.0] * zeros, line.weights + [1.0] * zeros)
    return line
