"""Skewness and kurtosis, by SciPy's formulas."""

from __future__ import annotations

import functools

from .._operands.shared_ids import SharedIds
from .._operation import Operation
from .._typing import ArrayLike, Axis, Comm, DenseOrSparse, DTypeLike, Result, Where, lazy_on_dask
from .reduction_plan import reduce

_SKEWNESS, _KURTOSIS = Operation.SKEWNESS, Operation.KURTOSIS


@functools.cache  # `|` on an enum costs as much as a small sum
def _with_options(form: Operation, skipna: bool, bias: bool, fisher: bool) -> Operation:
    flags = Operation.SKIP_NAN * skipna, Operation.UNBIASED * (not bias)
    return form | sum(flags) | Operation.PEARSON * (not fisher)


@lazy_on_dask
def skew(
    a: ArrayLike,
    axis: Axis = None,
    *,
    bias: bool = True,
    skipna: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact skewness, rounded once.

    It is ``m3 / m2**1.5``, where ``mk`` is the mean of ``(a - mean(a))**k``, and NaN for constant
    data. Weights count as repeats, so ``n`` below is their sum.

    :param a: Real numbers.
    :param bias: If false, multiply by ``sqrt(n * (n - 1)) / (n - 2)`` as pandas does, or give NaN
        unless ``n > 2``.
    :param skipna: Leave out NaN values, and their weights.
    :param dtype: The format to round to; by default that of the variance.

    The other arguments are those of :func:`sum`.

    >>> efp.skew(1e9 + np.array([0, 0, 0, 1.0]), bias=False)
    np.float64(2.0)
    """
    operation = _with_options(_SKEWNESS, bool(skipna), bool(bias), True)
    return reduce(operation, a, axis, keepdims, where, weights, comm, dtype, None, by, groups)


@lazy_on_dask
def kurtosis(
    a: ArrayLike,
    axis: Axis = None,
    *,
    fisher: bool = True,
    bias: bool = True,
    skipna: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact kurtosis, rounded once.

    It is the excess ``g = m4 / m2**2 - 3``, in the terms of :func:`skew`. Constant data gives NaN.

    :param fisher: If false, add the 3 again before rounding.
    :param bias: If false, take ``((n + 1) * g + 6) * (n - 1) / ((n - 2) * (n - 3))`` for the excess
        as pandas does, or give NaN unless ``n > 3``.

    The other arguments are those of :func:`skew`.

    >>> efp.kurtosis([0.1, 0.7, 0.1, 0.7])
    np.float64(-2.0)
    """
    operation = _with_options(_KURTOSIS, bool(skipna), bool(bias), bool(fisher))
    return reduce(operation, a, axis, keepdims, where, weights, comm, dtype, None, by, groups)
