"""Keeps a plot's words, legend and colour bar inside its own cell of the figure.

Nothing here imports Matplotlib until it is called. Lengths are in pixels.
"""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.gridspec import SubplotSpec
    from matplotlib.legend import Legend
    from matplotlib.text import Text
    from matplotlib.transforms import Bbox

_FULL_WIDTH, _FULL_HEIGHT = 4.2, 3.0  # inches of a cell, below which the text shrinks
_SMALLEST_TEXT = 0.7
_WIDE = 6.0  # inches of a cell that has room for a legend at the side
_PAD = 0.04  # inches
# An engine gives each plot the widest margins in its row and column, which are not known yet.
_SHARED_MARGINS = 1.75, 1.7  # inches across and down
_BAR = "colour bar of efp.explore"
_LEAST_SHARE = 0.25  # of its cell that the data keeps, whatever the text needs


def _has_engine(ax: Axes) -> bool:
    from matplotlib.layout_engine import PlaceHolderLayoutEngine

    return not isinstance(ax.figure.get_layout_engine(), PlaceHolderLayoutEngine | None)


def _cell(ax: Axes, is_even: bool) -> Bbox:
    """The axes with half of the gaps around them.

    The figure's margins go to the cells at its edges, or else are shared out, as an engine does.
    """
    from matplotlib.transforms import Bbox

    spec, whole = ax.get_subplotspec(), ax.figure.bbox
    if spec is None:
        return whole.frozen()
    bottoms, tops, lefts, rights = spec.get_gridspec().get_grid_positions(ax.figure)  # type: ignore[arg-type]
    is_outermost = spec.get_topmost_subplotspec() is spec
    rows = range(len(tops) - spec.rowspan.stop, len(tops) - spec.rowspan.start)
    ends = []
    for starts, stops, span in ((lefts, rights, spec.colspan), (bottoms[::-1], tops[::-1], rows)):
        gap = starts[1] - stops[0] if len(starts) > 1 else 0.1
        edges = np.append(starts - gap / 2, stops[-1] + gap / 2)
        if is_outermost and is_even:
            edges = (edges - edges[0]) / (edges[-1] - edges[0])
        elif is_outermost:
            edges[[0, -1]] = 0, 1
        ends.append(edges[[span.start, span.stop]])
    return Bbox(np.transpose(ends)).transformed(ax.figure.transSubfigure)


def _margins(ax: Axes) -> list[float]:
    """What the decorations take on the left, below, on the right and above."""
    outer, inner = ax.get_tightbbox(for_layout_only=True), ax.bbox
    assert outer is not None
    return [inner.x0 - outer.x0, inner.y0 - outer.y0, outer.x1 - inner.x1, outer.y1 - inner.y1]


def set_plain(text: Text, words: str) -> None:
    """Users' words are neither mathtext nor TeX."""
    text.set(text=words, usetex=False)
    if "$" in words:
        text.set_parse_math(False)


def set_label(axis: Axis, words: str) -> None:
    set_plain(axis.set_label_text(" "), words)


def _wrap(text: Text, room: float) -> None:
    """Break each line at its spaces, until the text is no longer than ``room``."""
    lines = text.get_text().split("\n")
    letters = max(map(len, lines))
    while letters > 8:
        box = text.get_window_extent()
        length = box.height if text.get_rotation() % 180 else box.width
        if length <= room:
            return
        letters = max(8, min(letters - 1, int(1.1 * letters * room / length)))
        wrapped = [textwrap.fill(line, letters, break_long_words=False) for line in lines]
        text.set_text("\n".join(wrapped))


class _Fitter:
    """With no layout engine, shrinks axes until these margins, in inches, fit in their cell.

    It is asked at each drawing. Axes that had been moved once would mislead ``tight_layout``.
    """

    def __init__(self, ax: Axes, margins: list[float]) -> None:
        self._ax, self._margins = ax, margins

    def get_subplotspec(self) -> SubplotSpec | None:
        return self._ax.get_subplotspec()

    def __call__(self, ax: Axes, _: object = None) -> Bbox:
        from matplotlib.transforms import Bbox

        given, spec, figure = ax.get_position(original=True), ax.get_subplotspec(), ax.figure
        if spec is None or _has_engine(ax) or not ax.get_in_layout():  # as after set_position
            return given
        box, cell = given.transformed(figure.transSubfigure), _cell(ax, False)
        left, bottom, right, top = (margin * figure.dpi for margin in self._margins)
        x0, y0 = max(box.x0, cell.x0 + left), max(box.y0, cell.y0 + bottom)
        x1, y1 = min(box.x1, cell.x1 - right), min(box.y1, cell.y1 - top)
        x1, y0 = max(x1, x0 + _LEAST_SHARE * cell.width), min(y0, y1 - _LEAST_SHARE * cell.height)
        return Bbox.from_extents(x0, y0, x1, y1).transformed(figure.transSubfigure.inverted())


