"""A table of finished text, for a terminal or a notebook."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: These classes keep Jupyter from reading text between two dollar signs as mathematics.
_NO_MATH = "tex2jax_ignore mathjax_ignore"
#: A longer text pushes only its own line's cells to the right, and not those of all others.
WIDEST_ALIGNED = 240


def printable(text: str) -> str:
    """Keep a label from breaking the line or steering the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)


def text_widths(texts: Sequence[str]) -> NDArray[np.intp]:
    """Return the columns that each printable text takes in a terminal."""
    if "".join(texts).isascii():
        return np.fromiter(map(len, texts), np.intp, len(texts))
    from wcwidth import wcswidth

    return np.fromiter(map(cache(wcswidth), texts), np.intp, len(texts))


class Grid(NamedTuple):
    """Headings and rows of cells. The columns listed in `right` hold numbers.

    >>> print(Grid(["Fruit", "Count"], [["苹果", "3"], ["fig", "12"]], right=[1]))
    Fruit      Count
    -------  -------
    苹果           3
    fig           12
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: Sequence[int] = ()

    @property
    def sides(self) -> list[str]:
        """For each column, "left" or "right"."""
        return ["right" if at in self.right else "left" for at in range(len(self.header))]

    def padded(self) -> list[list[str]]:
        """Return the headings and then each row, with every column's cells of one width."""
        columns = []
        for side, texts in zip(self.sides, zip(self.header, *self.rows, strict=True), strict=True):
            cells = list(map(printable, texts))
            widths = text_widths(cells)
            width = max(min(widths.max(), WIDEST_ALIGNED), widths[0] + 2)
            lengths = np.fromiter(map(len, cells), np.intp) + width - widths
            pad = str.rjust if side == "right" else str.ljust
            columns.append(map(pad, cells, lengths.tolist()))
        return list(map(list, zip(*columns, strict=True)))

    def __str__(self) -> str:
        header, *rows = self.padded()
        lines = ["-" * width for width in text_widths(header).tolist()]
        return "\n".join("  ".join(row).rstrip() for row in (header, lines, *rows))

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            each = (
                f'<{tag} style="text-align: {side}">{escape(printable(text))}</{tag}>'
                for text, side in zip(cells, self.sides, strict=True)
            )
            return f"<tr>{''.join(each)}</tr>\n"

        head, body = line("th", self.header), "".join(line("td", row) for row in self.rows)
        return f'<table class="{_NO_MATH}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def paragraph_html(text: str) -> str:
    """Return a paragraph that stays text in a notebook."""
    return f'<p class="{_NO_MATH}">{escape(text)}</p>'
