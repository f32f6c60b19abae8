"""Take many rows through a tree, a block at a time."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.parts import Kind
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.tables.memory import Coded, Matrix, Sparse, Table, as_table
from treekit.walk.inputs import find_columns
from treekit.walk.packed import Packed
from treekit.walk.plain import PlainWalker, check_walkable
from treekit.walk.router import Matcher, as_number
from treekit.walk.stepping import choose_stepper

_BLOCK_ROWS = 1 << 16
_BLOCK_CELLS = 1 << 18
_MAX_THREADS = 8
_LARGEST_EXACT_INTEGER = 2**53


class Batch:
    """Rows, bound to the features of one tree."""

    def __init__(self, tree: Tree, rows: Any) -> None:
        check_walkable(tree)
        self._tree = tree
        self._rows = rows = as_table(rows)
        self._columns: dict[int, NDArray[Any] | Coded] = {}
        #: For each coded column: the walker's code for each of its distinct values.
        self._codes: dict[int, NDArray[np.float64]] = {}
        self.length = rows.length if isinstance(rows, Table) else len(rows)
        self._block_rows = _BLOCK_ROWS
        self._direct: NDArray[Any] | None = None
        if isinstance(rows, Table):
            self._packed = tree.derived(Packed)
            self._positions = find_columns(tree, rows, tree.used_features)
            self._step = choose_stepper(self.length)
            if (
                isinstance(rows, Matrix)
                and rows.array.dtype in (np.float32, np.float64)
                and not self._packed.categories
            ):
                self._direct = rows.array
                return
            self._block_rows = max(
                16, min(_BLOCK_ROWS, _BLOCK_CELLS // max(len(self._positions), 1))
            )
            if not isinstance(rows, Sparse):
                self._columns = {
                    feature: self._prepared(rows, feature) for feature in self._positions
                }

    def _prepared(self, table: Table, feature: int) -> NDArray[Any] | Coded:
        """Return a feature's column, coded if that spares looking at each of its categories."""
        matcher = self._packed.categories.get(feature)
        coded = matcher and table.coded(self._positions[feature], matcher.exact)
        if (
            matcher
            and coded
            and (codes := _codes(coded.distinct, matcher, self._packed.keys)) is not None
        ):
            self._codes[feature] = codes
            return coded
        return table.column(self._positions[feature], matcher.exact if matcher else None)

    def column(self, feature: int) -> NDArray[Any]:
        """Return the values of a used feature, from a table."""
        return self._values(slice(None), [feature])[feature]

    def run(self, take: Callable[[slice, NDArray[np.intp]], None]) -> None:
        """Pass each block of rows and their ends to `take`. An end is a leaf, or `~node`."""
        # An even number of equal blocks, so that the threads finish together.
        blocks = -(-self.length // self._block_rows)
        size = -(-self.length // (blocks + blocks % 2)) if blocks > 1 else self._block_rows
        starts = range(0, self.length, size)

        def work(share: range) -> None:
            for start in share:
                block = slice(start, min(start + size, self.length))
                take(block, self._ends(block))

        if len(starts) < 2 or not isinstance(self._rows, Table) or (threads := _thread_count()) < 2:
            work(starts)
            return
        each = -(-len(starts) // threads)
        shares = [starts[first : first + each] for first in range(0, len(starts), each)]
        with ThreadPoolExecutor(threads - 1) as pool:
            others = [pool.submit(work, share) for share in shares[1:]]
            work(shares[0])
            for other in others:
                other.result()

    def no_answer(self, row: int, node: int) -> TreekitError:
        """Return the error for a row that ended at this node without an answer."""
        sample = self._samples(slice(row, row + 1))[0]
        error = self._tree.derived(PlainWalker).no_answer(node, sample)
        return TreekitError(f"{self._place(row)}: {error}")

    def _place(self, row: int) -> str:
        return self._rows.place(row) if isinstance(self._rows, Table) else f"row {row}"

    def _ends(self, block: slice) -> NDArray[np.intp]:
        if isinstance(self._rows, Table):
            if not self._positions:
                return np.zeros(block.stop - block.start, np.intp)
            direct = self._direct is not None
            numbers = self._encoded(block) if self._direct is None else self._direct[block]
            if numbers is not None:
                return self._step(numbers, self._packed.slots(numbers.dtype, by_feature=direct))
        end, nodes = self._tree.derived(PlainWalker).end, []
        try:
            for sample in self._samples(block):
                nodes.append(end(sample))
        except TreekitError as error:
            raise TreekitError(f"{self._place(block.start + len(nodes))}: {error}") from None
        ends = np.array(nodes, np.intp)
        return np.where(self._tree.kind[ends] == Kind.LEAF, ends, ~ends)

    def _values(self, block: slice, features: list[int]) -> dict[int, NDArray[Any]]:
        positions = [self._positions[feature] for feature in features]
        if isinstance(self._rows, Sparse):
            return dict(
                zip(features, self._rows.matrix[block][:, positions].toarray().T, strict=True)
            )
        if self._direct is not None:
            return dict(zip(features, self._direct[block, positions].T, strict=True))
        columns = {feature: self._columns[feature] for feature in features}
        return {
            feature: own.distinct[own.codes[block]] if isinstance(own, Coded) else own[block]
            for feature, own in columns.items()
        }

    def _samples(self, block: slice) -> list[Any]:
        if not isinstance(self._rows, Table):
            return self._rows[block]
        columns = self._values(block, list(self._positions))
        keys = [self._tree.feature_keys[feature] for feature in columns]
        rows = zip(range(block.start, block.stop), *columns.values(), strict=True)
        return [dict(zip(keys, values, strict=True)) for _, *values in rows]

    def _encoded(self, block: slice) -> NDArray[np.float64] | None:
        """Return a block as numbers and category codes, or None if they cannot stand for it."""
        if not self._packed.is_exact:
            return None
        inputs = self._packed.inputs
        columns = self._values(
            block, [at for at, coded in inputs if not (coded and at in self._codes)]
        )
        numbers = np.empty((len(inputs), block.stop - block.start))
        for target, (feature, coded) in zip(numbers, inputs, strict=True):
            encoded: Any
            if not coded:
                encoded = as_numbers(columns[feature])
            elif isinstance(own := self._columns.get(feature), Coded):
                encoded = self._codes[feature][own.codes[block]]
            else:
                encoded = _codes(
                    columns[feature], self._packed.categories[feature], self._packed.keys
                )
            if encoded is None:
                return None
            target[:] = encoded
        return numbers.T


def as_numbers(values: NDArray[Any]) -> NDArray[Any] | None:
    """Return a column as numbers that float64 holds exactly, or None if it has anything else."""
    if values.dtype.kind in "fb":
        return values
    if values.dtype.kind in "iu":
        exact = (
            not len(values) or max(int(values.max()), -int(values.min())) <= _LARGEST_EXACT_INTEGER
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


def _thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)
