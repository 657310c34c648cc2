"""Exact sums that are kept unrounded."""

from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._core import PLANES_PER_QUANTITY, PREC_WIDTH
from .._operands.inputs import Axis
from .._run.local import keep
from .._totals.array import Exact


class Poison(NamedTuple):
    """How many inputs were NaN, +inf and -inf: integers, or arrays of them."""

    nan: Any
    posinf: Any
    neginf: Any


def read_fraction(totals: _core.Totals, plane: int, index: int) -> Fraction:
    low, digits = totals.digits(plane, index)
    units = sum(digit << PREC_WIDTH * place for place, digit in enumerate(digits))
    return units * Fraction(2) ** (PREC_WIDTH * low)


def write_fraction(totals: _core.Totals, plane: int, index: int, value: Fraction | int) -> None:
    if value.denominator.bit_count() != 1:
        raise TypeError(f"{value} is not a binary fraction, so no accumulator holds it exactly")
    low = (1 - value.denominator.bit_length()) // PREC_WIDTH
    units = (abs(value.numerator) << -low * PREC_WIDTH) // value.denominator
    sign = -1 if value < 0 else 1
    if units.bit_length() > 2**13:
        raise OverflowError("the number is beyond the range of an accumulator")
    shifts = range(0, units.bit_length(), PREC_WIDTH)
    totals.set_digits(plane, index, low, [sign * ((units >> s) % 2**PREC_WIDTH) for s in shifts])


class Accumulator(Exact):
    """An array of exact sums, each with its own counts of NaN and infinite inputs.

    ``Accumulator(shape)`` is all zeros. ``+``, ``-`` and ``==`` work element by element with
    another accumulator, a number or an array, and broadcast. Indexing copies, and
    ``acc[index] += x`` updates. Poison never cancels: ``acc - acc`` is poisoned if ``acc`` is.
    Threads may update and read one accumulator at once.

    >>> drift = efp.accumulate([1e21, 1.0]) - efp.accumulate([1e21])
    >>> float(drift)
    1.0
    """

    _KIND = 0

    @classmethod
    def _coerce(cls, value: Any) -> Self:
        if isinstance(value, Exact):
            return super()._coerce(value)
        if isinstance(value, int | Fraction):
            totals = _core.Totals(1)
            write_fraction(totals, 0, 0, value)
            return cls._wrap(totals, (), False)
        return cls._wrap(*keep(_core.TOTAL, value, (), False, True, None, None))

    def add(self, a: Any, axis: Axis = None, **options: Any) -> Self:
        """Add ``accumulate(a, axis, **options)`` in place, and return this accumulator."""
        return self._add_in_place(accumulate(a, axis, **options), 1)

    def __sub__(self, other: Any) -> Self:
        return self._plus(other, -1)

    def __rsub__(self, other: Any) -> Self:
        return self._coerce(other)._plus(self, -1)

    def __isub__(self, other: Any) -> Self:
        return self._add_in_place(other, -1)

    def __neg__(self) -> Self:
        totals, is_complex = self._state
        return self._wrap(totals.negated(), self._shape, is_complex)

    def __pos__(self) -> Self:
        return self.copy()

    @property
    def real(self) -> Self:
        """The real parts."""
        return self._wrap(
            self._planes(_core.SUM_REAL * PLANES_PER_QUANTITY, PLANES_PER_QUANTITY),
            self._shape,
            False,
        )

    @property
    def imag(self) -> Self:
        """The imaginary parts."""
        return self._wrap(
            self._planes(_core.SUM_IMAG * PLANES_PER_QUANTITY, PLANES_PER_QUANTITY),
            self._shape,
            False,
        )

    def value(self, dtype: DTypeLike | None = None, *, divisor: Any = 1) -> Any:
        """Each sum over ``divisor``, rounded once: to float64 or complex128 unless told.

        ``divisor`` is a number, an array or an accumulator. Where it is zero the result is NaN.
        """
        if type(divisor) is int and divisor == 1:
            return self._round(_core.TOTAL, dtype)
        below = self._coerce(divisor)
        shape = self._common_shape(below)
        (sums, is_complex), (weights, weights_complex) = self._spread(shape), below._spread(shape)
        totals = sums.copy()
        totals.copy_planes(
            _core.WEIGHT_REAL * PLANES_PER_QUANTITY,
            0,
            weights,
            0,
            0,
            len(totals),
            2 * PLANES_PER_QUANTITY,
        )
        ratio = self._wrap(totals, shape, is_complex or weights_complex)
        return ratio._round(_core.MEAN, dtype)

    def _require_scalar(self, use: str) -> None:
        if self._shape:
            raise TypeError(f"{use} needs a scalar accumulator, not one of shape {self._shape}")

    def __float__(self) -> float:
        self._require_scalar("float()")
        return float(self.value(np.float64))

    def __complex__(self) -> complex:
        self._require_scalar("complex()")
        return complex(self.value(np.complex128))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def as_fraction(self) -> Fraction:
        """The exact value of a real scalar. Poison is a ``ValueError``."""
        self._require_scalar("as_fraction()")
        self = self.copy()
        if self._is_complex:
            raise TypeError("a complex sum is not a fraction; take .real or .imag first")
        if any(self.poison):
            raise ValueError(f"the sum is not finite: it met {self.poison}")
        return read_fraction(self._totals, 0, 0)

    @property
    def poison(self) -> Poison:
        """The counts of NaN, +inf and -inf inputs. Each part of a complex input counts."""
        self = self.copy()
        totals = (self.real + self.imag if self._is_complex else self)._totals
        if not self._shape:
            return Poison(
                *(int(read_fraction(totals, plane, 0)) for plane in range(1, PLANES_PER_QUANTITY))
            )
        parts = self._wrap(totals, self._shape, False)
        planes = (parts._planes(plane, 1) for plane in range(1, PLANES_PER_QUANTITY))
        return Poison(*(self._wrap(p, self._shape, False).value(np.int64) for p in planes))

    def __repr__(self) -> str:
        return f"<{self._title()}: {self._printed(Accumulator.value)}>"

    def _poison_text(self) -> str:
        counts = zip(self.poison, ("NaN", "+inf", "-inf"), strict=True)
        return ", ".join(f"{count} {kind}" for count, kind in counts if count) or "none"

    def _cells(self) -> list[str]:
        value = self.value()
        rest = f"{(self - value).value():.3g}" if np.isfinite(value) else ""
        return [str(value), rest, self._poison_text()]

    def _repr_html_(self) -> str:
        return self.copy()._html(["rounded", "exact - rounded", "poison"], Accumulator._cells)


def accumulate(
    a: Any,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    weights: Any = None,
    skipna: bool = False,
    comm: Any = None,
) -> Accumulator:
    """As :func:`sum`, or with ``skipna`` :func:`nansum`, but not yet rounded.

    >>> efp.accumulate([0.1, 0.2]).as_fraction()
    Fraction(10808639105689191, 36028797018963968)
    """
    operation = _core.TOTAL | _core.SKIP_NAN * bool(skipna)
    return Accumulator._wrap(*keep(operation, a, axis, keepdims, where, weights, comm))
