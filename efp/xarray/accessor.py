"""The ``.efp`` accessor, which translates labels and calls efp's array functions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import xarray as xr

from .._operands.columns import is_pandas_array
from .._operands.convert import Operand, integer, number, operand
from .._operands.labels import at_labels_of, expand_to_dims
from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks, ranks_of
from .._typing import Array, Comm
from .ranks import fingerprint, refuse_replicas
from .rules import Method, map_chunks

_Data = TypeVar("_Data", xr.DataArray, xr.Dataset)
_Dims: TypeAlias = Hashable | Iterable[Hashable] | None


def _values_of(variable: Any) -> Operand:
    """Nulls and masked elements become NaN. Integers that may have any get a mask instead."""
    data = variable.data
    if is_pandas_array(data):
        data, mask = operand(data)
        mask = np.zeros(data.shape, bool) if mask is None else mask
        is_inexact = data.dtype.kind in "fc"
        return Operand(np.where(mask, np.nan, data)) if is_inexact else Operand(data, mask)
    # xarray fills in masked arrays, but not masked chunks that Dask does not know of.
    if is_lazy(data) and data.dtype.kind in "fc":
        return Operand(data.map_blocks(_filled, meta=data._meta))
    return Operand(data)


def _filled(chunk: Any) -> Any:
    return np.ma.filled(chunk, np.nan) if np.ma.isMaskedArray(chunk) else chunk


def _without_nan(weights: Array) -> Array:
    if np.ma.is_masked(weights) or (weights.dtype.kind in "fc" and np.isnan(weights).any()):
        raise ValueError("weights cannot contain missing values; use weights.fillna(0)")
    return weights


def _checked_weights(data: Any, weights: xr.DataArray | None) -> xr.DataArray:
    if not isinstance(weights, xr.DataArray):
        raise ValueError(f"weights must be a DataArray, to match them by name, not {type(weights)}")
    matched: xr.DataArray = at_labels_of(data, weights)
    values, mask = operand(matched, lazy=True)
    if is_lazy(values):
        values = map_chunks(_without_nan, values)
    else:
        _without_nan(values if mask is None else np.ma.MaskedArray(values, mask))
    return matched.copy(deep=False, data=values)


def _without_dims(labels: xr.Dataset, dims: Iterable[Hashable]) -> xr.Dataset:
    """As in xarray's reductions, an index goes as soon as one of its coordinates does."""
    gone = {name for name, x in labels.variables.items() if not set(dims).isdisjoint(x.dims)}
    for _, coords in labels.xindexes.group_by_index():
        if not gone.isdisjoint(coords) and not gone.issuperset(coords):
            labels = labels.drop_indexes(list(coords))
    return labels.drop_vars(gone)


def _bounds(data: xr.Dataset) -> dict[Hashable, Hashable]:
    """The names of the CF bounds, each with that of its coordinate."""
    return {
        source[key]: name
        for name, variable in data.variables.items()
        for source in (variable.attrs, variable.encoding)
        for key in ("bounds", "climatology")
        if isinstance(source.get(key), str) and source[key] in data.variables
    }


