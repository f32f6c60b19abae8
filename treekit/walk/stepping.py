"""Run packed slots over a block of numbers, compiled once enough rows have come to repay it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.threads import cached_property, no_fork
from treekit.walk.kernel.layout import STOPPED
from treekit.walk.packed import Packed

#: Compiling takes about as long as NumPy needs to take a million rows through a tree; a process
#: that has had this many is taken to have more to come.
ROWS_BEFORE_COMPILING = 250_000
#: What a call, and each level of a tree, costs NumPy however few the rows are.
_ROWS_A_CALL, _ROWS_A_LEVEL = 10_000, 100
_rows_seen = 0


def compiles(rows: int) -> bool:
    """Count rows that are about to go through a tree, and tell whether to compile for them."""
    global _rows_seen
    _rows_seen += rows
    return _rows_seen >= ROWS_BEFORE_COMPILING


class Walk:
    """Gives each row something of the node where it ends in each tree.

    `by_node` has an 8-byte entry for each node, and a row's result has one for each tree. With
    `groups`, it has a row of floats for each node instead, and each tree's is added to the row's
    result, from the position of its group on. Without `by_node`, the entries are `Slots.end`.
    """

    def __init__(
        self,
        packed: Packed,
        by_node: Any,
        refused: NDArray[np.bool_] | None = None,
        groups: Any = None,
    ) -> None:
        self.packed, self.by_node, self.sums = packed, by_node, groups is not None
        self.tree_count = len(packed.busy)
        self.groups = np.array(range(self.tree_count) if groups is None else groups, np.int64)
        self._refused = refused

    @cached_property
    def _entries(self) -> NDArray[Any]:
        ends = self.packed.slots.end
        if self.by_node is None:
            return ends
        entries = self.by_node.take(ends, axis=0, mode="clip")
        entries = entries if self.sums else entries.view(np.int64)
        stopped = ends < 0 if self._refused is None else (ends < 0) | self._refused[ends.clip(0)]
        entries[stopped] = np.nan if self.sums else STOPPED
        return entries

    @cached_property
    def runner(self) -> Any:
        """The compiled walker."""
        with no_fork:
            from treekit.walk.kernel.running import Runner

        return Runner(self.packed, self._entries, self.groups)

    def fill(self, rows: NDArray[Any], result: NDArray[Any], *, by_feature: bool) -> bool:
        """Fill or add to a result. False, or NaN in a sum, says that some row has no answer.

        The rows have a column for each feature, or else for each of `Packed.inputs`.
        """
        slots = None
        if not compiles(max(len(rows) * self.tree_count, _ROWS_A_CALL)):
            slots = _final_slots(self.packed, rows, by_feature)
        if slots is None:
            return self.runner.run(rows, result, by_feature)
        if self.sums:
            self.add(self._entries[slots], result)
            return True
        entries = self._entries[slots]
        result[:] = entries.view(result.dtype).reshape(result.shape)
        return not np.any(entries == STOPPED)

    def add(self, entries: NDArray[Any], result: NDArray[Any]) -> None:
        """Add entries of the shape (rows, trees, width) to a result, one tree after another."""
        with np.errstate(over="ignore"):
            for tree, group in enumerate(self.groups.tolist()):
                result[:, group : group + entries.shape[2]] += entries[:, tree]


def _final_slots(packed: Packed, rows: NDArray[Any], by_feature: bool) -> NDArray[Any] | None:
    """Take all rows down all trees a level at a time, unless so many levels repay compiling."""
    slots, trees = packed.slots, len(packed.busy)
    columns = np.array(packed.features if by_feature else range(len(packed.inputs)))
    slot = np.tile(packed.roots[:-1], len(rows))
    final, active = slot.copy(), np.arange(len(slot))
    while len(active):
        if compiles(_ROWS_A_LEVEL):
            return None
        row = active // trees if trees > 1 else active
        values = rows[row, columns.take(slots.input.take(slot))]
        above = values > slots.bound.take(slot)
        if (gaps := values != values).any():
            above[gaps] = slots.missing_high[slot[gaps]]
        final[active] = slot = np.add(slots.low.take(slot), above, dtype=np.intp)
        going = (slots.low.take(slot) != slot).nonzero()[0]
        active, slot = active.take(going), slot.take(going)
    return final.reshape(-1, trees)
