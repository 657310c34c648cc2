"""Ticks whose labels do not overlap. This module imports Matplotlib."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Locator

_MARKUP = re.compile(r"\\mathdefault|\\times|[$^{}]")
_LETTER = 0.64  # the width of a digit, in font sizes
_LINE, _GAP = 1.2, 0.6


def label_size(axis: Axis) -> float:
    """In points."""
    return float(axis.majorTicks[0].label1.get_fontproperties().get_size_in_points())


def length_of(label: str) -> float:
    """An estimate, in font sizes."""
    return _LETTER * len(_MARKUP.sub("", label))


class Thinned(Locator):
    """Every n-th tick of another locator, for the least n at which the labels fit.

    It decides each time that the axes are drawn, since a layout engine may resize them until then.
    """

    def __init__(self, axis: Axis, inner: Locator) -> None:
        self._owner, self._inner = axis, inner

    def __call__(self) -> Sequence[float]:
        axis = self._owner
        low, high = sorted(axis.get_view_interval())
        slack = 1e-10 * (high - low)
        ticks = [x for x in self._inner() if low - slack <= x <= high + slack]
        scale = axis.get_transform()
        ends = scale.transform(np.array([low, high]))
        if len(ticks) < 2 or ends[0] == ends[1]:
            return ticks
        is_x, box = axis is axis.axes.xaxis, axis.axes.bbox
        room = (box.width if is_x else box.height) * 72 / axis.axes.figure.dpi / label_size(axis)
        places = room * scale.transform(np.array(ticks)) / (ends[1] - ends[0])
        is_level = is_x and not axis.majorTicks[0].label1.get_rotation()
        for step in range(1, len(ticks)):
            # Zero stays, if it is among them.
            chosen = slice(ticks.index(0) % step if 0 in ticks else 0, None, step)
            labels = axis.get_major_formatter().format_ticks(ticks[chosen])
            sizes = np.array([length_of(x) + _GAP if is_level else _LINE for x in labels])
            if np.all(np.abs(np.diff(places[chosen])) >= (sizes[1:] + sizes[:-1]) / 2):
                return ticks[chosen]
        return ticks[:1]

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        return self._inner.tick_values(vmin, vmax)

    def set_params(self, **options: object) -> None:
        self._inner.set_params(**options)

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        return self._inner.nonsingular(v0, v1)

    def view_limits(self, vmin: float, vmax: float) -> tuple[float, float]:
        return self._inner.view_limits(vmin, vmax)


def thin(axis: Axis) -> None:
    inner = axis.get_major_locator()
    if not isinstance(inner, Thinned):
        axis.set_major_locator(Thinned(axis, inner))
