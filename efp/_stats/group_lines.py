"""Where the elements of each group lie along an axis, and how to make lines of them for a scan.

Groups that are evenly spaced are lines already. Others are copied side by side. Those of about one
size then make a rectangle, padded with zeros, so that there are few scans.
"""

import itertools
from typing import NamedTuple

import numpy as np

from .. import _core
from .._typing import Array

_SIZES_IN_OCTAVE = 4  # so that padding adds less than a fifth
_LONGEST_PERIOD = 1 << 12


class Rectangle(NamedTuple):
    """Element ``i`` of row ``r`` is at ``first + r * pitch + i * step``. Each row is a group."""

    groups: Array
    length: int
    first: int
    pitch: int
    step: int = 1

    def view(self, array: Array, axis: int) -> Array:
        """With an axis of groups before the steps. What is the same at each step stays so."""
        before, after, stride = array.shape[:axis], array.shape[axis + 1 :], array.strides[axis]
        if array.shape[axis] == 1:
            return array.reshape(*before, 1, 1, *after)
        rows = len(self.groups)
        if self.step == 1 and self.pitch == self.length:
            own = array[(*[slice(None)] * axis, slice(self.first, self.first + rows * self.length))]
            return own.reshape(*before, rows, self.length, *after)
        return np.lib.stride_tricks.as_strided(
            array[(*[slice(None)] * axis, slice(self.first, None))],
            (*before, rows, self.length, *after),
            (
                *array.strides[:axis],
                self.pitch * stride,
                self.step * stride,
                *array.strides[axis + 1 :],
            ),
        )


def _are_distinct(ids: Array) -> bool:
    return bool((ids[1:] > ids[:-1]).all()) or len(np.unique(ids)) == len(ids)


def _as_runs(ids: Array, most: int) -> list[Rectangle] | None:
    """Neighbouring runs of one length make a rectangle."""
    head = ids[:_LONGEST_PERIOD]
    if not _are_distinct(head[np.append(head[1:] != head[:-1], True)]):
        return None
    edges = np.flatnonzero(np.concatenate([[True], ids[1:] != ids[:-1], [True]]))
    sizes = np.diff(edges)
    cuts = np.flatnonzero(sizes[1:] != sizes[:-1]) + 1
    if len(cuts) >= most or not _are_distinct(groups := ids[edges[:-1]]):
        return None
    return [
        Rectangle(groups[i:j], int(sizes[i]), int(edges[i]), int(sizes[i]))
        for i, j in zip([0, *cuts], [*cuts, len(sizes)], strict=True)
    ]


def _in_turns(ids: Array) -> list[Rectangle] | None:
    period = int((ids[1:_LONGEST_PERIOD] == ids[0]).argmax()) + 1
    repeats = all(
        (ids[period:end] == ids[: end - period]).all()
        for end in (min(2 * period + 8, len(ids)), len(ids))
    )
    if not (repeats and _are_distinct(ids[:period])):
        return None
    length, longer = divmod(len(ids), period)
    both = [
        Rectangle(ids[:longer], length + 1, 0, 1, period),
        Rectangle(ids[longer:period], length, longer, 1, period),
    ]
    return [x for x in both if len(x.groups)]


def evenly_spaced(ids: Array, most: int) -> list[Rectangle] | None:
    """About ``most`` rectangles or fewer, if the ids come in runs or take turns. None is -1."""
    return (_in_turns(ids) if len(ids) > 1 else None) or _as_runs(ids, most)


def side_by_side(ids: Array, count: int) -> tuple[list[Rectangle], Array]:
    """Rectangles that follow each other in a copy, and each element's place there, or -1."""
    sizes, places = np.zeros(count, np.int64), np.empty(len(ids), np.int64)
    _core.place_by_ids(ids, sizes)
    groups, rectangles, first = np.flatnonzero(sizes), [], 0
    # Counting from the largest keeps the months of a year, say, in one rectangle.
    kinds = (np.log2(sizes.max(initial=1) / sizes[groups]) * _SIZES_IN_OCTAVE).astype(np.uint8)
    cursors = np.zeros(count, np.int64)
    ends = np.unique(np.cumsum(np.bincount(kinds))).tolist()
    groups = groups[np.argsort(kinds, kind="stable")]
    for start, end in itertools.pairwise([0, *ends]):
        own = groups[start:end]
        length = int(sizes[own].max())
        rectangles.append(Rectangle(own, length, first, length))
        cursors[own] = np.arange(first, first := first + len(own) * length, length)
    _core.place_by_ids(ids, cursors, places)
    return rectangles, places


def end_of(rectangles: list[Rectangle]) -> int:
    """The length of their copy."""
    return sum(len(x.groups) * x.length for x in rectangles)
