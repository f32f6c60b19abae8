"""Restate a tree's cuts for scikit-learn, which sends `float32(x) <= threshold` left."""

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np

from treekit.errors import TreekitError, show
from treekit.model.float32 import float32_threshold, floor32
from treekit.model.intervals import BOTTOM, TOP, Cut
from treekit.model.reach import reaches
from treekit.model.tree import Tree


def thresholds(tree: Tree) -> list[float]:
    """Return the threshold that stands for each branch's upper cut."""
    if tree.float32:
        return np.where(tree.closed, tree.upper, floor32(tree.bounds)).tolist()  # type: ignore[no-any-return]
    result = tree.upper.tolist()
    by_feature: dict[int, dict[Cut, float]] = defaultdict(dict)
    for node in np.flatnonzero(np.isfinite(tree.upper)).tolist():
        cut, feature = (
            Cut(result[node], tree.closed.item(node)),
            tree.feature.item(tree.parent[node]),
        )
        result[node] = by_feature[feature][cut] = float32_threshold(*cut)
        if math.isinf(result[node]):
            raise _refusal(tree, node, f"is cut at {cut.number!r}, beyond the range of float32")
    ordered = ([cuts[cut] for cut in sorted(cuts)] for cuts in by_feature.values())
    if any(low >= high for values in ordered for low, high in pairwise(values)):
        _check_paths(tree)
    return result  # type: ignore[no-any-return]


def _check_paths(tree: Tree) -> None:
    """Two close cuts do harm only where one path meets both."""
    for node, reach in reaches(tree):
        lower, upper = reach.numbers
        if BOTTOM < lower < upper < TOP and float32_threshold(*lower) >= float32_threshold(*upper):
            cause = (
                f"is cut at {lower.number!r} and {upper.number!r}, which float32 cannot tell apart"
            )
            raise _refusal(tree, node, cause)


def _refusal(tree: Tree, node: int, cause: str) -> TreekitError:
    name = tree.feature_names[tree.feature[tree.parent[node]]]
    return TreekitError(
        f"node {show(tree.ids.item(node))}: {show(name)} {cause}, and scikit-learn compares in "
        "float32. Shift or rescale the feature, or predict with treekit."
    )
