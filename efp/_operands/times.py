"""The times of a moving window, and how many elements each window then has."""

import datetime
import functools
import math
import re
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._optional import is_instance, is_labelled, is_lazy
from .._ranks import Ranks
from .._typing import Array, DType
from .convert import number, unmasked
from .inputs import Inputs
from .matching import labelled_axes, matched
from .mode import in_default_mode

#: pandas' ``Timedelta`` is a ``datetime.timedelta``, and its fixed offsets are taken too.
Window: TypeAlias = "int | float | Fraction | str | datetime.timedelta | np.generic"

# NumPy's units. Those of the calendar count months, since they have no fixed length.
_MONTHS = {"Y": 12, "M": 1}
_SECONDS = {"W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1} | {
    unit: Fraction(1, 1000**i) for i, unit in enumerate(["ms", "us", "ns", "ps", "fs", "as"], 1)
}
# In a string, "m" and "M" are too easily confused, so neither is taken.
_SPELLINGS = {
    spelling: unit
    for unit, spellings in {
        "W": "W week weeks",
        "D": "D d day days",
        "h": "h H hour hours",
        "m": "min T minute minutes",
        "s": "s S sec second seconds",
        "ms": "ms",
        "us": "us",
        "ns": "ns",
    }.items()
    for spelling in spellings.split()
}
_TERM = re.compile(r"\s*(\d{1,40}(?:\.\d{1,40})?)?\s*([A-Za-z]+)\s*")
_NAT = -(2**63)
_DATES, _DURATIONS = (datetime.date, np.datetime64), (datetime.timedelta, np.timedelta64)


class _Duration(NamedTuple):
    amount: Fraction | int
    unit: str  # "s" or "months"


def tick_of(dtype: np.dtype[Any]) -> _Duration:
    unit, count = np.datetime_data(dtype)
    if unit == "generic":
        raise ValueError(f"{dtype} has no unit; give it one, as in {dtype}[s]")
    if unit in _MONTHS:
        return _Duration(count * _MONTHS[unit], "months")
    return _Duration(count * _SECONDS[unit], "s")


def _parsed(window: str) -> _Duration:
    seconds, place = Fraction(0), 0
    while place < len(window) or not place:
        term = _TERM.match(window, place)
        if not term or term[2] not in _SPELLINGS or (place and not term[1]):
            raise ValueError(
                f"window {window!r:.80} is not a fixed duration such as '30D' or '1h30min'; the "
                "units are W, D, h, min, s, ms, us and ns"
            )
        seconds += Fraction(term[1] or 1) * _SECONDS[_SPELLINGS[term[2]]]
        place = term.end()
    return _Duration(seconds, "s")


def is_duration(window: object) -> bool:
    return isinstance(window, str | datetime.timedelta | np.timedelta64) or _is_offset(window)


def _is_offset(window: object) -> bool:
    return is_instance(window, "pandas.tseries.offsets", "BaseOffset")


