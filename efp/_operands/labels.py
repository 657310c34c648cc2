"""Operands that carry xarray's labels: matched by name."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from .._typing import Array
from .indexes import Index, coords_along, holds_all, in_native_order, index_of, positions
from .mode import in_default_mode

_Labelled: TypeAlias = xr.DataArray | xr.Variable


class _Labels(NamedTuple):
    """One object's coordinates and their indexes, which xarray is slow to look up."""

    coords: Mapping[Hashable, xr.Variable]
    indexes: Mapping[Hashable, xr.Index]

    @classmethod
    def of(cls, x: xr.DataArray | xr.Dataset) -> "_Labels":
        return cls(x.coords.variables, x.xindexes)

    def names_elements(self, name: Hashable) -> bool:
        """Whether that coordinate has an index to itself."""
        index = self.indexes.get(name)
        is_known = isinstance(index, xr.indexes.PandasIndex | xr.indexes.RangeIndex)
        return is_known and not isinstance(index, xr.indexes.PandasMultiIndex)

    def pandas_index(self, name: Hashable) -> Index:
        index = self.indexes.get(name)
        return index.index if type(index) is xr.indexes.PandasIndex else index_of(self.coords[name])


class _Match(NamedTuple):
    """Where the data's labels of one dimension are among an operand's."""

    names: list[Hashable]  # of the coordinates that tell
    found: Array | slice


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


def _positions_by(own: _Labels, other: _Labels, name: Hashable) -> Array | slice:
    wanted, held = own.pandas_index(name), other.pandas_index(name)
    for grid in (other.indexes.get(name), own.indexes.get(name)):
        if isinstance(grid, xr.indexes.RangeIndex) and grid.step:
            return positions(_snapped(wanted, grid), _snapped(held, grid), repr(name))
    return positions(wanted, held, repr(name))


def _taken(x: xr.DataArray, dim: Hashable, match: _Match) -> xr.DataArray:
    """Without the coordinates that it was matched by, for which the data's then stand."""
    indexes, gone, found = x.xindexes, set(match.names), match.found
    for name in gone & set(indexes):
        if _is_foreign(indexes[name]):  # which may also serve another dimension
            x = x.drop_indexes(list(indexes.get_all_coords(name)), errors="ignore")
        else:
            gone.update(indexes.get_all_coords(name))
    x = x.drop_vars(gone)
    # A subclass's own isel may do more, as uxarray's cuts its grid.
    return x if isinstance(found, slice) else xr.DataArray(x).isel({dim: found})


def _are_equal(own: xr.Variable, other: xr.Variable) -> bool:
    if own.chunks and other.chunks and (own.dims, own.data.name) == (other.dims, other.data.name):
        return True  # Dask's name tells, so nothing need be read
    return bool(own.compute().equals(other.compute().transpose(*own.dims)))


def _alike(own: _Labels, other: _Labels, name: Hashable) -> list[xr.Variable]:
    """Both coordinates in one precision, since a grid's file may have more digits than output."""
    pair = [y.coords[name].to_base_variable() for y in (own, other)]
    if {x.dtype.kind for x in pair} == {"f"} and {x.dtype.itemsize for x in pair} == {4, 8}:
        with np.errstate(over="ignore"):
            return [x.compute().astype(np.float32) for x in pair]
    return pair


def _match_unindexed(own: _Labels, other: _Labels, names: list[Hashable]) -> _Match | None:
    """By those of the coordinates whose labels the operand has, if they tell its elements apart."""
    pairs = {name: _alike(own, other, name) for name in names}
    if all(_are_equal(*pair) for pair in pairs.values()):
        return None

    def match_by(names: list[Hashable]) -> _Match | None:
        wanted, held = (index_of(*(pairs[name][i] for name in names)) for i in (0, 1))
        is_told = held.is_unique and holds_all(wanted, held)
        return _Match(names, positions(wanted, held, repr(names))) if is_told else None

    related = [name for name in names if holds_all(*map(index_of, pairs[name]))]
    if related and (joint := match_by(related)):
        return joint
    singles = [match for name in related if (match := match_by([name]))]
    places = np.arange(other.coords[names[0]].size)
    agree = all(np.array_equal(places[x.found], places[singles[0].found]) for x in singles)
    return singles[0] if singles and agree else None


def _match(own: _Labels, other: _Labels, dim: Hashable) -> _Match | None:
    """None if the two share no labels of that dimension."""
    shared = [name for name in coords_along(other.coords, dim) if name in own.coords]
    shared = [name for name in shared if own.coords[name].dims == (dim,)]
    for name in sorted(shared, key=lambda name: name != dim):
        if all(_is_foreign(y.indexes.get(name)) for y in (own, other)):
            return _Match([], slice(None))  # _check_aligned asks such indexes
        if name == dim or own.names_elements(name) or other.names_elements(name):
            return _Match([name], _positions_by(own, other, name))
    return _match_unindexed(own, other, shared)


