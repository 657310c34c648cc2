"""Statistics of two variables in moving windows."""

from __future__ import annotations

from .._operands.convert import integer
from .._operands.times import Window
from .._operation import Operation
from .._ranks import ranks_of
from .._run import run_plain, run_windows
from .._typing import Array, ArrayLike, Comm, DTypeLike, Where
from .cumulative import without_blocks
from .moving import Align, plan_windows
from .pairs import read_pair

_ZERO = 0  # that very int; any other ddof is checked first
_COVARIANCE, _CORRELATION = Operation.COVARIANCE, Operation.CORRELATION


def _slide_pair(
    form: Operation,
    x: ArrayLike,
    y: ArrayLike,
    window: Window,
    axis: int,
    ddof: float,
    times: object,
    align: Align,
    min_count: int | None,
    skipna: bool,
    where: Where,
    weights: ArrayLike | None,
    dtype: DTypeLike | None,
    comm: Comm | None,
) -> Array:
    is_plain = times is None and align is None and min_count is None and dtype is None
    if is_plain and skipna is False and ddof is _ZERO:
        result: Array | None = run_plain(form, (y, x), axis, False, where, weights, comm, window)
        if result is not None:
            return result
    with ranks_of(comm) as ranks:
        axis = integer(axis, "axis")
        inputs, chosen = read_pair(form, x, y, weights, where, axis, dtype)
        inputs = without_blocks(inputs)
        options = window, axis, times, align, min_count, skipna, ddof
        plan = plan_windows(form, inputs, ranks, *options, chosen, dtype is not None)
        windows: Array = run_windows(plan, inputs, ranks)
        return windows


def moving_covariance(
    x: ArrayLike,
    y: ArrayLike,
    window: Window,
    axis: int = -1,
    *,
    ddof: float = 0,
    times: ArrayLike | None = None,
    align: Align = None,
    min_count: int | None = None,
    skipna: bool = False,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """The exact covariance of each window, as :func:`covariance` defines it, rounded once.

    ``x`` and ``y`` broadcast, and a pair is left out if either is. See :func:`moving_sum` for the
    other options.

    >>> x = [1e17, 5, 1, 3]
    >>> efp.moving_covariance(x, x, 2)[-1]
    np.float64(1.0)
    """
    options = times, align, min_count, skipna, where, weights, dtype, comm
    return _slide_pair(_COVARIANCE, x, y, window, axis, ddof, *options)


def moving_correlation(
    x: ArrayLike,
    y: ArrayLike,
    window: Window,
    axis: int = -1,
    *,
    times: ArrayLike | None = None,
    align: Align = None,
    min_count: int | None = None,
    skipna: bool = False,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """Pearson's exact correlation of each window. See :func:`moving_covariance`.

    It is never outside [-1, 1], and is NaN where either variable is constant.

    >>> efp.moving_correlation([9, 0.7, 0.7, 0.7], [1, 2, 3, 5], 3).tolist()
    [-0.8660254037844386, nan]
    """
    options = times, align, min_count, skipna, where, weights, dtype, comm
    return _slide_pair(_CORRELATION, x, y, window, axis, 0, *options)