class Layout:
    """Made before a plot is drawn, and finished after it."""

    def __init__(self, ax: Axes) -> None:
        self.ax, self._cell, self._dpi = ax, _cell(ax, _has_engine(ax)), ax.figure.dpi
        even = _cell(ax, True)
        self.inches, self.inches_high = even.width / self._dpi, even.height / self._dpi
        fit = min(self.inches / _FULL_WIDTH, self.inches_high / _FULL_HEIGHT)
        self.scale = min(max(fit, _SMALLEST_TEXT), 1)
        self._bars: list[Axes] = []
        self._shrink_text(ax)
        if isinstance(ax.get_axes_locator(), _Fitter):  # from an earlier plot
            ax.set_axes_locator(None)  # type: ignore[arg-type,unused-ignore]
            ax.apply_aspect()

    def points(self, setting: str = "font.size", share: float = 1) -> float:
        """The size for text that would have that of one of Matplotlib's settings."""
        from matplotlib import font_manager, rcParams

        font = font_manager.FontProperties(size=rcParams[setting])  # type: ignore[index,unused-ignore]
        return font.get_size_in_points() * share * self.scale

    def _shrink_text(self, ax: Axes) -> None:
        if self.scale == 1:
            return
        for axis, setting in ((ax.xaxis, "xtick.labelsize"), (ax.yaxis, "ytick.labelsize")):
            axis.set_tick_params(labelsize=self.points(setting))
            axis.offsetText.set_fontsize(self.points(setting))
            axis.label.set_fontsize(self.points("axes.labelsize"))

    def title(self, words: str) -> None:
        set_plain(self.ax.set_title(" ", fontsize=self.points("axes.titlesize", 0.9)), words)

    def colour_bar_axes(self) -> Axes:
        """A child of the axes, which stays beside them in any layout."""
        width = min(0.05, 0.2 / self.inches)
        for old in [x for x in self.ax.child_axes if x.get_label() == _BAR]:
            old.remove()
        bar = self.ax.inset_axes((1 + 0.6 * width, 0, width, 1), label=_BAR)
        self._bars.append(bar)
        return bar

    def _legend(self, keys: Sequence[tuple[Artist, str]], **options: object) -> Legend:
        # The labels go in afterwards, as Matplotlib may drop those that start with an underscore.
        handles, blanks = [handle for handle, _ in keys], [" "] * len(keys)
        legend = self.ax.legend(handles, blanks, loc="upper left", frameon=False, **options)
        for text, (_, label) in zip(legend.get_texts(), keys, strict=True):
            set_plain(text, label)
        return legend

    def _legend_beside(self, keys: Sequence[tuple[Artist, str]]) -> bool:
        if self.inches < _WIDE or self._bars:
            return False
        legend = self._legend(
            keys, bbox_to_anchor=(1.01, 1), fontsize=self.points("legend.fontsize")
        )
        box = legend.get_window_extent()
        if box.width < 0.4 * self._cell.width and box.height < 0.75 * self._cell.height:
            return True
        legend.remove()
        return False

    def _legend_below(self, keys: Sequence[tuple[Artist, str]], room: float) -> Legend:
        from matplotlib.transforms import ScaledTranslation

        depth = _margins(self.ax)[1] / self._dpi + _PAD
        below = self.ax.transAxes + ScaledTranslation(0, -depth, self.ax.figure.dpi_scale_trans)
        options = {"bbox_to_anchor": (0, 0), "bbox_transform": below, "borderaxespad": 0}
        options |= {"borderpad": 0, "labelspacing": 0.25, "columnspacing": 1, "handlelength": 1.4}
        options |= {"handletextpad": 0.5, "fontsize": self.points("legend.fontsize", 0.85)}
        columns = min(len(keys), 6)
        while True:
            legend = self._legend(keys, ncols=columns, **options)
            width = legend.get_window_extent().width
            if width <= room or columns == 1:
                break
            columns = max(1, min(columns - 1, int(1 + columns * room / width)))
        labels = legend.get_texts()
        swatch = width - max(x.get_window_extent().width for x in labels)
        for text in labels if width > room else ():
            _wrap(text, room - swatch)
        return legend

    def _room(self, margins: list[float]) -> tuple[float, float]:
        """The width and the height that the axes will have, at the least."""
        left, bottom, right, top = margins
        width = self._cell.width - left - right - 4 * _PAD * self._dpi
        height = self._cell.height - bottom - top - 4 * _PAD * self._dpi
        if not _has_engine(self.ax):
            width, height = min(width, self.ax.bbox.width), min(height, self.ax.bbox.height)
        elif not np.allclose(self._cell.size, self.ax.figure.bbox.size):
            most = np.subtract(
                self._cell.size, np.multiply(_SHARED_MARGINS, self.scale * self._dpi)
            )
            width, height = min(width, most[0]), min(height, most[1])
        return (
            max(width, _LEAST_SHARE * self._cell.width),
            max(height, _LEAST_SHARE * self._cell.height),
        )

    def _fit(self) -> None:
        ax = self.ax
        is_free = isinstance(ax.get_axes_locator(), _Fitter | None)
        if _has_engine(ax) or ax.get_subplotspec() is None or not is_free:
            return
        for _ in range(2):  # the ticks, and so the margins, change with the size
            fitter = _Fitter(ax, [margin / self._dpi + _PAD for margin in _margins(ax)])
            ax.set_axes_locator(fitter)  # type: ignore[arg-type]
            before = ax.bbox.extents
            ax.apply_aspect(fitter(ax))
            if np.allclose(before, ax.bbox.extents):
                return

    def finish(self, keys: Sequence[tuple[Artist, str]] = (), note: str = "") -> Axes:
        """Add a legend, never over the data, and a note below everything."""
        from ._ticks import thin

        ax = self.ax
        for bar in self._bars:
            self._shrink_text(bar)
        for axis in (ax.xaxis, ax.yaxis, *(bar.yaxis for bar in self._bars)):
            thin(axis)
        if old := ax.get_legend():
            old.remove()
        is_beside = bool(keys) and self._legend_beside(keys)
        # Text that is centred on a side may reach past its ends.
        reach = 4 * self.points() * self._dpi / 72
        left, _, right, _ = margins = _margins(ax)
        width, _ = self._room(margins)
        for text in (ax.title, ax.xaxis.label):
            words = text.get_text()
            _wrap(text, width + min(reach / 2, 2 * right))
            if text.get_text().count("\n") > max(2, words.count("\n")):
                text.set(text=words, fontsize=self.points(share=0.75))
                _wrap(text, width + min(reach / 2, 2 * right))
        if _has_engine(ax):
            width += 0 if is_beside else max(right, reach)
        else:
            start = max(ax.bbox.x0, self._cell.x0 + left + reach / 2)
            width = self._cell.x1 - start - 2 * _PAD * self._dpi
        lowest = self._legend_below(keys, width) if keys and not is_beside else ax.xaxis.label
        if note:
            place = (0, 0), (0, -4), (ax, lowest), "offset points"
            _wrap(ax.annotate(note, *place, va="top", size=self.points(share=0.85)), width)
        height = self._room(_margins(ax))[1]
        for bar in self._bars:
            if bar.yaxis.label.get_window_extent().height > height:
                bar.set_ylabel(bar.get_ylabel().replace(": ", ":\n"))
            _wrap(bar.yaxis.label, height + reach)
        _wrap(ax.yaxis.label, height)
        self._fit()
        return ax

    def finish_empty(self, message: str) -> Axes:
        """A message in place of the data."""
        ax = self.ax
        ax.tick_params(which="both", left=False, labelleft=False, bottom=False, labelbottom=False)
        self.finish()
        text = ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes)
        text.set(in_layout=False, fontsize=self.points())
        width, height = self._room(_margins(ax))
        for share in (1, 0.85, 0.7, 0.55):
            text.set(text=message, fontsize=self.points(share=share))
            _wrap(text, 0.95 * width)
            if np.all(text.get_window_extent().size <= (width, height)):
                break
        return ax
