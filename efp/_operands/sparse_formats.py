"""Reads each format of SciPy and of pydata/sparse from the arrays that it stores.

The libraries' own conversions would add duplicates, which rounds, and would trust the indices.
"""

import functools
import itertools
import sys
from collections.abc import Callable
from typing import NamedTuple, Protocol, cast

import numpy as np

from .._core import plain_sparse
from .._optional import is_instance
from .._typing import Array, DType, Shape
from .matrix import Matrix, check_indices, expanded
from .mode import in_default_mode


class _Stored(Protocol):
    """Each format has some of these."""

    format: str
    shape: Shape
    dtype: DType
    data: Array
    indptr: Array
    indices: Array
    offsets: Array
    rows: Array
    row: Array
    col: Array
    coords: tuple[Array, ...]
    compressed_axes: Shape | None
    fill_value: object

    def items(self) -> "_Items": ...


_Items = list[tuple[int | Shape, complex]]


class _Entries(NamedTuple):
    indices: tuple[Array, ...]  # along each axis
    weights: Array


class _Compressed(NamedTuple):
    axis: int
    starts: Array
    indices: Array
    weights: Array


def is_sparse(value: object) -> bool:
    return type(value) is not np.ndarray and (
        is_instance(value, "scipy.sparse", "sparray", "spmatrix")
        or is_instance(value, "sparse", "SparseArray")
    )


def _compressed_axis(kind: type) -> int | None:
    """0 for SciPy's classes of CSR, and 1 for those of CSC."""
    scipy = sys.modules.get("scipy.sparse")
    for axis, names in enumerate([("csr_array", "csr_matrix"), ("csc_array", "csc_matrix")]):
        if any(issubclass(kind, getattr(scipy, name, ())) for name in names):
            return axis
    return None


compressed_axis: Callable[[type], int | None] = functools.lru_cache(64)(_compressed_axis)


def reduce_in_place(
    operation: int,
    a: object,
    axis: object,
    keepdims: object,
    dtype: object,
    matrix: object,
    transposed: bool = False,
) -> Array | None:
    """The short cut for CSR, or for CSC that is transposed. None means that it does not apply."""
    x: _Stored = matrix  # type: ignore[assignment]  # a cast would cost a tenth of the call
    shape = x.shape[::-1] if transposed else x.shape
    try:
        return plain_sparse(operation, a, axis, keepdims, dtype, x.indptr, x.indices, x.data, shape)
    except ValueError as error:
        failure = error
    read_matrix(matrix, transposed).check()  # which names the index that is at fault
    raise failure


def _broken(what: str) -> ValueError:
    return ValueError(f"the sparse matrix is broken: {what}")


def _integers(given: object, name: str) -> Array:
    array = np.asarray(given)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size):
        raise _broken(f"its {name} must be 1-D integers, not {array.dtype} of shape {array.shape}")
    return array if array.dtype in (np.int32, np.int64) else array.astype(np.int64)


def _weights_for(indices: tuple[Array, ...], given: object, ndim: int = 1) -> Array:
    weights = np.asarray(given)
    if weights.ndim != ndim or any(len(own) != len(weights) for own in indices):
        lengths = " and ".join(str(len(own)) for own in indices)
        raise _broken(f"it has {lengths} indices for data of shape {weights.shape}")
    return weights


def _entries(indices: tuple[object, ...], weights: object) -> _Entries:
    checked = tuple(_integers(own, "indices") for own in indices)
    return _Entries(checked, _weights_for(checked, weights))


def _compressed(x: _Stored, axis: int, length: int, ndim: int = 1) -> _Compressed:
    starts, indices = _integers(x.indptr, "indptr"), _integers(x.indices, "indices")
    if len(starts) != length + 1:
        raise _broken(f"its indptr has length {len(starts)}, not {length + 1}")
    return _Compressed(axis, starts, indices, _weights_for((indices,), x.data, ndim))


def _uncompressed(stored: _Compressed) -> _Entries:
    lines = expanded(stored.starts, len(stored.indices))
    pair = lines, stored.indices[: len(lines)]
    return _Entries(pair[::-1] if stored.axis else pair, stored.weights[: len(lines)])


