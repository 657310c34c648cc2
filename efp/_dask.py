"""Lazy reductions: exact partial totals go up Dask's reduction tree and are rounded at its root."""

import functools
import math
from collections.abc import Callable
from typing import Any

import dask
import numpy as np

from . import _core, _groups
from ._chunks import Grid, da
from ._engine import Job, name_of
from ._inputs import Array, Inputs, is_lazy
from ._results import Rule, deliver

# Partial totals take about this much for each output. Chunks that hold less for it are joined
# first, since copying them is cheaper, in time and in memory, than giving each its own totals.
_BYTES_PER_OUTPUT = 48
# Each level of the tree holds its finished branches until the last arrives, so large totals merge
# in pairs. Small ones merge many at a time, which takes fewer tasks.
_MANY_OUTPUTS = 1 << 14
_WIDE_MERGE = 16


class Partial:
    """The totals of some chunks. Merging makes new ones, so Dask may rerun any task."""

    __slots__ = ("is_masked", "shape", "totals")

    def __init__(self, totals: _core.Totals, shape: tuple[int, ...], is_masked: bool) -> None:
        self.totals, self.shape, self.is_masked = totals, shape, is_masked

    def _padded(self, count: int) -> _core.Totals:
        if len(self.totals) == count:
            return self.totals
        totals = _core.Totals(count)
        totals.copy_planes(0, 0, self.totals, 0, 0, len(self.totals), _core.CLASSES)
        return totals

    def __add__(self, other: "Partial") -> "Partial":
        shape = max(self.shape, other.shape)  # chunks of a bincount may end at different ids
        count = math.prod(shape)
        totals = self._padded(count).times_sign(1, other._padded(count))
        return Partial(totals, shape, self.is_masked or other.is_masked)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self.totals.__sizeof__()

    def __getstate__(self) -> tuple[bytes, bool]:
        return self.totals.to_bytes(_core.KIND_PARTIAL, self.shape), self.is_masked

    def __setstate__(self, state: tuple[bytes, bool]) -> None:
        self.totals, _, self.shape = _core.from_bytes(state[0])
        self.is_masked = state[1]


def _merge(partials: Any, **_: Any) -> Partial:
    """Dask passes one, or lists nested as deep as there are reduced axes."""
    if isinstance(partials, Partial):
        return partials
    first, *rest = map(_merge, partials)
    return sum(rest, first)


def _merge_and_finish(finish: Callable[[Partial], Any], partials: Any, **_: Any) -> Any:
    return finish(_merge(partials))


def _tree(
    grid: Grid,
    leaf: Callable[[Inputs], Partial],
    finish: Callable[[Partial], Any],
    name: str,
    axes: tuple[int, ...],
    outputs: float,
    meta: Array,
) -> Any:
    """One chunk of ``finish`` for each chunk of the kept axes. ``axes`` stay, with length one."""
    branches = 2 if outputs >= _MANY_OUTPUTS else _WIDE_MERGE
    cut_axes = sum(len(grid.chunks[i]) > 1 for i in axes) or 1
    split_every = dict.fromkeys(axes, max(2, round(branches ** (1 / cut_axes))))
    return da.reduction(
        grid.map(leaf, f"{name}-chunk", axes, meta),
        _merge,
        functools.partial(_merge_and_finish, finish),
        axis=axes,
        keepdims=True,
        dtype=meta.dtype,
        split_every=dask.config.get("split_every", split_every),
        combine=_merge,
        name=name,
        concatenate=False,
        meta=meta,
    )


def _round_chunk(operation: int, axes: tuple[int, ...], rule: Rule, inputs: Inputs) -> Any:
    operation |= _core.MASKED * inputs.is_masked
    data = inputs.values.data, inputs.weight_data
    return deliver(_core.reduce(operation, *data, axes, True, inputs.selection(), rule))


def _accumulate_chunk(operation: int, axes: tuple[int, ...], inputs: Inputs) -> Partial:
    operation |= _core.COUNTED  # any other chunk may turn out to be masked
    data = inputs.values.data, inputs.weight_data
    totals, shape = _core.accumulate(operation, *data, axes, True, inputs.selection())
    return Partial(totals, shape, inputs.is_masked)


def _round_partial(operation: int, rule: Rule, partial: Partial) -> Any:
    operation |= _core.COUNTED | _core.MASKED * partial.is_masked
    return deliver(_core.round(operation, partial.totals, partial.shape, rule))


def reduce(job: Job, out: Any) -> Any:
    if out is not None:
        raise TypeError("out= cannot hold the lazy result of a Dask array; compute it first")
    grid = Grid(job.inputs)
    axes = _core.reduced_axes(job.operation, job.axis, len(grid.shape))
    grid.deepen(axes, _BYTES_PER_OUTPUT // max(job.inputs.values.data.dtype.itemsize, 4))
    operation = job.operation | _core.MASKED * grid.is_masked
    name = f"efp-{name_of(operation)}"
    meta = (np.ma if grid.is_masked else np).empty((0,) * len(grid.shape), job.rule.dtype)
    if all(len(grid.chunks[i]) == 1 for i in axes):
        task = functools.partial(_round_chunk, operation, axes, job.rule)
        result = grid.map(task, name, axes, meta)
    else:
        leaf = functools.partial(_accumulate_chunk, job.operation, axes)
        finish = functools.partial(_round_partial, operation, job.rule)
        outputs = math.prod(max(grid.chunks[i]) for i in grid.axes if i not in axes)
        result = _tree(grid, leaf, finish, name, axes, outputs, meta)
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
    whole = _tree(grid, leaf, _merge, f"{name}-totals", grid.axes, groups, meta)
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
    return Partial(_core.group(ids, inputs.weight_data, selection, None, groups), (groups,), False)


def _round_counts(dtype: np.dtype[Any], partial: Partial) -> Any:
    return _core.round(_core.TOTAL, partial.totals, partial.shape, Rule(dtype))


def bincount(inputs: Inputs, dtype: np.dtype[Any], minlength: int) -> Any:
    _core.default_dtype(_core.TOTAL, *inputs.dtypes)
    leaf = functools.partial(_count_chunk, minlength)
    finish = functools.partial(_round_counts, dtype)
    return _by_group(inputs, leaf, finish, "efp-bincount", minlength or math.nan, dtype)


def _bin_chunk(edges: Array, inputs: Inputs) -> Partial:
    totals = _groups.sum_by_bin(inputs, edges)
    return Partial(totals, (len(totals),), False)


def _round_bins(edges: Array, dtype: np.dtype[Any], density: bool, partial: Partial) -> Any:
    return _groups.round_bins(partial.totals, edges, dtype, density)


def histogram(
    inputs: Inputs, dtype: np.dtype[Any], bins: Any, range: Any, density: Any
) -> tuple[Any, Array]:
    if (
        isinstance(bins, str)
        or any(map(is_lazy, [bins, range, *(range if isinstance(range, tuple | list) else ())]))
        or (range is None and np.ndim(bins) == 0)
    ):
        raise ValueError(
            "a histogram of a Dask array has no lazy form unless its bins are known: give the "
            "edges, or a number of bins and range=, as computed values"
        )
    edges = _groups.make_edges(inputs.dtypes[0].newbyteorder("="), bins, range, (1.0, 0.0))
    own = edges.copy()  # the caller may change theirs before the result is computed
    leaf = functools.partial(_bin_chunk, own)
    finish = functools.partial(_round_bins, own, dtype, bool(density))
    dtype = np.result_type(dtype, float) if density else dtype
    return _by_group(inputs, leaf, finish, "efp-histogram", max(len(own) - 1, 0), dtype), edges
