"""The ids of ``by=``: their shape, their range, and the few of them that a piece meets."""

from typing import Any

import numpy as np

from .. import _core
from .._optional import is_lazy
from .._shapes import same_shape
from .._typing import Array, Shape
from .convert import Operand, operand
from .inputs import Inputs
from .matching import matched


def _unrepeated(ids: Array) -> Array:
    """Without the copies that broadcasting made."""
    return ids[(*(slice(None if stride else 1) for stride in ids.strides), ...)]


def id_range(ids: Array, least: int) -> tuple[int, int]:
    """The least id if that is below ``least``, or else ``least``; and the largest, or -1."""
    largest = _core.largest_id(ids, least) if ids.size else -1
    if largest < 2**52:
        return least, int(largest)
    ids = _unrepeated(ids)  # an error follows, whose message needs the exact ends
    return min(int(ids.min()), least), int(ids.max())


def largest_id(ids: Array) -> int:
    least, largest = id_range(ids, -1)
    if least < -1:
        raise ValueError(
            f"ids must not be negative, but for -1 to leave an element out; the least is {least}"
        )
    return largest


def _check_fits_int64(largest: int) -> None:
    if largest >= 2**63:
        raise ValueError(
            f"the id {largest} is too large to number a group; renumber the ids from 0 with "
            "numpy.unique and return_inverse=True"
        )


def _filled(ids: Operand) -> Array:
    """With -1 for each masked id."""
    data, mask = ids
    if mask is None or mask is False:
        return data
    if data.dtype.kind == "u":
        _check_fits_int64(int(data.max(initial=0, where=~mask)))
    return np.where(mask, -1, data.astype(np.int64))


def _filled_chunk(chunk: Array) -> Array:
    return _filled(operand(chunk))


def read_ids(inputs: Inputs, by: object, axes: Shape) -> Operand:
    """With as many axes as the data, and no mask."""
    shape = inputs.shape
    if shape and not axes:
        raise ValueError("by= needs an axis to reduce, but axis=() names none")
    given = matched(inputs.source, by, axes)
    ids: Any = given.data
    if ids.dtype.kind not in "biu":
        if is_lazy(ids) or ids.size:
            raise TypeError(
                f"by= must hold integer ids, not {ids.dtype}; to group by other keys, number them "
                "first, as in ids, keys = pandas.factorize(column), or with numpy.unique and "
                "return_inverse=True"
            )
        given = Operand(ids.astype(np.intp))
    if is_lazy(ids):
        ids = ids.map_blocks(_filled_chunk, meta=np.zeros((0,) * ids.ndim, np.int64))
    else:
        ids = _filled(given)
    reduced = tuple(shape[i] for i in axes)
    if ids.ndim != len(shape) and same_shape(ids.shape, reduced):
        return Operand(ids[tuple(slice(None) if i in axes else None for i in range(len(shape)))])
    if ids.ndim != len(shape) or not all(
        n == 1 or same_shape([n], [m]) for n, m in zip(ids.shape, shape, strict=True)
    ):
        raise ValueError(
            f"by= has the shape {ids.shape}, but needs that of the reduced axes, {reduced}, or "
            f"else {len(shape)} axes that broadcast to the data's shape {shape}"
        )
    return Operand(ids)


def renumbered(ids: Array, largest: int) -> tuple[Array, Array]:
    """The groups that ``ids`` name, in order, and each id's place among them. -1 stays."""
    _check_fits_int64(largest)
    ids = _unrepeated(ids).astype(np.intp, copy=False)
    if largest > 8 * ids.size:
        met = np.unique(ids[ids >= 0])
        return met, np.where(ids < 0, -1, np.searchsorted(met, ids))
    is_met = np.zeros(largest + 2, bool)
    is_met[ids] = True
    met = np.flatnonzero(is_met[:-1])
    if len(met) == largest + 1:
        return met, ids
    places = np.full(largest + 2, -1)
    places[met] = np.arange(len(met))
    return met, np.asarray(places[ids])
