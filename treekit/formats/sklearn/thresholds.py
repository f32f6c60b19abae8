"""Restate a tree's cuts for scikit-learn, which sends `float32(x) <= threshold` left."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from treekit.errors import TreekitError, show
from treekit.model.float32 import float32_threshold, floor32
from treekit.model.intervals import BOTTOM, TOP, Cut
from treekit.model.reach import reaches
from treekit.model.tree import Tree


def thresholds(tree: Tree) -> dict[Cut, float]:
    """Return the threshold that stands for each cut."""
    nodes, numbers, closed, bounds = tree.cuts
    cuts = list(map(Cut, numbers.tolist(), closed.tolist()))
    if tree.float32:
        return dict(zip(cuts, np.where(closed, numbers, floor32(bounds)).tolist(), strict=True))
    is_folded = any(feature.noise or feature.roundings for feature in tree.features)
    result = {
        cut: float32_threshold(cut.number, _takes_short_number(cut) if is_folded else cut.closed)
        for cut in set(cuts) - {TOP}
    }
    for node, cut in zip(nodes.tolist(), cuts, strict=True):
        if cut != TOP and math.isinf(result[cut]):
            raise _refusal(tree, node, f"is cut at {cut.number!r}, beyond the range of float32")
    if any(result[low] >= result[high] for low, high in pairwise(sorted(result))):
        _check_paths(tree, result)
    return result


def _takes_short_number(cut: Cut) -> bool:
    """Rows lie on a number such as 30, and not on the 29.9999997 that a scaler has made of it."""
    with np.errstate(over="ignore", under="ignore"):
        return (float(str(np.float32(cut.number))), True) <= cut


def branch_thresholds(tree: Tree, nodes: Any) -> Any:
    """Return the threshold that stands for the upper cut of each of some branches."""
    numbers, closed = tree.upper[nodes], tree.closed[nodes]
    if tree.float32:
        return np.where(closed, numbers, floor32(tree.bounds[nodes]))
    return list(map(thresholds(tree).get, map(Cut, numbers.tolist(), closed.tolist())))


def _check_paths(tree: Tree, threshold: dict[Cut, float]) -> None:
    """Two close cuts do harm only where one path meets both."""
    for node, reach in reaches(tree):
        for lower, upper in pairwise(cut for stretch in reach.numbers for cut in stretch):
            if BOTTOM < lower < upper < TOP and threshold[lower] >= threshold[upper]:
                cause = (
                    f"is cut at {lower.number!r} and {upper.number!r}, which float32 "
                    "cannot tell apart"
                )
                raise _refusal(tree, node, cause)


def _refusal(tree: Tree, node: int, cause: str) -> TreekitError:
    name = tree.feature_names[tree.feature[tree.parent[node]]]
    return TreekitError(
        f"node {show(tree.ids.item(node))}: {show(name)} {cause}, and scikit-learn compares in "
        "float32. Shift or rescale the feature, or predict with treekit."
    )
