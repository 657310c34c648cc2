"""A sparse matrix by compressed rows, as the engine takes it. Duplicates stay apart."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np

from .. import _core
from .._typing import Array, Shape

_MOST_ROWS = 2**40


def check_indices(indices: Array, length: int, name: str) -> None:
    if indices.dtype == np.int64 and indices.view(np.uint64).max(initial=0) < length:
        return  # in one pass
    if indices.size and not 0 <= (least := indices.min()) <= (most := indices.max()) < length:
        raise ValueError(
            f"the sparse matrix has the {name} index {least if least < 0 else most}, which is out "
            f"of range for {length} {name}s"
        )


def check_starts(starts: Array, entries: int) -> None:
    if starts[0] != 0 or starts[-1] > entries or (starts[1:] < starts[:-1]).any():
        raise ValueError(
            "the sparse matrix has a broken indptr: it must start at 0, never fall, and not pass "
            f"the {entries} stored entries"
        )


def expanded(starts: Array, entries: int) -> Array:
    """The number of the row, or of the column, that each entry is stored in."""
    check_starts(starts, entries)
    numbers = np.arange(len(starts) - 1, dtype=np.int32 if len(starts) < 2**31 else np.int64)
    return np.repeat(numbers, np.diff(starts))


def _sorted(keys: Array, count: int) -> tuple[Array, Array | slice]:
    """Where each of ``count`` keys starts once they are sorted, and the order that sorts them."""
    try:
        starts, order = _core.sort_keys(_adjacent(keys), count)
    except ValueError:
        check_indices(keys, count, "row")
        raise
    return starts, slice(None) if order is None else order


def _adjacent(array: Array) -> Array:
    if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")


class Matrix:
    """Its indices are unchecked, since the engine checks each one as it reads it.

    A part of a larger matrix keeps only the rows that are ``met``.
    """

    __slots__ = ("columns", "met", "starts", "weights", "width")

    def __init__(
        self, starts: Array, columns: Array, weights: Array, width: int, met: Array | None = None
    ) -> None:
        self.starts, self.columns = _adjacent(starts), _adjacent(columns)
        self.weights, self.width, self.met = _adjacent(weights), width, met

    @classmethod
    def of_entries(cls, rows: Array, columns: Array, weights: Array, shape: Shape) -> Self:
        if shape[0] >= _MOST_ROWS:
            raise ValueError(f"a result of {shape[0]} rows is too large to allocate")
        starts, order = _sorted(rows, shape[0])
        return cls(starts, columns[order], weights[order], shape[1])

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def check(self) -> None:
        """Raise what the engine would, with the index that is at fault."""
        check_starts(self.starts, len(self.columns))
        check_indices(self.columns[: self.starts[-1]], self.width, "column")

    def copy(self) -> Self:
        return type(self)(self.starts.copy(), self.columns.copy(), self.weights.copy(), self.width)

    def split(self, chunks: list[Shape]) -> Iterator[Self]:
        """The columns of each chunk of the reduced axes, in C order. The matrix is checked."""
        rows = expanded(self.starts, len(self.columns))
        places = np.unravel_index(self.columns[: len(rows)], [sum(cuts) for cuts in chunks])
        owners, columns = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.int64)
        for cuts, place in zip(chunks, places, strict=True):
            ends = np.cumsum(cuts)
            chunk = np.searchsorted(ends, place, "right")
            owners = owners * len(cuts) + chunk
            columns = columns * np.take(cuts, chunk) + place - (ends - cuts)[chunk]
        edges, order = _sorted(owners, math.prod(map(len, chunks)))
        rows, columns, weights = rows[order], columns[order], self.weights[: len(rows)][order]
        for number, index in enumerate(np.ndindex(*map(len, chunks))):
            own = slice(edges[number], edges[number + 1])
            met, lengths = np.unique(rows[own], return_counts=True)
            width = math.prod(cuts[i] for cuts, i in zip(chunks, index, strict=True))
            own_columns = columns[own].astype(self.columns.dtype)
            yield type(self)(np.cumsum([0, *lengths]), own_columns, weights[own].copy(), width, met)

    def __sizeof__(self) -> int:
        arrays = self.starts, self.columns, self.weights, self.met
        return sum(array.nbytes for array in arrays if array is not None)
