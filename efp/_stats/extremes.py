"""Minima and maxima. The engine takes float32 and float64, and NumPy the other dtypes."""

from __future__ import annotations

import math
from types import EllipsisType
from typing import Literal, NamedTuple, Self, TypeGuard, cast

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import plain_extreme
from .._operands.convert import Operand, operand
from .._operands.inputs import Inputs, read
from .._operands.mode import in_default_mode
from .._operands.output import deliver
from .._operation import Operation
from .._optional import is_instance
from .._plan import Layout, reduced_layout
from .._ranks import ALONE, Ranks, ranks_of
from .._run import run
from .._run.slabs import Slab, cut_in_memory_order
from .._shapes import reduced_shape
from .._typing import (
    Array,
    ArrayLike,
    Axis,
    Comm,
    DType,
    Result,
    Rounded,
    Shape,
    Where,
    lazy_on_dask,
)

_LOWEST_KEY, _HIGHEST_KEY = -(2**63), 2**63 - 1
_PIECE_SIZE = 2**21  # the most elements in one call of NumPy, which does not stop for Ctrl-C


class _Kind(NamedTuple):
    name: str
    combine: np.ufunc
    is_maximum: bool
    skips_nan: bool

    def identity(self, dtype: DType) -> float:
        if dtype.kind == "f":
            return np.nan if self.skips_nan else -np.inf if self.is_maximum else np.inf
        if dtype.kind == "b":
            return not self.is_maximum
        return np.iinfo(dtype).min if self.is_maximum else np.iinfo(dtype).max

    def masked(self, values: Array, is_empty: Array) -> tuple[Array, Array]:
        nan_is_empty = self.skips_nan and values.dtype.kind == "f"
        return values, np.asarray(np.isnan(values) if nan_is_empty else is_empty)

    def keys(self, values: Array) -> NDArray[np.int64]:
        """Integers of which the greatest wins. On those, unlike on NaN, MPI's ranks agree."""
        if values.dtype.kind == "f":
            keys = _ordered(values.astype(np.float64).view(np.int64))
        elif values.dtype.kind == "u":
            keys = values.astype(np.int64) ^ _LOWEST_KEY
        else:
            keys = values.astype(np.int64)
        nan_key = _LOWEST_KEY if self.skips_nan else _HIGHEST_KEY  # the bits of NaNs, both
        return np.where(np.isnan(values), nan_key, keys if self.is_maximum else ~keys)

    def values(self, keys: NDArray[np.int64], dtype: DType) -> Array:
        keys = keys if self.is_maximum else ~keys
        if dtype.kind == "f":
            return _ordered(keys).view(np.float64).astype(dtype)
        return (keys ^ _LOWEST_KEY if dtype.kind == "u" else keys).astype(dtype)


def _ordered(bits: NDArray[np.int64]) -> NDArray[np.int64]:
    """From the bits of doubles to integers in the same order, or back."""
    return np.where(bits < 0, bits ^ _HIGHEST_KEY, bits)


def _canonical(values: Array) -> Array:
    """Which zero or NaN NumPy returns depends on the order."""
    if values.dtype.kind != "f" or (abs(values) > 0).all():
        return values
    return np.where(np.isnan(values), np.nan, np.where(values == 0, 0, values))


class _Extremes(NamedTuple):
    """A ``Partial``. An output that has seen no element holds the identity."""

    kind: _Kind
    values: Array
    seen: NDArray[np.bool_]
    is_masked: bool
    votes_on_dtype: bool = True

    @in_default_mode
    def merged(self, other: Self) -> Self:
        return self._replace(
            values=_canonical(np.asarray(self.kind.combine(self.values, other.values))),
            seen=np.asarray(self.seen | other.seen),
            is_masked=self.is_masked or other.is_masked,
        )

    @in_default_mode
    def across(self, ranks: Ranks, call: str, is_last: bool) -> Self:
        """C and Fortran ranks send the same two messages: see engine/api/statistics.c."""
        keys = np.where(self.seen, self.kind.keys(self.values), _LOWEST_KEY)
        message = np.array([keys.ravel(), self.seen.ravel()], np.int64)
        dtype, is_masked = ranks.exchange(
            call,
            dtype=self.values.dtype,
            votes_on_dtype=self.votes_on_dtype,
            flag=self.is_masked,
            is_last=is_last,
            then=ranks.maximizing(message),
        )
        values, seen = _canonical(self.kind.values(message[0], dtype)), message[1] > 0
        values[~seen] = self.kind.identity(dtype)
        shape = self.values.shape
        return self._replace(
            values=values.reshape(shape), seen=seen.reshape(shape), is_masked=is_masked
        )

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self.values.nbytes + self.seen.nbytes


