"""Count other rows than the training data at each node."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.shares import check_room_for_shares
from treekit.model.totals import subtree_sums
from treekit.model.tree import Tree


class Counts(NamedTuple):
    """What some rows show at each node."""

    rows: NDArray[np.float64]
    #: (nodes, outputs, classes): each class's share, or for numbers the one mean. 0 without rows.
    spread: NDArray[np.float64]


def count_rows(tree: Tree, ends: NDArray[np.intp], actual: NDArray[np.float64]) -> Counts:
    """Count rows by the node where each ends and by its actual outcome."""
    check_room_for_shares(tree, "counting rows")
    size, most = tree.node_count, tree.most_classes
    own = [
        np.bincount(ends * most + column.astype(np.intp), minlength=size * most)
        if tree.classes
        else np.bincount(ends, column, minlength=size)
        for column in actual.T
    ]
    rows = subtree_sums(tree, np.bincount(ends, minlength=size).astype(np.float64))
    totals = subtree_sums(tree, np.stack([part.reshape(size, most) for part in own], axis=1))
    return Counts(rows, totals / np.maximum(rows, 1)[:, None, None])


def recount(tree: Tree, ends: NDArray[np.intp], actual: NDArray[np.float64]) -> Tree:
    """Return the tree with the same answers, and the counts and impurities of these rows."""
    rows, spread = count_rows(tree, ends, actual)
    changes: dict[str, Any] = {"rows": rows, "weight": rows, "recounted": True}
    if tree.classes:
        criterion = class_criterion(tree)
        impurity = class_impurity(spread, criterion)
        # Shares would give an answer to a leaf that has none.
        spread[(rows == 0) | (tree.is_leaf & ~tree.has("answer"))] = np.nan
        changes["shares"] = spread
    else:
        criterion, centre = "squared_error", spread[0, :, 0]
        squares = count_rows(tree, ends, (actual - centre) ** 2).spread[:, :, 0]
        impurity = (squares - (spread[:, :, 0] - centre) ** 2).mean(axis=1).clip(0)
    return replace(tree, criterion=criterion, impurity=np.where(rows, impurity, 0), **changes)


def class_criterion(tree: Tree) -> str:
    """Return the tree's own measure of mixed classes, or else Gini's."""
    return "entropy" if tree.criterion in ("entropy", "log_loss") else "gini"


def class_impurity(shares: NDArray[np.float64], criterion: str) -> NDArray[np.float64]:
    """Return the impurity of (nodes, outputs, classes), averaged over the outputs.

    >>> class_impurity(np.array([[[0.5, 0.5]], [[1.0, 0.0]]]), "entropy").tolist()
    [1.0, 0.0]
    """
    surprise = 1 - shares if criterion == "gini" else -np.log2(np.where(shares > 0, shares, 1))
    return (shares * surprise).sum(axis=2).mean(axis=1) + 0.0
