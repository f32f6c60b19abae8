"""What is written on each branch."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce

from treekit.figure.view.links import Links
from treekit.figure.view.numbers import grouped
from treekit.figure.view.wording import Words, visible
from treekit.model.intervals import Cut
from treekit.model.reach import Reach, reaches
from treekit.model.shown import Known, shown_cuts
from treekit.model.tree import Tree
from treekit.model.values import Category
from treekit.threads import cached_property
from treekit.walk.packed import feature_categories

_CATEGORIES_LISTED = 3
_BOTTOM, _TOP = -math.inf, math.inf
#: A cut's number in writing, and whether that number is itself on the lower side.
Shown = tuple[str, bool]


class BranchWriter:
    """Writes the answer that leads along each branch."""

    def __init__(self, tree: Tree, links: Links, known: Mapping[int, Known]) -> None:
        self._tree, self._links, self._known = tree, links, known
        self.whole = {
            feature: values.ends_if_few
            for feature, values in known.items()
            if values.whole and _suit_whole_numbers(list(self.cuts.get(feature, ())))
        }

    @cached_property
    def cuts(self) -> dict[int, dict[float, Cut]]:
        """For each feature, the cut to show for each bound."""
        return shown_cuts(self._tree, self._known)

    @cached_property
    def texts(self) -> dict[int, dict[float, Shown]]:
        """For each feature, what `cuts` has for each bound, in writing."""
        return {
            feature: {bound: (grouped(number), closed) for bound, (number, closed) in cuts.items()}
            for feature, cuts in self.cuts.items()
        }

    @cached_property
    def _reach(self) -> dict[int, Reach]:
        return dict(reaches(self._tree))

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
        texts = self.texts[feature]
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
            # Unless it takes or lists all others, "any" needs saying what it stands for.
            is_plain = reach.other or tree.features[feature].exhaustive
            short = words.any_except.format(words.comma.join(map(category_text, rest)))
            return short, "" if is_plain else any_of(names, words)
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


def _floor(number: float) -> float:
    return number // 1 if math.isfinite(number) else number


def _whole_numbers(low: float, high: float, words: Words, ends: tuple[float, ...]) -> str:
    first, last = _floor(low) + 1, _floor(high)
    if first == last or (last == math.inf and (first,) == ends[1:]):
        return grouped(first)
    if first == -math.inf:
        return grouped(last) if (last,) == ends[:1] else words.whole_up_to.format(grouped(last))
    if last == math.inf:
        return words.at_least.format(grouped(first))
    return words.whole_between.format(grouped(first), grouped(last))