def _duration(window: Any) -> _Duration:
    if isinstance(window, str):
        return _parsed(window)
    if is_instance(window, "pandas", "Timedelta"):
        window = window.to_timedelta64()
    elif _is_offset(window):
        try:
            return _Duration(window.nanos * _SECONDS["ns"], "s")
        except ValueError:
            raise ValueError(f"window {window!r} is not a fixed duration") from None
    if isinstance(window, datetime.timedelta):
        return _Duration(window // window.resolution * _SECONDS["us"], "s")
    if np.isnat(window):
        raise ValueError("window must be a duration, not NaT")
    tick = tick_of(window.dtype)
    return tick._replace(amount=int(window.view(np.int64)) * tick.amount)


def _exact_number(window: object) -> Fraction:
    value = number(window, "window")
    if isinstance(value, complex | np.complexfloating):
        raise TypeError(f"window must be real, not {value!r}")
    if not isinstance(value, float | np.floating):
        return value if isinstance(value, Fraction) else Fraction(int(value))
    if not np.isfinite(value):
        raise ValueError(f"window must be finite, not {value}")
    return Fraction(*value.as_integer_ratio())


def _time(item: Any) -> Any:
    if hasattr(item, "to_numpy"):  # pandas' own, which may have nanoseconds
        return item.to_numpy()
    if getattr(item, "tzinfo", None):
        item = item.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.timedelta64(item) if isinstance(item, _DURATIONS) else np.datetime64(item)


def _in_one_unit(items: list[Any]) -> Array:
    """NumPy casts to the finest unit, and may wrap on the way."""
    try:
        array = np.array(items)
        fits = all(
            x.astype(own.dtype) == own or np.isnat(own) for x, own in zip(array, items, strict=True)
        )
    except OverflowError:
        fits = False
    if not fits:
        raise ValueError(
            "times are too far apart for the finest of their units; give them one unit"
        )
    return array


def _as_array(times: Any) -> Array:
    """Times in a zone become UTC."""
    if type(times) is np.ndarray and times.dtype.kind != "O":
        return times
    if is_labelled(times):
        times = times.data
    if is_instance(times, "pandas", "Series") or is_instance(times, "pandas", "Index"):
        times = times.array
    if is_instance(times, "pandas.api.extensions", "ExtensionArray") and times.dtype.kind in "Mm":
        dtype = getattr(times.dtype, "numpy_dtype", None) or times.dtype.base
        times = times.to_numpy(dtype)
    if is_lazy(times):
        times = times.compute()  # the graph depends on them
    if is_instance(times, "polars", "Series") and times.dtype.is_temporal():
        times = times.to_numpy()
    if str(getattr(times, "type", "")).startswith(
        ("timestamp[", "duration[", "date32[", "date64[")
    ):
        times = np.asarray(times)  # from Arrow
    is_list = isinstance(times, list | tuple) or getattr(times, "dtype", None) == np.dtype(object)
    for kinds in (_DATES, _DURATIONS) if is_list and len(times) else ():
        if all(isinstance(x, kinds) for x in times):
            return _in_one_unit([_time(x) for x in times])
    if is_list and len(times) and hasattr(next(iter(times)), "calendar"):
        raise TypeError("for times of cftime, use the accessor, as in .efp.rolling(time='30D')")
    if str(getattr(times, "dtype", "")).startswith("period"):
        raise TypeError("periods are not times; call .to_timestamp() first")
    return unmasked(times, "times")


def _check_order(ticks: Array, is_dates: bool) -> None:
    if not len(ticks):
        return
    rises = ticks[1:] >= ticks[:-1]  # which NaN does not, and NaT only at the start
    ends = ticks[0].item(), ticks[-1].item()
    if rises.all() and all(map(math.isfinite, ends)) and not (is_dates and ends[0] == _NAT):
        return
    missing = ticks == _NAT if is_dates else ~np.isfinite(ticks)
    if missing.any():
        i = missing.argmax()
        raise ValueError(
            f"times must be known, but times[{i}] is {'NaT' if is_dates else ticks[i]}"
        )
    i = rises.argmin()
    raise ValueError(
        f"times must never fall, but times[{i + 1}] is before times[{i}]; sort the data by time "
        "first"
    )


def _ticks(times: Array, dtype: DType) -> Array:
    array = np.require(times, dtype, ["C", "A"])
    if dtype.kind == "f":
        return array
    ticks = array.view(np.int64)
    may_wrap = dtype.kind == "M" and dtype != times.dtype  # as months become days
    if may_wrap and not np.array_equal(array.astype(times.dtype), times, equal_nan=True):
        raise ValueError("times are too far off to count in days; give the window in months")
    return ticks ^ np.int64(_NAT) if dtype.kind == "u" else ticks  # in the same order


class _Span(NamedTuple):
    """A window, in the terms of one dtype of times."""

    dtype: DType  # which the times must have for that
    span: float | int
    name: str
    window: str


def _amount(window: object) -> tuple[Fraction, str]:
    """With its unit, which for a number is empty."""
    amount, unit = _duration(window) if is_duration(window) else (_exact_number(window), "")
    if amount <= 0:
        raise ValueError(f"window must be above zero, not {window!r}")
    return Fraction(amount), unit


def _span(window: object, dtype: DType) -> _Span:
    (amount, unit), kind = _amount(window), dtype.kind
    text = f"{amount} {unit}".rstrip()
    if kind not in "iufMm" or dtype.itemsize > 8:
        raise TypeError(
            f"times must be integers, floats of up to 64 bits, datetime64 or timedelta64, not "
            f"{dtype}"
        )
    if (kind in "Mm") != bool(unit):
        wanted = "a number" if unit else "a duration, such as '30D'"
        raise TypeError(f"for times of {dtype}, window must be {wanted}, not {window!r}")
    if kind == "f":
        if amount >= 2**1024 - 2**970 or Fraction(float(amount)) != amount:
            raise TypeError(
                f"for times of floats, window must be a number that float64 holds exactly, not "
                f"{window!r:.80}"
            )
        return _Span(np.dtype(np.float64), float(amount), "float64", text)
    dtype = dtype.newbyteorder("=") if dtype.itemsize == 8 else np.dtype(np.int64)
    if unit:
        if kind == "M" and (tick_of(dtype).unit, unit) == ("months", "s"):
            dtype = np.dtype("M8[D]")
        if tick_of(dtype).unit != unit:
            raise ValueError(
                "months and years have no fixed length, so this window does not suit times of "
                f"{dtype}; give the window and the times both in months, or both in days or less"
            )
        amount /= tick_of(dtype).amount
    return _Span(dtype, min(math.ceil(amount), 2**64) - 1, str(dtype), text)


# Fractions would take half of a small call. Not every window can be hashed, but the usual ones can.
_known_span = functools.lru_cache(maxsize=64)(_span)
_CACHED = (str, int, datetime.timedelta)


def plain_times(times: object, window: object) -> tuple[object, float | int] | None:
    """The window of the short cut, if the times need no conversion. That checks their values."""
    if type(times) is not np.ndarray or type(window) not in _CACHED or not times.size:
        return None
    try:
        span = _known_span(window, times.dtype)
    except (TypeError, ValueError):
        return None  # the general route raises its errors in their own order
    return (times, span.span) if span.dtype == times.dtype else None


class Timeline(NamedTuple):
    """Times that never fall, and a window."""

    ticks: Array  # of float64, or of int64
    span: float | int  # the window of floats, or the most by which integers in a window differ
    dtype: str  # which the ticks stand for
    window: str  # as text that is the same for equal windows

    def lengths(self, *parts: Array) -> Array:
        """For each element, the number of those up to it that are in its window."""
        return _core.window_lengths(np.concatenate(parts) if parts else self.ticks, self.span)

    def lengths_across(self, own: Array, ranks: Ranks, call: str) -> Array:
        """The lengths that this rank's ``own`` become, after the pieces of the earlier ranks."""
        given = ranks.allgather(call, (self.dtype, self.ticks[[0, -1]]) if len(own) else None)
        pieces = {rank: piece for rank, piece in enumerate(given) if piece}
        if len(dtypes := sorted({dtype for dtype, _ in pieces.values()})) > 1:
            raise ValueError(f"times must have one dtype on all ranks, not {' and '.join(dtypes)}")
        holders, ends = list(pieces), [ends for _, ends in pieces.values()]
        _check_ranks_follow(holders, ends)
        sent: list[Array | None] = [None] * len(given)
        if len(own):
            place = holders.index(ranks.comm.Get_rank())
            reached = self.lengths(*ends)[::2]  # by each piece's first element, among the ends
            for later in range(place + 1, len(holders)):
                if reached[later] >= 2 * (later - place):
                    sent[holders[later]] = self.ticks[-own[-1] :]
        before = [ticks for ticks in ranks.alltoall(call, sent) if ticks is not None]
        if not before:
            return own
        head = own.max()  # no later window reaches this piece's start
        return np.concatenate([self.lengths(*before, self.ticks[:head])[-head:], own[head:]])


@in_default_mode
def _check_ranks_follow(ranks: list[int], ends: list[Array]) -> None:
    for i in range(1, len(ranks)):
        if ends[i][0] < ends[i - 1][1]:
            raise ValueError(
                f"times must never fall, but those of rank {ranks[i]} start before those of rank "
                f"{ranks[i - 1]} end"
            )


def _order_by_labels(times: Any, inputs: Inputs, axis: int) -> Array | slice:
    """Where ``times`` has the time of each step. That is by position unless both have labels."""
    is_series = is_instance(times, "pandas", "Series")
    if not (is_series or is_labelled(times)) or times.ndim != 1 or not labelled_axes(inputs.source):
        return slice(None)
    places = np.arange(len(times))
    labelled = type(times)(places, times.index) if is_series else times.copy(data=places)
    order = matched(inputs.source, labelled, axis).data
    shape = (1,) * (len(inputs.shape) - order.ndim) + order.shape
    if order.size != shape[axis]:
        raise ValueError(f"by its labels, times= does not run along axis {axis}; give that axis")
    return order.ravel()


@in_default_mode
def read_times(times: object, window: object, inputs: Inputs, axis: int) -> Timeline:
    array, length = _as_array(times), inputs.shape[axis]
    array = array[_order_by_labels(times, inputs, axis)] if array.ndim else array
    if math.isnan(length):
        raise ValueError("times= needs the length of the axis; call compute_chunk_sizes() first")
    if array.shape != (length,):
        raise ValueError(
            f"times must be 1-D and as long as the axis, which has {length}, not of shape "
            f"{array.shape}"
        )
    if not length:  # whatever its dtype, as that of an empty list says nothing
        return Timeline(np.zeros(0, np.int64), 0, "", "{} {}".format(*_amount(window)).rstrip())
    find = _known_span if type(window) in _CACHED else _span
    dtype, span, name, text = find(window, array.dtype)
    ticks = _ticks(array, dtype)
    _check_order(ticks, dtype.kind in "Mm")
    return Timeline(ticks, span, name, text)
