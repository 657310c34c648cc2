"""Matches an operand to the data by whatever labels the two have, also inside lists."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._optional import is_indexed, is_instance, is_labelled
from .._typing import Shape
from .columns import Column
from .convert import Operand, operand
from .indexes import Indexed, axis_for, describe_labels, positions
from .mode import in_default_mode
from .names import UNNAMED, Names, column_names, in_order, items_of


def first_with_labels(x: object) -> tuple[Column, int]:
    """``x`` or one of its items, and how many lists deep that is. None if there is none."""
    if isinstance(x, UNNAMED):
        return None, 0
    if not isinstance(x, Sequence):
        return (x if is_indexed(x) or is_labelled(x) or column_names(x) else None), 0
    for item in items_of(x):
        found, depth = first_with_labels(item)
        if found is not None:
            return found, depth + 1
    return None, 0


def labelled_axes(x: object) -> int:
    """The number of axes of ``x``, or 0 if it has no labels."""
    item, depth = first_with_labels(x)
    if item is None:
        return 0
    names = column_names(item)
    return depth + (1 + len(names) if names else int(item.ndim))


def _last_labels(x: Column) -> Sequence[Hashable]:
    """Those that could name columns."""
    if is_instance(x, "pandas", "Series") and x.index.dtype.kind == "O":
        return tuple(x.index)
    if is_instance(x, "xarray", "DataArray") and x.ndim and x.dims[-1] in x.coords:
        return tuple(x[x.dims[-1]].values.tolist()) if x[x.dims[-1]].dtype.kind in "OUT" else ()
    return ()


def _names_shared(x: Column, names: Names) -> Names:
    """The labels of the last axis of ``x``, if any is among the ``names``."""
    labels = _last_labels(x) if names else ()
    return (tuple(labels),) if labels and not set(names[-1]).isdisjoint(labels) else ()


def _at_labels(data: Column, names: Names, x: Column) -> object:
    """``x`` with its rows in the order of those of ``data``, and the columns ``names``."""
    if isinstance(x, UNNAMED):
        return x
    if isinstance(x, Sequence):
        return [_at_labels(data, names, item) for item in x]
    if is_labelled(x) and is_labelled(data):
        from .labels import at_labels_of

        return at_labels_of(data, x).transpose(..., *(dim for dim in data.dims if dim in x.dims))
    own = column_names(x)
    if is_indexed(x) and not own and names and (is_indexed(data) or _names_shared(x, names)):
        labels = sys.modules["pandas"].Index(names[-1])
        return x.iloc[positions(labels, x.index, "the columns")]
    if is_indexed(x) and is_indexed(data):
        if x.ndim > 1 and not names:  # the data is a list of its rows
            return x.iloc[:, positions(data.index, x.columns, "the columns")]
        x = x.iloc[positions(data.index, x.index, "the index")]
    return in_order(x, names or _names_shared(data, own), may_have_more=True)


def _with_axes(x: Operand, before: int, after: int = 0) -> Operand:
    index = (*[None] * before, ..., *[None] * after)
    return x.rearranged(lambda array: array[index]) if before or after else x


def _is_nested(data: Column) -> bool:
    """Whether pandas' data may hold Arrow's lists or structs, which have axes of their own."""
    dtypes = data.dtypes.tolist() if data.ndim > 1 else [data.dtype]
    return any(kind.kind == "O" for kind in dtypes)


def _indexed_like(a: Indexed, x: Indexed, axis: object) -> Operand:
    """The values of ``x`` at the labels of ``a``, with as many axes. ``axis`` is to be reduced."""
    if x.ndim > a.ndim:
        raise ValueError("a DataFrame cannot be matched to a Series; in a product, put it first")
    axes = range(a.ndim) if x.ndim == a.ndim else [axis_for(a, x.index, axis)]
    for own, i in enumerate(axes):
        found = positions(a.axes[i], x.axes[own], ("the index", "the columns")[i])
        x = x if isinstance(found, slice) else x.take(found, axis=own)
    spread = tuple(slice(None) if i in axes else None for i in range(a.ndim))
    return operand(x).rearranged(lambda array: array[spread])


def _matched_in_pandas(data: Column, depth: int, x: Column, axis: Any) -> Operand:
    """``data`` is ``depth`` lists deep in what is reduced along ``axis``."""
    ndim = operand(data.iloc[:0]).data.ndim if _is_nested(data) else data.ndim
    if depth and axis is not None:
        axes = [i - depth for i in normalize_axis_tuple(axis, depth + ndim) if i >= depth]
        is_reordered = not x.index.equals(data.index) and data.index.isin(x.index).all()
        if not axes and x.ndim == 1 and not is_reordered:  # it may have a value for each item
            return operand(x)
        axis = tuple(axes)
    found = _indexed_like(data, x, axis)
    return _with_axes(found, depth, ndim - found.data.ndim)


def _align_by_name(a: Any, x: Any) -> Operand:
    """The labelled ``x``, arranged so that it broadcasts by name to ``a``."""
    from .labels import at_labels_of, expand_to_dims

    if x.ndim == 0:
        return operand(x, lazy=True)
    if not is_labelled(a):
        raise TypeError(
            f"an operand has the dimensions {x.dims}, but the data has no labels to match them "
            "to. Pass the data as a DataArray too. xarray's reduce() strips the labels, so in its "
            "place use .efp.mean(dim, weights=...) and the like, which `import efp.xarray` adds"
        )
    if not set(x.dims) <= set(a.dims):
        raise ValueError(
            f"an operand has the dimensions {x.dims}, but the data only has {a.dims}; put the "
            "operand with more dimensions first in a product, and for weights with a dimension "
            "of their own use the accessor that `import efp.xarray` adds"
        )
    return operand(at_labels_of(a, x), lazy=True).rearranged(
        lambda array: expand_to_dims(array, x.dims, a.dims)
    )


@in_default_mode
def _matched(a: object, x: Column, other: Column, axis: object) -> Operand:
    """``other`` is the first of ``x`` that has labels."""
    if is_labelled(x):
        return _align_by_name(a, x)
    data, depth = first_with_labels(a)
    if data is None:
        return operand(x, lazy=True)
    if is_indexed(other) and is_labelled(data):
        raise TypeError(
            f"a pandas {type(other).__name__} cannot be matched to the labels of xarray's data; "
            "make a DataArray of it"
        )
    if is_indexed(x) and is_indexed(data):
        is_table_of_rows = x.ndim > data.ndim and (depth or column_names(data))
        has_structs = _is_nested(x) and len(column_names(x)) >= x.ndim
        if not (is_table_of_rows or has_structs):
            return _matched_in_pandas(data, depth, x, axis)
    names = column_names(data)
    found = operand(_at_labels(data, names, x))
    runs_along_columns = is_indexed(x) and x.ndim == found.data.ndim and _names_shared(x, names)
    return _with_axes(found, depth + len(names)) if runs_along_columns else found


def matched(a: object, x: object, axis: object) -> Operand:
    """``x``, arranged by its labels, if it has any, so that it broadcasts to ``a``.

    ``axis`` only decides whether a Series runs along the rows or the columns of a table.
    """
    if type(x) is np.ndarray:
        return Operand(x)
    other, _ = first_with_labels(x)
    return operand(x, lazy=True) if other is None else _matched(a, x, other, axis)


def describe_kept_labels(x: object, skipped_axes: Shape = ()) -> str:
    """What ranks must agree on for their elements to belong together."""
    return "" if type(x) is np.ndarray else _describe(x, skipped_axes)


@in_default_mode
def _describe(x: object, skipped_axes: Shape) -> str:
    item, depth = first_with_labels(x)
    skipped = tuple(axis - depth for axis in skipped_axes)
    text = describe_labels(item, skipped)
    described = 2 if is_instance(item, "pandas", "DataFrame") else 1
    for axis, names in enumerate(column_names(item), 1):
        if axis >= described and axis not in skipped:
            text += f", labels {list(names)}"
    return text
