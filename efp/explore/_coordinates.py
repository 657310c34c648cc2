"""Where the outputs of a reduction lie in a plot. Matplotlib is imported only when it is called."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._typing import Array
from ._labels import Labels, in_time_units, is_longitude, points_down, text_of, title_of
from ._layout import Layout, set_label

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from xarray import DataArray

_DATA_SHARE, _TICK_SHARE = 0.6, 0.22  # of a plot's size: for its data, and for a tick of text
_MOST_NAMED = 30  # outputs that may each have a tick of text
_YEARS = np.datetime64("0100"), np.datetime64("9900")  # Matplotlib's dates, less a margin


def _is_monotonic(x: Array) -> bool:
    steps = np.diff(x)
    return bool(np.isfinite(x).all() and (np.all(steps > 0) or np.all(steps < 0)))


class Ruler:
    """One kept axis of the data. Numbers and dates that are in order keep their distances.

    Any other labels, such as text or longitudes that wrap around, name evenly spaced places.
    """

    def __init__(self, labels: Labels, axis: int, length: int) -> None:
        self.coordinate = coordinate = labels.along(axis)
        self.centres: Array = np.arange(length)
        self._names: Array | None = None
        self._kind, self.title = "i", labels.index_title(axis)
        self.is_index = True
        if coordinate is None:
            return
        values, units = np.asarray(coordinate.values), ""
        numbers: Array | None = None
        if values.dtype.kind in "iuf":
            numbers = values.astype(float)
        elif values.dtype.kind == "m":
            numbers, units = in_time_units(values)
        elif values.dtype.kind == "M":
            from matplotlib.dates import date2num

            years = values.astype("M8[Y]")
            if np.all((years >= _YEARS[0]) & (years <= _YEARS[1])):
                numbers = date2num(values)  # type: ignore[no-untyped-call]
        if numbers is not None and _is_monotonic(numbers):
            self.centres, self._kind, self.is_index = numbers, values.dtype.kind, False
        else:
            self._names, units = values, ""
        self.title = title_of(coordinate, units)

    @property
    def edges(self) -> Array:
        """Of the cells, halfway between their centres."""
        centres = self.centres
        if len(centres) == 1:
            return np.asarray(centres + np.array([-0.5, 0.5]) * max(1, 1e-6 * abs(centres[0])))
        half = np.diff(centres) / 2
        return np.concatenate(
            [centres[:1] - half[:1], centres[:-1] + half, centres[-1:] + half[-1:]]
        )

    def label(self, layout: Layout, axis: Axis) -> None:
        """Give a side of the plot its title and its ticks."""
        from matplotlib import dates, ticker

        set_label(axis, self.title)
        if self._kind == "M":
            axis.axis_date()
            locator = dates.AutoDateLocator(minticks=3)  # type: ignore[no-untyped-call]
            axis.set_major_locator(locator)
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        elif self._kind in "iu":
            steps = [1, 2, 5, 10]
            axis.set_major_locator(ticker.MaxNLocator(steps=steps, integer=True, min_n_ticks=1))
        if self._names is not None:
            self._name_ticks(layout, axis, self._names)
        is_upright = self.coordinate is not None and points_down(self.coordinate)
        if is_upright and axis is layout.ax.yaxis and not self.is_index:
            axis.set_inverted(True)

    def _name_ticks(self, layout: Layout, axis: Axis, names: Array) -> None:
        from matplotlib import ticker

        from ._ticks import label_size, length_of

        is_x, size = axis is layout.ax.xaxis, label_size(axis)
        for tick in axis.majorTicks:
            tick.label1.set_usetex(False)
        is_turned = False
        if len(names) <= _MOST_NAMED:
            axis.set_major_locator(ticker.FixedLocator(range(len(names))))
            longest = max(length_of(text_of(x)) for x in names)
            is_crowded = (1 + longest) * size * len(names) > _DATA_SHARE * 72 * layout.inches
            # Words say nothing of their neighbours, so each is shown. Numbers are thinned.
            is_turned = is_x and is_crowded and isinstance(names[0], str | bytes | tuple)
        else:
            places = ticker.MaxNLocator(integer=True).tick_values(0, len(names) - 1)
            axis.set_major_locator(ticker.FixedLocator([x for x in places if x < len(names)]))
        if is_turned:
            axis.set_tick_params(labelrotation=90)
        room = _TICK_SHARE * 72 * (layout.inches_high if is_turned else layout.inches)
        axis.set_major_formatter(_Names(names, max(6, int(room / size / length_of("0")))))


class _Names:
    """Formats a tick. Unlike a closure it can be pickled, and so can the figure."""

    def __init__(self, names: Array, letters: int) -> None:
        self._names, self._letters = names, letters

    def __call__(self, place: float, _: float) -> str:
        from matplotlib import rcParams

        if not 0 <= round(place) < len(self._names):
            return ""
        name = self._names[round(place)]
        text = text_of(name)
        if len(text) > self._letters and isinstance(name, str | bytes | tuple):
            text = text[: self._letters - 1] + "…"
        # Ticks are made while drawing, so they cannot be told that they hold no mathtext.
        return text.replace("$", r"\$") if rcParams["text.parse_math"] else text


def _corners(centres: Array, period: float | None) -> Array:
    """Four for each cell, from the steps to its neighbours, which never cross the date line."""

    def step(to: Array, start: Array) -> Array:
        apart: Array = to - start
        return apart if period is None else (apart + period / 2) % period - period / 2

    padded = np.pad(centres, 1, constant_values=np.nan)
    rows, columns = centres.shape

    def towards(j: int, i: int) -> Array:
        """Where a neighbour is missing, the opposite one stands in."""
        ahead, behind = (
            step(padded[1 + s * j :, 1 + s * i :][:rows, :columns], centres) for s in (1, -1)
        )
        return np.where(np.isnan(ahead), -behind, ahead)

    corners = []
    for j, i in ((-1, -1), (-1, 1), (1, 1), (1, -1)):
        sides = np.nan_to_num(towards(j, 0)) + np.nan_to_num(towards(0, i))
        across = towards(j, i)
        corners.append(centres + (sides + np.where(np.isnan(across), sides, across)) / 4)
    return np.stack(corners, -1)


def cell_corners(x: DataArray, y: DataArray) -> Array:
    """Of a curvilinear grid, with shape (rows, columns, 4, 2). A cell with no place has NaN."""
    east, north = (np.asarray(c.values, float) for c in (x, y))
    is_placed = np.isfinite(east) & np.isfinite(north)
    east, north = (np.where(is_placed, c, np.nan) for c in (east, north))
    period = 360.0 if is_longitude(x) else None
    if period and is_placed.any():  # a region across the date line stays in one piece
        ordered = np.sort(east[is_placed])
        gaps = np.diff(ordered, append=ordered[0] + period)
        if gaps.max() > max(10, gaps[-1]):
            east = np.where(east <= ordered[gaps.argmax()], east + period, east)
    return np.stack([_corners(east, period), _corners(north, None)], -1)
