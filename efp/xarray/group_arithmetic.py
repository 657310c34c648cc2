"""Arithmetic between groups and an array that has an entry for each."""

from __future__ import annotations

from collections.abc import Hashable

import xarray as xr

from .._run import take_in_chunks
from .call import Data
from .fields import Dims
from .group_ids import GroupAxis
from .stand_in import Operator

_ENTRIES = "__efp_entries__"


def chunks_along(data: Data, dims: Dims) -> tuple[int, ...]:
    """Those of the lazy variables, if they agree and there is one dimension."""
    variables = data.data_vars.values() if isinstance(data, xr.Dataset) else [data]
    found = {x.variable.chunksizes.get(dim) for x in variables for dim in dims} - {None}
    lengths = found.pop() if len(dims) == 1 == len(found) else None
    return lengths if lengths and all(lengths) else ()


def _spread(other: Data, name: Hashable, ids: xr.DataArray, lengths: tuple[int, ...]) -> Data:
    """As ``other.isel({name: ids})``, with lazy variables in chunks of these lengths."""
    if ids.dims[0] != name and ids.dims[0] in other.dims:
        return other.isel({name: ids})
    whole = other.to_dataset(name=_ENTRIES) if isinstance(other, xr.DataArray) else other
    spread = {
        key: xr.Variable(
            [ids.dims[0] if dim == name else dim for dim in x.dims],
            take_in_chunks(x.data, ids.data, x.dims.index(name), lengths),
            x.attrs,
        )
        for key, x in whole.data_vars.items()
        if x.chunks and name in x.dims
    }
    rest = whole.drop_vars(spread).isel({name: ids}, missing_dims="ignore")
    result = rest.assign(spread)[list(whole.data_vars)].assign_coords(rest.coords)
    return result[_ENTRIES].rename(other.name) if isinstance(other, xr.DataArray) else result


def with_each_group(data: Data, operate: Operator, other: Data, axis: GroupAxis) -> object:
    """Each element meets the entry of its group. As in xarray, those in no group are dropped."""
    name, ids = axis.name, xr.DataArray(axis.ids)
    if name not in other.dims:
        raise ValueError(
            f"the other operand needs the groups' dimension {name!r}, and has {tuple(other.dims)}"
        )
    if not (ids >= 0).all():
        data, ids = data.where(ids >= 0, drop=True), ids.where(ids >= 0, drop=True)
        ids = ids.fillna(0).astype(int)
    other = xr.align(other, axis.coords.for_xarray().to_dataset(), join="right", copy=False)[0]
    if data.chunks and not other.chunks:  # or all of it would be repeated in memory
        sizes = {dim: data.chunksizes[dim] for dim in other.dims if dim in data.chunksizes}
        other = other.chunk({**sizes, name: 1})
    other = other.drop_vars([name]) if name in data.dims else other
    lengths = chunks_along(data, ids.dims)
    return operate(data, _spread(other, name, ids, lengths) if lengths else other.isel({name: ids}))
