"""``groupby``, ``groupby_bins`` and ``resample``: reductions with ``by=``."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
import xarray as xr
from xarray.core import groupby, resample
from xarray.groupers import Grouper

from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks
from .._run import take_in_chunks
from .._typing import Array
from .call import Call, Data, GivenDims, Variables, bounds_in, named_dims, refuse_filter
from .coordinates import Coordinates
from .fields import Dims, Field, matched, variable_of, with_nan_for_masks
from .group_ids import GroupAxis, combined_ids, group_axis, labels_of
from .methods import Labelled, WithCumsum, WithExtremes, WithPairs
from .rules import Arrays, Method, ready_for_nan
from .sparse_weights import holds_sparse
from .stand_in import Operator, swapped, with_operators
from .subclasses import in_class_of, without_subclass

_Grouped: TypeAlias = tuple[list[GroupAxis], xr.Variable]  # and their ids together
_ENTRIES = "__efp_entries__"


def _only_where(x: xr.Variable, condition: xr.Variable, method: Method) -> xr.Variable:
    kept: xr.Variable = xr.Variable(x.dims, ready_for_nan(x.data, method.dtype)).where(condition)
    return kept


def _without_strays(field: Field, arrays: Arrays, is_member: xr.Variable) -> Arrays:
    """Integers in no group, such as fill values, must not overflow."""
    values = arrays.values
    if values.dtype.kind not in "ium" or not {*is_member.dims} <= {*field.dims}:
        return arrays
    spread = field.spread(is_member.data, is_member.dims)
    return arrays._replace(values=np.where(spread, values, values.dtype.type(0)))


class _GroupedCall(Call):
    takes_sparse_weights = False

    def __init__(
        self,
        data: Data,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        ranks: AnyRanks,
        axes: list[GroupAxis],
        ids: xr.Variable,
    ) -> None:
        self.axes: list[GroupAxis] = axes
        self.group_sizes = {axis.name: axis.size for axis in axes}
        self.groups = math.prod(self.group_sizes.values())
        if isinstance(data, xr.Dataset):  # labels that are a variable become the coordinate
            data = data.drop_vars(set(data.data_vars) & set(self.group_sizes))
        super().__init__(data, method, dim, weights, ranks, xr.DataArray(ids))
        for name in self.group_sizes:
            if name not in self.reduced and any(name in x.dims for x in (data, *self.added)):
                raise ValueError(
                    f"the groups' name {name!r} is that of a kept dimension; rename the labels"
                )

    @property
    def ids(self) -> xr.Variable:
        assert self.partner is not None
        return self.partner.variable

    def partner_for(self, variable: xr.Variable) -> xr.DataArray | None:
        own = (*variable.dims, *(self.second.dims if self.second else ()))
        return None if set(self.ids.dims).isdisjoint(own) else self.partner

    def kept_labels(self) -> Coordinates:
        reduced, ids = set(self.reduced), self.ids
        if isinstance(self.data, xr.DataArray) and ids.dims == tuple(self.group_sizes):
            is_identity = self.ranks is ALONE and np.array_equal(ids, np.arange(self.groups))
            reduced -= set(ids.dims if is_identity else ())  # xarray then keeps what lies along it
        labels = self.labels().without_dims(reduced)
        replaced = {id(labels.indexes[x]) for x in self.group_sizes if x in labels.indexes}
        levels = [name for name, index in labels.indexes.items() if id(index) in replaced]
        parts = [labels.without({*self.group_sizes, *levels}), *(x.coords for x in self.axes)]
        return functools.reduce(Coordinates.joined, parts)

    @functools.cached_property
    def _is_occupied(self) -> xr.Variable | None:
        """Where each group has an element, along the labels' kept dimensions. None for all."""
        occupied = self.axes[0].is_occupied
        kept = sorted(set(self.ids.dims) - set(self.reduced), key=str)  # alike on all ranks
        if occupied is None or len(self.axes) > 1 or kept:
            ids = self.ids.transpose(*kept, ...).data
            ones = np.broadcast_to(True, ids.shape)
            arrays = Arrays(ones, tuple(range(len(kept), ids.ndim)), ids=ids, groups=self.groups)
            occupied = Method("sum", False)(arrays, self.ranks) > 0
        if not is_lazy(occupied) and occupied.all():
            return None
        shape = (*occupied.shape[:-1], *self.group_sizes.values())
        return xr.Variable((*kept, *self.group_sizes), occupied.reshape(shape))

    def _blanked(self, result: xr.Variable) -> xr.Variable:
        """In xarray a group with no element is missing, whatever the statistic."""
        if (occupied := self._is_occupied) is None:
            return result
        if lacking := [dim for dim in occupied.dims if dim not in result.dims]:
            occupied = occupied.any(lacking)
            if occupied.chunks is None and occupied.all():
                return result
        return _only_where(result, occupied, self.method)

    def _in_order(self, result: xr.Variable, field_dims: Dims) -> xr.Variable:
        """In xarray one grouper's axis is first in a Dataset, or replaces that of 1-D labels."""
        names = tuple(self.group_sizes)
        others = tuple(dim for dim in result.dims if dim not in names)
        place = len(others)
        if len(names) == 1 and isinstance(self.data, xr.Dataset):
            place = 0
        elif len(names) == 1 == self.ids.ndim and self.ids.dims[0] in field_dims:
            place = sum(dim in others for dim in field_dims[: field_dims.index(self.ids.dims[0])])
        order = (*others[:place], *names, *others[place:])
        return result if order == result.dims else result.transpose(*order)

    def _for_every_group(self, variable: xr.Variable) -> xr.Variable:
        repeated = variable.set_dims({**self.group_sizes, **variable.sizes}).copy()
        return self._in_order(self._blanked(repeated), ())

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        if field.partner is None:
            return self._for_every_group(super().compute(field, ranks))
        ids = field.spread(self.ids.data, self.ids.dims)
        arrays = field.repeated(self.ids.dims)._replace(ids=ids, groups=self.groups)
        result = field.unfolded(self.method(arrays, ranks), self.group_sizes, self.method.own_dims)
        result = self._blanked(result) if self.method.name == "sum" else result
        own = (*field.variable.dims, *(self.second.dims if self.second else ()))
        return self._in_order(result, tuple(dict.fromkeys(own)))

    def variables(self) -> Variables:
        if self.ranks is not ALONE:
            _ = self._is_occupied  # now, since ranks may differ in the variables that need it
        results = super().variables()
        return results | {name: self._for_every_group(x) for name, x in self.unchanged.items()}


