"""Cumulative sums, with every output rounded once from its exact value."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._operands.blocks import Blocks
from .._operands.convert import Operand, integer
from .._operands.inputs import Inputs, read
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, describe, flagged
from .._ranks import ALONE, AnyRanks, ranks_of
from .._run import run_plain, run_scan
from .._shapes import broadcast_shapes
from .._totals.partial import PartialTotals
from .._typing import Array, ArrayLike, Comm, DType, DTypeLike, Rounded, Shape, Where
from .accumulators import Accumulator
from .grouped_scans import cumulate_by
from .reduction_plan import refuse_ambiguous_weights

_CUMSUM = Operation.TOTAL | Operation.CUMULATIVE
_NANCUMSUM = _CUMSUM | Operation.SKIP_NAN


class RunningSums(NamedTuple):
    """Each prefix along one axis, or along all of them, flattened."""

    operation: Operation
    axes: Shape
    dtype: DType
    dtype_was_given: bool

    def signature(self) -> str:
        return describe(self.operation)

    @property
    def flattens(self) -> bool:
        return len(self.axes) != 1

    def shape_for(self, shape: Shape) -> Shape:
        return (math.prod(shape),) if self.flattens else shape

    def carry(self, inputs: Inputs) -> PartialTotals:
        counted = flagged(self.operation, False, True)
        return PartialTotals.of(counted, inputs, self.axes, False, self.dtype, self.dtype_was_given)

    def apply(self, inputs: Inputs, before: PartialTotals | None, out: Array | None) -> Rounded:
        is_masked = inputs.is_masked or bool(before and before.is_masked)
        return _core.scan(
            flagged(self.operation, False, False, is_masked),
            inputs.values.data,
            inputs.weight_data,
            None if self.flattens else self.axes[0],
            inputs.selection(),
            Rounding(before.dtype if before else self.dtype),
            out,
            *([before.totals] if before else []),
        )


def read_lines(a: object, weights: ArrayLike | None, where: Where, axis: int | None) -> Inputs:
    return without_blocks(refuse_ambiguous_weights(read(a, weights, where, axis), axis)[0])


def without_blocks(inputs: Inputs) -> Inputs:
    """The engine's scans take none."""
    if isinstance(inputs.where, Blocks) and not inputs.is_lazy:
        return inputs._replace(where=Operand(np.asarray(inputs.chosen())))
    return inputs


def _cumulate(
    operation: Operation,
    a: ArrayLike,
    axis: int | None,
    dtype: DTypeLike | None,
    out: Array | None,
    where: Where,
    weights: ArrayLike | None,
    comm: Comm | AnyRanks | None,
    by: ArrayLike | None = None,
) -> Array:
    if dtype is out is by is None:
        result: Array | None = run_plain(operation, a, axis, False, where, weights, comm)
        if result is not None:
            return result
    with ranks_of(comm) as ranks:
        is_plain = ranks is ALONE and where is True and dtype is out is weights is None
        if is_plain and (grouped := _core.plain_scan_by(operation, a, axis, by)) is not None:
            return grouped
        axis = None if axis is None else integer(axis, "axis")
        inputs = read_lines(a, weights, where, axis)
        if not inputs.shape:
            inputs = inputs._replace(values=inputs.values.rearranged(lambda array: array[None]))
        operation = flagged(operation, weights is not None)
        axes = _core.reduced_axes(operation, axis, len(inputs.shape))
        chosen = choose_dtype(operation, inputs.dtypes, dtype, out)
        sums: Array = (
            run_scan(RunningSums(operation, axes, *chosen), inputs, ranks, out)
            if by is None
            else cumulate_by(operation, inputs, axes, by, chosen, ranks, out)
        )
        return sums


def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Where = True,
    weights: ArrayLike | None = None,
    by: ArrayLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """The running sums along ``axis``, or of the flattened array, each rounded once.

    :param where: An element outside it adds nothing.
    :param weights: Factors that broadcast to ``a``. The products are exact.
    :param by: An integer id for each step of the axis. Each id has a running sum of its own. The
        result is masked where the id is -1 or masked.
    :param comm: The ranks hold consecutive parts of the axis, and each gets its own part of the
        result.

    >>> efp.cumsum([1e16, 1.0, -1e16]).tolist()
    [1e+16, 1e+16, 1.0]
    >>> efp.cumsum([1e16, 5, 1, -1e16], by=[0, 1, 0, 0]).tolist()
    [1e+16, 5.0, 1e+16, 1.0]
    """
    return _cumulate(_CUMSUM, a, axis, dtype, out, where, weights, comm, by)


def nancumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    where: Where = True,
    weights: ArrayLike | None = None,
    by: ArrayLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """As :func:`cumsum`, with each NaN counted as zero."""
    return _cumulate(_NANCUMSUM, a, axis, dtype, out, where, weights, comm, by)


def add_up(totals: Accumulator, axis: int) -> None:
    """Brent and Kung's prefix sums, in place: 2n additions in 2 log n array operations."""
    length, before = totals.shape[axis], (slice(None),) * axis
    steps = [1 << level for level in range(length.bit_length())]
    for first, step in [(2 * s - 1, s) for s in steps] + [(3 * s - 1, s) for s in reversed(steps)]:
        if first < length:
            earlier = totals[(*before, slice(first - step, length - step, 2 * step))]
            totals[(*before, slice(first, None, 2 * step))] += earlier


class RunningProducts(NamedTuple):
    """Prefix sums of products over any axes. Every element has totals of its own, which is slow."""

    operation: Operation
    axes: Shape
    dtype: DType
    flattens: bool = False

    def signature(self) -> str:
        return describe(self.operation)

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def carry(self, inputs: Inputs) -> PartialTotals:
        if len(self.axes) != 1:
            raise ValueError(
                "with comm=, a cumulative sum runs along exactly one dimension; name the one that "
                "the ranks split"
            )
        return PartialTotals.of(self.operation, inputs, self.axes, True, self.dtype)

    def apply(self, inputs: Inputs, before: PartialTotals | None, out: Array | None) -> Rounded:
        dtype = before.dtype if before else self.dtype
        terms = PartialTotals.of(self.operation, inputs, (), False, dtype)
        totals = Accumulator._wrap(terms.totals, terms.shape, dtype.kind == "c")
        for axis in self.axes:
            add_up(totals, axis)
        if before:
            totals += Accumulator._wrap(before.totals, before.shape, False)
        return totals.value(dtype)


def cumulate_over(
    a: Array,
    weights: Array | None,
    where: Where,
    axes: Shape,
    skipna: bool,
    ranks: AnyRanks,
    dtype: DTypeLike | None = None,
) -> Array:
    """``weights`` has as many axes as ``a``, and each broadcasts against the other."""
    operation = _NANCUMSUM if skipna else _CUMSUM
    if len(axes) == 1:
        if weights is not None and a.shape != weights.shape:
            pairs = zip(a.shape, weights.shape, strict=True)
            shape = tuple(other if own == 1 else own for own, other in pairs)
            a = a if shape == a.shape else np.broadcast_to(a, shape)
        return _cumulate(operation, a, axes[0], dtype, None, where, weights, ranks)
    with ranks:
        shape = a.shape if weights is None else broadcast_shapes(a.shape, weights.shape)
        inputs = read(np.broadcast_to(a, shape), weights, where)
        operation = flagged(operation, weights is not None)
        plan = RunningProducts(
            operation, axes, choose_dtype(operation, inputs.dtypes, dtype, None)[0]
        )
        sums: Array = run_scan(plan, inputs, ranks)
        return sums
