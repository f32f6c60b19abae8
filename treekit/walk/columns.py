"""Turn the columns of a table into the numbers and category codes that packed trees compare."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, listing, show
from treekit.model.forest import Model
from treekit.model.header import Header
from treekit.model.values import is_missing, spelled_number
from treekit.tables.memory import Coded, Matrix, Sparse, Table
from treekit.walk.casting import Casting
from treekit.walk.inputs import Listed, find_columns, how_given
from treekit.walk.kernel.layout import Stored
from treekit.walk.packed import FLOATS, Packed
from treekit.walk.router import Matcher, as_number

_LARGEST_EXACT_INTEGER = 2**53
_ALL_ALIKE = [{kind} for kind in FLOATS]
_FEW_CELLS = 1 << 18


class Columns:
    """A table's columns, found for the features that a model asks about."""

    def __init__(self, model: Model, packed: Packed, table: Table, used: Sequence[int]) -> None:
        self._model, self._packed, self._table = model, packed, table
        self.positions = find_columns(model, table, used)
        self._columns: dict[int, NDArray[Any] | Coded] = {}
        #: For each coded column: the walker's code for each of its distinct values.
        self._codes: dict[int, NDArray[np.float64]] = {}
        casting = model.derived(Casting)
        #: For the features whose values need stand-ins in these rows.
        self.casts = casting.casts(how_given(model, table)) if casting.features else {}
        #: The rows as they lie, if they are numbers with a column for each feature.
        self.array: NDArray[Any] | None = None
        is_plain = not (packed.categories or self.casts)
        if isinstance(table, Matrix) and table.array.dtype.kind in "fiub" and is_plain:
            self.array = table.array
        for feature in packed.categories.keys() & self.positions.keys():
            if model.features[feature].exhaustive and (
                isinstance(table, Matrix) or table.holds_numbers(self.positions[feature])
            ):
                self._refuse_codes(feature)
        if isinstance(table, Sparse):
            if not table.matrix.has_canonical_format:
                self._table = Sparse(table.matrix.copy())
                self._table.matrix.sum_duplicates()
        elif self.array is None:
            self._columns = {feature: self._prepared(feature) for feature in self.positions}

    def _refuse_codes(self, feature: int) -> None:
        """Numbers in place of names would all be taken for unknown categories."""
        names = [name for name in self._packed.categories[feature].exact if name is not None]
        if names and all(isinstance(name, str) and spelled_number(name) is None for name in names):
            values = self._table.column(self.positions[feature])
            if values.dtype.kind in "fiu" and not np.isnan(values).all():
                raise TreekitError(
                    f"the rows have numbers for {show(self._model.feature_names[feature])}, whose "
                    f"categories are {listing(names)}. Give those, not their codes."
                )

    def _prepared(self, feature: int) -> NDArray[Any] | Coded:
        """Return a feature's column, coded if that spares looking at each of its categories."""
        matcher, position = self._packed.categories.get(feature), self.positions[feature]
        if (
            matcher
            and feature not in self.casts
            and (coded := self._table.coded(position, matcher.exact))
            and (codes := _codes(coded.distinct, matcher, self._packed.keys)) is not None
        ):
            self._codes[feature] = codes
            return coded
        return self._table.column(position, matcher.exact if matcher else None)

    def values(self, block: slice, features: Sequence[int]) -> dict[int, NDArray[Any]]:
        """Return some features' values in a block of rows, or their stand-ins."""
        columns = self.as_given(block, features)
        for feature in sorted(self.casts.keys() & columns.keys()):
            columns[feature], refused = self.casts[feature](given := columns[feature])
            if refused.any():
                error = self._model.derived(Casting).refusal(
                    feature, given[row := refused.argmax()]
                )
                raise TreekitError(f"{self._table.place((block.start or 0) + int(row))}: {error}")
        return columns

    def as_given(self, block: slice, features: Sequence[int]) -> dict[int, NDArray[Any]]:
        """Return some features' values in a block of rows, without stand-ins."""
        positions = [self.positions[feature] for feature in features]
        if isinstance(self._table, Sparse):
            return dict(zip(features, self._dense(block, features).T, strict=True))
        if self.array is not None:
            return dict(zip(features, self.array[block, positions].T, strict=True))
        columns = {feature: self._columns[feature] for feature in features}
        return {
            feature: own.distinct[own.codes[block]] if isinstance(own, Coded) else own[block]
            for feature, own in columns.items()
        }

    def _dense(self, block: slice, features: Sequence[int]) -> NDArray[Any]:
        assert isinstance(self._table, Sparse)
        part = self._table.matrix[block][:, [self.positions[feature] for feature in features]]
        absent = np.array([self._model.features[at].sparse_missing for at in features], bool)
        if not absent.any():
            return part.toarray()
        gaps = np.tile(absent, (part.shape[0], 1))
        gaps[part.tocoo().coords] = False
        return np.where(gaps, np.nan, part.toarray())

    def stored(self, block: slice) -> Stored | None:
        """Return what a sparse matrix stores for a block, or None if floats cannot stand for it."""
        assert isinstance(self._table, Sparse)
        matrix = self._table.matrix
        starts = matrix.indptr[block.start : block.stop + 1]
        span = slice(starts[0], starts[-1])
        values, columns = as_floats(matrix.data[span]), matrix.indices[span]
        if values is None or len(values) != len(columns):
            return None
        return Stored(
            np.ascontiguousarray(values),
            (starts - starts[0]).clip(0, len(values)).astype(np.int32),
            np.ascontiguousarray(columns, np.int32),
            matrix.shape[1],
            tuple(self._model.features[at].sparse_missing for at in self._packed.features),
        )

    def numbers(self, block: slice) -> tuple[NDArray[Any], bool] | None:
        """Return a block as floats, and whether its columns are the features or the inputs.

        Returns None if floats cannot stand for it.
        """
        packed = self._packed
        if self.array is not None:
            whole = as_floats(self.array[block])
            return None if whole is None else (whole, True)
        if isinstance(self._table, Sparse) and not (packed.categories or self.casts):
            whole = as_floats(self._dense(block, packed.features))
            return None if whole is None else (whole, False)
        if not packed.is_exact:
            return None
        inputs = packed.inputs
        columns = self.values(
            block, [at for at, coded in inputs if not (coded and at in self._codes)]
        )
        kind = np.float32 if packed.float32 else np.float64
        numbers = np.empty((len(inputs), block.stop - block.start), kind)
        for target, (feature, coded) in zip(numbers, inputs, strict=True):
            encoded: Any
            if not coded:
                encoded = as_numbers(columns[feature])
            elif isinstance(own := self._columns.get(feature), Coded):
                encoded = self._codes[feature][own.codes[block]]
            else:
                encoded = _codes(columns[feature], packed.categories[feature], packed.keys)
            if encoded is None:
                return None
            with np.errstate(over="ignore", under="ignore"):
                target[:] = encoded if encoded.dtype.kind == "f" else encoded.astype(np.float64)
        return numbers.T, False


