"""A user's arguments, as the arrays in memory that every method works on."""

import os
from collections.abc import Hashable, Iterable
from types import EllipsisType
from typing import NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from .. import _core
from .._operands.inputs import Inputs, read
from .._optional import is_labelled, is_lazy
from .._stats.accumulators import accumulate
from .._stats.reduction_plan import refuse_ambiguous_weights
from .._typing import Array, ArrayLike, Axis, DaskArray, Shape, Where
from ._labels import Labels

Dims: TypeAlias = Hashable | Iterable[Hashable] | EllipsisType | None
_T = TypeVar("_T")

_COPIES = 4  # of the data that the methods hold at once, at the least


def _lazy_array(x: object) -> DaskArray | None:
    held = x.data if is_labelled(x) else x  # type: ignore[attr-defined]
    return cast(DaskArray, held) if is_lazy(held) else None


def _loaded(x: _T) -> _T:
    lazy = _lazy_array(x)
    if lazy is None:
        return x
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if _COPIES * lazy.nbytes > memory:
        raise MemoryError(
            f"efp.explore needs {_COPIES} copies of the data in memory, but the Dask array has "
            f"{lazy.nbytes / 1e9:,.1f} GB and this machine {memory / 1e9:,.1f} GB. Select a part "
            "of the dimensions that are not reduced, such as a region"
        )
    return cast(_T, cast(DaskArray, x).compute())  # type: ignore[no-untyped-call]


def _axes_named(a: object, dim: Dims) -> Axis:
    if not is_labelled(a):
        raise TypeError(
            f"dim={dim!r} needs a DataArray, but the data is a {type(a).__name__}, whose axes have "
            "no names; pass axis= in its place"
        )
    dims: tuple[Hashable, ...] = a.dims  # type: ignore[attr-defined]
    if dim is ...:
        return None
    is_tuple_name = isinstance(dim, tuple) and dim in dims
    is_one = isinstance(dim, str) or not isinstance(dim, Iterable) or is_tuple_name
    names = [dim] if is_one else list(cast(Iterable[Hashable], dim))
    for name in names:
        if name not in dims:
            hint = "; to give a position, pass axis=" if isinstance(name, int) else ""
            raise ValueError(f"{name!r} is not among the data's dimensions, {dims}{hint}")
        if names.count(name) > 1:
            raise ValueError(f"dim names {name!r} twice")
    return tuple(map(dims.index, names))


def _axis(a: object, axis: Axis, dim: Dims) -> Axis:
    if dim is not None and axis is not None:
        raise ValueError("pass either dim or axis, not both")
    if any(isinstance(x, str) for x in (axis if isinstance(axis, tuple | list) else [axis])):
        raise TypeError(f"axis takes positions; for a DataArray's dimensions, pass dim={axis!r}")
    return axis if dim is None else _axes_named(a, dim)


class Data(NamedTuple):
    inputs: Inputs
    held: Inputs  # the same, with any Dask arrays as the user holds them
    axes: Shape  # those that are reduced, in order
    skipna: bool
    labels: Labels

    @property
    def values(self) -> Array:
        return self.inputs.values.data

    @property
    def weights(self) -> Array | None:
        return self.inputs.weight_data

    def kept(self) -> Array:
        """The elements that count, as an array that broadcasts to the values."""
        kept = self.inputs.kept()
        if self.skipna and self.values.dtype.kind in "fc":
            return np.asarray(kept & ~np.isnan(self.values))
        return np.asarray(kept)


def read_data(
    a: ArrayLike,
    axis: Axis = None,
    dim: Dims = None,
    where: Where = True,
    weights: ArrayLike | None = None,
    skipna: bool | None = None,
) -> Data:
    if skipna is not None and not isinstance(skipna, bool | np.bool_):
        raise TypeError(f"skipna must be True, False or None, not {skipna!r}")
    if dim is not None and not is_labelled(a):
        read(a)  # whose refusal of a Dataset says more
    axis = _axis(a, axis, dim)
    held, _ = refuse_ambiguous_weights(read(a, weights, where, axis), axis)
    axes = tuple(sorted(_core.reduced_axes(_core.TOTAL, axis, held.values.data.ndim)))
    inputs = held
    if held.is_lazy:
        a, where, weights = _loaded(a), _loaded(where), _loaded(weights)
        inputs = read(a, weights, where, axis)
    accumulate(a, axis, where=where, weights=weights)  # which checks the dtypes and the shapes
    if skipna is None:
        skipna = is_labelled(a) and inputs.values.data.dtype.kind in "fc"
    return Data(inputs, held, axes, bool(skipna), Labels(a, inputs.shape, axes, weights))
