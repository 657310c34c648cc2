"""Arithmetic on shapes, for as many axes as NumPy's arrays may have."""

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex

from ._typing import Array, Shape

_MOST_AXES = 64

UNKNOWN = "; for unknown chunk sizes, call compute_chunk_sizes() first"


def as_shape(lengths: SupportsIndex | Iterable[SupportsIndex]) -> Shape:
    is_one = not isinstance(lengths, Iterable) or getattr(lengths, "ndim", 1) == 0
    shape = tuple(map(operator.index, [lengths] if is_one else lengths))  # type: ignore[arg-type]
    if min(shape, default=0) < 0:
        raise ValueError(f"negative dimensions are not allowed, as in {shape}")
    if len(shape) > _MOST_AXES:
        raise ValueError(f"an array has at most {_MOST_AXES} axes, not {len(shape)}")
    return shape


def broadcast_shapes(*shapes: Shape) -> Shape:
    """NumPy's own stops at 32 axes."""
    common = []
    for lengths in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        longer = set(lengths) - {1}
        if len(longer) > 1:
            raise ValueError(
                f"shapes {' and '.join(map(str, shapes))} cannot be broadcast together"
            )
        common.append(longer.pop() if longer else 1)
    return tuple(reversed(common))


def diagonal_view(array: Array, term: Shape) -> Array:
    """Axes with the same number in ``term`` become one, in the place of the first."""
    axes = list(term)
    for axis in dict.fromkeys(term):
        while axes.count(axis) > 1:
            first = axes.index(axis)
            second = axes.index(axis, first + 1)
            array = array.diagonal(0, first, second)
            axes = [*axes[:first], *axes[first + 1 : second], *axes[second + 1 :], axis]
    return array.transpose([axes.index(axis) for axis in dict.fromkeys(term)])


def reduced_shape(shape: Shape, axes: Shape, keepdims: bool) -> Shape:
    return tuple([1 if i in axes else n for i, n in enumerate(shape) if keepdims or i not in axes])


def index_along(axis: int, ndim: int) -> str:
    """For a message: the index that lays a 1-D array along that axis."""
    return ", ".join(":" if i == axis else "None" for i in range(ndim))


def same_shape(first: Sequence[float], second: Sequence[float]) -> bool:
    """Lengths that Dask does not know are NaN, and are taken to agree until they are computed."""
    pairs = zip(first, second, strict=True)
    return len(first) == len(second) and all(m == n or (m != m and n != n) for m, n in pairs)
