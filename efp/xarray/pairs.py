"""The second of two variables. For a regression it may hold times."""

import itertools
import math

import numpy as np
import pandas as pd
import xarray as xr

from .._operands.mode import in_default_mode
from .._ranks import AnyRanks
from .._typing import Array
from .dates import first_date
from .fields import Second, matched, values_of
from .rules import Method


def _nanoseconds(times: Array, ranks: AnyRanks) -> Array:
    """As Python integers, which cannot overflow. Dates count from the earliest on any rank."""
    are_dates = times.dtype.kind != "m"

    def since_earliest(dates: Array) -> Array:
        firsts = ranks.allgather("the earliest date", np.sort(dates)[:1].tolist())
        return dates - min(itertools.chain(*firsts)) if dates.size else dates

    if times.dtype.kind == "O":  # cftime's, whose differences are whole microseconds
        times, are_dates = since_earliest(times).astype("m8[us]"), False
    ticks = times.astype(np.int64).astype(object) * _nanoseconds_in(np.datetime_data(times.dtype))
    return since_earliest(ticks) if are_dates else ticks


def _nanoseconds_in(tick: tuple[str, int]) -> int:
    return int(np.timedelta64(tick[1], tick[0]) // np.timedelta64(1, "ns"))  # type: ignore[call-overload]


@in_default_mode  # pandas reads a duration such as '0.1s' in floating point
def _in_steps(x: xr.DataArray, per: object, ranks: AnyRanks) -> tuple[Array, Array | None, int]:
    """The times as whole numbers of a common step, which are known, and the steps in ``per``."""
    if per is None:
        raise ValueError("x holds times, so the slope needs a unit, such as per='365.25D'")
    is_bare_number = np.asarray(per).dtype.kind in "biuf" or str(per).strip("+ ").isdigit()
    try:
        unit = pd.Timedelta(0 if is_bare_number else per)
    except ValueError:  # as for months and years, which have no fixed length
        unit = pd.NaT
    if not unit > pd.Timedelta(0):
        raise ValueError(
            f"per must be a positive duration in days or shorter units, not {per!r}; a year is "
            "'365.25D', and a decade '3652.5D'"
        )
    if x.chunks is not None:
        raise TypeError("times for x must be in memory, to find the earliest; compute them first")
    whole = int(unit.to_timedelta64().astype(np.int64)) * _nanoseconds_in((unit.unit, 1))
    is_known = np.asarray(pd.notna(x.values))
    times = _nanoseconds(x.values[is_known], ranks)
    step = math.gcd(whole, *ranks.allgather("the step of the times", math.gcd(*times)))
    if float(whole // step) != whole // step:
        raise ValueError(f"per={per!r} has too many digits beside these times")
    steps = np.zeros(x.shape, np.int64)
    steps[is_known] = times // step
    if steps.size and np.abs(steps).max() > 2**53:
        return steps, is_known, whole // step
    return np.where(is_known, steps, np.nan), None, whole // step


def second_of(
    data: xr.DataArray | xr.Dataset, method: Method, ranks: AnyRanks
) -> tuple[Second, Method]:
    """And the method, with the unit of its slope."""
    x, is_line = method.other, method.name == "linear_regression"
    if is_line and isinstance(x, xr.DataArray) and getattr(x.dtype, "tz", None):
        x = xr.DataArray(x.to_index().tz_convert(None).to_numpy(), x.coords, x.dims)
    x = matched([data], x, "the second variable")
    is_cftime = is_line and x.dtype.kind == "O" and (not x.size or first_date(x.data) is not None)
    if is_cftime or (is_line and x.dtype.kind in "mM"):
        steps, present, unit = _in_steps(x, method.per, ranks)
        return Second(x, steps, present), method._replace(slope_unit=unit)
    if method.per is not None:
        raise ValueError(f"per= is for times, and x holds numbers of dtype {x.dtype}")
    return Second(x, *values_of(x.data)), method
