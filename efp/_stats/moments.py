"""Exact sums of weights, values and squares, from which statistics are rounded on demand."""

from typing import Any, Self

from numpy.typing import DTypeLike

from .. import _core
from .._operands.inputs import Axis
from .._run.local import keep
from .._totals.array import Exact
from .accumulators import Accumulator


class Moments(Exact):
    """An array of exact moments, for statistics that are streamed over files or time steps.

    ``Moments(shape)`` has seen no data. ``+`` merges two. They index, compare and are stored as
    an :class:`Accumulator` is. Results are float64, or complex128 for a complex mean, unless told.

    >>> m = efp.moments([1.0, 2.0]) + efp.moments([3.0, 4.0])
    >>> m.mean(), m.var(), m.weight
    (np.float64(2.5), np.float64(1.25), np.float64(4.0))
    """

    _KIND = _core.KIND_MOMENTS

    def add(self, a: Any, axis: Axis = None, **options: Any) -> Self:
        """Merge in ``moments(a, axis, **options)``, and return these moments."""
        return self._add_in_place(moments(a, axis, **options), 1)

    def mean(self, *, dtype: DTypeLike | None = None) -> Any:
        """The weighted mean, rounded once."""
        return self._round(_core.MEAN, dtype)

    def var(self, ddof: float = 0, *, dtype: DTypeLike | None = None) -> Any:
        """The variance, with divisor ``weight - ddof``, rounded once."""
        return self._round(_core.VARIANCE, dtype, ddof)

    def std(self, ddof: float = 0, *, dtype: DTypeLike | None = None) -> Any:
        """The standard deviation, rounded once."""
        return self._round(_core.STD, dtype, ddof)

    @property
    def weight(self) -> Any:
        """The sum of the weights, or the count if there were none, as float64."""
        totals = self._planes(
            _core.WEIGHT_REAL * _core.PLANES_PER_QUANTITY, _core.PLANES_PER_QUANTITY
        )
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
    a: Any,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    weights: Any = None,
    skipna: bool = False,
    comm: Any = None,
) -> Moments:
    """The exact :class:`Moments` of ``a``. The arguments are those of :func:`accumulate`."""
    operation = _core.VARIANCE | _core.SKIP_NAN * bool(skipna)
    return Moments._wrap(*keep(operation, a, axis, keepdims, where, weights, comm))
