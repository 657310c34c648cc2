"""Index ranges of a flattened array, in the counts and displacements that MPI uses."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._typing import Array, Datatype, Shape
from .convert import integer, unmasked
from .datatypes import read_datatype


def integers(values: ArrayLike, name: str) -> NDArray[np.intp]:
    array = np.atleast_1d(unmasked(values, name))
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, not of shape {array.shape}")
    if array.size and not 0 <= array.min() <= array.max() < 2**62:
        raise ValueError(f"{name} out of range: each must be from 0 to 2**62")
    return np.array(array, dtype=np.intp)


def _same_rows(shape: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether one shape is the other with some axes merged."""
    cuts, other_cuts = ({1, *np.cumprod(lengths).tolist()} for lengths in (shape, other))
    return math.prod(shape) == math.prod(other) and (cuts <= other_cuts or other_cuts <= cuts)


class Placement(NamedTuple):
    """Blocks in one array, or in a part of it."""

    edges: NDArray[np.intp]  # the start and end of each block
    first: int  # the place of the first element in the whole flattened array
    steps: Shape  # from one place to the next along each axis

    def cut(self, index: tuple[slice, ...]) -> Placement:
        moved = sum(
            (entry.start or 0) * step for entry, step in zip(index, self.steps, strict=True)
        )
        return self._replace(first=self.first + moved)

    def holds(self, places: Array) -> Array:
        return np.asarray(np.searchsorted(self.edges, places, "right") % 2 == 1)

    def mask(self, shape: Shape) -> Array:
        places = np.array(self.first)
        for length, step in zip(shape, self.steps, strict=True):
            places = places[..., None] + np.arange(length) * step
        return self.holds(places)


class Blocks:
    """Ranges of elements, for use as ``where=``. They count along the array flattened in C order.

    Block ``i`` holds ``counts[i]`` elements, starting at ``displs[i]``. Without ``displs``, the
    blocks follow each other from 0. The blocks are sorted, those that touch are merged, and empty
    ones are dropped. Blocks that overlap, or that pass the end of the array, are a ``ValueError``.

    >>> efp.sum(np.arange(10), where=efp.Blocks([2, 3], [0, 7]))
    np.int64(25)
    """

    def __init__(self, counts: ArrayLike, displs: ArrayLike | None = None) -> None:
        lengths = integers(counts, "counts")
        starts = integers(np.cumsum(lengths) - lengths if displs is None else displs, "displs")
        if starts.shape != lengths.shape:
            raise ValueError(f"there are {len(lengths)} counts but {len(starts)} displs")
        order = np.argsort(starts, kind="stable")
        order = order[lengths[order] > 0]
        starts, ends = starts[order], (starts + lengths)[order]
        for i in np.flatnonzero(starts[1:] < ends[:-1])[:1]:
            raise ValueError(
                f"blocks [{starts[i]}, {ends[i]}) and [{starts[i + 1]}, {ends[i + 1]}) overlap"
            )
        edges = np.column_stack([starts, ends])
        needed = np.ones(edges.shape, bool)
        needed[1:, 0] = needed[:-1, 1] = starts[1:] != ends[:-1]
        self._edges: NDArray[np.intp] = edges[needed]
        # What a datatype says of the array: its dtype's name and perhaps its shape.
        self._dtype: str | None = None
        self._shape: tuple[int, ...] | None = None

    @classmethod
    def from_datatype(cls, datatype: Datatype) -> Self:
        """The elements that one item of an mpi4py datatype selects.

        The datatype may be any nesting of MPI's constructors over one type of number. It need not
        be committed, and may be freed afterwards.

        The array that you use the blocks on must be C-contiguous and of that dtype. For a subarray
        or darray type, it must also have the type's full shape. For an array in Fortran order and a
        type with ``ORDER_F``, pass the array's transpose.
        """
        counts, displs, dtype, shape = read_datatype(datatype)
        blocks = cls(counts, displs)
        blocks._dtype, blocks._shape = dtype, shape
        return blocks

    @property
    def counts(self) -> NDArray[np.intp]:
        """The length of each block."""
        return self._edges[1::2] - self._edges[::2]

    @property
    def displs(self) -> NDArray[np.intp]:
        """The start of each block."""
        return self._edges[::2].copy()

    def _check_datatype_fits(self, array: NDArray[Any]) -> None:
        if array.dtype.name != self._dtype:
            raise TypeError(f"the datatype holds {self._dtype}, but the array {array.dtype.name}")
        if isinstance(array, np.ndarray) and not array.flags.c_contiguous:
            raise ValueError(
                "a datatype describes memory, so it fits only a C-contiguous array; for one in "
                "Fortran order, pass its transpose"
            )
        if self._shape is not None and not _same_rows(self._shape, array.shape):
            raise ValueError(
                f"the datatype describes an array of shape {self._shape} in C order, but this one "
                f"has shape {array.shape}"
            )

    def _placed_in(self, array: Array) -> Placement:
        if self._dtype is not None:
            self._check_datatype_fits(array)
        if len(self._edges) and self._edges[-1] > array.size:
            start, end = self._edges[-2:]
            raise ValueError(f"block [{start}, {end}) is out of range for {array.size} elements")
        steps = tuple(math.prod(array.shape[axis + 1 :]) for axis in range(array.ndim))
        return Placement(self._edges, 0, steps)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.counts, self.displs), (self._dtype, self._shape)

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        self._dtype, self._shape = state

    def __repr__(self) -> str:
        counts, displs = (np.array2string(x, separator=", ") for x in (self.counts, self.displs))
        return f"Blocks({counts}, {displs})"


def partition(n: int, parts: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Split ``n`` items as evenly as can be, larger pieces first, ready for ``Scatterv``.

    >>> efp.partition(10, 3)
    (array([4, 3, 3]), array([0, 4, 7]))
    """
    n, parts = integer(n, "n"), integer(parts, "parts")
    if n < 0 or parts < 1:
        raise ValueError(f"cannot split {n} items into {parts} parts")
    counts = np.full(parts, n // parts, np.intp)
    counts[: n % parts] += 1
    return counts, np.cumsum(counts) - counts
