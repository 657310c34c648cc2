"""A large reduction is done a slab at a time, which bounds its totals or the time of each step."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from .._plan import Layout, NewAxis, result_shape
from .._typing import Array, Shape

Slab: TypeAlias = tuple[slice, ...]  # an index into the input


def cut_slabs(
    layout: Layout, shape: Shape, outputs: int, sides: Sequence[Shape] = ()
) -> Iterator[Slab]:
    """Slabs of at most ``outputs``, or else of one element of the kept axes, in C order.

    With the axes of the rows and of the columns of a product as ``sides``, they are nearly square.
    """
    room = outputs // math.prod(max(x.length, 1) for x in layout if isinstance(x, NewAxis))
    steps: dict[int, int] = {}

    def fill(axes: Iterable[int], room: int) -> int:
        """Returns how much of the room is taken."""
        taken = 1
        for axis in sorted(set(axes) - steps.keys(), reverse=True):
            if axis in layout and shape[axis]:
                steps[axis] = max(min(room // taken, shape[axis]), 1)
                taken *= steps[axis]
        return taken

    if len(sides) == 2:
        rows = min(math.prod(shape[i] for i in sides[0]), math.isqrt(room))
        room //= fill(sides[1], room // max(rows, 1))
        room //= fill(sides[0], room)
    fill(range(len(shape)), room)
    cuts = [
        [slice(start, start + steps[i]) for start in range(0, length, steps[i])]
        if i in steps
        else [slice(None)]
        for i, length in enumerate(shape)
    ]
    return itertools.product(*cuts)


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
