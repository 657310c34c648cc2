"""From data as users hold it to a plain array and a mask, with nothing lost on the way."""

import contextlib
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from .. import _core
from .._optional import is_indexed, is_instance, is_labelled, is_lazy
from .._typing import Array
from .columns import Table, unpack
from .mode import in_default_mode
from .names import UNNAMED, column_names, in_order, items_of
from .refusals import (
    LOSES_MEANING,
    NO_LAZY_FORM,
    check_convertible,
    check_no_unit,
    refusal,
    remedy_for_object,
)

PYTHON_NUMBERS = (bool, int, float, complex)
_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
_SCALARS = frozenset([*PYTHON_NUMBERS, *np.sctypeDict.values()])


class Operand(NamedTuple):
    """An array, or a Dask array that acts as one, and its mask."""

    data: Array
    mask: Array | Literal[False] | None = None  # False for a masked array that hides nothing

    def rearranged(self, change: Callable[[Array], Array]) -> "Operand":
        data, mask = self
        return Operand(change(data), mask if mask is None or mask is False else change(mask))

    def cut(self, index: tuple[slice, ...]) -> "Operand":
        """The part that broadcasts to this part of the data."""
        own = zip(self.data.shape, index[len(index) - self.data.ndim :], strict=True)
        part = tuple(slice(None) if length == 1 else entry for length, entry in own)
        return self.rearranged(lambda array: array[part][...] if part else array)


def rounded_by_float64(integers: Array) -> int | None:
    """The first of them that no float64 equals, if there is one."""
    large: list[int] = np.asarray(integers)[np.abs(integers, dtype=float) >= 2**53].tolist()
    return next((x for x in large if float(x) != x), None)


def _check_integers_survived(items: Sequence[Any], array: Array) -> None:
    """NumPy makes floats of a mixture, and of integers that no one integer dtype holds."""
    if array.dtype not in (np.float64, np.complex128):
        return
    large = np.abs(array.real) >= 2**53
    if not large.any():
        return
    for i in np.flatnonzero(large.any(tuple(range(1, large.ndim)))).tolist():
        if isinstance(items[i], float) or np.asarray(items[i]).dtype.kind not in "iu":
            continue
        if whole := rounded_by_float64(np.asarray(items[i])):
            raise TypeError(
                f"{array.dtype} is the only dtype for this mixture, and it cannot hold the "
                f"integer {whole}; reduce the integers and the floats separately, or add each "
                "to an Accumulator"
            )


def _is_missing(item: Any) -> bool:
    return is_instance(item, "numpy.ma.core", "MaskedConstant") or is_instance(
        item, "pandas.api.typing", "NAType"
    )


def _holds_objects(value: Any) -> bool:
    """Whether NumPy would take ``value`` item by item, as it does a list."""
    if isinstance(value, str | range | Mapping) or any(hasattr(value, name) for name in _PROTOCOLS):
        return False
    with contextlib.suppress(TypeError), memoryview(value):
        return False
    return hasattr(value, "__len__") and hasattr(value, "__getitem__")


@in_default_mode
def _check_same_index(items: Sequence[Any]) -> None:
    if not all(item.index.equals(items[0].index) for item in items[1:]):
        raise ValueError("the items differ in their labels; join them with pandas.concat")


def _check_same_labels(items: Sequence[Any]) -> None:
    """Items are stacked by position, but for the columns of tables. So are those of inner lists."""
    if labelled := [item for item in items if is_labelled(item)]:
        from .labels import check_stackable

        check_stackable(labelled)
    if indexed := [item for item in items if is_indexed(item)]:
        _check_same_index(indexed)
    lists = (x for x in items if not isinstance(x, UNNAMED) and isinstance(x, Sequence))
    if inner := [item for x in lists for item in items_of(x)]:
        _check_same_labels(inner)


def _with_same_columns(items: Sequence[object]) -> Sequence[object]:
    names = column_names(items)
    return [in_order(item, names) for item in items] if names else items


@in_default_mode
def _in_common_dtype(items: Sequence[Any]) -> Array:
    array = np.asarray(items)
    _check_integers_survived(items, array)
    return array


@in_default_mode
def concatenated(arrays: list[Array], axis: int) -> Array:
    """Pieces of one array, though ranks and Dask's chunks may each hold it in another dtype."""
    whole: Array = np.concatenate(arrays, axis)
    for array in arrays:
        may_round = array.dtype.kind in "iu" and array.itemsize == 8 and whole.dtype.kind in "fc"
        if may_round and rounded_by_float64(array):
            raise TypeError(
                f"the data is in pieces of different dtypes, and {whole.dtype} cannot hold the "
                f"values of {array.dtype}; give all pieces one dtype"
            )
    return whole


