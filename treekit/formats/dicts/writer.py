"""Write a tree as nested dicts of plain Python values."""

from typing import Any

from treekit.errors import TreekitError, check_choice, located, show
from treekit.formats.dicts.nodes import SIDES
from treekit.model.intervals import TOP, Cut
from treekit.model.keys import write_keys
from treekit.model.parts import Kind, Split
from treekit.model.tree import Tree


def to_dict(tree: Tree, form: str) -> Any:
    """Return the tree in the "id3" or the "cart" form. A lone leaf is its bare answer."""
    check_choice("format", form, ("id3", "cart"))
    if tree.goal:
        raise TreekitError("these dicts have no place for probabilities and payoffs. Use JSON.")
    write_node = _id3 if form == "id3" else _cart
    written: dict[int, Any] = {}
    answers, kinds = tree.answer.tolist(), tree.kind.tolist()
    for node in range(tree.node_count - 1, -1, -1):
        if kinds[node] == Kind.LEAF:
            written[node] = tree.decode(answers[node])
            continue
        children = [written.pop(child) for child in tree.shape.children(node)]
        with located(f"node {show(tree.ids.item(node))}"):
            written[node] = write_node(tree, node, children)
    return written[0]


def _in_float64(tree: Tree, node: int, *, closed: bool) -> Split:
    """Return a split as a dict must state it, with every cut closed if `closed`.

    scikit-learn routes missing values even where it never met one; such routes are left out.
    """
    split = tree.split(node)
    gaps = tree.features[tree.feature[node]].gaps or split.kind == Kind.CATEGORICAL
    branches = []
    for child, branch in zip(tree.shape.children(node), split.branches, strict=True):
        upper = Cut(tree.bounds.item(child), True) if closed and branch.upper else branch.upper
        branches.append(
            branch._replace(upper=upper, missing=branch.missing and (gaps or not upper))
        )
    cuts = [branch.upper for branch in branches if branch.upper]
    if len(set(cuts)) < len(cuts):
        raise TreekitError(
            "two of its cuts are the same in float32. Save the tree as JSON instead."
        )
    return split._replace(branches=branches)


def _id3(tree: Tree, node: int, children: list[Any]) -> Any:
    split = _in_float64(tree, node, closed=tree.float32)
    return {split.feature: dict(zip(write_keys(split), children, strict=True))}


def _cart(tree: Tree, node: int, children: list[Any]) -> Any:
    split = _in_float64(tree, node, closed=True)
    if split.kind == Kind.CATEGORICAL:
        raise TreekitError(
            f"{show(split.feature)} is split by category, and the cart form has only thresholds. "
            'Use format="id3".'
        )
    feature = split.feature if tree.order == "unknown" else tree.feature.item(node)
    # Lowest first, and last the branch that takes only missing values, if there is one.
    pairs = sorted(
        zip(split.branches, children, strict=True),
        key=lambda pair: pair[0].upper or (TOP.number, 2),
    )
    only_missing = None if pairs[-1][0].upper else pairs.pop()
    last, written = pairs.pop()
    missing_is_right = last.missing
    for branch, child in reversed(pairs):
        assert branch.upper
        written = {"idx": feature, "value": branch.upper.number, "left": child, "right": written}
        if branch.missing or missing_is_right:
            written["missing"] = SIDES[missing_is_right]
            missing_is_right = True
    if only_missing:
        return {
            "idx": feature,
            "value": TOP.number,
            "left": written,
            "right": only_missing[1],
            "missing": "right",
        }
    return written
