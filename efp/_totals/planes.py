"""The only module that knows which plane of the totals holds what. docs/formats.rst lists them."""

import enum
from fractions import Fraction

from .. import _core
from .._core import PLANES_PER_QUANTITY, PREC_WIDTH, Totals


class Quantity(enum.IntEnum):
    """The first of its planes: the finite part, which the counts of NaN, +inf and -inf follow."""

    SUM_REAL = _core.SUM_REAL * PLANES_PER_QUANTITY
    SUM_IMAG = _core.SUM_IMAG * PLANES_PER_QUANTITY
    SQUARES = _core.SQUARES * PLANES_PER_QUANTITY
    WEIGHT_REAL = _core.WEIGHT_REAL * PLANES_PER_QUANTITY
    WEIGHT_IMAG = _core.WEIGHT_IMAG * PLANES_PER_QUANTITY
    COUNT = _core.COUNT * PLANES_PER_QUANTITY
    PRODUCTS = _core.PRODUCTS * PLANES_PER_QUANTITY


SUM_PLANES = _core.planes_for(_core.TOTAL)
_POISON = range(1, PLANES_PER_QUANTITY)


def quantities_in(is_complex: bool, has_moments: bool) -> tuple[Quantity, ...]:
    sums = (Quantity.SUM_REAL, Quantity.SUM_IMAG) if is_complex else (Quantity.SUM_REAL,)
    return (*sums, Quantity.SQUARES, Quantity.WEIGHT_REAL) if has_moments else sums


def copy_quantity(
    to: Totals,
    target: Quantity,
    at: int,
    source: Totals,
    quantity: Quantity,
    start: int,
    count: int,
) -> None:
    """``count`` totals of ``quantity`` from ``start`` on become those of ``target`` from ``at``."""
    to.copy_planes(target, at, source, quantity, start, count, PLANES_PER_QUANTITY)


def copy_totals(to: Totals, at: int, source: Totals) -> None:
    to.copy_planes(0, at, source, 0, 0, len(source), _core.PLANES)


def as_sums(totals: Totals, quantity: Quantity) -> Totals:
    """New totals whose real sum is this quantity."""
    sums = Totals(len(totals))
    copy_quantity(sums, Quantity.SUM_REAL, 0, totals, quantity, 0, len(totals))
    return sums


def with_weights(totals: Totals, weights: Totals) -> Totals:
    """New totals with these sums, whose weights are the real and imaginary sums of ``weights``."""
    both = totals.copy()
    both.copy_planes(Quantity.WEIGHT_REAL, 0, weights, 0, 0, len(both), 2 * PLANES_PER_QUANTITY)
    return both


def with_finite_sums(totals: Totals, sums: Totals) -> Totals:
    """New totals with the poison and the counts of these, and the finite parts of ``sums``."""
    both = totals.copy()
    for plane in (Quantity.SUM_REAL, Quantity.SUM_IMAG):
        both.copy_planes(plane, 0, sums, plane, 0, len(both), 1)
    return both


def poison_as_sums(totals: Totals) -> list[Totals]:
    """The real sums' counts of NaN, +inf and -inf, each as the real sums of new totals."""
    counts = [Totals(len(totals)) for _ in _POISON]
    for plane, count in zip(_POISON, counts, strict=True):
        count.copy_planes(0, 0, totals, plane, 0, len(totals), 1)
    return counts


def digits_of(totals: Totals) -> tuple[int, tuple[int, ...]]:
    """Of the first real sum: the place of its lowest digit, and the digits from there up."""
    return totals.digits(Quantity.SUM_REAL, 0)


def read_fraction(totals: Totals, plane: int = Quantity.SUM_REAL, index: int = 0) -> Fraction:
    low, digits = totals.digits(plane, index)
    units = sum(digit << PREC_WIDTH * place for place, digit in enumerate(digits))
    return units * Fraction(2) ** (PREC_WIDTH * low)


def read_poison(totals: Totals) -> list[int]:
    """The first real sum's counts of NaN, +inf and -inf, however large."""
    return [int(read_fraction(totals, plane)) for plane in _POISON]


def write_fraction(totals: Totals, quantity: Quantity, index: int, value: Fraction | int) -> None:
    if value.denominator.bit_count() != 1:
        raise TypeError(
            f"{value} is not a binary fraction, so no accumulator holds it exactly; to round it "
            "first, call float()"
        )
    low = (1 - value.denominator.bit_length()) // PREC_WIDTH
    units = (abs(value.numerator) << -low * PREC_WIDTH) // value.denominator
    sign = -1 if value < 0 else 1
    if units.bit_length() > 2**13:
        raise OverflowError("the number is beyond the range of an accumulator")
    shifts = range(0, units.bit_length(), PREC_WIDTH)
    totals.set_digits(quantity, index, low, [sign * ((units >> s) % 2**PREC_WIDTH) for s in shifts])
