"""Runs scans lazily. Chunks hand exact totals or halos to their neighbours along one axis.

What they hand on travels in boxes: arrays of one object, which Dask can slice and concatenate.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from .._operands.inputs import Inputs
from .._operands.output import deliver
from .._plan import ScanPlan, WindowPlan
from .._shapes import UNKNOWN
from .._typing import Array, DaskArray, Shape
from .dask_bundles import plan_bundles
from .dask_chunks import Grid, da
from .dask_planning import plans_queries
from .halos import apply_between, halo, plan_for


def _box(item: object, ndim: int) -> Array:
    box = np.empty((1,) * ndim, object)
    box[(0,) * ndim] = item
    return box


def _packed(task: Callable[..., object], ndim: int, *boxes: Array) -> Array:
    return _box(task(*(box.item() for box in boxes)), ndim)


def _boxed(inputs: Inputs) -> Array:
    return _box(inputs, len(inputs.shape))


def _blockwise(task: Callable[..., object], out: Shape, *boxes: Any, **options: object) -> Any:
    pairs = itertools.chain.from_iterable((x, tuple(range(x.ndim))) for x in boxes)
    return da.blockwise(task, out, *pairs, align_arrays=False, **options)


def _mapped(task: Callable[..., object], name: str, *boxes: Any) -> Any:
    ndim = boxes[0].ndim
    task = functools.partial(_packed, task, ndim)
    return _blockwise(task, tuple(range(ndim)), *boxes, token=name, meta=boxes[0]._meta)


def _shifted(boxes: Any, axis: int, by: int) -> Any:
    """Each box moves on ``by`` places, and boxes of None take the places that are left."""
    shape = (*boxes.shape[:axis], abs(by), *boxes.shape[axis + 1 :])
    nothing = da.from_array(np.full(shape, None), 1)
    kept = boxes[(*[slice(None)] * axis, slice(-by) if by > 0 else slice(-by, None))]
    return da.concatenate([nothing, kept] if by > 0 else [kept, nothing], axis)


def _merged(earlier: Any, later: Any) -> object:
    return later if earlier is None else earlier.merged(later)


def _running(carries: Any, axis: int, name: str) -> Any:
    """For each chunk, the carry of all before it."""
    if plans_queries():  # which has no public way to add a layer of tasks
        for level in range((carries.shape[axis] - 2).bit_length()):
            carries = _mapped(_merged, name, _shifted(carries, axis, 1 << level), carries)
        return _shifted(carries, axis, 1)
    # One chain, so that each chunk can be finished and let go as soon as it has been read.
    name = f"{name}-{tokenize(carries, axis)}"
    merge = functools.partial(_packed, _merged, carries.ndim)
    layer: dict[Any, Any] = {}
    for place in np.ndindex(carries.shape):
        last = (*place[:axis], place[axis] - 1, *place[axis + 1 :])
        step = (merge, (name, *last), (carries.name, *last))
        layer[(name, *place)] = step if place[axis] else (_box, None, carries.ndim)
    graph = HighLevelGraph.from_collections(name, layer, [carries])
    return da.Array(graph, name, carries.chunks, meta=carries._meta)


def _finish(task: Callable[..., object], *boxes: Any) -> object:
    """Dask puts a box in a list for each axis that the result lacks."""
    return deliver(task(*(np.array(box).item() for box in boxes)))


def _result(
    plan: ScanPlan[Any] | WindowPlan,
    grid: Grid,
    task: Callable[..., object],
    chunks: tuple[tuple[int, ...], ...],
    *boxes: Any,
) -> Any:
    return _blockwise(
        functools.partial(_finish, task),
        tuple(range(len(chunks))),
        *boxes,
        token=_name(plan),
        adjust_chunks=dict(enumerate(chunks)),
        meta=(np.ma if grid.is_masked else np).zeros((0,) * len(chunks), plan.dtype),
    )


def _name(plan: ScanPlan[Any] | WindowPlan) -> str:
    return f"efp-{plan.signature().split()[0].rstrip(',')}-scan"


def _apply_after(plan: ScanPlan[Any], inputs: Inputs, before: object = None) -> object:
    return plan.apply(inputs, before, None)


def _apply_alone(plan: ScanPlan[Any], inputs: Inputs) -> object:
    return deliver(plan.apply(inputs, None, None))


def _in_whole_rows(grid: Grid) -> dict[int, tuple[int, ...]]:
    """Chunks of about the same size, that follow each other once they are flattened."""
    cut = [i for i in grid.axes[1:] if len(grid.chunks[i]) > 1]
    if math.isnan(sum(grid.shape[i] for i in cut)):
        raise ValueError(f"an array of shape {grid.shape} cannot be flattened{UNKNOWN}")
    chunks: dict[int, tuple[int, ...]] = {i: (grid.shape[i],) for i in cut}
    if cut and grid.shape[0] > 0:
        rows = max(max(grid.chunks[0]) // math.prod(len(grid.chunks[i]) for i in cut), 1)
        chunks[0] = tuple(min(rows, n - done) for n in grid.chunks[0] for done in range(0, n, rows))
    return chunks


def scan(plan: ScanPlan[Any], inputs: Inputs) -> DaskArray:
    grid, axis = Grid(inputs), plan.axes[0]
    given, flattens = grid.chunks[axis], plan.flattens
    lines = math.prod(max(grid.chunks[i]) for i in grid.axes if i not in plan.axes)
    if flattens:
        grid.recut(_in_whole_rows(grid))
    elif len(plan.axes) > 1:
        grid.recut({i: (grid.shape[i],) for i in plan.axes})
    elif bundling := plan_bundles(grid, plan.axes, lines):
        grid.recut({axis: tuple(sum(given[i] for i in group) for group in bundling.groups)})
    if len(grid.chunks[axis]) == 1 and not flattens:
        task = functools.partial(_apply_alone, plan)
        whole: DaskArray = grid.map(task, _name(plan), (), plan.dtype, grid.is_masked)
        return whole if len(plan.axes) > 1 else _cut_as(whole, axis, given)
    boxes = [grid.map(_boxed, "efp-read", grid.axes)]
    if len(grid.chunks[axis]) > 1:
        carries = _mapped(plan.carry, f"{_name(plan)}-carry", *boxes)
        boxes.append(_running(carries, axis, f"{_name(plan)}-before"))
    row = math.prod(grid.shape[1:])
    chunks = (tuple(n * row for n in grid.chunks[0]),) if flattens else grid.chunks
    result: DaskArray = _result(plan, grid, functools.partial(_apply_after, plan), chunks, *boxes)
    return result if flattens else _cut_as(result, axis, given)


def _cut_as(result: Any, axis: int, chunks: tuple[int, ...]) -> DaskArray:
    if result.numblocks[axis] < len(chunks):
        result = result.rechunk({axis: chunks}, method="tasks")
    cut: DaskArray = result
    return cut


def _at_least(length: int, chunks: tuple[int, ...]) -> tuple[int, ...]:
    """Joins chunks until each has that length, or there is only one."""
    joined = [0]
    for n in chunks:
        joined[-1:] = [joined[-1], n] if joined[-1] >= length else [joined[-1] + n]
    if joined[-1] < length:
        joined[-2:] = [sum(joined[-2:])]
    return tuple(joined)


def _edge(axis: int, count: int, inputs: Inputs) -> Inputs | None:
    """The first ``count`` elements, or the last if it is negative."""
    start = inputs.shape[axis] + count if count < 0 else 0
    return halo(inputs, axis, start, start + abs(count))


def _apply_between(
    plan: WindowPlan, own: Inputs, before: Inputs | None = None, after: Inputs | None = None
) -> object:
    return apply_between(plan, [before] if before else [], own, [after] if after else [])


def _plans_of_chunks(plan: WindowPlan, grid: Grid) -> Any:
    """Boxes along the axis, so that no task holds the windows of the whole line."""
    (axis,) = plan.axes
    plans = np.empty(len(grid.chunks[axis]), object)
    edges = itertools.accumulate(grid.chunks[axis], initial=0)
    for i, (start, stop) in enumerate(itertools.pairwise(edges)):
        plans[i] = plan_for(plan, start, stop)
    name = f"efp-windows-{tokenize(plan, grid.chunks)}"
    return da.from_array(plans.reshape([-1 if i == axis else 1 for i in grid.axes]), 1, name=name)


def slide(plan: WindowPlan, inputs: Inputs) -> DaskArray:
    grid, (axis,), (back, ahead) = Grid(inputs), plan.axes, plan.reach
    if math.isnan(grid.shape[axis]):
        raise ValueError(f"windows need the length of axis {axis}{UNKNOWN}")
    given = grid.chunks[axis]
    # A chunk then needs only its neighbours, and no element is read more than three times.
    grid.recut({axis: _at_least(back + 1, given)})
    boxes = [grid.map(_boxed, "efp-read", grid.axes)]
    for count, by in [(-back, 1), (ahead, -1)]:
        if count and len(grid.chunks[axis]) > 1:
            edges = _mapped(functools.partial(_edge, axis, count), "efp-halo", boxes[0])
            boxes.append(_shifted(edges, axis, by))

    def trimmed(chunks: tuple[int, ...]) -> tuple[int, ...]:
        ends = [end - back * plan.is_trimmed for end in itertools.accumulate(chunks)]
        return tuple(np.diff([0, *(end for end in ends if end > 0)]).tolist()) or (0,)

    chunks = tuple(trimmed(x) if i == axis else x for i, x in enumerate(grid.chunks))
    if hasattr(plan, "cut"):
        result = _result(plan, grid, _apply_between, chunks, _plans_of_chunks(plan, grid), *boxes)
    else:
        result = _result(plan, grid, functools.partial(_apply_between, plan), chunks, *boxes)
    return _cut_as(result, axis, trimmed(given))
