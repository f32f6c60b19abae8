"""What the rows given as `data` and `target` show about a tree."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, listing, located, show
from treekit.model.parts import Output
from treekit.model.totals import subtree_sums
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.tables.memory import Table, as_array, as_table
from treekit.tables.names import NameFinder
from treekit.walk.batch import Batch, as_numbers
from treekit.walk.inputs import samples_as_table
from treekit.walk.results import end_nodes
from treekit.walk.router import Matcher, as_number


class Evidence:
    """Rows, sorted by where they end, so that each node's rows lie side by side."""

    def __init__(
        self, tree: Tree, data: Any, target: Any, source_outputs: Sequence[Output]
    ) -> None:
        self._tree = tree
        with located("data"):
            rows = as_table(data)
            table = rows if isinstance(rows, Table) else samples_as_table(tree, rows)
            if not table.length:
                raise TreekitError("there are no rows. Give some, or leave data out.")
            self.target_names, columns = _target_columns(table, target, tree)
            ends = end_nodes(tree, table, may_stop=True)
            self._batch = Batch(tree, table)
        self._order = np.argsort(ends, kind="stable")
        self._ends = ends[self._order]
        self._numbers: dict[int, NDArray[Any]] = {}
        self._values: dict[int, NDArray[Any]] = {}
        #: (rows, outputs): each row's actual number, or the position of its class.
        self.actual: NDArray[np.float64] | None = None
        if columns:
            outputs = zip(columns, tree.outputs, source_outputs, strict=True)
            self.actual = np.column_stack([_encode_target(*parts) for parts in outputs])[
                self._order
            ]

    @cached_property
    def target_range(self) -> tuple[float, float]:
        """The lowest and the highest actual value of the first output."""
        assert self.actual is not None
        return self.actual[:, 0].min(), self.actual[:, 0].max()

    def rows_of(self, node: int) -> slice:
        """Return the place of a node's rows in this object's arrays."""
        return slice(*np.searchsorted(self._ends, [node, self._tree.shape.end[node]]).tolist())

    def values(self, feature: int) -> NDArray[Any]:
        """Return a feature's values."""
        if feature not in self._values:
            self._values[feature] = self._batch.column(feature)[self._order]
        return self._values[feature]

    def numbers(self, feature: int) -> NDArray[Any]:
        """Return a feature's values as numbers, with NaN for all that are not."""
        if feature not in self._numbers:
            values = self.values(feature)
            numbers = as_numbers(values)
            self._numbers[feature] = (
                np.array(list(map(as_number, values)), float) if numbers is None else numbers
            )
        return self._numbers[feature]

    def missing_count(self, feature: int) -> int:
        """Count the rows that have no value for a feature."""
        values = self.values(feature)
        return int(
            sum(map(is_missing, values)) if values.dtype == object else np.sum(values != values)
        )

    def counts(self) -> NDArray[np.float64]:
        """Return the number of rows at each node."""
        return subtree_sums(
            self._tree, np.bincount(self._ends, minlength=self._tree.node_count).astype(float)
        )

    def totals(self) -> NDArray[np.float64]:
        """Return the rows of each class at each node, or else the sum of each output."""
        tree, actual = self._tree, self.actual
        assert actual is not None
        most = max(len(output.classes or (0,)) for output in tree.outputs)
        own = np.zeros((tree.node_count, len(tree.outputs), most))
        for output, column in enumerate(actual.T):
            classes, amounts = (
                (column.astype(np.intp), 1) if tree.classes else (np.zeros_like(self._ends), column)
            )
            np.add.at(own[:, output], (self._ends, classes), amounts)
        return subtree_sums(tree, own)


def _target_columns(table: Table, target: Any, tree: Tree) -> tuple[list[str], list[NDArray[Any]]]:
    """Return the target's names, where it has them, and its values for each output."""
    if target is None:
        return [], []
    count = len(tree.outputs)
    classes = {label for output in tree.outputs for label in output.classes or ()} or None
    names = [target] if isinstance(target, str) else target
    if (
        isinstance(names, list | tuple)
        and len(names) == count != table.length
        and all(isinstance(n, str) for n in names)
    ):
        return list(names), [table.column(_position(table, name), classes) for name in names]
    if isinstance(target, str):
        if count == 1:
            return [target], [table.column(_position(table, target), classes)]
        raise TreekitError(
            f"the tree has {count} outputs, but target names one. Name one column for each."
        )
    values = as_array(target) if hasattr(target, "__array__") else np.array(target, object)
    if values.shape not in ((table.length, count), (table.length,) if count == 1 else None):
        raise TreekitError(
            f"target has shape {values.shape}, for {table.length} rows and {count} outputs. "
            "Give one value for each row and output, or a column's name."
        )
    own = getattr(target, "columns", [getattr(target, "name", None)])
    return [name for name in own if isinstance(name, str) and name], list(
        values.reshape(-1, count).T
    )


def _position(table: Table, name: str) -> int:
    position = NameFinder(table.names or (), [name]).find(name)
    if position is None:
        raise TreekitError(
            f"there is no column {show(name)} for target. The columns are "
            f"{listing(table.names or ()) or 'not named'}. Name one of them, or give the values."
        )
    return position


def _encode_target(
    values: NDArray[Any], output: Output, source_output: Output
) -> NDArray[np.float64]:
    listed = values.tolist()
    if output.classes is None:
        codes = [
            number
            if (number := as_number(value)) is not None and np.isfinite(float(number))
            else None
            for value in listed
        ]
        wanted = "finite numbers"
    else:
        # The rows may have the source's own labels, or those given as class_names.
        for classes in (output.classes, source_output.classes or ()):
            matcher = Matcher((label, at) for at, label in enumerate(classes))
            found = {value: matcher.find(value) for value in set(listed)}
            if None not in found.values():
                break
        codes, wanted = (
            [found[value] for value in listed],
            f"the tree's classes ({listing(output.classes)})",
        )
    if None in codes:
        unknown = dict.fromkeys(
            value for value, code in zip(listed, codes, strict=True) if code is None
        )
        raise TreekitError(
            f"target has {listing(unknown)}, first in row {codes.index(None)}, but takes only "
            f"{wanted}. Correct or drop those rows."
        )
    return np.array(codes, np.float64)
