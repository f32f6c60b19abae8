"""Restate a tree as two-way tests, the only kind that scikit-learn has."""

import math
from typing import Any, NamedTuple

import numpy as np

from treekit.formats.sklearn.encoding import Encoding
from treekit.formats.sklearn.thresholds import branch_thresholds, thresholds
from treekit.model.checks import check_node_count
from treekit.model.parts import NONE, Kind
from treekit.model.totals import node_sizes
from treekit.model.tree import Tree

_UNDEFINED = -2


class Binary(NamedTuple):
    """One entry for each node of the new tree."""

    left: Any
    right: Any
    feature: Any
    threshold: Any
    #: 1 or 0, or NONE where the tree has no route for missing values.
    missing_left: Any
    #: The node that this one stands for, or NONE for a further test of a wider split.
    origin: Any
    depth: Any


class _Test(NamedTuple):
    """Parts one child from the children that are left."""

    column: int
    threshold: float
    child: int
    child_is_left: bool
    missing_left: int


def binarise(tree: Tree, encoding: Encoding | None) -> Binary:
    """Turn each split into a chain of tests. A two-way tree keeps its node numbers."""
    if (binary := _as_it_is(tree, encoding)) is not None:
        return _with_own_ids(tree, binary)
    _check_size(tree)
    chains = _Chains(tree, encoding)
    rows: list[list[Any]] = []
    # A node of the tree, its chain, the next test in that chain, and the link that leads here.
    pending: list[tuple[Any, ...]] = [(0, None, 0, NONE, 0)]
    while pending:
        node, chain, at, parent, side = pending.pop()
        tests, last = chain or chains.of(node)
        if at == len(tests) and last != node:
            pending.append((last, None, 0, parent, side))
            continue
        number, depth = len(rows), rows[parent][-1] + 1 if rows else 0
        if rows:
            rows[parent][side] = number
        if not tests:
            rows.append([NONE, NONE, _UNDEFINED, _UNDEFINED, 0, node, depth])
            continue
        test = tests[at]
        rows.append(
            [
                NONE,
                NONE,
                test.column,
                test.threshold,
                test.missing_left,
                NONE if at else node,
                depth,
            ]
        )
        child, rest = (test.child, None, 0, number), (node, (tests, last), at + 1, number)
        left, right = (child, rest) if test.child_is_left else (rest, child)
        pending += [(*right, 1), (*left, 0)]
    return _with_own_ids(tree, Binary(*map(np.array, zip(*rows, strict=True))))


def _as_it_is(tree: Tree, encoding: Encoding | None) -> Binary | None:
    """Return a tree whose splits are all two-way tests already, with the lower numbers first."""
    left, right = tree.shape.nth_child(0), tree.shape.nth_child(1)
    splits = np.flatnonzero(~tree.is_leaf)
    low, high = left[splits], right[splits]
    cut = np.isfinite(tree.upper[low])
    if (
        encoding
        or tree.has("also").any()
        or np.any(tree.shape.child_count[splits] != 2)
        or not np.all(cut | np.isnan(tree.upper[high]))
    ):
        return None
    threshold, missing_left = np.full(len(left), float(_UNDEFINED)), np.zeros(len(left), np.intp)
    threshold[splits] = np.inf
    threshold[splits[cut]] = branch_thresholds(tree, low[cut])
    missing_left[splits] = np.where(tree.missing[low] | tree.missing[high], tree.missing[low], NONE)
    feature = np.where(left == NONE, _UNDEFINED, tree.feature)
    return Binary(
        left, right, feature, threshold, missing_left, np.arange(len(left)), tree.shape.level
    )


def _check_size(tree: Tree) -> None:
    """A branch that takes several stretches of numbers needs a copy of its subtree for each."""
    if tree.has("also").any():
        copies = [1] * tree.node_count
        for node, parent in enumerate(tree.parent.tolist()[1:], 1):
            copies[node] = copies[parent] * (1 + len(tree.also[node] or ()))
            check_node_count(copies[node])
        check_node_count(sum(copies))


def _with_own_ids(tree: Tree, binary: Binary) -> Binary:
    """Number the nodes by their ids, if scikit-learn could have numbered them so."""
    if tree.ids.dtype == object or np.any(binary.origin == NONE):
        return binary
    ids = tree.ids[binary.origin]
    left, right = (np.append(ids, NONE)[children] for children in binary[:2])
    order = np.argsort(ids)
    if not np.array_equal(ids[order], np.arange(len(ids))) or np.any(
        (left != NONE) & ((left < ids) | (right < left))
    ):
        return binary
    return Binary(*(part[order] for part in (left, right, *binary[2:])))


class _Chains:
    """Makes each node's tests, and names the child that is left after them."""

    def __init__(self, tree: Tree, encoding: Encoding | None) -> None:
        self._tree, self._encoding = tree, encoding
        self._thresholds, self._sizes = thresholds(tree), node_sizes(tree)

    def of(self, node: int) -> tuple[list[_Test], int]:
        kind = self._tree.kind[node]
        if kind == Kind.LEAF:
            return [], node
        return self._numeric(node) if kind == Kind.NUMERIC else self._categorical(node)

    def _numeric(self, node: int) -> tuple[list[_Test], int]:
        tree = self._tree
        feature, children = tree.feature.item(node), tree.shape.children(node)
        column = self._encoding.number_column(feature) if self._encoding else feature
        split = tree.split(node)
        *lower, (_, last) = split.stretches()
        routed = split.missing_route()
        tests = []
        if routed is not None and not split.branches[routed].upper:
            tests.append(_Test(column, math.inf, children[routed], False, 0))
        for cut, at in lower:
            missing_left = NONE if routed is None else int(at == routed)
            tests.append(_Test(column, self._thresholds[cut], children[at], True, missing_left))
        return tests, children[last]

    def _categorical(self, node: int) -> tuple[list[_Test], int]:
        assert self._encoding
        children = self._tree.shape.children(node)
        # What no test takes ends in the last child: the one for other values, or else the largest.
        last = max(children, key=lambda child: (self._tree.other[child], self._sizes[child]))
        return [
            _Test(self._encoding.branch_column(node, position), 0.5, child, False, NONE)
            for position, child in enumerate(children)
            if child != last
        ], last
