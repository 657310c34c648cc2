"""Weights in a pydata/sparse array of any dimensions, as a matrix for each variable.

Only the stored entries are read. The library's own indexing and reshaping would add duplicates,
which rounds.
"""

import math
import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol, TypeAlias, cast

import numpy as np
import xarray as xr

from .._operands.matrix import check_indices, expanded
from .._operands.mode import in_default_mode
from .._optional import is_instance, is_lazy
from .._typing import Array, DType, Shape

Sizes: TypeAlias = Mapping[Hashable, int]


class _Stored(Protocol):
    """Each format has some of these."""

    shape: Shape
    dtype: DType
    fill_value: object
    data: Array
    coords: Array
    indptr: Array
    indices: Array
    compressed_axes: Shape | None

    def asformat(self, name: str) -> "_Stored": ...


def holds_sparse(x: object) -> bool:
    """Whether it is a DataArray of a sparse array, or of Dask's chunks of one."""
    data = x.variable._data if isinstance(x, xr.DataArray) else None  # which reads no file
    return is_instance(getattr(data, "_meta", data), "sparse", "SparseArray")


def _sparse_array(places: Array, data: Array, shape: Shape) -> Array:
    """efp's functions take it as ``weights``. The flags keep the library from touching it."""
    stored = sys.modules["sparse"].COO(places, data, shape, has_duplicates=False, sorted=True)
    return cast(Array, stored)


def with_entries(matrix: Array, data: Array) -> Array:
    """The matrix, with other values in the same places."""
    stored = cast(_Stored, matrix)
    return _sparse_array(stored.coords, data, stored.shape)


def entries_of(matrix: Array) -> Array:
    return cast(_Stored, matrix).data


@in_default_mode
def _entries(x: _Stored) -> tuple[list[Array], Array]:
    """The index along each axis, and the values."""
    if x.fill_value != 0:
        raise ValueError(f"sparse weights must have the fill value 0, not {x.fill_value}")
    if is_instance(x, "sparse", "GCXS") and len(x.shape) > 1 and x.compressed_axes:
        lines = expanded(np.asarray(x.indptr, np.int64), len(x.indices))
        others = [i for i in range(len(x.shape)) if i not in x.compressed_axes]
        found: dict[int, Array] = {}
        for axes, flat in ((x.compressed_axes, lines), (others, x.indices[: len(lines)])):
            found |= zip(axes, np.unravel_index(flat, [x.shape[i] for i in axes]), strict=True)
        return [found[i] for i in range(len(x.shape))], x.data[: len(lines)]
    if is_instance(x, "sparse", "GCXS") and len(x.shape) == 1:
        indices = [x.indices]
    else:
        x = x.asformat("coo")
        indices = list(x.coords)
    for own, length in zip(indices, x.shape, strict=True):
        check_indices(own, length, "element")
    return [own.astype(np.int64, copy=False) for own in indices], x.data


def _flat(indices: Mapping[Hashable, Array], sizes: Sizes, places: Array) -> Array:
    """Fills in each entry's place in C order, at the start of the dimensions that it lacks."""
    first = next(iter(sizes), None)
    places[...] = indices.get(first, 0) if sizes else 0
    for dim, size in list(sizes.items())[1:]:
        places *= size
        if dim in indices:
            places += indices[dim]
    return places


class SparseWeights:
    """The entries of the weights. Their ``frame`` has the dimensions and coordinates alone."""

    def __init__(self, weights: xr.DataArray) -> None:
        stored = weights.data.compute() if is_lazy(weights.data) else weights.data
        indices, self.values = _entries(stored)
        self._indices = dict(zip(weights.dims, indices, strict=True))
        self._coords = stored.coords if is_instance(stored, "sparse", "COO") else None
        blank = np.broadcast_to(np.zeros((), self.values.dtype), weights.shape)
        self.frame = weights.copy(deep=False, data=blank)
        self._matrices: dict[object, Array] = {}

    def places(self, dims: Sequence[Hashable]) -> xr.DataArray:
        """The number of each cell of those of ``dims`` that it has, to be matched by label."""
        sizes = {dim: size for dim, size in self.frame.sizes.items() if dim in dims}
        others = [dim for dim in self.frame.dims if dim not in sizes]
        labels = self.frame.coords.to_dataset().drop_dims(others, errors="ignore")
        numbers = np.arange(math.prod(sizes.values())).reshape(*sizes.values(), 1)[..., 0]
        return xr.DataArray(numbers, labels.coords, tuple(sizes))

    def select(self, places: xr.DataArray) -> None:
        """Keep the cells that are left of :meth:`places`, in their new order."""
        sizes, wanted = {dim: self.frame.sizes[dim] for dim in places.dims}, places.values.ravel()
        cells = math.prod(sizes.values())
        if places.sizes == sizes and np.array_equal(wanted, np.arange(cells)):
            return
        own = _flat(self._indices, sizes, np.empty(len(self.values), np.int64))
        counts = np.bincount(wanted, minlength=cells)  # since the data's labels may repeat
        entries = np.repeat(np.arange(len(own)), counts[own])
        repeats = np.arange(len(entries)) - (np.cumsum(counts[own]) - counts[own])[entries]
        moved = np.argsort(wanted)[(np.cumsum(counts) - counts)[own[entries]] + repeats]
        self.values, self._coords = self.values[entries], None
        self._indices = {dim: x[entries] for dim, x in self._indices.items()}
        self._indices |= zip(places.dims, np.unravel_index(moved, places.shape), strict=True)
        labels = self.frame.coords.to_dataset().drop_dims(list(sizes), errors="ignore")
        shape = {**self.frame.sizes, **places.sizes}
        blank = np.broadcast_to(np.zeros((), self.values.dtype), tuple(shape.values()))
        self.frame = xr.DataArray(blank, labels.coords, tuple(shape)).assign_coords(places.coords)

    def matrix(self, rows: Sizes, columns: Sizes) -> Array:
        """Entries repeat along a dimension of the columns that they lack."""
        key = tuple(rows), tuple(columns)
        if key not in self._matrices:
            values, shape = self.values, (math.prod(rows.values()), math.prod(columns.values()))
            if self._coords is not None and key == tuple((dim,) for dim in self._indices):
                return _sparse_array(self._coords, values, shape)
            places = np.empty((2, len(values)), np.int64)
            row, column = (
                _flat(self._indices, rows, places[0]),
                _flat(self._indices, columns, places[1]),
            )
            if lacking := {dim: n for dim, n in columns.items() if dim not in self._indices}:
                count = math.prod(lacking.values())
                grid = np.indices(tuple(lacking.values())).reshape(len(lacking), count)
                shifts = _flat(
                    dict(zip(lacking, grid, strict=True)), columns, np.empty(count, np.int64)
                )
                places = np.array([row.repeat(count), np.add.outer(column, shifts).ravel()])
                values = values.repeat(count)
            self._matrices[key] = _sparse_array(places, values, shape)
        return self._matrices[key]
