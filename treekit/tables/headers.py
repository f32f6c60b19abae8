"""Find where a table starts, below any title, and what its columns are called."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

from treekit.errors import TreekitError, show
from treekit.tables.names import loose

ROWS_SEARCHED = 50
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?"})
NUMBER_LIKE = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")

Rows = Sequence[Sequence[str]]
_Reading = TypeVar("_Reading")


class Clues(NamedTuple):
    """What is known of a table before it is read."""

    #: Some names that a header would have.
    features: Sequence[str]
    #: All names in order, to stand in for a header.
    columns: Sequence[str] | None = None
    #: No tree says what the columns are, so a header may have any names.
    exploring: bool = False

    @property
    def wanted(self) -> set[str]:
        """The names to look for, in their loose form."""
        return set(map(loose, self.columns or self.features))


class Start(NamedTuple):
    """The position of the first row of values, and the header if there is one."""

    row: int
    names: list[str] | None
    width: int
    lacks_header: bool


def filled(cells: Sequence[str]) -> int:
    """Count the cells that are not empty."""
    return sum(bool(cell.strip()) for cell in cells)


def is_rule(cells: Sequence[str], dashes: int) -> bool:
    """Tell whether cells are the line under a header: each has at least so many dashes."""
    return bool(cells) and all(re.fullmatch(rf"\s*:?-{{{dashes},}}:?\s*", cell) for cell in cells)


def best_reading(readings: Mapping[_Reading, Rows], clues: Clues) -> _Reading:
    """Choose among separators or sheets: by the features named, then by the cells in most rows."""
    wanted = clues.wanted

    def merit(reading: _Reading) -> tuple[int, int]:
        rows = readings[reading]
        named = max((len(wanted.intersection(map(loose, cells))) for cells in rows), default=0)
        return named, sum(len(cells) > 1 for cells in rows)

    return max(readings, key=merit)


def find_start(rows: Rows, clues: Clues) -> Start:
    """Find the header: the row that names most of the features, or else words above numbers."""
    used = [at for at, cells in enumerate(rows) if filled(cells)]
    if not used:
        raise TreekitError("the table is empty. Give a header, then one row for each sample.")
    wanted, columns = clues.wanted, clues.columns
    # Among equals, the fuller row, as a title has few cells; then the first.
    named, _, earliness = max(
        (len(wanted.intersection(map(loose, rows[at]))), filled(rows[at]), -at) for at in used
    )
    has_header = named == len(wanted) if columns else named > 0
    first = -earliness
    if has_header and clues.exploring and not columns and _is_sample(rows, first):
        has_header = False
    if not has_header and clues.exploring and (found := _new_header(rows, clues)) is not None:
        first, has_header = found, True
    if not has_header:
        several = max(filled(rows[at]) for at in used) > 1
        first = next(at for at in used if not (several and _is_title(rows[at])))
        has_header = not columns and _looks_like_header(rows[first], rows[first + 1 :])
    width = max(
        len(rows[at]) for at in used if at >= first and not filled(rows[at][len(rows[first]) :])
    )
    if width == 1 and len(wanted) > 1 and not named and len(rows[first][0].split()) > 1:
        raise TreekitError(
            f"{show(rows[first][0])} is one cell, as spaces do not separate cells. Save the table "
            "with commas, semicolons or tabs."
        )
    names = list(rows[first] if has_header else columns or ())
    if columns and not len(rows[first]) >= len(names) >= filled(rows[first]):
        raise TreekitError(
            f"{len(names)} columns were named, but the table has {len(rows[first])}. Name each."
        )
    # Outside Markdown, a dash or two may be a value.
    has_rule = has_header and any(
        is_rule(list(compress(cells, names)), 3) for cells in rows[first + 1 : first + 2]
    )
    return Start(
        first + has_header + has_rule,
        names + [""] * (width - len(names)) if names else None,
        width,
        not has_header,
    )


def _new_header(rows: Rows, clues: Clues) -> int | None:
    """Return the first well-filled row, if most of its cells are words that no row below has."""
    most = max(map(filled, rows))
    at, first = next((at, cells) for at, cells in enumerate(rows) if 2 * filled(cells) > most)
    return at if _is_mostly_new(first, rows[at + 1 :]) and not clues.columns else None


def _is_sample(rows: Rows, at: int) -> bool:
    """Tell whether a row has the target's name only as a value, below a row that is as full."""
    follows = any(filled(cells) >= filled(rows[at]) for cells in rows[:at])
    return follows and not _is_mostly_new(rows[at], [*rows[:at], *rows[at + 1 :]])


def _is_mostly_new(cells: Sequence[str], others: Rows) -> bool:
    return 2 * len(_new_words(cells, others)) > filled(cells)


def _new_words(first: Sequence[str], below: Rows) -> dict[int, set[str]]:
    """Return the position of each word of a row that is not among the cells below it, and those."""
    others = [cells for cells in below if cells != first]
    columns = {
        at: {cells[at].strip() for cells in others if at < len(cells)}
        for at, name in enumerate(first)
        if _is_word(name)
    }
    return {at: cells for at, cells in columns.items() if first[at].strip() not in cells}


def _looks_like_header(first: Sequence[str], below: Rows) -> bool:
    for column in _new_words(first, below).values():
        if sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in column) > sum(map(_is_word, column)):
            return True
    cells, counting = [cell.strip() for cell in first], list(map(str, range(len(first))))
    is_indexed = cells == ["", *counting[:-1]]  # As pandas saves its index.
    if is_indexed and len(first) > 2:
        return True
    if is_indexed or cells == counting:
        raise TreekitError(
            f"the first row, {show(','.join(cells))}, could be column numbers or values. If it "
            "is the header, write names there, such as x0,x1. If it is a sample, put such a "
            "header above it, or give the names as columns."
        )
    return False


def _is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING_WORDS and not NUMBER_LIKE.fullmatch(cell.strip())


def _is_title(cells: Sequence[str]) -> bool:
    heads_index_and_column = len(cells) == 2 and not cells[0].strip()
    return filled(cells) == 1 and any(map(_is_word, cells)) and not heads_index_and_column
