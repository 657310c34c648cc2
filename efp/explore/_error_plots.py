"""Plots of the error of ordinary sums, means and variances."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from .._operands.blocks import partition
from .._typing import Array, ArrayLike, Axis, Where
from ._axes import get_axes
from ._compare import positive_counts
from ._condition import ill_conditioned
from ._coordinates import Ruler
from ._data import Dims, read_data
from ._error_axes import draw_lines, draw_map
from ._exact import exact_totals
from ._layout import Layout, set_label
from ._left_out import LeftOut
from ._methods import over_ranks
from ._problem import LOOPS, Problem
from ._progress import track
from ._statistic import SUM, StatisticName, statistic_named

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RANKS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
_FEW_DECADES = 30  # a range with too few powers of ten to label a logarithmic axis


def _layout(ax: Axes | None, problem: Problem) -> Layout:
    layout, labels = Layout(get_axes(ax)), problem.data.labels
    if (labels.dims is not None or problem.statistic is not SUM) and not layout.ax.get_title():
        layout.title(f"Error of the {labels.subject(problem.statistic)}")
    return layout


def _label_logarithmic(ax: Axes, x: Sequence[float], label: str, base: int = 10) -> None:
    from matplotlib.ticker import FixedLocator, NullFormatter

    ax.set_xscale("log", base=base)
    set_label(ax.xaxis, label)
    ax.xaxis.set_minor_formatter(NullFormatter())
    is_narrow = x[-1] < _FEW_DECADES * x[0]
    if is_narrow:
        ax.xaxis.set_major_locator(FixedLocator(x))
    elif base == 2:
        ax.xaxis.set_major_locator(FixedLocator([2.0**n for n in range(int(x[-1]).bit_length())]))
    if is_narrow or base == 2:
        ax.xaxis.set_major_formatter("{x:g}")


def _measure(problems: Iterable[Problem]) -> tuple[dict[str, Array], LeftOut]:
    """The errors of the methods that do not depend on how the data is held."""
    series: dict[str, list[Array]] = {}
    left_out = []
    for problem in problems:
        left_out.append(problem.left_out())
        methods = problem.methods()
        for name in (*LOOPS, "one pass", "exact"):
            if name in methods:
                series.setdefault(name, []).append(problem.ulps(methods[name]()))
    return {name: np.array(ulps) for name, ulps in series.items()}, LeftOut.stack(left_out)


def _exact_over_ranks(problem: Problem, ranks: int) -> Array:
    """Each piece has totals of its own, which are merged."""
    length = problem.lines.values.shape[1]
    counts, starts = partition(length, min(ranks, max(length, 1)))
    pieces = (problem.lines.cut(slice(i, i + n)) for n, i in zip(counts, starts, strict=True))
    totals = (
        exact_totals(problem.statistic, values, 1, True if kept is None else kept, weights)
        for values, weights, kept in pieces
    )
    return problem.exact.with_totals(functools.reduce(operator.add, totals)).rounded(problem.dtype)


@np.errstate(all="ignore")
def plot_ranks(
    a: ArrayLike,
    ranks: int | Iterable[int] = _RANKS,
    *,
    axis: Axis = None,
    dim: Dims = None,
    statistic: StatisticName = "sum",
    ddof: float = 0,
    where: Where = True,
    weights: ArrayLike | None = None,
    skipna: bool | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of a statistic of ``a`` against the number of simulated ranks.

    Each line is one way for a rank to sum its piece. The inexact totals are then added in a binary
    tree, and the exact ones are merged unrounded. If axes remain, a line shows the worst of the
    outputs. The other arguments are those of :func:`compare`.
    """
    kind, counts = statistic_named(statistic), positive_counts(ranks, "ranks")
    if not counts:
        raise ValueError("there are no rank counts to plot")
    problem = Problem(read_data(a, axis, dim, where, weights, skipna), kind, dtype, ddof)
    layout = _layout(ax, problem)
    series: dict[str, list[Array]] = {name: [] for name in [*LOOPS, "exact"]}
    for count in track(counts, "plot_ranks", progress):
        for name, local in LOOPS.items():
            add = functools.partial(over_ranks, ranks=count, local=local)
            series[name].append(problem.ulps(problem.by(add)))
        series["exact"].append(problem.ulps(_exact_over_ranks(problem, count)))
    _label_logarithmic(layout.ax, counts, "number of ranks", 2)
    errors = {name: np.array(ulps) for name, ulps in series.items()}
    return draw_lines(layout, np.array(counts), errors, problem.left_out())


