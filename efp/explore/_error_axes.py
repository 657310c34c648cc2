"""Draws errors in ulps: as lines against one variable, or as the colours of a map."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._typing import Array
from ._axes import BLUE, GREEN, ORANGE, PALE_GREEN, PURPLE, RED, keys_of, mark_top
from ._coordinates import Ruler, cell_corners
from ._labels import Labels, direction_of, title_of
from ._layout import Layout, set_label
from ._left_out import Cause, LeftOut

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable

_STYLES: dict[str, dict[str, object]] = {
    "left to right": {"color": RED, "marker": "s"},
    "pairwise": {"color": BLUE, "marker": "D"},
    "compensated": {"color": ORANGE, "marker": "o", "markersize": 8, "fillstyle": "none"},
    "one pass": {"color": PURPLE, "marker": "P"},
    "exact": {"color": GREEN, "marker": "o", "linewidth": 2},
}
_LIBRARY_STYLE = {"color": PURPLE, "marker": "v"}
_LARGEST_ULPS = 1e200  # Matplotlib's logarithmic ticks overflow near the largest float


def _ulps_label(left_out: LeftOut) -> str:
    return f"error ({left_out.dtype} ulps)"


def _note(left_out: LeftOut) -> str:
    return "\n".join(left_out.sentences())


def draw_lines(
    layout: Layout, x: Array, series: dict[str, Array], left_out: LeftOut, **style: object
) -> Axes:
    """Errors on a scale that is linear up to one ulp and logarithmic above, so that zero shows.

    If a series has several errors for each ``x``, the worst is drawn.
    """
    ax = layout.ax
    errors = np.array(list(series.values()), float).reshape(len(series), len(x), -1)
    ax.set_ylabel("worst " * (errors.shape[2] > 1) + _ulps_label(left_out))
    if not left_out.shown.any():
        return layout.finish_empty(_note(left_out))
    shown = left_out.shown.reshape(-1, errors.shape[2])  # for each x, or the same for all
    errors = np.fmax.reduce(np.where(shown, errors, np.nan), 2)
    beyond = errors > _LARGEST_ULPS
    largest = np.max(errors, initial=2, where=errors <= _LARGEST_ULPS)
    height = max(1, np.log10(largest) / 7)  # of the linear part, in decades
    ax.set_yscale("symlog", linthresh=1, linscale=height)
    ax.locator_params(axis="y", numticks=9)
    ax.set_ylim(-0.15, largest * 10 ** (0.4 * height))
    for name, ulps, is_beyond in zip(series, errors, beyond, strict=True):
        look = {"markersize": 4, "linewidth": 1.2, **_STYLES.get(name, _LIBRARY_STYLE), **style}
        label = "exact (efp)" if name == "exact" else name
        (line,) = ax.plot(x, np.where(is_beyond, np.nan, ulps), label=label)
        line.update(look)
        line.set_markersize(line.get_markersize() * layout.scale)
        if is_beyond.any():
            mark_top(ax, x[is_beyond], "^", line.get_color())
    if beyond.any():
        mark_top(ax, [], "^", "0.5").set_label("off the scale")
    ax.axhspan(0, 0.5, color=PALE_GREEN, zorder=0, label="correctly rounded")
    ax.update_datalim([(x[0], 0), (x[-1], 0)], updatey=False)  # so that gaps at the ends show
    ax.grid(alpha=0.25)
    return layout.finish(keys_of(ax), _note(left_out))


def _draw_cells(layout: Layout, values: Array, labels: Labels, axes: list[int]) -> ScalarMappable:
    from matplotlib.collections import PolyCollection

    ax = layout.ax
    if grid := labels.curvilinear(axes):
        corners = cell_corners(*grid)
        is_placed = np.isfinite(corners).all((2, 3))
        if is_placed.any() and min(values.shape) > 1:
            cells = PolyCollection(
                corners[is_placed],  # type: ignore[arg-type,unused-ignore]
                array=np.ma.masked_invalid(values[is_placed]),
                antialiased=False,
                linewidths=0,
                rasterized=True,
            )
            ax.add_collection(cells)
            ax.margins(0)
            ax.autoscale_view()
            for side, coordinate in zip((ax.xaxis, ax.yaxis), grid, strict=True):
                set_label(side, title_of(coordinate))
            return cells
    y, x = (Ruler(labels, axis, n) for axis, n in zip(axes, values.shape, strict=True))
    if [r.coordinate is not None and direction_of(r.coordinate) for r in (y, x)] == ["X", "Y"]:
        x, y, values = y, x, values.T
    image: ScalarMappable
    if x.is_index and y.is_index:
        image = ax.imshow(values, origin="lower", aspect="auto", interpolation="nearest")
    else:
        image = ax.pcolormesh(x.edges, y.edges, values, rasterized=True)
    x.label(layout, ax.xaxis)
    y.label(layout, ax.yaxis)
    return image


def draw_map(
    layout: Layout, ulps: Array, left_out: LeftOut, labels: Labels, axes: list[int], method: str
) -> Axes:
    """``axes`` are those of the data that the two of ``ulps`` come from."""
    from matplotlib import colormaps, colors, patches, ticker

    ax = layout.ax
    if not left_out.shown.any():
        for side, axis, n in zip((ax.yaxis, ax.xaxis), axes, ulps.shape, strict=True):
            set_label(side, Ruler(labels, axis, n).title)
        return layout.finish_empty(_note(left_out))
    ulps = np.where(left_out.shown.reshape(ulps.shape), ulps, np.nan)
    largest = np.max(ulps, initial=10, where=ulps <= _LARGEST_ULPS)
    # Zero and infinity have no place on a logarithmic scale.
    image = _draw_cells(layout, np.clip(ulps, 0.25, 2 * largest), labels, axes)
    reds = colors.ListedColormap(colormaps["inferno_r"](np.linspace(0.1, 0.85, 256)))
    image.set_cmap(reds.with_extremes(under=PALE_GREEN, over="black", bad="0.6"))
    image.set_norm(colors.LogNorm(0.5 * (1 + 1e-6), largest * (1 + 1e-6)))
    label = f"{method}: {_ulps_label(left_out)}"
    bar = ax.figure.colorbar(image, cax=layout.colour_bar_axes(), label=label, extend="min")
    bar.ax.yaxis.set_minor_formatter(ticker.NullFormatter())
    if largest < 100:
        bar.set_ticks(ticker.LogLocator(subs=(1, 2, 5)))
        bar.formatter = ticker.StrMethodFormatter("{x:g}")
    is_empty = np.isin(left_out.causes, [Cause.NONE, Cause.EMPTY]).all()
    swatches = {
        "correctly rounded": (PALE_GREEN, True),
        left_out.nothing if is_empty else "left out": ("0.6", not left_out.shown.all()),
        "off the scale": ("black", (ulps > largest).any()),
    }
    keys: list[tuple[Artist, str]] = [
        (patches.Patch(fc=colour, ec="0.3"), key)
        for key, (colour, used) in swatches.items()
        if used
    ]
    return layout.finish(keys, _note(left_out))
