"""Find where a table starts, below any title, and what its columns are called."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from treekit.errors import TreekitError
from treekit.tables.names import loose

ROWS_SEARCHED = 50
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?"})
NUMBER_LIKE = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")

Rows = Sequence[Sequence[str]]
_Reading = TypeVar("_Reading")


class Start(NamedTuple):
    """The position of the first row of values, and the header if there is one."""

    row: int
    names: list[str] | None
    width: int


def filled(cells: Sequence[str]) -> int:
    """Count the cells that are not empty."""
    return sum(bool(cell.strip()) for cell in cells)


def best_reading(readings: Mapping[_Reading, Rows], features: Sequence[str]) -> _Reading:
    """Choose among separators or sheets: by the features named, then by the cells in most rows."""
    wanted = set(map(loose, features))

    def merit(reading: _Reading) -> tuple[int, int]:
        rows = readings[reading]
        named = max((len(wanted.intersection(map(loose, cells))) for cells in rows), default=0)
        return named, sum(len(cells) > 1 for cells in rows)

    return max(readings, key=merit)


def find_start(rows: Rows, features: Sequence[str], columns: Sequence[str] | None) -> Start:
    """Find the header: the row that names most of the features, or else words above numbers."""
    used = [at for at, cells in enumerate(rows) if filled(cells)]
    if not used:
        raise TreekitError("the table is empty. Give a header, then one row for each sample.")
    wanted = set(map(loose, columns or features))
    # Among equals, the fuller row, as a title has few cells; then the first.
    named, _, earliness = max(
        (len(wanted.intersection(map(loose, rows[at]))), filled(rows[at]), -at) for at in used
    )
    has_header = named == len(wanted) if columns else named > 0
    first = -earliness
    if not has_header:
        several = max(filled(rows[at]) for at in used) > 1
        first = next(at for at in used if not (several and _is_title(rows[at])))
        has_header = not columns and _looks_like_header(rows[first], rows[first + 1 :])
    width = max(
        len(rows[at]) for at in used if at >= first and not filled(rows[at][len(rows[first]) :])
    )
    names = list(rows[first] if has_header else columns or ())
    if columns and not len(rows[first]) >= len(names) >= filled(rows[first]):
        raise TreekitError(
            f"{len(names)} columns were named, but the table has {len(rows[first])}. Name each."
        )
    return Start(first + has_header, names + [""] * (width - len(names)) if names else None, width)


def _looks_like_header(first: Sequence[str], below: Rows) -> bool:
    pairs = (pair for cells in below for pair in zip(first, cells, strict=False))
    if any(_is_word(name) and NUMBER_LIKE.fullmatch(cell.strip()) for name, cell in pairs):
        return True
    if len(first) > 2 and [cell.strip() for cell in first] == [str(at) for at in range(len(first))]:
        raise TreekitError(
            "the first row could be column numbers or values. Start the table with a header of "
            "names, such as x0, x1, or give them as columns."
        )
    return False


def _is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING_WORDS and not NUMBER_LIKE.fullmatch(cell.strip())


def _is_title(cells: Sequence[str]) -> bool:
    return filled(cells) == 1 and any(map(_is_word, cells))
