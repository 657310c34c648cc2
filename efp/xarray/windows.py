"""``coarsen``, and what ``rolling`` shares with it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import xarray as xr

from .._operands.convert import integer
from .._operands.mode import in_default_mode
from .._ranks import AnyRanks
from .._run.dask_planning import explaining_gaps
from .._typing import Array
from .call import (
    Call,
    Data,
    bounds_in,
    has_numbers_as_objects,
    keeps_attrs,
    refuse_filter,
)
from .coordinates import Coordinates, indexed
from .fields import Field, variable_of
from .methods import Labelled, OverWindows
from .rules import Arrays, Method, missing_value, with_room_for_nan

_T = TypeVar("_T")
Lengths: TypeAlias = dict[Hashable, int]
CoordFunc: TypeAlias = str | Callable[..., Array]
_Widths: TypeAlias = list[tuple[int, int]]


def by_dimension(given: Mapping[Any, _T] | None, example: str) -> Mapping[Any, _T]:
    if not isinstance(given, Mapping | None):
        raise TypeError(f"name the dimension as a keyword, as in {example}, in place of {given!r}")
    return given or {}


def _steps(dim: Hashable, length: int, otherwise: str) -> int:
    try:
        return integer(length, "window")
    except TypeError:
        raise TypeError(
            f"the window along {dim!r} must be an integer number of steps, not {length!r}. "
            + otherwise
        ) from None


def checked_lengths(
    data: Data,
    given: Mapping[Any, int] | None,
    keywords: Mapping[Any, int],
    missing: type[Exception],
    otherwise: str,
) -> Lengths:
    if given and keywords:
        raise ValueError("give the windows as a dict or as keywords, not both")
    lengths = {dim: _steps(dim, n, otherwise) for dim, n in (given or keywords).items()}
    if unknown := [dim for dim in lengths if dim not in data.dims]:
        raise missing(f"window dimensions {unknown} not found in the dimensions {tuple(data.dims)}")
    if not lengths or min(lengths.values()) < 1:
        raise ValueError(f"at least one window is needed, and each must be > 0, not {lengths}")
    return lengths


def for_each(option: _T | Mapping[Any, _T], dims: Lengths, default: _T) -> dict[Hashable, _T]:
    return {d: option.get(d, default) if isinstance(option, Mapping) else option for d in dims}


def rearranged(arrays: Arrays, change: Callable[[Array, object], Array], pads: bool) -> Arrays:
    """Applies ``change``, which is also given the value that stands for none, to each array."""
    values, _, present, weights, *_, covariate = arrays
    if pads and values.dtype.kind in "biu" and present is None:
        present = np.ones_like(values, bool)

    def with_nothing(array: Array) -> Array:
        kind = array.dtype.kind
        nothing = 0 if kind in "biu" else "NaT" if kind in "mM" else missing_value(array.dtype)
        return change(array, np.array(nothing, array.dtype)[()])

    return arrays._replace(
        values=with_nothing(values),
        covariate=None if covariate is None else with_nothing(covariate),
        present=None if present is None else change(present, False),
        weights=None if weights is None else change(weights, weights.dtype.type(0)),
    )


def padded(array: Array, widths: _Widths, fill: Any) -> Array:
    return np.pad(array, widths, constant_values=fill) if any(map(any, widths)) else array


class WindowedCall(Call):
    takes_sparse_weights = False

    def takes(self, variable: xr.Variable) -> bool:
        return super().takes(variable) or has_numbers_as_objects(variable)

    def reduces_without_axes(self) -> bool:
        return False


class _CoarseCall(WindowedCall):
    def __init__(self, coarsen: Coarsen[Any], method: Method, weights: xr.DataArray | None) -> None:
        self.coarsen = coarsen
        super().__init__(coarsen._data, method, list(coarsen._lengths), weights)

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        lengths, margins = self.coarsen._lengths, self.coarsen._margins

        def in_blocks(array: Array, fill: object) -> Array:
            widths: _Widths = []
            for dim, size in zip(field.dims, array.shape, strict=True):
                widths.append(
                    margins[dim] if dim in lengths and size == field.sizes[dim] else (0, 0)
                )
            array = array[tuple(slice(max(-a, 0), b if b < 0 else None) for a, b in widths)]
            array = padded(array, [(max(a, 0), max(b, 0)) for a, b in widths], fill)
            shape: list[int] = []
            for dim, size in zip(field.dims, array.shape, strict=True):
                length = lengths.get(dim)
                shape += (
                    [size] if not length else [1, 1] if size % length else [size // length, length]
                )
            # Dask cannot reshape an empty array.
            return array.reshape(shape) if array.size else np.empty(shape, array.dtype)

        pads = any(sum(margins[dim]) > 0 for dim in field.dims if dim in lengths)
        method, dtype = self.method, field.arrays.values.dtype
        if pads and dtype.kind in "biu" and method.dtype is None and not method.is_pair:
            weights = field.arrays.weights
            promoted = with_room_for_nan(dtype)
            method = method._replace(
                dtype=promoted if weights is None else np.result_type(promoted, weights.dtype)
            )
        axes = tuple(axis + place + 1 for place, axis in enumerate(field.arrays.axes))
        arrays = field.repeated(lengths) if field.second else field.arrays
        arrays = rearranged(arrays, in_blocks, pads)._replace(axes=axes)
        return variable_of(field.dims, method(arrays, ranks))

    def coords(self, keep_attrs: bool) -> Coordinates:
        coarsen, labels = self.coarsen, self.labels()
        bounds, functions, coords = bounds_in(labels), coarsen._coord_func, Coordinates({}, {})
        if not isinstance(functions, Mapping):
            functions = dict.fromkeys(self.data.dims, functions)
        for name, variable in labels.variables.items():
            if name in bounds and not coarsen._leaves(labels.variables[bounds[name]]):
                continue
            keep = keep_attrs or (isinstance(self.data, xr.DataArray) and coarsen._leaves(variable))
            index = labels.indexes.get(name)
            if coarsen._leaves(variable) and keep and type(index) is xr.indexes.PandasIndex:
                coords = coords.joined(Coordinates({name: variable}, {name: index}))
                continue
            x = coarsen._coordinate(variable, functions.get(name, "mean"), keep)
            own = Coordinates({name: x.to_base_variable()}, {})
            coords = coords.joined(indexed(name, x) if x.dims == (name,) else own)
        return coords


class Coarsen(OverWindows[Labelled]):
    """The blocks of ``coarsen``. Coordinates are coarsened by xarray."""

    _kind = "coarsen"

    def __init__(
        self,
        data: Data,
        lengths: Lengths,
        boundary: str | Mapping[Any, str],
        side: str | Mapping[Any, str],
        coord_func: CoordFunc | Mapping[Any, CoordFunc],
    ) -> None:
        self._data, self._lengths, self._coord_func = data, lengths, coord_func
        self._boundary = for_each(boundary, lengths, "exact")
        self._side = for_each(side, lengths, "left")
        self._margins = {dim: self._margin(dim) for dim in lengths}

    def _own(self) -> Any:
        return self._data.coarsen(self._lengths, self._boundary, self._side, self._coord_func)

    def _arguments(self) -> str:
        return ", ".join(f"{dim}={length}" for dim, length in self._lengths.items())

    def _margin(self, dim: Hashable) -> tuple[int, int]:
        """What is added at each end, or if negative cut off."""
        size, length, boundary = self._data.sizes[dim], self._lengths[dim], self._boundary[dim]
        if boundary not in ("exact", "trim", "pad"):
            raise TypeError(f"boundary must be 'exact', 'trim' or 'pad', not {boundary!r}")
        if self._side[dim] not in ("left", "right"):
            raise ValueError(f"side must be 'left' or 'right', not {self._side[dim]!r}")
        if boundary == "exact" and size % length:
            raise ValueError(
                f"{dim!r} has size {size}, which windows of {length} do not fill; "
                "use boundary='trim' or 'pad'"
            )
        change = -size % length if boundary == "pad" else -(size % length)
        return (0, change) if self._side[dim] == "left" else (change, 0)

    def _leaves(self, variable: xr.Variable) -> bool:
        return self._lengths.keys().isdisjoint(variable.dims)

    @in_default_mode
    def _coordinate(self, x: xr.Variable, function: CoordFunc, keep_attrs: bool) -> xr.Variable:
        lengths, dim = self._lengths, x.dims[0] if x.ndim == 1 else None
        if x.dtype != object or dim not in lengths or sum(self._margins[dim]) <= 0:
            coarse: xr.Variable = x.coarsen(
                lengths, function, self._boundary, self._side, keep_attrs
            )
            return coarse
        # xarray cannot pad cftime's dates, so the short block goes on its own.
        short = x.size % lengths[dim]
        cut = short if self._side[dim] == "right" else x.size - short
        parts = [
            part.coarsen({dim: min(lengths[dim], part.size)}, function, keep_attrs=keep_attrs)
            for part in (x.to_base_variable()[:cut], x.to_base_variable()[cut:])
            if part.size
        ]
        return cast(xr.Variable, xr.Variable.concat(parts, dim))

    def _reduce(
        self, method: Method, weights: xr.DataArray | None, keep_attrs: bool | None
    ) -> Labelled:
        refuse_filter(self._data, weights, self._lengths)
        with explaining_gaps():
            call = _CoarseCall(self, method, weights)
            return cast(Labelled, call.result(keep_attrs, call.coords(keeps_attrs(keep_attrs))))
