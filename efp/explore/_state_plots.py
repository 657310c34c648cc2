"""Plots of what accumulators and budgets hold."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from .._budget.budget import Budget
from .._budget.report import COLUMNS, BudgetReport, _printable
from .._core import DIGITS, PREC_WIDTH
from .._stats.accumulators import Accumulator, describe_poison
from .._totals.planes import digits_of
from ._axes import BLUE, PALE_GREEN, RED, get_axes, keys_of, mark_top
from ._layout import Layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WINDOW = range(-(DIGITS // 2), DIGITS // 2)  # the places of the transport's digits
_MOST_TICKS = 10
_DATA_SHARE = 0.5  # of the width of a plot that its bars have, at the least


def digits(acc: Accumulator) -> dict[int, int]:
    """The nonzero digits of a real scalar accumulator, as ``{exponent: digit}`` from the top down.

    Its finite part is the sum of ``digit * 2**exponent``. All the digits have its sign.

    >>> efp.explore.digits(efp.accumulate([2.0**72, 1.5]))
    {72: 1, 0: 1, -36: 34359738368}
    """
    if not isinstance(acc, Accumulator):
        raise TypeError(f"digits belong to an Accumulator, not to {type(acc).__name__}")
    acc._require_scalar("showing digits")
    if acc._is_complex:
        raise TypeError("a complex sum has two sets of digits; take .real or .imag first")
    low, values = digits_of(acc._totals)
    return {PREC_WIDTH * place: x for place, x in reversed(list(enumerate(values, low))) if x}


def _weight_of(place: float, _: float) -> str:
    return f"$2^{{{PREC_WIDTH * round(place)}}}$"


def plot_digits(acc: Accumulator, *, ax: Axes | None = None) -> Axes:
    """Plot the :func:`digits` of a real scalar accumulator, with the transport's window marked."""
    sizes = {exponent // PREC_WIDTH: abs(digit) for exponent, digit in digits(acc).items()}
    layout = Layout(get_axes(ax))
    ax = layout.ax
    ax.axvspan(_WINDOW.start - 0.5, _WINDOW.stop - 0.5, color=PALE_GREEN, label="transport window")
    highest, lowest = max([*sizes, _WINDOW.stop]), min([*sizes, _WINDOW.start - 1])
    step = 1 + (highest - lowest) // _MOST_TICKS
    groups = {
        "inside the window": (BLUE, [place for place in sizes if place in _WINDOW]),
        "outside it": (RED, [place for place in sizes if place not in _WINDOW]),
    }
    for label, (colour, places) in groups.items():
        if places:
            bits = [sizes[place].bit_length() for place in places]
            ax.bar(places, bits, color=colour, label=label)
    font = layout.points(share=0.9 * layout.scale)
    has_room = (highest - lowest + 1) * font < _DATA_SHARE * 72 * layout.inches
    for place, size in sizes.items() if has_room else ():
        fits_inside = size.bit_length() > PREC_WIDTH // 2
        height, colour = (1, "white") if fits_inside else (size.bit_length() + 1, "black")
        text = ax.text(place, height, f"{size:#x}", rotation=90, ha="center", va="bottom")
        text.set(color=colour, fontsize=font, clip_on=True)
    ticks = [place for place in range(lowest, highest + 1) if place % step == 0]
    ax.set_xticks(ticks)
    ax.xaxis.set_major_formatter(_weight_of)
    ax.set_yticks(range(0, PREC_WIDTH + 1, 6))
    ax.set_xlim(highest + 0.6, lowest - 0.6)  # most significant first, as numbers are written
    ax.set_ylim(0, PREC_WIDTH + 3)
    ax.set_xlabel("weight of the digit")
    ax.set_ylabel("length of the digit (bits)")
    poison = f", with {describe_poison(acc.poison)}" if any(acc.poison) else ""
    layout.title(f"{acc.value()}{poison}")
    return layout.finish(keys_of(ax))


def _history(reports: list[BudgetReport], name: str, field: str, relative: bool) -> list[float]:
    if name not in reports[0]:
        raise KeyError(f"{name!r} is not in this budget, whose names are {list(reports[0])}")
    scale = abs(reports[0][name].total) if relative else 1
    if scale == 0:
        raise ValueError(f"the first total of {name!r} is zero, so nothing is relative to it")
    if np.isinf(scale):  # every finite value would be drawn as zero
        scale = np.nan
    return [getattr(report[name], field) / scale for report in reports]


def plot_budget(
    budget: Budget | Iterable[BudgetReport],
    names: str | Iterable[str] | None = None,
    *,
    field: str = "drift",
    relative: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Plot a field of each report in a budget's history, with one line for each name.

    :param budget: A :class:`efp.Budget`, or a list of its reports.
    :param names: The names to show, if not all.
    :param field: ``"drift"``, ``"total"``, ``"change"`` or ``"sources"``.
    :param relative: Divide by the size of each name's first total, so that stocks in different
        units share one axis.

    A value that is not finite is marked by a cross at the top.
    """
    if field not in COLUMNS:
        raise ValueError(f"field must be one of {list(COLUMNS)}, not {field!r}")
    reports: list[BudgetReport] = list(budget.history if isinstance(budget, Budget) else budget)
    if not all(isinstance(report, BudgetReport) for report in reports):
        raise TypeError("plot_budget takes a Budget, or a list of its reports")
    if not reports:
        raise ValueError("the budget has no reports to plot; call report() first")
    shown = [names] if isinstance(names, str) else list(reports[0] if names is None else names)
    series = [_history(reports, name, field, relative) for name in shown]

    layout = Layout(get_axes(ax))
    ax = layout.ax
    numbers = np.array([report.number for report in reports])
    handles = []
    for values, marker in zip(series, itertools.cycle("osD^v")):
        (line,) = ax.plot(numbers, values, marker=marker, markersize=4, fillstyle="none")
        handles.append(line)
    labels = list(map(_printable, shown))
    poisoned = ~np.isfinite(series).reshape(len(shown), len(reports))
    for line, label, is_poisoned in list(zip(handles, labels, poisoned, strict=True)):
        if is_poisoned.any():
            handles.append(mark_top(ax, numbers[is_poisoned], "x", line.get_color()))
            labels.append(f"{label}: not finite")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set_xlabel("report")
    ax.set_ylabel(f"{field} / |first total|" if relative else field)
    ax.grid(alpha=0.25)
    return layout.finish(list(zip(handles, labels, strict=True)))
