"""How much each feature's splits reduce impurity."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit.pooling import pooled_columns
from treekit.edit.recount import class_criterion, class_impurity
from treekit.model.forest import Forest, Model, trees_of
from treekit.model.parts import NONE
from treekit.model.totals import node_sizes
from treekit.model.tree import Tree

_NOISE = 1e-12


def feature_importances(model: Model) -> NDArray[np.float64] | None:
    """Return scikit-learn's `feature_importances_`, or None if the nodes lack the counts for it."""
    each: list[Any] = [_decreases(tree) for tree in trees_of(model)]
    if any(decreases is None for decreases in each):
        return None
    # A random forest gives each tree the same say; boosting does not.
    if isinstance(model, Forest) and model.combine == "mean":
        each = list(map(_normalised, each))
    return _normalised(np.sum(each, axis=0))


def _normalised(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    return amounts / total if (total := amounts.sum()) > 0 else amounts


def _decreases(tree: Tree) -> NDArray[np.float64] | None:
    leaves = tree.shape.child_count == 0
    if not (tree.has("rows")[leaves].all() or tree.has("weight")[leaves].all()):
        return None
    size, impurity = node_sizes(tree), tree.impurity
    if not tree.has("impurity").all():
        impurity = _from_counts(tree)
    weighted = np.where(size > 0, size * impurity, 0)
    onward, left = (
        np.bincount(tree.parent[1:], part[1:], tree.node_count) for part in (size, weighted)
    )
    # Rows that stop at a split, for want of a branch, keep its impurity.
    decrease = np.where(onward > 0, onward * impurity, 0) - left
    asks = tree.feature != NONE
    if np.isnan(decrease[asks]).any():
        return None
    # Rounding must not pass for importance, as it would where no split removes any impurity.
    decrease[decrease < _NOISE * abs(weighted)] = 0
    sums = np.bincount(tree.feature[asks], decrease[asks], minlength=len(tree.features))
    return sums / (size[0] or 1)


def _from_counts(tree: Tree) -> NDArray[np.float64]:
    """Return impurities that give the right decreases, from class shares or from means."""
    columns = pooled_columns(tree)
    if not tree.classes:
        # The sum of squared outcomes is the same above and below a split, so it drops out.
        return -((columns["answer"] - columns["answer"][0]) ** 2).mean(axis=1)
    if not columns["shares"].size:
        return np.full(tree.node_count, np.nan)
    return class_impurity(columns["shares"], class_criterion(tree))
