"""The distance of a computed result from the exact one."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array, Shape
from ._exact import Exact, Part

_BLOCK = 1 << 14  # sums whose temporaries stay in cache


class Result(NamedTuple):
    """One method's result, and its distance from the exact, unrounded value.

    Each field is a scalar, or if axes remain an array. Of a complex result's parts, the worse
    counts. Where the exact value rounds to NaN or infinity, every field but ``value`` is NaN.
    """

    #: What the method returned.
    value: Any
    #: The value minus the exact one.
    error: Any
    #: The size of the error in units in the last place of the exact value. Rounding once gives 0.5
    #: at most. It is infinite for any miss of a value that is zero, and for a NaN or infinity in
    #: place of a finite value.
    ulps: Any
    #: Correct decimal digits: ``-log10`` of the relative error, from 0 to the dtype's precision.
    digits: Any


class _Block:
    """Flat, real, exact values, each held as its nearest value in a dtype and the rest in ulps."""

    def __init__(self, exact: Part, dtype: np.dtype[Any]) -> None:
        self._rest: Any = 0.0
        if dtype.kind in "iu":
            # An integer sum is either right or off by a multiple of 2**64, which float64 shows.
            self._nearest = exact.rounded(np.dtype(float))
            self._ulp: Any = 1.0
            self._is_zero = np.zeros(self._nearest.shape, bool)
            self._finest = float(np.iinfo(dtype).max)
            return
        info = np.finfo(dtype)
        self._finest = 2.0 ** (info.nmant + 1)  # over the relative error of one rounding
        self._nearest = exact.rounded(dtype).astype(float)
        finite = np.where(np.isfinite(self._nearest), self._nearest, 0)
        fraction, exponent = np.frexp(np.maximum(abs(finite), float(info.smallest_normal)))
        ulp = np.ldexp(1.0, exponent - 1 - info.nmant)
        in_ulps, is_inexact = exact.beyond(finite, ulp)
        # A sum that rounded up to a power of two lies among the finer floats below it.
        rounded_up = is_inexact & (np.signbit(in_ulps) != np.signbit(finite))
        finer = rounded_up & (fraction == 0.5) & (exponent - 1 > info.minexp)
        self._ulp, self._rest = ulp / (1 + finer), in_ulps * (1 + finer)
        self._is_zero = (self._nearest == 0) & ~is_inexact

    def _in_ulps(self, high: Array, low: Array) -> Array:
        ulps: Array = (high - low) / self._ulp
        if np.isinf(ulps).any():  # perhaps only the difference overflowed
            ulps = np.where(np.isinf(ulps), high / self._ulp - low / self._ulp, ulps)
        return ulps

    def _settle(self, ulps: Array, one: Array, other: Array) -> Array:
        """Where there is no last place to count in, two values agree or are infinitely apart.

        Where the exact sum is not finite, there is nothing to measure from.
        """
        odd = np.flatnonzero(self._is_zero | ~np.isfinite(ulps))
        one, other = one[odd], other[odd]
        ulps[odd] = np.where((one == other) | (np.isnan(one) & np.isnan(other)), 0, np.inf)
        ulps[~self.is_finite] = np.nan
        return ulps

    @property
    def is_finite(self) -> Array:
        finite: Array = np.isfinite(self._nearest)
        return finite

    def measure(self, values: Array) -> tuple[Array, Array, Array]:
        """The error, its size in ulps, and the correct digits."""
        values = values.astype(float, copy=False)
        # No cancellation: a difference in the dtype is zero, or at least twice the rest. A library
        # may answer in float64 for narrower data, and the rest is then still good to 2**-54 ulps.
        signed = self._in_ulps(values, self._nearest) - self._rest
        ulps = self._settle(abs(signed), values, self._nearest)
        error = np.where(np.isfinite(ulps), signed * self._ulp, values - self._nearest)
        error[ulps == 0] = 0
        ratio = np.fmax(abs(self._nearest / self._ulp + self._rest) / ulps, 1)
        ratio[ulps == 0] = self._finest
        error[~self.is_finite] = ratio[~self.is_finite] = np.nan
        return error, ulps, np.log10(np.minimum(ratio, self._finest))

    def spread(self, values: list[Array]) -> Array:
        """The distance from the least of the values to the greatest, in ulps."""
        least, greatest = (values[0].astype(float) for _ in range(2))
        for value in values[1:]:
            np.fmin(least, value, out=least)  # only the greatest becomes NaN, so a lone one shows
            np.maximum(greatest, value, out=greatest)
        return self._settle(self._in_ulps(greatest, least), least, greatest)


class Yardstick:
    """Measures flat arrays of computed results against the exact ones, in the ulps of a dtype."""

    @np.errstate(all="ignore")
    def __init__(self, exact: Exact, shape: Shape, dtype: np.dtype[Any]) -> None:
        self._shape, self._is_complex = shape, dtype.kind == "c"
        part_dtype = np.empty(0, dtype).real.dtype
        self._blocks = [
            (part, span, _Block(exact.part(span, part), part_dtype))
            for span in (slice(i, i + _BLOCK) for i in range(0, math.prod(shape), _BLOCK))
            for part in ("real", "imag")[: 1 + self._is_complex]
        ]

    def is_finite(self) -> Array:
        """Which of the flat exact values round to a finite number, and so have errors."""
        finite = np.ones(math.prod(self._shape), bool)
        for _, span, block in self._blocks:
            finite[span] &= block.is_finite
        return finite

    @np.errstate(all="ignore")
    def measure(self, values: Array) -> Result:
        error = np.empty(values.size, complex if self._is_complex else float)
        ulps, digits = np.zeros(values.size), np.full(values.size, np.inf)
        for part, span, block in self._blocks:
            found = block.measure(getattr(values[span], part))
            getattr(error, part)[span] = found[0]
            np.maximum(ulps[span], found[1], out=ulps[span])
            np.minimum(digits[span], found[2], out=digits[span])
        return Result(*(x.reshape(self._shape)[()] for x in (values, error, ulps, digits)))

    @np.errstate(all="ignore")
    def spread(self, values: list[Array]) -> Any:
        ulps = np.zeros(values[0].size)
        for part, span, block in self._blocks:
            found = block.spread([getattr(value[span], part) for value in values])
            np.maximum(ulps[span], found, out=ulps[span])
        return ulps.reshape(self._shape)[()]
