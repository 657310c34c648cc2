"""What ``groupby``, ``groupby_bins`` and ``resample`` return."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
import xarray as xr
from xarray.core import groupby, resample
from xarray.groupers import Grouper

from .._ranks import ALONE, AnyRanks
from .call import Data, GivenDims, bounds_in, named_dims, refuse_filter
from .group_arithmetic import chunks_along, with_each_group
from .group_calls import GroupedCall, MembersCall, RunningCall
from .group_ids import GroupAxis, combined_ids, group_axis, labels_of
from .methods import Labelled, WithCumsum, WithExtremes, WithPairs
from .rules import Method
from .stand_in import Operator, swapped, with_operators
from .subclasses import in_class_of, without_subclass

_Grouped: TypeAlias = tuple[list[GroupAxis], xr.Variable]  # and their ids together


def _reduced_dims(dim: GivenDims, data: Data, ids: xr.Variable, *added: object) -> list[Hashable]:
    """A dimension that only the labels have, as overlapping seasons make, is always among them."""
    known = tuple(dict.fromkeys(d for x in (data, ids, *added) for d in getattr(x, "dims", ())))
    dims = ids.dims if dim is None else named_dims(dim, known)
    if set(ids.dims).isdisjoint(dims):
        return list(dims)
    return [*dims, *(d for d in ids.dims if d not in data.dims and d not in dims)]


@with_operators
class GroupBy(WithCumsum[Labelled], WithPairs[Labelled], WithExtremes[Labelled]):
    """The groups of ``groupby``, ``groupby_bins`` or ``resample``.

    With ``comm``, groups are matched by label, and every rank gets all of them, sorted.
    """

    def __init__(
        self,
        data: Data,
        groupers: list[tuple[object, Grouper]],
        kind: str,
        group: object,
        options: dict[str, object],
    ) -> None:
        """The last three are the method that makes xarray's own groups, and its arguments."""
        self._data: Data = data
        self._groupers, self._kind, self._group, self._options = groupers, kind, group, options
        self._alone: _Grouped | None = None  # kept for the next call
        self._xarrays: object = None  # likewise

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """An array on the left of an operator gives way only to xarray's own class of groups."""
        return groupby.GroupBy

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self._data, self._groupers, self._kind, self._group, self._options)

    def _own(self) -> Any:
        if self._xarrays is None:
            data, group = self._data, self._group
            if isinstance(group, xr.DataArray | xr.Variable):  # matched as for the statistics
                group = labels_of(data, group, ALONE)
            elif isinstance(group, list | tuple):  # in which xarray takes only names
                given = [x if isinstance(x, Hashable) else labels_of(data, x, ALONE) for x in group]
                labels = {x.name: x.variable for x in given if isinstance(x, xr.DataArray)}
                data, group = data.assign_coords(labels), [getattr(x, "name", x) for x in given]
            self._xarrays = getattr(data, self._kind)(group, **self._options)
        return self._xarrays

    def _own_class(self) -> type:
        is_array = isinstance(self._data, xr.DataArray)
        if self._kind == "resample":
            return resample.DataArrayResample if is_array else resample.DatasetResample
        return groupby.DataArrayGroupBy if is_array else groupby.DatasetGroupBy

    def _arguments(self) -> str:
        if self._kind == "resample":
            name, grouper = self._groupers[0]
            return f"{name}={getattr(grouper, 'freq', grouper)!r}"
        return ", ".join(repr(getattr(key, "name", key)) for key, _ in self._groupers)

    def __getattr__(self, name: str) -> Any:
        """``xr.apply_ufunc`` takes these for xarray's groups, and calls their private methods."""
        if (
            name.startswith("_")
            and not name.startswith("__")
            and hasattr(groupby.DataArrayGroupBy, name)
        ):
            return getattr(self._own(), name)
        return super().__getattr__(name)

    def __len__(self) -> int:
        return len(self._own())

    def __iter__(self) -> Iterator[tuple[Hashable, Labelled]]:
        return cast("Iterator[tuple[Hashable, Labelled]]", iter(self._own()))

    def __getitem__(self, label: Hashable) -> Any:
        return self._own()[label]

    def _operate(self, operate: Operator, other: object) -> Any:
        """xarray's own groups fail at this if they are periods, or if one is empty. On Dask they
        make a chunk of each step.
        """
        data = self._data
        if isinstance(data, xr.Dataset) and (bounds := [x for x in data if x in bounds_in(data)]):
            options = self._groupers, self._kind, self._group, self._options
            other = other.drop_vars(bounds, errors="ignore") if isinstance(other, Data) else other
            result = GroupBy(data.set_coords(bounds), *options)._operate(operate, other)
            return result.reset_coords(bounds)  # which as coordinates took no part
        own = self._own()
        if len(own.groupers) == 1 and isinstance(other, xr.DataArray | xr.Dataset):
            (grouper,) = own.groupers
            has_gaps = grouper.unique_coord.size < grouper.full_index.size
            if self._kind == "resample" or has_gaps or chunks_along(self._data, grouper.group.dims):
                axis: GroupAxis = self._grouped(ALONE)[0][0]
                if axis.ids.chunks is None and {*axis.ids.dims} <= {*self._data.dims}:
                    return with_each_group(self._data, operate, other, axis)
        return operate(own, other)

    if TYPE_CHECKING:  # with_operators makes them

        def __add__(self, other: Data) -> Any: ...

        __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = __add__
        __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __add__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if method == "__call__" and len(inputs) == 2:
            operate = functools.partial(ufunc, **kwargs)
            if inputs[0] is self:
                return self._operate(operate, inputs[1])
            return self._operate(swapped(operate), inputs[0])
        own = [x._own() if isinstance(x, GroupBy) else x for x in inputs]
        return getattr(ufunc, method)(*own, **kwargs)

    def _grouped(self, ranks: AnyRanks) -> _Grouped:
        if ranks is ALONE and self._alone:
            return self._alone
        axes = [group_axis(self._data, key, grouper, ranks) for key, grouper in self._groupers]
        if len({axis.name for axis in axes}) < len(axes):
            raise ValueError(f"the groupers' names must differ: {[axis.name for axis in axes]}")
        grouped = axes, combined_ids(axes)
        self._alone = grouped if ranks is ALONE else self._alone
        return grouped

    def _reduce(
        self,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        ranks: AnyRanks,
    ) -> Any:
        if method.keepdims:
            raise TypeError(
                "groups take no keepdims: their own dimension replaces those reduced; to add "
                "another, call expand_dims on the result"
            )
        data: Data = self._data
        axes, ids = self._grouped(ranks)
        reduced: list[Hashable] = _reduced_dims(dim, data, ids, method.other, weights)
        refuse_filter(data, weights, dict.fromkeys((*reduced, *data.dims)))
        if method.is_cumulative:
            groups = math.prod(axis.size for axis in axes)
            return RunningCall(data, method, reduced, weights, ranks, ids, groups).result(
                keep_attrs
            )
        if set(ids.dims).isdisjoint(reduced):
            call = MembersCall(without_subclass(data), method, reduced, weights, ranks, ids)
            return in_class_of(data, call.result(keep_attrs))
        result = GroupedCall(data, method, reduced, weights, ranks, axes, ids).result(keep_attrs)
        if self._options["restore_coord_dims"] and isinstance(result, xr.DataArray):
            return result.transpose(*result.dims)
        if isinstance(result, xr.Dataset) and self._kind != "resample":
            # xarray's arithmetic with groups fails on a variable that lacks their dimension.
            return result.set_coords(list(bounds_in(result)))
        return result
