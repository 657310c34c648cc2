"""Longer chunks along the summed axes, for a product whose outputs far outnumber its rows.

A chunk of ``n`` by ``n`` outputs reads only ``2 n`` elements for each step of the sum. So the
operands of thousands of steps take less memory than its totals would, and one task can round them.
Where the sum is longer still, the outputs are cut into slabs, which bounds the totals of a task.
"""

import functools
import math

import numpy as np

from .._operands.convert import Operand, concatenated, operand
from .._typing import Array, DaskArray, DType, Shape
from .dask_chunks import Grid, da

_FEWEST_OUTPUTS = 1 << 10  # below this, totals cost less than the task that makes them
_OUTPUTS_PER_ROW = 4  # with fewer, bundles serve
_SLAB_OUTPUTS = 1 << 20  # whose totals one task may hold
_ELEMENTS_PER_TOTAL = 15  # a merge holds three totals for an output, each the size of five


def _boxed(chunk: object, ndim: int) -> Array:
    box = np.empty((1,) * ndim, object)
    box[(0,) * ndim] = chunk
    return box


def _joined(boxes: Array, axis: int, dtype: DType) -> Array:
    parts = [operand(chunk) for chunk in boxes.flat]
    parts = [x if x.data.size else Operand(x.data.astype(dtype), x.mask) for x in parts]
    data = concatenated([x.data for x in parts], axis)
    if all(x.mask is None for x in parts):
        return data
    masks = [np.broadcast_to(False if mask is None else mask, x.shape) for x, mask in parts]
    return np.ma.MaskedArray(data, np.concatenate(masks, axis))


def _join(x: DaskArray, axis: int, runs: list[list[int]]) -> DaskArray:
    """Dask's own rechunk would cast every chunk to the dtype of the first."""
    if x.shape[axis] == 1:
        return x
    axes, ones = tuple(range(x.ndim)), dict.fromkeys(range(x.ndim), 1)
    box, meta = functools.partial(_boxed, ndim=x.ndim), np.zeros((0,) * x.ndim, object)
    boxes = da.blockwise(box, axes, x, axes, adjust_chunks=ones, meta=meta, token="efp-box")
    boxes = boxes.rechunk({axis: tuple(map(len, runs))}, method="tasks")
    chunks = dict(enumerate(x.chunks)) | {axis: tuple(map(sum, runs))}
    join = functools.partial(_joined, axis=axis, dtype=x.dtype)
    joined: DaskArray = da.blockwise(
        join, axes, boxes, axes, adjust_chunks=chunks, meta=x._meta, token="efp-join"
    )
    return joined


def _runs(chunks: Shape, longest: float) -> list[list[int]]:
    runs, length = [[chunks[0]]], chunks[0]
    for chunk in chunks[1:]:
        length += chunk
        if length > longest:
            runs.append([])
            length = chunk
        runs[-1].append(chunk)
    return runs


def _cut_into_slabs(grid: Grid, kept: list[int]) -> None:
    """Halves the longest side, so that a slab stays a product worth blocking."""
    sides = {i: max(grid.chunks[i]) for i in kept}
    while math.prod(sides.values()) > _SLAB_OUTPUTS:
        longest = max(sides, key=sides.__getitem__)
        sides[longest] = -(-sides[longest] // 2)
    grid.recut(
        {
            i: tuple(min(side, n - start) for n in grid.chunks[i] for start in range(0, n, side))
            for i, side in sides.items()
        }
    )


def join_for_products(grid: Grid, reduced: Shape, outputs: float) -> bool:
    """Returns whether the call is such a product. ``outputs`` is the most that any chunk has."""
    kept = [i for i in grid.axes if i not in reduced]
    rows = sum(
        math.prod(max(grid.chunks[i]) for i in kept if shape[i] != 1) for shape in grid.own_shapes
    )
    if not outputs >= max(_FEWEST_OUTPUTS, _OUTPUTS_PER_ROW * rows, 1):
        return False
    for axis in reversed(reduced):
        others = math.prod(max(grid.chunks[i]) for i in reduced if i != axis)
        if not others * grid.shape[axis] > 0:  # or is unknown
            break
        runs = _runs(grid.chunks[axis], _ELEMENTS_PER_TOTAL * outputs / rows / others)
        if len(runs) < len(grid.chunks[axis]):
            join = functools.partial(_join, axis=axis, runs=runs)
            grid.change_chunks(axis, tuple(map(sum, runs)), join)
    if outputs > _SLAB_OUTPUTS and any(len(grid.chunks[i]) > 1 for i in reduced):
        _cut_into_slabs(grid, kept)
    return True
