"""Groups whose ids are shared between ranks. Only the shared ones get exact totals."""

import contextlib
from typing import cast

import numpy as np

from .. import _core
from .._operands.inputs import Inputs
from .._operands.output import Rounding, deliver, overwrite
from .._operation import Operation, describe, flagged
from .._plan import Plan
from .._ranks import ALONE, Neighbours
from .._run import run_masked, run_plain
from .._run.local import compute
from .._totals.partial import PartialTotals
from .._typing import Array, Axis, Result


def _add_neighbours(
    plan: Plan[PartialTotals], inputs: Inputs, axis: int, neighbours: Neighbours, own: PartialTotals
) -> None:
    call = plan.signature() + neighbours.describe_shape(own.shape, axis)
    own.among_neighbours(neighbours, call + inputs.kept_labels(plan.axes), axis)


def _from_all_totals(
    plan: Plan[PartialTotals], inputs: Inputs, axis: int, neighbours: Neighbours
) -> object:
    """For a result that keeps its totals, an empty piece, and sums that could not be rounded."""
    every = plan.partial(inputs)
    shared = every.taken(axis, neighbours.places)
    if plan.dtype is not None and inputs.values.data.size:  # the neighbours hear if this fails
        plan.finish(every.taken(axis, np.flatnonzero(~neighbours.is_shared)))
    _add_neighbours(plan, inputs, axis, neighbours, shared)
    return plan.finish(every.with_part(axis, neighbours.places, shared))


def compute_shared(
    plan: Plan[PartialTotals], inputs: Inputs, axis: int, neighbours: Neighbours
) -> object:
    """Every group is rounded on this rank, and then the shared ones are overwritten."""
    result = None
    if plan.dtype is not None and inputs.values.data.size:
        with contextlib.suppress(OverflowError, ValueError):  # a part may not fit an integer
            result = compute(plan, inputs)
    if result is None:
        return _from_all_totals(plan, inputs, axis, neighbours)
    shared = plan.partial(
        inputs._replace(groups=len(neighbours.places), numbers=neighbours.numbers)
    )
    _add_neighbours(plan, inputs, axis, neighbours, shared)
    if shared.is_masked and not inputs.is_masked:
        result = compute(plan, inputs.as_masked())
    overwrite(result, (*[slice(None)] * axis, neighbours.places), plan.finish(shared))
    return result


def reduce_plain_shared(
    operation: Operation,
    a: object,
    axis: Axis,
    keepdims: bool,
    where: object,
    weights: object,
    by: object,
    neighbours: Neighbours,
) -> Result | None:
    """The steps of ``compute_shared`` on the short cut. If it gives None, it has sent nothing."""
    places, count = neighbours.places, len(neighbours.numbers) - 1
    if len(places) and not (where is True and type(a) is np.ndarray and a.size):
        return None
    try:
        result: Result | None = run_plain(
            operation, a, axis, keepdims, where, weights, None, by, count
        )
    except (OverflowError, ValueError):
        return None
    if not len(places):
        if result is None:
            masked = run_masked(operation, a, axis, keepdims, where, weights, ALONE, by, count)
            result = masked and deliver(masked)
        return result
    if not isinstance(result, np.ndarray):
        return None
    values, factors, ids = cast(tuple[Array, Array | None, Array], (a, weights, by))
    axes = _core.reduced_axes(operation, axis, values.ndim)
    if ids.ndim < values.ndim:
        ids = ids[tuple([slice(None) if i in axes else None for i in range(values.ndim)])]
    counted = flagged(operation, factors is not None, True)
    selection = (), None, (ids, len(places), None, neighbours.numbers)
    totals, shape = _core.accumulate(counted, values, factors, axes, keepdims, selection)
    shared = PartialTotals(totals, shape, counted, result.dtype)
    call = describe(counted) + neighbours.describe_shape(shape, axes[0])
    shared.among_neighbours(neighbours, call, axes[0])
    whole = result
    if shared.is_masked:
        operation = flagged(operation, masked=True)
        whole = run_plain(operation, values, axis, keepdims, True, factors, None, by, count)
    overwrite(whole, (*[slice(None)] * axes[0], places), shared.rounded(Rounding(result.dtype)))
    return cast(Result, deliver(whole))
