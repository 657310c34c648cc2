"""Statistics of moving windows, with every output rounded once from its exact value."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from .. import _core
from .._operands.convert import integer
from .._operands.inputs import Inputs
from .._operands.output import choose_dtype, deliver, make_rounding
from .._operands.times import Window, is_duration, plain_times, read_times
from .._operation import Operation, flagged
from .._plan import WindowPlan
from .._ranks import ALONE, AnyRanks, ranks_of
from .._run import run_masked, run_plain, run_windows
from .._typing import Array, ArrayLike, Comm, DType, DTypeLike, Where
from .cumulative import read_lines
from .filters import plan_filter
from .window_plan import TimeWindows, Windows

Align: TypeAlias = Literal["right", "center"] | None
_ZERO = 0  # that very int; any other ddof is checked first
# Looking up a member of an enum costs a tenth of a small call.
_SUM, _MEAN, _VAR, _STD = Operation.TOTAL, Operation.MEAN, Operation.VARIANCE, Operation.STD


def _whole_window(window: Window) -> int:
    if type(window) is int:
        return window
    if is_duration(window):
        raise TypeError(f"a window of {window!r} is a duration, which needs times=")
    if isinstance(window, list | tuple | np.ndarray) and np.ndim(window):
        raise TypeError(
            "window must be an integer; for a filter, give its length and window_weights="
        )
    return integer(window, "window")


def _reach(window: int, align: Align, length: float) -> tuple[int, int]:
    if not (align is None or (isinstance(align, str) and align in ("right", "center"))):
        raise ValueError(f"align must be None, 'right' or 'center', not {align!r}")
    if window < 1:
        raise ValueError(f"window must be at least 1, not {window}")
    if align is None and window > length:
        raise ValueError(
            f"a window of {window} is longer than the axis, which has {length}; "
            "give align= to get windows that are not full"
        )
    ahead = (window - 1) // 2 if align == "center" else 0
    return window - 1 - ahead, ahead


def plan_windows(
    operation: Operation,
    inputs: Inputs,
    ranks: AnyRanks,
    window: Window,
    axis: int,
    times: object,
    align: Align,
    min_count: int | None,
    skipna: bool,
    ddof: float,
    dtype: DType,
    dtype_was_given: bool,
) -> WindowPlan:
    axes = _core.reduced_axes(operation, (axis,), len(inputs.shape))
    length, has_gaps = inputs.shape[axes[0]], align is not None or bool(skipna)
    if times is None:
        window = _whole_window(window)
        if align is None and isinstance(ranks, _core.Ranks):
            raise ValueError(
                "with comm=, each rank gets the outputs at its own elements, so give align='right' "
                "or align='center'"
            )
        reach = _reach(window, align, length)
        min_count = window * has_gaps if min_count is None else integer(min_count, "min_count")
        if not 0 <= min_count <= window:
            raise ValueError(f"min_count must be from 0 to the window, {window}, not {min_count}")
    else:
        if align is not None:
            raise ValueError("a window of time ends with its element, so times= takes no align=")
        reach, min_count = (0, 0), 1 if min_count is None else integer(min_count, "min_count")
        if min_count < 0:
            raise ValueError(f"min_count must not be negative, but is {min_count}")
    operation = flagged(
        operation | Operation.SKIP_NAN if skipna else operation, inputs.weights is not None
    )
    if (has_gaps or min_count) and dtype.kind in "biu" and not dtype_was_given:
        dtype = np.dtype(np.float64)  # which has room for NaN
    rounding = make_rounding(dtype, ddof, min_count)
    plan = Windows(operation, axes, reach, align is times is None, rounding, dtype_was_given)
    if times is None:
        return plan
    timeline = read_times(times, window, inputs, axes[0])
    return TimeWindows.of(plan, timeline.lengths(), timeline)


def slide_plainly(
    operation: Operation,
    a: object,
    window: Window,
    axis: int,
    times: object,
    skipna: bool,
    where: object,
    weights: object,
    taps: object = None,
) -> Array | None:
    """The short cut for windows of time and for masked arrays. Other options are the defaults."""
    if times is None:
        if skipna is not False or type(window) is not int:
            return None
        own = window if taps is None else (window, taps)
        masked = run_masked(operation, a, axis, False, where, weights, ALONE, own)
        masked_result: Array | None = masked and deliver(masked)
        return masked_result
    # The short cut has no min_count. Only a sum notices that, if it has gaps or is of integers.
    if operation is _SUM and not (skipna is False and where is True and _has_floats(a)):
        return None
    if type(skipna) is not bool or taps is not None or not (reach := plain_times(times, window)):
        return None
    operation = operation | Operation.SKIP_NAN if skipna else operation
    result: Array | None = run_plain(operation, a, axis, False, where, weights, None, reach)
    return result


def _has_floats(a: object) -> bool:
    return type(a) is np.ndarray and a.dtype.kind == "f"


def _slide(
    operation: Operation,
    a: ArrayLike,
    window: Window,
    axis: int,
    times: object,
    align: Align,
    min_count: int | None,
    skipna: bool,
    where: Where,
    weights: ArrayLike | None,
    dtype: DTypeLike | None,
    comm: Comm | None,
    ddof: float = 0,
    window_weights: ArrayLike | None = None,
) -> Array:
    is_usual = align is None and min_count is None and dtype is None and ddof is _ZERO
    with ranks_of(comm) as ranks:
        if is_usual and ranks is ALONE:
            plain = slide_plainly(
                operation, a, window, axis, times, skipna, where, weights, window_weights
            )
            if plain is not None:
                return plain
        axis = integer(axis, "axis")
        inputs = read_lines(a, weights, where, axis)
        chosen = choose_dtype(operation, inputs.dtypes, dtype, None)
        options = window, axis, times, align, min_count, skipna, ddof
        plan = plan_windows(operation, inputs, ranks, *options, *chosen)
        if window_weights is not None:
            plan = plan_filter(plan, window_weights)
        windows: Array = run_windows(plan, inputs, ranks)
        return windows


def moving_sum(
    a: ArrayLike,
    window: Window,
    axis: int = -1,
    *,
    times: ArrayLike | None = None,
    window_weights: ArrayLike | None = None,
    align: Align = None,
    min_count: int | None = None,
    skipna: bool = False,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """The exact sum of each window along ``axis``, rounded once.

    :param window: The number of elements in a window. With ``times`` it is a span of time: a
        number, or for dates a duration such as ``"30D"``.
    :param times: The time of each element along the axis, in order. Each window then ends with its
        own element, and holds the earlier ones that are less than ``window`` older.
    :param window_weights: A finite real weight for each place in the window, earliest first. A mean
        divides by the weights of the values that are present.
    :param align: None gives the full windows only. ``"right"`` and ``"center"`` give a result for
        each element, as xarray's ``rolling`` does. It cannot go with ``times``.
    :param min_count: A window with fewer values gives NaN, or is masked for masked input. The
        default is 1 with ``times``, and otherwise the whole window with ``align`` or ``skipna``.
    :param skipna: Leave out NaN values.
    :param weights: Factors that belong to the elements, and not to places in the window.
    :param dtype: The format to round to. By default, integers give float64 with ``align``,
        ``skipna`` or a ``min_count`` above zero.
    :param comm: The ranks hold consecutive parts of the axis, and each gets the results at its own
        elements. This needs ``align`` or ``times``.

    >>> efp.moving_sum([1e300, np.nan, 1.0, 2.0, 3.0], 2).tolist()
    [nan, nan, 3.0, 5.0]
    >>> efp.moving_sum([1, np.nan, 2, 4], 3, align="center", skipna=True, min_count=2).tolist()
    [nan, 3.0, 6.0, 6.0]
    >>> efp.moving_sum([1e20, 1, 2], 2, times=[0, 5, 6]).tolist()
    [1e+20, 1.0, 3.0]
    """
    is_plain = times is None and align is None and min_count is None and dtype is None
    if is_plain and type(window) is int and skipna is False:
        own = window if window_weights is None else (window, window_weights)
        plain: Array | None = run_plain(_SUM, a, axis, False, where, weights, comm, own)
        if plain is not None:
            return plain
    options = times, align, min_count, skipna, where, weights, dtype, comm
    return _slide(_SUM, a, window, axis, *options, window_weights=window_weights)


def moving_mean(
    a: ArrayLike,
    window: Window,
    axis: int = -1,
    *,
    times: ArrayLike | None = None,
    window_weights: ArrayLike | None = None,
    align: Align = None,
    min_count: int | None = None,
    skipna: bool = False,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """The exact mean of each window, rounded once. See :func:`moving_sum` for the options."""
    is_plain = times is None and align is None and min_count is None and dtype is None
    if is_plain and type(window) is int and skipna is False:
        own = window if window_weights is None else (window, window_weights)
        plain: Array | None = run_plain(_MEAN, a, axis, False, where, weights, comm, own)
        if plain is not None:
            return plain
    options = times, align, min_count, skipna, where, weights, dtype, comm
    return _slide(_MEAN, a, window, axis, *options, window_weights=window_weights)


def moving_var(
    a: ArrayLike,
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
    ddof: float = 0,
) -> Array:
    """The exact variance of each window, as :func:`var` defines it. See :func:`moving_sum`."""
    is_plain = times is None and align is None and min_count is None and dtype is None
    if is_plain and type(window) is int and skipna is False and ddof is _ZERO:
        plain: Array | None = run_plain(_VAR, a, axis, False, where, weights, comm, window)
        if plain is not None:
            return plain
    options = times, align, min_count, skipna, where, weights, dtype, comm
    return _slide(_VAR, a, window, axis, *options, ddof)


def moving_std(
    a: ArrayLike,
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
    ddof: float = 0,
) -> Array:
    """The root of :func:`moving_var`, rounded once.

    >>> efp.moving_std([5, 3e17, 1e17, 20, 26], 2, ddof=1)[-1]
    np.float64(4.242640687119285)
    """
    is_plain = times is None and align is None and min_count is None and dtype is None
    if is_plain and type(window) is int and skipna is False and ddof is _ZERO:
        plain: Array | None = run_plain(_STD, a, axis, False, where, weights, comm, window)
        if plain is not None:
            return plain
    options = times, align, min_count, skipna, where, weights, dtype, comm
    return _slide(_STD, a, window, axis, *options, ddof)