def _with_empty(found: Array | np.generic | tuple[Array, Array]) -> tuple[Array, Array]:
    """The engine's results, and which had no element. It tells that only under a mask."""
    return found if isinstance(found, tuple) else (np.asarray(found), np.zeros(found.shape, bool))


def _check_where_fits(inputs: Inputs) -> None:
    if isinstance(where := inputs.where, Operand):
        shape = inputs.shape
        lengths = zip(reversed(where.data.shape), reversed(shape), strict=False)
        if where.data.ndim > len(shape) or any(own not in (1, n) for own, n in lengths):
            raise ValueError(
                f"where of shape {where.data.shape} could not be broadcast to the data's shape "
                f"{shape}"
            )


def _kept(inputs: Inputs) -> Array | Literal[True]:
    """The elements that count, with as many axes as the data."""
    kept = inputs.kept()
    return kept is True or np.asarray(kept)[(*[None] * (len(inputs.shape) - kept.ndim), ...)]


class _Extreme(NamedTuple):
    kind: _Kind
    axes: Shape
    keepdims: bool
    layout: Layout
    dtype: DType
    masks_empty_outputs: bool = True

    def signature(self) -> str:
        return self.kind.name

    def _outputs_of(self, piece: Slab) -> tuple[slice | EllipsisType, ...]:
        return (
            *[
                slice(None) if i in self.axes else x
                for i, x in enumerate(piece)
                if self.keepdims or i not in self.axes
            ],
            ...,
        )

    def _from_engine(self, inputs: Inputs) -> _Extremes | None:
        kind, data = self.kind, inputs.values.data
        found = _core.extreme(
            kind.is_maximum, kind.skips_nan, data, self.axes, self.keepdims, inputs.selection()
        )
        if found is None:
            return None
        values, is_empty = _with_empty(found)
        return _Extremes(kind, values, np.asarray(~is_empty), inputs.is_masked)

    def _from_numpy(self, inputs: Inputs) -> _Extremes:
        data, kept, identity = inputs.values.data, _kept(inputs), self.kind.identity(self.dtype)
        with np.errstate(invalid="ignore"):  # from casting a signalling NaN
            found = self.kind.combine.reduce(
                data, self.axes, keepdims=self.keepdims, where=kept, initial=identity
            )
            values = _canonical(np.asarray(found, self.dtype))
        if kept is True or data.size == 0:
            seen = np.full(values.shape, data.size > 0)
        else:  # the masks are read again only if some output may have had no element
            seen = np.asarray(~np.isnan(values) if math.isnan(identity) else values != identity)
            if not seen.all():
                seen |= kept.any(self.axes, keepdims=self.keepdims)
        return _Extremes(self.kind, values, seen, inputs.is_masked, data.size > 0)

    def _in_pieces(self, inputs: Inputs) -> _Extremes:
        shape = reduced_shape(inputs.shape, self.axes, self.keepdims)
        values, seen = np.empty(shape, self.dtype), np.empty(shape, bool)
        for piece in cut_in_memory_order(inputs.values.data, _PIECE_SIZE):
            part, outputs = self.partial(inputs.cut(piece)), self._outputs_of(piece)
            if any(piece[axis].start for axis in self.axes):
                part = part.merged(part._replace(values=values[outputs], seen=seen[outputs]))
            values[outputs], seen[outputs] = part.values, part.seen
        return _Extremes(self.kind, values, seen, inputs.is_masked)

    @in_default_mode
    def partial(self, inputs: Inputs) -> _Extremes:
        size, has_blocks = inputs.values.data.size, inputs.placement() is not None
        if has_blocks and size <= _PIECE_SIZE:
            inputs, has_blocks = inputs._replace(where=Operand(np.asarray(inputs.chosen()))), False
        found = None if has_blocks else self._from_engine(inputs)
        if found is not None:
            return found
        _check_where_fits(inputs)
        return self._in_pieces(inputs) if size > _PIECE_SIZE else self._from_numpy(inputs)

    def finish(self, partial: _Extremes) -> Rounded:
        if partial.is_masked:
            return self.kind.masked(partial.values, ~partial.seen)
        if not partial.seen.all():
            raise ValueError(
                f"an output has no elements, and {self.kind.name} has no identity; to get a masked "
                "result there, pass a masked array"
            )
        return partial.values[()]


