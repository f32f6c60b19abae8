"""A tree while it grows. Many nodes are handled at once, so that NumPy does the loops."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.edit.spans import spans
from treekit.learn.cells import grouped
from treekit.learn.dataset import Dataset
from treekit.model.parts import NONE

_FIELDS = ("parent", "branch", "column", "cut", "threshold", "first", "fan", "counts")
_SMALL_BATCH = 1 << 16


class Batch(NamedTuple):
    """Some nodes, and an entry for each row at each of them."""

    nodes: NDArray[np.intp]
    #: For each entry: its node's position in `nodes`, its row, and its weight unless all are 1.
    slots: NDArray[np.intp]
    rows: NDArray[np.intp]
    weights: NDArray[np.float64] | None

    def entries(self, chosen: Any) -> "Batch":
        """Keep all nodes, but only some entries."""
        weights = None if self.weights is None else self.weights[chosen]
        return Batch(self.nodes, self.slots[chosen], self.rows[chosen], weights)

    def only(self, chosen: NDArray[np.bool_]) -> "Batch":
        """Keep some nodes, with their entries."""
        if chosen.all():
            return self
        _, slots, rows, weights = self.entries(np.flatnonzero(chosen.take(self.slots)))
        return Batch(self.nodes[chosen], (np.cumsum(chosen) - 1).take(slots), rows, weights)

    def class_counts(self, labels: NDArray[np.intp], classes: int) -> NDArray[Any]:
        """Return (classes, nodes): the weight of each class at each node."""
        keys = labels.take(self.rows) * len(self.nodes) + self.slots
        return np.bincount(keys, self.weights, classes * len(self.nodes)).reshape(classes, -1)


class Draft:
    """Nodes in the order they were made, the root first. Only branches with rows have a node."""

    def __init__(self, data: Dataset, *, shares_missing: bool) -> None:
        self.data = data
        #: A row without a value goes down every branch in part, rather than down one of its own.
        self.shares_missing = shares_missing
        self.labels, self.classes = data.target.codes, len(data.target.values)
        #: The number of the branch for missing values, which is above all others.
        self.missing = max(2, *(len(each.values) * (not each.numeric) for each in data.columns))
        self._codes = np.concatenate([column.codes for column in data.columns], dtype=np.int32)
        self._gap_codes = np.array([len(column.values) for column in data.columns])
        self._any_gaps = any(column.gaps for column in data.columns)
        self.size = 0
        self.parent = np.empty(0, np.intp)
        #: The category's code, or 0 and 1 for the two sides of a cut.
        self.branch = np.empty(0, np.intp)
        #: The position in `data.columns` of what a split asks about; NONE for a leaf.
        self.column = np.empty(0, np.intp)
        #: In a numeric split: the highest code that goes left. Otherwise NONE.
        self.cut = np.empty(0, np.intp)
        #: A split's children are `fan` nodes in a row, from `first`.
        self.first, self.fan = np.empty((2, 0), np.intp)
        self.counts = np.empty((0, self.classes))
        #: The number at which each numeric split cuts.
        self.threshold = np.empty(0)
        self._add(np.array([NONE]), np.array([0]))
        self.counts[0] = np.bincount(self.labels, minlength=self.classes)

    def root(self) -> Batch:
        """Return all rows, at the root."""
        count = len(self.labels)
        return Batch(np.zeros(1, np.intp), np.zeros(count, np.intp), np.arange(count), None)

    def _add(self, parents: NDArray[np.intp], branches: NDArray[np.intp]) -> NDArray[np.intp]:
        new = slice(self.size, self.size + len(parents))
        if new.stop > len(self.parent):
            for name in _FIELDS:
                old = getattr(self, name)
                larger = np.empty((2 * new.stop, *old.shape[1:]), old.dtype)
                larger[: self.size] = old[: self.size]
                setattr(self, name, larger)
        self.parent[new], self.branch[new], self.size = parents, branches, new.stop
        self.column[new], self.cut[new], self.fan[new] = NONE, NONE, 0
        return np.arange(new.start, new.stop)

    def copy_splits(self, nodes: NDArray[np.intp], sources: NDArray[np.intp]) -> None:
        """Give nodes the questions and children of others."""
        for array in (self.column, self.cut, self.threshold, self.first, self.fan):
            array[nodes] = array[sources]

    def stand_ins(self, nodes: NDArray[np.intp], sources: NDArray[np.intp]) -> NDArray[np.intp]:
        """Make nodes that have the counts of some nodes, and the splits of others."""
        made = self._add(nodes, nodes)
        self.counts[made] = self.counts[nodes]
        self.copy_splits(made, sources)
        return made

    def children(self, nodes: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the children of some splits, and the position in `nodes` of each one's parent."""
        return spans(self.first[nodes], self.fan[nodes])

    def divide(self, batch: Batch) -> Batch:
        """Give splits new children, and send the rows there.

        A child takes over the subtree of the old child on its branch, if there was one.
        """
        width, branches = self.missing + 1, self._branches(batch)
        lacking = None
        if self.shares_missing and self._any_gaps and (gaps := branches == self.missing).any():
            lacking, batch, branches = batch.entries(gaps), batch.entries(~gaps), branches[~gaps]
        keys, slots = grouped(batch.slots * width + branches, len(batch.nodes) * width)
        owners, codes = np.divmod(keys, width)
        below = Batch(self._add(batch.nodes[owners], codes), slots, batch.rows, batch.weights)
        if self.fan[batch.nodes].any():
            old, old_owners = self.children(batch.nodes)
            heirs = np.searchsorted(keys, old_owners * width + self.branch[old])
            self.copy_splits(below.nodes[heirs], old)
        fan = np.bincount(owners, minlength=len(batch.nodes))
        starts = np.cumsum(fan) - fan
        self.first[batch.nodes], self.fan[batch.nodes] = below.nodes[starts], fan
        if lacking is not None:
            below = _shared_out(below, lacking, owners, starts, fan)
        self.counts[below.nodes] = below.class_counts(self.labels, self.classes).T
        return below

    def _branches(self, batch: Batch) -> NDArray[Any]:
        columns, cuts = self.column[batch.nodes], self.cut[batch.nodes]
        branches = codes = self._codes.take(
            (columns * len(self.labels)).take(batch.slots) + batch.rows
        )
        if cuts.max() != NONE:
            own = cuts.take(batch.slots)
            branches = np.where(own == NONE, codes, codes > own)
        if self._any_gaps:
            gaps = codes == self._gap_codes[columns].take(batch.slots)
            branches = np.where(gaps, self.missing, branches)
        return branches

    def parts(self, batch: Batch) -> Iterator[Batch]:
        """Cut up a batch that has grown large, as it does where many rows are shared out."""
        limit = max(2 * len(self.labels), _SMALL_BATCH)
        if len(batch.rows) > limit:
            numbers = np.cumsum(np.bincount(batch.slots)) // limit
            yield from (batch.only(numbers == number) for number in np.unique(numbers))
        elif len(batch.nodes):
            yield batch

    def levels(self) -> list[NDArray[np.intp]]:
        """Return the nodes that the root still leads to, depth by depth."""
        levels = [np.zeros(1, np.intp)]
        while len(splits := levels[-1][self.column[levels[-1]] != NONE]):
            levels.append(self.children(splits)[0])
        return levels


def _shared_out(below: Batch, lacking: Batch, owners: Any, starts: Any, fan: Any) -> Batch:
    """Add the rows that lack a value to every child, in proportion to the rows that have one."""
    weights = np.ones(len(below.rows)) if below.weights is None else below.weights
    sizes = np.bincount(below.slots, weights)
    shares = sizes / np.bincount(owners, sizes).take(owners)
    slots, entries = spans(starts.take(lacking.slots), fan.take(lacking.slots))
    parts = shares.take(slots) * (1 if lacking.weights is None else lacking.weights.take(entries))
    return Batch(
        below.nodes,
        np.append(below.slots, slots),
        np.append(below.rows, lacking.rows.take(entries)),
        np.append(weights, parts),
    )
