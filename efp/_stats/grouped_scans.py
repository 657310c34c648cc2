"""Running sums by group. Each group becomes a line of the ordinary scan, in place or in a copy."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._operands.convert import Operand
from .._operands.ids import largest_id, read_ids, renumbered
from .._operands.inputs import Inputs
from .._operands.output import Rounding
from .._operation import Operation, describe, flagged
from .._optional import is_lazy
from .._ranks import AnyRanks, Ranks
from .._run import run_scan
from .._run.slabs import Slab, cut_slabs
from .._totals.partial import PartialTotals
from .._totals.positions import positions_along
from .._typing import Array, ArrayLike, DType, Rounded, Shape
from .group_lines import Rectangle, end_of, evenly_spaced, side_by_side
from .grouped_plan import GroupTotals

_BATCH = 1 << 16  # elements that are copied together, and stay in the cache
_WIDE_ROW = 1024  # lines of a batch, if they are adjacent in memory
_FEWEST_LINES = 8  # and if they are not
_VIEW_COST = 1 << 12  # of a scan's start, in elements that could be copied instead


class _Lines(NamedTuple):
    """What a scan reads and writes. All arrays have all axes, in the order of memory."""

    operation: Operation
    axis: int
    read: list[Array]  # the values, any weights, and then the masks
    drops: list[bool]  # for each mask
    written: list[Array]  # the results, and any mask of them
    totals: _core.Totals | None  # to start from
    positions: Array | None  # of each group's among those

    def cut(self, slab: Slab) -> "_Lines":
        return self._replace(
            read=[Operand(x).cut(slab).data for x in self.read],
            written=[x[slab] for x in self.written],
            positions=None if self.positions is None else self.positions[slab],
        )

    def scan(self, rectangles: list[Rectangle]) -> None:
        numbers = len(self.read) - len(self.drops)
        for own in rectangles:
            read = [own.view(x, self.axis) for x in self.read]
            written = [own.view(x, self.axis) for x in self.written]
            start = []
            if self.totals is not None and self.positions is not None:
                positions = self.positions.take(own.groups.astype(np.intp), self.axis)
                start.append(self.totals.gather(positions))
            _core.scan(
                self.operation,
                read[0],
                read[1] if numbers > 1 else None,
                self.axis + 1,
                (tuple(zip(read[numbers:], self.drops, strict=True)), None),
                Rounding(written[0].dtype),
                (written[0], written[-1]),
                *start,
            )

    def scan_copy(self, rectangles: list[Rectangle], index: Array, has_places: bool) -> None:
        """``index`` has each element's place in the copy, or else each place's element."""
        axis, length = self.axis, end_of(rectangles)

        def room_for(array: Array, is_cleared: bool = False) -> Array:
            shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
            return (np.zeros if is_cleared else np.empty)(shape, array.dtype)

        def move(array: Array, copy: Array, is_read: bool) -> Array:
            pair = (copy, array) if has_places else (array, copy)
            _core.move_steps(*pair, axis, index, is_read != has_places)
            return copy

        read = [
            x
            if x.shape[axis] < self.read[0].shape[axis]
            else move(x, room_for(x, has_places), True)
            for x in self.read
        ]
        written = [room_for(x) for x in self.written]
        self._replace(read=read, written=written).scan(rectangles)
        for array, copy in zip(self.written, written, strict=True):
            move(array, copy, False)

    def _slabs(self, lines: int) -> Iterator["_Lines"]:
        shape = self.read[0].shape
        kept = tuple(i for i in range(len(shape)) if i != self.axis)
        return map(self.cut, cut_slabs(kept, shape, lines))

    def scan_along(self, rectangles: list[Rectangle], places: Array) -> None:
        """A few whole lines at a time, each read in order."""
        for slab in self._slabs(max(_BATCH // len(places), _FEWEST_LINES)):
            slab.scan_copy(rectangles, places, True)

    def scan_across(self, rectangles: list[Rectangle], places: Array) -> None:
        """The rows of a few groups at a time."""
        order = np.full(end_of(rectangles) + 1, -1, np.int64)
        order[places] = np.arange(len(places))
        for slab in self._slabs(max(_BATCH // max(x.length for x in rectangles), _WIDE_ROW)):
            lines = slab.read[0].size // len(places)
            for groups, length, first, *_ in rectangles:
                rows = max(_BATCH // (lines * length), 1)
                for row in range(0, len(groups), rows):
                    own = Rectangle(groups[row : row + rows], length, 0, length)
                    steps = order[first + row * length :][: len(own.groups) * length]
                    slab.scan_copy([own], steps, False)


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
        ids = np.broadcast_to(inputs.operands["by"].data.reshape(-1), data.shape[axis])
        is_masked = inputs.is_masked or bool(before and before.totals.is_masked)
        results = [np.empty_like(data, before.totals.dtype if before else self.dtype)]
        if is_masked or self.drops:
            results.append(np.zeros_like(results[0], bool))
        if data.size:
            self._fill(results[: 1 + is_masked], inputs._replace(by=None), ids, before)
        if self.drops:
            dropped: tuple[slice | Array, ...] = (*[slice(None)] * axis, ids < 0)
            results[0][dropped], results[1][dropped] = 0, True
        return (results[0], results[1]) if len(results) > 1 else results[0]

    def _fill(
        self, results: list[Array], inputs: Inputs, ids: Array, before: GroupCarry | None
    ) -> None:
        data = inputs.values.data
        axes = sorted(range(data.ndim), key=lambda i: -abs(results[0].strides[i]))
        axis, masks = axes.index(self.axes[0]), (inputs.selection() or [()])[0]
        read = [x for x in (data, inputs.weight_data, *(x for x, _ in masks)) if x is not None]
        names, ids = _numbered(ids)
        totals, positions = before.starts_of(names) if before else (None, None)
        lines = _Lines(
            flagged(self.operation, False, False, len(results) > 1),
            axis,
            [x[(None,) * (data.ndim - x.ndim)].transpose(axes) for x in read],
            [drops for _, drops in masks],
            [x.transpose(axes) for x in results],
            totals,
            None if positions is None else positions.transpose(axes),
        )
        if not self.drops and (views := evenly_spaced(ids, data.size // _VIEW_COST + 1)):
            return lines.scan(views)
        rectangles, places = side_by_side(np.require(ids, np.int64, ["C", "A"]), len(names))
        is_across = math.prod(lines.read[0].shape[axis + 1 :]) >= _FEWEST_LINES
        if rectangles:
            (lines.scan_across if is_across else lines.scan_along)(rectangles, places)
        return None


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
