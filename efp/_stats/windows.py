"""Cumulative and moving sums, with every output rounded once from its exact value."""

from __future__ import annotations

import math
import operator
from typing import NamedTuple

import numpy as np

from .. import _core
from .._operands.convert import integer
from .._operands.inputs import Inputs, read
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, describe, flagged
from .._ranks import ALONE, AnyRanks, ranks_of
from .._run import run_plain, run_scan
from .._shapes import broadcast_shapes
from .._totals.partial import PartialTotals
from .._typing import Array, ArrayLike, Comm, DType, DTypeLike, Rounded, Shape
from .accumulators import Accumulator

_CUMSUM = Operation.TOTAL | Operation.CUMULATIVE
_NANCUMSUM = _CUMSUM | Operation.SKIP_NAN


class RunningSums(NamedTuple):
    """Each prefix along one axis, or each full window."""

    operation: Operation
    axes: Shape
    flattens: bool
    window: int  # or 0
    dtype: DType
    dtype_was_given: bool

    def signature(self) -> str:
        return describe(self.operation)

    def shape_for(self, shape: Shape) -> Shape:
        if self.flattens:
            return (math.prod(shape),)
        return tuple(n - max(self.window - 1, 0) * (i in self.axes) for i, n in enumerate(shape))

    def carry(self, inputs: Inputs) -> PartialTotals:
        counted = flagged(self.operation, False, True)
        return PartialTotals.of(counted, inputs, self.axes, False, self.dtype, self.dtype_was_given)

    def apply(self, inputs: Inputs, before: PartialTotals | None, out: Array | None) -> Rounded:
        settled = before or inputs
        return _core.scan(
            flagged(self.operation, False, False, settled.is_masked),
            inputs.values.data,
            None if self.flattens else self.axes[0],
            self.window,
            inputs.selection(),
            Rounding(before.dtype if before else self.dtype),
            out,
            *([before.totals] if before else []),
        )


def _cumulate(
    operation: Operation,
    a: ArrayLike,
    axis: int | None,
    dtype: DTypeLike | None,
    out: Array | None,
    comm: Comm | AnyRanks | None,
) -> Array:
    if dtype is out is None:
        result: Array | None = run_plain(operation, a, axis, False, True, None, comm)
        if result is not None:
            return result
    with ranks_of(comm) as ranks:
        inputs = read(a)
        ndim = inputs.values.data.ndim
        axes = _core.reduced_axes(operation, None if axis is None else operator.index(axis), ndim)
        chosen = choose_dtype(operation, inputs.dtypes, dtype, out)
        plan = RunningSums(operation, axes, axis is None or ndim == 0, 0, *chosen)
        sums: Array = run_scan(plan, inputs, ranks, out)
        return sums


def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    comm: Comm | None = None,
) -> Array:
    """Every prefix sum along ``axis``, or of the flattened array, each rounded once.

    With ``comm``, the pieces follow each other in rank order and each rank gets its own part.

    >>> efp.cumsum([1e16, 1.0, -1e16]).tolist()
    [1e+16, 1e+16, 1.0]
    """
    return _cumulate(_CUMSUM, a, axis, dtype, out, comm)


def nancumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    comm: Comm | None = None,
) -> Array:
    """As :func:`cumsum`, with each NaN counted as zero."""
    return _cumulate(_NANCUMSUM, a, axis, dtype, out, comm)


def _scan(totals: Accumulator, axis: int) -> None:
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

    def signature(self) -> str:
        return describe(self.operation)

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def carry(self, inputs: Inputs) -> PartialTotals:
        if len(self.axes) != 1:
            raise ValueError("with comm=, a cumulative sum runs along exactly one dimension")
        return PartialTotals.of(self.operation, inputs, self.axes, True, self.dtype)

    def apply(self, inputs: Inputs, before: PartialTotals | None, out: Array | None) -> Rounded:
        dtype = before.dtype if before else self.dtype
        terms = PartialTotals.of(self.operation, inputs, (), False, dtype)
        totals = Accumulator._wrap(terms.totals, terms.shape, dtype.kind == "c")
        for axis in self.axes:
            _scan(totals, axis)
        if before:
            totals += Accumulator._wrap(before.totals, before.shape, False)
        return totals.value(dtype)


def cumulate_over(
    a: Array,
    weights: Array | None,
    axes: Shape,
    skipna: bool,
    ranks: AnyRanks,
    dtype: DTypeLike | None = None,
) -> Array:
    """``weights`` has as many axes as ``a``, and each broadcasts against the other."""
    operation = _NANCUMSUM if skipna else _CUMSUM
    if weights is None and len(axes) == 1:
        return _cumulate(operation, a, axes[0], dtype, None, ranks)
    with ranks:
        shape = a.shape if weights is None else broadcast_shapes(a.shape, weights.shape)
        inputs = read(np.broadcast_to(a, shape), weights)
        operation = flagged(operation, weights is not None)
        plan = RunningProducts(
            operation, axes, choose_dtype(operation, inputs.dtypes, dtype, None)[0]
        )
        sums: Array = run_scan(plan, inputs, ranks)
        return sums


def _slide(operation: Operation, a: ArrayLike, window: int, axis: int) -> Array:
    inputs, window = read(a), integer(window, "window")
    axes = _core.reduced_axes(operation, (operator.index(axis),), len(inputs.shape))
    if not 1 <= window <= inputs.shape[axes[0]]:
        raise ValueError(
            f"window must be from 1 to the axis's length, {inputs.shape[axes[0]]}, not {window}"
        )
    dtype = _core.default_dtype(operation, *inputs.dtypes)
    sums: Array = run_scan(RunningSums(operation, axes, False, window, dtype, False), inputs, ALONE)
    return sums


def moving_sum(a: ArrayLike, window: int, axis: int = -1) -> Array:
    """The exact sum of each full window along ``axis``, rounded once.

    The time does not grow with the window, and a value that has left it leaves no trace.

    >>> efp.moving_sum([1e300, np.nan, 1.0, 2.0, 3.0], 2).tolist()
    [nan, nan, 3.0, 5.0]
    """
    return _slide(Operation.TOTAL, a, window, axis)


def moving_mean(a: ArrayLike, window: int, axis: int = -1) -> Array:
    """The exact mean of the unmasked elements of each full window, rounded once."""
    return _slide(Operation.MEAN, a, window, axis)
