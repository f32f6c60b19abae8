"""Which splits are joined into one, and what is written on each branch."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from treekit.figure.view.numbers import grouped
from treekit.figure.view.wording import Words, visible
from treekit.model.parts import NONE, Kind
from treekit.model.reach import reaches
from treekit.model.shown import Known, shown_cuts
from treekit.model.tree import Tree
from treekit.model.values import Category
from treekit.walk.packed import feature_categories

_CATEGORIES_LISTED = 3
_BOTTOM, _TOP = -math.inf, math.inf


class Links(NamedTuple):
    """For each node of the tree, its place once consecutive splits on one feature are joined."""

    #: The node has become part of the split above it.
    joined: list[bool]
    parent: list[int]
    #: A numeric branch takes the numbers above `low`, up to and including `high`.
    low: list[float]
    high: list[float]
    missing: list[bool]
    #: The lower stretches of each branch that takes several.
    further: dict[int, list[tuple[float, float]]]

    def stretches(self, node: int) -> list[tuple[float, float]]:
        """Return the `low` and `high` of each stretch of numbers that a branch takes."""
        return [*self.further.get(node, ()), (self.low[node], self.high[node])]


def join_splits(tree: Tree, *, join: bool, max_depth: int | None) -> Links:
    """Join each split to its parent if both ask the same kind of question about one feature."""
    above = tree.parent
    joined = (
        (tree.feature != NONE)
        & (tree.feature == tree.feature[above])
        & (tree.kind == tree.kind[above])
    )
    joined &= (
        join & (above != NONE) & (tree.shape.level < (math.inf if max_depth is None else max_depth))
    )
    scattered = np.zeros(tree.node_count, bool)
    scattered[above[tree.has("also")]] = True
    joined &= ~scattered & ~scattered[above]
    nodes, _, _, bounds = tree.cuts
    starts, splits = np.full(len(bounds), -np.inf), above[nodes]
    starts[1:] = np.where(splits[1:] == splits[:-1], bounds[:-1], -np.inf)
    low, high = np.full((2, tree.node_count), -np.inf)
    np.maximum.at(low, nodes, starts)
    np.maximum.at(high, nodes, bounds)
    further: dict[int, list[tuple[float, float]]] = {}
    for at in np.flatnonzero(bounds < high[nodes]).tolist():
        further.setdefault(nodes.item(at), []).append((starts.item(at), bounds.item(at)))
    links = Links(
        joined.tolist(), above.tolist(), low.tolist(), high.tolist(), tree.missing.tolist(), further
    )
    for node in np.flatnonzero(joined[above] & (above != NONE)).tolist():
        through = links.parent[node]
        links.parent[node] = links.parent[through]
        links.low[node] = max(links.low[node], links.low[through])
        links.high[node] = min(links.high[node], links.high[through])
        links.missing[node] &= links.missing[through]
    return links


class BranchWriter:
    """Writes the answer that leads along each branch."""

    def __init__(self, tree: Tree, links: Links, known: Mapping[int, Known]) -> None:
        self._tree, self._links = tree, links
        self.cuts = shown_cuts(tree, known)
        self._texts = {
            feature: {bound: (grouped(number), closed) for bound, (number, closed) in cuts.items()}
            for feature, cuts in self.cuts.items()
        }
        self.whole = {
            feature: values.ends_if_few
            for feature, values in known.items()
            if values.whole and _suit_whole_numbers(list(self.cuts.get(feature, ())))
        }
        self._reach = dict(reaches(tree)) if np.any(tree.kind == Kind.CATEGORICAL) else {}

    def numeric(self, node: int, feature: int, words: Words) -> str:
        """Write a numeric branch; the text is empty if no number takes it."""
        links = self._links
        if node not in links.further:
            return self._stretch(links.low[node], links.high[node], feature, words)
        texts = [self._stretch(*stretch, feature, words) for stretch in links.stretches(node)]
        return reduce(words.either.format, texts)

    def _stretch(self, low: float, high: float, feature: int, words: Words) -> str:
        if low >= high:
            return ""
        if low == _BOTTOM and high == _TOP:
            return words.any_number
        if feature in self.whole:
            return _whole_numbers(low, high, words, self.whole[feature])
        texts = self._texts[feature]
        if high == _TOP:
            start, closed = texts[low]
            return (words.over if closed else words.at_least).format(start)
        end, closed = texts[high]
        below = (words.up_to if closed else words.under).format(end)
        if low == _BOTTOM:
            return below
        start, closed = texts[low]
        return words.between.format(
            (words.over if closed else words.starting_at).format(start), below
        )

    def categorical(self, node: int, words: Words, *, shorten: bool) -> tuple[str, str]:
        """Write the categories still possible; if not all fit, give the whole list as well."""
        tree, reach = self._tree, self._reach[node]
        feature = tree.feature.item(tree.parent[node])
        own = tree.categories[node] or ()
        names = list(map(category_text, reach.possible(own)))
        if self._takes_unlisted(node, feature):
            names.append(words.any_other if names or self._lists_any(feature) else words.any_number)
        if len(names) <= _CATEGORIES_LISTED or not shorten:
            return any_of(names, words), ""
        rest = self._sibling_categories(node)
        if rest is not None and 0 < len(rest) < _CATEGORIES_LISTED + 1:
            return words.any_except.format(words.comma.join(map(category_text, rest))), ""
        short = words.and_more.format(words.comma.join(names[:2]), len(names) - 2)
        return short, any_of(names, words)

    def _takes_unlisted(self, node: int, feature: int) -> bool:
        """Tell whether a branch has to say that it takes categories beyond its own list."""
        all_listed = self._tree.categories[node] and self._tree.features[feature].exhaustive
        return self._reach[node].other and not all_listed

    def _lists_any(self, feature: int) -> bool:
        return bool(self._tree.derived(feature_categories)[feature].exact)

    def _sibling_categories(self, node: int) -> list[Category] | None:
        """Return what the other branch of a two-way split takes, if that can be listed."""
        tree, parent = self._tree, self._links.parent[node]
        siblings = tree.shape.children(parent) if tree.shape.child_count[parent] == 2 else []
        if node not in siblings:
            return None
        sibling = siblings[siblings[0] == node]
        if self._takes_unlisted(sibling, tree.feature.item(parent)):
            return None
        return self._reach[sibling].possible(tree.categories[sibling] or ())


def category_text(category: object) -> str:
    """Write a category, or a value that is to be compared with categories."""
    return grouped(category) if type(category) is float else visible(category)


def any_of(names: Sequence[str], words: Words) -> str:
    """List alternatives."""
    if len(names) < 2:
        return "".join(names)
    return words.either.format(words.comma.join(names[:-1]), names[-1])


def _suit_whole_numbers(bounds: list[float]) -> bool:
    return all(abs(bound) < 2**53 for bound in bounds) and len(
        {math.floor(b) for b in bounds}
    ) == len(bounds)


def _whole_numbers(low: float, high: float, words: Words, ends: tuple[float, ...]) -> str:
    first, last = float(np.floor(low) + 1), float(np.floor(high))
    if first == last or (last == math.inf and (first,) == ends[1:]):
        return grouped(first)
    if first == -math.inf:
        return grouped(last) if (last,) == ends[:1] else words.whole_up_to.format(grouped(last))
    if last == math.inf:
        return words.at_least.format(grouped(first))
    return words.whole_between.format(grouped(first), grouped(last))
