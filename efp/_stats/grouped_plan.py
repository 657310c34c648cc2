"""The one plan for groups. It wraps any plan that sums ``inputs.selection()`` over some axes."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from .._operands.convert import Operand, integer
from .._operands.ids import largest_id, read_ids, renumbered
from .._operands.inputs import Inputs
from .._optional import is_lazy
from .._plan import Layout, NewAxis, Plan
from .._ranks import AnyRanks, Neighbours, Ranks
from .._run.local import compute
from .._totals.partial import PartialTotals
from .._typing import Array, ArrayLike, DType, Shape
from .shared_groups import compute_shared

_MOST_OUTPUTS = 2**40
_T = TypeVar("_T")


class GroupTotals:
    """The totals of the groups that are ``met``, along ``axis``; of all, if that is None."""

    __slots__ = ("axis", "met", "totals")

    def __init__(self, totals: PartialTotals, axis: int, met: Array | None) -> None:
        self.totals, self.axis, self.met = totals, axis, met

    def among(self, groups: Array) -> PartialTotals:
        """For these groups, which are in order and include those met."""
        assert self.met is not None
        return self.totals.spread(self.axis, np.searchsorted(groups, self.met), len(groups))

    def merged(self, other: Self) -> Self:
        assert self.met is not None
        assert other.met is not None
        met = np.union1d(self.met, other.met)
        return type(self)(self.among(met).merged(other.among(met)), self.axis, met)

    def across(self, ranks: Ranks, call: str, is_last: bool) -> Self:
        return type(self)(self.totals.across(ranks, call, is_last), self.axis, None)

    def __sizeof__(self) -> int:
        return self.totals.__sizeof__() + (0 if self.met is None else self.met.nbytes)


def check_room(groups: int, others: float = 1) -> None:
    """Refuse at once, and on every rank, a result that cannot be allocated."""
    outputs = groups * max(others, 1)
    if outputs >= _MOST_OUTPUTS:
        raise ValueError(
            f"a result of {groups} groups is too large to allocate; if the ids have gaps, renumber "
            "them with numpy.unique and return_inverse=True"
        )
    np.empty(int(outputs), np.float32)


def _check_fits(largest: int, groups: int) -> None:
    if largest >= groups:
        raise ValueError(
            f"the id {largest} is out of range for groups={groups}; ids count from 0, and -1 "
            "leaves an element out"
        )


class Grouped(NamedTuple):
    plan: Plan[PartialTotals]
    groups: int | None  # None for as many as the pieces turn out to need
    is_lazy: bool  # then pieces check their own ids, and keep only the groups that they meet
    band: range | None = None  # the ids that count, if not all do
    neighbours: Neighbours | None = None  # that share some of the groups

    @property
    def axes(self) -> Shape:
        return self.plan.axes

    @property
    def axis(self) -> int:
        """That of the groups. All axes before it are kept."""
        return self.axes[0] if self.axes else 0

    @property
    def layout(self) -> Layout:
        before, after = self.plan.layout[: self.axis], self.plan.layout[self.axis :]
        if after and isinstance(after[0], NewAxis):  # from keepdims
            after = after[1:]
        groups: Any = math.nan if self.groups is None else self.groups
        return (*before, NewAxis(groups), *after)

    @property
    def dtype(self) -> DType | None:
        return self.plan.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return self.plan.masks_empty_outputs

    def signature(self) -> str:
        return f"{self.plan.signature()}, by {self.groups} groups"

    def narrowed(self, band: range) -> Self:
        """The plan for some of the groups alone. Their ids must have been checked."""
        return self._replace(groups=len(band), band=band)

    def _in_band(self, inputs: Inputs) -> Inputs:
        if self.band is None:
            return inputs
        ids = inputs.operands["by"].data.astype(np.intp) - self.band.start
        return inputs._replace(by=Operand(np.where((ids >= 0) & (ids < len(self.band)), ids, -1)))

    def _largest(self, inputs: Inputs) -> int:
        assert inputs.by is not None
        largest = largest_id(inputs.by.data)
        if self.groups is None:
            check_room(largest + 1)
        else:
            _check_fits(largest, self.groups)
        return largest

    def partial(self, inputs: Inputs) -> GroupTotals:
        met, inputs = None, self._in_band(inputs)
        if self.is_lazy:
            assert inputs.by is not None
            met, ids = renumbered(inputs.by.data, self._largest(inputs))
            inputs = inputs._replace(by=Operand(ids))
        groups = (self.groups or 0) if met is None else len(met)
        return GroupTotals(self.plan.partial(inputs._replace(groups=groups)), self.axis, met)

    def finish(self, partial: GroupTotals) -> object:
        totals, met = partial.totals, partial.met
        if met is not None:
            groups = int(met.max(initial=-1)) + 1 if self.groups is None else self.groups
            totals = totals.spread(self.axis, met, groups)
        return self.plan.finish(totals)

    def direct(self, inputs: Inputs, out: Array | None) -> object:
        inputs = self._in_band(inputs)
        needed = self._largest(inputs) + 1 if self.is_lazy else 0
        inputs = inputs._replace(groups=self.groups or needed)
        if self.neighbours is None:
            return compute(self.plan, inputs)
        return compute_shared(self.plan, inputs, self.axis, self.neighbours)


class ByRows(NamedTuple):
    """The groups are the rows of ``inputs.matrix``, which on Dask is one chunk's part of it."""

    plan: Plan[PartialTotals]
    rows: int
    neighbours: Neighbours | None

    @property
    def _grouped(self) -> Grouped:
        return Grouped(self.plan, self.rows, False, None, self.neighbours)

    @property
    def axes(self) -> Shape:
        return self.plan.axes

    @property
    def layout(self) -> Layout:
        return self._grouped.layout

    @property
    def dtype(self) -> DType | None:
        return self.plan.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return self.plan.masks_empty_outputs

    def signature(self) -> str:
        return f"{self.plan.signature()}, with a sparse matrix of {self.rows} rows"

    def partial(self, inputs: Inputs) -> GroupTotals:
        assert inputs.matrix is not None
        grouped = self._grouped._replace(groups=inputs.matrix.height)
        totals = _naming_faults(grouped.partial, inputs)
        totals.met = inputs.matrix.met
        return totals

    def finish(self, partial: GroupTotals) -> object:
        return self._grouped.finish(partial)

    def direct(self, inputs: Inputs, out: Array | None) -> object:
        return _naming_faults(lambda own: self._grouped.direct(own, None), inputs)


