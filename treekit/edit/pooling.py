"""Give each split the counts of the leaves below it, where the source gave it none."""

from typing import Any

import numpy as np

from treekit.model.totals import majority_answers, node_sizes, subtree_sums
from treekit.model.tree import Tree


def pooled_columns(tree: Tree) -> dict[str, Any]:
    """Return the tree's rows, weight, shares and answer, with those gaps filled."""
    leaves = tree.is_leaf
    columns = {name: getattr(tree, name) for name in ("rows", "weight", "shares")}
    for name in ("rows", "weight"):
        if (known := tree.has(name))[leaves].all() and not known.all():
            sums = subtree_sums(tree, np.where(leaves, columns[name], 0.0))
            columns[name] = np.where(known, columns[name], sums)
    answer = tree.derived(majority_answers)
    if (counted := tree.has("shares")).any() and not counted.all():
        amounts = np.nan_to_num(tree.shares) * np.where(leaves, node_sizes(tree), 0)[:, None, None]
        sums = subtree_sums(tree, amounts).clip(0)
        totals = sums.sum(axis=2, keepdims=True)
        filled = ~counted & ~leaves & (totals[:, 0, 0] > 1e-9)
        columns["shares"] = tree.shares.copy()
        columns["shares"][filled] = sums[filled] / totals[filled]
        answer = np.where((filled & ~tree.has("answer"))[:, None], sums.argmax(axis=2), answer)
    return columns | {"answer": np.where(leaves[:, None], tree.answer, answer)}
