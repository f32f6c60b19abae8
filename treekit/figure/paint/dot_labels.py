"""Labels for Graphviz, in which the user's text stays text."""

import re
from functools import lru_cache
from html import escape

from treekit.figure.layout.typesetting import Paragraph
from treekit.figure.view.outcomes import Bar

_SPECIAL = re.compile(r'[]\\&"<>]')
_MOST_LINES_IN_A_STRING = 8


def quoted(paragraph: Paragraph, pad: str = "") -> str:
    r"""Return a plain label. dot reads backslashes and entities in it.

    >>> print(quoted(Paragraph((('a\\N "&"', 0),), 8, False, 0, 0)))
    "a\\N \"&amp;\""
    """
    if len(paragraph.lines) == 1 and not _SPECIAL.search(line := paragraph.lines[0][0]):
        return f'"{pad}{line}{pad}"'
    lines = [
        pad + line.replace("\\", "\\\\").replace("&", "&amp;").replace('"', '\\"') + pad
        for line, _ in paragraph.lines
    ]
    # dot limits the length of a string, but joins any number of them.
    between = '\\n" + "' if len(lines) > _MOST_LINES_IN_A_STRING else "\\n"
    return f'"{between.join(lines)}"'


def escaped(text: str) -> str:
    """Return text for an HTML-like label, which must not be empty."""
    if not _SPECIAL.search(text):
        return text or " "
    return escape(text, False).replace("\\", "\\\\").replace("]", "&#93;")


@lru_cache(maxsize=4096)
def markup(paragraph: Paragraph, colour: str = "") -> str:
    """Return a paragraph for an HTML-like label."""
    text = "<BR/>".join([escaped(line) for line, _ in paragraph.lines]) or " "
    text = f"<B>{text}</B>" if paragraph.bold else text
    colouring = f' COLOR="{colour}"' if colour else ""
    return f'<FONT POINT-SIZE="{paragraph.size:g}"{colouring}>{text}</FONT>'


def table(rows: str, padding: int) -> str:
    """Return a table without lines. `rows` lacks the first row's start and the last one's end."""
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="{padding}"><TR>{rows}</TR></TABLE>'


def bar_cell(bar: Bar, width: float, height: int) -> str:
    """Return a table cell that holds a stacked bar."""
    return _bar_cell(tuple([(colour, round(share * width) or 1) for colour, share in bar]), height)


@lru_cache(maxsize=4096)
def _bar_cell(parts: tuple[tuple[str, int], ...], height: int) -> str:
    cells = [
        f'<TD BGCOLOR="{colour}" WIDTH="{width}" HEIGHT="{height}"></TD>' for colour, width in parts
    ]
    size = f'FIXEDSIZE="TRUE" WIDTH="{sum(width for _, width in parts)}" HEIGHT="{height}"'
    start = f'<TD><TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0" {size}>'
    return f"{start}<TR>{''.join(cells)}</TR></TABLE></TD>"
