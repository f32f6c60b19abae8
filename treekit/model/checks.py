"""What makes arrays a valid tree. The walkers and writers rely on all of it."""

from __future__ import annotations

import math
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from treekit.errors import TreekitError, show
from treekit.model.columns import COLUMNS, is_blank
from treekit.model.parts import NONE, Kind
from treekit.model.surrogates import surrogate_fault

if TYPE_CHECKING:
    from treekit.model.tree import Tree

MAX_NODES = 5_000_000
MAX_FEATURES = 1_000_000
MAX_COPIED_VALUES = 20_000_000

#: Comparing with this gives a mask for each kind: leaf, numeric, categorical, decision, chance.
_KINDS = np.arange(Kind.CHANCE + 1, dtype=np.uint8)[:, None]


def check_node_count(count: int) -> None:
    """Refuse a tree beyond the size limit."""
    if count > MAX_NODES:
        raise TreekitError(
            f"the tree has more than the limit of {MAX_NODES:,} nodes (a subtree counts each time "
            "it is used). Prune it or limit its depth."
        )


def check_value_count(count: int) -> None:
    """Refuse shared subtrees whose copies would hold too many answers and categories."""
    if count > MAX_COPIED_VALUES:
        raise TreekitError(
            f"with each use of its shared subtrees, the tree has more than the limit of "
            f"{MAX_COPIED_VALUES:,} answers and categories. Prune it."
        )


def check_node_marks(text: str, mark: str, unless: str | None = None) -> None:
    """Refuse a text with too many nodes before it is parsed, by a mark that each node has once."""
    if len(text) > MAX_NODES * len(mark) and not (unless and unless in text):
        check_node_count(text.count(mark))


def check_links(tree: Tree) -> None:
    """Refuse arrays that are not one tree in preorder."""
    size = len(tree.parent)
    check_node_count(size)
    if (
        size == 0
        or any(len(getattr(tree, name)) != size for name in COLUMNS)
        or tree.answer.shape != (size, len(tree.outputs))
        or np.count_nonzero((tree.parent < NONE) | (tree.parent >= size))
        or not tree.shape.is_preorder
    ):
        raise TreekitError(
            "the arrays are not one tree in preorder. Build trees with treekit.load."
        )


def check_splits(tree: Tree) -> None:
    """Refuse a tree whose nodes contradict each other, naming the first such node."""
    kinds = tree.kind == _KINDS
    above = kinds.take(tree.parent, axis=1)
    above[:, 0] = False
    _check_nodes(tree, kinds)
    _check_branches(tree, above)
    if tree.goal or _is_given(tree, "probability") or _is_given(tree, "payoff"):
        _check_chances(tree, above)
    _check_cuts(tree, kinds)
    if _is_given(tree, "categories"):
        _check_categories(tree)
    if _is_given(tree, "surrogates"):
        for node in np.flatnonzero(tree.has("surrogates")).tolist():
            if fault := surrogate_fault(tree, node):
                _refuse_at(tree, node, f"its surrogates are faulty: {fault}. Correct them.")


def _is_given(tree: Tree, column: str) -> bool:
    return not is_blank(column, getattr(tree, column))


def _refuse(tree: Tree, faulty: Any, cause: str) -> None:
    """Raise for the first node that a mask has an entry for."""
    if np.count_nonzero(faulty):
        _refuse_at(tree, faulty.nonzero()[0][0], cause)


def _refuse_at(tree: Tree, node: Any, cause: str) -> None:
    words = f" ({show(text)})" if (text := tree.text[node]) else ""
    raise TreekitError(f"node {show(tree.ids.item(node))}{words}: {cause}")


def _check_nodes(tree: Tree, kinds: Any) -> None:
    leaf, numeric, categorical, decision, chance = kinds
    childless = tree.shape.child_count == 0
    _refuse(tree, leaf > childless, "a leaf has children. Make it a split, or remove them.")
    _refuse(tree, childless > leaf, "a split has no branches. Add them, or make it a leaf.")
    unknown = (tree.feature < NONE) | (tree.feature >= len(tree.features))
    _refuse(
        tree,
        unknown | ((numeric | categorical) != (tree.feature != NONE)),
        f"each split, and no other node, must name one of the {len(tree.features)} features.",
    )
    _refuse(
        tree,
        ~(leaf | decision | chance) if tree.goal else decision | chance,
        "decision and chance nodes belong in a tree with a goal, and splits in one without.",
    )


def _check_branches(tree: Tree, above: Any) -> None:
    _, numeric, categorical, _, _ = above
    asks = numeric | categorical
    has_cut, has_categories = tree.has("upper"), tree.has("categories") | tree.other
    _refuse(
        tree,
        (has_cut > numeric) | (has_categories > categorical) | (tree.missing > asks),
        "its branch does not suit its parent. A numeric split takes cuts, a "
        "categorical one values.",
    )
    _refuse(
        tree,
        asks > (has_cut | has_categories | tree.missing),
        "no value leads to it. Give its branch a condition, or remove it.",
    )
    for name, what in (("missing", "missing values"), ("other", "other categories")):
        if _is_given(tree, name):
            routes = np.bincount(tree.parent[getattr(tree, name)])
            _refuse(tree, routes > 1, f"two branches take {what}. Keep one.")


