"""The statistics of groups: reductions and running sums with ``by=``."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable

import numpy as np
import xarray as xr

from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks
from .._typing import Array
from .call import Call, Data, GivenDims, Variables
from .coordinates import Coordinates
from .fields import Dims, Field, matched, variable_of, with_nan_for_masks
from .group_ids import GroupAxis
from .rules import Arrays, Method, ready_for_nan
from .sparse_weights import holds_sparse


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


class GroupedCall(Call):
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


class RunningCall(Call):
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


class MembersCall(Call):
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
