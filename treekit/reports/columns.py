"""How text and tables fit on paper."""

import re
from collections.abc import Sequence

from treekit.figure.fonts import letters, portable_ruler
from treekit.grid import Grid
from treekit.reports.content import Table

#: In points: the type in tables, the space on each side of a cell, and the longest bar.
TYPE_SIZE, PADDING, BAR = 8.5, 4, 150
TEXT_SIZE, TITLE_SIZE = 10, 20
#: A cell with more characters may take much of a page.
LONG_CELL = 600
#: An invisible place where a line may end.
BREAK = "\u200b"
#: Room for a font that is wider than the one measured.
_SLACK = 1.1
_SIGN = re.compile(" ([<>≤≥=≠]) ")
_JOINT = re.compile("(?<=[_/\xa0])(?=[^_/])")


def unbroken(text: str) -> str:
    """Keep a comparison on one line."""
    return _SIGN.sub(lambda found: f"\xa0{found[1]}\xa0", text)


def breakable(text: str, room: float, size: float, *, bold: bool = False) -> str:
    """Let a word that is wider than the room break: at its joints, or else anywhere.

    >>> breakable("a petal_width of 123456789012", 40, 10).replace(BREAK, "|")
    'a petal_|width of 1|2|3|4|5|6|7|8|9|0|1|2'
    """

    def fits(word: str) -> bool:
        return portable_ruler().width(word, size, bold) * _SLACK <= room + 1e-6

    def split(found: re.Match[str]) -> str:
        if fits(found[0]):
            return found[0]
        parts = _JOINT.split(found[0])
        return BREAK.join(part if fits(part) else BREAK.join(letters(part)) for part in parts)

    # Shorter words always fit, and lines break between ideographs anyway.
    fewest = max(int(room / size / _SLACK), 1)
    if len(text) < fewest:
        return text
    return re.sub(f"[^ \n\u2e80-\u9fff\uff00-\uffef]{{{fewest},}}", split, text)


def is_short(grid: Grid) -> bool:
    """Tell whether a table is better kept on one page."""
    return len(grid.rows) <= 12 and sum(len(cell) for row in grid.rows for cell in row) <= 800


def is_tall(row: Sequence[str]) -> bool:
    """Tell whether a row must be free to run over pages."""
    return max(map(len, row)) > LONG_CELL


def fitted(table: Table, room: float) -> tuple[Grid, list[float]]:
    """Return a table's text, ready to be wrapped, and the widths of its columns."""
    widths, (header, rows, right) = column_widths(table, room), table.grid
    headings, columns = [], []
    for heading, texts, width in zip(header, zip(*rows, strict=True), widths, strict=True):
        inner = width - 2 * PADDING
        headings.append(breakable(unbroken(heading), inner, TYPE_SIZE, bold=True))
        ready = {text: breakable(unbroken(text), inner, TYPE_SIZE) for text in set(texts)}
        columns.append(map(ready.__getitem__, texts))
    return Grid(headings, list(zip(*columns, strict=True)), right), widths


def column_widths(table: Table, room: float) -> list[float]:
    """Return widths in points, padding included. Headings and then the longest texts wrap."""
    grid, ruler = table.grid, portable_ruler()
    cells = [ruler.widths(list(texts), TYPE_SIZE).max() for texts in zip(*grid.rows, strict=True)]
    room -= (BAR + 2 * PADDING) * bool(table.bars)
    for wraps in (False, True):
        headings = [
            ruler.widths(text.split(" ") if wraps else [text], TYPE_SIZE, True).max()
            for text in grid.header
        ]
        pairs = zip(cells, headings, strict=True)
        wanted = [float(max(pair)) * _SLACK + 2 * PADDING for pair in pairs]
        if sum(wanted) <= room:
            return wanted
    # Narrow columns keep their width; the others share the rest, and the wide one counts thrice.
    claims = [3 if at == table.wide else 1 for at in range(len(wanted))]
    claimed = sum(claims)
    for at in sorted(range(len(wanted)), key=lambda at: wanted[at] / claims[at]):
        wanted[at] = min(wanted[at], room * claims[at] / claimed)
        room, claimed = room - wanted[at], claimed - claims[at]
    return wanted
