"""Rows from a file, held as Arrow columns. Cells of text are cleaned when asked for."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from treekit.errors import TreekitError, show
from treekit.tables.headers import MISSING_WORDS
from treekit.tables.memory import Coded, Table, as_array, dictionary_coded

_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
#: A number whose point cannot be a thousands separator.
_DECIMAL_POINT = r"^\s*[-+]?((0|\d{4,})?\.\d+|\d+\.(\d{1,2}|\d{4,}))([eE][-+]?\d+)?\s*$"
#: Grouped numbers that can be read in one way only, such as 1,234.5 and 1 234.
_CLEARLY_GROUPED = re.compile(
    r"""[-+]? [1-9]\d{0,2}
    (?: ([,.])\d{3} (?: (?:\1\d{3})+ | (?=[,.]) ) | (?:[ '\xa0\u202f]\d{3})+ )
    (?: (?!\1)[,.](\d+) )?""",
    re.VERBOSE,
)
#: As a Chinese or Japanese keyboard types a number.
_FULL_WIDTH = re.compile(r"[-+\uff0b\uff0d]?\d*\uff0e\d+|[\uff0b\uff0d]\d+(?:\.\d+)?")
ROWS_AT_ONCE = 1 << 16
_LARGEST_EXACT = 2.0**53
_USUAL_GAPS = pa.array(["", "?", "NA"])


class FileTable(Table):
    """Some of a file's rows.

    `separator` is None unless they come from delimited text. `typed` says that the file gives each
    column's type, so that its cells need no cleaning. The last `index_width` columns are a data
    frame's index: they are found by name, but do not count in `width`.
    """

    def __init__(
        self,
        names: Sequence[str] | None,
        cells: Any,
        first_row: int = 0,
        separator: str | None = None,
        *,
        typed: bool = False,
        progress: float = 1,
        lacks_header: bool = False,
        index_width: int = 0,
        is_keyed: bool = False,
    ) -> None:
        super().__init__(names, cells.columns, cells.num_rows)
        self.width -= index_width
        #: The share of the file that has been read with these rows.
        self.progress = progress
        self.cells, self.first_row, self.separator, self.typed = cells, first_row, separator, typed
        self.is_text, self.lacks_header, self.is_keyed = not typed, lacks_header, is_keyed
        #: The values of each column for which the file lists them.
        self.nominal: Mapping[int, Sequence[str]] = {}

    def is_nominal(self, position: int) -> bool:
        """Tell whether the file says that a column holds categories."""
        return position in self.nominal or pa.types.is_dictionary(self._columns[position].type)

    def holds_numbers(self, position: int) -> bool:
        """Tell whether the file stores a column as numbers."""
        kind = self._columns[position].type
        return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))

    def ranking(self, position: int) -> Sequence[Any]:
        """Return the categories of a column that the file stores as ordered."""
        cells = self._columns[position]
        is_ordered = getattr(cells.type, "ordered", False)
        return cells.combine_chunks().dictionary.to_pylist() if is_ordered else ()

    def is_blank(self, position: int) -> bool:
        """Tell whether a column is text that has no value."""
        return self.is_text and all(
            (text or "").lower() in MISSING_WORDS for text in self.written_values(position)
        )

    def written_values(self, position: int) -> list[str]:
        """Return the distinct cells of a column of text, without their padding."""
        return compute.utf8_trim_whitespace(self._columns[position].unique()).to_pylist()

    def has_padded_numbers(self, position: int) -> bool:
        """Tell whether some cell is a code such as 007, which as a number would lose its zeros."""
        cells = compute.utf8_ltrim_whitespace(self._columns[position])
        suspects = cells.filter(compute.starts_with(cells, "0")).unique()
        return bool(compute.any(compute.match_substring_regex(suspects, r"^0\d+\s*$")).as_py())

    def place(self, row: int) -> str:
        """Name a row as a person would count it."""
        return f"data row {self.first_row + row + 1}"

    def column(self, position: int, categories: Collection[Any] | None = None) -> NDArray[Any]:
        """Return a column. Without `categories`, text that is all numbers comes as numbers."""
        cells = self._columns[position]
        if self.holds_numbers(position):
            return cells.to_numpy()
        if (
            not self.typed
            and categories is None
            and (numbers := self.numbers(position)) is not None
        ):
            return numbers
        codes, distinct = self.coded(position, categories or ())
        return distinct[codes]

    def numbers(self, position: int) -> NDArray[Any] | None:
        """Parse a column of text in bulk, or return None if some cell needs a closer look."""
        cells = self._columns[position]
        if self.separator == ";":
            if not compute.any(compute.match_substring(cells, ".")).as_py():
                cells = compute.replace_substring(cells, ",", ".")
            elif self._points_may_group(position):
                return None
        gaps = compute.is_in(cells, _USUAL_GAPS)
        try:
            numbers = compute.if_else(gaps, None, cells).cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            return None
        return None if np.any(np.abs(numbers) >= _LARGEST_EXACT) else numbers

    def _points_may_group(self, position: int) -> bool:
        """Beside semicolons, 1.234 may be over a thousand, unless some cell is such as 0.5."""
        return self.separator == ";" and not any(
            compute.any(compute.match_substring_regex(cells, _DECIMAL_POINT)).as_py()
            for cells in (self._columns[position][:100], *self._columns)  # Mostly, a few tell.
        )

    def coded(self, position: int, categories: Collection[Any]) -> Coded:
        """Return a column's distinct values. Text loses its padding and decimal commas."""
        try:
            codes, distinct = dictionary_coded(self._columns[position], none_is_nan=self.typed)
        except pa.ArrowNotImplementedError:
            return Coded(np.arange(self.length), as_array(self._columns[position].to_pylist()))
        if self.typed:
            return Coded(codes, distinct)
        texts = [cell if cell in categories else (cell or "").strip() for cell in distinct]
        free = {text for text in texts if text not in categories}
        commas = set(filter(_DECIMAL_COMMA.fullmatch, free))
        if self.separator != ";" and all(map(_GROUPED.fullmatch, commas)):
            doubtful = commas
        else:
            doubtful = set(filter(_GROUPED.fullmatch, free - commas))
            if doubtful and not (commas or self._points_may_group(position)):
                doubtful = set()
        if doubtful:
            row = int(
                np.isin(codes, [at for at, text in enumerate(texts) if text in doubtful]).argmax()
            )
            raise TreekitError(
                f"{self.place(row)}: {show(distinct[codes[row]])} could have a decimal mark or a "
                "thousands separator. Write it without grouping or, if it has three decimals, "
                "add a 0."
            )
        cleaned: dict[str, Any] = {text: text.replace(",", ".") for text in commas}
        cleaned |= {
            found[0]: _ungrouped(found) for found in map(_CLEARLY_GROUPED.fullmatch, free) if found
        }
        cleaned |= {text: normalize("NFKC", text) for text in filter(_FULL_WIDTH.fullmatch, free)}
        cleaned |= {text: np.nan for text in free if text.lower() in MISSING_WORDS}
        return Coded(codes, as_array([cleaned.get(text, text) for text in texts]))


def _ungrouped(number: re.Match[str]) -> str:
    whole = number[0][: number.start(2) - 1] if number[2] else number[0]
    return re.sub(r"[^-\d]", "", whole) + (f".{number[2]}" if number[2] else "")


def cell_text(value: Any) -> str:
    """Write a cell as it would stand in a CSV file."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return (
        ""
        if value is None
        else repr(value).removesuffix(".0")
        if type(value) is float
        else str(value)
    )


def text_cells(rows: Sequence[Sequence[str | None]], width: int) -> Any:
    """Return rows of text as an Arrow table."""
    columns = list(zip(*rows, strict=True)) or [()] * width
    return pa.table(
        [pa.array(column, pa.string()) for column in columns], names=list(map(str, range(width)))
    )
