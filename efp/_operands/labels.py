"""Operands that carry xarray's labels: matched by name."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._optional import is_labelled
from .._typing import Array
from .convert import Operand, check_aligned, operand
from .indexes import Index, coords_along, holds_once, index_of, positions


def _is_of_one_coordinate(index: object) -> bool:
    is_known = isinstance(index, xr.indexes.PandasIndex | xr.indexes.RangeIndex)
    return is_known and not isinstance(index, xr.indexes.PandasMultiIndex)


def _names_of_labels(data: Any, x: Any, dim: Hashable) -> list[Hashable]:
    """The coordinates that both have along ``dim``, and that either one is labelled by."""
    names = []
    for name in coords_along(x, dim):
        if name not in data.coords or data.coords.variables[name].dims != (dim,):
            continue
        indexes = [y.xindexes[name] for y in (data, x) if name in y.xindexes]
        if name == dim or any(map(_is_of_one_coordinate, indexes)):
            names.append(name)
    return names


def _is_foreign(index: object) -> bool:
    """Another library's index may hold more than its labels, such as a map projection."""
    return not isinstance(index, xr.indexes.PandasIndex | xr.indexes.RangeIndex | None)


def _snapped(labels: Index, grid: xr.indexes.RangeIndex) -> Index:
    """A slice of a range computes its labels anew, which changes their last digits."""
    if labels.dtype.kind not in "iuf":
        return labels
    values = np.asarray(labels, np.float64)
    nearest = grid.start + np.rint((values - grid.start) / grid.step) * grid.step
    slack = 1e-6 * abs(grid.step) + 4 * np.spacing(max(abs(grid.start), abs(grid.stop)))
    return pd.Index(np.where(np.abs(values - nearest) <= slack, nearest, values))


def _positions_by(data: Any, x: Any, name: Hashable) -> Array | slice:
    wanted, held = index_of(data, [name]), index_of(x, [name])
    for grid in (x.xindexes.get(name), data.xindexes.get(name)):
        if isinstance(grid, xr.indexes.RangeIndex) and grid.step:
            return positions(_snapped(wanted, grid), _snapped(held, grid), repr(name))
    return positions(wanted, held, repr(name))


def _taken(x: Any, names: list[Hashable], dim: Hashable, found: Array | slice) -> Any:
    """Without the coordinates that it was matched by, for which the data's then stand."""
    for name in names:
        if name in x.xindexes:
            index, indexed = x.xindexes[name], list(x.xindexes.get_all_coords(name))
            x = x.drop_indexes(indexed) if _is_foreign(index) else x.drop_vars(indexed)
    x = x.drop_vars(names, errors="ignore") if any(name in x.coords for name in names) else x
    return x if isinstance(found, slice) else x.isel({dim: found})


def _differing(data: Any, x: Any, names: Sequence[Hashable]) -> list[Hashable]:
    own, other = data.coords.variables, x.coords.variables
    return [name for name in names if not own[name].equals(other[name].transpose(*own[name].dims))]


def _by_other_coords(data: Any, x: Any, dim: Hashable) -> Any:
    """Such as the positions of stations. They may also be unrelated, and then say nothing."""
    own = coords_along(data, dim)
    names = [name for name in coords_along(x, dim) if name in own]
    if not _differing(data, x, names):
        return x
    for chosen in [names, *([name] for name in names if len(names) > 1)]:
        wanted, held = index_of(data, chosen), index_of(x, chosen)
        if holds_once(wanted, held):
            return _taken(x, chosen, dim, positions(wanted, held, repr(chosen)))
    return x


def _refuse_rearranged_grid(data: Any, x: Any, unlabelled: set[Hashable]) -> None:
    """A curvilinear grid that is flipped or rolled shows it only in its 2-D coordinates."""
    own, other = data.coords.variables, x.coords.variables
    names = [
        name
        for name, held in other.items()
        if held.ndim == 2 and held.dtype.kind in "iuf" and not unlabelled.isdisjoint(held.dims)
        if name in own and own[name].sizes == held.sizes
    ]
    for name in _differing(data, x, names):
        wanted, held = (np.sort(y[name].values, None) for y in (own, other))
        if wanted.dtype == held.dtype and np.array_equal(wanted, held, equal_nan=True):
            raise ValueError(
                f"cannot align an operand with the data: it has the values of {name!r} in another "
                f"order. Give both a coordinate for each of {own[name].dims}, or drop {name!r} "
                "from the operand to match by position"
            )


def at_labels_of(data: Any, x: Any) -> Any:
    """``x`` at the labels of ``data``, in their order, on the dimensions that the two share."""
    if isinstance(data, xr.DataArray | xr.Dataset) and isinstance(x, xr.DataArray):
        unlabelled = set()
        for dim in [dim for dim in x.dims if dim in data.dims] if x.coords and data.coords else ():
            names = _names_of_labels(data, x, dim)
            for name in names:
                is_theirs = all(_is_foreign(y.xindexes.get(name)) for y in (data, x))
                if name in x.coords and not is_theirs:  # check_aligned asks such indexes
                    x = _taken(x, [name], dim, _positions_by(data, x, name))
            if not names:
                x = _by_other_coords(data, x, dim)
                unlabelled.add(dim)
        if unlabelled:
            _refuse_rearranged_grid(data, x, unlabelled)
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