def _named_dims(dim: Any, known: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    if dim is None or dim is ...:
        return known
    is_one = (
        isinstance(dim, str)
        or not isinstance(dim, Iterable)
        or (isinstance(dim, tuple) and dim in known)
    )
    dims = (dim,) if is_one else tuple(dim)
    if missing := [d for d in dims if d not in known]:
        raise ValueError(f"dimensions {missing} not found in the dimensions {known}")
    if len(set(dims)) < len(dims):
        raise ValueError(f"a dimension is repeated in {dims}")
    return dims


def _kept_attrs(attrs: Any, keep_attrs: bool | None) -> Any:
    """Asks xarray, whose default depends on its version and its options."""
    return xr.Variable((), 0, attrs).reduce(np.asarray, keep_attrs=keep_attrs).attrs


class _Field:
    """One variable and the weights, as arrays with the same axes."""

    def __init__(
        self, variable: Any, weights: xr.DataArray | None, reduced: tuple[Hashable, ...]
    ) -> None:
        self.variable = variable
        self.dims = variable.dims
        if weights is not None:
            self.dims = tuple(dict.fromkeys((*variable.dims, *weights.dims)))
        self.axes = tuple(i for i, dim in enumerate(self.dims) if dim in reduced)
        self.values, nulls = _values_of(variable).rearranged(
            lambda array: expand_to_dims(array, variable.dims, self.dims)
        )
        self.nulls = nulls if isinstance(nulls, np.ndarray) else None
        self.weights = (
            None if weights is None else expand_to_dims(weights.data, weights.dims, self.dims)
        )


class _Call:
    """One call of the accessor. Making it does all the checks that need no other rank."""

    def __init__(self, data: Any, method: Method, dim: _Dims, weights: xr.DataArray | None) -> None:
        min_count = None if method.min_count is None else integer(method.min_count, "min_count")
        self.method = method._replace(ddof=number(method.ddof, "ddof"), min_count=min_count)
        self.is_dataset = isinstance(data, xr.Dataset)
        labels = data.coords.to_dataset()
        known = tuple(data.dims)
        if weights is not None:
            weights = _checked_weights(data, weights)
            known = tuple(dict.fromkeys((*known, *weights.dims)))
            points = [d for d in weights.dims if d in labels.coords and d not in data.dims]
            labels = labels.drop_vars(points)  # which would mislabel the weights' own dimension
            taken = {*labels.coords, *(data.data_vars if self.is_dataset else ())}
            own = weights.coords.to_dataset().drop_vars(taken, errors="ignore")
            labels = labels.assign_coords(own.coords)
        self.reduced = _named_dims(dim, known)
        self.labels = labels
        self.kept_labels = _without_dims(labels, self.reduced)
        self.names = list(data.data_vars) if self.is_dataset else [None]
        self.fields: dict[Hashable, _Field] = {}
        self.unchanged: dict[Hashable, Any] = {}
        if self.is_dataset:
            self._sort_variables(data, weights)
        else:
            self.fields[None] = _Field(data.variable, weights, self.reduced)
        # Ranks may hold the same variables in different orders.
        self.fields = dict(sorted(self.fields.items(), key=lambda item: str(item[0])))

    def _sort_variables(self, data: xr.Dataset, weights: xr.DataArray | None) -> None:
        """Each is reduced, left as it is, or dropped."""
        bounds, reduced, method = _bounds(data), set(self.reduced), self.method
        for name in self.names:
            variable = data.variables[name]
            dtype = variable.dtype
            is_number = dtype.kind in "biufc"  # pandas' nullable dtypes included
            if name in bounds:
                if method.keeps_dims:
                    self.unchanged[name] = variable
                elif reduced.isdisjoint(data.variables[bounds[name]].dims):
                    # Joining files repeats the bounds of latitude along time.
                    copies = [d for d in variable.dims[:-1] if d in reduced and data.sizes[d]]
                    self.unchanged[name] = variable.isel(dict.fromkeys(copies, 0))
            elif reduced.isdisjoint(variable.dims):
                if is_number and not method.is_identity_without_axes:
                    self.fields[name] = _Field(variable, None, self.reduced)
                else:
                    self.unchanged[name] = variable
            # A weighted sum of durations soon overflows, which would cost the other variables.
            elif is_number or (method.takes(dtype) and (weights is None or method.name == "mean")):
                own = self._weights_for(name, data, weights)
                self.fields[name] = _Field(variable, own, self.reduced)

    def _weights_for(self, name: Hashable, data: xr.Dataset, weights: xr.DataArray | None) -> Any:
        """Repeating a variable along a reduced dimension that it lacks would scale its sum."""
        shared = [] if weights is None else [d for d in weights.dims if d in self.reduced]
        lacking = [d for d in shared if d in data.dims and d not in data.variables[name].dims]
        if lacking and lacking == shared:
            return None
        if lacking and self.method.grows_with_weights:
            raise ValueError(
                f"{name!r} lacks the dimensions {lacking} of the weights, so it would be counted "
                "once for each of their labels; drop it, or broadcast it if that is meant"
            )
        return weights

    def describe(self) -> str:
        """What ranks must agree on."""
        fields = []
        for name, field in self.fields.items():
            for array in filter(is_lazy, (field.values, field.weights)):
                operand(array)  # which refuses it
            kept = [dim for dim in field.dims if dim not in self.reduced]
            dtype = field.values.dtype
            kind = "nullable" * (field.nulls is not None) + dtype.name * (dtype.kind in "mM")
            fields.append((name, kept, bool(field.axes), kind))
        return (
            f"{self.method.name} over {sorted(map(str, self.reduced))}, kept coordinates "
            f"{sorted(map(str, self.kept_labels.coords))} with digest "
            f"{fingerprint(self.kept_labels.variables)}, variables {fields}"
        )

    def replica_digests(self) -> dict[Hashable, str]:
        """Digests of the variables that lack a reduced dimension, which may be the split one."""
        pieces = {}
        for name, field in self.fields.items():
            if 0 < len(field.axes) < len(self.reduced):
                lacking = [dim for dim in self.labels.dims if dim not in field.dims]
                parts = {**_without_dims(self.labels, lacking).variables, name: field.variable}
                pieces[name] = fingerprint(parts) if field.variable.size else ""
        return pieces

    def run(self, keep_attrs: bool | None, ranks: AnyRanks) -> dict[Hashable, xr.Variable]:
        results = {name: (v.dims, v.data, v.attrs) for name, v in self.unchanged.items()}
        for name, field in self.fields.items():
            is_split = field.axes or not self.is_dataset
            values = self.method(
                field.values, field.nulls, field.weights, field.axes, ranks if is_split else ALONE
            )
            dims = [d for d in field.dims if self.method.keeps_dims or d not in self.reduced]
            results[name] = dims, values, field.variable.attrs
        return {
            name: xr.Variable(*results[name][:2], _kept_attrs(results[name][2], keep_attrs))
            for name in self.names
            if name in results
        }


class Accessor(Generic[_Data]):
    """The exact reductions of a ``DataArray`` or a ``Dataset``, as ``data.efp``.

    Each method follows xarray's of the same name, and gives a lazy result for Dask data.
    Dtypes are NumPy's, so float16 stays float16.
    """

    def __init__(self, data: _Data) -> None:
        self._data: _Data = data

    def _apply(
        self,
        method: Method,
        dim: _Dims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        comm: Comm | None,
    ) -> _Data:
        data = self._data
        with ranks_of(comm) as ranks:
            call = _Call(data, method, dim, weights)
            if ranks is not ALONE:
                description, pieces = call.describe(), call.replica_digests()
                ranks.exchange(f"{description}, of which {list(pieces)} lack a dimension")
                refuse_replicas(pieces, ranks)
            variables = call.run(keep_attrs, ranks)
        coords = (call.labels if method.keeps_dims else call.kept_labels).coords
        if isinstance(data, xr.Dataset):
            return xr.Dataset(variables, coords, _kept_attrs(data.attrs, keep_attrs))
        result = xr.DataArray(variables[None], coords)
        result.name = data.name
        return result

    def sum(
        self,
        dim: _Dims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        min_count: int | None = None,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact sum, rounded once.

        :param dim: One name, several, or None for all, those of the weights included.
        :param weights: Factors with no NaN. They must have all of the data's labels, in any order.
            Any other dimension is added to the result, unless it is reduced.
        :param skipna: Leave out NaN values and their weights, as is the default.
        :param min_count: Where NaN is skipped, an output with fewer values than this is NaN.
        :param keep_attrs: Copy the attributes. The default is xarray's.
        :param comm: An mpi4py communicator. The data is then this rank's piece, split along the
            reduced dimensions. Kept coordinates that differ raise :class:`efp.MismatchError`.
        """
        method = Method("sum", skipna, min_count=min_count)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def mean(
        self,
        dim: _Dims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact mean, rounded once; NaN where weights sum to zero. See :meth:`sum`."""
        return self._apply(Method("mean", skipna), dim, weights, keep_attrs, comm)

    def var(
        self,
        dim: _Dims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        ddof: float = 0,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact variance, with divisor ``sum(weights) - ddof``. See :meth:`sum`."""
        return self._apply(Method("var", skipna, ddof), dim, weights, keep_attrs, comm)

    def std(
        self,
        dim: _Dims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        ddof: float = 0,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact root of the exact :meth:`var`, rounded once."""
        return self._apply(Method("std", skipna, ddof), dim, weights, keep_attrs, comm)

    def cumsum(
        self,
        dim: _Dims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """Every prefix sum, rounded once, also with weights or over several dimensions.

        It has no lazy form. With ``comm`` there is one dimension, along which the pieces follow
        each other in rank order. The arguments are those of :meth:`sum`.
        """
        return self._apply(Method("cumsum", skipna), dim, weights, keep_attrs, comm)


xr.register_dataarray_accessor("efp")(Accessor)  # type: ignore[no-untyped-call]
xr.register_dataset_accessor("efp")(Accessor)  # type: ignore[no-untyped-call]