class _RunningCall(Call):
    """``cumsum`` within each group. An element that is in none is NaN."""

    def __init__(
        self,
        data: Data,
        method: Method,
        dim: list[Hashable],
        weights: xr.DataArray | None,
        ranks: AnyRanks,
        ids: xr.Variable,
        groups: int,
    ) -> None:
        if not set(ids.dims) <= set(data.dims):
            raise ValueError(
                "groups that overlap have no cumsum, since an element is in several; select one "
                "group's elements, and call .efp.cumsum on them"
            )
        if ids.ndim > 1 and set(dim) != set(ids.dims) and not set(dim).isdisjoint(ids.dims):
            raise ValueError(
                f"a cumsum by labels of {ids.dims} runs along just those, or others; for some of "
                "them, call data.where(labels == label).efp.cumsum(dim) for each label"
            )
        if len(dim) > 1 and ranks is not ALONE:
            raise ValueError(
                "with comm=, a cumulative sum runs along exactly one dimension; name the one "
                "that the ranks split"
            )
        self.is_member: xr.Variable | None = None
        has_strays = is_lazy(ids.data) or bool(ids.data.min(initial=0) < 0)
        if ranks.maximum("the elements in no group", [float(has_strays)])[0]:
            self.is_member = ids >= 0
            ids = xr.Variable(ids.dims, np.where(ids.data < 0, groups, ids.data.astype(np.intp)))
        # Unsigned ids show that no output is masked, also if they are lazy.
        self.ids = ids.astype(np.uintp) if is_lazy(ids.data) else ids
        super().__init__(data, method, dim, weights, ranks, xr.DataArray(ids))

    def partner_for(self, variable: xr.Variable) -> xr.DataArray | None:
        return None if set(self.ids.dims).isdisjoint(variable.dims) else self.partner

    def _flattened(self, field: Field, arrays: Arrays) -> Array:
        """As in xarray, the elements follow each other in the order of the labels' dimensions."""
        order = [field.dims.index(dim) for dim in self.ids.dims]
        order = [i for i in range(len(field.dims)) if i not in order] + order
        count = len(order) - self.ids.ndim

        def in_line(array: Array) -> Array:
            array = array.transpose(order)
            kept = array.shape[:count]
            return np.broadcast_to(array, kept + self.ids.shape).reshape(*kept, self.ids.size)

        sums = self.method(arrays.changed(in_line)._replace(axes=(count,)), ALONE)
        return sums.reshape(sums.shape[:count] + self.ids.shape).transpose(
            np.argsort(order).tolist()
        )

    def _group_by_group(self, field: Field, arrays: Arrays) -> Array:
        """Along the labels' one dimension and others."""
        axis, ids = field.dims.index(self.ids.dims[0]), self.ids.values
        order = np.argsort(ids, kind="stable")

        def taken(places: Array, array: Array) -> Array:
            index: tuple[slice | Array, ...] = (*[slice(None)] * axis, places)
            return array[index] if array.shape[axis] > 1 else array

        parts = [
            self.method(arrays._replace(ids=None).changed(functools.partial(taken, own)), ALONE)
            for own in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)
        ]
        return taken(np.argsort(order), np.concatenate(parts, axis))

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        if field.partner is None:
            return super().compute(field, ranks)
        arrays = field.repeated(self.ids.dims)
        if self.is_member is not None:
            arrays = _without_strays(field, arrays, self.is_member)
        if set(self.ids.dims).isdisjoint(self.reduced):
            return variable_of(field.dims, self.method(arrays, ranks))
        arrays = arrays._replace(ids=field.spread(self.ids.data, self.ids.dims))
        if len(arrays.axes) == 1:
            return variable_of(field.dims, with_nan_for_masks(self.method(arrays, ranks)))
        several = self._flattened if self.ids.ndim > 1 else self._group_by_group
        return variable_of(field.dims, with_nan_for_masks(several(field, arrays)))

    def variables(self) -> Variables:
        results = super().variables()
        for name, x in results.items():  # xarray repeats what lacks the labels' dimensions
            if sizes := {dim: n for dim, n in self.ids.sizes.items() if dim not in x.dims}:
                results[name] = x.set_dims({**sizes, **x.sizes}).copy()
        if self.is_member is None:
            return results
        return {name: _only_where(x, self.is_member, self.method) for name, x in results.items()}