def _naming_faults(step: Callable[[Inputs], _T], inputs: Inputs) -> _T:
    """The engine does not say which index is out of range. It takes no ``Blocks`` here either."""
    assert inputs.matrix is not None
    if inputs.placement():
        inputs = inputs._replace(where=Operand(np.asarray(inputs.chosen())))
    try:
        return step(inputs)
    except ValueError as error:
        failure = error
    assert inputs.matrix is not None
    inputs.matrix.check()
    raise failure


def by_rows(plan: Plan[PartialTotals], inputs: Inputs, ranks: AnyRanks | Neighbours) -> ByRows:
    assert inputs.matrix is not None
    rows, width, shape = inputs.matrix.height, inputs.matrix.width, inputs.shape
    if shape and not plan.axes:
        raise ValueError("sparse weights need an axis to reduce, but the call has none")
    reduced = tuple([shape[i] for i in plan.axes])
    if (elements := math.prod(reduced)) != width:
        raise ValueError(
            f"the sparse matrix has {width} columns, but the reduced axes of shape {reduced} have "
            f"{elements} elements" + "; call compute_chunk_sizes() first" * math.isnan(elements)
        )
    kept = (n for axis, n in enumerate(shape) if axis not in plan.axes)
    check_room(rows, 1 if inputs.is_lazy else math.prod(kept))
    neighbours = ranks if isinstance(ranks, Neighbours) else None
    if neighbours and rows != neighbours.count:
        raise ValueError(
            f"with SharedIds of {neighbours.count} ids, the sparse matrix must have a row for "
            f"each, not {rows}"
        )
    return ByRows(plan, rows, neighbours)


def _count_shared_groups(ids: Array, groups: int | None, count: int) -> int:
    if groups not in (None, count):
        raise ValueError(f"with SharedIds of {count} ids there are {count} groups, not {groups}")
    if not is_lazy(ids) and (largest := largest_id(ids)) >= count:
        raise ValueError(
            f"the id {largest} is out of range: with SharedIds, by= holds places among this rank's "
            f"{count} global ids, not the global ids themselves"
        )
    return count


def _count_groups(ids: Array, groups: int | None, ranks: AnyRanks | Neighbours) -> int:
    if groups is not None and (groups := integer(groups, "groups")) < 0:
        raise ValueError(f"groups must not be negative, not {groups}")
    if isinstance(ranks, Neighbours):
        return _count_shared_groups(ids, groups, ranks.count)
    if is_lazy(ids):
        if groups is None:
            raise ValueError(
                "ids in a Dask array need groups=, since the result's shape must be known"
            )
        return groups
    largest = largest_id(ids)
    if groups is None:
        check_room(largest + 1)
        return int(ranks.maximum("the number of groups", [float(largest)])[0]) + 1
    _check_fits(largest, groups)
    return groups


def with_groups(
    plan: Plan[PartialTotals],
    inputs: Inputs,
    ranks: AnyRanks | Neighbours,
    by: ArrayLike | None,
    groups: int | None,
) -> tuple[Plan[Any], Inputs]:
    """What to run for the user's ``by`` and ``groups``, or for sparse weights."""
    if inputs.matrix is not None:
        if by is not None or groups is not None:
            raise TypeError(
                "by= and groups= cannot go with sparse weights, whose rows are groups already; "
                "give the matrix a row for each result"
            )
        return by_rows(plan, inputs, ranks), inputs
    if by is None:
        if groups is not None:
            raise TypeError("groups= is the number of ids, so it needs by=")
        return plan, inputs
    ids = read_ids(inputs, by, plan.axes)
    inputs = inputs._replace(by=ids)
    groups = _count_groups(ids.data, groups, ranks)
    kept = (n for axis, n in enumerate(inputs.shape) if axis not in plan.axes)
    check_room(groups, 1 if inputs.is_lazy else math.prod(kept))
    neighbours = ranks if isinstance(ranks, Neighbours) else None
    return Grouped(plan, groups, inputs.is_lazy, None, neighbours), inputs
