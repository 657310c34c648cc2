"""Running sums by group. Each group's elements are copied side by side, and become a line to scan.

Groups of about the same size make one rectangle, padded with zeros, so that there are few scans.
The copies are made a batch at a time, which stays in the cache.
"""

import math
from collections.abc import Iterator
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
from .._run.slabs import cut_slabs
from .._totals.partial import PartialTotals
from .._totals.positions import positions_along
from .._typing import Array, ArrayLike, DType, Rounded, Shape
from .grouped_plan import GroupTotals

_BATCH = 1 << 15  # elements
_FEWEST_LINES = (8, 512)  # of a batch, if their steps are adjacent in memory and if they are
_SIZES_IN_OCTAVE = 4  # so that padding adds less than a fifth
_NO_ORDER = np.empty(0, np.int64)


class _Rectangle(NamedTuple):
    groups: Array
    order: Array  # for each group, the steps of its elements and then -1


def _rectangles(ids: Array, count: int) -> list[_Rectangle]:
    sizes = np.zeros(count, np.int64)
    _core.order_by_ids(ids, sizes, _NO_ORDER)
    groups = np.flatnonzero(sizes)
    if not len(groups):
        return []
    # Counting from the largest keeps the months of a year, say, in one rectangle.
    kinds = (np.log2(sizes.max() / sizes[groups]) * _SIZES_IN_OCTAVE).astype(np.uint8)
    members = [groups[kinds == kind] for kind in np.flatnonzero(np.bincount(kinds))]
    shapes = [(len(x), int(sizes[x].max())) for x in members]
    order = np.full(sum(map(math.prod, shapes)), -1, np.int64)
    rectangles, start, cursors = [], 0, np.full(count, len(order), np.int64)
    for own, (rows, length) in zip(members, shapes, strict=True):
        cursors[own] = np.arange(start, start + rows * length, length)
        rectangles.append(_Rectangle(own, order[start : start + rows * length].reshape(rows, -1)))
        start += rows * length
    _core.order_by_ids(ids, cursors, order)
    return rectangles


def _batches(rectangles: list[_Rectangle], lines: int) -> Iterator[_Rectangle]:
    for groups, order in rectangles:
        parts = -(-len(groups) // max(_BATCH // (lines * order.shape[1]), 1))
        rows = -(-len(groups) // parts)
        for first in range(0, len(groups), rows):
            yield _Rectangle(groups[first : first + rows], order[first : first + rows])


def _gathered(array: Array, axis: int, order: Array) -> Array:
    """With an axis of groups before the steps, unless it is the same at every step."""
    before, after = array.shape[:axis], array.shape[axis + 1 :]
    if array.shape[axis] == 1:
        return array.reshape(*before, 1, 1, *after)
    ordered = np.empty((*before, order.size, *after), array.dtype)
    _core.move_steps(array, ordered, axis, order.ravel(), True)
    return ordered.reshape(*before, *order.shape, *after)


def _scatter(ordered: Array, array: Array, axis: int, order: Array) -> None:
    shape = (*array.shape[:axis], order.size, *array.shape[axis + 1 :])
    _core.move_steps(array, ordered.reshape(shape), axis, order.ravel(), False)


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
        return type(self)(self.among(met).before(ranks, call), self.axis, met)

    def starts_of(self, ids: Array) -> tuple[_core.Totals, Array]:
        """Totals, and the positions among them of those that these groups start from."""
        assert self.met is not None
        known = np.union1d(self.met, ids)
        totals = self.among(known)
        positions = positions_along(totals.shape, self.axis, np.searchsorted(known, ids))
        shape = (*totals.shape[: self.axis], len(ids), *totals.shape[self.axis + 1 :])
        return totals.totals, positions.reshape(shape)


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
        given = inputs.operands["by"].data.reshape(-1)
        names, ids = _numbered(np.broadcast_to(given, data.shape[axis]))
        is_masked = inputs.is_masked or bool(before and before.totals.is_masked)
        values = np.empty_like(data, before.totals.dtype if before else self.dtype)
        empty = np.zeros_like(values, bool) if is_masked or self.drops else None
        if self.drops:
            dropped: tuple[slice | Array, ...] = (*[slice(None)] * axis, ids < 0)
            assert empty is not None
            values[dropped], empty[dropped] = 0, True
        if data.size:
            rectangles = _rectangles(np.require(ids, np.int64, ["C", "A"]), len(names))
            results = [values, empty] if is_masked and empty is not None else [values]
            starts = before.starts_of(names) if before else None
            self._fill(results, inputs._replace(by=None), rectangles, starts)
        return values if empty is None else (values, empty)

    def _fill(
        self,
        results: list[Array],
        inputs: Inputs,
        rectangles: list[_Rectangle],
        starts: tuple[_core.Totals, Array] | None,
    ) -> None:
        """Works on views whose axes follow memory. The results are values, and perhaps a mask."""
        data = inputs.values.data
        axes = sorted(range(data.ndim), key=lambda i: -abs(results[0].strides[i]))
        axis, shape = axes.index(self.axes[0]), tuple(data.shape[i] for i in axes)

        def arranged(array: Array) -> Operand:
            return Operand(array[(None,) * (data.ndim - array.ndim)].transpose(axes))

        masks = (inputs.selection() or [()])[0]
        numbers = [arranged(x) for x in (data, inputs.weight_data) if x is not None]
        operation = flagged(self.operation, False, False, len(results) > 1)
        is_across = math.prod(shape[axis + 1 :]) > 1
        steps = max((x.order.shape[1] for x in rectangles), default=1) if is_across else shape[axis]
        kept = tuple(i for i in range(data.ndim) if i != axis)
        for slab in cut_slabs(kept, shape, max(_BATCH // steps, _FEWEST_LINES[is_across])):
            parts = [x.cut(slab).data for x in numbers]
            filters = [(arranged(mask).cut(slab).data, drops) for mask, drops in masks]
            for groups, order in _batches(rectangles, parts[0].size // shape[axis]):
                values, *weights = (_gathered(x, axis, order) for x in parts)
                start = []
                if starts:
                    positions = starts[1].transpose(axes)[slab].take(groups, axis)
                    start.append(starts[0].gather(np.ascontiguousarray(positions)))
                sums = _core.scan(
                    operation,
                    values,
                    weights[0] if weights else None,
                    axis + 1,
                    (tuple((_gathered(x, axis, order), drops) for x, drops in filters), None),
                    Rounding(results[0].dtype),
                    None,
                    *start,
                )
                for ordered, result in zip(arrays_in(sums), results, strict=True):
                    _scatter(ordered, result.transpose(axes)[slab], axis, order)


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
        drops = ids.data.dtype.kind == "i"
    else:
        largest_id(ids.data)  # refuses those below -1
        drops = np.ma.isMaskedArray(by) or bool(ids.data.min(initial=0) < 0)
    drops = bool(ranks.maximum("the ids of a cumulative sum", [float(drops)])[0])
    plan = GroupedRunningSums(operation, axes, *dtype, drops)
    inputs = inputs._replace(by=ids)
    sums = run_scan(plan, inputs, ranks, out)
    if drops and inputs.is_lazy:
        return sums.map_blocks(np.ma.asanyarray, meta=np.ma.zeros((0,) * sums.ndim, plan.dtype))
    return sums