def _reduced_dims(dim: GivenDims, data: Data, ids: xr.Variable, *added: object) -> list[Hashable]:
    """A dimension that only the labels have, as overlapping seasons make, is always among them."""
    known = tuple(dict.fromkeys(d for x in (data, ids, *added) for d in getattr(x, "dims", ())))
    dims = ids.dims if dim is None else named_dims(dim, known)
    if set(ids.dims).isdisjoint(dims):
        return list(dims)
    return [*dims, *(d for d in ids.dims if d not in data.dims and d not in dims)]


class _MembersCall(Call):
    """Reducing other dimensions than the labels' only leaves out what is in no group."""

    takes_sparse_weights = False

    def __init__(
        self,
        data: Data,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        ranks: AnyRanks,
        ids: xr.Variable,
    ) -> None:
        is_member = ids >= 0
        self.is_member = None if ids.chunks is None and is_member.all() else is_member
        if self.is_member is not None and ids.chunks is None and ids.ndim == 1:
            members = {ids.dims[0]: is_member.values}
            if method.is_pair:
                other = matched([data], method.other, "the second variable")
                method = method._replace(other=other.isel(members, missing_dims="ignore"))
            if weights is not None and not holds_sparse(weights):
                weights = matched([data], weights, "weights").isel(members, missing_dims="ignore")
            data, self.is_member = data.isel(members), None
        super().__init__(data, method, dim, weights, ranks)

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        if self.is_member is not None:
            field.arrays = _without_strays(field, field.arrays, self.is_member)
        return super().compute(field, ranks)

    def variables(self) -> Variables:
        results = super().variables()
        if self.is_member is None:
            return results
        return {name: _only_where(x, self.is_member, self.method) for name, x in results.items()}