def _has_few_integers(a: object) -> TypeGuard[Array]:
    """With no NaN, zero of either sign or empty output, NumPy's result is the only one."""
    return type(a) is np.ndarray and a.dtype.kind in "biu" and 0 < a.size <= _PIECE_SIZE


def _extreme(
    kind: _Kind, a: ArrayLike, axis: Axis, keepdims: bool, where: Where, comm: Comm | None
) -> Result:
    with ranks_of(comm) as ranks:
        if where is True and ranks is ALONE and is_instance(a, "numpy.ma", "MaskedArray"):
            data, mask = operand(a)  # a plan would take as long as a field of many thousand values
            selection = (((mask, True),), None) if isinstance(mask, np.ndarray) else None
            found = _core.extreme(kind.is_maximum, kind.skips_nan, data, axis, keepdims, selection)
            if found is not None:
                return cast(Result, deliver(kind.masked(*_with_empty(found))))
        if where is True and ranks is ALONE and _has_few_integers(a):
            axes = _core.reduced_axes(Operation.TOTAL, axis, a.ndim)
            combine = np.maximum if kind.is_maximum else np.minimum
            return cast(Result, combine.reduce(a, axes, keepdims=bool(keepdims)))
        inputs = read(a, None, where, axis)
        dtype, ndim, keepdims = inputs.dtypes[0], len(inputs.shape), bool(keepdims)
        if _core.default_dtype(Operation.TOTAL, dtype).kind == "c":
            raise TypeError(
                f"{kind.name} needs real data, since complex numbers have no order; pass abs(a) or "
                "a.real"
            )
        axes = _core.reduced_axes(Operation.TOTAL, axis, ndim)
        layout = reduced_layout(ndim, axes, keepdims)
        result: Result = run(
            _Extreme(kind, axes, keepdims, layout, dtype.newbyteorder("=")), inputs, ranks
        )
        return result


_MIN, _NANMIN = _Kind("min", np.minimum, False, False), _Kind("nanmin", np.fmin, False, True)
_MAX, _NANMAX = _Kind("max", np.maximum, True, False), _Kind("nanmax", np.fmax, True, True)


@lazy_on_dask
def max(
    a: ArrayLike,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Where = True,
    comm: Comm | None = None,
) -> Result:
    """The maximum, with the same bits on every rank and for any chunks.

    Any NaN gives NaN, and a zero is always ``+0.0``. A result with no elements is masked for masked
    input, and is otherwise a ``ValueError``. One rank's piece may be empty. The data must be real,
    and the arguments are those of :func:`sum`.

    >>> efp.max([[-0.0, -1.0], [np.nan, 3.0]], axis=1)
    array([ 0., nan])
    """
    plain = plain_extreme(True, False, a, axis, keepdims, where, comm)
    return _extreme(_MAX, a, axis, keepdims, where, comm) if plain is None else plain


@lazy_on_dask
def min(
    a: ArrayLike,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Where = True,
    comm: Comm | None = None,
) -> Result:
    """As :func:`max`, for the minimum."""
    plain = plain_extreme(False, False, a, axis, keepdims, where, comm)
    return _extreme(_MIN, a, axis, keepdims, where, comm) if plain is None else plain


@lazy_on_dask
def nanmax(
    a: ArrayLike,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Where = True,
    comm: Comm | None = None,
) -> Result:
    """As :func:`max`, skipping NaN.

    If all the values are NaN, the result is NaN, or is masked for masked input.
    """
    plain = plain_extreme(True, True, a, axis, keepdims, where, comm)
    return _extreme(_NANMAX, a, axis, keepdims, where, comm) if plain is None else plain


@lazy_on_dask
def nanmin(
    a: ArrayLike,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Where = True,
    comm: Comm | None = None,
) -> Result:
    """As :func:`nanmax`, for the minimum."""
    plain = plain_extreme(False, True, a, axis, keepdims, where, comm)
    return _extreme(_NANMIN, a, axis, keepdims, where, comm) if plain is None else plain
