"""What one call reads: the data, and the weights and the condition that are matched to it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._optional import is_indexed, is_instance, is_labelled, is_lazy
from .blocks import Blocks
from .convert import PYTHON_NUMBERS, Array, Operand, integer, number, operand, unmasked
from .indexes import describe_labels, indexed_like

__all__ = [
    "Array",
    "Axis",
    "Inputs",
    "Operand",
    "Selection",
    "integer",
    "is_instance",
    "is_lazy",
    "number",
    "operand",
    "read",
    "same_shape",
    "unmasked",
]

Axis: TypeAlias = int | tuple[int, ...] | None
Selection: TypeAlias = tuple[tuple[tuple[Array, bool], ...], NDArray[np.intp] | None] | None


def same_shape(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Lengths that Dask does not know are NaN, and are taken to agree until they are computed."""
    pairs = zip(first, second, strict=True)
    return len(first) == len(second) and all(m == n or (m != m and n != n) for m, n in pairs)


class Inputs(NamedTuple):
    """What one call reads."""

    values: Operand
    weights: Operand | None
    where: Operand | Blocks | None
    dtypes: tuple[np.dtype[Any], ...]  # those that take part in promotion
    values_broadcast: bool = False  # against lazy weights of as many axes, chunk by chunk
    source: object = None  # the data as it was given

    def kept_labels(self, axes: tuple[int, ...]) -> str:
        return describe_labels(self.source, axes)

    @property
    def operands(self) -> list[Operand]:
        return [x for x in self[:3] if isinstance(x, Operand)]

    @property
    def weight_data(self) -> Any:
        return None if self.weights is None else self.weights.data

    @property
    def is_complex(self) -> bool:
        return self.dtypes[0].kind == "c" or self.dtypes[-1].kind == "c"

    # These three are on the path of every small call, so they avoid loops.

    @property
    def is_masked(self) -> bool:
        values, weights, where = self[:3]
        return (
            values.mask is not None
            or (weights is not None and weights.mask is not None)
            or (type(where) is Operand and where.mask is not None)
        )

    @property
    def is_lazy(self) -> bool:
        values, weights, where = self[:3]
        return (
            type(values.data) is not np.ndarray
            or (weights is not None and type(weights.data) is not np.ndarray)
            or (type(where) is Operand and type(where.data) is not np.ndarray)
        )

    def selection(self) -> Selection:
        where = self.where
        if where is None and not self.is_masked:
            return None
        masks = [(x.mask, True) for x in self.operands if isinstance(x.mask, np.ndarray)]
        if isinstance(where, Blocks):
            return tuple(masks), where._edges_for(self.values.data)
        if where is not None:
            masks.append((where.data, False))
        return (tuple(masks), None) if masks else None


def _matched(a: Any, x: Any, lazy: bool, axis: object) -> Operand:
    """``x``, arranged by its labels, if it has any, so that it broadcasts to ``a``."""
    if type(x) is np.ndarray:
        return Operand(x)
    if is_labelled(x):
        from .labels import laid_like

        return laid_like(a, x, lazy)
    if is_indexed(x):
        if is_indexed(a):
            return indexed_like(a, x, axis)
        if is_labelled(a):
            raise TypeError(
                f"a pandas {type(x).__name__} cannot be matched to the labels of xarray's data; "
                "make a DataArray of it"
            )
    return operand(x, lazy)


def _condition(a: Any, where: Any, lazy: bool, axis: object) -> Operand | Blocks | None:
    if where is True:
        return None
    if isinstance(where, Blocks):
        return where
    condition = _matched(a, where, lazy, axis)
    dtype = condition.data.dtype
    if dtype.kind == "b":
        return condition
    if isinstance(where, list | tuple | int) and (dtype.kind in "iu" or not condition.data.size):
        return Operand(condition.data.astype(bool), condition.mask)
    raise TypeError(f"where= must be boolean or Blocks, not of dtype {dtype}")


def read(
    a: Any, weights: Any = None, where: Any = True, lazy: bool = False, axis: object = None
) -> Inputs:
    """``axis`` only decides whether a Series runs along the rows or the columns of a table."""
    values = operand(a, lazy)
    if weights is None:
        return Inputs(
            values, None, _condition(a, where, lazy, axis), (values.data.dtype,), False, a
        )
    factors = _matched(a, weights, lazy, axis)
    labelled = a
    if where is not True and is_indexed(weights) and not is_indexed(a):
        labelled = weights if weights.shape == values.data.shape and is_indexed(where) else a
    dtype = factors.data.dtype
    if type(weights) in PYTHON_NUMBERS and values.data.dtype.kind in "biufc":
        dtype = np.result_type(values.data.dtype, weights)  # as NumPy promotes a Python number
    condition = _condition(labelled, where, lazy, axis)
    return Inputs(values, factors, condition, (values.data.dtype, dtype), False, a)
