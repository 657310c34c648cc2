"""Runs a plan on an array that is split between ranks."""

import functools
import itertools
import math
from typing import Any

from .._operands.inputs import Inputs
from .._operands.output import check_out, deliver
from .._operation import Operation, describe
from .._plan import Plan, ScanPlan, WindowPlan, result_shape
from .._ranks import Ranks
from .._typing import Array, Shape
from .halos import apply_between, halo
from .slabs import cut_slabs, join_slabs

_SLAB_OUTPUTS = 1 << 16


@functools.lru_cache(maxsize=256)
def _describe_shape(shape: Shape, axes: Shape) -> str:
    return f" to shape {shape}, axes {axes}"


def _call(signature: str, inputs: Inputs, axes: Shape, shape: Shape) -> str:
    """What ranks must agree on. Pieces with one kept element may differ in their dimensions."""
    kept = math.prod([length for axis, length in enumerate(inputs.shape) if axis not in axes])
    return signature + _describe_shape(shape, axes if kept > 1 else ()) + inputs.kept_labels(axes)


def reduce(
    plan: Plan[Any], inputs: Inputs, ranks: Ranks, out: Array | None, is_last: bool
) -> object:
    layout = plan.layout
    shape = result_shape(layout, inputs.shape)
    check_out(out, shape)
    call = _call(plan.signature(), inputs, plan.axes, shape)
    is_whole = plan.dtype is None or len(plan.axes) == len(inputs.shape)
    if is_whole or math.prod(shape) <= _SLAB_OUTPUTS:
        return deliver(plan.finish(plan.partial(inputs).across(ranks, call, is_last)), out)
    parts = (
        (slab, plan.finish(plan.partial(inputs.cut(slab)).across(ranks, call, False)))
        for slab in cut_slabs(layout, inputs.shape, _SLAB_OUTPUTS, getattr(plan, "sides", ()))
    )
    result = join_slabs(layout, inputs.shape, parts)
    ranks.exchange(call, is_last=is_last)  # `out` is written only if every rank came this far
    return deliver(result, out)


def scan(plan: ScanPlan[Any], inputs: Inputs, ranks: Ranks, out: Array | None) -> object:
    check_out(out, plan.shape_for(inputs.shape))
    lines = tuple(length for axis, length in enumerate(inputs.shape) if axis not in plan.axes)
    call = _call(plan.signature(), inputs, plan.axes, lines)
    result = plan.apply(inputs, plan.carry(inputs).before(ranks, call), None)
    ranks.exchange(call, is_last=True)  # an integer may overflow on some ranks only
    return deliver(result, out)


def slide(plan: WindowPlan, inputs: Inputs, ranks: Ranks) -> object:
    (axis,) = plan.axes
    lines = inputs.shape[:axis] + inputs.shape[axis + 1 :]
    call = _call(plan.signature(), inputs, plan.axes, lines) + f", axis {axis}"
    votes = plan.dtype_was_given or inputs.values.data.size > 0
    dtype, is_masked = ranks.exchange(
        call, dtype=plan.dtype, votes_on_dtype=votes, flag=inputs.is_masked
    )
    rank = ranks.comm.Get_rank()
    if across := getattr(plan, "across", None):
        plan = across(ranks, call)
    pieces = ranks.allgather(call, (inputs.shape[axis], plan.reach))
    edges = list(itertools.accumulate((length for length, _ in pieces), initial=0))
    sent = [
        halo(inputs, axis, start - back - edges[rank], start + length + ahead - edges[rank])
        if other != rank and length
        else None
        for other, (start, (length, (back, ahead))) in enumerate(zip(edges, pieces, strict=False))
    ]
    received = ranks.alltoall(call, sent)
    before, after = ([x for x in side if x] for side in (received[:rank], received[rank + 1 :]))
    own = inputs.as_masked() if is_masked else inputs
    result = apply_between(plan.to_dtype(dtype), before, own, after)
    ranks.exchange(call, is_last=True)  # an integer may overflow on some ranks only
    return deliver(result)


@functools.cache
def whole_call(operation: int) -> str:
    """What the short cut sends for one output with default options, as the general route does."""
    return describe(Operation(operation)) + _describe_shape((), ())
