"""The coordinates of a result. xarray's own containers would spend most of a small call on them."""

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

import xarray as xr


class Coordinates(NamedTuple):
    variables: dict[Hashable, xr.Variable]
    indexes: dict[Hashable, xr.Index]

    def without(self, names: Collection[Hashable]) -> "Coordinates":
        """As in xarray's reductions, an index goes as soon as one of its coordinates does."""
        if not names:
            return self
        lost = {id(index) for name, index in self.indexes.items() if name in names}
        indexes = {name: index for name, index in self.indexes.items() if id(index) not in lost}
        variables = {
            name: x.to_base_variable() if name in self.indexes and name not in indexes else x
            for name, x in self.variables.items()
            if name not in names
        }
        return Coordinates(variables, indexes)

    def without_dims(self, dims: Iterable[Hashable]) -> "Coordinates":
        gone = set(dims)
        return self.without([k for k, x in self.variables.items() if not gone.isdisjoint(x.dims)])

    def joined(self, other: "Coordinates") -> "Coordinates":
        """Their names must differ."""
        return Coordinates(self.variables | other.variables, self.indexes | other.indexes)

    @property
    def dims(self) -> set[Hashable]:
        return {dim for x in self.variables.values() for dim in x.dims}

    def for_xarray(self) -> xr.Coordinates:
        return xr.Coordinates(self.variables, self.indexes)

    def around(self, variable: xr.Variable, model: xr.DataArray) -> xr.DataArray:
        """With the name and class of ``model``. A subclass hands on its state in ``_replace``."""
        own = {name: x.copy(deep=False) for name, x in self.variables.items()}
        return model._replace(variable, own, indexes=dict(self.indexes))

    def with_variables(
        self, variables: dict[Hashable, xr.Variable], attrs: dict[Hashable, object]
    ) -> xr.Dataset:
        """xarray's constructor, which aligns and merges, is needed only if a name has two roles."""
        dims = self.dims.union(*(x.dims for x in variables.values()))
        if not variables.keys().isdisjoint({*dims, *self.variables}):
            return xr.Dataset(variables, self.for_xarray(), attrs)
        both = variables | {name: x.copy(deep=False) for name, x in self.variables.items()}
        return xr.Dataset._construct_direct(
            both, set(self.variables), attrs=dict(attrs), indexes=dict(self.indexes)
        )


def coordinates_of(coords: xr.Coordinates) -> Coordinates:
    variables = dict(coords.variables)
    return Coordinates(variables, dict(coords.xindexes) if variables else {})


def indexed(name: Hashable, labels: xr.Variable) -> Coordinates:
    """The coordinate of the dimension ``name``, with the usual index."""
    index = xr.indexes.PandasIndex.from_variables({name: labels}, options={})
    return Coordinates(dict(index.create_variables({name: labels})), {name: index})
