"""A report as Markdown."""

import re
from urllib.parse import quote

from treekit.grid import Grid, printable, text_widths
from treekit.reports.content import Content, Table

# What can start markup inside a line, in CommonMark, on GitHub and in Pandoc. A "<" before a
# space or a digit, or an underscore inside a word cannot, and conditions have many of those.
_ACTIVE = re.compile(
    r"[\\`*\[\]|#$&~^{}@]|<(?![ \d])|(?<![^\W_])_|_(?![^\W_])|:(?=//|\S+:)|(?<=www)\.|-(?=-)"
)
_STARTS_BLOCK = re.compile(r"^(\d*)([-+>.):=])")
_LONGEST_BAR = 20


def escaped(text: str) -> str:
    r"""Return a user's text such that it stays text.

    >>> print(escaped("a|b <i> x < 1 snake_case *_"))
    a\|b \<i> x < 1 snake_case \*\_
    """
    return _ACTIVE.sub(r"\\\g<0>", printable(text))


def table(grid: Grid) -> str:
    """Return a pipe table."""
    ready = {text: escaped(text) for text in set().union(*grid.rows)}
    rows = [list(map(ready.__getitem__, row)) for row in grid.rows]
    header = list(map(escaped, grid.header))
    first, *others = Grid(header, rows, grid.right).padded()
    lines = [
        "-" * max(width - 1, 1) + (":" if side == "right" else "-")
        for width, side in zip(text_widths(first).tolist(), grid.sides, strict=True)
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in (first, lines, *others))


def with_text_bars(part: Table) -> Grid:
    """Return a table's grid, with any bars as a last column of block characters."""
    if not part.bars:
        return part.grid
    header, rows, right = part.grid
    bars = ["█" * round(_LONGEST_BAR * length) for length in part.bars]
    return Grid([*header, ""], [[*row, bar] for row, bar in zip(rows, bars, strict=True)], right)


def write(content: Content, figure: str = "") -> bytes:
    """Return the document, which links to the picture's file."""
    blocks = [f"# {escaped(content.title)}"]
    for section in content.sections:
        blocks.append(f"## {escaped(section.heading)}")
        blocks += [_STARTS_BLOCK.sub(r"\1\\\2", escaped(text)) for text in section.paragraphs]
        if section.has_figure and figure:
            blocks.append(f"![{escaped(content.description)}]({quote(figure)})")
        blocks += [table(with_text_bars(part)).rstrip() for part in section.tables]
    return ("\n\n".join(blocks) + "\n").encode()