def _chunks_along(data: Data, dims: Dims) -> tuple[int, ...]:
    """Those of the lazy variables, if they agree and there is one dimension."""
    variables = data.data_vars.values() if isinstance(data, xr.Dataset) else [data]
    found = {x.variable.chunksizes.get(dim) for x in variables for dim in dims} - {None}
    lengths = found.pop() if len(dims) == 1 == len(found) else None
    return lengths if lengths and all(lengths) else ()


def _spread(other: Data, name: Hashable, ids: xr.DataArray, lengths: tuple[int, ...]) -> Data:
    """As ``other.isel({name: ids})``, with lazy variables in chunks of these lengths."""
    if ids.dims[0] != name and ids.dims[0] in other.dims:
        return other.isel({name: ids})
    whole = other.to_dataset(name=_ENTRIES) if isinstance(other, xr.DataArray) else other
    spread = {
        key: xr.Variable(
            [ids.dims[0] if dim == name else dim for dim in x.dims],
            take_in_chunks(x.data, ids.data, x.dims.index(name), lengths),
            x.attrs,
        )
        for key, x in whole.data_vars.items()
        if x.chunks and name in x.dims
    }
    rest = whole.drop_vars(spread).isel({name: ids}, missing_dims="ignore")
    result = rest.assign(spread)[list(whole.data_vars)].assign_coords(rest.coords)
    return result[_ENTRIES].rename(other.name) if isinstance(other, xr.DataArray) else result


def _with_each_group(data: Data, operate: Operator, other: Data, axis: GroupAxis) -> object:
    """Each element meets the entry of its group. As in xarray, those in no group are dropped."""
    name, ids = axis.name, xr.DataArray(axis.ids)
    if name not in other.dims:
        raise ValueError(
            f"the other operand needs the groups' dimension {name!r}, and has {tuple(other.dims)}"
        )
    if not (ids >= 0).all():
        data, ids = data.where(ids >= 0, drop=True), ids.where(ids >= 0, drop=True)
        ids = ids.fillna(0).astype(int)
    other = xr.align(other, axis.coords.for_xarray().to_dataset(), join="right", copy=False)[0]
    if data.chunks and not other.chunks:  # or all of it would be repeated in memory
        sizes = {dim: data.chunksizes[dim] for dim in other.dims if dim in data.chunksizes}
        other = other.chunk({**sizes, name: 1})
    other = other.drop_vars([name]) if name in data.dims else other
    lengths = _chunks_along(data, ids.dims)
    return operate(data, _spread(other, name, ids, lengths) if lengths else other.isel({name: ids}))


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
            if (
                self._kind == "resample"
                or has_gaps
                or _chunks_along(self._data, grouper.group.dims)
            ):
                axis: GroupAxis = self._grouped(ALONE)[0][0]
                if axis.ids.chunks is None and {*axis.ids.dims} <= {*self._data.dims}:
                    return _with_each_group(self._data, operate, other, axis)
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
            return _RunningCall(data, method, reduced, weights, ranks, ids, groups).result(
                keep_attrs
            )
        if set(ids.dims).isdisjoint(reduced):
            call = _MembersCall(without_subclass(data), method, reduced, weights, ranks, ids)
            return in_class_of(data, call.result(keep_attrs))
        result = _GroupedCall(data, method, reduced, weights, ranks, axes, ids).result(keep_attrs)
        if self._options["restore_coord_dims"] and isinstance(result, xr.DataArray):
            return result.transpose(*result.dims)
        if isinstance(result, xr.Dataset) and self._kind != "resample":
            # xarray's arithmetic with groups fails on a variable that lacks their dimension.
            return result.set_coords(list(bounds_in(result)))
        return result
