"""Who is whose child: everything that follows from an array of parents."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.parts import NONE
from treekit.threads import cached_property

Nodes = NDArray[np.intp]


def followed(links: Nodes) -> Nodes:
    """Follow each link to its end, or into its cycle, doubling the stride in each round."""
    for _ in range(len(links).bit_length()):
        links, shorter = links.take(links), links
        if not np.count_nonzero(links != shorter):
            break
    return links


def two_way_preorder(splits: Nodes, left: Nodes, right: Nodes) -> Nodes | None:
    """List a sound two-way tree's nodes in preorder, or return None if they are in it."""
    size = 2 * len(splits) + 1
    if not np.count_nonzero(left != splits + 1):
        # In preorder, as many subtrees wait before a split as before its right child.
        steps = np.full(size, -1)
        steps[splits] = 1
        waiting = steps.cumsum() - steps
        if not np.count_nonzero((waiting[right] != waiting[splits]) | (right < splits)):
            return None
    children = np.zeros((2, size), np.intp)
    children[0, splits], children[1, splits] = left, right
    (lefts, rights), order, pending = children.tolist(), [], [0]
    while pending:
        order.append(node := pending.pop())
        while child := lefts[node]:
            pending.append(rights[node])
            order.append(node := child)
    return np.fromiter(order, np.intp, size)


class Shape:
    """The links of a tree. Siblings are in the order of their numbers."""

    def __init__(self, parent: Nodes) -> None:
        self.parent = parent
        self.size = len(parent)
        self.child_count = np.bincount(parent + 1, minlength=self.size + 1)[1:]
        #: The root, then every node's children, side by side.
        self.by_parent = parent.argsort(kind="stable")
        #: Where each node's children start in `by_parent`.
        self.child_start = self.child_count.cumsum() - self.child_count + 1

    def children(self, node: int) -> list[int]:
        """Return one node's children."""
        start = self.child_start[node]
        return self.by_parent[start : start + self.child_count[node]].tolist()

    def nth_child(self, position: int) -> Nodes:
        """Return every node's child at one position; -1 is the last. NONE where there is none."""
        offset = position if position >= 0 else self.child_count + position
        children = self.by_parent.take(self.child_start + offset, mode="clip")
        return np.where(self.child_count > max(position, 0), children, NONE)

    @cached_property
    def level(self) -> Nodes:
        """Each node's distance from the root."""
        level = (self.parent != NONE).astype(np.intp)
        ancestor = np.maximum(self.parent, 0)
        # Each round doubles the stride, so a long chain needs few of them.
        while np.count_nonzero(ancestor):
            level += level.take(ancestor)
            ancestor = ancestor.take(ancestor)
        return level

    @cached_property
    def end(self) -> Nodes:
        """In preorder, the subtree of `node` is `range(node, end[node])`."""
        return followed(np.maximum(self.nth_child(-1), np.arange(self.size))) + 1

    @cached_property
    def is_preorder(self) -> bool:
        """Whether the nodes are one tree, numbered in preorder."""
        numbers = np.arange(self.size)
        if np.count_nonzero(self.parent < 0) != 1 or np.count_nonzero(self.parent >= numbers):
            return False
        # A quick way to tell most other orders: each split's first child must come next.
        if np.count_nonzero(self.parent[1:] == numbers[:-1]) != np.count_nonzero(self.child_count):
            return False
        before, after = self.by_parent[:-1], self.by_parent[1:]
        parents = self.parent.take(self.by_parent)
        expected = np.where(parents[:-1] == parents[1:], self.end.take(before), parents[1:] + 1)
        return not np.count_nonzero(after != expected)

    def preorder(self, name: Callable[[int], str]) -> Nodes:
        """List the nodes in preorder, or say why they are not one tree."""
        roots = (self.parent == NONE).nonzero()[0].tolist()
        if len(roots) > 1:
            raise TreekitError(
                f"{name(roots[0])} and {name(roots[1])} both have no parent, so there are two "
                "roots. A tree has one root: link or remove the other."
            )
        numbers = np.arange(self.size)
        if np.count_nonzero(self.parent >= numbers):  # Only then can there be a cycle.
            self._refuse_cycles(name)
        # A node is followed by its first child, or else by the next sibling on the way up.
        sibling = np.full(self.size, self.size)
        before, after = self.by_parent[:-1], self.by_parent[1:]
        sibling[before] = np.where(self.parent[before] == self.parent[after], after, self.size)
        climbs = (sibling == self.size) & (self.parent != NONE)
        onward = sibling[followed(np.where(climbs, self.parent, numbers))]
        following = np.append(np.where(self.child_count > 0, self.nth_child(0), onward), self.size)
        left = (following != np.arange(self.size + 1)).astype(np.intp)
        for _ in range(self.size.bit_length()):
            left += left.take(following)
            following = following.take(following)
        order = np.empty(self.size, np.intp)
        order[self.size - left[:-1]] = numbers
        return order

    def _refuse_cycles(self, name: Callable[[int], str]) -> None:
        top = followed(np.where(self.parent == NONE, np.arange(self.size), self.parent))
        if len(looped := top[self.parent[top] != NONE]):
            raise TreekitError(
                f"{name(int(looped[0]))} is its own ancestor. A tree has no cycle: remove the "
                "link that leads back."
            )

    def path(self, node: int) -> list[int]:
        """Return the nodes from the root down to this one."""
        nodes = [node]
        while nodes[-1] > 0:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]
