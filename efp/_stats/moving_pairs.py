"""Statistics of two variables in moving windows."""

from __future__ import annotations

import numpy as np

from .._operands.convert import integer, operand
from .._operands.output import deliver
from .._operands.times import Window
from .._operation import Operation, flagged
from .._optional import is_instance
from .._ranks import ALONE, ranks_of
from .._run import run_plain, run_windows
from .._typing import Array, ArrayLike, Comm, DTypeLike, Where
from .cumulative import without_blocks
from .moving import Align, plan_windows, slide_plainly
from .pairs import read_pair

_ZERO = 0  # that very int; any other ddof is checked first
_COVARIANCE, _CORRELATION = Operation.COVARIANCE, Operation.CORRELATION


def _slide_masked(form: Operation, x: object, y: object, window: Window, axis: int) -> Array | None:
    """The short cut, if one variable is a masked array and the other is plain."""
    other = y if type(x) is np.ndarray else x
    if np.ndarray not in (type(x), type(y)) or not is_instance(other, "numpy.ma", "MaskedArray"):
        return None
    data, mask = operand(other)
    pair, drops = (y, data) if other is x else (data, x), True if mask is False else mask
    found = run_plain(flagged(form, masked=True), pair, axis, False, drops, None, None, window)
    result: Array | None = found and deliver(found)
    return result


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
    is_usual = align is None and min_count is None and dtype is None and ddof is _ZERO
    is_plain = is_usual and times is None and skipna is False and type(window) is int
    if is_plain:
        result: Array | None = run_plain(form, (y, x), axis, False, where, weights, comm, window)
        if result is not None:
            return result
    with ranks_of(comm) as ranks:
        if is_usual and ranks is ALONE:
            if is_plain and where is True and weights is None:
                result = _slide_masked(form, x, y, window, axis)
            else:
                result = slide_plainly(form, (y, x), window, axis, times, skipna, where, weights)
            if result is not None:
                return result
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
