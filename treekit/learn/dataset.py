"""A table as the learners see it: coded features, and a target."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.edit.headings import Headings
from treekit.errors import TreekitError, listing, located, show
from treekit.learn.cells import Cells, array_cells, as_spelled, read_cells
from treekit.learn.roles import (
    are_codes,
    as_measurements,
    check_padding,
    check_spellings,
    check_trailing_zeros,
    check_units,
    is_id_name,
    is_row_id,
)
from treekit.model.parts import ColumnOrder, Feature
from treekit.tables.memory import Coded, Table, as_array, as_table


class Column(NamedTuple):
    """A feature that may be split on."""

    name: str
    #: Its position among the tree's features.
    feature: int
    #: As in `Cells`. A numeric column's values are floats, which for CART need not be sorted.
    codes: NDArray[np.intp]
    values: NDArray[Any]
    numeric: bool
    gaps: bool


class Dataset(NamedTuple):
    """The rows that have a target."""

    columns: list[Column]
    target: Cells
    features: tuple[Feature, ...]
    order: ColumnOrder
    #: The measurements came as float32, so a value that is typed later must be rounded likewise.
    float32: bool
    #: The target is declared to hold categories.
    nominal_target: bool
    #: "classification" or "regression", if the user has said which.
    task: str | None
    #: What was left out, and what does not suit the algorithm.
    notes: list[str]
    warnings: list[str]


class Roles(NamedTuple):
    """What the user says of some columns, each given by name or position."""

    ignore: Any = ()
    categorical: Any = ()
    numeric: Any = ()


def prepare(
    table: Table,
    target: Any,
    roles: Roles,
    names: list[str] | None,
    algorithm: str,
    task: str | None,
) -> Dataset:
    """Code a table. `target` is a column's name or position, or the values."""
    if not table.length or not (headings := Headings(table)).names:
        raise TreekitError("the table has no rows. Give one for each example.")
    if names and isinstance(target, str) and len(names) == len(headings.names):
        headings.rename(names, None)
    at = headings.find(target, "target") if np.isscalar(target) else _own_column(target, table)
    if names is not None:
        headings.rename(names, at)
    ignored, categorical, numeric = map(headings.find_all, roles, roles._fields)
    if both := categorical & numeric:
        name = show(headings.names[min(both)])
        raise TreekitError(f"{name} is named as categorical and as numeric. Choose one.")
    if at in numeric and algorithm == "cart":
        task = task or "regression"
    with located("target" if at is None else f"column {show(headings.names[at])}"):
        outcomes = _given(target, table) if at is None else _read(table, at, at in categorical)
        if not len(outcomes.values):
            raise TreekitError("every value is missing. Name the column to be predicted as target.")
        if at is not None and at not in categorical | numeric and _may_merge(table, outcomes, task):
            check_trailing_zeros(read_cells(table, at, as_written=True))
    told = dict.fromkeys(numeric, True) | dict.fromkeys(categorical, False)
    read = {}
    for position in sorted(set(range(len(headings.names))) - ignored - {at}):
        # scikit-learn sorts CART's numbers itself.
        sort = algorithm != "cart" or position in categorical or table.is_nominal(position)
        with located(f"column {show(headings.names[position])}"):
            read[position] = _read(table, position, position in categorical, sort=sort)
    reader = _ColumnReader(table, headings, outcomes, _cases(outcomes, [*read.values()]), algorithm)
    for position, cells in read.items():
        with located(f"column {show(headings.names[position])}"):
            reader.add(position, cells, told.get(position), may_drop=len(read) > 1)
    return reader.dataset(
        at, task, nominal=at is not None and (at in categorical or table.is_nominal(at))
    )


def _own_column(target: Any, table: Table) -> int | None:
    """Return the position of the column that a Series is, by its name and its values."""
    own = list(getattr(target, "columns", [getattr(target, "name", None)]))
    names = list(table.names or ())[: table.width]
    if len(own) != 1 or not np.isscalar(own[0]) or own[0] not in names:
        return None
    given = as_table(target.to_frame() if hasattr(target, "to_frame") else target)
    if not isinstance(given, Table):
        return None
    at = names.index(own[0])
    with located("target"):
        return at if all(map(np.array_equal, read_cells(given, 0), read_cells(table, at))) else None


def _may_merge(table: Table, target: Cells, task: str | None) -> bool:
    """Tell whether a file's fractions are to be classes."""
    are_classes = task == "classification" if task else are_codes(target)
    return table.is_text and are_classes and target.have_fractions


def _read(table: Table, position: int, as_written: bool, *, sort: bool = True) -> Cells:
    cells = read_cells(table, position, as_written=as_written, sort=sort)
    if table.is_text and not (as_written or table.is_nominal(position)):
        check_spellings(cells)
    return cells


def _given(target: Any, table: Table) -> Cells:
    values = as_array(target) if isinstance(target, Iterable) else np.array(target)
    if values.shape not in ((table.length,), (table.length, 1)):
        raise TreekitError(
            f"its shape is {values.shape}, for {table.length} rows. Give one value for each row, "
            "or a column's name."
        )
    return array_cells(values.ravel())


def _cases(target: Cells, columns: list[Cells]) -> NDArray[np.bool_]:
    """Tell which rows are cases. One that lacks its target and half of its values is a note."""
    has_target = target.codes < len(target.values)
    if not target.gaps:
        return has_target
    filled = [cells for cells in columns if len(cells.values)]
    gaps = sum(cells.codes == len(cells.values) for cells in filled)
    return has_target | (gaps < max(2, len(filled) / 2))


