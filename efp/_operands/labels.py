"""Operands that carry xarray's labels: matched by name."""

from collections.abc import Hashable, Sequence
from typing import Any

import xarray as xr

from .._optional import is_labelled
from .convert import Operand, check_aligned, operand
from .indexes import positions


def _pandas_indexes(x: Any) -> dict[Hashable, Any]:
    """Each under the name of its first coordinate."""
    groups = () if isinstance(x, xr.Variable) else x.xindexes.group_by_index()
    return {
        index.dim if index.dim in coords else next(iter(coords)): index
        for index, coords in groups
        if isinstance(index, xr.indexes.PandasIndex)
    }


def at_labels_of(data: Any, x: Any) -> Any:
    """``x`` at the labels of ``data``, in their order, on the dimensions that the two share."""
    wanted = _pandas_indexes(data)
    for name, held in _pandas_indexes(x).items():
        if name in wanted and wanted[name].dim == held.dim and name in x.xindexes:
            found = positions(wanted[name].index, x.xindexes[name].index, repr(name))
            x = x.drop_vars(list(x.xindexes.get_all_coords(name)))
            x = x if isinstance(found, slice) else x.isel({held.dim: found})
    check_aligned(data, x)
    return x


def expand_to_dims(array: Any, own: Sequence[Hashable], dims: Sequence[Hashable]) -> Any:
    """An array with the dimensions ``own``, given one axis for each of ``dims``."""
    if tuple(own) == tuple(dims):
        return array
    array = array.transpose([own.index(dim) for dim in dims if dim in own])
    return array[tuple(slice(None) if dim in own else None for dim in dims)]


def align_by_name(a: Any, x: Any) -> Operand:
    """The labelled ``x``, arranged so that it broadcasts by name to ``a``."""
    if x.ndim == 0:
        return operand(x, lazy=True)
    if not is_labelled(a):
        raise TypeError(
            f"an operand has the dimensions {x.dims}, but the data has no labels to match them "
            "to. Pass the data as a DataArray too. xarray's reduce() strips the labels, so in its "
            "place use .efp.mean(dim, weights=...) and the like, which `import efp.xarray` adds"
        )
    if not set(x.dims) <= set(a.dims):
        raise ValueError(
            f"an operand has the dimensions {x.dims}, but the data only has {a.dims}; put the "
            "operand with more dimensions first in a product, and for weights with a dimension "
            "of their own use the accessor that `import efp.xarray` adds"
        )
    return operand(at_labels_of(a, x), lazy=True).rearranged(
        lambda array: expand_to_dims(array, x.dims, a.dims)
    )
