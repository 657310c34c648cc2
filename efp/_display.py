"""Tables for a terminal and for a notebook."""

import html
import unicodedata
from collections.abc import Sequence

Rows = Sequence[Sequence[str]]


def _width(text: str) -> int:
    """In a terminal's columns."""
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


def text_table(rows: Rows) -> str:
    """The first column is aligned left and the others right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        return "  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]).rstrip()

    return "\n".join(map(line, rows))


def html_table(caption: str, rows: Rows, note: str = "") -> str:
    """The first row is the header. Every string stays text, to the browser and to MathJax."""

    def line(row: Sequence[str], tag: str) -> str:
        cells = "".join(f'<{tag} style="text-align:right">{html.escape(x)}</{tag}>' for x in row)
        return f"<tr>{cells}</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(caption)}</p>'
        '<table style="font-variant-numeric:tabular-nums">'
        f"<thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
        + (f"<p>{html.escape(note)}</p>" if note else "")
        + "</div>"
    )
