"""Exact totals by group."""

from __future__ import annotations

import math
from typing import NamedTuple, overload

import numpy as np

from .. import _core
from .._operands.convert import Operand, integer
from .._operands.ids import id_range
from .._operands.inputs import Inputs, read
from .._operands.output import Rounding
from .._operation import Operation
from .._plan import Layout
from .._ranks import ALONE, AnyRanks, ranks_of
from .._run import run
from .._totals.partial import PartialTotals
from .._typing import (
    Array,
    ArrayLike,
    Comm,
    DaskArray,
    DType,
    Labelled,
    Lazy,
    Rounded,
    Shape,
    Where,
)
from .grouped_plan import Grouped, GroupTotals, check_room

COUNT, FLOAT = np.dtype(np.intp), np.dtype(np.float64)


def value_range(inputs: Inputs, ranks: AnyRanks, call: str) -> tuple[float, float]:
    """Over all ranks: both NaN if any value is, and +inf and -inf if there is none."""
    low, high = _core.value_range(inputs.values.data, inputs.selection())
    ends = ranks.maximum(call, [0.0, 0.0, 1.0] if math.isnan(low) else [-low, high, 0.0])
    return (math.nan, math.nan) if ends[2] else (0.0 - ends[0], ends[1] + 0.0)


def as_grouped_sum(inputs: Inputs, keys: Operand) -> Inputs:
    """The weights, or ones, as values to be summed by ``keys``."""
    where, shape = inputs.placement() or inputs.where, inputs.shape
    values = inputs.weights or Operand(np.array(True))
    try:
        if values.data.shape != shape:
            values = values.rearranged(lambda array: np.broadcast_to(array, shape))
    except ValueError:
        raise ValueError(
            f"weights of shape {values.data.shape} could not be broadcast to the data's shape "
            f"{shape}"
        ) from None
    return Inputs(values, None, where, dtypes=(values.data.dtype,), by=keys)


class Tally(NamedTuple):
    """The plan of a sum over all axes, whose result is never masked."""

    axes: Shape
    dtype: DType
    layout: Layout = ()
    masks_empty_outputs: bool = False

    def signature(self) -> str:
        return "sum over all bins"

    def partial(self, inputs: Inputs) -> PartialTotals:
        partial = PartialTotals.of(Operation.TOTAL, inputs, self.axes, False, self.dtype)
        partial.is_masked = False
        return partial

    def finish(self, partial: PartialTotals) -> Rounded:
        return partial.rounded(Rounding(self.dtype))

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        values, selection, rounding = inputs.values.data, inputs.selection(), Rounding(self.dtype)
        return _core.reduce(Operation.TOTAL, values, None, None, False, selection, rounding, None)


def _largest_kept(inputs: Inputs, ranks: AnyRanks = ALONE) -> int:
    """On any rank. An id that is left out may be anything."""
    is_whole = inputs.selection() is None
    low, high = id_range(inputs.values.data, 0) if is_whole else value_range(inputs, ALONE, "")
    below, high = ranks.maximum("the range of a bincount", [-float(low), float(high)])
    if below > 0:
        raise ValueError(
            f"ids must not be negative, but the least is {-below:.0f}; to leave those out, pass "
            "where=ids >= 0"
        )
    return int(max(high, -1))


class Bincount(NamedTuple):
    sums: Grouped
    minlength: int

    @property
    def axes(self) -> Shape:
        return self.sums.axes

    @property
    def layout(self) -> Layout:
        return self.sums.layout

    @property
    def dtype(self) -> DType | None:
        return self.sums.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return False

    def signature(self) -> str:
        return f"bincount, weighted {self.dtype is FLOAT}, minlength {self.minlength}"

    def _summands(self, inputs: Inputs) -> Inputs:
        ids = inputs.values
        if self.sums.is_lazy:
            largest = _largest_kept(inputs)
            if 0 < self.minlength <= largest:
                raise ValueError(
                    f"the id {largest} does not fit a lazy result, whose length is minlength="
                    f"{self.minlength}; raise minlength, or leave it out for a result of unknown "
                    "length"
                )
            check_room(largest + 1)
            if (kept := inputs.kept()) is not True:
                ids = Operand(np.where(kept, ids.data.astype(np.intp), -1))
        return as_grouped_sum(inputs, ids)

    def partial(self, inputs: Inputs) -> GroupTotals:
        return self.sums.partial(self._summands(inputs))

    def finish(self, partial: GroupTotals) -> object:
        return self.sums.finish(partial)

    def direct(self, inputs: Inputs, out: Array | None) -> object:
        return self.sums.direct(self._summands(inputs), out)


@overload
def bincount(
    ids: Labelled,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    where: Where = True,
    comm: Comm | None = None,
) -> Array | DaskArray: ...
@overload
def bincount(
    ids: Lazy, weights: ArrayLike | None = None, minlength: int = 0, *, where: Where = True
) -> DaskArray: ...
@overload
def bincount(
    ids: ArrayLike,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    where: Where = True,
    comm: Comm | None = None,
) -> Array: ...
def bincount(
    ids: ArrayLike | Labelled | Lazy,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    where: Where = True,
    comm: Comm | None = None,
) -> Array | DaskArray:
    """The number of elements with each id, or the exact sum of their weights as float64.

    ``ids`` may have any shape, and ``weights`` and ``where`` broadcast to it. With ``comm``, every
    rank gets the result for the ids of all ranks.

    For a Dask array, give ``minlength``, which must then be above every id. Without it, the length
    of the result is unknown until it is computed.

    >>> efp.bincount([0, 1, 1, 1], weights=[2.0, 1e16, 1.0, -1e16])
    array([2., 1.])
    """
    if (plain := _core.plain_bincount(ids, weights, minlength, where, comm, None)) is not None:
        return plain
    with ranks_of(comm) as ranks:
        inputs, minlength = read(ids, weights, where), integer(minlength, "minlength")
        values = inputs.values.data
        if not inputs.is_lazy and (selection := inputs.selection()):
            plain = _core.plain_bincount(
                values, inputs.weight_data, minlength, True, comm, selection
            )
            if plain is not None:
                return plain
        if values.dtype.kind not in "biu" and values.size != 0:
            raise TypeError(
                f"ids must be integers, not {values.dtype}; number other keys with "
                "pandas.factorize, or use efp.histogram"
            )
        if inputs.is_complex:
            raise TypeError(
                f"bincount gives float64, so it cannot take {inputs.dtypes[-1]}; use "
                "efp.sum(weights, by=ids)"
            )
        if minlength < 0:
            raise ValueError(f"minlength must not be negative, not {minlength}")
        _core.default_dtype(Operation.TOTAL, *inputs.dtypes)
        groups = minlength or None
        if not inputs.is_lazy:
            groups = max(_largest_kept(inputs, ranks) + 1, minlength)
        check_room(groups or 0)
        tally = Tally(tuple(range(values.ndim)), COUNT if inputs.weights is None else FLOAT)
        plan = Bincount(Grouped(tally, groups, inputs.is_lazy), minlength)
        result: Array = run(plan, inputs, ranks)
        return result
