"""A large reduction is done a slab at a time, which bounds its totals or the time of each step."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from .._plan import Layout, NewAxis, result_shape
from .._typing import Array, Shape

Slab: TypeAlias = tuple[slice, ...]  # an index into the input


def cut_slabs(layout: Layout, shape: Shape, outputs: int) -> Iterator[Slab]:
    """Slabs of at most ``outputs``, or else of one element of the kept axes, in C order."""
    room = outputs // math.prod(max(x.length, 1) for x in layout if isinstance(x, NewAxis))
    cuts = []
    for axis, length in reversed(list(enumerate(shape))):
        if axis in layout and length:
            step = max(room, 1)
            cuts.append([slice(start, start + step) for start in range(0, length, step)])
            room //= length
        else:
            cuts.append([slice(None)])
    return itertools.product(*reversed(cuts))


def cut_in_memory_order(data: Array, size: int) -> Iterator[Slab]:
    """Slabs of at most ``size`` elements, cut along any axes of an array that is not empty."""
    room, cuts = size, {}
    for axis in sorted(range(data.ndim), key=lambda axis: (abs(data.strides[axis]), -axis)):
        step = room or 1
        cuts[axis] = range(0, data.shape[axis], step)
        room //= data.shape[axis]
    for number in range(math.prod(map(len, cuts.values()))):
        piece = [slice(None)] * data.ndim
        for axis, starts in cuts.items():
            number, i = divmod(number, len(starts))
            piece[axis] = slice(starts[i], starts[i] + starts.step)
        yield tuple(piece)


def _like(part: Any, shape: Shape) -> Any:
    """A result that is not an array has a class that makes a blank one of a shape."""
    is_array = isinstance(part, np.ndarray | np.generic)
    return np.empty(shape, part.dtype) if is_array else type(part)(shape)


def join_slabs(layout: Layout, shape: Shape, parts: Iterable[tuple[Slab, Any]]) -> object:
    """The whole result from each slab's, which is values or a pair of values and a mask."""
    wholes: list[Array] = []
    for slab, part in parts:
        arrays = part if type(part) is tuple else (part,)
        wholes = wholes or [_like(x, result_shape(layout, shape)) for x in arrays]
        index = tuple(slice(None) if isinstance(axis, NewAxis) else slab[axis] for axis in layout)
        for whole, array in zip(wholes, arrays, strict=True):
            whole[index] = array
    return tuple(wholes) if len(wholes) > 1 else wholes[0]
