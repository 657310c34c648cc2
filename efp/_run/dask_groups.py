"""How the chunks of a reduction by groups are bundled.

A chunk of days meets few days of the year, and those come back only a year later. So where the ids
are known, the groups are cut into bands, and each band reads only the chunks that meet it. It is
finished as soon as those are done, and becomes a chunk of the result.
"""

import itertools
import math

import numpy as np

from .._optional import is_lazy
from .._typing import Array, Shape
from . import dask_bundles
from .dask_bundles import Bundling, can_bundle, in_bundles, is_thin
from .dask_chunks import Grid

_DEPTH = 40  # elements of each output that a bundle should hold
_SMALL_BUNDLE = 1 << 23  # elements that cost little to hold together, in however many chunks
_SLAB_ELEMENTS = 1 << 21
_MANY_OUTPUTS = 1 << 17  # fewer totals cost too little to be worth bands
_MOST_READS = 2.5  # of a chunk on average, by different bands


def _meetings(ids: Array, chunks: tuple[int, ...]) -> tuple[Array, Array]:
    """Each pair of a group and a chunk that meets it, in order."""
    pairs = ids.astype(np.intp) * len(chunks) + np.repeat(np.arange(len(chunks)), chunks)
    return np.divmod(np.unique(pairs[pairs >= 0]), len(chunks))


def _cut_bands(met: Array, chunk_of: Array, count: int, most: int) -> list[tuple[int, list[int]]]:
    """The first group of each band, and its chunks: ``most`` of them, if that is not wasteful."""
    starts = np.flatnonzero(np.diff(met, prepend=-1))
    readers = [set(part.tolist()) for part in np.split(chunk_of, starts[1:])]
    while most < count:
        bands: list[tuple[int, set[int]]] = [(0, set())]
        for group, own in zip(met[starts].tolist(), readers, strict=False):
            held = bands[-1][1]
            if len(held) + len(own - held) > most and 2 * len(held) > most and not own <= held:
                bands.append((group, set()))
            bands[-1][1].update(own)
        if sum(len(held) for _, held in bands) <= _MOST_READS * count:
            return [(first, sorted(held)) for first, held in bands]
        most *= 2
    return []


def plan_group_bundles(
    grid: Grid, reduced: Shape, kept: float, ids: Array, groups: int, may_cut: bool
) -> Bundling | None:
    """``kept`` is the most outputs that a chunk has for one group."""
    if not (groups and can_bundle(grid, reduced, kept * groups)):
        return None
    axis = max(reduced, key=lambda i: len(grid.chunks[i]))
    count = len(grid.chunks[axis])
    lengths = {i: grid.shape[i] / len(grid.chunks[i]) for i in reduced}
    depth = math.prod(lengths.values())
    met = min(groups, math.prod(lengths[i] for i in reduced if ids.shape[i] != 1))
    most = dask_bundles._MOST_CHUNKS
    most = max(most, min(int(_SMALL_BUNDLE / (kept * depth)), 4 * most))
    bands = []
    if not is_lazy(ids) and ids.size == ids.shape[axis] == grid.shape[axis]:
        pairs = _meetings(ids.ravel(), grid.chunks[axis])
        met = max(len(pairs[0]) / count, 1)
        most = min(most, max(math.ceil(2 * _DEPTH * met / depth), 4))
        if may_cut and kept * groups >= _MANY_OUTPUTS:
            # Where each group lies in one large chunk, as in resampling, bundles would only copy.
            is_aligned = kept * depth >= _MANY_OUTPUTS and np.diff(pairs[0]).all()
            most = 1 if is_aligned else most
            bands = _cut_bands(*pairs, count, most)
    if not is_thin(depth / met):
        size = most = 1
    else:
        size = max(min(round(_DEPTH * met / depth), most, count), 1)
    bundles = [in_bundles(list(range(count)), size)]
    ranges: tuple[range, ...] = ()
    banded = [in_bundles(chunks, most) for _, chunks in bands]
    if len(bands) > 1 and sum(map(len, banded)) <= _MOST_READS * max(len(bundles[0]), count // 4):
        ends = [*(first for first, _ in bands), groups]
        bundles, ranges = banded, tuple(itertools.starmap(range, itertools.pairwise(ends)))
    elif size == 1:
        return None
    lanes = int(_SLAB_ELEMENTS / (depth * max(len(x) for band in bundles for x in band)))
    lanes = min(max(lanes, 1 << 10), 4 * dask_bundles._SLAB_OUTPUTS)
    return Bundling(axis, bundles, grid.spans(axis), lanes, ranges)
