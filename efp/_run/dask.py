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
from .._plan import NewAxis, Partial, Plan
from .._typing import Array, DaskArray, DType, Shape
from .dask_bundles import map_slabs, plan_bundles
from .dask_chunks import Grid, da
from .local import compute
from .slabs import Slab, join_slabs

# Each level of the tree holds its finished branches until the last arrives, so large totals merge
# in pairs. Small ones merge many at a time, which takes fewer tasks.
_MANY_OUTPUTS = 1 << 14
_WIDE_MERGE = 16


class Branch:
    """The partial results of some chunks. Merging makes new ones, so Dask may rerun any task."""

    __slots__ = ("parts", "shape")

    def __init__(self, shape: Shape, parts: list[tuple[Slab, Partial]]) -> None:
        self.shape, self.parts = shape, parts

    def __add__(self, other: Self) -> Self:
        pairs = zip(self.parts, other.parts, strict=True)
        return type(self)(self.shape, [(slab, a.merged(b)) for (slab, a), (_, b) in pairs])

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + sum(sys.getsizeof(partial) for _, partial in self.parts)


def _chunk_of(plan: Plan[Any], shape: Shape, parts: list[tuple[Slab, object]]) -> object:
    return deliver(parts[0][1] if len(parts) == 1 else join_slabs(plan.layout, shape, parts))


def _start_branch(plan: Plan[Any], shape: Shape, slabs: Iterable[tuple[Slab, Inputs]]) -> Branch:
    return Branch(shape, [(slab, plan.partial(inputs)) for slab, inputs in slabs])


def _compute_chunk(plan: Plan[Any], shape: Shape, slabs: Iterable[tuple[Slab, Inputs]]) -> object:
    return _chunk_of(plan, shape, [(slab, compute(plan, inputs)) for slab, inputs in slabs])


def _merge(branches: Any, **_: object) -> Any:
    """Dask passes one, or lists nested as deep as there are reduced axes."""
    if type(branches) is not list:
        return branches
    first, *rest = map(_merge, branches)
    return sum(rest, first)


def _finish(plan: Plan[Any], roots: object) -> object:
    root = _merge(roots)
    if not isinstance(root, Branch):
        return root
    return _chunk_of(
        plan, root.shape, [(slab, plan.finish(partial)) for slab, partial in root.parts]
    )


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
    bundling = plan_bundles(grid, axes, kept)
    leaves = math.prod(
        len(bundling.groups if bundling and i == bundling.axis else grid.chunks[i]) for i in axes
    )
    # If one task sees all that an output needs, it keeps no partial results.
    is_direct = leaves == 1 and plan.dtype is not None
    task = functools.partial(_compute_chunk if is_direct else _start_branch, plan)
    roots = map_slabs(grid, bundling, task, f"{name}-chunk", axes, layout)
    if leaves > 1:
        roots = _tree(roots, f"{name}-totals", axes, kept * math.prod(new_axes.values()))
    if plan.dtype is None:
        ones = dict.fromkeys(grid.axes, 1)
        box = functools.partial(_boxed_root, ndim=len(ones))
        boxes = da.blockwise(box, grid.axes, roots, grid.axes, adjust_chunks=ones, meta=roots._meta)
        return delayed(functools.partial(_finish_whole, plan), pure=True)(boxes)
    is_masked = grid.is_masked and plan.masks_empty_outputs
    result: DaskArray = da.blockwise(
        functools.partial(_finish, plan),
        tuple(-1 - i if isinstance(axis, NewAxis) else axis for i, axis in enumerate(layout)),
        roots,
        grid.axes,
        token=name,
        new_axes=new_axes,
        meta=(np.ma if is_masked else np).empty((0,) * len(layout), plan.dtype),
    )
    return result


def map_elements(function: Callable[[Inputs], Array], inputs: Inputs, dtype: DType) -> DaskArray:
    result: DaskArray = Grid(inputs).map(function, "efp-map", (), dtype)
    return result
