"""Write rows as delimited text, in which no added text can act as a spreadsheet formula."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from treekit.tables.arrow import FileTable
from treekit.tables.headers import NUMBER_LIKE
from treekit.tables.memory import as_array

_FORMULA = r"^[-=+@\t\r]."


def _inert(texts: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run."""
    risky = compute.and_not(
        compute.match_substring_regex(texts, f"(?s){_FORMULA}"),
        compute.match_substring_regex(texts, f"^{NUMBER_LIKE.pattern}$"),
    )
    if not compute.any(risky).as_py():
        return texts
    return compute.if_else(risky, compute.binary_join_element_wise("'", texts, ""), texts)


def _as_text(column: Any) -> Any:
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array(
            [None if value is None else str(value) for value in column.to_pylist()], pa.string()
        )


def _answer_column(answers: Any, separator: str) -> Any:
    if answers.dtype == object:
        return _inert(
            pa.array([None if answer is None else str(answer) for answer in answers], pa.string())
        )
    distinct, codes = np.unique(answers, return_inverse=True)
    texts = ["" if answer != answer else str(answer) for answer in distinct.tolist()]
    if separator == ";" and answers.dtype.kind == "f":
        texts = [text.replace(".", ",") for text in texts]
    return _inert(pa.array(texts, pa.string())).take(codes)


def write_header(stream: BinaryIO, names: Sequence[str], separator: str) -> None:
    """Write the row of names."""
    _write_rows(stream, [_inert(pa.array(names, pa.string())).to_pylist()], separator)


def write_columns(
    stream: BinaryIO, columns: Mapping[str, Sequence[Any]], separator: str = ","
) -> None:
    """Write a header and its rows. None is an empty cell."""
    write_header(stream, list(columns), separator)
    texts = (_answer_column(as_array(list(cells)), separator) for cells in columns.values())
    _write_rows(stream, zip(*(cells.to_pylist() for cells in texts), strict=True), separator)


def write_with_answers(stream: BinaryIO, table: FileTable, answers: Any, separator: str) -> None:
    """Write a table's own cells, then a column for each output."""
    # Delimited text goes out as it came in: it was no safer before.
    own = (
        table.cells.columns
        if table.separator
        else [_inert(_as_text(cells)) for cells in table.cells.columns]
    )
    columns = [*own, *(_answer_column(column, separator) for column in answers.T)]
    cells, text = (
        pa.table(columns, names=list(map(str, range(len(columns))))),
        pa.BufferOutputStream(),
    )
    try:
        arrow_csv.write_csv(
            cells,
            text,
            arrow_csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none"),
        )
        stream.write(text.getvalue())
    except pa.ArrowInvalid:  # Some cell needs quotes, and Arrow would put them round every cell.
        _write_rows(
            stream, zip(*(column.to_pylist() for column in columns), strict=True), separator
        )


def _write_rows(stream: BinaryIO, rows: Iterable[Sequence[Any]], separator: str) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    stream.write(text.getvalue().encode())
