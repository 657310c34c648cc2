"""Arithmetic on shapes, for as many axes as NumPy's arrays may have."""

import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import SupportsIndex, TypeAlias

Shape: TypeAlias = tuple[int, ...]

_MOST_AXES = 64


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


def reduced_shape(shape: Shape, axes: Shape, keepdims: bool) -> Shape:
    return tuple([1 if i in axes else n for i, n in enumerate(shape) if keepdims or i not in axes])


def slabs(shape: Shape, axes: Shape, outputs: int) -> Iterator[tuple[slice, ...]]:
    """Indices that cut an array's reduction into runs of at most ``outputs``, in C order."""
    cuts = []
    for i, length in reversed(list(enumerate(shape))):
        if i in axes or length == 0:
            cuts.append([slice(None)])
        else:
            cuts.append([slice(start, start + outputs) for start in range(0, length, outputs)])
            outputs = max(outputs // length, 1)
    return itertools.product(*reversed(cuts))
