"""The ``.efp`` accessor, which translates labels and calls efp's array functions."""

from __future__ import annotations

import datetime
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from xarray.groupers import BinGrouper, Grouper, Resampler, TimeResampler, UniqueGrouper

from .._ranks import ALONE, AnyRanks, ranks_of
from .._run.dask_planning import explaining_gaps, plans_queries
from .._typing import Array, Comm, DTypeLike, Shape
from .call import Call, GivenDims, keeps_attrs, named_dims, refuse_dtype_of_times
from .fields import Field, values_of
from .groups import GroupBy
from .methods import OverDims, WithCumsum
from .pairs import PairCall, RegressionCall
from .rules import Arrays, Method
from .windows import Coarsen, CoordFunc, Rolling, checked_lengths

_Data = TypeVar("_Data", xr.DataArray, xr.Dataset)
_Duration: TypeAlias = str | datetime.timedelta | np.timedelta64
_Labels: TypeAlias = Hashable | xr.DataArray | xr.Variable


def _reduce_alone(
    data: xr.DataArray, method: Method, dim: GivenDims, keep_attrs: bool | None
) -> Any:
    """xarray's own ``reduce`` labels a result in half the time of its constructors."""
    refuse_dtype_of_times(data.variable, method)

    def of_array(array: Array, axis: int | Shape = ()) -> Array:
        values, present = values_of(array)
        axes = axis if isinstance(axis, tuple) else (axis,)
        result = method.checked()(Arrays(values, tuple(sorted(axes)), present), ALONE)
        return np.asarray(result) if isinstance(result, np.generic) else result

    dims = list(named_dims(dim, data.dims))
    return data.reduce(of_array, dims, keep_attrs=keeps_attrs(keep_attrs))


def _refuse_retired(squeeze: bool, eagerly_compute_group: bool | None) -> None:
    if squeeze or eagerly_compute_group:
        raise ValueError("as in xarray, squeeze and eagerly_compute_group can only be False")


class _WeightedCall(Call):
    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        """In xarray, narrow integers with float32 weights give float32."""
        values, _, _, weights, *_ = field.arrays
        method = self.method
        if method.dtype is None and weights is not None and values.dtype.kind in "biu":
            product = np.result_type(values.dtype, weights.dtype)
            method = method._replace(dtype=product if product.kind == "f" else None)
        return xr.Variable(field.kept, method(field.arrays, ranks))


class Weighted(OverDims[_Data]):
    """What ``weighted`` returns: the accessor's statistics, with their weights given."""

    def __init__(self, data: _Data, weights: xr.DataArray) -> None:
        if not isinstance(weights, xr.DataArray):
            raise ValueError(f"weights must be a DataArray, not {type(weights)}")
        self._data: _Data = data
        self._weights = weights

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
        if weights.dtype == bool and method.name != "sum":
            weights = weights.astype(int)  # as xarray does, which makes the result float64
        return _WeightedCall(self._data, method, dim, weights, ranks).result(keep_attrs)


