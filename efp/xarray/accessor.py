"""The ``.efp`` accessor, which translates labels and calls efp's array functions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from xarray.groupers import BinGrouper, Grouper, Resampler, TimeResampler, UniqueGrouper

from .._ranks import AnyRanks, ranks_of
from .._run.dask_planning import explaining_gaps
from .._typing import Comm, DType, DTypeLike
from .call import Call, GivenDims, named_dims
from .fields import Field, refuse_unlabelled
from .groups import GroupBy
from .integrals import IntegralCall
from .methods import Duration, WithCumsum, WithExtremes, WithPairs
from .products import dot_call
from .rolling import Rolling
from .rules import Method
from .sparse_weights import entries_of, holds_sparse, with_entries
from .stand_in import refusing_operators
from .windows import Coarsen, CoordFunc, by_dimension, checked_lengths

_Data = TypeVar("_Data", xr.DataArray, xr.Dataset)
_Labels: TypeAlias = Hashable | xr.DataArray | xr.Variable


def _refuse_retired(squeeze: bool, eagerly_compute_group: bool | None) -> None:
    if squeeze or eagerly_compute_group:
        raise ValueError("as in xarray, squeeze and eagerly_compute_group can only be False")


def _counts_as_integers(weights: DType, method: Method) -> bool:
    """As xarray takes bools, which makes the result float64."""
    return weights.kind == "b" and method.name != "sum"


class _WeightedCall(Call):
    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        """In xarray, narrow integers with float32 weights give float32."""
        arrays, method = field.arrays, self.method
        values, weights = arrays.values, arrays.weights
        if self.sparse and weights is not None and _counts_as_integers(weights.dtype, method):
            weights = with_entries(weights, entries_of(weights).astype(int))
        is_own = method.dtype is None and not method.is_pair
        if is_own and weights is not None and values.dtype.kind in "biu":
            product = np.result_type(values.dtype, weights.dtype)
            method = method._replace(dtype=product if product.kind == "f" else None)
        return self.labelled(field, method(arrays._replace(weights=weights), ranks))


class Weighted(WithPairs[_Data]):
    """What ``weighted`` returns: the accessor's statistics, with their weights given."""

    _kind = "weighted"

    def __init__(self, data: _Data, weights: xr.DataArray) -> None:
        if not isinstance(weights, xr.DataArray):
            refuse_unlabelled(weights, "weights")
        self._data: _Data = data
        self._weights = weights

    @property
    def obj(self) -> _Data:
        return self._data

    @property
    def weights(self) -> xr.DataArray:
        return self._weights

    def _own_class(self) -> type:
        return type(self._data.weighted(xr.DataArray(1)))

    def _arguments(self) -> str:
        return f"weights along {self._weights.dims}"

    def _reduce(
        self,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        ranks: AnyRanks,
    ) -> Any:
        if weights is not None:
            raise ValueError("weighted() has its weights already; give it the product of the two")
        weights = self._weights
        if _counts_as_integers(weights.dtype, method) and not holds_sparse(weights):
            weights = weights.astype(int)
        return _WeightedCall(self._data, method, dim, weights, ranks).result(keep_attrs)

    def sum_of_weights(
        self,
        dim: GivenDims = None,
        *,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact sum of the weights of the values that are not NaN, or NaN if that is zero."""
        method = Method("sum_of_weights", True, dtype, keepdims=keepdims)
        return self._apply(method, dim, None, keep_attrs, comm)

    def sum_of_squares(
        self,
        dim: GivenDims = None,
        *,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The weighted sum of the squared deviations from the exact mean, rounded once."""
        method = Method("sum_of_squares", skipna, dtype, keepdims=keepdims)
        return self._apply(method, dim, None, keep_attrs, comm)


@refusing_operators
class Accessor(WithCumsum[_Data], WithPairs[_Data], WithExtremes[_Data]):
    """The exact statistics of a ``DataArray`` or a ``Dataset``, as ``data.efp``.

    Each method follows xarray's of the same name, and gives a lazy result for Dask data.
    Dtypes are NumPy's, so float16 stays float16.
    """

    _kind = "data"

    def __init__(self, data: _Data) -> None:
        self._data: _Data = data

    def _reduce(
        self,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        ranks: AnyRanks,
    ) -> Any:
        return Call(self._data, method, dim, weights, ranks).result(keep_attrs)

    def weighted(self, weights: xr.DataArray) -> Weighted[_Data]:
        """The same as giving ``weights=`` to :meth:`sum` or another statistic."""
        return Weighted(self._data, weights)

    def groupby(
        self,
        group: _Labels | Sequence[Hashable] | Mapping[Any, Grouper] | None = None,
        *,
        squeeze: bool = False,
        restore_coord_dims: bool = False,
        eagerly_compute_group: bool | None = None,
        **groupers: Grouper,
    ) -> GroupBy[_Data]:
        """Group by labels, the names of one or several, or a grouper for each name."""
        _refuse_retired(squeeze, eagerly_compute_group)
        if (group is None) == (not groupers):
            raise ValueError(
                "give either a group, as in groupby('time.month'), or groupers as keywords, as in "
                f"groupby(lat=BinGrouper(bins)); the keywords were {list(groupers)}"
            )
        if isinstance(group, Grouper):
            raise TypeError(f"a grouper needs a name: groupby(name={type(group).__name__}(...))")
        keys = group if isinstance(group, list | tuple) else [group]
        pairs: list[tuple[object, Grouper]] = [(key, UniqueGrouper()) for key in keys]
        if group is None or isinstance(group, Mapping):
            pairs = list((group or groupers).items())
        options = {"restore_coord_dims": restore_coord_dims, **groupers}
        return GroupBy(self._data, pairs, "groupby", group, options)

    def groupby_bins(
        self,
        group: _Labels,
        bins: int | ArrayLike,
        right: bool = True,
        labels: ArrayLike | None = None,
        precision: int = 3,
        include_lowest: bool = False,
        squeeze: bool = False,
        restore_coord_dims: bool = False,
        duplicates: str = "raise",
        eagerly_compute_group: bool | None = None,
    ) -> GroupBy[_Data]:
        """Group by the bin of each label. With ``comm``, a number of bins spans all ranks."""
        _refuse_retired(squeeze, eagerly_compute_group)
        options: dict[str, Any] = {"bins": bins, "right": right, "labels": labels}
        options |= {"precision": precision, "include_lowest": include_lowest}
        options |= {"duplicates": duplicates}
        pairs: list[tuple[object, Grouper]] = [(group, BinGrouper(**options))]
        options |= {"restore_coord_dims": restore_coord_dims}
        return GroupBy(self._data, pairs, "groupby_bins", group, options)

    def resample(
        self,
        indexer: Mapping[Any, Duration | Resampler] | None = None,
        *,
        skipna: bool | None = None,
        closed: str | None = None,
        label: str | None = None,
        offset: Duration | None = None,
        origin: object = "start_day",
        restore_coord_dims: bool | None = None,
        **indexer_kwargs: Duration | Resampler,
    ) -> GroupBy[_Data]:
        """Group by periods of time. As in xarray, only the statistic's own ``skipna`` counts."""
        periods = [*by_dimension(indexer, "resample(time='YS')").items(), *indexer_kwargs.items()]
        if len(periods) != 1:
            raise ValueError(
                f"resample takes one dimension and its frequency, not {[x for x, _ in periods]}; "
                "for several, give groupby a TimeResampler for each"
            )
        name, frequency = periods[0]
        options: Any = frequency, closed, label, origin, offset
        grouper = frequency if isinstance(frequency, Resampler) else TimeResampler(*options)
        own: dict[str, object] = {"restore_coord_dims": restore_coord_dims}
        return GroupBy(self._data, [(name, grouper)], "resample", {name: grouper}, own)

    def coarsen(
        self,
        dim: Mapping[Any, int] | None = None,
        boundary: str | Mapping[Any, str] = "exact",
        side: str | Mapping[Any, str] = "left",
        coord_func: CoordFunc | Mapping[Any, CoordFunc] = "mean",
        **window_kwargs: int,
    ) -> Coarsen[_Data]:
        """Cut dimensions into blocks of the given lengths."""
        otherwise = "For blocks of time use .efp.resample, and of a coordinate .efp.groupby_bins"
        dim = by_dimension(dim, "coarsen(lon=2)")
        lengths = checked_lengths(self._data, dim, window_kwargs, ValueError, otherwise)
        return Coarsen(self._data, lengths, boundary, side, coord_func)

    def rolling(
        self,
        dim: Mapping[Any, int | Duration] | None = None,
        min_periods: int | None = None,
        center: bool | Mapping[Any, bool] = False,
        **window_kwargs: int | Duration,
    ) -> Rolling[_Data]:
        """Slide windows of the given lengths, or one of a duration such as ``"30D"``."""
        dim = by_dimension(dim, "rolling(time=3)")
        return Rolling(self._data, dim, window_kwargs, min_periods, center)

    def cumulative(
        self, dim: Hashable | Iterable[Hashable], min_periods: int = 1
    ) -> Rolling[_Data]:
        """Windows from the first element up to each one. :meth:`cumsum` is faster for a sum."""
        sizes = self._data.sizes
        lengths = {d: max(sizes[d], 1) for d in named_dims(dim, tuple(sizes))}
        return Rolling(self._data, lengths, {}, min_periods, False, "cumulative")

    def __matmul__(self, other: xr.DataArray) -> _Data:
        return self.dot(other)

    def dot(
        self,
        other: xr.DataArray,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool = False,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact sum of the products with ``other`` and any ``weights``, rounded once.

        :param other: It may hold a pydata/sparse array, but then there are no ``weights``.
        :param dim: The default is the dimensions that the two share.
        :param skipna: Leave out a product if either factor is NaN.
        """
        with ranks_of(comm) as ranks, explaining_gaps():
            method = Method("dot", bool(skipna), dtype, keepdims=keepdims, other=other)
            result: _Data = dot_call(self._data, method, dim, weights, ranks).result(keep_attrs)
        if isinstance(result, xr.DataArray) and any(
            x.ndim > 1 for x in result.coords.variables.values()
        ):
            return result.transpose(*result.dims)  # and so its coordinates, as in xarray
        return result

    def integrate(
        self,
        coord: Hashable | Sequence[Hashable],
        datetime_unit: str | None = None,
        *,
        dtype: DTypeLike | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact value of the trapezoid rule along one coordinate or several, rounded once.

        :param datetime_unit: The unit that times count in, such as ``"h"``. They are not rounded to
            it. The default is their own, or seconds for cftime's dates.
        :param comm: There is then one coordinate, along which the pieces follow each other in rank
            order.
        """
        return self._integrate(coord, datetime_unit, False, dtype, comm)

    def cumulative_integrate(
        self,
        coord: Hashable | Sequence[Hashable],
        datetime_unit: str | None = None,
        *,
        dtype: DTypeLike | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """:meth:`integrate` from the first point up to each one, each rounded once."""
        return self._integrate(coord, datetime_unit, True, dtype, comm)

    def _integrate(
        self,
        coord: Hashable | Sequence[Hashable],
        unit: str | None,
        is_cumulative: bool,
        dtype: DTypeLike | None,
        comm: Comm | None,
    ) -> _Data:
        with ranks_of(comm) as ranks, explaining_gaps():
            call = IntegralCall(self._data, coord, unit, is_cumulative, dtype, ranks)
            result: _Data = call.result(True)
            return result


xr.register_dataarray_accessor("efp")(Accessor)
xr.register_dataset_accessor("efp")(Accessor)