@np.errstate(all="ignore")
def plot_size(
    a: ArrayLike,
    sizes: Iterable[int] | None = None,
    *,
    axis: Axis = None,
    dim: Dims = None,
    statistic: StatisticName = "sum",
    ddof: float = 0,
    where: Where = True,
    weights: ArrayLike | None = None,
    skipna: bool | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of a statistic of the first ``n`` elements of ``a`` against ``n``.

    The elements are counted along the reduced axes, in C order. If axes remain, a line shows the
    worst of the outputs. ``sizes`` are the values of ``n``, by default 25 up to all the elements.
    The other arguments are those of :func:`compare`.
    """
    kind = statistic_named(statistic)
    whole = Problem(read_data(a, axis, dim, where, weights, skipna), kind, dtype, ddof)
    length = whole.lines.values.shape[1]
    if not whole.lines.values.size:
        raise ValueError("the array is empty, so there are no sizes to plot")
    if sizes is None:
        sizes = np.geomspace(10 if length > 100 else 1, length, 25).round().astype(int)
    counts = positive_counts(sizes, "sizes")
    if not counts:
        raise ValueError("there is no number of elements to plot the error at")
    if counts[-1] > length:
        raise ValueError(f"size {counts[-1]} is more than the {length} elements that are reduced")
    working = whole.working if whole.working.kind in "fc" else None

    def first(n: int) -> Problem:
        values, factors, kept = whole.lines.cut(slice(n))
        data = read_data(values, 1, None, True if kept is None else kept, factors)
        return Problem(data, kind, working, ddof)

    series, left_out = _measure(map(first, track(counts, "plot_size", progress)))
    layout, reduced = _layout(ax, whole), whole.data.labels.reduced
    along = f" along {reduced}" if reduced and whole.shape else ""
    _label_logarithmic(layout.ax, counts, f"number of elements{along}")
    scope = f", over all {len(counts)} sizes" if whole.shape and len(counts) > 1 else ""
    return draw_lines(layout, np.array(counts), series, left_out._replace(scope=scope))


@np.errstate(all="ignore")
def plot_condition(
    conditions: Sequence[float] | Array | None = None,
    *,
    size: int = 10_000,
    dtype: DTypeLike = np.float64,
    seed: int | np.random.Generator | None = 0,
    progress: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of a sum against its condition number, on data from :func:`ill_conditioned`.

    By default ``conditions`` run from 1 to where twice the precision of ``dtype`` is all lost.
    """
    if conditions is None:
        conditions = np.geomspace(1, float(np.spacing(np.ones((), dtype))) ** -2, 25)
    ordered = sorted(map(float, conditions))
    if not ordered:
        raise ValueError("there is no condition number to plot the error at")
    series, left_out = _measure(
        Problem(read_data(ill_conditioned(size, condition, dtype=dtype, seed=seed)))
        for condition in track(ordered, "plot_condition", progress)
    )
    layout = Layout(get_axes(ax))
    _label_logarithmic(layout.ax, ordered, "condition number")
    return draw_lines(layout, np.array(ordered), series, left_out)


@np.errstate(all="ignore")
def plot_error_map(
    a: ArrayLike,
    axis: Axis = None,
    method: str | None = None,
    *,
    dim: Dims = None,
    statistic: StatisticName = "sum",
    ddof: float = 0,
    where: Where = True,
    weights: ArrayLike | None = None,
    skipna: bool | None = None,
    dtype: DTypeLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of each output of a reduction: a map if two axes remain, points if one does.

    ``method`` names a row of :func:`compare`, other than those of ranks, shuffles and chunks. By
    default it is NumPy's. The other arguments are those of :func:`compare`.
    """
    kind, data = statistic_named(statistic), read_data(a, axis, dim, where, weights, skipna)
    labels, shape = data.labels, data.values.shape
    axes = labels.kept_axes
    if len(axes) > 2:
        axes = [i for i in axes if shape[i] != 1] or axes[-1:]
    if len(axes) not in (1, 2) or not math.prod(shape[i] for i in axes):
        kept = {i if labels.dims is None else labels.dims[i]: shape[i] for i in axes}
        found = f"shape {tuple(kept.values())}" if labels.dims is None or not kept else kept
        raise ValueError(
            f"a map needs results along one or two axes, not of {found}; choose what is reduced "
            f"with {'axis' if labels.dims is None else 'dim'}=, or select a part of the data"
        )
    problem = Problem(data, kind, dtype, ddof)
    methods, method = problem.methods(), problem.numpy_name if method is None else method
    if method not in methods:
        raise ValueError(f"method must be one of {list(methods)}, not {method!r}")
    ulps = problem.ulps(methods[method]()).reshape([shape[i] for i in axes])
    layout = _layout(ax, problem)
    if ulps.ndim == 2:
        return draw_map(layout, ulps, problem.left_out(), labels, axes, method)
    ruler = Ruler(labels, axes[0], len(ulps))
    ruler.label(layout, layout.ax.xaxis)
    return draw_lines(layout, ruler.centres, {method: ulps}, problem.left_out(), linestyle="")
