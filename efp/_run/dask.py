"""Lazy reductions: exact partial totals go up Dask's reduction tree and are rounded at its root."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import dask
import numpy as np

from .. import _core
from .._operands.inputs import Array, Inputs, is_lazy, unmasked
from .._operands.output import Rule, deliver
from .._stats import groups as _groups
from . import dask_bundles as _bundles
from .dask_chunks import Grid, da
from .local import Job, name_of

Shape: TypeAlias = tuple[int, ...]

# Each level of the tree holds its finished branches until the last arrives, so large totals merge
# in pairs. Small ones merge many at a time, which takes fewer tasks.
_MANY_OUTPUTS = 1 << 14
_WIDE_MERGE = 16


def _padded(totals: _core.Totals, count: int) -> _core.Totals:
    if len(totals) >= count:
        return totals
    longer = _core.Totals(count)
    longer.copy_planes(0, 0, totals, 0, 0, len(totals), _core.PLANES_PER_QUANTITY)
    return longer


class Partial:
    """The totals of some chunks, in slabs. Merging makes new ones, so Dask may rerun any task."""

    __slots__ = ("is_masked", "shape", "slabs")

    def __init__(self, slabs: list[_core.Totals], shape: Shape = (), is_masked: bool = False):
        self.slabs, self.shape, self.is_masked = slabs, shape, is_masked

    def __add__(self, other: "Partial") -> "Partial":
        pairs = zip(self.slabs, other.slabs, strict=True)
        # The chunks of a bincount may end at different ids.
        slabs = [_padded(a, len(b)).plus(_padded(b, len(a))) for a, b in pairs]
        return Partial(slabs, self.shape, self.is_masked or other.is_masked)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + sum(slab.__sizeof__() for slab in self.slabs)

    def __getstate__(self) -> tuple[list[bytes], Shape, bool]:
        slabs = [slab.to_bytes(_core.KIND_PARTIAL, (len(slab),)) for slab in self.slabs]
        return slabs, self.shape, self.is_masked

    def __setstate__(self, state: tuple[list[bytes], Shape, bool]) -> None:
        slabs, self.shape, self.is_masked = state
        self.slabs = [_core.from_bytes(slab)[0] for slab in slabs]


def _merge(partials: Any) -> Partial:
    """Dask passes one, or lists nested as deep as there are reduced axes."""
    if isinstance(partials, Partial):
        return partials
    first, *rest = map(_merge, partials)
    return sum(rest, first)


def _merge_and_finish(
    finish: Callable[[Partial], Any], partials: Any, computing_meta: bool = False, **_: Any
) -> Any:
    """Dask learns the type of a step's chunks by running it on an empty array."""
    return partials if computing_meta else finish(_merge(partials))


def _tree(
    leaves: Any, finish: Callable[[Partial], Any], name: str, axes: Shape, outputs: float
) -> Any:
    """One chunk of ``finish`` for each chunk of the kept axes. ``axes`` stay, with length one."""
    branches = 2 if outputs >= _MANY_OUTPUTS else _WIDE_MERGE
    cut_axes = sum(leaves.numblocks[i] > 1 for i in axes) or 1
    split_every = dict.fromkeys(axes, max(2, round(branches ** (1 / cut_axes))))
    merge = functools.partial(_merge_and_finish, _merge)
    return da.reduction(
        leaves,
        merge,
        functools.partial(_merge_and_finish, finish),
        axis=axes,
        keepdims=True,
        dtype=leaves.dtype,
        split_every=dask.config.get("split_every", split_every),
        combine=merge,
        name=name,
        concatenate=False,
        meta=leaves._meta,
    )


def _kept(shape: Shape, axes: Shape) -> Shape:
    return tuple(1 if i in axes else n for i, n in enumerate(shape))


def _assemble(slabs: list[Any], shape: Shape) -> Any:
    """A chunk of the result, from what the engine returned for each slab."""

    def join(parts: Any) -> Any:
        return (np.concatenate(parts, None) if len(parts) > 1 else parts[0]).reshape(shape)

    is_masked = type(slabs[0]) is tuple
    return deliver(tuple(map(join, zip(*slabs, strict=True))) if is_masked else join(slabs))


def _round_slabs(
    operation: int, axes: Shape, rule: Rule, shape: Shape, slabs: Iterable[Inputs]
) -> Any:
    results = []
    for x in slabs:
        own = operation | _core.MASKED * x.is_masked
        results.append(
            _core.reduce(own, x.values.data, x.weight_data, axes, True, x.selection(), rule)
        )
    return _assemble(results, _kept(shape, axes))


def _accumulate_slabs(
    operation: int, axes: Shape, shape: Shape, slabs: Iterable[Inputs]
) -> Partial:
    operation |= _core.COUNTED  # any other chunk may turn out to be masked
    partial = Partial([], _kept(shape, axes))
    for x in slabs:
        totals, _ = _core.accumulate(
            operation, x.values.data, x.weight_data, axes, True, x.selection()
        )
        partial.slabs.append(totals)
        partial.is_masked |= x.is_masked
    return partial


