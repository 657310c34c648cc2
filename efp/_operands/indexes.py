"""Matches an operand to the data by the labels of pandas' indexes, which xarray uses too."""

import sys
import zlib
from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._optional import is_indexed, is_instance

Index: TypeAlias = Any  # pandas has no annotations
Indexed: TypeAlias = Any  # a Series or a DataFrame
Variable: TypeAlias = Any  # xarray's, which need not be installed
_BY_POSITION = "to match by position, drop a DataArray's coordinate or pass a table's NumPy array"


def _comparable(wanted: Index, held: Index) -> Index:
    """The levels of ``wanted`` that ``held`` names, in its order."""
    names = list(held.names)
    is_named = None not in names and all(list(wanted.names).count(name) == 1 for name in names)
    if wanted.nlevels == 1 or not is_named:
        return wanted
    levels = [wanted.get_level_values(name) for name in names]
    return type(wanted).from_arrays(levels) if len(levels) > 1 else levels[0]


def has_long_integers(labels: Index) -> bool:
    """Whether some are integers that a float64 may not hold."""
    if labels.dtype.kind not in "iu" or not len(labels := labels.dropna()):
        return False
    return max(-int(labels.min()), int(labels.max())) > 2**53


def _unrounded(wanted: Index, held: Index) -> tuple[Index, Index]:
    """pandas rounds integers to compare them with floats, and Python does not."""
    if wanted.nlevels == held.nlevels > 1:
        levels = [_unrounded(*pair) for pair in zip(wanted.levels, held.levels, strict=True)]
        return wanted.set_levels([x for x, _ in levels]), held.set_levels([x for _, x in levels])
    for floats, integers in ((wanted, held), (held, wanted)):
        if floats.dtype.kind == "f" and has_long_integers(integers):
            return wanted.astype(object), held.astype(object)
    return wanted, held


def _prepared(wanted: Index, held: Index) -> tuple[Index, Index]:
    return _unrounded(_comparable(wanted, held), held)


def _found(wanted: Index, held: Index) -> NDArray[np.bool_]:
    """For indexes from ``_prepared``."""
    if wanted.nlevels != held.nlevels:
        return np.zeros(len(wanted), bool)
    return np.asarray(held.unique().get_indexer_for(wanted) >= 0)


def in_native_order(index: Index) -> Index:
    """pandas keeps big-endian labels, but cannot look them up."""
    dtype = index.dtype
    is_swapped = isinstance(dtype, np.dtype) and not dtype.isnative
    return index.astype(dtype.newbyteorder()) if is_swapped else index


def positions(wanted: Index, held: Index, place: str) -> NDArray[np.intp] | slice:
    """Where each of the data's labels is among an operand's. Equal indexes may repeat labels."""
    wanted, held = _prepared(in_native_order(wanted), in_native_order(held))
    if wanted.equals(held):
        return slice(None)
    lacking = wanted[~_found(wanted, held)]
    if len(lacking):
        raise ValueError(
            f"cannot align an operand with the data: it lacks {len(lacking)} of the labels of "
            f"{place}, such as {lacking[:3].tolist()}; select the labels that both have, or "
            + _BY_POSITION
        )
    found = np.asarray(held.get_indexer_for(wanted) if len(wanted) else [], np.intp)
    if len(found) > len(wanted):
        raise ValueError(
            f"cannot align an operand with the data: it repeats labels of {place}, and is not in "
            "the data's order; drop the repeats, or " + _BY_POSITION
        )
    return found


def holds_all(wanted: Index, held: Index) -> bool:
    """Whether an operand's labels include all of the data's."""
    return bool(_found(*_prepared(wanted, held)).all())


def coords_along(coords: Mapping[Hashable, Variable], dim: Hashable) -> list[Hashable]:
    """The names of those that have no other dimension."""
    return [name for name, labels in coords.items() if labels.dims == (dim,)]


def index_of(*coords: Variable) -> Index:
    """The labels of some coordinates of one dimension, whether xarray has indexed them or not."""
    levels = [in_native_order((x.compute() if x.chunks else x).to_index()) for x in coords]
    if len(levels) == 1:
        return levels[0]
    return sys.modules["pandas"].MultiIndex.from_arrays(levels, names=range(len(levels)))


def _labels_along(coords: Mapping[Hashable, Variable], dim: Hashable) -> list[Index]:
    """Those of the dimension's own coordinate, or failing that of all others along it."""
    names = coords_along(coords, dim)
    return [index_of(coords[name]) for name in ([dim] if dim in names else sorted(names, key=str))]


def describe_labels(x: Any, skipped_axes: tuple[int, ...]) -> str:
    """A digest of the labels by which ranks' elements belong together. 0, 1, 2, ... is none."""
    indexes = [y for i, y in enumerate(x.axes) if i not in skipped_axes] if is_indexed(x) else []
    text = ""
    if is_instance(x, "xarray", "DataArray"):
        kept = [dim for axis, dim in enumerate(x.dims) if axis not in skipped_axes]
        indexes = [index for dim in kept for index in _labels_along(x.coords.variables, dim)]
        text = f", dimensions {list(map(str, kept))}" * (x.ndim > 1 and bool(kept))
    for index in indexes:
        pd = sys.modules["pandas"]
        if not index.equals(pd.RangeIndex(len(index))):
            if index.dtype.kind in "mM":
                index = index.astype(str)
            elif index.dtype.kind == "f" or (index.dtype.kind == "i" and index.dtype.itemsize < 8):
                index = index.astype(f"{index.dtype.kind}8")
            digest = zlib.crc32(pd.util.hash_pandas_object(index).to_numpy())
            text += f", labels with digest {digest:08x}"
    return text


def axis_for(frame: Indexed, held: Index, axis: object) -> int:
    """The axis of a table that a Series runs along. Rows and columns may share their labels."""
    found = [_found(*_prepared(labels, held)) for labels in frame.axes]
    touched = [i for i in (0, 1) if found[i].any()]
    if len(touched) < 2:
        return touched[0] if touched else int(frame.shape[0] > 0 == frame.shape[1])
    equal = [i for i in (0, 1) if found[i].all() and len(found[i]) == len(held)]
    axes = axis if isinstance(axis, tuple) else (axis,)
    if len(axes) == 1 and axes[0] in (-2, -1, 0, 1):
        reduced = int(axes[0] in (-1, 1))
        if reduced in equal or not equal:
            return reduced
        if not found[reduced].all():
            return equal[0]
    elif len(equal) == 1:
        return equal[0]
    raise ValueError(
        "a Series has labels of both the rows and the columns of the data, so its axis is "
        "ambiguous; pass a DataFrame, or an array of shape (rows, 1) or (1, columns)"
    )
