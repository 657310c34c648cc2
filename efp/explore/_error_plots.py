"""Plots of the error of ordinary sums."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from .._operands.blocks import partition
from .._stats.accumulators import Accumulator
from .._typing import Array, ArrayLike, Axis, Where
from ._axes import BLUE, GREEN, ORANGE, PALE_GREEN, PURPLE, RED, add_legend, get_axes, mark_top
from ._compare import positive_counts
from ._condition import ill_conditioned
from ._left_out import LeftOut
from ._methods import compensated, left_to_right, over_ranks, pairwise
from ._problem import Problem
from ._progress import track

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLES: dict[str, dict[str, Any]] = {
    "left to right": {"color": RED, "marker": "s"},
    "pairwise": {"color": BLUE, "marker": "D"},
    "numpy.sum": {"color": PURPLE, "marker": "v"},
    "compensated": {"color": ORANGE, "marker": "o", "markersize": 8, "fillstyle": "none"},
    "exact": {"color": GREEN, "marker": "o", "linewidth": 2},
}
_INEXACT = {"left to right": left_to_right, "pairwise": pairwise, "compensated": compensated}
_RANKS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
_NOTE_WIDTH = 64  # characters
_LARGEST_ULPS = 1e200  # Matplotlib's logarithmic ticks overflow near the largest float


def _ulps_label(dtype: DTypeLike) -> str:
    return f"error ({np.dtype(dtype)} ulps)"


def _note(ax: Axes, left_out: LeftOut) -> bool:
    """Writes which sums are left out, and returns whether any remain to be drawn."""
    text = "\n".join(textwrap.fill(line, _NOTE_WIDTH) for line in left_out.sentences())
    if not left_out.shown.any():
        ax.text(0.5, 0.5, text, ha="center", va="center", transform=ax.transAxes)
        ax.tick_params(which="both", left=False, labelleft=False, bottom=False, labelbottom=False)
        return False
    if text:
        ax.annotate(
            text, (0, 0), (0, -6), (ax, ax.xaxis.label), "offset points", va="top", size="small"
        )
    return True


def _draw(ax: Axes, x: Any, series: dict[str, Any], left_out: LeftOut, **style: Any) -> Axes:
    """Errors on a scale that is linear up to one ulp and logarithmic above, so that zero shows."""
    ax.set_ylabel(_ulps_label(left_out.dtype))
    if not _note(ax, left_out):
        return ax
    errors = np.where(left_out.shown, np.array(list(series.values()), float), np.nan)
    beyond = errors > _LARGEST_ULPS
    largest = np.max(errors, initial=2, where=errors <= _LARGEST_ULPS)
    height = max(1, np.log10(largest) / 7)  # of the linear part, in decades
    ax.set_yscale("symlog", linthresh=1, linscale=height)
    ax.locator_params(axis="y", numticks=9)
    ax.set_ylim(-0.15, largest * 10 ** (0.4 * height))
    for name, ulps, is_beyond in zip(series, errors, beyond, strict=True):
        look = {"markersize": 4, "linewidth": 1.2, **_STYLES[name], **style}
        label = "exact (efp)" if name == "exact" else name
        (line,) = ax.plot(x, np.where(is_beyond, np.nan, ulps), label=label, **look)
        if is_beyond.any():
            mark_top(ax, np.asarray(x)[is_beyond], "^", line.get_color())
    if beyond.any():
        mark_top(ax, [], "^", "0.5").set_label("off the scale")
    ax.axhspan(0, 0.5, color=PALE_GREEN, zorder=0, label="correctly rounded")
    ax.update_datalim([(x[0], 0), (x[-1], 0)], updatey=False)  # so that gaps at the ends show
    ax.grid(alpha=0.25)
    add_legend(ax)
    return ax


def _draw_problems(ax: Axes | None, x: Any, label: str, problems: Iterable[Problem]) -> Axes:
    if not len(x):
        raise ValueError(f"there is no {label} to plot the error at")
    series: dict[str, list[float]] = {name: [] for name in [*_INEXACT, "exact"]}
    left_out = []
    for problem in problems:
        left_out.append(problem.left_out())
        for name, ulps in series.items():
            ulps.append(problem.ulps(name))
    ax = get_axes(ax)
    ax.set(xscale="log", xlabel=label)
    return _draw(ax, x, series, LeftOut.stack(left_out))


def _exact_over_ranks(values: Array, weights: Array | None, ranks: int) -> Accumulator:
    total = Accumulator(1)
    for count, start in zip(*partition(values.size, min(ranks, max(values.size, 1))), strict=True):
        piece = np.s_[0, start : start + count]
        total.add(values[piece], weights=None if weights is None else weights[piece])
    return total


def plot_ranks(
    a: ArrayLike,
    ranks: int | Iterable[int] = _RANKS,
    *,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of the sum of ``a`` against the number of simulated ranks.

    Each line is one way for a rank to sum its piece. The inexact totals are then added in a binary
    tree, and the exact ones are merged unrounded. The arguments are those of :func:`compare`.
    """
    counts = positive_counts(ranks, "ranks")
    if not counts:
        raise ValueError("there are no rank counts to plot")
    series: dict[str, list[float]] = {name: [] for name in [*_INEXACT, "exact"]}
    with np.errstate(all="ignore"):
        problem = Problem(a, None, where, weights, dtype)
        ax = get_axes(ax)
        factors = problem.factors()
        for count in track(counts, "plot_ranks", progress):
            sums = {name: over_ranks(problem.terms, count, f) for name, f in _INEXACT.items()}
            sums["exact"] = problem.round(_exact_over_ranks(*factors, count))
            for name, total in sums.items():
                series[name].append(problem.yardstick.measure(total).ulps)
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlabel("number of ranks")
    return _draw(ax, counts, series, problem.left_out())


