"""Lines of values whose exact statistic is a tie, or a hair from one. Nothing here calls efp.

Random data comes within 2**-k of a last place of a tie once in 2**k results, so it never shows an
error bound that is too small. Here the last few values of a line are free. The aim is the midpoint
above the line's result, plus or minus a hair, and each free value in turn is solved for in
rationals and rounded, so that it removes most of what the one before left.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import oracle
import pair_oracle
from generate import pick

PAIRS = ("covariance", "correlation", "slope", "intercept")
STATISTICS = ("sum", "mean", "dot", "var", "std", "norm", *PAIRS)
ROOTS = ("std", "norm", "correlation")
SQUARES = ("var", *ROOTS)  # these are quadratic in each value
CLOSE = 30  # a hair is at most 2**-CLOSE of a last place
MOST_FREE = 5  # values; each comes closer by as many bits as it has
MOST_SQUARES = 10  # that it takes to add up to an integer of 110 bits, but for rare ones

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
    dtype: str = "f8"
    result: str = "f8"
    base: str = "normal"
    exponent: int = 0
    is_weighted: bool = False
    ddof: int = 0
    is_tie: bool = False


class Line(NamedTuple):
    """Lists of floats. The statistics of one variable are those of ``y``."""

    y: list
    x: list
    weights: list


def draw_recipe(rng, statistic, **fixed):
    dtype = fixed.get("dtype") or pick(rng, ["f8", "f8", "f4"])
    low, high = sorted(SCALES[pick(rng, ["plain"] * 7 + list(SCALES))](np.finfo(dtype)))
    recipe = Recipe(
        statistic,
        dtype,
        result=pick(rng, [dtype] * 9 + ["f8", "f4", "f2"]),
        base=pick(rng, ["normal", *BASES]),
        exponent=int(rng.integers(low, high)),
        is_weighted=rng.random() < 0.3,
        ddof=pick(rng, [0, 0, 1]) * (statistic in ("var", "std", "covariance")),
        is_tie=rng.random() < 0.25,
    )._replace(**fixed)
    if statistic == "norm":  # which has no such options
        return recipe._replace(is_weighted=False, result=dtype)
    return recipe._replace(is_weighted=True) if statistic == "dot" else recipe


def exact(recipe, line, statistic=None, skips_nan=False):
    """The oracle's value."""
    name = statistic or recipe.statistic
    if name in PAIRS:
        return pair_oracle.exact(name, line.x, line.y, line.weights, recipe.ddof)
    name = "nan" * skips_nan + name.replace("dot", "sum")
    return oracle.exact(name, line.y, line.weights, recipe.ddof)[0]


def last_place(value, dtype):
    """The spacing of ``dtype`` at a fraction."""
    info, size = np.finfo(dtype), abs(value)
    exponent = size.numerator.bit_length() - size.denominator.bit_length() if size else info.minexp
    exponent -= size < Fraction(2) ** exponent
    return Fraction(2) ** (max(exponent, info.minexp) - info.nmant)


def offset_from_tie(value, dtype):
    """How far a fraction lies above the nearest midpoint, in last places."""
    return value / last_place(value, dtype) % 1 - Fraction(1, 2)


def _midpoint_above(value, dtype):
    step = last_place(value, dtype)
    return (math.floor(value / step + Fraction(1, 2)) + Fraction(1, 2)) * step


class _Sums(NamedTuple):
    """Of the weights, and of their products with the named factors."""

    w: Fraction
    x: Fraction
    xx: Fraction
    y: Fraction
    yy: Fraction
    xy: Fraction

    @classmethod
    def of(cls, line, statistic):
        def total(is_needed, *factors):
            return (
                oracle._sum_of_products(zip(line.weights, *factors, strict=True))
                if is_needed
                else 0
            )

        x, y, is_pair = line.x, line.y, statistic in PAIRS
        return cls(
            total(True),
            total(is_pair, x),
            total(is_pair, x, x),
            total(True, y),
            total(statistic in SQUARES, y, y),
            total(is_pair, x, y),
        )

    def moved(self, line, i, change):
        """After ``change`` is added to ``y[i]``."""
        term = Fraction(line.weights[i]) * change
        squares = self.yy + term * (2 * Fraction(line.y[i]) + change)
        return self._replace(y=self.y + term, yy=squares, xy=self.xy + term * Fraction(line.x[i]))

    def quotient(self, recipe):
        """The numerator and denominator of the statistic, or of its square if it is a root."""
        w, x, xx, y, yy, xy = self
        match recipe.statistic:
            case "sum" | "dot":
                return y, 1
            case "mean":
                return y, w
            case "norm":
                return yy, 1
            case "var" | "std":
                return w * yy - y * y, w * (w - recipe.ddof)
            case "covariance":
                return w * xy - x * y, w * (w - recipe.ddof)
            case "correlation":
                return (w * xy - x * y) ** 2, (w * xx - x * x) * (w * yy - y * y)
            case "slope":
                return w * xy - x * y, w * xx - x * x
            case "intercept":
                return y * xx - x * xy, w * xx - x * x


