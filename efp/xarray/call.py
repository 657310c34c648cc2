"""One call of the accessor: which variables it reduces, and the labels of its result."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, TypeAlias

import xarray as xr

from .._operands.convert import operand
from .._operands.labels import expand_to_dims
from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks
from .._typing import Array
from .coordinates import Coordinates, coordinates_of
from .dates import Date, as_dates, as_durations, epochs_of
from .fields import (
    Dims,
    Field,
    Second,
    checked_weights,
    holds_numbers,
    matched,
    sparse_weights_for,
    variable_of,
)
from .pairs import second_of
from .ranks import fingerprint, refuse_replicas
from .rules import PART, Method
from .sparse_weights import SparseWeights, holds_sparse
from .subclasses import in_class_of

Data: TypeAlias = xr.DataArray | xr.Dataset
GivenDims: TypeAlias = Hashable | Iterable[Hashable] | None
Variables: TypeAlias = dict[Hashable, xr.Variable]
_LINKS = ("bounds", "climatology")  # the attributes by which CF names a coordinate's bounds


def bounds_in(data: xr.Dataset | Coordinates) -> dict[Hashable, Hashable]:
    """The names of the CF bounds, each with that of its coordinate."""
    return {
        source[key]: name
        for name, variable in data.variables.items()
        for source in (variable.attrs, variable.encoding)
        for key in _LINKS
        if isinstance(source.get(key), str) and source[key] in data.variables
    }


def _without_links(labels: Coordinates, bounds: Set[Hashable]) -> Coordinates:
    """A coordinate that names bounds which are gone would make a file invalid."""

    def unlinked(source: Mapping[Hashable, object]) -> dict[Hashable, object]:
        return {k: x for k, x in source.items() if not (k in _LINKS and str(x) in bounds)}

    if not bounds:
        return labels
    variables = {name: x.copy(deep=False) for name, x in labels.variables.items()}
    for x in variables.values():
        x.attrs, x.encoding = unlinked(x.attrs), unlinked(x.encoding)
    return labels._replace(variables=variables)


def named_dims(dim: Any, known: Dims) -> Dims:
    if dim is None or dim is ...:
        return known
    is_one = (
        isinstance(dim, str)
        or not isinstance(dim, Iterable)
        or (isinstance(dim, tuple) and dim in known)
    )
    dims = (dim,) if is_one else tuple(dim)
    if missing := [d for d in dims if d not in known]:
        raise ValueError(f"dimensions {missing} not found in the dimensions {known}")
    if len(set(dims)) < len(dims):
        raise ValueError(f"a dimension is repeated in {dims}")
    return dims


def keeps_attrs(keep_attrs: bool | None) -> bool:
    option = xr.get_options()["keep_attrs"]
    return bool(option if keep_attrs is None else keep_attrs)  # the option "default" keeps them


def has_numbers_as_objects(variable: xr.Variable) -> bool:
    """xarray reduces such variables with weights and in windows, and otherwise drops them."""
    return variable.dtype == object and holds_numbers(variable.data)


def refuse_dtype_of_times(data: xr.Variable, method: Method) -> None:
    if method.dtype is not None and data.dtype.kind in "mM":
        raise TypeError(f"dtype= is for numbers; a {method.name} of times keeps their unit")


def refuse_filter(data: Data, weights: xr.DataArray | None, along: Iterable[Hashable]) -> None:
    """Weights with a dimension of their own and none of ``along`` would only repeat the result."""
    dims = weights.dims if isinstance(weights, xr.DataArray) else ()
    if (own := [dim for dim in dims if dim not in data.dims]) and set(along).isdisjoint(dims):
        raise ValueError(
            f"the weights have the dimensions {own}, which the data lacks, and none of "
            f"{list(along)}, so they would be the same throughout each window or group. For a "
            "filter, use .efp.rolling(...).mean(window_weights=...) or .sum. For blocks, give the "
            "data those dimensions with xarray's coarsen(...).construct(...), and call "
            f".efp.mean({own}, weights=...) on that"
        )


class Call:
    """A plain reduction or a cumulative sum, and the base of the other calls.

    Making it checks this rank's operands. A ``partner`` has the ids of groups, matched to the
    data. With a second variable, those that have none of the reduced dimensions are dropped.
    """

    takes_sparse_weights = True

    def __init__(
        self,
        data: Data,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        ranks: AnyRanks = ALONE,
        partner: xr.DataArray | None = None,
    ) -> None:
        self.data, self.method, self.ranks = data, method.checked(), ranks
        self.second: Second | None = None
        self.sparse: SparseWeights | None = None
        if method.is_pair:
            self.second, self.method = second_of(data, self.method, ranks)
            dim = list(self.second.dims) if dim is None and method.own_dims else dim
        self.added = [x for x in (self.second and self.second.labelled, partner) if x is not None]
        if weights is not None:
            weights = self._checked(weights)
            self.added.append(weights)
        self.partner, self.weights = partner, weights
        known = dict.fromkeys(d for x in (data, *self.added) for d in x.dims)
        self.reduced = named_dims(dim, tuple(known))
        self.fields: dict[Hashable, Field] = {}
        self.unchanged: Variables = {}
        self.bounds: Variables = {}
        self.epochs: dict[Hashable, Date] = {}  # of the variables that hold cftime's dates
        if isinstance(data, xr.Dataset):
            self._sort_variables(data)
        else:
            variable = self._with_dates_counted({None: data.variable})[None]
            refuse_dtype_of_times(variable, method)
            self.fields[None] = self._field(variable, partner, weights)

    def _checked(self, weights: xr.DataArray) -> xr.DataArray:
        labelled = [self.data, *self.added]
        if not holds_sparse(weights):
            return checked_weights(matched(labelled, weights, "weights"), self.method)
        if self.keeps_dims or not self.takes_sparse_weights:
            raise TypeError(
                "sparse weights are for plain reductions, not for groups, windows or running sums; "
                "apply them first, with .efp.weighted(weights), or make them dense with .as_numpy()"
            )
        self.sparse = sparse_weights_for(labelled, weights)
        return self.sparse.frame

    @property
    def keeps_dims(self) -> bool:
        return self.method.is_cumulative

    def takes(self, variable: xr.Variable) -> bool:
        """Whether a variable whose dtype is no number has this reduction."""
        if self.weights is None:
            return self.method.takes(variable.dtype)
        # A weighted sum of durations soon overflows, which would cost the other variables.
        is_small = self.method.name in ("mean", "sum_of_weights")
        return (is_small and self.method.takes(variable.dtype)) or has_numbers_as_objects(variable)

    def reduces_without_axes(self) -> bool:
        """Whether numbers with none of the reduced dimensions change."""
        return not (self.method.is_identity_without_axes or self.method.is_pair)

    def keeps_attrs_of(self, name: Hashable) -> bool:
        return True

    def may_be_replica(self, field: Field) -> bool:
        """Whether it lacks a reduced dimension, which may be the one that the ranks split."""
        return 0 < len(field.arrays.axes) < len(self.reduced)

    def partner_for(self, variable: xr.Variable) -> xr.DataArray | None:
        return self.partner

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        return self.labelled(field, self.method(field.arrays, ranks))

    def labelled(self, field: Field, values: Array) -> xr.Variable:
        last = self.method.own_dims
        if field.rows is None:
            return variable_of((*(field.dims if self.keeps_dims else field.kept), *last), values)
        result = field.unfolded(values, field.rows, last)
        return result.transpose(*(dim for dim in field.sizes if dim in result.dims), *last)

    def labels(self) -> Coordinates:
        """The coordinates of the data, and of the dimensions that other operands add."""
        labels = coordinates_of(self.data.coords)
        data_vars = self.data.data_vars if isinstance(self.data, xr.Dataset) else ()
        for x in self.added:
            # A scalar of that name would mislabel the operand's own dimension.
            labels = labels.without((labels.variables.keys() - labels.dims).intersection(x.dims))
            taken = {*labels.variables, *data_vars}
            if not taken.issuperset(x.coords):
                labels = labels.joined(coordinates_of(x.coords).without(taken))
        return labels

    def kept_labels(self) -> Coordinates:
        gone = self.reduced
        if self.method.keepdims and isinstance(self.data, xr.DataArray) and self.ranks is ALONE:
            gone = tuple(dim for dim in gone if self.data.sizes.get(dim) != 1)  # as in xarray
        return self.labels().without_dims(gone)

    def _with_dates_counted(self, variables: Variables) -> Variables:
        """For a mean or an extreme, cftime's dates become durations."""
        if self.method.name not in ("mean", "min", "max") or self.keeps_dims:
            return variables
        self.epochs = epochs_of(variables, self.ranks)
        return {
            name: as_durations(x, self.epochs[name]) if name in self.epochs else x
            for name, x in variables.items()
        }

    def _field(
        self, variable: xr.Variable, partner: xr.DataArray | None, weights: xr.DataArray | None
    ) -> Field:
        operands = [None if x is None else x.variable for x in (partner, weights)]
        # Ranks may hold the reduced dimensions in different places.
        reorder = self.ranks is not ALONE and not self.keeps_dims
        if self.sparse is None or weights is None:
            return Field(variable, operands[0], operands[1], self.reduced, reorder, self.second)
        field = Field(variable, None, None, (*self.reduced, *weights.dims), reorder, self.second)
        field.weigh_by(self.sparse, self.reduced)
        return field

    def _sort_variables(self, data: xr.Dataset) -> None:
        """Each is reduced, left as it is, or dropped."""
        bounds, reduced = bounds_in(data), set(self.reduced)
        variables = {name: data.variables[name] for name in data.data_vars}
        variables |= self._with_dates_counted(
            {k: x for k, x in variables.items() if k not in bounds and reduced & set(x.dims)}
        )
        for name, variable in variables.items():
            is_number = variable.dtype.kind in "biufc"  # pandas' nullable dtypes included
            if name in bounds:
                if self.keeps_dims:
                    self.bounds[name] = variable
                elif reduced.isdisjoint(data.variables[bounds[name]].dims):
                    # Joining files repeats the bounds of latitude along time.
                    copies = [d for d in variable.dims[:-1] if d in reduced and data.sizes[d]]
                    self.bounds[name] = (
                        variable.isel(dict.fromkeys(copies, 0)) if copies else variable
                    )
            elif reduced.isdisjoint(variable.dims):
                if is_number and self.reduces_without_axes():
                    self.fields[name] = self._field(variable, None, None)
                elif not self.second:
                    self.unchanged[name] = variable
            elif is_number or self.takes(variable):
                partner = self.partner_for(variable)
                own = {d for x in (variable, self.second, partner) if x is not None for d in x.dims}
                lacks = [d for d in data.dims if d not in own]
                weights = weights_without(self.weights, lacks, self.reduced, self.method, name)
                self.fields[name] = self._field(variable, partner, weights)

    def _describe(self, fields: dict[Hashable, Field]) -> str:
        """What ranks must agree on."""
        described = []
        for name, field in fields.items():
            values, axes, present, weights, *_ = field.arrays
            for array in filter(is_lazy, (values, weights)):
                operand(array)  # which refuses it
            kind = "nullable" * (present is not None)
            kind += values.dtype.name * (values.dtype.kind in "mM")
            own = f"{'the data' if name is None else repr(name)} {'reduced' if axes else 'left'}"
            described.append(f"{own} to {list(field.kept)} {kind}".rstrip())
        kept = self.kept_labels()
        return (
            f"{self.method.name} over {sorted(map(str, self.reduced))}, the only dimensions that "
            f"ranks may split, with the kept coordinates {sorted(map(str, kept.variables))} "
            f"(checksum {fingerprint(kept.variables)}) and {', '.join(described)}"
        )

    def _replica_digests(self, fields: dict[Hashable, Field]) -> dict[Hashable, str]:
        pieces = {}
        for name, field in fields.items():
            if self.may_be_replica(field) and not self.method.is_extreme:
                labels = self.labels()
                lacking = [dim for dim in labels.dims if dim not in field.dims]
                parts = {**labels.without_dims(lacking).variables, name: field.variable}
                pieces[name] = fingerprint(parts) if field.variable.size else ""
        return pieces

    def agreed_fields(self) -> dict[Hashable, Field]:
        """In an order that all ranks share, once they are known to make the same call."""
        fields = dict(sorted(self.fields.items(), key=lambda item: str(item[0])))
        if self.ranks is not ALONE:
            description, pieces = self._describe(fields), self._replica_digests(fields)
            lacking = f", of which {list(pieces)} lack a dimension" * bool(pieces)
            self.ranks.exchange(description + lacking)
            refuse_replicas(pieces, self.ranks)
        return fields

    def variables(self) -> Variables:
        """The result's, without attributes or bounds."""
        results = dict(self.unchanged)
        for name, field in self.agreed_fields().items():
            is_split = field.arrays.axes or isinstance(self.data, xr.DataArray)
            try:
                result = self.compute(field, self.ranks if is_split else ALONE)
            except (TypeError, ValueError, OverflowError) as error:
                if name is not None:
                    error.add_note(f"in the variable {name!r}")
                raise
            result = as_dates(result, self.epochs[name]) if name in self.epochs else result
            results[name] = self.with_reduced_dims(result, field)
        return results

    def with_reduced_dims(self, result: xr.Variable, field: Field) -> xr.Variable:
        """With ``keepdims`` they are back in their places, one long."""
        if not self.method.keepdims:
            return result
        dims = (*field.sizes, *self.method.own_dims)
        return xr.Variable(dims, expand_to_dims(result.data, result.dims, dims))

    def _lines(self, results: Variables) -> Variables:
        return {
            part if name is None else f"{name}_{part}": results[name].isel({PART: i})
            for name in self.fields
            for i, part in enumerate(("slope", "intercept"))
        }

    def result(self, keep_attrs: bool | None, labels: Coordinates | None = None) -> Any:
        data, results, keep = self.data, self.variables() | self.bounds, keeps_attrs(keep_attrs)
        own_attrs = data.attrs if keep and self.keeps_attrs_of(None) else {}
        if labels is None:
            labels = self.labels() if self.keeps_dims else self.kept_labels()
        if isinstance(data, xr.DataArray) and not self.method.own_dims:
            results[None].attrs = own_attrs
            return labels.around(results[None], data)
        if isinstance(data, xr.Dataset):
            labels = _without_links(labels, bounds_in(data).keys() - {*results, *labels.variables})
        if self.method.own_dims:
            coords = labels.for_xarray()
            attrs = own_attrs if isinstance(data, xr.Dataset) else {}
            return in_class_of(data, xr.Dataset(self._lines(results) | self.bounds, coords, attrs))
        assert isinstance(data, xr.Dataset)
        variables = {
            # The encoding of what has changed, such as its packing, may no longer fit it.
            name: xr.Variable(
                x.dims,
                x.data,
                given.attrs if keep and self.keeps_attrs_of(name) else {},
                given.encoding if x is given else {},
            )
            for name, given in data.variables.items()
            if (x := results.get(name)) is not None
        }
        return in_class_of(data, labels.with_variables(variables, own_attrs))


def weights_without(
    weights: xr.DataArray | None,
    lacks: Iterable[Hashable],
    reduced: Dims,
    method: Method,
    name: Hashable,
) -> xr.DataArray | None:
    """The weights for what lacks some dimensions. Repeating it along one would scale its sum."""
    shared = [] if weights is None else [d for d in weights.dims if d in reduced]
    lacking = [d for d in shared if d in lacks]
    if lacking and lacking == shared:
        return None
    if lacking and method.grows_with_repeats:
        raise ValueError(
            f"{name!r} lacks the dimensions {lacking} of the weights, so it would be counted "
            "once for each of their labels; drop it, or broadcast it if that is meant"
        )
    return weights