def _stack(parts: list[Operand]) -> Operand:
    array = _in_common_dtype([part.data[()] for part in parts])
    if all(part.mask is None for part in parts):
        return Operand(array)
    masks = [np.broadcast_to(False if mask is None else mask, data.shape) for data, mask in parts]
    return Operand(array, np.stack(masks))


def _from_items(items: Sequence[Any]) -> Operand:
    """A sequence, whose items may be masked arrays or have units themselves."""
    kinds = set(map(type, items))
    if kinds <= _SCALARS:
        return Operand(np.asarray(items) if kinds == {float} else _in_common_dtype(items))
    _check_same_labels(items)
    items = _with_same_columns(items)
    # A missing item is a bool, which has no say in the dtype.
    return _stack(
        [Operand(np.array(False), np.array(True)) if _is_missing(x) else operand(x) for x in items]
    )


def _from_table(table: Table) -> Operand:
    if not table.columns:
        return Operand(np.empty((table.rows, 0)))
    try:
        parts = [operand(column) for column in _with_same_columns(table.columns)]
        for i, (data, _) in enumerate(parts):
            if data.dtype.kind not in "biufc" or data.shape != parts[0].data.shape:
                raise TypeError(
                    f"column {i} has dtype {data.dtype} and shape {data.shape}; select columns of "
                    "numbers that have one shape"
                )
        return _stack(parts).rearranged(lambda array: array.swapaxes(0, 1))
    except TypeError as error:
        raise refusal(table.source, str(error).removeprefix("efp cannot take ")) from None


def operand(value: Any, lazy: bool = False) -> Operand:
    """``lazy`` lets a Dask array through."""
    kind = type(value)
    if kind is np.ndarray:
        return Operand(value)
    if kind in _SCALARS:
        return Operand(np.asarray(value))
    if is_instance(value, "numpy.ma", "MaskedArray"):
        check_no_unit(value)
        mask = value.mask
        return Operand(
            operand(value.data).data, False if mask is np.ma.nomask else np.asarray(mask)
        )
    if isinstance(value, Table):
        return _from_table(value)
    if isinstance(value, list | tuple):
        return _from_items(value)
    if is_labelled(value):
        return operand(value.data, lazy)
    if is_lazy(value):
        if not lazy:
            raise refusal(value, NO_LAZY_FORM)
        operand(value._meta)  # which refuses chunks that are sparse or have units
        return Operand(value)
    unpacked = unpack(value)
    if unpacked is not None:
        return operand(unpacked)
    check_convertible(value)
    plain = np.ndarray.__array_function__
    is_array = isinstance(value, np.ndarray)
    if getattr(type(value), "__array_function__", plain) is not plain or (
        is_array and hasattr(value, "mask")
    ):
        raise refusal(value, LOSES_MEANING)
    check_no_unit(value)
    if is_array:
        return Operand(value.view(np.ndarray))
    if _holds_objects(value):
        return _from_items(list(value))
    array = in_default_mode(np.asanyarray)(value)  # netCDF4 may scale it, and mask it
    if array.dtype == object and array.ndim == 0:
        raise refusal(
            value,
            f"it is not an array of numbers (its dtype would be object){remedy_for_object(value)}",
        )
    return operand(array)


def unmasked(value: object, name: str) -> Array:
    """The array that the option ``name`` holds, which must have no units and nothing masked."""
    try:
        data, mask = operand(value)
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    if mask is not None and np.any(mask):
        raise ValueError(f"{name} must not be masked or null")
    array: Array = data
    return array


def number(value: Any, name: str) -> Any:
    """As ``unmasked``, for one number. Python's and NumPy's own keep their type."""
    if type(value) in PYTHON_NUMBERS or isinstance(value, np.floating | Fraction):
        return value
    array = unmasked(value, name)
    if array.ndim or array.dtype.kind not in "biufc":
        raise TypeError(f"{name} must be a number, not {value!r:.80}")
    return array[()]


def integer(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    if value is None:
        raise TypeError(f"{name} must be an integer, not None")
    try:
        return operator.index(value if isinstance(value, int) else number(value, name))
    except TypeError as error:
        if name == "axis" and isinstance(value, str):
            _core.reduced_axes(_core.TOTAL, value, 1)  # whose error names the accessor
        raise TypeError(f"{name} must be an integer ({error})") from None
