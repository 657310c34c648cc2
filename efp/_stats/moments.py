"""Exact sums of weights, values and squares, from which statistics are rounded on demand."""

from __future__ import annotations

from typing import Self

from .. import _core
from .._operands.shared_ids import SharedIds
from .._operation import Operation
from .._totals import planes
from .._totals.array import TotalsArray
from .._typing import ArrayLike, Axis, Comm, DenseOrSparse, DTypeLike, Result, Where
from .accumulators import Accumulator
from .unrounded_plan import keep_unrounded

_MOMENTS = Operation.VARIANCE | Operation.UNROUNDED
_NANMOMENTS = _MOMENTS | Operation.SKIP_NAN


class Moments(TotalsArray):
    """Exact sums from which means and variances follow, for data that comes in parts.

    ``Moments(shape)`` has seen no data, and ``+`` merges two. They are indexed, compared and stored
    as an :class:`Accumulator` is. Unless you give a dtype, results are float64, or complex128 for a
    complex mean.

    >>> m = efp.moments([1.0, 2.0]) + efp.moments([3.0, 4.0])
    >>> m.mean(), m.var(), m.weight
    (np.float64(2.5), np.float64(1.25), np.float64(4.0))
    """

    _KIND = _core.KIND_MOMENTS
    _ROUNDED_BY = ".mean(), .var() or .std()"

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
        """Add the data ``a`` to these moments, and return them.

        The arguments are those of :func:`moments`, whose result broadcasts to this shape. With
        ``by``, the number of groups is the length of these moments on that axis.
        """
        operation = _NANMOMENTS if skipna else _MOMENTS
        options = keepdims, where, weights, comm, by, groups
        own = keep_unrounded(Moments, operation, a, axis, *options, into=self)
        return self._add_in_place(own, 1)

    def mean(self, *, dtype: DTypeLike | None = None) -> Result:
        """The weighted mean, rounded once."""
        return self._round(Operation.MEAN, dtype)

    def var(self, ddof: float = 0, *, dtype: DTypeLike | None = None) -> Result:
        """The variance, with divisor ``weight - ddof``, rounded once."""
        return self._round(Operation.VARIANCE, dtype, ddof)

    def std(self, ddof: float = 0, *, dtype: DTypeLike | None = None) -> Result:
        """The standard deviation, rounded once."""
        return self._round(Operation.STD, dtype, ddof)

    @property
    def weight(self) -> Result:
        """The sum of the weights, or the count if there were none, as float64."""
        totals = planes.as_sums(self._totals, planes.Quantity.WEIGHT_REAL)
        return Accumulator._wrap(totals, self._shape, False).value()

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        self = self.copy()
        weight = self._printed(lambda part: part.weight)
        mean, std = self._printed(Moments.mean), self._printed(Moments.std)
        return f"<{self._title()}: weight {weight}, mean {mean}, std {std}>"

    def _repr_html_(self) -> str:
        return self.copy()._html(
            ["weight", "mean", "std", "var"],
            lambda one: [str(x) for x in (one.weight, one.mean(), one.std(), one.var())],
        )


def moments(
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
) -> Moments:
    """The exact :class:`Moments` of ``a``. The arguments are those of :func:`accumulate`."""
    operation = _NANMOMENTS if skipna else _MOMENTS
    return keep_unrounded(
        Moments, operation, a, axis, keepdims, where, weights, comm, by, groups, may_delay=True
    )
