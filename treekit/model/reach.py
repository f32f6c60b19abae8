"""What the splits above a node have already settled about a feature."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from treekit.model.intervals import BOTTOM, TOP, Cut, Interval
from treekit.model.parts import NONE, Kind, Split
from treekit.model.tree import Tree
from treekit.model.values import Category

ALL_NUMBERS = (Interval(BOTTOM, TOP),)


class Categories(Collection[Category]):
    """An ordered set. One that extends another shares its memory, so a long chain stays linear."""

    def __init__(self, values: Iterable[Category] = ()) -> None:
        self._places = {value: at for at, value in enumerate(values)}
        self._size = len(self._places)

    def extended(self, values: Iterable[Category]) -> "Categories":
        """Return the set with further values."""
        longer = copy(self) if self._size == len(self._places) > 0 else Categories(self)
        for value in values:
            longer._places.setdefault(value, len(longer._places))
        longer._size = len(longer._places)
        return longer

    def __contains__(self, value: Any) -> bool:
        return self._places.get(value, self._size) < self._size

    def __iter__(self) -> Iterator[Category]:
        return islice(self._places, self._size)

    def __len__(self) -> int:
        return self._size


class Reach(NamedTuple):
    """The values of one feature that can get to a node."""

    #: The stretches of numbers that can, from low to high.
    numbers: tuple[Interval, ...] = ALL_NUMBERS
    #: The categories that can, or with `other`, the only ones that cannot.
    categories: Categories = Categories()
    other: bool = True
    missing: bool = True

    @property
    def has_values(self) -> bool:
        """Whether any value that is not missing gets here."""
        return bool(self.numbers and (self.other or self.categories))

    def within(self, listed: tuple[Category, ...]) -> tuple[Category, ...]:
        """Return those of the listed categories that can get here."""
        return tuple(value for value in listed if (value in self.categories) != self.other)

    def possible(self, own: tuple[Category, ...]) -> list[Category]:
        """Return the named categories that get here, through a branch that lists `own`."""
        if not self.other:
            return list(self.categories)
        # Beside "any other", None is listed only because an encoder took it for an unknown value.
        named = self.within(own)
        return [value for value in named if value is not None] or list(named)


def reaches(
    tree: Tree, split_of: Callable[[int], Split] | None = None, path: Sequence[int] | None = None
) -> Iterator[tuple[int, Reach]]:
    """Yield each node but the root, with the values of its parent's feature that get to it.

    With a `path` from the root, only its nodes are visited.
    """
    split_of, intervals = split_of or tree.split, tree.derived(_branch_intervals)
    parents, earlier, missing = tree.derived(_links)
    found = {NONE: Reach()}
    listed: dict[int, tuple[tuple[Category, ...], bool]] = {}
    for node in range(1, tree.node_count) if path is None else path[1:]:
        numbers, categories, other, gaps = found[earlier[node]]
        if (own := intervals[node]) is not None:
            if numbers is not ALL_NUMBERS:
                own = tuple(part for interval in own for part in _overlap(interval, numbers))
            numbers = own
        else:
            if node not in listed:
                children = tree.shape.children(parents[node])
                listed |= zip(children, _listed(split_of(parents[node])), strict=True)
            categories, other = _narrowed(found[earlier[node]], *listed.pop(node))
        found[node] = reach = Reach(numbers, categories, other, gaps and missing[node])
        yield node, reach


def _branch_intervals(tree: Tree) -> list[tuple[Interval, ...] | None]:
    """Return the numbers that each branch of a numeric split takes."""
    is_numeric = (tree.kind[tree.parent] == Kind.NUMERIC).tolist()
    intervals: list[Any] = [() if numeric else None for numeric in is_numeric]
    nodes, numbers, closed = (part.tolist() for part in tree.cuts[:3])
    lower = BOTTOM
    for node, upper in zip(nodes, map(Cut, numbers, closed), strict=True):
        intervals[node] += (Interval(lower, upper),)
        lower = BOTTOM if upper == TOP else upper
    return intervals


def _links(tree: Tree) -> tuple[list[int], list[int], list[bool]]:
    """Return each node's parent, its nearest ancestor by the same feature, and `missing`."""
    ends, earlier = tree.shape.end.tolist(), [NONE] * tree.node_count
    above: dict[int, list[int]] = defaultdict(list)
    for node, feature in enumerate(tree.feature[tree.parent[1:]].tolist(), 1):
        answered = above[feature]
        while answered and ends[answered[-1]] <= node:
            answered.pop()
        if answered:
            earlier[node] = answered[-1]
        answered.append(node)
    return tree.parent.tolist(), earlier, tree.missing.tolist()


def _listed(split: Split) -> Iterator[tuple[tuple[Category, ...], bool]]:
    """Yield the categories that each branch takes or, if it takes all others, those it leaves."""
    for branch in split.branches:
        if branch.other:
            others = (rest for rest in split.branches if rest is not branch)
            yield tuple(value for rest in others for value in rest.categories), True
        else:
            yield branch.categories, False


def _narrowed(before: Reach, listed: tuple[Category, ...], other: bool) -> tuple[Categories, bool]:
    if not other:
        return Categories(before.within(listed)), False
    if before.other:
        return before.categories.extended(listed), True
    left = set(listed)
    return Categories(value for value in before.categories if value not in left), False


def _overlap(interval: Interval, stretches: Sequence[Interval]) -> Iterator[Interval]:
    at = bisect_right(stretches, interval.lower, key=itemgetter(1))
    while at < len(stretches) and stretches[at].lower < interval.upper:
        lower, upper = stretches[at]
        yield Interval(max(lower, interval.lower), min(upper, interval.upper))
        at += 1
