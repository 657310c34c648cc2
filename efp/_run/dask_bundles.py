"""Chunks that are thin along the reduced axes, read several at a time.

Partial totals cost as much time for each output as some 60 elements do, and as much memory as 10,
so a time mean must not make them for every chunk of a few steps. A task takes a bundle of chunks
instead, and joins them one slab of outputs at a time, so that the copy stays in the cache.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from .._operands.inputs import Array, Inputs, Operand
from .dask_chunks import Grid, da

_DEPTH = 60  # elements of each output that a bundle should hold
_MOST_CHUNKS = 16  # since they are in memory together
_FEWEST_OUTPUTS = 1 << 10  # below this, totals cost less than the task that makes them
_SLAB_OUTPUTS = 1 << 13


class Bundling(NamedTuple):
    """How the chunks of one call are bundled."""

    axis: int
    groups: list[list[int]]  # the chunks of each bundle, by their number along `axis`
    spans: tuple[bool, ...]  # whether the values, weights and condition vary along `axis`


def plan(grid: Grid, reduced: tuple[int, ...], outputs: float) -> Bundling | None:
    """``outputs`` is the most that any chunk has."""
    if not (reduced and outputs >= _FEWEST_OUTPUTS and math.prod(grid.shape) > 0):
        return None
    if hasattr(da.Array, "expr"):  # query planning has no public way to add a layer of tasks
        return None
    axis = max(reduced, key=lambda i: len(grid.chunks[i]))
    count = len(grid.chunks[axis])
    depth = math.prod(grid.shape[i] / len(grid.chunks[i]) for i in reduced)
    size = min(round(_DEPTH / depth), _MOST_CHUNKS, count)
    if size < 2:
        return None
    groups = [part.tolist() for part in np.array_split(np.arange(count), -(-count // size))]
    return Bundling(axis, groups, grid.spans(axis))


def _join(arrays: list[Array], axis: int, index: tuple[slice, ...]) -> Array:
    own = tuple(slice(None) if n == 1 else s for n, s in zip(arrays[0].shape, index, strict=True))
    return np.concatenate([array[own] for array in arrays], axis)


def _slabs(axis: int, reduced: Any, spans: Any, pieces: list[Inputs]) -> Iterator[Inputs]:
    """The joined inputs for each run of outputs, in C order. Runs are the same in all bundles."""
    cuts, room = [], _SLAB_OUTPUTS
    for i, length in reversed(list(enumerate(pieces[0].values.data.shape))):
        if i in reduced:
            cuts.append([slice(None)])
        else:
            step = max(room, 1)
            cuts.append([slice(start, start + step) for start in range(0, length, step)])
            room //= length
    columns = []
    for role, spanned in enumerate(spans):
        parts: list[Any] = [piece[role] for piece in (pieces if spanned else pieces[:1])]
        data = None if parts[0] is None else [part.data for part in parts]
        masks = None
        if data and any(part.mask is not None for part in parts):
            masks = [np.broadcast_to(False if m is None else m, x.shape) for x, m in parts]
        columns.append((data, masks))
    for index in itertools.product(*reversed(cuts)):
        joined: list[Any] = [
            data and Operand(_join(data, axis, index), masks and _join(masks, axis, index))
            for data, masks in columns
        ]
        yield Inputs(joined[0], joined[1], joined[2], pieces[0].dtypes)


def _run(task: Callable[..., Any], join: Callable[..., Any], pieces: list[Inputs]) -> Any:
    return task(pieces[0].values.data.shape, join(pieces))


def _run_alone(task: Callable[..., Any], inputs: Inputs) -> Any:
    return task(inputs.values.data.shape, [inputs])


def _as_read(inputs: Inputs) -> Inputs:
    return inputs


def map_slabs(
    grid: Grid,
    bundling: Bundling | None,
    task: Callable[..., Any],
    name: str,
    reduced: tuple[int, ...],
    meta: Array,
) -> Any:
    """As ``grid.map``, with one task for each bundle. It gets a chunk's shape and the slabs."""
    if bundling is None:
        return grid.map(functools.partial(_run_alone, task), name, reduced, meta)
    axis, groups = bundling[:2]
    pieces = grid.map(_as_read, "efp-read", reduced, meta)
    run = functools.partial(_run, task, functools.partial(_slabs, axis, reduced, bundling.spans))
    name = f"{name}-{tokenize(run, pieces, groups)}"
    chunks = (*pieces.chunks[:axis], (1,) * len(groups), *pieces.chunks[axis + 1 :])
    layer: dict[Any, Any] = {}
    for place in np.ndindex(*map(len, chunks)):
        keys = [(pieces.name, *place[:axis], i, *place[axis + 1 :]) for i in groups[place[axis]]]
        layer[(name, *place)] = (run, keys)
    return da.Array(HighLevelGraph.from_collections(name, layer, [pieces]), name, chunks, meta=meta)
