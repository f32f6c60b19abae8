"""Arrays, data frames and records, behind one interface."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, show
from treekit.threads import cached_property


class Coded(NamedTuple):
    """A column as its distinct values, and each row's position among them."""

    codes: NDArray[Any]
    distinct: NDArray[Any]


def dictionary_coded(column: Any, *, none_is_nan: bool = False) -> Coded:
    """Code an Arrow column. Among numbers, a null is NaN, as NumPy has it."""
    from pyarrow import types

    plain = column.cast(column.type.value_type) if hasattr(column.type, "index_type") else column
    coded = plain.dictionary_encode(null_encoding="encode")
    coded = coded.combine_chunks() if hasattr(coded, "chunks") else coded
    values = coded.dictionary.to_pylist()
    if hasattr(plain.type, "precision"):  # A tree holds floats, and Decimal("0.1") != 0.1.
        values = [None if value is None else float(value) for value in values]
    if none_is_nan or types.is_integer(plain.type) or types.is_floating(plain.type):
        values = [np.nan if value is None else value for value in values]
    return Coded(coded.indices.to_numpy(), as_array(values))


class Storage(NamedTuple):
    """The type of a column as an array, and whether NumPy itself holds the column."""

    dtype: Any
    is_native: bool


class Table:
    """Columns of equal length, with or without names."""

    #: The cells are a file's text, whatever they spell.
    is_text = False
    #: The rows come from a file that does not name its columns.
    lacks_header = False
    #: The names are the keys of mappings, whose order says nothing.
    is_keyed = False

    def __init__(self, names: Sequence[Any] | None, columns: Sequence[Any], length: int) -> None:
        self.names = names
        self.length = length
        self.width = len(columns)
        self._columns = columns

    def column(self, position: int, categories: Collection[Any] | None = None) -> NDArray[Any]:
        """Return one column. A table of text takes care to keep `categories` as they are."""
        return as_array(self._columns[position])

    def coded(self, position: int, categories: Collection[Any]) -> Coded | None:
        """Return a column by its distinct values, if the table has a quick way to."""
        return None

    def holds_numbers(self, position: int) -> bool:
        """Tell whether a column is known to be stored as numbers."""
        return False

    def storage(self, position: int) -> Storage:
        """Tell how a column is held."""
        return Storage(np.dtype(object) if self.is_text else self.column(position).dtype, True)

    def is_nominal(self, position: int) -> bool:
        """Tell whether the table itself says that a column holds categories."""
        return False

    def ranking(self, position: int) -> Sequence[Any]:
        """Return a column's categories from low to high, if the table gives them an order."""
        return ()

    def is_blank(self, position: int) -> bool:
        """Tell whether a column is text that has no value."""
        return False

    def place(self, row: int) -> str:
        """Name a row for a message."""
        return f"row {row}"


class Keyed(Table):
    """Columns from a mapping, or from samples that are mappings."""

    is_keyed = True


class Matrix(Table):
    """A two-dimensional NumPy array, which is used where it lies."""

    def __init__(self, array: NDArray[Any]) -> None:
        super().__init__(None, array.T, len(array))  # type: ignore[arg-type]
        self.array = array


class Sparse(Table):
    """A SciPy sparse matrix. An absent entry is 0."""

    def __init__(self, matrix: Any) -> None:
        super().__init__(None, range(matrix.shape[1]), matrix.shape[0])
        self.matrix = matrix.tocsr()

    def column(self, position: int, categories: Collection[Any] | None = None) -> NDArray[Any]:
        """Return one column, dense."""
        return self.matrix[:, [position]].toarray().ravel()


class Selection(Table):
    """Some of a table's columns."""

    def __init__(self, table: Table, positions: Sequence[int]) -> None:
        names = None if table.names is None else [table.names[at] for at in positions]
        super().__init__(names, positions, table.length)
        self._table, self.is_keyed = table, table.is_keyed

    def column(self, position: int, categories: Collection[Any] | None = None) -> NDArray[Any]:
        """Return one column."""
        return self._table.column(self._columns[position], categories)

    def coded(self, position: int, categories: Collection[Any]) -> Coded | None:
        """Return a column by its distinct values, if the table has a quick way to."""
        return self._table.coded(self._columns[position], categories)

    def holds_numbers(self, position: int) -> bool:
        """Tell whether a column is known to be stored as numbers."""
        return self._table.holds_numbers(self._columns[position])

    def storage(self, position: int) -> Storage:
        """Tell how a column is held."""
        return self._table.storage(self._columns[position])

    def place(self, row: int) -> str:
        """Name a row as the whole table does."""
        return self._table.place(row)


def pandas_frame(*data: Any, **options: Any) -> Any:
    """Return a pandas data frame, though treekit does not need pandas otherwise."""
    try:
        import pandas
    except ImportError as error:
        raise TreekitError("to_pandas needs pandas, which is not installed. Install it.") from error
    return pandas.DataFrame(*data, **options)


