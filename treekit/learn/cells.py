"""One column of a table, as its distinct values in order and each row's position among them."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.values import Label, as_label, is_missing, spelled_number
from treekit.tables.headers import MISSING_WORDS
from treekit.tables.memory import Coded, Table, as_array

#: Missing only among numbers. Among words it is an answer, as in None, Some, Full.
_REAL_WORD = "none"
_ALWAYS_MISSING = ("", "?")
_NO_DATES = "dates and durations cannot be split. Ignore the column, or make it numbers."


class Cells(NamedTuple):
    """A coded column. A missing cell has the code `len(values)`."""

    codes: NDArray[np.intp]
    #: Ascending unless `ranked`: numbers, or objects if there is text or a truth value.
    values: NDArray[Any]

    @property
    def are_numbers(self) -> bool:
        """Whether every value is a number."""
        return self.values.dtype != object

    @property
    def gaps(self) -> bool:
        """Whether any cell is missing."""
        return bool(self.codes.max(initial=-1) == len(self.values))

    @property
    def have_fractions(self) -> bool:
        """Whether the values are numbers, and not all whole."""
        return self.values.dtype.kind == "f" and bool(np.any(self.values != self.values.round()))

    def only(self, rows: NDArray[np.bool_]) -> "Cells":
        """Keep some rows, and the values that they have."""
        used, codes = grouped(self.codes[rows], len(self.values) + 1)
        return Cells(codes, self.values[used[used < len(self.values)]])

    def as_floats(self) -> "Cells":
        """Return numbers as float64, which may merge very large ones."""
        if self.values.dtype.kind == "f" and self.values.itemsize <= 8:
            return self._replace(values=self.values.astype(np.float64, copy=False))
        values, merged = np.unique(self.values.astype(np.float64), return_inverse=True)
        return Cells(np.append(merged, len(values)).take(self.codes), values)

    def ranked(self, ranking: Sequence[Any]) -> "Cells":
        """Put categories in the given order."""
        if not len(ranking):
            return self
        find = {_label(value): at for at, value in enumerate(ranking)}.get
        order = np.argsort([find(value, -1) for value in self.values.tolist()], kind="stable")
        return Cells(np.append(order.argsort(), len(order)).take(self.codes), self.values[order])

    def relabelled(self, labels: list[Any]) -> "Cells":
        """Put other labels in place of the values."""
        return _ordered(self.codes, [*labels, None])


def grouped(keys: NDArray[np.intp], size: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the distinct keys, which are all below `size`, and each key's position among them."""
    if size > 8 * len(keys) + 1024:
        return np.unique(keys, return_inverse=True)
    seen = np.zeros(size, bool)
    seen[keys] = True
    used, position = np.flatnonzero(seen), np.empty(size, np.intp)
    position[used] = np.arange(len(used))
    return used, position.take(keys)


def read_cells(
    table: Table, position: int, *, as_written: bool = False, sort: bool = True
) -> Cells:
    """Code a column. With `as_written`, a file's NA is not missing, nor is its 3.10 a 3.1.

    Without `sort`, numbers that have fractions may stay in the rows' order, repeats included.
    """
    if table.is_text:
        return _from_text(table, position, as_written)
    if not table.holds_numbers(position) and (coded := table.coded(position, ())):
        return _ordered(coded.codes, coded.distinct.tolist())
    array = table.column(position)
    if not sort and array.dtype.kind == "f":
        numbers = np.ascontiguousarray(array)
        if (
            np.isfinite(numbers).all()
            and (cells := Cells(np.arange(len(array)), numbers)).have_fractions
        ):
            return cells
    return array_cells(array)


def array_cells(array: NDArray[Any]) -> Cells:
    """Code an array."""
    if array.dtype.kind in "iuf":
        return _from_numbers(array)
    if array.dtype.kind in "mM":
        raise TreekitError(_NO_DATES)
    cells = array.tolist()
    try:
        position = {value: at for at, value in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise TreekitError("a cell holds several values. Give each its own column.") from None
    return _ordered(np.fromiter(map(position.__getitem__, cells), np.intp, len(cells)), [*position])


def _from_numbers(numbers: NDArray[Any]) -> Cells:
    numbers = np.ascontiguousarray(numbers)
    if numbers.dtype.kind != "f" and 0 <= numbers.min() <= numbers.max() < len(numbers):
        values, codes = grouped(numbers.astype(np.intp, copy=False), len(numbers))
        return Cells(codes, values)
    values, codes = np.unique(numbers, return_inverse=True)
    if np.isinf(values).any():
        raise TreekitError("there is an infinite number. Give a finite one, or leave it empty.")
    return Cells(codes, values[values == values])


def _ordered(codes: NDArray[Any], found: list[Any]) -> Cells:
    """Sort the values found, merging those that are equal and those that are missing."""
    labels = [None if is_missing(value) else _label(value) for value in found]
    known = dict.fromkeys(label for label in labels if label is not None)
    values = sorted(known, key=lambda label: (isinstance(label, str), label))
    position = {None: len(values)} | {label: at for at, label in enumerate(values)}
    array = np.array(values) if {*map(type, values)} <= {int, float} else None
    return Cells(
        np.array([position[label] for label in labels], np.intp).take(codes),
        array if array is not None and array.tolist() == values else as_array(values),
    )


def _label(value: Any) -> Label:
    if isinstance(value, date | timedelta):
        raise TreekitError(_NO_DATES)
    return as_label(float(value) if isinstance(value, Decimal) else value, "a value")


def _from_text(table: Any, position: int, as_written: bool) -> Cells:
    """Read a file's text as numbers, as truth values or else as words."""
    padded = table.has_padded_numbers(position)
    declared = table.nominal.get(position, ())
    if not (padded or declared or as_written) and (numbers := table.numbers(position)) is not None:
        return _whole_if_all_are(_from_numbers(numbers))
    coded: Coded = table.coded(position, declared)
    if not padded and (cells := as_spelled(coded)) is not None:
        texts = {text for text in coded.distinct if text == text}
        if len(cells.values) == len(texts) or not (as_written or declared):
            return cells
    written = table.written_values(position)
    kept = {
        text
        for text in written
        if text.lower() in MISSING_WORDS
        and (text.lower() == _REAL_WORD or (as_written and text not in _ALWAYS_MISSING))
    }
    if kept:
        coded = table.coded(position, {*declared, *kept})
    return _ordered(coded.codes, coded.distinct.tolist())


def as_spelled(coded: Coded) -> Cells | None:
    """Return text as the numbers, or the truth values, that all of it spells."""
    spelled = [text if text != text else spelled_number(text) for text in coded.distinct]
    kinds = {type(value) for value in spelled if value == value}
    if kinds <= {int, float} or kinds == {bool}:
        return _whole_if_all_are(_ordered(coded.codes, spelled))
    return None


def _whole_if_all_are(cells: Cells) -> Cells:
    values = cells.values
    if values.dtype.kind == "f" and not cells.have_fractions and np.all(abs(values) < 2**53):
        return cells._replace(values=values.astype(np.int64))
    return cells
