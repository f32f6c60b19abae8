"""Which nodes a figure shows and what hangs under what, once splits on one feature are joined."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.parts import NONE
from treekit.model.tree import Tree

#: The numbers above the first, up to and including the second.
Stretch = tuple[float, float]


class Links(NamedTuple):
    """The lists have an entry for each node of the tree."""

    #: The nodes that become items. The others are too deep, or part of the split above them.
    shown: NDArray[np.intp]
    parent: list[int]
    #: The highest stretch of numbers that a branch takes. It may be empty.
    low: list[float]
    high: list[float]
    missing: list[bool]
    #: The lower stretches of each branch that takes several.
    further: dict[int, list[Stretch]]

    def stretches(self, node: int) -> list[Stretch]:
        """Return each stretch of numbers that a branch takes."""
        return [*self.further.get(node, ()), (self.low[node], self.high[node])]


def linked(tree: Tree, *, join: bool, max_depth: int | None) -> Links:
    """Return the links, with each split joined to its parent if both ask the same, or without."""
    parents, missing = tree.parent.tolist(), tree.missing.tolist()
    low, high, further = _stretches(tree, parents)
    joined = _joined(tree, {parents[node] for node in further}, max_depth) if join else []
    shown = np.full(len(parents), True) if max_depth is None else tree.shape.level <= max_depth
    if joined:
        shown[joined] = False
        for node in np.isin(tree.parent, joined, kind="table").nonzero()[0].tolist():
            through = parents[node]
            parents[node] = parents[through]
            low[node], high[node] = max(low[node], low[through]), min(high[node], high[through])
            missing[node] &= missing[through]
    return Links(shown.nonzero()[0], parents, low, high, missing, further)


def _stretches(
    tree: Tree, parents: list[int]
) -> tuple[list[float], list[float], dict[int, list[Stretch]]]:
    low, high = [-math.inf] * len(parents), [-math.inf] * len(parents)
    further: dict[int, list[Stretch]] = {}
    split, start = NONE, -math.inf
    for node, bound in zip(tree.cuts.node.tolist(), tree.cuts.bound.tolist(), strict=True):
        if parents[node] != split:
            split, start = parents[node], -math.inf
        if start < bound:  # Two cuts that float32 cannot tell apart have nothing between them.
            if low[node] < high[node]:
                further.setdefault(node, []).append((low[node], high[node]))
            low[node], high[node], start = start, bound, bound
    return low, high, further


def _joined(tree: Tree, scattered: set[int], max_depth: int | None) -> list[int]:
    """Return the splits that ask what their parent asks, unless a branch has several stretches."""
    above, feature, kind = tree.parent, tree.feature, tree.kind
    return [
        node
        for node in (feature == feature[above]).nonzero()[0].tolist()
        if node
        and feature.item(node) != NONE
        and kind.item(node) == kind.item(parent := above.item(node))
        and scattered.isdisjoint((node, parent))
        and (max_depth is None or tree.shape.level.item(node) < max_depth)
    ]
