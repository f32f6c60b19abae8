"""pandas' periods and intervals in Parquet, whose stored numbers only pandas can put into words."""

from typing import Any

import pyarrow as pa

from treekit.errors import TreekitError, show


def as_labels(cells: Any, name: str, kind: str) -> Any:
    """Return a column of a pandas type, such as period[M], as categories of text."""
    try:
        from pandas.api.types import pandas_dtype

        codes, spans = pandas_dtype(kind).__from_arrow__(cells).factorize()
    except (ImportError, TypeError, ValueError) as error:
        raise TreekitError(
            f"the column {show(name)} has pandas' type {kind}, which cannot be read ({error}). "
            "Install pandas, or save the column as text."
        ) from error
    labels = pa.array(list(map(str, spans)), pa.string())
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), labels)
