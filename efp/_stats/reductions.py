"""Sums, means and variances. Each is the exact value of its formula, rounded once."""

from __future__ import annotations

from .._operands.output import Freedom
from .._operands.shared_ids import SharedIds
from .._operation import Operation
from .._typing import (
    Array,
    ArrayLike,
    Axis,
    Comm,
    DenseOrSparse,
    DTypeLike,
    Number,
    Result,
    Where,
    lazy_on_dask,
)
from .reduction_plan import reduce

_SUM, _MEAN, _VAR, _STD = Operation.TOTAL, Operation.MEAN, Operation.VARIANCE, Operation.STD
_NANSUM, _NANMEAN, _NANVAR, _NANSTD = (x | Operation.SKIP_NAN for x in (_SUM, _MEAN, _VAR, _STD))


@lazy_on_dask
def sum(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: complex | Number = 0,
    where: Where = True,
    *,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact sum over the given axes, rounded once.

    :param a: An array of bool, integers, float16/32/64 or complex64/128, or anything like one.
        Masked elements are left out. A Dask array gives a lazy result.
    :param axis: One axis, a tuple of them, or None for all.
    :param dtype: The format to round to. The input is never cast to it.
    :param out: An array for the result. It may overlap the input, and an error leaves it as it was.
    :param keepdims: Keep the reduced axes, with length one.
    :param initial: A number that is added once to each output.
    :param where: A boolean array that broadcasts to ``a``, or :class:`Blocks`. Elements outside it
        are left out, whatever their value or weight.
    :param weights: Factors that broadcast to ``a``. The products are exact. The weights may also be
        a sparse matrix: see :doc:`regridding`.
    :param by: Integer ids, with the shape of the reduced axes or else as many axes as ``a``. Each
        id gets a result of its own, along an axis that takes the place of the first reduced one.
        An id of -1, or a masked one, leaves its element out.
    :param groups: The length of that axis. By default it is the largest id on any rank, plus one.
        Ids in a Dask array need it given.
    :param comm: An mpi4py communicator. ``a`` is then this rank's piece of an array that is split
        along the reduced axes, and every rank gets the result for the whole. With ``by``, it may
        be a :class:`SharedIds`.

    >>> efp.sum([1e16, 1.0, -1e16])
    np.float64(1.0)
    >>> efp.sum([[1, 2], [3, 4], [5, 6]], axis=0, by=[1, 0, 1]).tolist()
    [[3, 4], [6, 8]]
    """
    return reduce(
        _SUM, a, axis, keepdims, where, weights, comm, dtype, out, by, groups, initial=initial
    )


@lazy_on_dask
def nansum(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: complex | Number = 0,
    where: Where = True,
    *,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
    min_count: int | None = 0,
) -> Result:
    """As :func:`sum`, skipping elements whose value is NaN.

    A result with fewer than ``min_count`` values is NaN, or is masked for masked input. Integers
    have no NaN, so with a ``min_count`` their result is a masked array.

    >>> efp.nansum([7, 1, 2], by=[0, 1, 1], min_count=2).tolist()
    [None, 3]
    """
    return reduce(
        _NANSUM,
        a,
        axis,
        keepdims,
        where,
        weights,
        comm,
        dtype,
        out,
        by,
        groups,
        min_count=min_count,
        initial=initial,
    )


@lazy_on_dask
def mean(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact sum divided by the count, or by the sum of the weights, rounded once.

    An output whose weights sum to zero is NaN. The arguments are those of :func:`sum`.

    >>> efp.mean([[1, 2], [3, 4]], axis=1, weights=[[0, 0], [1, 1]])
    array([nan, 3.5])
    """
    return reduce(_MEAN, a, axis, keepdims, where, weights, comm, dtype, out, by, groups)


@lazy_on_dask
def nanmean(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """As :func:`mean`, skipping elements whose value is NaN, and their weights."""
    return reduce(_NANMEAN, a, axis, keepdims, where, weights, comm, dtype, out, by, groups)


@lazy_on_dask
def var(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Where = True,
    mean: None = None,
    correction: float | None = None,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact variance, rounded once.

    It is ``sum(w * abs(a - mean)**2) / (sum(w) - ddof)``, with weights of one by default.
    ``correction`` is another name for ``ddof``. NumPy's ``mean`` is refused, since the exact mean
    is used. The other arguments are those of :func:`sum`.
    """
    given = ddof if mean is correction is None else Freedom(ddof, correction, mean)
    return reduce(_VAR, a, axis, keepdims, where, weights, comm, dtype, out, by, groups, ddof=given)


@lazy_on_dask
def nanvar(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Where = True,
    mean: None = None,
    correction: float | None = None,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """As :func:`var`, skipping elements whose value is NaN, and their weights."""
    given = ddof if mean is correction is None else Freedom(ddof, correction, mean)
    return reduce(
        _NANVAR, a, axis, keepdims, where, weights, comm, dtype, out, by, groups, ddof=given
    )


@lazy_on_dask
def std(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Where = True,
    mean: None = None,
    correction: float | None = None,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact root of the exact :func:`var`, rounded once.

    >>> efp.std(np.full(1000, 0.1))
    np.float64(0.0)
    """
    given = ddof if mean is correction is None else Freedom(ddof, correction, mean)
    return reduce(_STD, a, axis, keepdims, where, weights, comm, dtype, out, by, groups, ddof=given)


@lazy_on_dask
def nanstd(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Where = True,
    mean: None = None,
    correction: float | None = None,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """As :func:`std`, skipping elements whose value is NaN, and their weights."""
    given = ddof if mean is correction is None else Freedom(ddof, correction, mean)
    return reduce(
        _NANSTD, a, axis, keepdims, where, weights, comm, dtype, out, by, groups, ddof=given
    )
