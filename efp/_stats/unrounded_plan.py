"""The plan of ``accumulate`` and ``moments``, whose totals are not rounded."""

from typing import NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._operands.inputs import Inputs, read
from .._operation import Operation, describe, flagged
from .._plan import Layout, reduced_layout
from .._ranks import ranks_of
from .._run import run, run_plain
from .._totals.array import TotalsArray
from .._totals.partial import PartialTotals
from .._typing import ArrayLike, Axis, Comm, Shape, Where
from .grouped_plan import with_groups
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


def keep_unrounded(
    kind: type[_Totals],
    operation: Operation,
    a: object,
    axis: Axis,
    keepdims: bool,
    where: Where,
    weights: ArrayLike | None,
    comm: Comm | None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    may_delay: bool = False,
) -> _Totals:
    if by is groups is None and (
        plain := run_plain(operation, a, axis, keepdims, where, weights, comm)
    ):
        return kind._wrap(*plain)
    with ranks_of(comm) as ranks:
        inputs, _ = refuse_ambiguous_weights(read(a, weights, where, axis), axis)
        ndim, keepdims = inputs.values.data.ndim, bool(keepdims)
        axes = _core.reduced_axes(operation, axis, ndim)
        operation, layout = (
            flagged(operation, weights is not None),
            reduced_layout(ndim, axes, keepdims),
        )
        plan = Unrounded(kind, operation, axes, keepdims, layout)
        grouped, inputs = with_groups(plan, inputs, ranks, by, groups)
        if inputs.is_lazy and not may_delay:
            raise inputs.lazy_refusal()
        totals: _Totals = run(grouped, inputs, ranks)
        return totals
