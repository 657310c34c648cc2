"""The plan of ``accumulate`` and ``moments``, whose totals are not rounded."""

from typing import NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._operands.inputs import Inputs, read_with_matrix
from .._operands.shared_ids import SharedIds, ranks_for_groups
from .._operation import Operation, describe, flagged
from .._plan import Layout, reduced_layout, result_shape
from .._run import run, run_masked, run_plain
from .._totals.array import TotalsArray, check_broadcasts
from .._totals.partial import PartialTotals
from .._typing import ArrayLike, Axis, Comm, DenseOrSparse, Shape, Where
from .grouped_plan import Grouped, with_groups
from .reduction_plan import refuse_ambiguous_weights

_Totals = TypeVar("_Totals", bound=TotalsArray)


class Unrounded(NamedTuple):
    kind: type[TotalsArray]
    operation: Operation
    axes: Shape
    keepdims: bool
    layout: Layout

    @property
    def dtype(self) -> None:
        return None

    @property
    def masks_empty_outputs(self) -> bool:
        return False

    def signature(self) -> str:
        return describe(self.operation)

    def partial(self, inputs: Inputs) -> PartialTotals:
        dtype = np.dtype(complex if inputs.is_complex else float)
        return PartialTotals.of(self.operation, inputs, self.axes, self.keepdims, dtype)

    def finish(self, partial: PartialTotals) -> TotalsArray:
        return self.kind._wrap(partial.totals, partial.shape, partial.dtype.kind == "c")


def _groups_of(into: Shape, plan: Unrounded) -> int | None:
    """The length of the axis that the groups would be added to."""
    grouped = Grouped(plan, None, False)
    place = grouped.axis - len(grouped.layout)
    return into[place] if -place <= len(into) else None


def keep_unrounded(
    kind: type[_Totals],
    operation: Operation,
    a: object,
    axis: Axis,
    keepdims: bool,
    where: Where,
    weights: DenseOrSparse | None,
    comm: Comm | SharedIds | None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    may_delay: bool = False,
    into: TotalsArray | None = None,
) -> _Totals:
    """``into`` is the totals that these will be added to."""
    is_usual = by is groups is None and (into is None or not into._is_part)
    if is_usual and (plain := run_plain(operation, a, axis, keepdims, where, weights, comm)):
        return kind._wrap(*plain)
    with ranks_for_groups(comm, by, weights) as ranks:
        if is_usual and (masked := run_masked(operation, a, axis, keepdims, where, weights, ranks)):
            return kind._wrap(*masked)
        inputs, _ = refuse_ambiguous_weights(read_with_matrix(a, weights, where, axis), axis)
        ndim, keepdims = inputs.values.data.ndim, bool(keepdims)
        axes = _core.reduced_axes(operation, axis, ndim)
        operation, layout = (
            flagged(operation, weights is not None),
            reduced_layout(ndim, axes, keepdims),
        )
        plan = Unrounded(kind, operation, axes, keepdims, layout)
        room = _groups_of(into.shape, plan) if into is not None and by is not None else None
        grouped, inputs = with_groups(plan, inputs, ranks, by, room if groups is None else groups)
        if inputs.is_lazy and not may_delay:
            raise inputs.lazy_refusal()
        if into is not None:  # here, where the other ranks hear of it
            into._check_not_part()
            if isinstance(grouped, Grouped) and grouped.groups != room:
                raise ValueError(
                    f"totals of shape {into.shape} have no axis of {grouped.groups} groups"
                )
            check_broadcasts(result_shape(grouped.layout, inputs.shape), into.shape)
        totals: _Totals = run(grouped, inputs, ranks)
        return totals
