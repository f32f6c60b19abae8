"""The nodes of a tree, or of all trees of a forest, in the one form that is packed for walking."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.codes import as_numeric
from treekit.model.float32 import exact_bounds
from treekit.model.parts import NONE, Split
from treekit.model.shape import Nodes
from treekit.model.stack import Stack
from treekit.model.surrogates import questions
from treekit.model.totals import node_sizes
from treekit.model.tree import Tree
from treekit.walk.plain import check_walkable, halves
from treekit.walk.router import Router


class Question(NamedTuple):
    """One of the questions that a split asks in turn."""

    feature: int
    router: Router
    #: For each branch: a node, `STAY` or `NO_ANSWER`.
    targets: Sequence[int]


class Splits(NamedTuple):
    """The splits among all nodes, which are numbered one tree after another."""

    #: Where each tree starts, and where the last one ends.
    starts: Nodes
    #: The splits' numbers, ascending. The further arrays have an entry for each.
    nodes: Nodes
    feature: Nodes
    #: The last float64 that goes to `low`.
    bound: NDArray[np.float64]
    low: Nodes
    high: Nodes
    #: NONE where missing values have no route.
    missing: Nodes
    #: The share of a tree's rows that is expected to come here.
    share: NDArray[np.float64]
    #: For the splits that are more than one comparison, in place of the above.
    questions: dict[int, list[Question]]
    #: Every tree compares in float32.
    float32: bool


def splits_of(trees: Sequence[Tree]) -> Splits:
    """Return the splits of some trees."""
    if isinstance(trees, Stack):
        return _of_stack(trees)
    starts = np.cumsum([0, *(tree.node_count for tree in trees)])
    asked: dict[int, list[Question]] = {}
    each = [
        _of_tree(tree, start, asked) for tree, start in zip(trees, starts.tolist(), strict=False)
    ]
    arrays: Any = map(np.concatenate, zip(*each, strict=True))
    return Splits._make([starts, *arrays, asked, all(tree.float32 for tree in trees)])


def _of_tree(tree: Tree, start: int, asked: dict[int, list[Question]]) -> tuple[Any, ...]:
    check_walkable(tree)
    nodes = np.flatnonzero(~tree.is_leaf)
    bound, low, high = (part[nodes] for part in tree.derived(halves))
    missing = np.where(tree.missing[low], low + start, NONE)
    missing = np.where(tree.missing[high], high + start, missing)
    for node in nodes[np.isnan(bound) | tree.has("surrogates")[nodes]].tolist():
        children = [child + start for child in tree.shape.children(node)]
        asked[node + start] = [
            Question(
                own.feature,
                _router(own.split, tree, tree.float32),
                [children[at] if at >= 0 else at for at in own.targets],
            )
            for own in questions(tree, node)
        ]
    sizes = node_sizes(tree)
    share = sizes[nodes] / (sizes[0] or 1)
    return nodes + start, tree.feature[nodes], bound, low + start, high + start, missing, share


def _router(split: Split, header: Any, float32: bool) -> Router:
    return Router(as_numeric(split, header.features[split.feature].codes), float32=float32)


def _of_stack(stack: Stack) -> Splits:
    nodes, starts = stack.splits, stack.starts
    low, high, threshold = stack.left[nodes], stack.right[nodes], stack.threshold[nodes]
    asked = {
        node: [
            Question(
                stack.feature.item(node),
                _router(split, stack.header, stack.float32),
                (stack.left.item(node), stack.right.item(node)),
            )
        ]
        for node, split in stack.unusual_splits(slice(0, starts[-1])).items()
    }
    roots = np.repeat(starts[:-1], stack.counts // 2)
    with np.errstate(all="ignore"):
        # Without counts, go by the order: a split that was made early tends to be near the root.
        sizes = stack.sizes
        share = 1 / (nodes - roots + 1) if sizes is None else sizes[nodes] / sizes[roots]
    return Splits(
        starts,
        nodes,
        stack.feature[nodes],
        exact_bounds(threshold, stack.closed | (threshold == np.inf), float32=stack.float32),
        low,
        high,
        np.where(stack.missing_left[nodes], low, high),
        share,
        asked,
        stack.float32,
    )
