"""Parquet files, in which pandas may have saved an index and types of its own."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from treekit.errors import TreekitError
from treekit.tables.arrow import ROWS_AT_ONCE, FileTable


def read_parquet(path: str) -> Iterator[FileTable]:
    """Yield a file's rows in parts, at least one."""
    with parquet.ParquetFile(path) as file:
        schema, total, count = file.schema_arrow, file.metadata.num_rows, 0
        stored, ranges, spans = _pandas_parts(schema, total)
        order = sorted(range(len(schema)), key=stored.__contains__)
        for batch in file.iter_batches(ROWS_AT_ONCE) if total else [schema.empty_table()]:
            cells, end = _with_labels(pa.table(batch), spans).select(order), count + len(batch)
            for name, labels in ranges.items():
                cells = cells.append_column(name, pa.array(labels[count:end], pa.int64()))
            yield FileTable(
                cells.column_names,
                cells,
                count,
                typed=True,
                progress=end / total if total else 1,
                index_width=len(stored) + len(ranges),
            )
            count = end


def _with_labels(cells: Any, spans: dict[int, str]) -> Any:
    for at, kind in spans.items():
        from treekit.tables.spans import as_labels  # Importing it lets the command find pandas.

        name = cells.column_names[at]
        cells = cells.set_column(at, name, as_labels(cells[at], name, kind))
    return cells


def _pandas_parts(schema: Any, rows: int) -> tuple[set[int], dict[str, range], dict[int, str]]:
    """Return the index's positions, a named index saved as a range, and the types of spans."""
    try:
        metadata = schema.pandas_metadata or {}
        levels = metadata.get("index_columns", ())
        kinds = {own.get("field_name"): own["numpy_type"] for own in metadata.get("columns", ())}
        ranges = {
            str(level["name"]): range(level["start"], level["stop"], level["step"])
            for level in levels
            if isinstance(level, dict) and level["name"] not in (None, *schema.names)
        }
        # Another program may have changed rows or columns, and kept the metadata.
        return (
            {at for at, name in enumerate(schema.names) if name in levels},
            {name: labels for name, labels in ranges.items() if len(labels) == rows},
            {
                at: kinds[field.name]
                for at, field in enumerate(schema)
                if str(kinds.get(field.name)).startswith(("period[", "interval["))
                and "pandas." in f"{field.type} {field.metadata}"
            },
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise TreekitError(
            f"the table's pandas metadata cannot be read ({error}). Save it again."
        ) from error
