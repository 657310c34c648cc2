"""The exact, unrounded value of a statistic: what it rounds to, and how far it lies from that."""

import math
from typing import Protocol, Self

import numpy as np

from .._core import PREC_WIDTH
from .._stats.accumulators import Accumulator, accumulate
from .._stats.moments import Moments, moments
from .._totals import planes
from .._totals.array import TotalsArray
from .._totals.planes import Quantity
from .._typing import Array, ArrayLike, Axis, DType, Where
from ._statistic import SUM, Statistic


class Part(Protocol):
    """A flat array of exact real numbers."""

    def rounded(self, dtype: DType) -> Array: ...

    def beyond(self, nearest: Array, ulp: Array) -> tuple[Array, Array]:
        """Each number less ``nearest``, in units of ``ulp``, and whether it differs at all."""


class _Sums:
    def __init__(self, sums: Accumulator) -> None:
        self._sums = sums

    def rounded(self, dtype: DType) -> Array:
        return np.asarray(self._sums.value(dtype))

    def beyond(self, nearest: Array, ulp: Array) -> tuple[Array, Array]:
        rest = self._sums - nearest
        return np.asarray(rest.value(divisor=ulp)), np.asarray(rest != Accumulator(rest.shape))


class _Quotients:
    """Means, variances or their roots. No accumulator holds a quotient, so Python's integers do."""

    def __init__(self, exact: "Exact", part: str) -> None:
        self._exact, self._part = exact, part

    def rounded(self, dtype: DType) -> Array:
        is_complex = self._exact.totals._is_complex and not self._exact.statistic.has_squares
        if not is_complex:
            return self._exact.rounded(dtype)
        values: Array = getattr(self._exact.rounded(np.promote_types(dtype, "F")), self._part)
        return values

    def beyond(self, nearest: Array, ulp: Array) -> tuple[Array, Array]:
        rest, is_inexact = np.zeros(len(ulp)), np.zeros(len(ulp), bool)
        places = np.flatnonzero(np.isfinite(self.rounded(np.dtype(float))))
        counts = (nearest / ulp)[places].astype(np.int64).tolist()
        exponents = (np.frexp(ulp)[1] - 1)[places].tolist()
        power = 2 if self._exact.statistic.name == "std" else 1
        for i, count, exponent in zip(places.tolist(), counts, exponents, strict=True):
            above, below = self._exact.quotient(i, self._part)
            above <<= max(-exponent, 0) * power
            below <<= max(exponent, 0) * power
            excess = above - count**power * below
            if excess and abs(excess) < below << 64:  # more means that the result overflowed
                is_inexact[i], rest[i] = True, excess / below
                if power == 2:  # sqrt(v) - n = (v - n**2) / (sqrt(v) + n), in which nothing cancels
                    root = math.sqrt(above / below)
                    rest[i] = rest[i] / (root + count) if count else root
        return rest, is_inexact


class Exact:
    """The exact values of a statistic, as the totals that they follow from."""

    def __init__(self, statistic: Statistic, totals: TotalsArray, ddof: float) -> None:
        self.statistic, self.totals, self.ddof = statistic, totals, ddof
        self._quantities = [Quantity.SUM_REAL, Quantity.WEIGHT_REAL]
        self._quantities += [Quantity.SQUARES] * statistic.has_squares
        self._quantities += [Quantity.SUM_IMAG, Quantity.WEIGHT_IMAG] * totals._is_complex

    def with_totals(self, totals: TotalsArray) -> Self:
        return type(self)(self.statistic, totals, self.ddof)

    def rounded(self, dtype: DType) -> Array:
        try:
            return np.asarray(self.totals._round(self.statistic.operation, dtype, self.ddof))
        except OverflowError:  # NumPy's integers wrap, so Python's show what they missed
            return np.array([int(total.as_fraction()) for total in self._sums()], object)

    def _sums(self) -> Accumulator:
        totals = self.totals
        return Accumulator._wrap(totals._totals, totals.shape, totals._is_complex)

    def is_poisoned(self) -> Array:
        return np.asarray(sum(self._sums().poison) > 0)

    def part(self, span: slice, part: str) -> Part:
        """The real or the imaginary part of some of the flat values."""
        if self.statistic is SUM:
            return _Sums(getattr(self._sums()[span], part))
        return _Quotients(self.with_totals(self.totals[span]), part)

    def quotient(self, index: int, part: str = "real") -> tuple[int, int]:
        """A mean or a variance as a numerator and a denominator, which is not negative."""
        found = [self.totals._totals.digits(quantity, index) for quantity in self._quantities]
        lowest = min([low for low, _ in found])
        integers = []  # in units of 2**(PREC_WIDTH * lowest)
        for low, digits in found:
            units = 0
            for digit in reversed(digits):
                units = (units << PREC_WIDTH) + digit
            integers.append(units << PREC_WIDTH * (low - lowest))
        total, weight = integers[:2]
        total_imag, weight_imag = integers[-2:] if self.totals._is_complex else (0, 0)
        if not self.statistic.has_squares:
            if part == "imag":
                total, total_imag = total_imag, -total
            return total * weight + total_imag * weight_imag, weight**2 + weight_imag**2
        above, freedom = weight * integers[2] - total**2 - total_imag**2, weight
        if self.ddof:
            lost, scale = float(self.ddof).as_integer_ratio()
            lost <<= max(-PREC_WIDTH * lowest, 0)
            scale <<= max(PREC_WIDTH * lowest, 0)
            above, freedom = above * scale, weight * scale - lost
        if freedom < 0 < weight:
            return 0, 0
        return (above, weight * freedom) if weight * freedom >= 0 else (-above, -weight * freedom)

    def is_defined(self, index: int) -> bool:
        """Whether the formula has a value for finite terms."""
        if self.statistic is SUM:
            return True
        above, below = self.quotient(index)
        return below > 0 and (above >= 0 or self.statistic.name != "std")


def exact_totals(
    statistic: Statistic, values: Array, axis: Axis, where: Where, weights: ArrayLike | None
) -> TotalsArray:
    """Totals that merge by adding, from which ``statistic`` follows."""
    if statistic.has_squares:
        return moments(values, axis, where=where, weights=weights)
    sums = accumulate(values, axis, where=where, weights=weights)
    if statistic is SUM:
        return sums
    # Not by moments(), which would also sum squares and so refuse complex weights.
    factors = np.broadcast_to(True if weights is None else weights, values.shape)
    both = planes.with_weights(sums._totals, accumulate(factors, axis, where=where)._totals)
    return Moments._wrap(both, sums.shape, sums._is_complex)
