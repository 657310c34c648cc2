"""Runs a plan lazily: partial results go up a tree, and are finished at its root."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import dask
import numpy as np
from dask.delayed import delayed

from .._operands.inputs import Inputs
from .._operands.output import deliver
from .._optional import is_lazy
from .._plan import NewAxis, Partial, Plan
from .._typing import Array, DaskArray, DType, Shape
from .dask_bundles import Bundling, Task, in_bundles, plan_bundles, run_bundle
from .dask_chunks import Grid, meta_for, moved
from .dask_chunks import diagonal as diagonal
from .dask_groups import plan_group_bundles
from .dask_joins import join_for_products
from .dask_layers import Call, Layer, Ref, Sealed, da, name_of_chunks, places
from .dask_sparse import Columns
from .dask_take import take as take
from .local import compute
from .slabs import Slab, join_slabs

# Each level of the tree holds its finished branches until the last arrives, so large totals merge
# in pairs. Smaller ones merge many at a time, which takes fewer tasks.
_MERGED_OUTPUTS = 1 << 20
_WIDEST_MERGE = 16


class Branch:
    """The partial results of some chunks. Merging makes new ones, so Dask may rerun any task."""

    __slots__ = ("parts", "plan", "shape")

    def __init__(self, plan: Plan[Any], shape: Shape, parts: list[tuple[Slab, Partial]]) -> None:
        self.plan, self.shape, self.parts = plan, shape, parts

    def __add__(self, other: Self) -> Self:
        pairs = zip(self.parts, other.parts, strict=True)
        return type(self)(
            self.plan, self.shape, [(slab, a.merged(b)) for (slab, a), (_, b) in pairs]
        )

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + sum(sys.getsizeof(partial) for _, partial in self.parts)


def _chunk_of(plan: Plan[Any], shape: Shape, parts: list[tuple[Slab, object]]) -> object:
    return deliver(parts[0][1] if len(parts) == 1 else join_slabs(plan.layout, shape, parts))


def _start_branch(plan: Plan[Any], shape: Shape, slabs: Iterable[tuple[Slab, Inputs]]) -> Branch:
    return Branch(plan, shape, [(slab, plan.partial(inputs)) for slab, inputs in slabs])


def _compute_chunk(plan: Plan[Any], shape: Shape, slabs: Iterable[tuple[Slab, Inputs]]) -> object:
    return _chunk_of(plan, shape, [(slab, compute(plan, inputs)) for slab, inputs in slabs])


def _merge(first: Branch, *rest: Branch) -> Branch:
    return sum(rest, first)


def _finish(root: Branch) -> object:
    parts = [(slab, root.plan.finish(partial)) for slab, partial in root.parts]
    return _chunk_of(root.plan, root.shape, parts)


_MERGE, _FINISH = Sealed(_merge), Sealed(_finish)


def _branches_for(outputs: float, axes: Shape) -> int:
    """How many a task merges."""
    given = dask.config.get("split_every", None)
    if isinstance(given, dict):
        given = math.prod(given.get(i, 2) for i in axes)
    most = min(_MERGED_OUTPUTS // outputs, _WIDEST_MERGE) if outputs > 0 else _WIDEST_MERGE
    return max(int(given or most), 2)


def _tree(layer: Layer, place: Shape, calls: list[Call], branches: int) -> Call:
    """The leaves are merged in their order."""
    level = 0
    while len(calls) > 1:
        step = f"totals{level}" if level else "chunk"
        refs = [layer.add((*place, i), call, step) for i, call in enumerate(calls)]
        calls = [Call(_MERGE, own) for own in in_bundles(refs, branches)]
        level += 1
    return calls[0]


def _finish_whole(plan: Plan[Any], counts: Shape, *branches: Branch) -> Array:
    """A result that is not an array is made in one piece, from the roots of all chunks."""
    roots = np.array(branches, object).reshape(counts)
    lines = [np.moveaxis(roots, i, 0).reshape(n, -1)[:, 0] for i, n in enumerate(roots.shape)]
    starts = [[0, *itertools.accumulate(x.shape[i] for x in line)] for i, line in enumerate(lines)]
    parts = []
    for place, root in np.ndenumerate(roots):
        own = [range(x[i], x[i + 1]) for x, i in zip(starts, place, strict=True)]
        for slab, partial in root.parts:
            spans = [x[cut] for x, cut in zip(own, slab, strict=True)]
            parts.append((tuple(slice(x.start, x.stop) for x in spans), plan.finish(partial)))
    box = np.empty(1, object)
    box[0] = _chunk_of(plan, tuple(x[-1] for x in starts), parts)
    return box


def _bundling_for(plan: Plan[Any], grid: Grid, inputs: Inputs, kept: float) -> Bundling | None:
    """``kept`` is the most outputs that a chunk has along the input's axes."""
    if inputs.by is None:
        is_product = inputs.matrix or join_for_products(grid, plan.axes, kept)
        return None if is_product else plan_bundles(grid, plan.axes, kept)
    groups, *others = (axis.length for axis in plan.layout if isinstance(axis, NewAxis))
    may_cut = plan.dtype is not None and hasattr(plan, "narrowed")
    outputs = kept * math.prod(others)
    return plan_group_bundles(grid, plan.axes, outputs, inputs.by.data, groups, may_cut)


