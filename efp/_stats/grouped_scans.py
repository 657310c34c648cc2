"""Running sums by group. A piece hands on the exact total of each group that it meets."""

from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._operands.convert import Operand
from .._operands.ids import largest_id, read_ids, renumbered
from .._operands.inputs import Inputs
from .._operands.output import Rounding, arrays_in
from .._operation import Operation, describe, flagged
from .._optional import is_lazy
from .._ranks import AnyRanks, Ranks
from .._run import run_scan
from .._totals.partial import PartialTotals
from .._totals.positions import positions_along
from .._typing import Array, ArrayLike, DType, Rounded, Shape
from .grouped_plan import GroupTotals


def _numbered(ids: Array) -> tuple[Array, Array]:
    """Some ids, which include those met, and each element's place among them."""
    largest = largest_id(ids)
    if largest <= ids.size:
        return np.arange(largest + 1), ids
    met, places = renumbered(ids, largest)
    return met, np.broadcast_to(places, ids.shape)


class GroupCarry(GroupTotals):
    __slots__ = ()

    def before(self, ranks: Ranks, call: str) -> Self:
        assert self.met is not None
        met = np.unique(np.concatenate(ranks.allgather(call, self.met)))
        totals = self.among(met)
        totals.votes_on_dtype = self.totals.votes_on_dtype
        return type(self)(totals.before(ranks, call), self.axis, met)

    def starts_of(self, ids: Array) -> _core.Totals:
        """The totals that these groups start from, with the axis of groups first."""
        assert self.met is not None
        known = np.union1d(self.met, ids)
        totals = self.among(known)
        positions = positions_along(totals.shape, self.axis, np.searchsorted(known, ids))
        shape = (*totals.shape[: self.axis], len(ids), *totals.shape[self.axis + 1 :])
        return totals.totals.gather(np.moveaxis(positions.reshape(shape), self.axis, 0).copy())


class GroupedRunningSums(NamedTuple):
    operation: Operation
    axes: Shape
    dtype: DType
    dtype_was_given: bool
    drops: bool  # some id may be -1, so the result is masked
    flattens: bool = False

    def signature(self) -> str:
        return describe(self.operation) + ", by groups"

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def carry(self, inputs: Inputs) -> GroupCarry:
        ids = inputs.operands["by"].data
        met, places = renumbered(ids, largest_id(ids))
        inputs = inputs._replace(by=Operand(places), groups=len(met))
        counted = flagged(self.operation, False, True)
        totals = PartialTotals.of(
            counted, inputs, self.axes, False, self.dtype, self.dtype_was_given
        )
        return GroupCarry(totals, self.axes[0], met)

    def apply(self, inputs: Inputs, before: GroupCarry | None, out: Array | None) -> Rounded:
        (axis,), data = self.axes, inputs.values.data
        ids = np.broadcast_to(inputs.operands["by"].data.reshape(-1), data.shape[axis])
        is_masked = inputs.is_masked or bool(before and before.totals.is_masked)
        names, places = _numbered(ids)
        results = arrays_in(
            _core.scan_by(
                flagged(self.operation, masked=is_masked),
                data,
                inputs.weight_data,
                axis,
                inputs._replace(by=None).selection(),
                Rounding(before.totals.dtype if before else self.dtype),
                np.require(places, np.int64, ["C", "A"]),
                len(names),
                *([before.starts_of(names)] if before and data.size else []),
            )
        )
        if self.drops:
            if not is_masked:
                results.append(np.zeros_like(results[0], bool))
            dropped: tuple[slice | Array, ...] = (*[slice(None)] * axis, ids < 0)
            results[0][dropped], results[1][dropped] = 0, True
        return (results[0], results[1]) if len(results) > 1 else results[0]


def cumulate_by(
    operation: Operation,
    inputs: Inputs,
    axes: Shape,
    by: ArrayLike,
    dtype: tuple[DType, bool],
    ranks: AnyRanks,
    out: Array | None,
) -> Any:
    """``dtype`` is the result's, and whether the caller gave it."""
    if len(axes) != 1:
        raise ValueError(f"by= runs along one axis, so data of shape {inputs.shape} needs axis=")
    ids = read_ids(inputs, by, axes)
    if any(n != 1 for i, n in enumerate(ids.data.shape) if i != axes[0]):
        raise ValueError(
            f"by= must be 1-D along axis {axes[0]} for a cumulative sum, but has the shape "
            f"{ids.data.shape}"
        )
    if is_lazy(ids.data):
        drops = True  # only its chunks can tell
    else:
        drops = bool(ids.data.min(initial=0) < 0)
        if drops:
            largest_id(ids.data)  # refuses those below -1
        drops |= np.ma.isMaskedArray(by)
    drops = bool(ranks.maximum("the ids of a cumulative sum", [float(drops)])[0])
    plan = GroupedRunningSums(operation, axes, *dtype, drops)
    inputs = inputs._replace(by=ids)
    sums = run_scan(plan, inputs, ranks, out)
    if drops and inputs.is_lazy:
        return sums.map_blocks(np.ma.asanyarray, meta=np.ma.zeros((0,) * sums.ndim, plan.dtype))
    return sums
