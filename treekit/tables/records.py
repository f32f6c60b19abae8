"""Tables in JSON: one object to a line, or a list of objects."""

import io
import json
import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from treekit.errors import TreekitError
from treekit.files import decode, read_bytes
from treekit.tables.arrow import ROWS_AT_ONCE, FileTable, cell_text, text_cells


def read_lines(path: str, encoding: str) -> Iterator[FileTable]:
    """Read one object to a line."""
    with open(path, "rb") as stream, io.TextIOWrapper(stream, encoding) as lines:
        records = (
            _record(f"line {number}", _parsed(f"line {number}", line))
            for number, line in enumerate(lines, 1)
            if line.strip()
        )
        first = list(islice(records, 2))
        if len(first) == 1 and {*map(type, first[0].values())} in ({list}, {dict}, {list, dict}):
            raise TreekitError(
                "the one object seems to hold whole columns. Write one object for each row, as "
                'orient="records" does in pandas.'
            )
        yield from _parts(chain(first, records), lambda _: stream.tell() / os.path.getsize(path))


def read_list(path: str, encoding: str) -> Iterator[FileTable]:
    """Read a list of objects."""
    entries = _parsed("the text", decode(read_bytes(path), encoding))
    if not entries:
        raise TreekitError("the list is empty. Give one object for each row.")
    records = (_record(f"entry {number}", entry) for number, entry in enumerate(entries, 1))
    return _parts(records, lambda count: count / len(entries))


def _parsed(place: str, text: str) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise TreekitError(
            f"{place} is not JSON ({error}). Write one object to a line, or a list of objects."
        ) from None


def _record(place: str, record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise TreekitError(f"{place} is not a JSON object. Write one for each row.")
    return record


def _parts(
    records: Iterator[dict[str, Any]], progress: Callable[[int], float]
) -> Iterator[FileTable]:
    """Yield the records in parts. The first part fixes the columns."""
    names: dict[str, None] = {}
    count = 0
    while part := list(islice(records, ROWS_AT_ONCE)):
        keys = {key: None for record in part for key in record}
        names = names or keys
        if late := [key for key in keys if key not in names]:
            raise TreekitError(
                f"the key {late[0]!r} first comes after {count:,} rows. Put it in the first "
                "row, as null."
            )
        rows = [[cell_text(record.get(name)) for name in names] for record in part]
        yield FileTable(
            list(names),
            text_cells(rows, len(names)),
            count,
            progress=progress(count + len(part)),
            is_keyed=True,
        )
        count += len(part)
