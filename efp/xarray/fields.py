"""From labelled variables to arrays with the same axes."""

import datetime
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, NoReturn, TypeAlias, cast

import numpy as np
import pandas as pd
import xarray as xr

from .._operands.columns import is_pandas_array
from .._operands.convert import operand
from .._operands.labels import at_labels_of, expand_to_dims
from .._operands.mode import in_default_mode
from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks
from .._typing import Array
from .rules import Arrays, Method, map_chunks
from .sparse_weights import SparseWeights

Dims: TypeAlias = tuple[Hashable, ...]
# Their index has these at once, where xarray takes longer than a small reduction does.
_DATE_FIELDS = ("year", "month", "day", "hour", "dayofyear")


def holds_numbers(data: Any) -> bool:
    """Whether it is an array of objects that are numbers, as xarray makes of bools with gaps."""
    is_objects = type(data) is np.ndarray and data.dtype == object and data.size > 0
    return is_objects and all(isinstance(x, int | float | np.bool_) for x in data.flat)


def coordinate(data: xr.DataArray | xr.Dataset, name: Hashable, ranks: AnyRanks) -> xr.DataArray:
    """A variable, or a part of one such as ``time.month``."""
    if name in data.dims and name not in data.coords and ranks is not ALONE:
        raise ValueError(
            f"{name!r} has no coordinate, so each rank would count its own positions from zero; "
            "give it one, to use comm="
        )
    whole = data.coords.get(str(name).partition(".")[0]) if name not in data.coords else None
    if whole is not None and whole.dtype == object and not whole.size:  # no calendar to ask
        return xr.DataArray(whole.data, dims=whole.dims, name=str(name).partition(".")[2])
    field = str(name).partition(".")[2]
    if whole is not None and field in _DATE_FIELDS and name not in getattr(data, "data_vars", ()):
        index = whole.to_index() if isinstance(whole.variable, xr.IndexVariable) else None
        if isinstance(index, pd.DatetimeIndex) and index.tz is None and not index.hasnans:
            values = np.asarray(getattr(index, field), np.int64)
            return cast(xr.DataArray, whole._replace(variable_of(whole.dims, values), name=field))
    found: xr.DataArray = (data if isinstance(data, xr.Dataset) else data.coords)[name]
    return found


def variable_of(dims: Dims, values: Array) -> xr.Variable:
    """A plain array of numbers needs none of xarray's conversions."""
    is_plain = type(values) is np.ndarray and values.dtype.kind in "iufc"
    return xr.Variable(dims, values, fastpath=is_plain)


def values_of(data: Any) -> tuple[Array, Array | None]:
    """Nulls and masked elements become NaN. Nullable integers come with where they are present."""
    if is_pandas_array(data):
        data, nulls = operand(data)
        present = ~nulls if isinstance(nulls, np.ndarray) else np.ones(data.shape, bool)
        return (
            (np.where(present, data, np.nan), None) if data.dtype.kind in "fc" else (data, present)
        )
    if holds_numbers(data):
        return operand(data.tolist()).data, None
    # xarray fills in masked arrays, but not masked chunks that Dask does not know of.
    if is_lazy(data) and data.dtype.kind in "fc":
        return data.map_blocks(_filled, meta=data._meta), None
    return data, None


def _filled(chunk: Any) -> Any:
    return np.ma.filled(chunk, np.nan) if np.ma.isMaskedArray(chunk) else chunk


def with_nan_for_masks(sums: Array) -> Array:
    """xarray would do this itself, but for lazy float16 it warns of the masks' fill value."""
    return map_chunks(_filled, sums) if is_lazy(sums) and sums.dtype.kind == "f" else sums


def _without_nan(weights: Array) -> Array:
    if np.ma.is_masked(weights) or (weights.dtype.kind in "fc" and np.isnan(weights).any()):
        raise ValueError("weights cannot contain missing values; use weights.fillna(0)")
    return weights


def refuse_unlabelled(x: object, role: str) -> NoReturn:
    advice = (
        "select one of its variables"
        if isinstance(x, xr.Dataset)
        else "name its dimensions with xr.DataArray(values, dims=...)"
    )
    raise ValueError(f"{role} must be a DataArray, to match it by name, not {type(x)}; {advice}")


def matched(data: Iterable[xr.DataArray | xr.Dataset], x: object, role: str) -> xr.DataArray:
    """``x`` at the labels of each of ``data``."""
    if not isinstance(x, xr.DataArray):
        refuse_unlabelled(x, role)
    for labelled in data:
        x = at_labels_of(labelled, x)
    assert isinstance(x, xr.DataArray)
    return x


@in_default_mode
def _in_seconds(durations: Array) -> Array:
    return durations / np.timedelta64(1, "s")