@np.errstate(all="ignore")
def plot_size(
    a: ArrayLike,
    sizes: Iterable[int] | None = None,
    *,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of the sum of the first ``n`` elements of ``a``, in C order, against ``n``.

    ``sizes`` are the values of ``n``, by default 25 up to the whole array. The other arguments are
    those of :func:`compare`.
    """
    whole = Problem(a, None, where, weights, dtype)
    values, factors = whole.factors()
    if not values.size:
        raise ValueError("the array is empty, so there are no sizes to plot")
    if sizes is None:
        sizes = np.geomspace(min(10, values.size), values.size, 25).round().astype(int)
    counts = positive_counts(sizes, "sizes")
    if counts and counts[-1] > values.size:
        raise ValueError(f"size {counts[-1]} is more than the array's {values.size} elements")
    working = whole.dtype if whole.dtype.kind in "fc" else None
    kept = whole.lines(True)[0]
    problems = (
        Problem(values[0, :n], None, kept[:n], None if factors is None else factors[0, :n], working)
        for n in track(counts, "plot_size", progress)
    )
    return _draw_problems(ax, counts, "number of elements", problems)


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
    """Plot the error against the condition number, on data from :func:`ill_conditioned`.

    By default ``conditions`` run from 1 to where twice the precision of ``dtype`` is all lost.
    """
    if conditions is None:
        conditions = np.geomspace(1, float(np.spacing(np.ones((), dtype))) ** -2, 25)
    ordered = sorted(conditions)
    problems = (
        Problem(ill_conditioned(size, condition, dtype=dtype, seed=seed), None, True, None, None)
        for condition in track(ordered, "plot_condition", progress)
    )
    return _draw_problems(ax, ordered, "condition number", problems)


def _draw_map(ax: Axes, ulps: Array, left_out: LeftOut, label: str) -> None:
    from matplotlib import colormaps, colors, patches

    if not _note(ax, left_out):
        return
    ulps = np.where(left_out.shown, ulps, np.nan)
    largest = np.max(ulps, initial=10, where=ulps <= _LARGEST_ULPS)
    reds = colors.ListedColormap(colormaps["inferno_r"](np.linspace(0.1, 0.85, 256)))
    image = ax.imshow(
        np.clip(ulps, 0.25, 2 * largest),  # zero and infinity have no place on a logarithmic scale
        cmap=reds.with_extremes(under=PALE_GREEN, over="black", bad="0.6"),
        norm=colors.LogNorm(0.5 * (1 + 1e-6), largest * (1 + 1e-6)),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    ax.figure.colorbar(image, ax=ax, label=label, extend="min")
    grey = "left out" if left_out.not_finite.any() else "nothing to sum"
    keys = {
        "correctly rounded": (PALE_GREEN, True),
        grey: ("0.6", not left_out.shown.all()),
        "off the scale": ("black", (ulps > largest).any()),
    }
    handles = [patches.Patch(fc=c, ec="0.3", label=key) for key, (c, used) in keys.items() if used]
    ax.legend(handles=handles, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)


@np.errstate(all="ignore")
def plot_error_map(
    a: ArrayLike,
    axis: Axis,
    method: str = "numpy.sum",
    *,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error of each sum along ``axis``: an image if two axes remain, points if one does.

    ``method`` is ``"numpy.sum"``, ``"left to right"``, ``"pairwise"``, ``"compensated"`` or
    ``"exact"``. The other arguments are those of :func:`compare`.
    """
    if method not in _STYLES:
        raise ValueError(f"method must be one of {list(_STYLES)}, not {method!r}")
    problem = Problem(a, axis, where, weights, dtype)
    if len(problem.shape) not in (1, 2) or 0 in problem.shape:
        raise ValueError(f"a map needs sums along one or two axes, not of shape {problem.shape}")
    ulps, left_out = problem.ulps(method), problem.left_out()
    ax = get_axes(ax)
    ax.set_xlabel(f"index along axis {problem.kept_axes[-1]}")
    ax.locator_params(integer=True, min_n_ticks=1)
    if ulps.ndim == 1:
        return _draw(ax, np.arange(len(ulps)), {method: ulps}, left_out, linestyle="")
    ax.set_ylabel(f"index along axis {problem.kept_axes[0]}")
    _draw_map(ax, ulps, left_out, f"{method}: {_ulps_label(problem.dtype)}")
    return ax
