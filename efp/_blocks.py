"""Index ranges of a flattened array, in the counts and displacements that MPI uses."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def integers(values: ArrayLike, name: str) -> NDArray[np.intp]:
    array = np.atleast_1d(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, not of shape {array.shape}")
    if np.ma.is_masked(array):
        raise ValueError(f"{name} must not have masked entries")
    if array.size and not 0 <= array.min() <= array.max() < 2**62:
        raise ValueError(f"{name} out of range: each must be from 0 to 2**62")
    return np.array(array, dtype=np.intp)


class Blocks:
    """Index ranges of an array flattened in C order, for use as ``where=``.

    Block ``i`` holds ``counts[i]`` elements from ``displs[i]`` on. Without ``displs`` the blocks
    follow each other from 0. They are sorted, touching blocks merge and empty ones drop out.
    An overlap is a ``ValueError``, and so is a block past the end of the array it is used on.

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

    @property
    def counts(self) -> NDArray[np.intp]:
        """The length of each block."""
        return self._edges[1::2] - self._edges[::2]

    @property
    def displs(self) -> NDArray[np.intp]:
        """The start of each block."""
        return self._edges[::2].copy()

    def _edges_for(self, array: NDArray[Any]) -> NDArray[np.intp]:
        if len(self._edges) and self._edges[-1] > array.size:
            start, end = self._edges[-2:]
            raise ValueError(f"block [{start}, {end}) is out of range for {array.size} elements")
        return self._edges

    def __repr__(self) -> str:
        counts, displs = (np.array2string(x, separator=", ") for x in (self.counts, self.displs))
        return f"Blocks({counts}, {displs})"


def partition(n: int, parts: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Split ``n`` items as evenly as can be, larger pieces first, ready for ``Scatterv``.

    >>> efp.partition(10, 3)
    (array([4, 3, 3]), array([0, 4, 7]))
    """
    n, parts = operator.index(n), operator.index(parts)
    if n < 0 or parts < 1:
        raise ValueError(f"cannot split {n} items into {parts} parts")
    counts = np.full(parts, n // parts, np.intp)
    counts[: n % parts] += 1
    return counts, np.cumsum(counts) - counts
