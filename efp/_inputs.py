"""From data as users hold it to plain arrays and masks, with nothing lost on the way."""

import contextlib
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._blocks import Blocks

Array: TypeAlias = NDArray[Any]
Axis: TypeAlias = int | tuple[int, ...] | None
Selection: TypeAlias = tuple[tuple[tuple[Array, bool], ...], NDArray[np.intp] | None] | None

PYTHON_NUMBERS = (bool, int, float, complex)
_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
_SCALARS = frozenset([*PYTHON_NUMBERS, *np.sctypeDict.values()])


class Operand(NamedTuple):
    """An array, NumPy's or Dask's, and its mask. A masked array that hides nothing has False."""

    data: Any
    mask: Any = None

    def rearranged(self, change: Callable[[Any], Any]) -> "Operand":
        has_mask = self.mask is not None and self.mask is not False
        return Operand(change(self.data), change(self.mask) if has_mask else self.mask)


def is_instance(value: object, module: str, *names: str) -> bool:
    """``isinstance`` for a class of a module that efp does not import."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, n, ())) for n in names)


def is_lazy(value: object) -> bool:
    return is_instance(value, "dask.array", "Array")


def is_labelled(value: object) -> bool:
    return type(value) is not np.ndarray and is_instance(value, "xarray", "DataArray", "Variable")


def same_shape(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Lengths that Dask does not know are NaN, and are taken to agree until they are computed."""
    pairs = zip(first, second, strict=True)
    return len(first) == len(second) and all(m == n or (m != m and n != n) for m, n in pairs)


def _refuse(value: object, reason: str) -> TypeError:
    kind = type(value)
    return TypeError(f"efp cannot take a {kind.__module__}.{kind.__qualname__}: {reason}")


def _check_integers_survived(source: Any, array: Array) -> None:
    """NumPy makes floats of a mixture, and of integers that no one integer dtype holds."""
    if array.dtype not in (np.float64, np.complex128):
        return
    large = np.abs(array.real) >= 2**53
    for item in np.asarray(source, dtype=object)[large] if large.any() else ():
        if isinstance(item, int | np.integer) and int(float(item)) != int(item):
            raise TypeError(
                f"{array.dtype} is the only dtype for this mixture, and it cannot hold the integer "
                f"{item}; add the integers and the floats to an Accumulator separately"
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


def _from_items(items: Any, axis: int = 0) -> Operand:
    """A sequence, whose items may be masked arrays or have units themselves."""
    mask = None
    if not _SCALARS.issuperset(map(type, items)):
        if len({item.dims for item in items if is_labelled(item)}) > 1:
            raise ValueError(
                "the labelled items differ in dimensions; join them with xarray.concat"
            )
        # A missing item is a bool, which has no say in the dtype.
        parts = [Operand(np.array(False), True) if _is_missing(x) else operand(x) for x in items]
        items = [part.data[()] for part in parts]
        if any(part.mask is not None for part in parts):
            masks = [
                np.broadcast_to(p.mask if p.mask is not None else False, p.data.shape)
                for p in parts
            ]
            mask = np.stack(masks, axis)
    array = np.asarray(items)
    _check_integers_survived(items, array)
    return Operand(np.moveaxis(array, 0, axis) if axis else array, mask)


def _from_pandas(value: Any) -> Operand:
    if value.ndim == 2:
        dtypes = set(value.dtypes)
        if len(dtypes) > 1 or not all(isinstance(dtype, np.dtype) for dtype in dtypes):
            return _from_items([column for _, column in value.items()], axis=1)
    elif hasattr(value.dtype, "numpy_dtype") and value.dtype.kind in "biuf":  # may hold pandas.NA
        missing = np.asarray(value.isna())
        dtype = value.dtype.numpy_dtype
        data = value.to_numpy(dtype=dtype, na_value=dtype.type(0))
        return Operand(data, missing if missing.any() else None)
    return Operand(np.asarray(value))


def operand(value: Any, lazy: bool = False) -> Operand:
    """``lazy`` lets a Dask array through."""
    kind = type(value)
    if kind is np.ndarray:
        return Operand(value)
    if kind in _SCALARS:
        return Operand(np.asarray(value))
    if is_instance(value, "numpy.ma", "MaskedArray"):
        mask = value.mask
        return Operand(
            operand(value.data).data, False if mask is np.ma.nomask else np.asarray(mask)
        )
    if isinstance(value, list | tuple):
        return _from_items(value)
    if is_labelled(value):
        return operand(value.data, lazy)
    if is_lazy(value):
        if lazy:
            return Operand(value)
        raise _refuse(
            value,
            "there is no lazy form with comm=, of cumsum, moving sums or unrounded totals, or for "
            "this argument; compute the Dask array first",
        )
    if is_instance(value, "pandas", "Series", "Index", "DataFrame") or is_instance(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(value)
    plain = np.ndarray.__array_function__
    is_array = isinstance(value, np.ndarray)
    if getattr(kind, "__array_function__", plain) is not plain or (
        is_array and any(hasattr(value, name) for name in ("unit", "units", "mask"))
    ):
        raise _refuse(value, "its units or other meaning would be lost; pass its plain values")
    if is_array:
        return Operand(value.view(np.ndarray))
    if _holds_objects(value):
        return _from_items(list(value))
    array = np.asanyarray(value)  # a netCDF4 variable gives a masked array
    if array.dtype == object and array.ndim == 0:
        raise _refuse(value, "it is not an array of numbers (its dtype would be object)")
    return operand(array)


class Inputs(NamedTuple):
    """What one call reads."""

    values: Operand
    weights: Operand | None
    where: Operand | Blocks | None
    dtypes: tuple[np.dtype[Any], ...]  # those that take part in promotion
    values_broadcast: bool = False  # against lazy weights of as many axes, chunk by chunk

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


def _condition(where: Any, lazy: bool) -> Operand | Blocks | None:
    if where is True:
        return None
    if isinstance(where, Blocks):
        return where
    condition = operand(where, lazy)
    dtype = condition.data.dtype
    if dtype.kind == "b":
        return condition
    if isinstance(where, list | tuple | int) and (dtype.kind in "iu" or not condition.data.size):
        return Operand(condition.data.astype(bool), condition.mask)
    raise TypeError(f"where= must be boolean or Blocks, not of dtype {dtype}")


def read(a: Any, weights: Any = None, where: Any = True, lazy: bool = False) -> Inputs:
    values = operand(a, lazy)
    if (weights is not None and is_labelled(weights)) or (where is not True and is_labelled(where)):
        from ._labels import laid_like

        weights, where = (laid_like(a, x) if is_labelled(x) else x for x in (weights, where))
    if weights is None:
        return Inputs(values, None, _condition(where, lazy), (values.data.dtype,))
    factors = operand(weights, lazy)
    dtype = factors.data.dtype
    if type(weights) in PYTHON_NUMBERS and values.data.dtype.kind in "biufc":
        dtype = np.result_type(values.data.dtype, weights)  # as NumPy promotes a Python number
    return Inputs(values, factors, _condition(where, lazy), (values.data.dtype, dtype))
