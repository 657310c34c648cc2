"""Tables for a terminal and for a notebook."""

import html
from collections.abc import Sequence

Rows = Sequence[Sequence[str]]


def text_table(rows: Rows) -> str:
    """The first column is aligned left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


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
