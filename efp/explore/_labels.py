"""What a DataArray says of itself: its name, its units and its coordinates, as plain text."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, cast

import numpy as np

from .._budget.report import _printable
from .._optional import is_labelled
from .._typing import Array, Shape
from ._statistic import SUM, Statistic

if TYPE_CHECKING:
    from xarray import DataArray

# How CF, and the usual models, mark the horizontal coordinates.
_NAMES = {
    "X": {"longitude", "lon", "nav_lon", "tlong", "ulong", "geolon", "lon_rho", "xlong", "xc", "x"},
    "Y": {"latitude", "lat", "nav_lat", "tlat", "ulat", "geolat", "lat_rho", "xlat", "yc", "y"},
}
_UNITS = {"X": {"degrees_east", "degree_east"}, "Y": {"degrees_north", "degree_north"}}


def _attribute(x: object, key: str) -> str:
    return _printable(str(getattr(x, "attrs", {}).get(key, "")).strip())


def name_of(x: object) -> str:
    name = getattr(x, "name", None)
    plain = "" if name is None else _printable(str(name))
    return _attribute(x, "long_name") or _attribute(x, "standard_name") or plain


def with_units(name: str, units: str) -> str:
    """As xarray labels its plots."""
    return f"{name} [{units}]" if units else name


def title_of(x: DataArray, units: str = "") -> str:
    return with_units(name_of(x), units or _attribute(x, "units"))


def direction_of(x: DataArray) -> str:
    """``"X"`` or ``"Y"`` for a horizontal coordinate, and otherwise empty."""
    names = {str(x.name).lower(), _attribute(x, "standard_name")}
    for axis in "XY":
        if names & _NAMES[axis] or _attribute(x, "units") in _UNITS[axis]:
            return axis
        if _attribute(x, "axis") == axis:
            return axis
    return ""


def is_longitude(x: DataArray) -> bool:
    words = f"{x.name} {_attribute(x, 'standard_name')} {_attribute(x, 'units')}".lower()
    return direction_of(x) == "X" and ("lon" in words or "degree" in words)


def points_down(x: DataArray) -> bool:
    return _attribute(x, "positive").lower() == "down"


def in_time_units(durations: Array) -> tuple[Array, str]:
    """As floats, in the largest unit of which they reach two."""
    for unit, name in {"D": "days", "h": "hours", "m": "minutes", "s": "seconds"}.items():
        counts: Array = durations / np.ones((), f"m8[{unit}]")
        if (abs(counts) >= 2).any():
            return counts, name
    return counts, name


def text_of(label: object) -> str:
    """One label, short enough for a tick or a table."""
    if isinstance(label, tuple):
        return f"({', '.join(map(text_of, label))})"
    if isinstance(label, np.datetime64):
        return str(np.datetime_as_string(label, "auto")).replace("T", " ")
    if isinstance(label, np.timedelta64):
        count, unit = in_time_units(np.asarray(label))
        return f"{count:g} {unit}"
    if isinstance(label, float | np.floating):
        return f"{label:.7g}"
    if isinstance(label, bytes):
        label = label.decode(errors="backslashreplace")
    text = _printable(str(label))
    return text.removesuffix(" 00:00:00") if hasattr(label, "year") else text


class Labels:
    """The words for a reduction of some data. An array that has no labels has its indices."""

    def __init__(self, a: object, shape: Shape, axes: Shape, weights: object = None) -> None:
        self.kept_axes = [i for i in range(len(shape)) if i not in axes]
        self.dims: tuple[Hashable, ...] | None = None
        self.name = self.reduced = self._units = ""
        self.coords: dict[Hashable, DataArray] = {}  # those along the kept dimensions alone
        self._weight_units = None if weights is None else _attribute(weights, "units")
        if not is_labelled(a):
            return
        labelled = cast("DataArray", a)
        self.dims, self.name, self._units = labelled.dims, name_of(a), _attribute(a, "units")
        *others, last = [text_of(self.dims[i]) for i in axes] or [""]
        self.reduced = f"{', '.join(others)} and {last}" if others else last
        kept = {self.dims[i] for i in self.kept_axes}
        coords = getattr(a, "coords", {})
        self.coords = {name: x for name, x in coords.items() if x.dims and set(x.dims) <= kept}

    def units(self, statistic: Statistic) -> str:
        """Of the result, or empty if they are not known."""
        units = self._units
        if units and statistic is SUM and self._weight_units is not None:
            return f"{units} {self._weight_units}" if self._weight_units else ""
        if units and statistic.name == "var" and units != "1":
            return f"{units}²" if units.isalpha() else f"({units})²"
        return units

    def subject(self, statistic: Statistic, is_plural: bool = False) -> str:
        """Such as "weighted means of sst [K] over time"."""
        noun = "weighted " * (self._weight_units is not None) + statistic.noun + "s" * is_plural
        what = f" of {with_units(self.name, self._units)}" if self.name else ""
        return noun + what + (f" over {self.reduced}" if self.reduced else "")

    def along(self, axis: int) -> DataArray | None:
        """The coordinate of a dimension: its own, or else the only other one."""
        if self.dims is None:
            return None
        found = {name: x for name, x in self.coords.items() if x.dims == (self.dims[axis],)}
        if self.dims[axis] in found:
            return found[self.dims[axis]]
        return next(iter(found.values())) if len(found) == 1 else None

    def curvilinear(self, axes: list[int]) -> list[DataArray]:
        """The 2-D x and y of a grid whose dimensions only count its cells, or else nothing."""
        own = [self.along(axis) for axis in axes]
        if self.dims is None or any(x is not None and x.dtype.kind not in "iu" for x in own):
            return []
        dims = [self.dims[axis] for axis in axes]
        planes = [x for x in self.coords.values() if set(x.dims) == set(dims) and x.ndim == 2]
        found = {direction_of(x): x for x in reversed(planes) if x.dtype.kind in "iuf"}
        return [found[x].transpose(*dims) for x in "XY"] if {"X", "Y"} <= found.keys() else []

    def index_title(self, axis: int) -> str:
        return f"index along {f'axis {axis}' if self.dims is None else text_of(self.dims[axis])}"

    def place(self, index: Shape) -> str:
        """Of one output."""
        if self.dims is None:
            return str(list(index))
        at = {self.dims[axis]: i for axis, i in zip(self.kept_axes, index, strict=True)}

        def label(x: DataArray) -> str:
            return f"{text_of(x.name)}={text_of(x.variable[{d: at[d] for d in x.dims}].values[()])}"

        words = [
            f"{text_of(dim)}[{at[dim]}]" if (x := self.along(axis)) is None else label(x)
            for axis, dim in zip(self.kept_axes, at, strict=True)
        ]
        return ", ".join([*words, *map(label, self.curvilinear(self.kept_axes[-2:]))])
