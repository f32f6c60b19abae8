"""What the rows given as `data` and `target` show about a tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit.recount import Counts, count_rows
from treekit.edit.targets import Target
from treekit.errors import located
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.tables.memory import Table
from treekit.threads import cached_property
from treekit.walk.batch import Batch
from treekit.walk.columns import as_numbers
from treekit.walk.results import end_nodes
from treekit.walk.router import as_floats


class Evidence:
    """Rows, sorted by where they end, so that each node's rows lie side by side."""

    def __init__(self, tree: Tree, table: Table, read: Target | None) -> None:
        self._tree = tree
        with located("data"):
            ends = end_nodes(tree, table, may_stop=True)
            self._batch = Batch(tree, table)
        #: The node where each row ends, in the table's order.
        self.row_ends = ends
        self._order = np.argsort(ends, kind="stable")
        self._ends = ends[self._order]
        self._numbers: dict[int, NDArray[Any]] = {}
        self._compared: dict[int, NDArray[Any]] = {}
        self._values: dict[int, NDArray[Any]] = {}
        self.target_names = read.names if read else []
        #: (rows, outputs): each row's actual number, or the position of its class.
        self.actual = read.actual[self._order] if read else None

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
            self._values[feature] = self._batch.given_column(feature)[self._order]
        return self._values[feature]

    def numbers(self, feature: int) -> NDArray[Any]:
        """Return a feature's values as numbers, with NaN for all that are not."""
        if feature not in self._numbers:
            values = self.values(feature)
            numbers = as_numbers(values)
            self._numbers[feature] = as_floats(values) if numbers is None else numbers
        return self._numbers[feature]

    def compared(self, feature: int) -> NDArray[Any]:
        """Return a feature's numbers as the cuts meet them, so each is on the side that it took."""
        if not self._batch.has_stand_ins(feature):
            return self.numbers(feature)
        if feature not in self._compared:
            self._compared[feature] = self._batch.column(feature)[self._order]
        return self._compared[feature]

    def missing_count(self, feature: int) -> int:
        """Count the rows that have no value for a feature."""
        values = self.values(feature)
        return int(
            sum(map(is_missing, values)) if values.dtype == object else np.sum(values != values)
        )

    def counts(self) -> Counts:
        """Return the rows at each node, and their outcomes."""
        assert self.actual is not None
        return count_rows(self._tree, self._ends, self.actual)
