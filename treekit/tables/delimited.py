"""CSV and its kin, read a block at a time."""

import csv
import io
import os
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from treekit.errors import TreekitError, show
from treekit.tables.arrow import ROWS_AT_ONCE, FileTable, text_cells
from treekit.tables.headers import (
    ROWS_SEARCHED,
    Clues,
    Rows,
    Start,
    best_reading,
    filled,
    find_start,
    is_rule,
)

#: The commas are last, as one may be a decimal mark, and the full-width one part of a sentence.
_SEPARATORS = ";\t|,\uff0c"
_BLOCK_BYTES = 1 << 20


class _Layout(NamedTuple):
    path: str
    encoding: str
    separator: str
    lines_above: int
    width: int


def read_delimited(path: str, encoding: str, head: str, clues: Clues) -> Iterator[FileTable]:
    """Yield a table's rows in parts, at least one. `head` is the start of its text."""
    heads = {mark: _first_rows(head, mark) for mark in _SEPARATORS}
    separator = best_reading({mark: rows for mark, (rows, _) in heads.items()}, clues)
    rows, line_ends = heads[separator]
    start, left, right = _start_and_margins(rows, clues, separator)
    width = left + start.width + right
    layout = _Layout(
        path,
        encoding,
        separator if width > 1 else ",",
        [0, *line_ends][start.row],
        width,
    )
    # Arrow reads and writes only separators of one byte.
    is_plain = layout.separator.isascii()
    separator = layout.separator if is_plain else ","
    count, unread = 0, (size := os.path.getsize(path))
    for block in _blocks(layout) if is_plain else _row_blocks(layout, 0):
        cells = _without_idle_rows(block.select(range(left, width - right)), start.names)
        # Arrow spends four bytes on a cell where the file has one separator.
        unread -= block.nbytes - 3 * block.num_rows * block.num_columns
        yield FileTable(
            start.names,
            cells,
            count,
            separator,
            progress=1 - max(unread, 0) / size,
            lacks_header=start.lacks_header,
        )
        count += cells.num_rows
    if not count:
        yield FileTable(start.names, text_cells([], start.width), 0, separator)


def _start_and_margins(rows: Rows, clues: Clues, separator: str) -> tuple[Start, int, int]:
    """Find the start, and count the empty columns that Markdown's outer pipes make on each side."""
    top = next((at for at, cells in enumerate(rows[:-1]) if len(cells) > 1), None)
    if separator == "|" and top is not None and filled(rule := rows[top + 1]):
        left, right = (int(not rule[end].strip()) for end in (0, -1))
        inner = slice(left, len(rule) - right)
        if is_rule(rule[inner], 1):
            names = [name.strip() for name in rows[top][inner]]
            if clues.columns:
                names = find_start([names], clues).names or names
            return Start(top + 2, names, len(names), lacks_header=False), left, right
    return find_start(rows, clues), 0, 0


def _first_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of the line on which each ends."""
    reader, rows, ends = csv.reader(io.StringIO(head, newline=""), delimiter=separator), [], []
    try:
        for cells in islice(reader, ROWS_SEARCHED):
            rows.append(cells)
            ends.append(reader.line_num)
    except csv.Error:  # With the wrong separator, a quote may swallow the rest.
        pass
    return rows, ends


def _blocks(layout: _Layout) -> Iterator[Any]:
    """Read with Arrow for as long as every row has all its cells, and from there row by row."""
    names, done, last = list(map(str, range(layout.width))), 0, ""
    encoding = "utf8" if layout.encoding.lower() in ("utf-8", "utf-8-sig") else layout.encoding
    try:
        for batch in arrow_csv.open_csv(
            pa.OSFile(layout.path),
            arrow_csv.ReadOptions(
                block_size=_BLOCK_BYTES,
                skip_rows=layout.lines_above,
                column_names=names,
                encoding=encoding,
            ),
            arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            yield pa.Table.from_batches([batch])
            done += len(batch)
            last = batch.columns[-1][-1].as_py() if len(batch) else last
        # Arrow lets a quote that is never closed take in the rest of the file.
        if "\n" not in last and "\r" not in last:
            return
    except pa.ArrowInvalid:
        pass
    yield from _row_blocks(layout, done)


def _row_blocks(layout: _Layout, skipped: int) -> Iterator[Any]:
    rows = islice(_padded_rows(layout), skipped, None)
    while part := list(islice(rows, ROWS_AT_ONCE)):
        yield text_cells(part, layout.width)


def _padded_rows(layout: _Layout) -> Iterator[list[str]]:
    """Yield rows at full width."""
    width = layout.width
    with open(layout.path, encoding=layout.encoding, newline="") as lines:
        body = (line.removeprefix("\ufeff") for line in islice(lines, layout.lines_above, None))
        reader = csv.reader(body, delimiter=layout.separator, strict=True)
        ended = 0
        try:
            for cells in reader:
                if len(cells) != width and filled(cells) and not _fits(cells, width):
                    raise csv.Error(
                        f"{show(layout.separator.join(cells))} has {len(cells)} cells for "
                        f"{width} columns"
                    )
                ended = reader.line_num
                if cells:
                    yield cells[:width] + [""] * (width - len(cells))
        except csv.Error as error:
            cause = "a quote is never closed" if "end of data" in str(error) else error
            raise TreekitError(
                f"line {layout.lines_above + ended + 1}: {cause}. Check its separators "
                "and quotes, or remove it if it is a note."
            ) from None


def _fits(cells: list[str], width: int) -> bool:
    """People leave off empty cells at the end, but not most of a row. Or they mistype a comma."""
    mistyped = len(cells) + sum(cell.count("，") for cell in cells) == width
    return len(cells) > width / 2 and not filled(cells[width:]) and not mistyped


def _without_idle_rows(cells: Any, names: list[str] | None) -> Any:
    """Drop rows that are all empty, and repeats of the header."""
    if cells.num_columns == 1:
        return cells
    for pattern in ([""] * cells.num_columns, names or ()):
        matches = (
            compute.equal(compute.utf8_trim_whitespace(column), text.strip())
            for column, text in zip(cells.columns, pattern, strict=False)
        )
        first = next(matches, None)
        if first is not None and compute.any(first).as_py():
            cells = cells.filter(compute.invert(reduce(compute.and_, matches, first)))
    return cells