def _check_chances(tree: Tree, above: Any) -> None:
    _refuse(
        tree,
        (tree.probability < 0) | (tree.probability > 1) | np.isinf(tree.payoff),
        "a probability must be from 0 to 1, and a payoff finite.",
    )
    _refuse(
        tree,
        tree.has("probability") & ~above[Kind.CHANCE],
        "it has a probability, but its parent is no chance node. Remove it, or make the "
        "parent one.",
    )
    _refuse(
        tree,
        tree.has("payoff") & (tree.goal is None),
        "it has a payoff, but the tree weighs no decisions. Remove it, or give the tree a goal.",
    )
    given = np.bincount(tree.parent[1:], tree.probability[1:], minlength=tree.node_count)
    _refuse(
        tree,
        (tree.kind == Kind.CHANCE) & ~(abs(given - 1) < 1e-9),
        "the probabilities of its branches do not add up to 1. Correct them.",
    )


def _check_cuts(tree: Tree, kinds: Any) -> None:
    top = tree.upper == np.inf
    _refuse(tree, (tree.upper == -np.inf) | (top > tree.closed), "its cut must be finite.")
    tops = np.bincount(tree.parent[top], minlength=len(top))
    _refuse(
        tree,
        kinds[Kind.NUMERIC] & (tops != 1),
        "exactly one branch must take the numbers above all cuts. Check the branches' limits.",
    )
    several = np.flatnonzero(tree.has("also")).tolist() if _is_given(tree, "also") else []
    for node in several:
        cuts = tree.branch(node).cuts
        if (
            not cuts
            or list(cuts) != sorted(cuts)
            or not all(math.isfinite(cut.number) for cut in cuts[:-1])
        ):
            _refuse_at(tree, node, "its further cuts must be finite, ascending and below its own.")
    if several or np.count_nonzero(kinds[Kind.NUMERIC] & (tree.shape.child_count > 2)):
        nodes, numbers, closed, _ = tree.cuts
        keys = np.array([tree.parent[nodes], numbers, closed])
        for node in nodes[1:][(keys[:, 1:] == keys[:, :-1]).all(axis=0)]:
            _refuse_at(tree, tree.parent[node], "two branches have the same cut. Remove one.")


def _check_categories(tree: Tree) -> None:
    listed = np.flatnonzero(tree.has("categories"))
    if not len(listed):
        return
    each = tree.categories[listed].tolist()
    values = list(chain.from_iterable(each))
    distinct = list(dict.fromkeys(values))
    codes = dict(zip(distinct, range(len(distinct)), strict=True))
    pairs = np.repeat(tree.parent[listed], list(map(len, each))) * len(distinct)
    pairs += np.fromiter(map(codes.__getitem__, values), np.intp, len(values))
    pairs.sort()
    if len(repeated := pairs[1:][pairs[1:] == pairs[:-1]]):
        parent, code = divmod(int(repeated[0]), len(distinct))
        _refuse_at(tree, parent, f"two branches take {show(distinct[code])}. Keep one.")


def check_outcomes(tree: Tree) -> None:
    """Refuse faulty ids, answers or counts."""
    ids = tree.ids
    if ids.dtype == object:
        repeats = len(ids) - len(set(ids.tolist()))
    else:
        ids = np.sort(ids) if np.count_nonzero(ids[1:] <= ids[:-1]) else ids[:0]
        repeats = int(np.count_nonzero(ids[1:] == ids[:-1]))
    if repeats:
        raise TreekitError("two nodes have the same id. Give each its own.")
    faulty = np.isinf(tree.answer)
    if len(tree.outputs) > 1:
        faulty |= np.isnan(tree.answer) != np.isnan(tree.answer[:, :1])
    _refuse(tree, faulty, "its answer must be finite, and given for every output or none.")
    if _is_given(tree, "rows") or _is_given(tree, "weight") or _is_given(tree, "impurity"):
        _refuse(
            tree,
            (tree.rows < NONE)
            | (tree.weight < 0)
            | np.isinf(tree.weight)
            | np.isinf(tree.impurity),
            "its rows, weight and impurity must be finite, and counts not negative.",
        )
    sizes = [len(output.classes or ()) for output in tree.outputs]
    if tree.task == "classification":
        outside = (tree.answer < 0) | (tree.answer >= sizes)
        _refuse(tree, outside, "its answer is not one of the classes.")
    if tree.shares.size and not 0 <= tree.shares.min() <= tree.shares.max() < np.inf:
        sound = np.isfinite(tree.shares) & (tree.shares >= 0)
        unsound = ~(sound.all(axis=(1, 2)) | np.isnan(tree.shares).all(axis=(1, 2)))
        _refuse(tree, unsound, "its shares must be finite and not negative.")
    if tree.shares.shape[1:] not in ((len(sizes), 0), (len(sizes), max(sizes))):
        raise TreekitError("shares must have one entry for each class of each output.")
