"""Runs a plan lazily: partial results go up Dask's reduction tree, and are finished at its root."""

import functools
import itertools
import math
import sys
from collections.abc import Callable, Iterable
from typing import Any, Self

import dask
import numpy as np
from dask.delayed import delayed

from .._operands.inputs import Inputs
from .._operands.output import deliver
from .._optional import is_lazy
from .._plan import NewAxis, Partial, Plan
from .._typing import Array, DaskArray, DType, Shape
from .dask_bundles import Task, map_slabs, plan_bundles
from .dask_chunks import Grid, da
from .dask_chunks import diagonal as diagonal
from .dask_groups import plan_group_bundles
from .dask_joins import join_for_products
from .dask_sparse import map_with_columns
from .local import compute
from .slabs import Slab, join_slabs

# Each level of the tree holds its finished branches until the last arrives, so large totals merge
# in pairs. Small ones merge many at a time, which takes fewer tasks.
_MANY_OUTPUTS = 1 << 14
_WIDE_MERGE = 16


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


def _merge(branches: Any, **_: object) -> Any:
    """Dask passes one, or lists nested as deep as there are reduced axes."""
    if type(branches) is not list:
        return branches
    first, *rest = map(_merge, branches)
    return sum(rest, first)


def _finish(roots: object) -> object:
    root = _merge(roots)
    if not isinstance(root, Branch):
        return root
    parts = [(slab, root.plan.finish(partial)) for slab, partial in root.parts]
    return _chunk_of(root.plan, root.shape, parts)


def _tree(leaves: Any, name: str, axes: Shape, outputs: float) -> Any:
    """One branch for each chunk of the kept axes. ``axes`` stay, with length one."""
    branches = 2 if outputs >= _MANY_OUTPUTS else _WIDE_MERGE
    cut_axes = sum(leaves.numblocks[i] > 1 for i in axes) or 1
    split_every = dict.fromkeys(axes, max(2, round(branches ** (1 / cut_axes))))
    return da.reduction(
        leaves,
        _merge,
        _merge,
        axis=axes,
        keepdims=True,
        dtype=leaves.dtype,
        split_every=dask.config.get("split_every", split_every),
        combine=_merge,
        name=name,
        concatenate=False,
        meta=leaves._meta,
    )


def _boxed_root(root: Branch, ndim: int) -> Array:
    return np.full((1,) * ndim, root, object)


def _finish_whole(plan: Plan[Any], roots: Array) -> object:
    """A result that is not an array is made in one piece, from the roots of all chunks."""
    lines = [np.moveaxis(roots, i, 0).reshape(n, -1)[:, 0] for i, n in enumerate(roots.shape)]
    starts = [[0, *itertools.accumulate(x.shape[i] for x in line)] for i, line in enumerate(lines)]
    parts = []
    for place, root in np.ndenumerate(roots):
        own = [range(x[i], x[i + 1]) for x, i in zip(starts, place, strict=True)]
        for slab, partial in root.parts:
            spans = [x[cut] for x, cut in zip(own, slab, strict=True)]
            parts.append((tuple(slice(x.start, x.stop) for x in spans), plan.finish(partial)))
    return _chunk_of(plan, tuple(x[-1] for x in starts), parts)


def reduce(plan: Plan[Any], inputs: Inputs) -> object:
    """A Dask array, or a delayed value if the result is not an array."""
    grid, axes, layout = Grid(inputs), plan.axes, plan.layout
    name = f"efp-{plan.signature().split()[0].rstrip(',')}"
    new_axes = {-1 - i: axis.length for i, axis in enumerate(layout) if isinstance(axis, NewAxis)}
    kept = math.prod(max(grid.chunks[i]) for i in grid.axes if i not in axes)
    added = math.prod(new_axes.values())
    narrowed = getattr(plan, "narrowed", None) if plan.dtype is not None else None
    if inputs.by is None:
        is_product = inputs.matrix or join_for_products(grid, axes, kept)
        bundling = None if is_product else plan_bundles(grid, axes, kept)
    else:
        groups, *others = new_axes.values()
        outputs = kept * math.prod(others)
        bundling = plan_group_bundles(grid, axes, outputs, inputs.by.data, groups, bool(narrowed))
    plans = [plan]
    if narrowed and bundling and bundling.bands:
        plans = list(map(narrowed, bundling.bands))
    leaves = math.prod(
        bundling.per_band if bundling and i == bundling.axis else len(grid.chunks[i]) for i in axes
    )
    # If one task sees all that an output needs, it keeps no partial results.
    is_direct = leaves == 1 and plan.dtype is not None
    start = _compute_chunk if is_direct else _start_branch
    tasks: list[Task] = [functools.partial(start, own) for own in plans]
    if inputs.matrix:
        roots = map_with_columns(grid, inputs.matrix, tasks[0], f"{name}-chunk", axes)
    else:
        roots = map_slabs(grid, bundling, tasks, f"{name}-chunk", axes)
    if leaves > 1:
        roots = _tree(roots, f"{name}-totals", axes, kept * added / len(plans))
    if plan.dtype is None:
        ones = dict.fromkeys(grid.axes, 1)
        box = functools.partial(_boxed_root, ndim=len(ones))
        boxes = da.blockwise(box, grid.axes, roots, grid.axes, adjust_chunks=ones, meta=roots._meta)
        return delayed(functools.partial(_finish_whole, plan), pure=True)(boxes)
    is_masked = grid.is_masked and plan.masks_empty_outputs
    band_axis: Shape = ()
    if len(plans) > 1:  # that of the groups is the first new one
        band_axis = (max(new_axes),)
        del new_axes[max(new_axes)]
    result: DaskArray = da.blockwise(
        _finish,
        tuple(-1 - i if isinstance(axis, NewAxis) else axis for i, axis in enumerate(layout)),
        roots,
        grid.axes + band_axis,
        token=name,
        new_axes=new_axes,
        meta=(np.ma if is_masked else np).zeros((0,) * len(layout), plan.dtype),
    )
    return result


def concatenate(parts: list[Array], axis: int) -> DaskArray:
    lazy = [x if is_lazy(x) else da.from_array(x, -1, asarray=False) for x in parts]
    result: DaskArray = da.concatenate(lazy, axis)
    return result


def map_elements(function: Callable[[Inputs], Array], inputs: Inputs, dtype: DType) -> DaskArray:
    result: DaskArray = Grid(inputs).map(function, "efp-map", (), dtype)
    return result