def _fit_float32(numbers: NDArray[np.float64]) -> bool:
    with np.errstate(over="ignore", under="ignore"):
        return bool((numbers.astype(np.float32) == numbers).all())


class _ColumnReader:
    """Collects the features, and notes on how they were read."""

    def __init__(
        self, table: Table, headings: Headings, target: Cells, cases: Any, algorithm: str
    ) -> None:
        self._table, self._headings, self._cases = table, headings, cases
        self._may_be_codes, self._has_float32 = algorithm == "id3", False
        self._columns: list[Column] = []
        self._continuous: list[str] = []
        self._notes: list[str] = []
        known = target.codes < len(target.values)
        self._kept = known[cases] if target.gaps else None
        self._target = target.only(known) if target.gaps else target
        if lost := len(target.codes) - len(self._target.codes):
            self._notes.append(f"Left out {lost:,} row{'s' * (lost > 1)} with no target.")

    def add(self, position: int, cells: Cells, numeric: bool | None, *, may_drop: bool) -> None:
        name, told = self._headings.names[position], numeric is not None
        cells = cells if self._cases.all() else self._without_notes(position, cells, numeric)
        if not len(cells.values) and not name:
            return
        if not told and (self._table.is_nominal(position) or self._are_padded_codes(cells, name)):
            numeric = False
        if numeric is not False:
            if not is_id_name(name):
                check_units(cells)
            cells = as_measurements(cells, self._place, insist=told)
        whole, cells = cells, cells if self._kept is None else cells.only(self._kept)
        if not told and self._is_id(cells, position):
            left_out = ", and was left out. To use it, name it as categorical or numeric"
            what = show(name) if name else "The column without a name"
            self._notes.append(f"{what} looks like a row id{left_out * may_drop}.")
            if may_drop:
                return
        if numeric is None:
            numeric = cells.are_numbers and not (self._may_be_codes and are_codes(cells))
            self._continuous += [name] * (numeric and self._may_be_codes)
        if numeric:
            self._has_float32 |= cells.values.dtype == np.float32
            cells = cells.as_floats()
        elif self._kept is not None:
            # Rows without a target are there to be classified, so their values need branches.
            cells = whole._replace(codes=whole.codes[self._kept])
        if not numeric:
            cells = cells.ranked(self._table.ranking(position))
        self._columns.append(Column(name, position, *cells, numeric, whole.gaps))

    def _without_notes(self, position: int, cells: Cells, numeric: bool | None) -> Cells:
        """Keep the cases. In a file, a word in a row of units or totals has made numbers text."""
        table: Any = self._table
        cells = cells.only(self._cases)
        if not table.is_text or numeric is False or table.is_nominal(position):
            return cells
        if table.has_padded_numbers(position) or not all(type(v) is str for v in cells.values):
            return cells
        return as_spelled(Coded(cells.codes, as_array([*cells.values, np.nan]))) or cells

    def _place(self, case: int) -> str:
        return self._table.place(np.flatnonzero(self._cases).item(case))

    def _are_padded_codes(self, cells: Cells, name: str) -> bool:
        """Tell whether a file's column was kept as text though it spells numbers, as 007 does."""
        is_text = self._table.is_text and not cells.are_numbers
        padded = is_text and all(str(value).isdecimal() for value in cells.values)
        if padded and not is_id_name(name):
            check_padding(cells, self._place)
        return padded

    def _is_id(self, cells: Cells, position: int) -> bool:
        name = self._headings.names[position] if self._headings.known else None
        # In memory, a first column that counts is as likely to be the x of a curve.
        counter_is_id = position == 0 and (self._may_be_codes or self._table.is_text)
        return is_row_id(cells, name, counter_is_id=counter_is_id)

    def dataset(self, target: int | None, task: str | None, *, nominal: bool) -> Dataset:
        columns, width = self._columns, len(self._headings.names)
        if not columns:
            raise TreekitError(
                f"no column is left to split on, of {listing(self._headings.names)}. "
                + (" ".join(self._notes) or "Check the separator, and give a feature.")
            )
        # Rows without names are read by position, and may still end in their target.
        open_ended = target == width - 1
        if self._headings.known:
            open_ended &= self._table.lacks_header and columns[-1].feature == len(columns) - 1
            features = tuple(Feature(column.name, column.gaps) for column in columns)
            columns = [column._replace(feature=at) for at, column in enumerate(columns)]
        else:
            gaps = {each.feature for each in columns if each.gaps}
            features = tuple(Feature(None, at in gaps) for at in range(width - open_ended))
        order: ColumnOrder = "partial" if open_ended else "complete"
        float32 = self._has_float32 and all(_fit_float32(c.values) for c in columns if c.numeric)
        return Dataset(
            columns,
            self._target,
            features,
            order,
            float32,
            nominal,
            task,
            self._notes,
            self._warnings(),
        )

    def _warnings(self) -> list[str]:
        names = self._continuous
        return [
            f"{listing(names)} {'are' if names[1:] else 'is'} continuous. ID3 is meant for "
            "categories, so it cuts such a column in two at the best midpoint. Name it as "
            "numeric or categorical, or use C4.5."
        ] * bool(names)