@in_default_mode
def _in_nanoseconds(durations: Array) -> Array:
    """As floats, which do not overflow, and hold a fraction of a second with no rounding."""
    unit, count = np.datetime_data(durations.dtype)
    tick = np.timedelta64(count, unit)  # type: ignore[call-overload]
    return cast(Array, durations / tick * (tick / np.timedelta64(1, "ns")))


def checked_weights(weights: xr.DataArray, method: Method) -> xr.DataArray:
    """Durations count in seconds, where their unit matters."""
    data = weights.data
    if data.dtype.kind == "O" and not is_lazy(data) and data.size:
        data = data.astype("m8[us]") if isinstance(data.flat[0], datetime.timedelta) else data
    if data.dtype.kind == "m":
        data = map_chunks(_in_seconds if method.grows_with_weights else _in_nanoseconds, data)
    values, mask = operand(data, lazy=True)
    if is_lazy(values):
        values = map_chunks(_without_nan, values)
    else:
        _without_nan(values if mask is None else np.ma.MaskedArray(values, mask))
    return weights if values is weights.data else weights.copy(deep=False, data=values)


def sparse_weights_for(data: Iterable[xr.DataArray | xr.Dataset], x: xr.DataArray) -> SparseWeights:
    """Checked, and at the labels of each of ``data``."""
    weights = SparseWeights(x)
    _without_nan(weights.values)
    for labelled in data:
        sizes = weights.frame.sizes
        if not weights.frame.coords and all(
            sizes.get(d, n) == n for d, n in labelled.sizes.items()
        ):
            continue  # with no labels, they are matched by position
        weights.select(matched([labelled], weights.places(list(labelled.dims)), "weights"))
    return weights


class Second(NamedTuple):
    """The second of two variables, at the labels of the first."""

    labelled: xr.DataArray
    values: Array
    present: Array | None

    @property
    def dims(self) -> Dims:
        return self.labelled.dims


class Field:
    """One variable and what goes with it, as arrays with an axis for each of ``dims``."""

    def __init__(
        self,
        variable: xr.Variable,
        partner: xr.Variable | None,
        weights: xr.Variable | None,
        reduced: Dims,
        reduced_go_last: bool = False,
        second: Second | None = None,
    ) -> None:
        self.variable, self.partner, self.second = variable, partner, second
        self.rows: dict[Hashable, int] | None = None  # the dimensions that sparse weights keep
        self.sizes = {
            dim: size
            for x in (variable, second and second.labelled, partner, weights)
            if x is not None
            for dim, size in x.sizes.items()
        }
        self.dims: Dims = tuple(self.sizes)
        if reduced_go_last:
            self.dims = tuple(sorted(self.dims, key=reduced.__contains__))
        self.kept: Dims = tuple(dim for dim in self.dims if dim not in reduced)
        values, present = values_of(variable.data)
        self.arrays = Arrays(
            self.spread(values, variable.dims),
            tuple(i for i, dim in enumerate(self.dims) if dim in reduced),
            None if present is None else self.spread(present, variable.dims),
            None if weights is None else self.spread(weights.data, weights.dims),
        )
        if second:
            present = self.arrays.present
            if second.present is not None:
                own = self.spread(second.present, second.dims)
                present = own if present is None else present & own
            covariate = self.spread(second.values, second.dims)
            self.arrays = self.arrays._replace(present=present, covariate=covariate)

    def weigh_by(self, weights: SparseWeights, reduced: Dims) -> None:
        """The field's own reduced dimensions must include those that it shares with the weights."""
        self.rows = {dim: n for dim, n in weights.frame.sizes.items() if dim not in reduced}
        columns = {self.dims[i]: self.sizes[self.dims[i]] for i in self.arrays.axes}
        self.arrays = self.arrays._replace(weights=weights.matrix(self.rows, columns))
        self.sizes |= weights.frame.sizes

    def unfolded(self, result: Array, sizes: dict[Hashable, int], last: Dims) -> xr.Variable:
        """With dimensions of these sizes in place of the one axis of groups or of rows."""
        place = self.arrays.axes[0] if self.arrays.axes else 0
        if len(sizes) != 1:
            shape = (*result.shape[:place], *sizes.values(), *result.shape[place + 1 :])
            # Dask cannot reshape an empty array.
            result = result.reshape(shape) if result.size else np.empty(shape, result.dtype)
        return variable_of((*self.kept[:place], *sizes, *self.kept[place:], *last), result)

    def spread(self, array: Array, own: Dims) -> Array:
        spread: Array = expand_to_dims(array, own, self.dims)
        return spread

    def repeated(self, dims: Iterable[Hashable]) -> Arrays:
        """The arrays, with the values as long as the others along ``dims``."""
        values, dims = self.arrays.values, set(dims) - set(self.variable.dims)
        if not dims:
            return self.arrays
        shape = [
            self.sizes[d] if d in dims else n for d, n in zip(self.dims, values.shape, strict=True)
        ]
        return self.arrays._replace(values=np.broadcast_to(values, shape))
