"""Cumulative and moving sums, with every output rounded once from its exact value."""

import contextlib
import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._operands.inputs import Array, Inputs, integer, read
from .._operands.output import Rule, check_out, deliver, requested_dtype, writable_in_place
from .._ranks import peers_of
from .._run.local import describe, telling_axes
from .._shapes import broadcast_shapes
from .accumulators import Accumulator, accumulate


def _prepare(operation: int, a: Any, axis: Any, dtype: Any, out: Any) -> tuple[Inputs, Rule, bool]:
    inputs = read(a)
    values = inputs.values.data
    _core.reduced_axes(operation, None if axis is None else operator.index(axis), values.ndim)
    natural = _core.default_dtype(operation, values.dtype)
    named = requested_dtype(operation, inputs.is_complex, dtype, out)
    if out is not None:
        check_out(out, (values.size,) if axis is None or values.ndim == 0 else values.shape)
    return inputs, Rule(natural if named is None else named), named is not None


def _cumulate(operation: int, a: Any, axis: Any, dtype: Any, out: Any, comm: Any) -> Any:
    if comm is None:
        if type(a) is np.ndarray and dtype is out is None and (axis is None or type(axis) is int):
            return _core.scan(operation, a, axis, 0, None, None, None)
        inputs, rule, _ = _prepare(operation, a, axis, dtype, out)
        operation |= _core.MASKED * inputs.is_masked
        target = writable_in_place(out, rule.dtype, inputs)
        values = inputs.values.data
        return deliver(
            _core.scan(operation, values, axis, 0, inputs.selection(), rule, target), out
        )

    with peers_of(comm) as peers:
        inputs, rule, names_dtype = _prepare(operation, a, axis, dtype, out)
        values, selection = inputs.values.data, inputs.selection()
        start, shape = _core.accumulate(
            operation | _core.COUNTED, values, None, axis, False, selection
        )
        call = describe(operation, shape, telling_axes(axis, values.ndim, shape), "cumulative")
        call += inputs.kept_labels(_core.reduced_axes(operation, axis, values.ndim))
        dtype, is_masked = peers.exchange(
            call,
            start,
            scope=_core.BEFORE_THIS_RANK,
            dtype=rule.dtype,
            votes_on_dtype=names_dtype or values.size > 0,
            flag=inputs.is_masked,
        )
        operation |= _core.MASKED * is_masked
        result = _core.scan(operation, values, axis, 0, selection, Rule(dtype), None, start)
    return deliver(result, out)


def cumsum(
    a: Any,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    comm: Any = None,
) -> Any:
    """Every prefix sum along ``axis``, or of the flattened array, each rounded once.

    With ``comm``, the pieces follow each other in rank order and each rank gets its own part.

    >>> efp.cumsum([1e16, 1.0, -1e16]).tolist()
    [1e+16, 1e+16, 1.0]
    """
    return _cumulate(_core.TOTAL, a, axis, dtype, out, comm)


def nancumsum(
    a: Any,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    *,
    comm: Any = None,
) -> Any:
    """As :func:`cumsum`, with each NaN counted as zero."""
    return _cumulate(_core.TOTAL | _core.SKIP_NAN, a, axis, dtype, out, comm)


def _scan(totals: Accumulator, axis: int) -> None:
    """Brent and Kung's prefix sums, in place: 2n additions in 2 log n array operations."""
    length, before = totals.shape[axis], (slice(None),) * axis
    steps = [1 << level for level in range(length.bit_length())]
    for first, step in [(2 * s - 1, s) for s in steps] + [(3 * s - 1, s) for s in reversed(steps)]:
        if first < length:
            earlier = totals[(*before, slice(first - step, length - step, 2 * step))]
            totals[(*before, slice(first, None, 2 * step))] += earlier


def cumulate_over(
    a: Any, weights: Any, axes: tuple[int, ...], skipna: bool, comm: Any = None, dtype: Any = None
) -> Any:
    """Prefix sums of products, over any number of axes at once, or one with ``comm``.

    ``weights`` has as many axes as ``a``, and each broadcasts against the other. Unless this is a
    plain cumulative sum, every element has exact totals of its own, which is far slower.
    """
    operation = _core.TOTAL | _core.SKIP_NAN * skipna
    if weights is None and len(axes) == 1:
        return _cumulate(operation, a, axes[0], dtype, None, comm)
    with contextlib.nullcontext() if comm is None else peers_of(comm) as peers:
        if peers is not None and len(axes) != 1:
            raise ValueError("with comm=, a cumulative sum runs along exactly one dimension")
        natural = _core.default_dtype(operation, *read(a, weights).dtypes)
        dtype = natural if dtype is None else np.dtype(dtype)
        a = np.broadcast_to(a, broadcast_shapes(a.shape, np.shape(weights)))
        totals = accumulate(a, (), weights=weights, skipna=skipna)
        start = None if peers is None else totals.sum(axes, keepdims=True)
        if peers is not None and start is not None:
            dtype, _ = peers.exchange(
                describe(operation | _core.WEIGHTED, start.shape, axes, "cumulative"),
                start._totals,
                scope=_core.BEFORE_THIS_RANK,
                dtype=dtype,
                votes_on_dtype=a.size > 0,
            )
        for axis in axes:
            _scan(totals, axis)
        return (totals if start is None else totals + start).value(dtype)


def _slide(operation: int, a: Any, window: int, axis: int) -> Any:
    inputs = read(a)
    values = inputs.values.data
    (axis,) = _core.reduced_axes(operation, (operator.index(axis),), values.ndim)
    window = integer(window, "window")
    if not 1 <= window <= values.shape[axis]:
        raise ValueError(
            f"window must be from 1 to the axis's length, {values.shape[axis]}, not {window}"
        )
    operation |= _core.MASKED * inputs.is_masked
    return deliver(_core.scan(operation, values, axis, window, inputs.selection(), None, None))


def moving_sum(a: Any, window: int, axis: int = -1) -> Any:
    """The exact sum of each full window along ``axis``, rounded once.

    The time does not grow with the window, and a value that has left it leaves no trace.

    >>> efp.moving_sum([1e300, np.nan, 1.0, 2.0, 3.0], 2).tolist()
    [nan, nan, 3.0, 5.0]
    """
    return _slide(_core.TOTAL, a, window, axis)


def moving_mean(a: Any, window: int, axis: int = -1) -> Any:
    """The exact mean of the unmasked elements of each full window, rounded once."""
    return _slide(_core.MEAN, a, window, axis)