def as_array(values: Any) -> NDArray[Any]:
    """Return a column as an array, without turning one type of value into another."""
    if not hasattr(values, "__array__"):
        return np.fromiter(values, object)
    array = np.asarray(values)
    return array.astype(object) if array.dtype.kind in "UT" else array


def as_table(rows: Any) -> Table | list[Any]:
    """Return rows as a `Table`, or as a list of samples if that is what they are."""
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, np.ndarray):
        return _from_array(rows)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(rows):
        return Sparse(rows)
    if isinstance(rows, Mapping):
        return _from_columns(rows)
    if hasattr(rows, "columns"):
        return _from_frame(rows)
    if not isinstance(rows, Iterable) or isinstance(rows, bytes):
        raise TreekitError(
            f"{show(rows)} is not a table. Give an array, a data frame, a list of "
            "samples or a path."
        )
    return list(rows)


def _from_array(array: NDArray[Any]) -> Table | list[Any]:
    if names := array.dtype.names:
        return Table(names, [array[name] for name in names], len(array))
    if (masks := sys.modules.get("numpy.ma")) and isinstance(array, masks.MaskedArray):
        masked: Any = array
        array = np.where(masks.getmaskarray(masked), np.array(None), masked.data)
    if array.ndim == 1 and array.dtype == object:
        return list(array)
    if array.ndim != 2:
        raise TreekitError(
            f"the rows have shape {array.shape}, not (rows, columns). For one sample use classify; "
            "for one feature, reshape(-1, 1)."
        )
    return Matrix(np.asarray(array))


def _from_columns(columns: Mapping[Any, Any]) -> Table:
    lengths = {
        len(values) if isinstance(values, Collection) and not isinstance(values, str) else -1
        for values in columns.values()
    }
    if len(lengths) != 1 or -1 in lengths:
        raise TreekitError(
            "a mapping of rows needs a list of the same length under each name. "
            "For one sample, use classify."
        )
    return Keyed(list(columns), list(columns.values()), lengths.pop())


def _from_frame(native: Any) -> Table:
    import narwhals

    try:
        frame = narwhals.from_native(native, eager_only=True)
    except (TypeError, ValueError) as error:
        raise TreekitError(
            f"the data frame cannot be read ({error}). Give a pandas, Polars or Arrow table that "
            "is in memory and has distinct column names."
        ) from error
    return _Frame(frame)


class _Frame(Table):
    """A data frame. Only the columns that are asked for get converted."""

    def __init__(self, frame: Any) -> None:
        names = frame.columns
        super().__init__(names, names, len(frame))
        self._frame = frame
        self._series = cache(lambda position: frame.get_column(names[position]))

    def column(self, position: int, categories: Collection[Any] | None = None) -> NDArray[Any]:
        if self._frame.implementation.is_pandas():  # Its own arrays come several times sooner.
            native = self._frame.to_native()[self._columns[position]]
            if isinstance(kind := native.dtype, np.dtype) and kind.kind in "fiu":
                return native.values
        series = self._series(position)
        if series.dtype.is_numeric():
            return as_array(series.to_numpy())
        return as_array(series.to_list())

    def holds_numbers(self, position: int) -> bool:
        return self._series(position).dtype.is_numeric()

    @cached_property
    def _pandas_types(self) -> list[Any]:
        return (
            list(self._frame.to_native().dtypes) if self._frame.implementation.is_pandas() else []
        )

    def storage(self, position: int) -> Storage:
        if self._pandas_types and isinstance(kind := self._pandas_types[position], np.dtype):
            return Storage(kind, True)
        is_numeric = self.holds_numbers(position)
        return Storage(self.column(position).dtype if is_numeric else np.dtype(object), False)

    def is_nominal(self, position: int) -> bool:
        import narwhals

        series = self._series(position)
        # pandas' periods are of no known type, and their text may be a number: a year.
        if isinstance(kind := series.dtype, narwhals.Unknown):
            return str(getattr(series.to_native(), "dtype", "")).startswith("period")
        return isinstance(kind, narwhals.Categorical | narwhals.Enum)

    def ranking(self, position: int) -> Sequence[Any]:
        series = self._series(position)
        if self._frame.implementation.is_pandas():
            kind = series.to_native().dtype
            return kind.categories if getattr(kind, "ordered", False) else ()
        return getattr(series.dtype, "categories", ())

    def coded(self, position: int, categories: Collection[Any]) -> Coded | None:
        series = self._series(position)
        try:
            if not self._frame.implementation.is_pandas():
                return dictionary_coded(series.to_arrow())
            # pandas would merge None with NaN, which some trees tell apart.
            if None not in categories:
                codes, distinct = series.to_native().factorize()
                return Coded(codes, as_array([*distinct, np.nan]))
        except (TypeError, NotImplementedError):  # Cells that cannot be compared, such as lists.
            pass
        return None
