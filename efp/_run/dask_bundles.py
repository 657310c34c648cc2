"""Chunks that are thin along the reduced axes, read several at a time.

Partial totals cost as much time for each output as some 60 elements do, and as much memory as 10,
so a time mean must not make them for every chunk of a few steps. A task takes a bundle of chunks
instead, and joins them one slab of outputs at a time, so that the copy stays in the cache.
"""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from .._operands.convert import Operand, concatenated
from .._operands.inputs import Inputs
from .._typing import Shape
from .dask_chunks import Grid, da
from .dask_planning import plans_queries
from .slabs import Slab, cut_slabs

# Gets the shape of a chunk, and each of its slabs with the inputs for it.
Task: TypeAlias = Callable[[Shape, Iterable[tuple[Slab, Inputs]]], object]

_DEPTH = 60  # elements of each output that a bundle should hold
_MOST_CHUNKS = 16  # since they are in memory together
_FEWEST_OUTPUTS = 1 << 10  # below this, totals cost less than the task that makes them
_SLAB_OUTPUTS = 1 << 13


class Bundling(NamedTuple):
    """How the chunks of one call are bundled."""

    axis: int
    groups: list[list[int]]  # the chunks of each bundle, by their number along `axis`
    spans: tuple[str, ...]  # the roles of the operands that vary along `axis`
    slab: int  # elements of the kept axes
    bands: tuple[range, ...] = ()  # of groups; each has an equal share of the bundles, in turn

    @property
    def per_band(self) -> int:
        return len(self.groups) // max(len(self.bands), 1)


def can_bundle(grid: Grid, reduced: Shape, outputs: float) -> bool:
    if plans_queries():  # which has no public way to add a layer of tasks
        return False
    return bool(reduced and outputs >= _FEWEST_OUTPUTS and math.prod(grid.shape) > 0)


def split_evenly(chunks: list[int], parts: int) -> list[list[int]]:
    return [part.tolist() for part in np.array_split(chunks, parts)]


def plan_bundles(grid: Grid, reduced: Shape, outputs: float) -> Bundling | None:
    """``outputs`` is the most that any chunk has."""
    if not can_bundle(grid, reduced, outputs):
        return None
    axis = max(reduced, key=lambda i: len(grid.chunks[i]))
    count = len(grid.chunks[axis])
    depth = math.prod(grid.shape[i] / len(grid.chunks[i]) for i in reduced)
    size = min(round(_DEPTH / depth), _MOST_CHUNKS, count)
    if size < 2:
        return None
    groups = split_evenly(list(range(count)), -(-count // size))
    return Bundling(axis, groups, grid.spans(axis), _SLAB_OUTPUTS)


def _joined(parts: list[Operand], axis: int, slab: Slab) -> Operand:
    parts = [part.cut(slab) for part in parts]
    if len(parts) == 1:
        return parts[0]
    data = concatenated([part.data for part in parts], axis)
    if all(part.mask is None for part in parts):
        return Operand(data)
    masks = [np.broadcast_to(False if mask is None else mask, x.shape) for x, mask in parts]
    return Operand(data, np.concatenate(masks, axis))


def _run_bundle(task: Task, bundling: Bundling, kept: Shape, pieces: list[Inputs]) -> object:
    """Slabs are the same in all bundles, since they cut only the kept axes."""
    columns = {
        role: [piece.operands[role] for piece in (pieces if role in bundling.spans else pieces[:1])]
        for role in pieces[0].operands
    }

    def joined(slab: Slab) -> tuple[Slab, Inputs]:
        operands = {role: _joined(parts, bundling.axis, slab) for role, parts in columns.items()}
        return slab, pieces[0].with_operands(operands)

    shape = pieces[0].shape
    return task(shape, map(joined, cut_slabs(kept, shape, bundling.slab)))


def _run_alone(task: Task, inputs: Inputs) -> object:
    return task(inputs.shape, [((slice(None),) * len(inputs.shape), inputs)])


def _as_read(inputs: Inputs) -> Inputs:
    return inputs


def map_slabs(
    grid: Grid, bundling: Bundling | None, tasks: list[Task], name: str, reduced: Shape
) -> Any:
    """As ``grid.map``, with one task for each bundle. Bands each have a task, and a last axis."""
    if bundling is None:
        return grid.map(functools.partial(_run_alone, tasks[0]), name, reduced)
    axis, groups = bundling[:2]
    pieces = grid.map(_as_read, "efp-read", reduced)
    kept = tuple(i for i in grid.axes if i not in reduced)
    shared = bundling._replace(groups=[], bands=())
    runs = [functools.partial(_run_bundle, task, shared, kept) for task in tasks]
    name = f"{name}-{tokenize(runs[0], pieces, groups, bundling.bands)}"
    chunks = [*pieces.chunks[:axis], (1,) * bundling.per_band, *pieces.chunks[axis + 1 :]]
    layer: dict[Any, Any] = {}
    for place in np.ndindex(*map(len, chunks)):
        for band, run in enumerate(runs):
            bundle = groups[band * bundling.per_band + place[axis]]
            keys = [(pieces.name, *place[:axis], i, *place[axis + 1 :]) for i in bundle]
            layer[(name, *place, band) if bundling.bands else (name, *place)] = (run, keys)
    chunks += [tuple(map(len, bundling.bands))] * bool(bundling.bands)
    graph = HighLevelGraph.from_collections(name, layer, [pieces])
    return da.Array(graph, name, tuple(chunks), meta=np.zeros((0,) * len(chunks), object))
