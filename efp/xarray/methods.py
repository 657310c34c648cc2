"""The four statistics, spelled out once for each shape of call."""

from __future__ import annotations

import abc
from typing import Generic, TypeVar

import xarray as xr

from .._ranks import AnyRanks, ranks_of
from .._run.dask_planning import explaining_gaps
from .._typing import Comm, DTypeLike
from .call import GivenDims
from .rules import Method

Labelled = TypeVar("Labelled", xr.DataArray, xr.Dataset, xr.DataTree)


class OverDims(abc.ABC, Generic[Labelled]):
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
            Any other dimension is added to the result, unless it is reduced.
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


class OverWindows(abc.ABC, Generic[Labelled]):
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
