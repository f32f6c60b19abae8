"""Tell what a column holds: categories, measurements or the rows' ids."""

import re
from collections import Counter
from collections.abc import Callable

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
#: A letter before a number makes a code, such as D12, so only a currency may stand there.
_WITH_UNIT = re.compile(r"[-+]?((?:[A-Z]{0,2}[$¥￥€£₹₩])?) ?[-+]?\d[\d,.]*+ ?(\D{0,8})")
_VALUES_SAMPLED = 100
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def are_codes(cells: Cells) -> bool:
    """Tell whether a column's numbers are few enough to stand for categories."""
    count, repeated = len(cells.values), 2 * len(cells.values) <= len(cells.codes)
    if cells.have_fractions:
        return count <= _FEW and repeated
    return count <= _FEW or (count <= _SEVERAL and repeated)


def is_id_name(name: str | None) -> bool:
    """Tell whether a column's name is one that row ids have."""
    return name is not None and bool(_ID_WORDS.fullmatch(loose(name)) or _ID_ENDING.fullmatch(name))


def is_row_id(cells: Cells, name: str | None, *, counter_is_id: bool) -> bool:
    """Tell whether a column names the rows.

    `counter_is_id` says that 1, 2, 3, ... does so under any name, though it might be a time.
    """
    count, rows = len(cells.values), len(cells.codes)
    if rows < 3 or count < 0.9 * rows or cells.have_fractions:
        return False
    if is_id_name(name):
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


def check_trailing_zeros(written: Cells) -> None:
    """Refuse classes such as 1.1 and 1.10, which are one number but may be two sections."""
    seen: dict[float, str] = {}
    for text in () if written.are_numbers else written.values:
        number = spelled_number(text)
        if number and number % 1 and (first := seen.setdefault(number, text)) != text:
            raise TreekitError(
                f"{show(first)} and {show(text)} may be one number or two classes. Correct one "
                "or, to keep them apart, name the column as categorical."
            )


def _are_many_texts(cells: Cells) -> bool:
    return not (cells.are_numbers or len(cells.values) < _ROWS_TO_SUSPECT or are_codes(cells))


def check_units(cells: Cells) -> None:
    """Refuse numbers with one unit, such as 45%, that are too many for categories."""
    if not _are_many_texts(cells):
        return
    sample = cells.values[:: len(cells.values) // _VALUES_SAMPLED + 1]
    matches = filter(None, map(_WITH_UNIT.fullmatch, map(str, sample)))
    units = {found[0]: found[1] + found[2] for found in matches if found[1] or found[2]}
    for unit, count in Counter(units.values()).most_common(1):
        if count >= 0.75 * len(sample):
            example = next(text for text in units if units[text] == unit)
            raise TreekitError(
                f"its values are numbers with the unit {show(unit)}, such as {show(example)}. "
                "Remove the unit from the cells, or name the column as categorical or ignore it."
            )


def check_padding(cells: Cells, place: Callable[[int], str]) -> None:
    """Refuse many whole numbers, kept as text, of which only a few have a leading zero."""
    if not _are_many_texts(cells):
        return
    padded = [code for code, text in enumerate(cells.values) if text[0] == "0" and text[1:]]
    if 0 < len(padded) <= _MOST_STRAY_WORDS and len(cells.values) - len(padded) > 2 * _FEW:
        where = place(int((cells.codes == padded[0]).argmax()))
        raise TreekitError(
            f"{show(cells.values[padded[0]])} in {where} has a leading zero, as a code does, but "
            "most values are plain numbers. Name the column as numeric or as categorical."
        )


def as_measurements(
    cells: Cells, place: Callable[[int], str] | None = None, *, insist: bool
) -> Cells:
    """Return text as numbers, if it spells too many for categories or the caller insists.

    `place` names a row.
    """
    if cells.are_numbers:
        return cells
    numbers, words = [], []
    for code, value in enumerate(cells.values):
        numbers.append(number := spelled_number(value) if isinstance(value, str) else value)
        words += [code] * (number is None)
        if len(words) > _MOST_STRAY_WORDS and not insist:
            return cells
    measured = cells.relabelled([None if number is None else float(number) for number in numbers])
    is_measured = not are_codes(measured)
    if words and (insist or _are_strays(cells, words, is_measured)):
        where = f" in {place(int((cells.codes == words[0]).argmax()))}" if place else ""
        raise TreekitError(
            f"{show(cells.values[words[0]])} is not a number{where}. Correct it or leave the cell "
            "empty, or name the column as categorical."
        )
    return measured if not words and (insist or is_measured) else cells


def _are_strays(cells: Cells, words: list[int], is_measured: bool) -> bool:
    """Tell whether a column's few words are mistakes, rather than categories such as "5more"."""
    numbers = len(cells.values) - len(words)
    is_error = any(_SPREADSHEET_ERROR.fullmatch(cells.values[code]) for code in words)
    return numbers > 2 * _FEW or (numbers > len(words) and (is_measured or is_error))
