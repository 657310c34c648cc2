"""Moving sums and means with a weight for each place in the window."""

import numpy as np

from .._operands.convert import rounded_by_float64, unmasked
from .._operands.mode import in_default_mode
from .._plan import WindowPlan
from .._typing import Array, ArrayLike
from .window_plan import Windows


@in_default_mode
def read_window_weights(window_weights: ArrayLike, window: int) -> tuple[Array, bool]:
    """A copy in float64 with one zero, and whether they were given as integers."""
    given = unmasked(window_weights, "window_weights")
    if given.dtype.kind not in "biuf" or given.dtype.type is np.longdouble:
        raise TypeError(f"window_weights must be real numbers of up to 64 bits, not {given.dtype}")
    if given.shape != (window,):
        raise ValueError(
            f"window_weights needs one weight for each of the window's {window} places, but has "
            f"the shape {given.shape}"
        )
    if given.dtype.kind != "f" and (lost := rounded_by_float64(given)):
        raise ValueError(f"window_weights must be numbers that float64 holds exactly, not {lost}")
    if given.dtype.kind == "f" and not np.isfinite(given).all():
        raise ValueError(f"window_weights must be finite, not {given[~np.isfinite(given)][0]}")
    return np.add(given, 0.0, dtype=np.float64), given.dtype.kind != "f"


def plan_filter(plain: WindowPlan, window_weights: ArrayLike) -> Windows:
    """The weights leave a floating dtype as it is, and widen an integer one only as they must."""
    if not isinstance(plain, Windows):
        raise ValueError("windows of time have no fixed places, so times= takes no window_weights=")
    weights, are_integers = read_window_weights(window_weights, sum(plain.reach) + 1)
    plan = plain._replace(taps=weights)
    if plan.dtype_was_given or plan.dtype.kind in "fc":
        return plan
    if not are_integers:
        return plan.to_dtype(np.dtype(np.float64))
    return plan.to_dtype(np.dtype(np.int64)) if weights.min() < 0 else plan
