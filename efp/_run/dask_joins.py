"""Longer chunks along the summed axes, for a product whose outputs far outnumber its rows.

A chunk of ``n`` by ``n`` outputs reads only ``2 n`` elements for each step of the sum. So the
operands of thousands of steps take less memory than its totals would, and one task can round them.
Where the sum is longer still, the outputs are cut into slabs, which bounds the totals of a task.
"""

import math

from .._typing import Shape
from .dask_chunks import Grid

_FEWEST_OUTPUTS = 1 << 10  # below this, totals cost less than the task that makes them
_OUTPUTS_PER_ROW = 4  # with fewer, bundles serve
_SLAB_OUTPUTS = 1 << 20  # whose totals one task may hold
_ELEMENTS_PER_TOTAL = 15  # a merge holds three totals for an output, each the size of five


def _runs(chunks: Shape, longest: float) -> list[list[int]]:
    runs, length = [[0]], chunks[0]
    for number, chunk in enumerate(chunks[1:], 1):
        length += chunk
        if length > longest:
            runs.append([])
            length = chunk
        runs[-1].append(number)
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
        grid.join(axis, _runs(grid.chunks[axis], _ELEMENTS_PER_TOTAL * outputs / rows / others))
    if outputs > _SLAB_OUTPUTS and any(len(grid.chunks[i]) > 1 for i in reduced):
        _cut_into_slabs(grid, kept)
    return True
