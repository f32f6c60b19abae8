"""The things that a figure shows: questions, rules, and folds that stand for several rules."""

from dataclasses import dataclass, field


@dataclass(slots=True, eq=False, repr=False)
class Item:
    """A box or a row, with the branch that leads to it."""

    #: The node of the tree. A fold of several branches has its parent's.
    node: int
    #: The feature asked about; empty for a rule or a fold.
    question: str
    #: The number of its first rule, and how many it stands for.
    rule: int
    rules: int
    count: float | None
    size: float
    #: For each output: the shares of the classes, or the one mean.
    spread: list[list[float]] | None
    #: The training rows, where they are shown beside others.
    training: float | None = None
    branch: str = ""
    #: The whole list of categories, where `branch` has only the first.
    branch_in_full: str = ""
    or_missing: bool = False
    #: It is on the highlighted path.
    marked: bool = False
    folded: bool = False
    children: list["Item"] = field(default_factory=list)
    #: The further page where a fold is opened.
    page: int | None = None
    #: The nodes that a fold of several branches stands for.
    pooled: tuple[int, ...] = ()
    _preorder: "Preorder | None" = field(default=None, init=False)


#: Items, and each one's parent and level.
Preorder = tuple[list[Item], list[int], list[int]]


def preorder(root: Item) -> Preorder:
    """Return a finished item and all below it."""
    if root._preorder is None:
        items, parents, levels = root._preorder = [root], [-1], [0]
        # For each level on the way down: the parent's place, and the children still to come.
        pending = [(0, iter(root.children))]
        while pending:
            parent, children = pending[-1]
            for item in children:
                items.append(item)
                parents.append(parent)
                levels.append(len(pending))
                if item.children:
                    pending.append((len(items) - 1, iter(item.children)))
                    break
            else:
                pending.pop()
    return root._preorder
