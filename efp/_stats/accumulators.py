"""Exact sums that are kept unrounded."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from .. import _core
from .._operands.convert import operand
from .._operands.shared_ids import SharedIds
from .._operation import Operation
from .._totals import planes
from .._totals.array import Summand, TotalsArray
from .._totals.planes import Quantity
from .._typing import Array, ArrayLike, Axis, Comm, DenseOrSparse, DTypeLike, Result, Where
from .unrounded_plan import keep_unrounded

_SUM = Operation.TOTAL | Operation.UNROUNDED
_NANSUM = _SUM | Operation.SKIP_NAN


class Poison(NamedTuple):
    """How many inputs were NaN, +inf and -inf: integers, or arrays of them."""

    nan: int | Array
    posinf: int | Array
    neginf: int | Array


def describe_poison(poison: Poison) -> str:
    """Empty if there is none."""
    counts = zip(poison, ("NaN", "+inf", "-inf"), strict=True)
    return ", ".join(f"{count} {kind}" for count, kind in counts if count)


class Accumulator(TotalsArray):
    """An array of exact sums, called totals, that have not been rounded.

    ``Accumulator(shape)`` is all zeros. ``+``, ``-`` and ``==`` work element by element with
    another accumulator, a number or an array, and broadcast. :meth:`value` rounds the totals.

    Indexing makes a copy, so update a part with a single index, as in ``acc[i, j] += x``.
    ``acc[i][j] += x`` and ``acc[i].add(x)`` are a ``TypeError``.

    Each total counts its NaN and infinite inputs, and subtracting does not remove those. Several
    threads may update and read one accumulator at once.

    >>> drift = efp.accumulate([1e21, 1.0]) - efp.accumulate([1e21])
    >>> float(drift)
    1.0
    """

    _KIND = 0
    _ROUNDED_BY = ".value()"

    @classmethod
    def _coerce(cls, value: object) -> Self:
        if isinstance(value, TotalsArray):
            return super()._coerce(value)
        if isinstance(value, int | Fraction):
            totals = _core.Totals(1)
            planes.write_fraction(totals, Quantity.SUM_REAL, 0, value)
            return cls._wrap(totals, (), False)
        return keep_unrounded(cls, _SUM, value, (), False, True, None, None)

    def _add_in_place(self, value: object, sign: int) -> Self:
        if isinstance(value, np.ndarray) and value.size > 1 and value.shape == self._shape:
            data, mask = operand(value)
            if data.dtype.kind in "biuf":
                data = (
                    np.where(mask, data.dtype.type(0), data)
                    if isinstance(mask, np.ndarray)
                    else data
                )
                if self._added_elements(np.ascontiguousarray(data), sign):
                    return self
        return super()._add_in_place(value, sign)

    def add(
        self,
        a: ArrayLike,
        axis: Axis = None,
        *,
        keepdims: bool = False,
        where: Where = True,
        weights: DenseOrSparse | None = None,
        by: ArrayLike | None = None,
        groups: int | None = None,
        skipna: bool = False,
        comm: Comm | SharedIds | None = None,
    ) -> Self:
        """Add the exact sum of ``a`` to this accumulator, and return the accumulator.

        The arguments are those of :func:`accumulate`, and the sum broadcasts to this accumulator's
        shape. With ``by``, the number of groups is this accumulator's length on that axis.
        """
        operation = _NANSUM if skipna else _SUM
        options = keepdims, where, weights, comm, by, groups
        sums = keep_unrounded(Accumulator, operation, a, axis, *options, into=self)
        return self._add_in_place(sums, 1)

    def __sub__(self, other: Summand | Self) -> Self:
        return self._plus(other, -1)

    def __rsub__(self, other: Summand | Self) -> Self:
        return self._coerce(other)._plus(self, -1)

    def __isub__(self, other: Summand | Self) -> Self:
        return self._add_in_place(other, -1)

    def __neg__(self) -> Self:
        totals, is_complex = self._state
        return self._wrap(totals.negated(), self._shape, is_complex)

    def __pos__(self) -> Self:
        return self.copy()

    def _part(self, quantity: Quantity) -> Self:
        sums = planes.as_sums(self._totals, quantity)
        return self._wrap(sums, self._shape, False)._as_part_of(self)

    @property
    def real(self) -> Self:
        """The real parts."""
        return self._part(Quantity.SUM_REAL)

    @property
    def imag(self) -> Self:
        """The imaginary parts."""
        return self._part(Quantity.SUM_IMAG)

    def value(self, dtype: DTypeLike | None = None, *, divisor: Summand | Self = 1) -> Result:
        """Round each total once, to ``dtype``. The default is float64, or complex128.

        Each total is first divided exactly by ``divisor``, which is a number, an array or an
        accumulator. Where that is zero, the result is NaN.
        """
        if type(divisor) is int and divisor == 1:
            return self._round(Operation.TOTAL, dtype)
        below = self._coerce(divisor)
        shape = self._common_shape(below)
        (sums, is_complex), (weights, weights_complex) = self._spread(shape), below._spread(shape)
        ratio = self._wrap(planes.with_weights(sums, weights), shape, is_complex or weights_complex)
        return ratio._round(Operation.MEAN, dtype)

    def _require_scalar(self, use: str) -> None:
        if self._shape:
            raise TypeError(
                f"{use} needs a scalar accumulator, not one of shape {self._shape}; index it, or "
                "call .value() for an array"
            )

    def __float__(self) -> float:
        self._require_scalar("float()")
        return float(self.value(np.float64))

    def __complex__(self) -> complex:
        self._require_scalar("complex()")
        return complex(self.value(np.complex128))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def as_fraction(self) -> Fraction:
        """The exact value of one real total. If it met NaN or inf, that is a ``ValueError``."""
        self._require_scalar("as_fraction()")
        self = self.copy()
        if self._is_complex:
            raise TypeError("a complex sum is not a fraction; take .real or .imag first")
        if any(self.poison):
            raise ValueError(f"the sum is not finite: it met {self.poison}")
        return planes.read_fraction(self._totals)

    @property
    def poison(self) -> Poison:
        """The counts of NaN, +inf and -inf inputs. Each part of a complex input counts."""
        self = self.copy()
        totals = (self.real + self.imag if self._is_complex else self)._totals
        if not self._shape:
            return Poison(*planes.read_poison(totals))
        counts = (self._wrap(x, self._shape, False) for x in planes.poison_as_sums(totals))
        return Poison(*(np.asarray(count.value(np.int64)) for count in counts))

    def __repr__(self) -> str:
        return f"<{self._title()}: {self._printed(Accumulator.value)}>"

    def _cells(self) -> list[str]:
        value = self.value()
        rest = f"{(self - value).value():.3g}" if np.isfinite(value) else ""
        return [str(value), rest, describe_poison(self.poison) or "none"]

    def _repr_html_(self) -> str:
        return self.copy()._html(["rounded", "exact - rounded", "poison"], Accumulator._cells)


def accumulate(
    a: ArrayLike,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    skipna: bool = False,
    comm: Comm | SharedIds | None = None,
) -> Accumulator:
    """The exact sum as an :class:`Accumulator`, without rounding it.

    The arguments are those of :func:`sum`, and ``skipna`` leaves out NaN. For a Dask array, the
    result is a ``dask.delayed`` value.

    >>> efp.accumulate([0.1, 0.2]).as_fraction()
    Fraction(10808639105689191, 36028797018963968)
    """
    operation = _NANSUM if skipna else _SUM
    return keep_unrounded(
        Accumulator, operation, a, axis, keepdims, where, weights, comm, by, groups, may_delay=True
    )


def accumulate_now(
    a: ArrayLike, axis: Axis = None, *, where: Where = True, weights: ArrayLike | None = None
) -> Accumulator:
    """For callers that cannot use a delayed value."""
    return keep_unrounded(Accumulator, _SUM, a, axis, False, where, weights, None)