def _goal(recipe, sums, hair):
    """What the quotient must become, or None if it has no value."""
    above, below = sums.quotient(recipe)
    if below <= 0:
        return None
    is_root = recipe.statistic in ROOTS
    midpoint = _midpoint_above(
        oracle.root(above / below) if is_root else above / below, recipe.result
    )
    aim = midpoint + hair * last_place(midpoint, recipe.result)
    return aim * aim if is_root else aim


def _change(recipe, sums, line, i, goal):
    """The least change of ``y[i]`` that meets the goal, or 0 if there is none."""

    def miss(own):
        above, below = own.quotient(recipe)
        return above - goal * below

    c = miss(sums)
    if c == 0:
        return 0
    after = miss(sums.moved(line, i, 1))
    a = (after + miss(sums.moved(line, i, -1))) / 2 - c if recipe.statistic in SQUARES else 0
    b = after - a - c
    if a == 0:
        return -c / b if b else 0
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return 0
    return -2 * c / (b + oracle.root(discriminant) * (1 if b > 0 else -1))


def _solve(recipe, line, free, hair):
    sums = _Sums.of(line, recipe.statistic)
    goal = _goal(recipe, sums, hair)
    for i in free if goal is not None else ():
        old = Fraction(line.y[i])
        wanted = old + _change(recipe, sums, line, i, goal)
        step = last_place(wanted, recipe.dtype)
        # A later square can add what this one leaves, but could not take back an excess.
        stops_short = recipe.statistic in SQUARES and i != free[-1]
        new = step * (round if not stops_short else math.floor if wanted > old else math.ceil)(
            wanted / step
        )
        if new != old and abs(new) <= float(np.finfo(recipe.dtype).max):
            sums = sums.moved(line, i, new - old)
            line.y[i] = float(new)


