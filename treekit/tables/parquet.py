"""Parquet files, in which pandas may have saved an index beside the columns."""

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
        stored, ranges = _index(schema, total)
        order = sorted(range(len(schema)), key=stored.__contains__)
        for batch in file.iter_batches(ROWS_AT_ONCE) if total else [schema.empty_table()]:
            cells, end = pa.table(batch).select(order), count + len(batch)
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


def _index(schema: Any, rows: int) -> tuple[set[int], dict[str, range]]:
    """Return the positions of the index's columns, and a named index that is saved as a range."""
    try:
        levels = (schema.pandas_metadata or {}).get("index_columns", ())
        ranges = {
            str(level["name"]): range(level["start"], level["stop"], level["step"])
            for level in levels
            if isinstance(level, dict) and level["name"] not in (None, *schema.names)
        }
        # Another program may have dropped rows or columns, and kept the metadata.
        return (
            {at for at, name in enumerate(schema.names) if name in levels},
            {name: labels for name, labels in ranges.items() if len(labels) == rows},
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise TreekitError(
            f"the table's pandas metadata cannot be read ({error}). Save it again."
        ) from error