def _from_blocks(x: _Stored) -> _Entries:
    block = np.shape(x.data)[1:]
    if len(block) != 2 or 0 in block or x.shape[0] % block[0] or x.shape[1] % block[1]:
        raise _broken(f"blocks of shape {block} do not tile its shape {x.shape}")
    corners, weights = _uncompressed(_compressed(x, 0, x.shape[0] // block[0], 3))
    check_indices(corners[1], x.shape[1] // block[1], "block column")
    indices = (
        (corner.astype(np.int64)[:, None, None] * length + inner).ravel()
        for corner, length, inner in zip(corners, block, np.indices(block), strict=True)
    )
    return _Entries(tuple(indices), weights.ravel())


def _from_diagonals(x: _Stored) -> _Entries:
    """What a diagonal stores beyond the matrix is padding."""
    offsets = _integers(x.offsets, "offsets")
    weights = _weights_for((offsets,), x.data, 2)[:, : x.shape[1]]
    columns = np.broadcast_to(np.arange(weights.shape[1]), weights.shape)
    rows = columns - offsets[:, None]
    inside = (rows >= 0) & (rows < x.shape[0])
    return _Entries((rows[inside], columns[inside]), weights[inside])


def _from_dictionary(items: _Items, x: _Stored) -> _Entries:
    keys = np.array([key for key, _ in items]).reshape(len(items), len(x.shape))
    return _entries(tuple(keys.T), np.array([weight for _, weight in items], x.dtype))


def _from_lists(x: _Stored) -> _Compressed:
    lengths = list(map(len, x.rows))
    if len(lengths) != x.shape[0] or lengths != list(map(len, x.data)):
        raise _broken("its lists of columns and of values do not match its rows")
    columns = _integers(list(itertools.chain.from_iterable(x.rows)), "indices")
    weights = np.array(list(itertools.chain.from_iterable(x.data)), x.dtype)
    return _Compressed(0, np.cumsum([0, *lengths]), columns, weights)


_SCIPY: dict[str, Callable[[_Stored], _Entries | _Compressed]] = {
    "csr": lambda x: _compressed(x, 0, x.shape[0] if len(x.shape) > 1 else 1),
    "csc": lambda x: _compressed(x, 1, x.shape[1]),
    "coo": lambda x: _entries((x.row, x.col) if len(x.shape) > 1 else (x.col,), x.data),
    "bsr": _from_blocks,
    "dia": _from_diagonals,
    "dok": lambda x: _from_dictionary(list(x.items()), x),
    "lil": _from_lists,
}


@in_default_mode
def _from_pydata(x: _Stored) -> _Entries | _Compressed:
    if x.fill_value != 0:
        raise ValueError(f"a sparse matrix must have the fill value 0, not {x.fill_value}")
    if is_instance(x, "sparse", "DOK"):
        return _from_dictionary(list(cast(_Stored, x.data).items()), x)
    if is_instance(x, "sparse", "COO"):
        if len(x.coords) != len(x.shape):
            raise _broken(f"it has {len(x.coords)} rows of coords for the shape {x.shape}")
        return _entries(tuple(x.coords), x.data)
    if not is_instance(x, "sparse", "GCXS"):
        raise TypeError(f"efp does not know the sparse format of {type(x)}; convert it to COO")
    if len(x.shape) == 1 or x.compressed_axes is None:
        return _entries((x.indices,), x.data)
    return _compressed(x, x.compressed_axes[0], x.shape[x.compressed_axes[0]])


def _stored(x: _Stored) -> _Entries | _Compressed:
    if is_instance(x, "sparse", "SparseArray"):
        return _from_pydata(x)
    if x.format not in _SCIPY:
        raise TypeError(f"efp does not know the sparse format {x.format!r}; convert it to COO")
    read = _SCIPY[x.format]
    return in_default_mode(read)(x) if x.format in ("dok", "lil") else read(x)


def shape_of(value: object) -> Shape:
    return tuple(map(int, cast(_Stored, value).shape))


def read_matrix(value: object, transposed: bool = False, may_be_vector: bool = False) -> Matrix:
    """A vector is one row, which is never transposed."""
    shape = shape_of(value)
    if len(shape) != 2 and not (may_be_vector and len(shape) == 1):
        wanted = "1-D or 2-D" if may_be_vector else "2-D, with a row for each output"
        raise ValueError(f"a sparse matrix must be {wanted}, not of shape {shape}")
    stored = _stored(cast(_Stored, value))
    if len(shape) == 1:
        shape, transposed = (1, *shape), False
    step = -1 if transposed else 1
    if isinstance(stored, _Compressed):
        if stored.axis == transposed:
            return Matrix(stored.starts, stored.indices, stored.weights, shape[::step][1])
        stored = _uncompressed(stored)
    indices = stored.indices[::step]
    rows = indices[0] if len(indices) > 1 else np.zeros(len(stored.weights), np.int32)
    return Matrix.of_entries(rows, indices[-1], stored.weights, shape[::step])
