"""What a whole subtree says, for nodes where the source gave no counts or no answer."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from treekit.model.tree import Tree


def subtree_sums(tree: Tree, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Add up one value for each node over each subtree."""
    running = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0)])
    return running[tree.shape.end] - running[:-1]


def node_sizes(tree: Tree) -> NDArray[np.float64]:
    """Return each node's weight, or else its rows, or else its number of leaves."""
    leaves = tree.is_leaf
    for column in ("weight", "rows"):
        known = tree.has(column)
        sizes = getattr(tree, column).astype(np.float64)
        if known.all():
            return sizes
        if known[leaves].all():
            return np.where(known, sizes, subtree_sums(tree, np.where(leaves, sizes, 0)))
    return subtree_sums(tree, leaves.astype(np.float64))


def majority_answers(tree: Tree) -> NDArray[np.float64]:
    """Return `tree.answer` with its gaps filled by the vote, or the mean, of the leaves below.

    Ties go to the first class. A subtree with no answer at all takes its parent's.
    """
    answered = tree.has("answer")
    if answered.all():
        return tree.answer
    votes = np.where(tree.is_leaf & answered, node_sizes(tree), 0)
    given = np.nan_to_num(tree.answer)
    if tree.task == "classification":
        pooled = np.column_stack([_winners(tree, column, votes) for column in given.T])
    else:
        pooled = _means(tree, given, votes)
    filled = np.where(answered[:, None], tree.answer, pooled)
    for node in np.flatnonzero(np.isnan(filled[1:, 0])) + 1:
        filled[node] = filled[tree.parent[node]]
    return filled


def _means(
    tree: Tree, given: NDArray[np.float64], votes: NDArray[np.float64]
) -> NDArray[np.float64]:
    # Summed upwards, as differences of running totals would lose small leaves beside large ones.
    sums = np.column_stack([given * votes[:, None], votes])
    for node in range(tree.node_count - 1, 0, -1):
        sums[tree.parent[node]] += sums[node]
    with np.errstate(invalid="ignore"):
        return sums[:, :-1] / sums[:, -1:]


def _winners(tree: Tree, classes: NDArray[np.float64], votes: NDArray[np.float64]) -> list[float]:
    """Merge each tally into the larger one, so that many classes stay cheap."""
    pairs = list(zip(classes.tolist(), votes.tolist(), strict=True))
    tallies = [Counter({label: vote} if vote else {}) for label, vote in pairs]
    best = [(vote, -label) for label, vote in pairs]
    parents = tree.parent.tolist()
    for node in range(tree.node_count - 1, 0, -1):
        parent = parents[node]
        small, large = sorted((tallies.pop(), tallies[parent]), key=len)
        large.update(small)
        best[parent] = max(best[parent], best[node], *((large[label], -label) for label in small))
        tallies[parent] = large
    return [-label if vote else np.nan for vote, label in best]