def _is_rearranged(own: xr.Variable, other: xr.Variable) -> bool:
    """Whether two coordinates have the same labels in other places, rather than unrelated ones.

    Labels that repeat may meet by chance, as a fill value does, so half of them must have moved.
    """
    few, many = sorted((own, other), key=lambda x: x.ndim)
    if not few.sizes.items() <= many.sizes.items() or (
        few.ndim == many.ndim and _are_equal(own, other)
    ):
        return False
    flat = (in_native_order(x.compute().set_dims(many.sizes).values.ravel()) for x in (few, many))
    first, second = map(pd.Index, flat)
    codes = first.append(second).factorize()[0].reshape(2, -1)
    unlike = codes[:, codes[0] != codes[1]]
    of_few, of_many = (np.unique(x[x >= 0]) for x in unlike)
    moved = len(np.intersect1d(of_few, of_many))
    labels = max(len(of_few), len(of_many) if few.ndim == many.ndim else 0)
    return moved > 0 and (2 * moved >= labels or len(of_few) == len(of_many) == unlike.shape[1])


def _refuse_rearranged(own: _Labels, other: _Labels, unlabelled: set[Hashable]) -> None:
    """Matching by position is wrong if a coordinate shows a flip or a shift."""
    for name, held in other.coords.items():
        shared = set(held.dims) & set(own.coords[name].dims if name in own.coords else ())
        if shared & unlabelled and _is_rearranged(*_alike(own, other, name)):
            raise ValueError(
                f"cannot align an operand with the data: it has the values of {name!r} in another "
                f"order, or shifted. Give both a coordinate for each of {held.dims}, or drop "
                f"{name!r} from the operand to match by position"
            )


def _check_aligned(*objects: Any) -> None:
    """Raise unless the objects have the same lengths and indexes on shared dimensions."""
    if len(objects) == 2 and not getattr(objects[1], "xindexes", None):  # align is slow
        sizes = objects[0].sizes
        if all(sizes.get(dim, size) == size for dim, size in objects[1].sizes.items()):
            return
    arrays = (xr.DataArray(x) if isinstance(x, xr.Variable) else x for x in objects)
    xr.align(*arrays, join="exact", copy=False)


def _are_in_one_order(own: _Labels, other: _Labels, dims: Sequence[Hashable]) -> bool:
    try:
        matches = {dim: _match(own, other, dim) for dim in dims}
        _refuse_rearranged(own, other, {dim for dim in dims if matches[dim] is None})
    except ValueError:
        return False
    found = (x.found for x in matches.values() if x and not isinstance(x.found, slice))
    return all(np.array_equal(places, np.arange(len(places))) for places in found)


@in_default_mode
def check_stackable(items: Sequence[xr.DataArray | xr.Variable]) -> None:
    """Raise unless matching the items of a list by their labels would leave each as it is."""
    if len({item.dims for item in items}) > 1:
        raise ValueError("the labelled items differ in dimensions; join them with xarray.concat")
    _check_aligned(*items)
    seen = _Labels({}, {})
    for item in items:
        if isinstance(item, xr.DataArray) and item.coords:
            own = _Labels.of(item)
            if not _are_in_one_order(seen, own, item.dims):
                raise ValueError(
                    "the items differ in their labels, or in the order of those; select the same "
                    "from each, or to match by position pass their .values"
                )
            if not own.coords.keys() <= seen.coords.keys():
                seen = _Labels({**own.coords, **seen.coords}, {**own.indexes, **seen.indexes})


@in_default_mode
def at_labels_of(data: Any, x: Any) -> Any:
    """``x`` at the labels of ``data``, in their order, on the dimensions that the two share."""
    if isinstance(x, xr.DataArray) and not isinstance(data, xr.Variable) and x.coords:
        own, unlabelled = _Labels.of(data), set()
        for dim in [dim for dim in x.dims if dim in data.dims]:
            if (match := _match(own, _Labels.of(x), dim)) is None:
                unlabelled.add(dim)
            elif match.names:
                x = _taken(x, dim, match)
        if unlabelled:
            _refuse_rearranged(own, _Labels.of(x), unlabelled)
    _check_aligned(data, x)
    return x


def expand_to_dims(array: Any, own: Sequence[Hashable], dims: Sequence[Hashable]) -> Any:
    """An array with the dimensions ``own``, given one axis for each of ``dims``."""
    if tuple(own) == tuple(dims):
        return array
    array = array.transpose([own.index(dim) for dim in dims if dim in own])
    return array[tuple(slice(None) if dim in own else None for dim in dims)]


def at_labels_along(data: _Labelled, x: _Labelled, dims: Sequence[Hashable]) -> object:
    """As ``at_labels_of``, along ``dims`` alone. Others are unrelated, whatever their names."""
    others = [dim for dim in data.dims if dim not in dims]
    if set(others).isdisjoint(x.dims):
        return at_labels_of(data, x)
    if isinstance(data, xr.Variable):
        return x
    coords = data.coords.to_dataset().drop_dims(others, errors="ignore").coords
    sizes = {dim: data.sizes[dim] for dim in dims}
    blank = np.broadcast_to(False, tuple(sizes.values()))
    return at_labels_of(xr.DataArray(blank, coords, tuple(sizes)), x)
