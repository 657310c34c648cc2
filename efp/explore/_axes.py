"""What the plots share. Nothing here imports Matplotlib until it is called."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, GREEN, ORANGE, PURPLE, RED = "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#D55E00"
PALE_GREEN = "#D5EFE7"


def get_axes(ax: "Axes | None") -> "Axes":
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            'the plots of efp.explore need Matplotlib: run pip install ".[plot]" in efp\'s source '
            "folder, or pip install matplotlib"
        ) from error
    return pyplot.subplots(figsize=(8, 4), layout="constrained")[1]


def mark_top(ax: "Axes", x: Any, marker: str, color: Any) -> "Line2D":
    """Marks on the upper edge, for values that no scale holds."""
    (line,) = ax.plot(x, [1] * len(x), marker, color=color, transform=ax.get_xaxis_transform())
    line.set_clip_on(False)
    return line


def keys_of(ax: "Axes") -> "list[tuple[Artist, str]]":
    """What is labelled in the axes, for a legend."""
    return list(zip(*ax.get_legend_handles_labels(), strict=True))
