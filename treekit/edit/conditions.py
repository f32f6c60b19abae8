"""What a sample must be like to get to a node, with the splits on each feature merged."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.parts import NONE, Kind, Split
from treekit.model.reach import ALL_NUMBERS, Reach, reaches
from treekit.model.tree import Tree
from treekit.model.values import Category, is_missing
from treekit.walk.packed import feature_categories
from treekit.walk.router import Matcher, Router, as_number

MAX_CONDITIONS = 10_000_000


@dataclass(frozen=True)
class Condition:
    """The values of one feature that a rule takes."""

    feature: str
    #: The numbers taken, exact in float64. None if the rule does not ask for a number.
    intervals: tuple[Interval, ...] | None
    #: The categories taken or, with `other`, the only ones not taken.
    categories: tuple[Category, ...]
    other: bool
    missing: bool
    _known: Matcher = field(repr=False, compare=False)

    def holds(self, value: Any) -> bool:
        """Tell whether a value meets the condition."""
        code = self._known.find(value)
        if code is None and is_missing(value):
            return self.missing
        if (code in map(self._known.exact.get, self.categories)) == self.other:
            return False
        if self.intervals is None:
            return True
        number = as_number(value)
        if number is None or number != number:
            return number is not None and self.missing
        return any(lower < (number, True) <= upper for lower, upper in self.intervals)


def explicit_split(tree: Tree, node: int) -> Split:
    """Return a split that lists every category of its feature that it takes by another name.

    "1" takes the branch of 1, and None the one for missing values, unless they have their own.
    """
    split = tree.split(node)
    known = tree.derived(_confusable).get(tree.feature.item(node))
    if not known or split.kind != Kind.CATEGORICAL:
        return split
    route = Router(split).route
    routes = {category: route(category) for category in known}
    branches = [
        branch._replace(categories=tuple(value for value in known if routes[value] == at))
        for at, branch in enumerate(split.branches)
    ]
    return split._replace(branches=branches)


def is_confusable(categories: Matcher) -> bool:
    """Tell whether one of a feature's categories can take a branch that does not list it."""
    return categories.has_lookalikes or any(map(is_missing, categories.exact))


def _confusable(tree: Tree) -> dict[int, list[Category]]:
    return {
        feature: list(matcher.exact)
        for feature, matcher in tree.derived(feature_categories).items()
        if is_confusable(matcher)
    }


def node_reaches(tree: Tree) -> dict[int, Reach]:
    """Return, for each node but the root, the values of its parent's feature that get to it."""
    return dict(reaches(tree, lambda node: explicit_split(tree, node)))


def cut_bounds(tree: Tree) -> dict[Cut, float]:
    """Return the last float64 below each cut."""
    _, numbers, closed, bounds = (part.tolist() for part in tree.cuts)
    ends = {cut: cut.number for cut in (BOTTOM, TOP)}
    return dict(zip(map(Cut, numbers, closed), bounds, strict=True)) | ends


def condition_at(tree: Tree, node: int) -> Condition:
    """Return what the path to a node demands of the feature that its parent asks about."""
    feature, reach = tree.feature.item(tree.parent[node]), tree.derived(node_reaches)[node]
    intervals = None if reach.numbers == ALL_NUMBERS else reach.numbers
    if intervals and tree.float32:
        bound = tree.derived(cut_bounds)
        intervals = tuple(
            Interval(*(Cut(bound[cut], cut != BOTTOM) for cut in stretch)) for stretch in intervals
        )
    known = tree.derived(feature_categories).get(feature) or Matcher(())
    return Condition(
        tree.feature_names[feature], intervals, tuple(reach.categories), *reach[2:], known
    )


def deciding_nodes(tree: Tree) -> Iterator[Collection[int]]:
    """Yield for each leaf one node for each feature on its path: the last to be asked about it.

    The nodes are a view that changes with the next leaf.
    """
    asked = _asked(tree)
    settled: dict[int, int] = {}
    undo: list[tuple[int, int]] = []
    columns = zip(asked, tree.shape.level.tolist(), tree.kind.tolist(), strict=True)
    for node, (feature, level, kind) in enumerate(columns):
        while len(undo) >= level > 0:
            key, earlier = undo.pop()
            settled[key] = earlier
            if earlier == NONE:
                del settled[key]
        if node:
            undo.append((feature, settled.get(feature, NONE)))
            settled[feature] = node
        if kind == Kind.LEAF:
            yield settled.values()


def condition_counts(tree: Tree) -> NDArray[np.intp]:
    """Return the number of conditions in each rule."""
    return np.array(list(map(len, deciding_nodes(tree))))


def check_condition_count(tree: Tree) -> None:
    """Refuse to list rules that would fill the memory, as a long chain's can."""
    may_exceed = tree.shape.level[tree.is_leaf].sum() > MAX_CONDITIONS
    if may_exceed and tree.derived(condition_counts).sum() > MAX_CONDITIONS:
        raise TreekitError(
            f"the rules have more than the limit of {MAX_CONDITIONS:,} conditions. Take them one "
            "by one as rules[i], prune the tree, or write it as text."
        )


def deciding_nodes_of(tree: Tree, leaf: int) -> list[int]:
    """Return what `deciding_nodes` does, for one leaf."""
    asked = tree.derived(_asked)
    return list({asked[node]: node for node in tree.shape.path(leaf)[1:]}.values())


def _asked(tree: Tree) -> list[int]:
    """Return the feature that leads to each node. A split without one is like no other."""
    return [
        -2 - node if feature == NONE else feature
        for node, feature in enumerate(tree.feature[tree.parent].tolist())
    ]
