"""Exact totals by group."""

from __future__ import annotations

import math
from typing import NamedTuple, overload

import numpy as np

from .. import _core
from .._operands.convert import integer
from .._operands.inputs import Inputs, read
from .._operands.output import Rounding
from .._operation import Operation
from .._plan import Layout, NewAxis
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

COUNT, FLOAT = np.dtype(np.intp), np.dtype(np.float64)


def value_range(inputs: Inputs, ranks: AnyRanks, call: str) -> tuple[float, float]:
    """Over all ranks: both NaN if any value is, and +inf and -inf if there is none."""
    low, high = _core.value_range(inputs.values.data, inputs.selection())
    ends = ranks.maximum(call, [0.0, 0.0, 1.0] if math.isnan(low) else [-low, high, 0.0])
    return (math.nan, math.nan) if ends[2] else (0.0 - ends[0], ends[1] + 0.0)


def _count_groups(low: float, high: float, minlength: int) -> int:
    if low < 0:
        raise ValueError(f"ids must not be negative, but the least is {low:.0f}")
    groups = max(int(max(high, -1)) + 1, minlength)
    if groups >= 2**40:
        raise ValueError(f"a result of {groups} groups is too large to allocate")
    np.empty(groups, FLOAT)  # a result that cannot be allocated fails here, on every rank
    return groups


class Bincount(NamedTuple):
    axes: Shape
    dtype: DType
    minlength: int
    groups: int | None  # None if each piece has to find its own

    @property
    def layout(self) -> Layout:
        known = self.minlength or math.nan if self.groups is None else self.groups
        return (NewAxis(known),)  # type: ignore[arg-type]

    @property
    def masks_empty_outputs(self) -> bool:
        return False

    def signature(self) -> str:
        return f"bincount, weighted {self.dtype is FLOAT}, minlength {self.minlength}"

    def _own_groups(self, inputs: Inputs) -> int:
        low, high = value_range(inputs, ALONE, "")
        if 0 < self.minlength <= high:
            raise ValueError(
                f"the id {high:.0f} does not fit a lazy result, whose length is minlength="
                f"{self.minlength}; raise minlength, or leave it out for a result of unknown length"
            )
        return _count_groups(low, high, self.minlength)

    def partial(self, inputs: Inputs) -> PartialTotals:
        groups = self._own_groups(inputs) if self.groups is None else self.groups
        data = inputs.values.data, inputs.weight_data
        totals = _core.group(*data, inputs.selection(), None, groups)
        return PartialTotals(totals, (groups,), Operation.TOTAL, self.dtype)

    def finish(self, partial: PartialTotals) -> Rounded:
        return partial.rounded(Rounding(self.dtype))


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
    rank gets the totals for the ids of all ranks. A lazy result has length ``minlength``, which
    every id must then be below; without it, its length is unknown until it is computed.

    >>> efp.bincount([0, 1, 1, 1], weights=[2.0, 1e16, 1.0, -1e16])
    array([2., 1.])
    """
    with ranks_of(comm) as ranks:
        inputs, minlength = read(ids, weights, where), integer(minlength, "minlength")
        values = inputs.values.data
        if values.dtype.kind not in "biu" and values.size != 0:
            raise TypeError(f"ids must be integers, not {values.dtype}")
        if inputs.is_complex:
            raise TypeError(f"bincount gives float64, so it cannot take {inputs.dtypes[-1]}")
        if minlength < 0:
            raise ValueError(f"minlength must not be negative, not {minlength}")
        groups = None
        if inputs.is_lazy:
            _core.default_dtype(Operation.TOTAL, *inputs.dtypes)
        else:
            groups = _count_groups(
                *value_range(inputs, ranks, "the range of a bincount"), minlength
            )
        dtype = COUNT if inputs.weights is None else FLOAT
        plan = Bincount(tuple(range(values.ndim)), dtype, minlength, groups)
        result: Array = run(plan, inputs, ranks)
        return result
