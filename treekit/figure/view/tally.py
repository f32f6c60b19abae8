"""The counts behind a figure: the training data's, or those of the rows supplied."""

from typing import Any, NamedTuple

import numpy as np

from treekit.edit.pooling import pooled_columns
from treekit.figure.view.evidence import Evidence
from treekit.model.parts import Kind
from treekit.model.totals import majority_answers, node_sizes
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
    #: The numbers in `spread` are medians.
    medians: bool = False


def own_tally(tree: Tree) -> Tally:
    """Return the tree's own counts, filling in those of splits from their leaves."""
    leaves, size, pooled = tree.kind == Kind.LEAF, node_sizes(tree), pooled_columns(tree)
    count, spread, weighted = None, None, False
    if tree.has("rows")[leaves].all():
        count = pooled["rows"].astype(np.float64)
        weighted = bool(np.any(abs(size * count[0] - count * size[0]) > 1e-5 * count * size[0]))
    elif tree.has("weight")[leaves].all():
        count = size
    if tree.task == "regression" and tree.has("answer")[leaves].any():
        spread = np.nan_to_num(tree.derived(majority_answers))[:, :, None]
    elif tree.has("shares").any():
        spread = np.fmax(pooled["shares"], 0)
    return Tally(count, size, spread, weighted, tree.criterion in ("absolute_error", "mae"))


def tally(tree: Tree, evidence: Evidence | None) -> Tally:
    """Return the counts of the rows supplied, if their outcomes are known, or else the tree's."""
    if evidence is None or evidence.actual is None:
        return own_tally(tree)
    rows, spread = evidence.counts()
    return Tally(rows, rows, spread, False)
