"""The statistics, spelled out once for each shape of call."""

from __future__ import annotations

import abc
import datetime
from collections.abc import Hashable
from typing import Generic, TypeAlias, TypeVar, cast

import numpy as np
import xarray as xr

from .._ranks import ALONE, AnyRanks, ranks_of
from .._run.dask_planning import explaining_gaps
from .._typing import Comm, DTypeLike
from .call import Data, GivenDims
from .fields import coordinate
from .rules import Method
from .stand_in import StandIn

Labelled = TypeVar("Labelled", xr.DataArray, xr.Dataset, xr.DataTree)
Duration: TypeAlias = str | datetime.timedelta | np.timedelta64


class OverDims(StandIn, abc.ABC, Generic[Labelled]):
    """Statistics over dimensions that the call names."""

    @abc.abstractmethod
    def _reduce(
        self,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        ranks: AnyRanks,
    ) -> Labelled: ...

    def _apply(
        self,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        comm: Comm | None,
    ) -> Labelled:
        with ranks_of(comm) as ranks, explaining_gaps():
            return self._reduce(method, dim, weights, keep_attrs, ranks)

    def sum(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        min_count: int | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact sum, rounded once.

        :param dim: One name, several, or ``...`` for all, those of the weights included. The
            default is all, or for groups those of their labels.
        :param weights: Factors with no NaN. They must have all of the data's labels, in any order.
            Any other dimension is added to the result, unless it is reduced. Outside groups and
            ``cumsum``, they may hold a pydata/sparse array.
        :param skipna: Leave out NaN values and their weights, as is the default.
        :param min_count: Where NaN is skipped, an output with fewer values than this is NaN.
        :param dtype: The format that results are rounded to. Dates and durations keep theirs.
        :param keepdims: Leave each reduced dimension in the result, one long. Not for groups.
        :param keep_attrs: Copy the attributes, as is the default.
        :param comm: An mpi4py communicator. The data is then this rank's piece, split along the
            reduced dimensions. Kept coordinates that differ raise :class:`efp.MismatchError`.
        """
        method = Method("sum", skipna, dtype, min_count=min_count, keepdims=keepdims)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def mean(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact mean, rounded once; NaN where weights sum to zero. See :meth:`sum`."""
        method = Method("mean", skipna, dtype, keepdims=keepdims)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def var(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        ddof: float = 0,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact variance, with divisor ``sum(weights) - ddof``. See :meth:`sum`."""
        method = Method("var", skipna, dtype, ddof, keepdims=keepdims)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def std(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        ddof: float = 0,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact root of the exact :meth:`var`, rounded once."""
        method = Method("std", skipna, dtype, ddof, keepdims=keepdims)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def skew(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        bias: bool = True,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact skewness, as :func:`efp.skew` defines it. See :meth:`sum`."""
        method = Method("skew", skipna, dtype, keepdims=keepdims, bias=bias)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def kurtosis(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        fisher: bool = True,
        bias: bool = True,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact kurtosis, as :func:`efp.kurtosis` defines it. See :meth:`sum`."""
        method = Method("kurtosis", skipna, dtype, keepdims=keepdims, bias=bias, fisher=fisher)
        return self._apply(method, dim, weights, keep_attrs, comm)


class WithPairs(OverDims[Labelled]):
    """Statistics of each variable with one other."""

    _data: Data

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
    ) -> Labelled:
        """The exact value of ``xr.cov``'s formula, rounded once, by default to float64.

        A pair is left out if either is NaN. With ``n`` pairs, it is the weighted mean of the
        products of the anomalies, times ``n / (n - ddof)``.
        """
        method = Method("cov", True, dtype, ddof, keepdims=keepdims, other=other)
        return self._apply(method, dim, weights, keep_attrs, comm)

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
    ) -> Labelled:
        """Pearson's exact correlation over the pairs with no NaN, rounded once."""
        method = Method("corr", True, dtype, keepdims=keepdims, other=other)
        return self._apply(method, dim, weights, keep_attrs, comm)

    def linear_regression(
        self,
        x: Hashable | xr.DataArray,
        dim: GivenDims = None,
        *,
        per: Duration | None = None,
        weights: xr.DataArray | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> xr.Dataset:
        """The exact least-squares line on ``x``, as ``slope`` and ``intercept``.

        For a ``Dataset`` they are named as in ``sst_slope``. Pairs with a NaN are left out.

        :param x: The name of a coordinate, or a ``DataArray``.
        :param dim: The default is the dimensions of ``x``, or for groups those of their labels.
        :param per: The unit of time, such as ``"3652.5D"``, which times need. They are not rounded
            to it. The intercept is at the earliest date, or at a duration of zero.
        """
        with ranks_of(comm) as ranks, explaining_gaps():
            if not isinstance(x, xr.DataArray):
                x = coordinate(self._data, x, ranks).reset_coords(drop=True)
            method = Method("linear_regression", True, dtype, keepdims=keepdims, other=x, per=per)
            line: object = self._reduce(method, dim, weights, keep_attrs, ranks)
            return cast(xr.Dataset, line)

    def rmse(
        self,
        other: xr.DataArray,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """The exact root of the mean of the squared differences, rounded once. See :meth:`sum`."""
        method = Method("rmse", skipna, dtype, keepdims=keepdims, other=other)
        return self._apply(method, dim, weights, keep_attrs, comm)


class WithCumsum(OverDims[Labelled]):
    def cumsum(
        self,
        dim: GivenDims = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
    ) -> Labelled:
        """Every prefix sum, rounded once, also with weights or over several dimensions.

        With ``comm`` there is one dimension, along which the pieces follow each other in rank
        order. The arguments are those of :meth:`sum`.
        """
        return self._apply(Method("cumsum", skipna, dtype), dim, weights, keep_attrs, comm)


class WithExtremes(OverDims[Labelled]):
    def min(
        self,
        dim: GivenDims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
        **options: object,
    ) -> Labelled:
        """xarray's own minimum, which gets any other options. See :meth:`max`."""
        return self._extreme(Method("min", skipna), dim, keep_attrs, comm, options)

    def max(
        self,
        dim: GivenDims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        comm: Comm | None = None,
        **options: object,
    ) -> Labelled:
        """xarray's own maximum, which gets any other options.

        With ``comm`` it is that of all ranks' pieces, as in :meth:`sum`, and the one other option
        is ``keepdims``. A zero is then ``+0.0``, and an output with no element is NaN.
        """
        return self._extreme(Method("max", skipna), dim, keep_attrs, comm, options)

    def _extreme(
        self,
        method: Method,
        dim: GivenDims,
        keep_attrs: bool | None,
        comm: Comm | None,
        options: dict[str, object],
    ) -> Labelled:
        with ranks_of(comm) as ranks:
            call = f"{self._spelled()}.{method.name}()"
            if "weights" in options:
                raise TypeError(f"{call} takes no weights; leave values out with data.where(...)")
            if ranks is ALONE:
                own = getattr(self._own(), method.name)
                return cast(
                    Labelled, own(dim, skipna=method.skipna, keep_attrs=keep_attrs, **options)
                )
            method = method._replace(keepdims=bool(options.pop("keepdims", False)))
            if options:
                raise TypeError(f"with comm=, {call} takes no argument {next(iter(options))!r}")
            return self._reduce(method, dim, None, keep_attrs, ranks)


class OverWindows(StandIn, abc.ABC, Generic[Labelled]):
    """Statistics over windows. The arguments are those of :meth:`Accessor.sum`."""

    @abc.abstractmethod
    def _reduce(
        self, method: Method, weights: xr.DataArray | None, keep_attrs: bool | None
    ) -> Labelled: ...

    def sum(
        self,
        keep_attrs: bool | None = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        min_count: int | None = None,
        dtype: DTypeLike | None = None,
    ) -> Labelled:
        """The exact sum of each window, rounded once. ``min_count`` is for ``coarsen`` alone."""
        return self._reduce(Method("sum", skipna, dtype, min_count=min_count), weights, keep_attrs)

    def mean(
        self,
        keep_attrs: bool | None = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
    ) -> Labelled:
        """The exact mean of each window, rounded once."""
        return self._reduce(Method("mean", skipna, dtype), weights, keep_attrs)

    def var(
        self,
        keep_attrs: bool | None = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        ddof: float = 0,
        dtype: DTypeLike | None = None,
    ) -> Labelled:
        """The exact variance of each window, rounded once."""
        return self._reduce(Method("var", skipna, dtype, ddof), weights, keep_attrs)

    def std(
        self,
        keep_attrs: bool | None = None,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        ddof: float = 0,
        dtype: DTypeLike | None = None,
    ) -> Labelled:
        """The exact root of each window's variance, rounded once."""
        return self._reduce(Method("std", skipna, dtype, ddof), weights, keep_attrs)

    def cov(
        self,
        other: xr.DataArray,
        ddof: float = 1,
        *,
        weights: xr.DataArray | None = None,
        dtype: DTypeLike | None = None,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """The exact covariance of each window, as :meth:`Accessor.cov` defines it."""
        return self._reduce(Method("cov", True, dtype, ddof, other=other), weights, keep_attrs)

    def corr(
        self,
        other: xr.DataArray,
        *,
        weights: xr.DataArray | None = None,
        dtype: DTypeLike | None = None,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """Pearson's exact correlation of each window, over the pairs with no NaN."""
        return self._reduce(Method("corr", True, dtype, other=other), weights, keep_attrs)

    def skew(
        self,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        bias: bool = True,
        dtype: DTypeLike | None = None,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """The exact skewness of each window, rounded once."""
        return self._reduce(Method("skew", skipna, dtype, bias=bias), weights, keep_attrs)

    def kurtosis(
        self,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        fisher: bool = True,
        bias: bool = True,
        dtype: DTypeLike | None = None,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """The exact kurtosis of each window, rounded once."""
        method = Method("kurtosis", skipna, dtype, bias=bias, fisher=fisher)
        return self._reduce(method, weights, keep_attrs)

    def rmse(
        self,
        other: xr.DataArray,
        *,
        weights: xr.DataArray | None = None,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
        keep_attrs: bool | None = None,
    ) -> Labelled:
        """The exact root of the mean of each window's squared differences, rounded once."""
        return self._reduce(Method("rmse", skipna, dtype, other=other), weights, keep_attrs)
