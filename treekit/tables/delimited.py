"""CSV and its kin, with any of the usual separators."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, show
from treekit.tables.memory import Table
from treekit.tables.names import loose

_SEPARATORS = ",;\t|，"
_ROWS_SEARCHED_FOR_HEADER = 50
_MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?"})
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = ("=", "+", "-", "@", "\t", "\r")

Line = tuple[int, list[str]]


class TextTable(Table):
    """The cells of a file, as text."""

    def __init__(self, header: list[str] | None, lines: list[Line], separator: str) -> None:
        width = len(header or lines[0][1])
        self.separator = separator
        self.cells = [_fitted(line, width) for line in lines]
        self._numbers = [number for number, _ in lines]
        super().__init__(header, range(width), len(lines))

    def place(self, row: int) -> str:
        """Name a row by its line in the file."""
        return f"line {self._numbers[row]}"

    def column(self, position: int, categories: Collection[Any] = ()) -> NDArray[Any]:
        """Return cells without padding or decimal commas, and None for the missing ones."""
        cells = [row[position] for row in self.cells]
        texts = {cell: cell.strip() for cell in set(cells) if cell not in categories}
        free = {text for text in texts.values() if text not in categories}
        commas = {text for text in free if _DECIMAL_COMMA.fullmatch(text)}
        if self.separator != ";" and all(map(_GROUPED.fullmatch, commas)):
            doubtful, commas = commas, set()
        else:
            doubtful = set(filter(_GROUPED.fullmatch, free - commas)) if commas else set()
        if doubtful:
            row = next(row for row, cell in enumerate(cells) if cell.strip() in doubtful)
            raise TreekitError(
                f"{self.place(row)}: {show(cells[row])} could have a decimal mark or a thousands "
                "separator. Write numbers with a decimal point and no grouping."
            )
        values = {
            text: text.replace(",", ".") if text in commas else text for text in texts.values()
        }
        values |= {text: None for text in free if text.lower() in _MISSING_WORDS}  # type: ignore[misc]
        return np.fromiter(
            (values[texts[cell]] if cell in texts else cell for cell in cells), object
        )


def read_delimited(text: str, features: Sequence[str]) -> TextTable:
    """Read a table. Its header is the row that names most of `features`."""
    wanted = {loose(name) for name in features}
    starts = {
        separator: list(islice(_lines(text, separator, strict=False), _ROWS_SEARCHED_FOR_HEADER))
        for separator in _SEPARATORS
    }
    if not starts[","]:
        raise TreekitError("the table is empty. Give a header, then one row for each sample.")
    # Among equals: the row with most cells, as a title has few; then the first.
    named, _, earliness, _, separator = max(
        (len(wanted & set(map(loose, cells))), _filled(cells), -at, -_SEPARATORS.index(mark), mark)
        for mark, lines in starts.items()
        for at, (_, cells) in enumerate(lines)
    )
    if named:
        lines = list(_lines(text, separator))[-earliness:]
        return TextTable(
            lines[0][1], [line for line in lines[1:] if line[1] != lines[0][1]], separator
        )
    separator = max(";\t|，,", key=lambda mark: sum(len(cells) > 1 for _, cells in starts[mark]))
    return _without_known_names(list(_lines(text, separator)), separator)


def _without_known_names(lines: list[Line], separator: str) -> TextTable:
    """Take the first full row as a header only if it has words above a column of numbers."""
    width = max(len(cells) for _, cells in lines[:_ROWS_SEARCHED_FOR_HEADER])
    start = 0
    while width > 1 and start + 1 < len(lines) and _is_title(lines[start][1]):
        start += 1
    first = lines[start][1]
    numbered = [cell.strip() for cell in first] == [str(at) for at in range(len(first))]
    below = lines[start + 1 : start + _ROWS_SEARCHED_FOR_HEADER]
    headed = any(
        _is_word(name) and _PLAIN_NUMBER.fullmatch(cell.strip())
        for _, cells in below
        for name, cell in zip(first, cells, strict=False)
    )
    if numbered and not headed and len(first) > 1:
        raise TreekitError(
            f"line {lines[start][0]} could be column numbers or a row of values. "
            "Start the table with a header of names, such as x0, x1."
        )
    if headed:
        return TextTable(first, lines[start + 1 :], separator)
    return TextTable(None, lines[start:], separator)


def _is_word(cell: str) -> bool:
    return cell.strip().lower() not in _MISSING_WORDS and not _PLAIN_NUMBER.fullmatch(cell.strip())


def _is_title(cells: list[str]) -> bool:
    return _filled(cells) == 1 and _is_word(cells[0])


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _lines(text: str, separator: str, *, strict: bool = True) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict)
    try:
        for cells in reader:
            if "".join(cells).strip() or cells == [""]:
                yield reader.line_num, cells
    except csv.Error as error:
        if strict:
            raise TreekitError(
                f"line {reader.line_num}: the table cannot be read ({error}). Check its quotes."
            ) from error


def _fitted(line: Line, width: int) -> list[str]:
    number, cells = line
    if len(cells) < width or "".join(cells[width:]).strip():
        raise TreekitError(
            f"line {number} has {len(cells)} cells, but the table has {width} columns. "
            "Check its separators and quotes, or remove it if it is a note."
        )
    return cells[:width]


def write_delimited(rows: Iterable[Sequence[Any]], separator: str = ",") -> str:
    """Write a table in which no text can act as a spreadsheet formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    risky = isinstance(cell, str) and len(cell) > 1 and cell.startswith(_FORMULA)
    return f"'{cell}" if risky and not _PLAIN_NUMBER.fullmatch(cell) else cell
