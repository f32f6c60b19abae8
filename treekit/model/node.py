"""A read-only view of one node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from treekit.model.keys import describe_branches
from treekit.model.parts import NONE, Branch, Kind

if TYPE_CHECKING:
    from treekit.model.tree import Tree


@dataclass(frozen=True)
class Node:
    """One node of a `Tree`. What the source did not know is None."""

    tree: Tree
    #: The node's position in the tree's arrays.
    index: int

    @property
    def id(self) -> int | str:
        """The id that `apply` gives for this node."""
        return self.tree.ids.item(self.index)

    @property
    def is_leaf(self) -> bool:
        """Whether the node has no children."""
        return bool(self.tree.kind[self.index] == Kind.LEAF)

    @property
    def children(self) -> tuple[Node, ...]:
        """The children, in the source's order."""
        return tuple(Node(self.tree, child) for child in self.tree.shape.children(self.index))

    @property
    def feature(self) -> str | None:
        """The name of the feature that a split asks about."""
        position = self.tree.feature.item(self.index)
        return None if position == NONE else self.tree.feature_names[position]

    @property
    def branch(self) -> Branch | None:
        """The values that lead here from the parent."""
        return self.tree.branch(self.index) if self.index else None

    @property
    def conditions(self) -> list[str]:
        """For each child, the values that lead to it, as text."""
        return describe_branches(self.tree.split(self.index))

    @property
    def answer(self) -> Any:
        """The label or number predicted; a tuple of them for several outputs."""
        return self.tree.decode(self.tree.answer[self.index].tolist())

    @property
    def shares(self) -> Any:
        """Each class's share of the weight, shaped like `Tree.classes`."""
        padded = self.tree.shares[self.index].tolist()
        if not padded[0] or padded[0][0] != padded[0][0]:
            return None
        outputs = zip(padded, self.tree.outputs, strict=True)
        each = tuple(tuple(row[: len(output.classes or ())]) for row, output in outputs)
        return each[0] if len(each) == 1 else each

    @property
    def rows(self) -> int | None:
        """The number of training rows that came here."""
        rows = self.tree.rows.item(self.index)
        return None if rows == NONE else rows

    @property
    def weight(self) -> float | None:
        """The total weight of those rows."""
        return _known(self.tree.weight.item(self.index))

    @property
    def impurity(self) -> float | None:
        """The impurity, by the tree's `criterion`."""
        return _known(self.tree.impurity.item(self.index))

    def __repr__(self) -> str:
        role = f"answers {self.answer!r}" if self.is_leaf else f"splits on {self.feature!r}"
        return f"<Node {self.id!r}: {role}>"


def _known(number: float) -> float | None:
    return number if number == number else None