def _round_partial(operation: int, rule: Rule, partial: Partial) -> Any:
    operation |= _core.COUNTED | _core.MASKED * partial.is_masked
    results = [_core.round(operation, slab, (len(slab),), rule) for slab in partial.slabs]
    return _assemble(results, partial.shape)


def reduce(job: Job, out: Any) -> Any:
    if out is not None:
        raise TypeError("out= cannot hold the lazy result of a Dask array; compute it first")
    grid = Grid(job.inputs)
    axes = _core.reduced_axes(job.operation, job.axis, len(grid.shape))
    outputs = math.prod(max(grid.chunks[i]) for i in grid.axes if i not in axes)
    bundling = _bundles.plan(grid, axes, outputs)
    operation = job.operation | _core.MASKED * grid.is_masked
    name = f"efp-{name_of(operation)}"
    meta = (np.ma if grid.is_masked else np).empty((0,) * len(grid.shape), job.rule.dtype)
    branches = math.prod(
        len(bundling.groups if bundling and i == bundling.axis else grid.chunks[i]) for i in axes
    )
    if branches == 1:  # one task sees all that an output needs, and keeps no totals
        task = functools.partial(_round_slabs, operation, axes, job.rule)
        result = _bundles.map_slabs(grid, bundling, task, name, axes, meta)
    else:
        leaf = functools.partial(_accumulate_slabs, job.operation, axes)
        leaves = _bundles.map_slabs(grid, bundling, leaf, f"{name}-chunk", axes, meta)
        finish = functools.partial(_round_partial, operation, job.rule)
        result = _tree(leaves, finish, name, axes, outputs)
    if job.keepdims or not axes:
        return result
    return result[tuple(0 if i in axes else slice(None) for i in grid.axes)]


def _by_group(
    inputs: Inputs,
    leaf: Callable[[Inputs], Partial],
    finish: Callable[[Partial], Any],
    name: str,
    groups: float,
    dtype: np.dtype[Any],
) -> Any:
    grid = Grid(inputs)
    meta = np.empty((0,) * len(grid.shape), object)
    leaves = grid.map(leaf, f"{name}-chunk", grid.axes, meta)
    whole = _tree(leaves, _merge, f"{name}-totals", grid.axes, groups)
    return da.blockwise(
        functools.partial(_merge_and_finish, finish),
        (-1,),
        whole,
        grid.axes,
        token=name,
        new_axes={-1: groups},
        meta=np.empty(0, dtype),
    )


def _count_chunk(minlength: int, inputs: Inputs) -> Partial:
    ids, selection = inputs.values.data, inputs.selection()
    low, high = _core.value_range(ids, selection)
    if 0 < minlength <= high:
        raise ValueError(
            f"the id {high:.0f} does not fit a lazy result, whose length is minlength={minlength}; "
            "raise minlength, or leave it out for a result of unknown length"
        )
    groups = _groups.count_groups(low, high, minlength)
    return Partial([_core.group(ids, inputs.weight_data, selection, None, groups)])


def _round_counts(dtype: np.dtype[Any], partial: Partial) -> Any:
    (totals,) = partial.slabs
    return _core.round(_core.TOTAL, totals, (len(totals),), Rule(dtype))


def bincount(inputs: Inputs, dtype: np.dtype[Any], minlength: int) -> Any:
    _core.default_dtype(_core.TOTAL, *inputs.dtypes)
    leaf = functools.partial(_count_chunk, minlength)
    finish = functools.partial(_round_counts, dtype)
    return _by_group(inputs, leaf, finish, "efp-bincount", minlength or math.nan, dtype)


def _bin_chunk(edges: Array, range: Any, inputs: Inputs) -> Partial:
    return Partial([_groups.sum_by_bin(inputs, edges, range)])


def _round_bins(edges: Array, dtype: np.dtype[Any], density: bool, partial: Partial) -> Any:
    return _groups.round_bins(partial.slabs[0], edges, dtype, density)


def histogram(
    inputs: Inputs, dtype: np.dtype[Any], bins: Any, range: Any, density: Any
) -> tuple[Any, Array]:
    if (
        isinstance(bins, str)
        or any(map(is_lazy, [bins, range, *(range if isinstance(range, tuple | list) else ())]))
        or (range is None and unmasked(bins, "bins").ndim == 0)
    ):
        raise ValueError(
            "a histogram of a Dask array has no lazy form unless its bins are known: give the "
            "edges, or a number of bins and range=, as computed values"
        )
    bins, range = _groups.read_bins(bins, range)
    edges = _groups.make_edges(inputs.dtypes[0].newbyteorder("="), bins, range, (1.0, 0.0))
    own = edges.copy()  # the caller may change theirs before the result is computed
    leaf = functools.partial(_bin_chunk, own, tuple(range) if np.ndim(bins) == 0 else None)
    finish = functools.partial(_round_bins, own, dtype, bool(density))
    dtype = np.result_type(dtype, float) if density else dtype
    return _by_group(inputs, leaf, finish, "efp-histogram", max(len(own) - 1, 0), dtype), edges