class Accessor(WithCumsum[_Data]):
    """The exact statistics of a ``DataArray`` or a ``Dataset``, as ``data.efp``.

    Each method follows xarray's of the same name, and gives a lazy result for Dask data.
    Dtypes are NumPy's, so float16 stays float16.
    """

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
        data = self._data
        is_plain = weights is None and ranks is ALONE and not method.is_cumulative
        # xarray's reduce makes an array of arrays of a result of Dask's query planning.
        is_plain = is_plain and not (method.keepdims or plans_queries())
        if is_plain and isinstance(data, xr.DataArray) and data.dtype != object:
            return _reduce_alone(data, method, dim, keep_attrs)
        return Call(data, method, dim, weights, ranks).result(keep_attrs)

    def weighted(self, weights: xr.DataArray) -> Weighted[_Data]:
        """The same as giving ``weights=`` to :meth:`sum`, ``mean``, ``var`` or ``std``."""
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
            raise ValueError("give either a group or groupers as keywords")
        if isinstance(group, Grouper):
            raise TypeError(f"a grouper needs a name: groupby(name={type(group).__name__}(...))")
        keys = group if isinstance(group, list | tuple) else [group]
        pairs: list[tuple[object, Grouper]] = [(key, UniqueGrouper()) for key in keys]
        if group is None or isinstance(group, Mapping):
            pairs = list((group or groupers).items())
        return GroupBy(self._data, pairs, restore_coord_dims)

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
        options: Any = bins, right, labels, precision, include_lowest, duplicates
        return GroupBy(self._data, [(group, BinGrouper(*options))], restore_coord_dims)

    def resample(
        self,
        indexer: Mapping[Any, _Duration | Resampler] | None = None,
        *,
        skipna: bool | None = None,
        closed: str | None = None,
        label: str | None = None,
        offset: _Duration | None = None,
        origin: object = "start_day",
        restore_coord_dims: bool | None = None,
        **indexer_kwargs: _Duration | Resampler,
    ) -> GroupBy[_Data]:
        """Group by periods of time. As in xarray, only the statistic's own ``skipna`` counts."""
        periods = [*(indexer or {}).items(), *indexer_kwargs.items()]
        if len(periods) != 1:
            raise ValueError(f"resample takes one dimension and its frequency, not {len(periods)}")
        name, frequency = periods[0]
        options: Any = frequency, closed, label, origin, offset
        grouper = frequency if isinstance(frequency, Resampler) else TimeResampler(*options)
        return GroupBy(self._data, [(name, grouper)], restore_coord_dims)

    def coarsen(
        self,
        dim: Mapping[Any, int] | None = None,
        boundary: str | Mapping[Any, str] = "exact",
        side: str | Mapping[Any, str] = "left",
        coord_func: CoordFunc | Mapping[Any, CoordFunc] = "mean",
        **window_kwargs: int,
    ) -> Coarsen[_Data]:
        """Cut dimensions into blocks of the given lengths."""
        lengths = checked_lengths(self._data, dim, window_kwargs, ValueError)
        return Coarsen(self._data, lengths, boundary, side, coord_func)

    def rolling(
        self,
        dim: Mapping[Any, int] | None = None,
        min_periods: int | None = None,
        center: bool | Mapping[Any, bool] = False,
        **window_kwargs: int,
    ) -> Rolling[_Data]:
        """Slide windows of the given lengths. Weights belong to elements, not to places in them."""
        lengths = checked_lengths(self._data, dim, window_kwargs, KeyError)
        return Rolling(self._data, lengths, min_periods, center)

    def cov(
        self,
        other: xr.DataArray,
        dim: GivenDims = None,
        ddof: float = 1,
        weights: xr.DataArray | None = None,
        *,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """The exact value of ``xr.cov``'s formula, rounded once, by default to float64.

        A pair is left out if either is NaN. With ``n`` pairs, it is the weighted mean of the
        products of the anomalies, times ``n / (n - ddof)``.
        """
        with ranks_of(comm) as ranks, explaining_gaps():
            method = Method("cov", True, dtype, ddof, keepdims=keepdims)
            call = PairCall(self._data, method, dim, weights, ranks, other)
            result: _Data = call.result(keep_attrs)
            return result

    def corr(
        self,
        other: xr.DataArray,
        dim: GivenDims = None,
        weights: xr.DataArray | None = None,
        *,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> _Data:
        """Pearson's exact correlation over the pairs with no NaN, rounded once."""
        with ranks_of(comm) as ranks, explaining_gaps():
            method = Method("corr", True, dtype, keepdims=keepdims)
            call = PairCall(self._data, method, dim, weights, ranks, other)
            result: _Data = call.result(keep_attrs)
            return result

    def linear_regression(
        self,
        x: Hashable | xr.DataArray,
        dim: GivenDims = None,
        *,
        per: _Duration | None = None,
        weights: xr.DataArray | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> xr.Dataset:
        """The exact least-squares line on ``x``, as ``slope`` and ``intercept``.

        For a ``Dataset`` they are named as in ``sst_slope``. Pairs with a NaN are left out.

        :param x: The name of a coordinate, or a ``DataArray``.
        :param dim: The default is the dimensions of ``x``.
        :param per: The unit of time, such as ``"3652.5D"``, which times need. They are not rounded
            to it. The intercept is at the earliest date, or at a duration of zero.
        """
        with ranks_of(comm) as ranks, explaining_gaps():
            method = Method("linear_regression", True, dtype, keepdims=keepdims)
            return RegressionCall(self._data, method, dim, weights, ranks, x, per).line(keep_attrs)


xr.register_dataarray_accessor("efp")(Accessor)
xr.register_dataset_accessor("efp")(Accessor)
