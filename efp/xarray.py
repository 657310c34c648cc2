"""``import efp.xarray`` adds the ``.efp`` accessor to ``DataArray`` and ``Dataset``.

>>> import xarray as xr
>>> import efp.xarray
>>> xr.DataArray([1e16, 1.0, np.nan, -1e16], dims="x").efp.sum("x").item()
1.0
"""

import contextlib
from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import xarray as xr

from ._comm import Peers
from ._inputs import is_lazy, operand
from ._labels import along, check_aligned, fingerprint
from ._methods import Method

__all__ = ["Accessor"]

_Data = TypeVar("_Data", xr.DataArray, xr.Dataset)
_Dims: TypeAlias = Hashable | Iterable[Hashable] | None


def _without_nan(weights: Any) -> Any:
    if weights.dtype.kind in "fc" and np.isnan(weights).any():
        raise ValueError("weights cannot contain missing values; use weights.fillna(0)")
    return weights


def _checked_weights(data: Any, weights: Any) -> xr.DataArray:
    if not isinstance(weights, xr.DataArray):
        raise ValueError(f"weights must be a DataArray, to match them by name, not {type(weights)}")
    check_aligned(data, weights)
    values = weights.data
    if is_lazy(values):
        values = values.map_blocks(_without_nan, meta=values._meta)
    return weights.copy(deep=False, data=values if is_lazy(values) else _without_nan(values))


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

    def __init__(self, variable: Any, weights: Any, reduced: tuple[Hashable, ...]) -> None:
        self.variable = variable
        self.dims = variable.dims
        if weights is not None:
            self.dims = tuple(dict.fromkeys((*variable.dims, *weights.dims)))
        self.axes = tuple(i for i, dim in enumerate(self.dims) if dim in reduced)
        self.values = along(variable, self.dims)
        self.weights = None if weights is None else along(weights, self.dims)


class _Call:
    """One call of the accessor. Making it does all the checks that need no other rank."""

    def __init__(self, data: Any, method: Method, dim: _Dims, weights: Any) -> None:
        self.method = method
        self.is_dataset = isinstance(data, xr.Dataset)
        labels = data.coords.to_dataset()
        known = tuple(data.dims)
        if weights is not None:
            weights = _checked_weights(data, weights)
            known = tuple(dict.fromkeys((*known, *weights.dims)))
            taken = {*labels.coords, *(data.data_vars if self.is_dataset else ())}
            own = weights.coords.to_dataset().drop_vars(taken, errors="ignore")
            labels = labels.assign_coords(own.coords)
        self.reduced = _named_dims(dim, known)
        self.labels = labels
        self.kept_labels = labels.drop_dims(self.reduced, errors="ignore")
        self.names = list(data.data_vars) if self.is_dataset else [None]
        self.fields: dict[Hashable, _Field] = {}
        self.unchanged: dict[Hashable, Any] = {}
        for name in self.names:
            variable = data.variables[name] if self.is_dataset else data.variable
            is_taken = method.takes(variable.dtype, weights is not None)
            if self.is_dataset and set(self.reduced).isdisjoint(variable.dims):
                is_number = is_taken and variable.dtype.kind not in "mM"
                if not is_number or (weights is None and method.keeps_lone_values):
                    self.unchanged[name] = variable
                    continue
            if is_taken or variable.dtype.kind in "biuf" or not self.is_dataset:  # or pandas' own
                self.fields[name] = _Field(variable, weights, self.reduced)
        # Ranks may hold the same variables in different orders.
        self.fields = dict(sorted(self.fields.items(), key=lambda item: str(item[0])))

    def describe(self) -> str:
        """What ranks must agree on."""
        fields = []
        for name, field in self.fields.items():
            for array in filter(is_lazy, (field.values, field.weights)):
                operand(array)  # which refuses it
            kept = [dim for dim in field.dims if dim not in self.reduced]
            dtype = field.values.dtype
            fields.append((name, kept, bool(field.axes), dtype.name * (dtype.kind in "mM")))
        return (
            f"{self.method.name} over {sorted(map(str, self.reduced))}, kept coordinates "
            f"{sorted(map(str, self.kept_labels.coords))} with digest "
            f"{fingerprint(self.kept_labels.variables)}, variables {fields}"
        )

    def doubtful_pieces(self) -> dict[Hashable, str]:
        """Digests of the variables that lack a reduced dimension, which may be the split one."""
        pieces = {}
        for name, field in self.fields.items():
            if 0 < len(field.axes) < len(self.reduced):
                lacking = [dim for dim in self.labels.dims if dim not in field.dims]
                parts = {**self.labels.drop_dims(lacking).variables, name: field.variable}
                pieces[name] = fingerprint(parts) if field.variable.size else ""
        return pieces

    def run(self, keep_attrs: bool | None, comm: Any) -> dict[Hashable, xr.Variable]:
        results = {name: (v.dims, v.data, v.attrs) for name, v in self.unchanged.items()}
        for name, field in self.fields.items():
            is_split = field.axes or not self.is_dataset
            values = self.method(
                field.values, field.weights, field.axes, comm if is_split else None
            )
            dims = [d for d in field.dims if self.method.keeps_dims or d not in self.reduced]
            results[name] = dims, values, field.variable.attrs
        return {
            name: xr.Variable(*results[name][:2], _kept_attrs(results[name][2], keep_attrs))
            for name in self.names
            if name in results
        }


def _refuse_copies(pieces: dict[Hashable, str], comm: Any) -> None:
    everyone = comm.allgather(pieces) if pieces else []
    for name in pieces:
        digests = [other[name] for other in everyone if other[name]]
        if len(set(digests)) < len(digests):
            raise ValueError(
                f"{name!r} lacks some of the reduced dimensions and is the same on several ranks, "
                "so it might be counted more than once; drop it, and reduce it on its own"
            )


class Accessor(Generic[_Data]):
    """The exact reductions of a ``DataArray`` or a ``Dataset``, as ``data.efp``.

    Each method follows xarray's of the same name, and gives a lazy result for Dask data.
    Dtypes are NumPy's, so float16 stays float16.
    """

    def __init__(self, data: _Data) -> None:
        self._data: _Data = data

    def _apply(
        self, method: Method, dim: _Dims, weights: Any, keep_attrs: bool | None, comm: Any
    ) -> _Data:
        data = self._data
        peers = None if comm is None else Peers(comm)
        with peers or contextlib.nullcontext():
            call = _Call(data, method, dim, weights)
            if peers is not None:
                description, pieces = call.describe(), call.doubtful_pieces()
        if peers is not None:
            peers.agree(f"{description}, of which {list(pieces)} lack a dimension")
            _refuse_copies(pieces, comm)
        variables = call.run(keep_attrs, comm)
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
        comm: Any = None,
    ) -> _Data:
        """The exact sum, rounded once.

        :param dim: One name, several, or None for all, those of the weights included.
        :param weights: Factors with no NaN. Shared dimensions must have exactly the data's labels.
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
        comm: Any = None,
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
        comm: Any = None,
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
        comm: Any = None,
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
        comm: Any = None,
    ) -> _Data:
        """Every prefix sum, rounded once, also with weights or over several dimensions.

        It has no lazy form. With ``comm`` there is one dimension, along which the pieces follow
        each other in rank order. The arguments are those of :meth:`sum`.
        """
        return self._apply(Method("cumsum", skipna), dim, weights, keep_attrs, comm)


xr.register_dataarray_accessor("efp")(Accessor)  # type: ignore[no-untyped-call]
xr.register_dataset_accessor("efp")(Accessor)  # type: ignore[no-untyped-call]
