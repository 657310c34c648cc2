"""Chunks that are thin along the reduced axes, read several at a time.

Partial totals cost as much time and memory for each output as some 10 elements do, so a time mean
must not make them for every chunk of a few steps. A task takes a bundle of chunks instead, and
joins them one slab of outputs at a time, so that the copy stays in the cache. Thicker chunks are
summed where they were loaded, since on a cluster a bundle's chunks must travel to one worker.
"""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self, TypeAlias, TypeVar

from .._operands.inputs import Inputs
from .._typing import Shape
from .dask_chunks import Grid, joined
from .slabs import Slab, cut_slabs

# Gets the shape of a chunk, and each of its slabs with the inputs for it.
Task: TypeAlias = Callable[[Shape, Iterable[tuple[Slab, Inputs]]], object]
_T = TypeVar("_T")

_THIN = 10  # elements of each output, which a chunk must have to go alone
_DEPTH = 60  # and that a bundle should hold
_MOST_CHUNKS = 16  # since they are in memory together
_FEWEST_OUTPUTS = 1 << 10  # below this, totals cost less than the task that makes them
_SLAB_OUTPUTS = 1 << 13


class Bundling(NamedTuple):
    """How the chunks of one call are bundled."""

    axis: int
    bundles: list[list[list[int]]]  # for each band; they hold the numbers of chunks along `axis`
    spans: tuple[str, ...]  # the roles of the operands that vary along `axis`
    slab: int  # elements of the kept axes
    bands: tuple[range, ...] = ()  # of groups

    def of(self, band: int) -> Self | None:
        """What the tasks of a band need to know, if any of them reads several chunks."""
        is_bundled = max(map(len, self.bundles[band])) > 1
        return self._replace(bundles=[], bands=()) if is_bundled else None


def can_bundle(grid: Grid, reduced: Shape, outputs: float) -> bool:
    return bool(reduced and outputs >= _FEWEST_OUTPUTS and math.prod(grid.shape) > 0)


def is_thin(depth: float) -> bool:
    return depth < _THIN


def in_bundles(items: list[_T], most: int) -> list[list[_T]]:
    """As few as can be, and of even sizes."""
    count = -(-len(items) // most)
    ends = [-(-i * len(items) // count) for i in range(count + 1)]
    return [items[start:stop] for start, stop in itertools.pairwise(ends)]


def plan_bundles(grid: Grid, reduced: Shape, outputs: float) -> Bundling | None:
    """``outputs`` is the most that any chunk has."""
    if not can_bundle(grid, reduced, outputs):
        return None
    axis = max(reduced, key=lambda i: len(grid.chunks[i]))
    count = len(grid.chunks[axis])
    depth = math.prod(grid.shape[i] / len(grid.chunks[i]) for i in reduced)
    size = min(round(_DEPTH / depth), _MOST_CHUNKS, count)
    if size < 2 or not is_thin(depth):
        return None
    return Bundling(axis, [in_bundles(list(range(count)), size)], grid.spans(axis), _SLAB_OUTPUTS)


def run_bundle(task: Task, bundling: Bundling | None, kept: Shape, *pieces: Inputs) -> object:
    """Slabs are the same in all bundles, since they cut only the kept axes."""
    shape = pieces[0].shape
    if bundling is None:
        return task(shape, [((slice(None),) * len(shape), pieces[0])])
    axis = bundling.axis
    columns = {
        role: [piece.operands[role] for piece in (pieces if role in bundling.spans else pieces[:1])]
        for role in pieces[0].operands
    }

    def of_slab(slab: Slab) -> tuple[Slab, Inputs]:
        operands = {role: joined([x.cut(slab) for x in own], axis) for role, own in columns.items()}
        return slab, pieces[0].with_operands(operands)

    return task(shape, map(of_slab, cut_slabs(kept, shape, bundling.slab)))