def _roots_of_squares(total, dtype, count):
    """Floats whose squares add up to a dyadic ``total``, if ``count`` of them are enough."""
    grid = Fraction(2) ** (
        ((total.numerator & -total.numerator).bit_length() - total.denominator.bit_length()) // 2
    )
    for _ in range(count):
        root = oracle.root(total)
        step = max(grid, last_place(root, dtype))
        root = min(root // step * step, Fraction(float(np.finfo(dtype).max)))
        total -= root * root
        yield float(root)


def _fill_squares(recipe, line, free, centre):
    """Make a tie of a line whose neighbours mirror each other about ``centre``.

    A quadratic has no dyadic root, but free pairs keep the mean and add any sum of squares.
    """
    sums = _Sums.of(line, recipe.statistic)
    if recipe.statistic == "correlation":  # here y[0] + y[2] over the norm of y
        missing = (
            4 ** Fraction(math.frexp(max(map(abs, line.y)))[1] + len(line.y).bit_length()) - sums.yy
        )
    elif (goal := _goal(recipe, sums, 0)) is None:
        return
    else:
        above, below = sums.quotient(recipe)
        missing = (goal * below - above) / (1 if recipe.statistic == "norm" else sums.w)
    roots = _roots_of_squares(missing / 2, recipe.dtype, len(free) // 2)
    for i, root in zip(free[::2], roots, strict=False):
        line.y[i : i + 2] = _floats([centre + root, centre - root], recipe.dtype)


def _floats(values, dtype, exponent=0):
    largest = float(np.finfo(dtype).max)
    with np.errstate(over="ignore", under="ignore"):
        return np.ldexp(values, exponent).clip(-largest, largest).astype(dtype).tolist()


def _coarse(values, bits):
    """With no bit more than ``bits`` below the first of the largest value."""
    step = 2.0 ** (math.frexp(np.abs(values).max())[1] - bits)
    return np.round(values / step) * step


def _mirrored(values, sign):
    """Each odd place has ``sign`` times the value before it. A last one with no partner is 0."""
    pairs = values[: len(values) // 2 * 2].reshape(-1, 2)
    pairs[:, 1] = sign * pairs[:, 0]
    values[pairs.size :] *= sign > 0
    return values


class Frame(NamedTuple):
    """All of a line but ``y``, so that lines can share their weights and their ``x``."""

    x: list
    weights: list
    free: range


def draw_frame(rng, recipe, length):
    name, info = recipe.statistic, np.finfo(recipe.dtype)
    count = min(int(rng.integers(2 + (recipe.dtype == "f4"), MOST_FREE + 1)), length - 1)
    free = range(length - count, length)
    x = (
        np.arange(length, dtype=float)
        if rng.random() < 0.3
        else BASES[pick(rng, ["normal", "offset"])](rng, length)
    )
    weights = rng.uniform(0.1, 2, length) if recipe.is_weighted else np.ones(length)
    if name == "dot":
        weights = rng.standard_normal(length)
    if recipe.is_tie and length > 2:
        # A free value must be divided by nothing but powers of two.
        end, fixed = length // 2 * 2, 4 if name == "correlation" else 2
        count = 2 * MOST_SQUARES if name in SQUARES else 6
        free = range(min(max(end - count, fixed), end), end)
        bits = pick(rng, [4, 12, info.nmant // 2 if name in (*PAIRS, *SQUARES) else info.nmant])
        x, weights = _coarse(x, bits), _coarse(weights, bits)
        x[free.start :] = weights[free.start :] = 1
        if name == "correlation":
            x[:], x[:4], weights[:4] = 0, 1, 1
        x, weights = _mirrored(x, -1), _mirrored(weights, 1)
    exponent = pick(rng, [0, recipe.exponent])
    weights = _floats(weights, recipe.dtype, exponent * (name == "dot"))
    return Frame(_floats(x, recipe.dtype, exponent), weights, free)


def easy_line(rng, recipe, frame):
    y = BASES[recipe.base](rng, len(frame.x))
    return Line(_floats(y, recipe.dtype, recipe.exponent), frame.x, frame.weights)


def _draw_hair(rng):
    """A bound that is too small shows only if the hair is finer than the true error."""
    bits = CLOSE + 1 + int(rng.integers(pick(rng, [10, 40, 40, 100, 1000])))
    return Fraction(pick(rng, [-1, 1]), 2**bits)


def _tie(rng, recipe, frame):
    name, free = recipe.statistic, frame.free
    y = BASES[recipe.base](rng, len(frame.x))
    digits = min(np.finfo(dtype).nmant for dtype in (recipe.dtype, recipe.result))
    if name not in SQUARES or len(y) == 2:
        y = _coarse(y, pick(rng, [digits // 2, digits + 1, digits + 20]))
        y[free] = 0
        line = Line(_floats(y, recipe.dtype, recipe.exponent), frame.x, frame.weights)
        _solve(recipe, line, free, 0)
        return line
    y = _coarse(y, pick(rng, [digits // 4, digits // 2]))
    centre = y[-1] if name == "var" and recipe.base == "offset" else 0
    y[free] = centre
    if name == "correlation":
        y[0] = np.abs(y).max() or 1
        y[2:3] = last_place(Fraction(y[0]), recipe.result) / 2
    y = centre + _mirrored(y - centre, -1)
    line = Line(_floats(y, recipe.dtype, recipe.exponent), frame.x, frame.weights)
    _fill_squares(recipe, line, free, math.ldexp(centre, recipe.exponent))
    return line


def hard_line(rng, recipe, frame):
    """It comes as close as its length and the range of its dtype allow."""
    if recipe.is_tie:
        return _tie(rng, recipe, frame)
    line, free = easy_line(rng, recipe, frame), frame.free
    start = 0.0
    if recipe.base == "offset" and recipe.statistic in ("var", "std") and rng.random() < 0.6:
        # Zeros would end the cancellation. Small deviations have fine squares too.
        weights = line.weights[: free.start]
        mean = oracle.exact("mean", line.y[: free.start], weights)[0]
        start = float(oracle.round_fraction(mean, recipe.dtype))
    line.y[free.start :] = [start] * len(free)
    _solve(recipe, line, free, _draw_hair(rng))
    return line


def running_line(rng, recipe, length):
    """Its sums are hard at a few places and at the end, and stay so over some zeros."""
    least = MOST_FREE + 1
    ends = sorted({length, *(length - least * rng.integers(length // least or 1, size=3)).tolist()})
    line = Line([], [], [])
    for end in ends:
        size = end - len(line.y)
        zeros = int(rng.integers(max(size - least, 0) // 2 + 1)) * (rng.random() < 0.5)
        frame = draw_frame(rng, recipe, size - zeros)
        part = easy_line(rng, recipe, frame)
        free = range(len(line.y) + frame.free.start, len(line.y) + frame.free.stop)
        line = Line(*(old + new for old, new in zip(line, part, strict=True)))
        line.y[free.start : free.stop] = [0.0] * len(free)
        _solve(recipe, line, free, 0 if recipe.is_tie else _draw_hair(rng))
        line = Line(line.y + [0.0] * zeros, line.x + [0.0] * zeros, line.weights + [1.0] * zeros)
    return line
