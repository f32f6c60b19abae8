"""Write a tree as nested dicts of plain Python values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.collector import collection_paused
from treekit.errors import TreekitError, check_choice, located, show
from treekit.formats.dicts.decisions import write_analysis
from treekit.formats.dicts.named_parts import SIDES, wraps_split
from treekit.formats.plain_keys import plain_keys, thresholds
from treekit.model.codes import without_codes
from treekit.model.float32 import exact_bounds
from treekit.model.intervals import TOP, Cut
from treekit.model.keys import OR_MISSING, write_keys
from treekit.model.parts import NONE, Kind, Split
from treekit.model.tree import Tree


@collection_paused()
def to_dict(tree: Tree, form: str) -> Any:
    """Return the tree in the "id3" or the "cart" form. A lone leaf is its bare answer.

    Decisions and chances have a form of their own, which takes the place of "id3".
    """
    check_choice("format", form, ("id3", "cart"))
    if tree.goal and form == "id3":
        return write_analysis(tree)
    if tree.goal:
        raise TreekitError("the cart form has no place for payoffs. Leave format out.")
    if tree.has("text").any() or Kind.DESCRIBED in tree.kind:
        raise TreekitError("these dicts have no place for nodes that are only words. Use JSON.")
    return (_id3 if form == "id3" else _cart)(without_codes(tree))


def _takes_gaps(tree: Tree) -> NDArray[np.bool_]:
    """Tell for each node whether a dict states that missing values go there.

    scikit-learn routes missing values even where it never met one; such routes are left out.
    """
    had_gaps = [feature.gaps or feature.imputed is not None for feature in tree.features]
    above = np.array([*had_gaps, False])[tree.feature[tree.parent]]
    return tree.missing & (above | ~tree.has("upper"))


def _id3(tree: Tree) -> Any:
    keys, others = plain_keys(tree, as_float64=tree.float32)
    for node in (tree.derived(_takes_gaps) & (keys != None)).nonzero()[0].tolist():  # noqa: E711
        keys[node] += OR_MISSING
    for node in others:
        with located(f"node {show(tree.ids.item(node))}"):
            written = write_keys(_in_float64(tree, node, closed=tree.float32))
        for child, key in zip(tree.shape.children(node), written, strict=True):
            keys[child] = key
    nodes, names = tree.decoded(slice(None)), tree.feature_keys
    splits = (~tree.is_leaf).nonzero()[0]
    branches: list[Any] = [None] * len(nodes)
    for node, feature in zip(splits.tolist(), tree.feature[splits].tolist(), strict=True):
        branches[node] = {}
        nodes[node] = {names[feature]: branches[node]}
    for parent, key, node in zip(
        tree.parent[1:].tolist(), keys[1:].tolist(), nodes[1:], strict=True
    ):
        branches[parent][key] = node
    for node in (tree.kind == Kind.CATEGORICAL.value).nonzero()[0].tolist():
        if wraps_split(branches[node]):  # In tuples, the categories cannot pass for its parts.
            wrapped = {
                key if type(key) is tuple else (key,): own for key, own in branches[node].items()
            }
            branches[node].clear()
            branches[node].update(wrapped)
    return nodes[0]


def _cart(tree: Tree) -> Any:
    nodes, (plain, low, high) = tree.decoded(slice(None)), thresholds(tree)
    names = tree.feature_keys if tree.order == "unknown" else range(len(tree.features))
    sides = np.full((2, tree.node_count), NONE)
    sides[:, plain] = low, high
    splits = (~tree.is_leaf).nonzero()[0][::-1]
    low, high = sides[:, splits]
    gaps = tree.derived(_takes_gaps)
    columns = (
        splits,
        tree.feature[splits],
        tree.bounds[low],
        low,
        high,
        gaps[low] + 2 * gaps[high],
    )
    for node, feature, value, left, right, route in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        if left == NONE:
            children = [nodes[child] for child in tree.shape.children(node)]
            with located(f"node {show(tree.ids.item(node))}"):
                nodes[node] = _as_several(
                    _in_float64(tree, node, closed=True), names[feature], children
                )
            continue
        nodes[node] = {
            "idx": names[feature],
            "value": value,
            "left": nodes[left],
            "right": nodes[right],
        }
        if route:
            nodes[node]["missing"] = SIDES[route - 1]
    return nodes[0]


def _in_float64(tree: Tree, node: int, *, closed: bool) -> Split:
    """Return a split as a dict must state it, with every cut closed if `closed`."""
    split, gaps = tree.split(node), tree.derived(_takes_gaps)
    branches = []
    for child, branch in zip(tree.shape.children(node), split.branches, strict=True):
        if closed and branch.upper:
            also = [
                Cut(float(exact_bounds(*cut, float32=tree.float32)), True) for cut in branch.also
            ]
            branch = branch._replace(upper=Cut(tree.bounds.item(child), True), also=tuple(also))
        branches.append(branch._replace(missing=gaps.item(child)))
    cuts = [cut for branch in branches for cut in branch.cuts]
    if len(set(cuts)) < len(cuts):
        raise TreekitError(
            "two of its cuts are the same in float32. Save the tree as JSON instead."
        )
    return split._replace(branches=branches)


def _as_several(split: Split, feature: str | int, children: list[Any]) -> Any:
    """Write any numeric split as two-way nodes."""
    if split.kind == Kind.CATEGORICAL:
        raise TreekitError(
            f"{show(split.feature)} is split by category, and the cart form has only thresholds. "
            'Use format="id3".'
        )
    routed = split.missing_route()
    *lower, (_, last) = split.stretches()
    written, missing_is_right = children[last], last == routed
    for cut, at in reversed(lower):
        written = {"idx": feature, "value": cut.number, "left": children[at], "right": written}
        if at == routed or missing_is_right:
            written["missing"] = SIDES[missing_is_right]
            missing_is_right = True
    if routed is None or missing_is_right:
        return written
    # The branch for missing values takes no number.
    return {
        "idx": feature,
        "value": TOP.number,
        "left": written,
        "right": children[routed],
        "missing": "right",
    }
