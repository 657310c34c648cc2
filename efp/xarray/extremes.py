"""``min`` and ``max`` across ranks. Without ``comm`` they are xarray's own."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import cast

import numpy as np
import xarray as xr

from .._operands.mode import in_default_mode
from .._ranks import AnyRanks
from .._stats import extremes
from .._typing import Array, Comm, Shape

_ACROSS: dict[tuple[str, bool], Callable[..., object]] = {
    ("min", False): extremes.min,
    ("min", True): extremes.nanmin,
    ("max", False): extremes.max,
    ("max", True): extremes.nanmax,
}
_COMBINE = {
    ("min", False): np.minimum,
    ("min", True): np.fmin,
    ("max", False): np.maximum,
    ("max", True): np.fmax,
}


@in_default_mode
def _of_own_groups(combine: np.ufunc, values: Array, axes: Shape, ids: Array, groups: int) -> Array:
    """With the groups in place of the first reduced axis, masked where they have no element."""
    kept = [1 if i in axes else n for i, n in enumerate(values.shape)]
    outputs = np.arange(math.prod(kept)).reshape(kept) * groups + ids
    counts = np.broadcast_to(ids >= 0, values.shape) & ~np.ma.getmaskarray(values)
    places, members = np.broadcast_to(outputs, values.shape)[counts], np.ma.getdata(values)[counts]
    found = np.zeros(math.prod(kept) * groups, values.dtype)
    is_empty = np.ones(found.shape, bool)
    found[places], is_empty[places] = members, False  # any member will do to start from
    with np.errstate(invalid="ignore"):
        combine.at(found, places, members)
    shape = (*(n for i, n in enumerate(kept) if i not in axes), groups)
    return np.moveaxis(np.ma.MaskedArray(found, is_empty).reshape(shape), -1, min(axes))


def extreme(
    name: str,
    skipna: bool | None,
    values: Array,
    axes: Shape,
    present: Array | None,
    by: tuple[Array, int] | None,
    ranks: AnyRanks,
) -> Array:
    """An output with no value is missing, in the dtype that xarray has for that."""

    def across(name: str, values: Array) -> Array:
        kind, over = (name, skipna is None or bool(skipna)), axes
        if by is not None:
            values, over = _of_own_groups(_COMBINE[kind], values, axes, *by)[None], (0,)
        found = _ACROSS[kind](values, over, keepdims=True, comm=cast("Comm", ranks))
        return np.ma.asanyarray(found).squeeze(over)

    dtype = values.dtype
    if dtype.kind in "mM":  # xarray skips NaT only if told to
        values, present, skipna = values.astype(np.int64), ~np.isnat(values), bool(skipna)
    found = across(name, np.ma.MaskedArray(values, False if present is None else ~present))
    is_missing = np.ma.getmaskarray(found)
    if present is not None and skipna is not None and not skipna:
        is_missing = is_missing | ~np.ma.filled(across("min", np.ma.MaskedArray(present)), True)
    result = np.ma.getdata(found)
    result = result.astype(dtype.name) if dtype.kind in "mM" else result
    if not is_missing.any():
        return result
    dims = [str(axis) for axis in range(result.ndim)]
    return cast(Array, _blanked(xr.Variable(dims, result), xr.Variable(dims, is_missing)).data)


@in_default_mode
def _blanked(result: xr.Variable, is_missing: xr.Variable) -> xr.Variable:
    kept: xr.Variable = result.where(~is_missing)
    return kept