def without_frame(model: Header, rows: Any) -> Any:
    """Return the array that a pandas frame of just the features' floats is, or else the rows."""
    if not hasattr(rows, "iloc") or rows.ndim != 2 or rows.shape[1] != len(model.features):
        return rows
    if tuple(rows.columns.tolist()) != model.feature_keys or set(rows.dtypes) not in _ALL_ALIKE:
        return rows
    if rows.size > _FEW_CELLS:  # Its columns may lie apart, and a copy of all is not worth it.
        head = rows.iloc[:1]
        if not np.may_share_memory(head.to_numpy(), head.to_numpy()):
            return rows
    return rows.to_numpy()


def without_lists(model: Model, samples: list[Any]) -> Table | list[Any]:
    """Return lists of numbers as one array, if the type that they have together matters."""
    if model.derived(Casting).features and set(map(type, samples)) <= {list, tuple, np.ndarray}:
        with suppress(ValueError):  # They differ in length.
            if samples and np.array(samples[0]).dtype.kind in "fiub":
                array = np.array(samples)
                return Listed(array) if array.ndim == 2 and array.dtype.kind in "fiub" else samples
    return samples


def refuse_recoded(model: Header, rows: Any, positions: Mapping[int, int]) -> None:
    """Refuse a pandas column of categories for codes: it may be their positions that are meant."""
    for at in positions if hasattr(rows, "iloc") else ():
        if model.features[at].codes:
            listed = list(getattr(rows.iloc[:, positions[at]].dtype, "categories", ()))
            if listed != list(range(len(listed))):
                name = show(model.feature_names[at])
                raise TreekitError(
                    f"{name} has the categories {listing(listed)}, but the model knows only their "
                    f"codes. Give the codes, or load it with categories={{{name}: [...]}}."
                )


def as_floats(array: NDArray[Any]) -> NDArray[Any] | None:
    """Return an array of numbers as float32 or float64, or None if that would change one."""
    if array.dtype in FLOATS:
        return array
    return None if as_numbers(array) is None else array.astype(np.float64)


def as_numbers(values: NDArray[Any]) -> NDArray[Any] | None:
    """Return a column as numbers that float64 holds exactly, or None if it has anything else."""
    if values.dtype.kind in "fb":
        return values
    if values.dtype.kind in "iu":
        exact = (
            values.itemsize < 8
            or not values.size
            or max(int(values.max()), -int(values.min())) <= _LARGEST_EXACT_INTEGER
        )
        return values if exact else None
    numbers = [value if type(value) is float else as_number(value) for value in values]
    if any(n is None or (type(n) is int and abs(n) > _LARGEST_EXACT_INTEGER) for n in numbers):
        return None
    return np.array(numbers, np.float64)


def _codes(values: NDArray[Any], matcher: Matcher, keys: set[str]) -> NDArray[np.float64] | None:
    @cache
    def code(value: Any) -> float:
        found = matcher.find(value)
        if found is None and (isinstance(value, tuple | frozenset | bytes) or value in keys):
            raise TypeError
        return found if found is not None else np.nan if is_missing(value) else -1

    try:
        if values.dtype != object:
            distinct, where = np.unique(values, return_inverse=True)
            return np.array([code(value) for value in distinct], np.float64)[where]
        return np.fromiter(map(code, values), np.float64, len(values))
    except TypeError:  # Several values in one cell, or a branch's key: the plain walker decides.
        return None
