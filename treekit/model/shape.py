"""Who is whose child: everything that follows from an array of parents."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.parts import NONE

Nodes = NDArray[np.intp]


class Shape:
    """The links of a tree. Siblings are in the order of their numbers."""

    def __init__(self, parent: Nodes) -> None:
        self.parent = parent
        self.size = len(parent)
        self.child_count = np.bincount(parent[parent != NONE], minlength=self.size)
        #: The root, then every node's children, side by side.
        self.by_parent = np.argsort(parent, kind="stable")
        #: Where each node's children start in `by_parent`.
        self.child_start = np.cumsum(self.child_count) - self.child_count + 1

    def children(self, node: int) -> list[int]:
        """Return one node's children."""
        start = self.child_start[node]
        return self.by_parent[start : start + self.child_count[node]].tolist()

    def nth_child(self, position: int) -> Nodes:
        """Return every node's child at one position; -1 is the last. NONE where there is none."""
        offset = position if position >= 0 else self.child_count + position
        slots = (self.child_start + offset).clip(0, self.size - 1)
        return np.where(self.child_count > max(position, 0), self.by_parent[slots], NONE)

    @cached_property
    def level(self) -> Nodes:
        """Each node's distance from the root."""
        level = (self.parent != NONE).astype(np.intp)
        ancestor = self.parent.clip(0)
        # Each round doubles the stride, so a long chain needs few of them.
        while ancestor.any():
            level += level[ancestor]
            ancestor = ancestor[ancestor]
        return level

    @cached_property
    def end(self) -> Nodes:
        """In preorder, the subtree of `node` is `range(node, end[node])`."""
        last = np.where(self.child_count > 0, self.nth_child(-1), np.arange(self.size))
        while not np.array_equal(further := last[last], last):
            last = further
        return last + 1

    def is_preorder(self) -> bool:
        """Tell whether the nodes are one tree, numbered in preorder."""
        numbers = np.arange(self.size)
        if self.parent[0] != NONE or np.any((self.parent[1:] < 0) | (self.parent >= numbers)[1:]):
            return False
        before, after = self.by_parent[:-1], self.by_parent[1:]
        parents = self.parent[after]
        expected = np.where(self.parent[before] == parents, self.end[before], parents + 1)
        return np.array_equal(after, expected)

    def preorder(self, name: Callable[[int], str]) -> Nodes:
        """List the nodes in preorder, or say why they are not one tree."""
        roots = np.flatnonzero(self.parent == NONE).tolist()
        if len(roots) > 1:
            raise TreekitError(
                f"{name(roots[0])} and {name(roots[1])} both have no parent, so there are two "
                "roots. A tree has one root: link or remove the other."
            )
        nodes, starts = self.by_parent.tolist(), self.child_start.tolist()
        counts = self.child_count.tolist()
        order, pending = [], roots
        while pending:
            node = pending.pop()
            order.append(node)
            if counts[node]:
                pending += nodes[starts[node] + counts[node] - 1 : starts[node] - 1 : -1]
        if len(order) < self.size:
            raise TreekitError(
                f"{name(self._node_on_cycle(order))} is its own ancestor. A tree has no cycle: "
                "remove the link that leads back."
            )
        return np.array(order, np.intp)

    def _node_on_cycle(self, reached: list[int]) -> int:
        node = int(np.setdiff1d(np.arange(self.size), reached)[0])
        seen = set()
        while node not in seen:
            seen.add(node)
            node = int(self.parent[node])
        return node

    def path(self, node: int) -> list[int]:
        """Return the nodes from the root down to this one."""
        nodes = [node]
        while nodes[-1] > 0:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]
