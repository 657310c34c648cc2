"""Solves for the free values of a line, in rationals, so that its statistic lands by a tie.

Tests take their answers from the oracle, so a mistake here can only make a line easy.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import oracle

PAIRS = ("covariance", "correlation", "slope", "intercept", "rmse")
POWERS = ("skew", "kurtosis")  # of a higher degree in each value; a ddof of 1 is bias=False
SQUARES = ("var", "std", "norm", "correlation", "rmse")  # these are quadratic in each value
ROOTS = (*SQUARES[1:], "skew")
HALF = Fraction(1, 2)


class Line(NamedTuple):
    """Lists of floats. The statistics of one variable are those of ``y``."""

    y: list
    x: list
    weights: list


def last_place(value, dtype):
    """The spacing of ``dtype`` at a fraction."""
    info, size = np.finfo(dtype), abs(value)
    exponent = size.numerator.bit_length() - size.denominator.bit_length() if size else info.minexp
    exponent -= size < Fraction(2) ** exponent
    return Fraction(2) ** (max(exponent, info.minexp) - info.nmant)


def offset_from_tie(value, dtype):
    """How far a fraction lies above the nearest midpoint, in last places."""
    return value / last_place(value, dtype) % 1 - HALF


class _Sums(NamedTuple):
    """Of the weights, and of their products with the named factors."""

    w: Fraction
    x: Fraction
    xx: Fraction
    y: Fraction
    yy: Fraction
    xy: Fraction
    yyy: Fraction
    yyyy: Fraction

    @classmethod
    def of(cls, line, statistic):
        """Those that the statistic does not need are 0."""

        def total(is_needed, *factors):
            terms = zip(line.weights, *factors, strict=True)
            return oracle.sum_of_products(terms) if is_needed else 0

        x, y, is_pair = line.x, line.y, statistic in PAIRS
        return cls(
            total(True),
            total(is_pair, x),
            total(is_pair, x, x),
            total(True, y),
            total(statistic in SQUARES + POWERS, y, y),
            total(is_pair, x, y),
            *(total(statistic in POWERS, *[y] * power) for power in (3, 4)),
        )

    def with_values(self, w, x, value):
        """After ``y`` goes from 0 to ``value`` in places whose own sums are ``w`` and ``x``."""
        if value == 0:
            return self
        term = w * value
        higher = (self.yyy + term * value**2, self.yyyy + term * value**3)
        return _Sums(*self[:3], self.y + term, self.yy + term * value, self.xy + x * value, *higher)

    def quotient(self, recipe):
        """The numerator and denominator of the statistic, or of its square if it is a root."""
        w, x, xx, y, yy, xy, yyy, yyyy = self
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
            case "rmse":
                return yy - 2 * xy + xx, w
            case "skew":
                above, below = (w * w * yyy - 3 * w * y * yy + 2 * y**3) ** 2, (w * yy - y * y) ** 3
                if not recipe.ddof:
                    return above, below
                return above * w * (w - 1), below * (w - 2) ** 2 * (w > 2)
            case "kurtosis":
                below = (w * yy - y * y) ** 2
                above = w**3 * yyyy - 4 * w * w * y * yyy + 6 * w * y * y * yy - 3 * y**4
                if not recipe.ddof:
                    return above - 3 * below, below
                above = (w * w - 1) * above - 3 * (w - 1) ** 2 * below
                return above, below * (w - 2) * (w - 3) * (w > 3)


def _goal(recipe, sums, hair):
    """The quotient at a hair from a midpoint above its present value, or None if it has none."""
    above, below = sums.quotient(recipe)
    if below <= 0:
        return None
    is_root = recipe.statistic in ROOTS
    value = oracle.root(above / below) if is_root else above / below
    step = last_place(value, recipe.result)
    aim = (math.floor(value / step + HALF) + HALF + hair) * step
    return aim * aim if is_root else aim


def _least_zero(function, is_quadratic):
    """The zero of a polynomial that is nearest to 0, or 0 if it has none."""
    c = function(0)
    if c == 0:
        return 0
    after = function(1)
    a = (after + function(-1)) / 2 - c if is_quadratic else 0
    b = after - a - c
    if a == 0:
        return -c / b if b else 0
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return 0
    return -2 * c / (b + oracle.root(discriminant) * (1 if b > 0 else -1))


def _secant_zero(function, size):
    """Nearly a zero of the function that is well within ``size`` of 0, or else 0."""
    before, now = Fraction(0), last_place(size, float) / 2**20
    earlier = function(before)
    for _ in range(6):
        latest = function(now)
        if abs(latest * (now - before)) >= abs(latest - earlier) * size:
            return before
        after = now - latest * (now - before) / (latest - earlier)
        step = last_place(after, float) / 4
        before, earlier, now = now, latest, round(after / step) * step
        if abs(now) < size / 2**50 or now == before:
            break
    return now


def solve(recipe, line, free, hair, grid=0, from_mean=False):
    """Set each free value in turn, so that it removes most of what the one before left.

    Those still to be set count as 0, or as the mean of the others.
    """
    line.y[free.start : free.stop] = [0.0] * len(free)
    sums = _Sums.of(line, recipe.statistic)
    factors = [
        (Fraction(line.weights[i]), oracle.product(line.weights[i], line.x[i])) for i in free
    ]
    later_w, later_x = sum(w for w, _ in factors), sum(x for _, x in factors)

    def waiting_value(own):
        return own.y / (own.w - later_w) if from_mean and own.w != later_w else Fraction(0)

    def completed(own):
        return own.with_values(later_w, later_x, waiting_value(own))

    def miss(change):
        above, below = completed(sums.with_values(w, x, start + change)).quotient(recipe)
        return above - goal * below

    goal = _goal(recipe, completed(sums), hair)
    for i, (w, x) in zip(free, factors, strict=True) if goal is not None else ():
        start = waiting_value(sums)
        later_w, later_x = later_w - w, later_x - x
        if recipe.statistic in POWERS:
            wanted = start + _secant_zero(miss, Fraction(max(map(abs, line.y))))
        else:
            wanted = start + _least_zero(miss, recipe.statistic in SQUARES)
        step = max(last_place(wanted, recipe.dtype), grid)
        value = round(wanted / step) * step
        # A later square can add what this one leaves, but could not take back an excess.
        if recipe.statistic in SQUARES and i != free[-1] and abs(wanted - start) > step:
            value = (math.floor if wanted > start else math.ceil)(wanted / step) * step
        if abs(value) <= float(np.finfo(recipe.dtype).max):
            sums, line.y[i] = sums.with_values(w, x, value), float(value)


def add_squares(recipe, line, free):
    """Make a tie of a line whose neighbours mirror each other about the free values, of weight 1.

    A quadratic has no dyadic zero, but free pairs keep the mean and add any sum of squares.
    """
    sums = _Sums.of(line, recipe.statistic)
    if recipe.statistic == "correlation":  # its frame makes it y[0] + y[2] over the norm of y
        exponent = math.frexp(max(map(abs, line.y)))[1] + len(line.y).bit_length()
        missing = (Fraction(4) ** exponent - sums.yy) / 2
    elif (goal := _goal(recipe, sums, 0)) is not None:
        above, below = sums.quotient(recipe)
        missing = (goal * below - above) / (
            2 if recipe.statistic in ("norm", "rmse") else 2 * sums.w
        )
    else:
        return
    lowest_bit = (missing.numerator & -missing.numerator).bit_length()
    grid = Fraction(2) ** ((lowest_bit - missing.denominator.bit_length()) // 2)
    for i in free[:-1:2]:
        root = oracle.root(missing)
        step = max(grid, last_place(root, recipe.dtype))
        root = root // step * step
        missing -= root * root
        centre = Fraction(line.y[i])
        pair = [float(oracle.round_fraction(centre + x, recipe.dtype)) for x in (root, -root)]
        if all(map(math.isfinite, pair)):
            line.y[i : i + 2] = pair