def _bundles(
    grid: Grid, axes: Shape, root: Shape, bundling: Bundling | None, band: int
) -> Iterator[list[Shape]]:
    """The places of the chunks that each leaf under one root reads."""
    spans = [range(len(grid.chunks[i])) if i in axes else [root[i]] for i in grid.axes]
    if bundling is None:
        return ([place] for place in itertools.product(*spans))
    axis, bundles = bundling.axis, bundling.bundles[band]
    spans[axis] = range(len(bundles))
    return (
        [moved(place, axis, i) for i in bundles[place[axis]]] for place in itertools.product(*spans)
    )


def _leaf_of(
    plan: Plan[Any], grid: Grid, bundling: Bundling | None, band: int
) -> tuple[Task, bool]:
    """And whether one task sees all that an output needs, and so keeps no partial results."""
    counts = {i: len(grid.chunks[i]) for i in plan.axes}
    if bundling:
        counts[bundling.axis] = len(bundling.bundles[band])
    is_direct = math.prod(counts.values()) == 1 and plan.dtype is not None
    return functools.partial(_compute_chunk if is_direct else _start_branch, plan), is_direct


def _masked_if_any(chunk: Array, is_any: bool) -> object:
    return deliver((np.ma.getdata(chunk), np.ones(np.shape(chunk), bool))) if is_any else chunk


def _is_any(*flags: bool) -> bool:
    return any(flags)


def _masked_alike(empty: Any) -> DaskArray:
    """Outputs that nothing contributes to are all masked if any chunk of the input is."""
    layer, name = Layer("efp-masks", [empty]), name_of_chunks(empty)
    chunks = {place: Ref((name, *place)) for place in places(empty.chunks)}
    is_masked, masked_if_any = Sealed(np.ma.isMaskedArray), Sealed(_masked_if_any)
    flags = [layer.add(place, Call(is_masked, [x]), "own") for place, x in chunks.items()]
    is_any = layer.add((0,), Call(Sealed(_is_any), flags), "any")
    for place, chunk in chunks.items():
        layer.add(place, Call(masked_if_any, [chunk, is_any]))
    return layer.array(empty.chunks, empty._meta)


def reduce(plan: Plan[Any], inputs: Inputs) -> object:
    """A Dask array, or a delayed value if the result is not an array."""
    grid, axes, layout = Grid(inputs), plan.axes, plan.layout
    kept = tuple(i for i in grid.axes if i not in axes)
    outputs = math.prod(max(grid.chunks[i]) for i in kept)
    bundling = _bundling_for(plan, grid, inputs, outputs)
    bands = bundling.bands if bundling else ()
    plans: list[Plan[Any]] = [plan.narrowed(band) for band in bands] or [plan]  # type: ignore[attr-defined]
    new_axes = [i for i, axis in enumerate(layout) if isinstance(axis, NewAxis)]
    chunks = [(axis.length,) if isinstance(axis, NewAxis) else grid.chunks[axis] for axis in layout]
    if bands:  # the axis of the groups is the first new one
        chunks[new_axes[0]] = tuple(map(len, bands))
    branches = _branches_for(math.prod(map(max, chunks)), axes)
    columns = Columns(grid, inputs.matrix, axes) if inputs.matrix else None
    layer, inputs_at = grid.layer(
        f"efp-{plan.signature().split()[0].rstrip(',')}",
        *(plan, bundling, branches),
        others=[columns.parts] if columns else [],
    )
    if columns:
        inputs_at = functools.partial(columns.added_to, inputs_at)
    roots = tuple((1,) if i in axes else cuts for i, cuts in enumerate(grid.chunks))
    unfinished = []
    for band, own in enumerate(plans):
        task, is_direct = _leaf_of(own, grid, bundling, band)
        leaf = Sealed(functools.partial(run_bundle, task, bundling and bundling.of(band), kept))
        for root in places(roots):
            bundles = _bundles(grid, axes, root, bundling, band)
            leaves = [Call(leaf, [inputs_at(place) for place in bundle]) for bundle in bundles]
            call = _tree(layer, (band, *root), leaves, branches)
            if plan.dtype is None:
                unfinished.append(layer.add(root, call, "root"))
                continue
            place = [0 if isinstance(axis, NewAxis) else root[axis] for axis in layout]
            if bands:
                place[new_axes[0]] = band
            layer.add(place, call if is_direct else Call(_FINISH, [call]))
    if plan.dtype is not None:
        is_masked = grid.is_masked and plan.masks_empty_outputs
        result = layer.array(tuple(chunks), meta_for(len(layout), plan.dtype, is_masked))
        is_empty = math.prod(grid.shape[i] for i in axes) < getattr(plan, "fewest_elements", 0)
        return _masked_alike(result) if is_empty and layout and not is_masked else result
    finish = Sealed(functools.partial(_finish_whole, plan, tuple(map(len, roots))))
    layer.add((0,), Call(finish, unfinished))
    return delayed(operator.getitem, pure=True)(layer.array(((1,),), np.empty(0, object)), 0)


def concatenate(parts: list[Array], axis: int) -> DaskArray:
    lazy = [x if is_lazy(x) else da.from_array(x, -1, asarray=False) for x in parts]
    result: DaskArray = da.concatenate(lazy, axis)
    return result


def map_elements(function: Callable[[Inputs], Array], inputs: Inputs, dtype: DType) -> DaskArray:
    return Grid(inputs).map(function, "efp-map", dtype)
