"""Labels for Graphviz, in which the user's text stays text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from treekit.figure.layout.columns import Column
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


def markup(paragraph: Paragraph, colour: str = "") -> str:
    """Return a paragraph for an HTML-like label."""
    opening, closing = _font(paragraph.size, paragraph.bold, colour)
    return (
        f"{opening}{'<BR/>'.join([escaped(line) for line, _ in paragraph.lines]) or ' '}{closing}"
    )


@lru_cache(maxsize=256)
def _font(size: float, bold: bool, colour: str) -> tuple[str, str]:
    colouring = f' COLOR="{colour}"' if colour else ""
    return f'<FONT POINT-SIZE="{size:g}"{colouring}>{"<B>" * bold}', f"{'</B>' * bold}</FONT>"


def table(rows: str, padding: int) -> str:
    """Return a table without lines. `rows` lacks the first row's start and the last one's end."""
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="{padding}"><TR>{rows}</TR></TABLE>'


def all_quoted(column: Column, pad: str = "") -> list[str]:
    """Return each text of a column as `quoted` does."""
    labels = [f'"{pad}{text}{pad}"' for text in column.texts]
    for at in _not_plain(column):
        labels[at] = quoted(column[at], pad)
    return labels


def all_markup(column: Column, before: str = "", after: str = "", colour: str = "") -> list[str]:
    """Return each text of a column as `markup` does, between two others. Empty texts stay so."""
    opening, closing = _font(column.size, column.bold, colour)
    start, end = before + opening, closing + after
    labels = [text and f"{start}{text}{end}" for text in column.texts]
    for at in _not_plain(column):
        labels[at] = labels[at] and f"{before}{markup(column[at], colour)}{after}"
    return labels


def _not_plain(column: Column) -> Iterable[int]:
    return range(len(column.texts)) if _SPECIAL.search("".join(column.texts)) else column.special


def bar_cell(bar: Bar | None, before: str, width: float, height: int) -> str:
    """Return, after some text, a table cell that holds a bar. Every class in it stays visible."""
    if not bar:
        return ""
    total, parts, tall = 0, "", f'" HEIGHT="{height}">'
    for colour, share in bar:
        total += (length := round(share * width) or 1)
        parts += f'<TD BGCOLOR="{colour}" WIDTH="{length}{tall}</TD>'
    return (
        f'{before}<TD><TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0" FIXEDSIZE="TRUE" '
        f'WIDTH="{total}{tall}<TR>{parts}</TR></TABLE></TD>'
    )
