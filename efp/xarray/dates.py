"""cftime's dates, which are averaged as whole microseconds since one of them."""

import datetime
import functools
from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from .._optional import is_instance, is_lazy
from .._ranks import AnyRanks
from .._typing import Array
from .rules import NOT_A_TIME, map_chunks

Date: TypeAlias = Any  # cftime has no annotations
_MICROSECOND = datetime.timedelta(microseconds=1)


def first_date(data: Any) -> Date | None:
    """The first element that is not missing, if it is a date. Only the elements show that."""
    if data.dtype != object or not data.size:
        return None
    for part in (data[(*[slice(1)] * data.ndim, ...)], data):
        items = np.ravel(part.compute() if is_lazy(part) else part)
        if (known := items[pd.notna(items)]).size:
            return known[0] if is_instance(known[0], "cftime", "datetime") else None
    return None


def epochs_of(variables: Mapping[Hashable, xr.Variable], ranks: AnyRanks) -> dict[Hashable, Date]:
    """For each variable of dates, one that all ranks count from, also those that hold none.

    It is a whole second, so that a tie goes to the same even microsecond whichever date it is.
    """
    own = {name: first_date(x.data) for name, x in variables.items() if x.dtype == object}
    return {
        name: date.replace(microsecond=0)
        for firsts in ranks.allgather("the first dates for a mean", own)
        for name, date in firsts.items()
        if date is not None
    }


def _since(epoch: Date, dates: Array) -> Array:
    dates = np.asarray(dates, object)
    ticks, is_known = np.full(dates.shape, NOT_A_TIME), np.asarray(pd.notna(dates))
    try:
        ticks[is_known] = np.array([(x - epoch) // _MICROSECOND for x in dates[is_known]], np.int64)
    except OverflowError:
        raise OverflowError("dates more than 292,000 years apart have no mean") from None
    return ticks.view("m8[us]")


def _after(epoch: Date, durations: Array) -> Array:
    durations = np.asarray(durations, "m8[us]")
    dates, is_known = np.full(durations.shape, np.nan, object), ~np.isnat(durations)
    dates[is_known] = [epoch + x for x in durations[is_known].tolist()]
    return dates


def as_times(dates: Array) -> Array:
    """Dates of any calendar as durations since the first."""
    if dates.size and not isinstance(dates.flat[0], datetime.date) and first_date(dates) is None:
        raise TypeError(f"a coordinate of objects must hold dates, not {type(dates.flat[0])}")
    return _since(dates.flat[0] if dates.size else None, dates)


def as_durations(dates: xr.Variable, epoch: Date) -> xr.Variable:
    return xr.Variable(dates.dims, map_chunks(functools.partial(_since, epoch), dates.data))


def as_dates(durations: xr.Variable, epoch: Date) -> xr.Variable:
    """A missing date is NaN, as in xarray."""
    return xr.Variable(durations.dims, map_chunks(functools.partial(_after, epoch), durations.data))
