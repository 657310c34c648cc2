"""The plan of every sum, mean, variance, dot product and norm."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from .. import _core
from .._operands.inputs import Inputs, read, read_with_matrix
from .._operands.output import Freedom, Rounding, choose_dtype, deliver, make_rounding
from .._operands.shared_ids import SharedIds, ranks_for_groups
from .._operands.sparse_formats import compressed_axis, reduce_in_place
from .._operation import Operation, describe, flagged
from .._plan import Layout, reduced_layout
from .._ranks import ALONE, AnyRanks, Neighbours
from .._run import run, run_masked, run_plain
from .._shapes import index_along
from .._totals.partial import PartialTotals
from .._typing import (
    Array,
    ArrayLike,
    Axis,
    Comm,
    DenseOrSparse,
    DType,
    DTypeLike,
    Number,
    Result,
    Rounded,
    Shape,
    Where,
)
from .grouped_plan import with_groups
from .shared_groups import reduce_plain_shared

# Lays out the operands of one function so that they broadcast, and gives the axes to reduce.
Arrange: TypeAlias = Callable[[Inputs, Axis], tuple[Inputs, Axis]]

_ZERO = 0  # the default of ddof, min_count and initial, which is told by identity


class Reduction(NamedTuple):
    operation: Operation
    ndim: int
    axes: Shape
    keepdims: bool
    rounding: Rounding
    dtype_was_given: bool
    can_be_masked: bool = True  # but not in a plain `out`

    @property
    def layout(self) -> Layout:
        return reduced_layout(self.ndim, self.axes, self.keepdims)

    @property
    def dtype(self) -> DType:
        return self.rounding.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return True

    def signature(self) -> str:
        return describe(self.operation) + self.rounding.describe_options()

    def partial(self, inputs: Inputs) -> PartialTotals:
        counted = flagged(self.operation, False, True)  # since another piece may be masked
        return PartialTotals.of(
            counted, inputs, self.axes, self.keepdims, self.dtype, self.dtype_was_given
        )

    def finish(self, partial: PartialTotals) -> Rounded:
        if not (partial.is_masked and self._may_mask_short_outputs):
            return partial.rounded(self.rounding)
        rounded = partial.without_short(self.rounding.min_count).rounded(self.rounding)
        assert isinstance(rounded, tuple)
        if not self.can_be_masked and self.dtype.kind in "biu" and rounded[1].any():
            raise ValueError(
                "an output has fewer values than min_count, and a plain array of integers cannot "
                "show that; make out a masked array, or give it a floating dtype"
            )
        return rounded

    @property
    def _may_mask_short_outputs(self) -> bool:
        """The engine's reductions mask only those that are empty."""
        return self.rounding.min_count > (1 if self.can_be_masked else 0)

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        if self.rounding.min_count and inputs.is_masked and self._may_mask_short_outputs:
            return self.finish(self.partial(inputs))
        operation = flagged(self.operation, False, self.rounding.min_count > 0, inputs.is_masked)
        data = inputs.variables, inputs.weight_data
        return _core.reduce(
            operation, *data, self.axes, self.keepdims, inputs.selection(), self.rounding, out
        )


def refuse_ambiguous_weights(inputs: Inputs, axis: Axis) -> tuple[Inputs, Axis]:
    ndim = inputs.values.data.ndim
    if inputs.weights is not None and inputs.weights.data.ndim == 1 and ndim > 1:
        axes = _core.reduced_axes(Operation.TOTAL, axis, ndim)
        if len(axes) == 1 and axes[0] != ndim - 1:
            raise ValueError(
                f"1-D weights with axis={axis} are ambiguous: they would broadcast along the last "
                f"axis. Give them {ndim} dimensions, as in weights[{index_along(axes[0], ndim)}], "
                "or for a mean use efp.average"
            )
    return inputs, axis


def reduce(
    operation: Operation,
    a: ArrayLike,
    axis: Axis,
    keepdims: bool,
    where: Where,
    weights: DenseOrSparse | None,
    comm: Comm | SharedIds | AnyRanks | None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    ddof: float | Freedom = _ZERO,  # not keyword-only, as such defaults are slow to look up
    min_count: int | None = _ZERO,
    initial: complex | Number = _ZERO,
    arrange: Arrange = refuse_ambiguous_weights,
) -> Result:
    is_usual = dtype is out is None and ddof is min_count is initial is _ZERO
    if is_usual:
        result: Result | None = run_plain(
            operation, a, axis, keepdims, where, weights, comm, by, groups
        )
        if result is not None:
            return result
    with ranks_for_groups(comm, by, weights) as ranks:
        if (
            weights is not None
            and compressed_axis(type(weights)) == 0
            and ranks is ALONE
            and out is None
            and by is groups is None
            and ddof is min_count is initial is _ZERO
            and where is True
            and arrange is refuse_ambiguous_weights
            and (rows := reduce_in_place(operation, a, axis, keepdims, dtype, weights)) is not None
        ):
            return rows
        if is_usual and type(ranks) is Neighbours and groups is None:
            nodal = reduce_plain_shared(operation, a, axis, keepdims, where, weights, by, ranks)
            if nodal is not None:
                return nodal
        elif is_usual:
            masked = run_masked(operation, a, axis, keepdims, where, weights, ranks, by, groups)
            if masked is not None:
                return cast(Result, deliver(masked))
        reader = read_with_matrix if arrange is refuse_ambiguous_weights else read
        inputs, axis = arrange(reader(a, weights, where, axis), axis)
        operation = flagged(operation, inputs.weights is not None)
        dtype, dtype_was_given = choose_dtype(operation, inputs.dtypes, dtype, out)
        rounding = make_rounding(dtype, ddof, min_count, initial)
        ndim = inputs.values.data.ndim
        axes = _core.reduced_axes(operation, axis, ndim)
        plan = Reduction(operation, ndim, axes, bool(keepdims), rounding, dtype_was_given)
        if rounding.min_count > 0:
            plan = plan._replace(can_be_masked=out is None or np.ma.isMaskedArray(out))
            takes_mask = plan.can_be_masked if out is not None else not dtype_was_given
            if takes_mask and dtype.kind in "biu":  # since no integer is NaN
                inputs = inputs.as_masked()
        computed: Result = run(*with_groups(plan, inputs, ranks, by, groups), ranks, out)
        return computed
