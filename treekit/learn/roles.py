"""Tell what a column holds: categories, measurements or the rows' ids."""

import re

from treekit.errors import TreekitError, show
from treekit.learn.cells import Cells
from treekit.model.values import spelled_number
from treekit.tables.names import loose

_FEW, _SEVERAL = 5, 20
_ROWS_TO_SUSPECT = 8
_MOST_STRAY_WORDS = 3
_ID_WORDS = re.compile(
    r"|r?id|no\.?|nr\.?|#|index|idx|row(number|no)?|unnamed:0|name|example|instance|sample"
    r"|.*(编号|序号|学号|工号|姓名)|样本"
)
_ID_ENDING = re.compile(r".*(?:[_ .-](?i:id|no)|[^A-Z](?:Id|ID))")


def are_codes(cells: Cells) -> bool:
    """Tell whether a column's numbers are few enough to stand for categories."""
    count, repeated = len(cells.values), 2 * len(cells.values) <= len(cells.codes)
    if cells.have_fractions:
        return count <= _FEW and repeated
    return count <= _FEW or (count <= _SEVERAL and repeated)


def is_row_id(cells: Cells, name: str | None, *, counter_is_id: bool) -> bool:
    """Tell whether a column names the rows.

    `counter_is_id` says that 1, 2, 3, ... does so under any name, though it might be a time.
    """
    count, rows = len(cells.values), len(cells.codes)
    if rows < 3 or count < 0.9 * rows or cells.have_fractions:
        return False
    if name is not None and (_ID_WORDS.fullmatch(loose(name)) or _ID_ENDING.fullmatch(name)):
        return True
    if rows < _ROWS_TO_SUSPECT:
        return False
    if not cells.are_numbers:
        return True
    counts_rows = count == rows and cells.values[0] in (0, 1) and cells.values[-1] <= rows
    return counter_is_id and bool(counts_rows)


def check_spellings(cells: Cells) -> None:
    """Refuse a few categories of which two differ only as typing does, such as Weak and weak."""
    if cells.are_numbers or len(cells.values) > _SEVERAL:
        return
    seen: dict[str, object] = {}
    for value in cells.values:
        if (first := seen.setdefault(loose(value).rstrip(".。"), value)) != value:
            raise TreekitError(
                f"{show(first)} and {show(value)} may be one category, spelled in two ways. "
                "Correct one or, to keep them apart, name the column as categorical."
            )


def as_measurements(cells: Cells, *, insist: bool) -> Cells:
    """Return text as numbers, if it spells too many for categories or the caller insists."""
    if cells.are_numbers:
        return cells
    numbers, words = [], []
    for value in cells.values:
        number = spelled_number(value) if isinstance(value, str) else value
        numbers.append(number)
        if number is None:
            words.append(value)
            if len(words) > _MOST_STRAY_WORDS:
                break
    mostly_numbers = len(words) <= _MOST_STRAY_WORDS and len(numbers) - len(words) > 2 * _FEW
    if words and (insist or mostly_numbers):
        raise TreekitError(
            f"{show(words[0])} is not a number. Correct it or leave the cell empty, or name the "
            "column as categorical."
        )
    if words:
        return cells
    measured = cells.relabelled([float(number or 0) for number in numbers])
    return measured if insist or not are_codes(measured) else cells
