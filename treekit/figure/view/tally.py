"""The counts behind a figure: the training data's, or those of the rows supplied."""

from typing import Any, NamedTuple

import numpy as np

from treekit.edit.pooling import pooled_columns
from treekit.figure.view.evidence import Evidence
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
    size, count, spread, weighted = node_sizes(tree), None, None, False
    if (rows := _filled(tree, "rows")) is not None:
        count = rows.astype(np.float64)
        weighted = bool(np.count_nonzero(size != count)) and not _proportional(size, count)
    elif _filled(tree, "weight") is not None:
        count = size
    if tree.task == "regression" and tree.has("answer")[tree.is_leaf].any():
        answers = tree.derived(majority_answers)
        spread = np.where(answers == answers, answers, 0)[:, :, None]
    elif counted := np.count_nonzero(tree.has("shares")):
        is_whole = counted == tree.node_count
        spread = tree.shares if is_whole else np.fmax(pooled_columns(tree)["shares"], 0)
    return Tally(count, size, spread, weighted, tree.criterion in ("absolute_error", "mae"))


def _filled(tree: Tree, column: str) -> Any:
    """Return a count for each node, or None unless every leaf has one."""
    known = tree.has(column)
    if np.count_nonzero(known) == len(known):
        return getattr(tree, column)
    return pooled_columns(tree)[column] if known[tree.is_leaf].all() else None


def _proportional(size: Any, count: Any) -> bool:
    return not np.any(abs(size * count[0] - count * size[0]) > 1e-5 * count * size[0])


def tally(tree: Tree, evidence: Evidence | None) -> Tally:
    """Return the counts of the rows supplied, if their outcomes are known, or else the tree's."""
    if evidence is None or evidence.actual is None:
        return own_tally(tree)
    rows, spread = evidence.counts()
    return Tally(rows, rows, spread, False)
