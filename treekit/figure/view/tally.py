"""The counts behind a figure: the training data's, or those of the rows supplied."""

from typing import Any, NamedTuple

import numpy as np

from treekit.figure.view.evidence import Evidence
from treekit.model.parts import Kind
from treekit.model.totals import majority_answers, node_sizes, subtree_sums
from treekit.model.tree import Tree


class Tally(NamedTuple):
    """One entry for each node of the tree."""

    #: Rows; None if the source has no counts.
    count: Any
    #: Weight, or else rows, or else leaves.
    size: Any
    #: (nodes, outputs, classes): shares, or for numbers the one mean. None for classes uncounted.
    spread: Any
    weighted: bool


def tally(tree: Tree, evidence: Evidence | None) -> Tally:
    """Return the counts, filling in those of splits from their leaves."""
    count: Any = None
    if evidence and evidence.actual is not None:
        count = evidence.counts()
        return Tally(count, count, evidence.totals() / np.maximum(count, 1)[:, None, None], False)
    leaves, size = tree.kind == Kind.LEAF, node_sizes(tree)
    weighted = False
    if tree.has("rows")[leaves].all():
        count = np.where(
            tree.has("rows"), tree.rows, subtree_sums(tree, np.where(leaves, tree.rows, 0.0))
        )
        weighted = not np.allclose(size * count[0], count * size[0])
    elif tree.has("weight")[leaves].all():
        count = size
    if not tree.has("answer")[leaves].any():
        return Tally(count, size, None, weighted)
    if tree.task != "classification":
        return Tally(
            count, size, np.nan_to_num(tree.derived(majority_answers))[:, :, None], weighted
        )
    counted = tree.has("shares")
    if counted.all() or not counted.any():
        return Tally(count, size, tree.shares if counted.any() else None, weighted)
    own = np.nan_to_num(tree.shares)
    sums = subtree_sums(tree, own * np.where(leaves, size, 0)[:, None, None]).clip(0)
    pooled = sums / np.maximum(sums.sum(axis=2, keepdims=True), 1e-300)
    return Tally(count, size, np.where(counted[:, None, None], own, pooled), weighted)
