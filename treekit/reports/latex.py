"""A report as LaTeX: for any engine, or XeLaTeX or LuaLaTeX if it has other scripts than Latin."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import zip_longest
from typing import Any

from pylatexenc import latexencode

from treekit.figure.fonts import CJK
from treekit.figure.options import PAGES
from treekit.figure.web.page import templates
from treekit.grid import Grid
from treekit.reports import columns
from treekit.reports.content import Content, Table

_GREEK = "\u0391-\u03a1\u03a3-\u03a9\u03b1-\u03c9"
#: What LaTeX's own fonts lack: all but Latin, the usual signs, and Greek letters that stand alone.
_FOREIGN = re.compile(
    f"[\u0370-\u03ff]{{2,}}|[^\0-\u0148\u014a-\u017e{_GREEK}–—‘’“”„…€™•←↑→↓−≠≤≥∞≈℃‰√∈]"
)
# Pairs that would become a ligature or an option, and what the library would get wrong.
_OWN = [
    (re.compile(r"([-,`'!?])(?=[-,`'])"), r"\1{}"),
    (re.compile(r"([\[\]*])"), r"{\1}"),
    (re.compile(columns.BREAK), r"\\allowbreak{}"),
    (re.compile("\xa0"), "~"),
    (re.compile(r"\s"), " "),
    (re.compile('"'), r"\\textquotedbl{}"),
    (_FOREIGN, r"\g<0>"),
]
_PLAIN = re.compile(r"[A-Za-z0-9 .()=]*")


@cache
def _encoder() -> Any:
    own = latexencode.UnicodeToLatexConversionRule(latexencode.RULE_REGEX, _OWN)
    return latexencode.UnicodeToLatexEncoder(
        conversion_rules=[own, "defaults"], unknown_char_policy="keep", unknown_char_warning=False
    )


def escaped(text: str) -> str:
    r"""Return a user's text such that it stays text.

    >>> print(escaped("50% & ≤ $1"))
    50\% \& \ensuremath{\leq} \$1
    """
    return " ".join(map(_word, text.split(" ")))


@lru_cache(maxsize=1 << 14)
def _word(word: str) -> str:
    return word if _PLAIN.fullmatch(word) else _encoder().unicode_to_latex(word)


def _template(name: str) -> Any:
    delimiters = {
        "block_start_string": "((*",
        "block_end_string": "*))",
        "variable_start_string": "(((",
        "variable_end_string": ")))",
        "comment_start_string": "((=",
        "comment_end_string": "=))",
    }
    environment = templates().overlay(autoescape=False, cache_size=0, **delimiters)  # type: ignore[arg-type]
    return environment.get_template(f"reports/{name}", globals={"escaped": escaped})


def _table(part: Table, room: float) -> str:
    grid, widths = columns.fitted(part, room)
    shares = [width / room for width in widths]
    return _template("table.tex").render(
        grid=grid._replace(rows=list(_short_rows(grid.rows))),
        bars=part.bars,
        shares=shares,
        bar=columns.BAR / room,
    )


def _short_rows(rows: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """Continue a tall row in further ones, as longtable cuts off what does not fit a page."""
    for row in rows:
        if columns.is_tall(row):
            pieces = (
                textwrap.wrap(cell, columns.LONG_CELL, break_on_hyphens=False) for cell in row
            )
            yield from zip_longest(*pieces, fillvalue="")
        else:
            yield row


def table(grid: Grid) -> str:
    """Return a table of rules that fits the line and runs over pages."""
    return _table(Table(grid, wide=1), PAGES["a4"].width) + "\n"


def write(content: Content, figure: str = "") -> bytes:
    """Return the document, which includes the picture's file."""
    page = PAGES[content.page]
    written = " ".join(content.texts)
    text = _template("report.tex").render(
        report=content,
        title=columns.breakable(content.title, page.width, columns.TITLE_SIZE, bold=True),
        figure=figure,
        page=page,
        has_cjk=CJK.search(written),
        has_foreign=_FOREIGN.search(CJK.sub("", written)),
        wrapped=lambda text: columns.breakable(text, page.width, columns.TEXT_SIZE),
        table=lambda part: _table(part, page.width),
    )
    return f"{text}\n".encode()
