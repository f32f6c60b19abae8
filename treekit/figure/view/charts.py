"""The data at one split, reduced to what a small chart shows. Places run from 0 to 1."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from treekit.figure.view.branches import category_text
from treekit.figure.view.items import Item
from treekit.figure.view.numbers import grouped
from treekit.figure.view.outcomes import Axis, Bar
from treekit.figure.view.view import View
from treekit.model.parts import Kind
from treekit.model.values import is_missing, plain, rounded

_BINS = 24
_POINTS = 250
_CATEGORIES = 5


class NumberChart(NamedTuple):
    """A histogram stacked by class or, for a predicted number, a scatter."""

    #: The place and text of each cut, and of the two ends.
    cuts: list[tuple[float, str]]
    ends: list[tuple[float, str]]
    #: (left, right, colours and heights)
    bins: list[tuple[float, float, Bar]]
    points: list[tuple[float, float]]
    #: (left, right, height) of each branch's average
    means: list[tuple[float, float, float]]


class CategoryChart(NamedTuple):
    """The most frequent categories, each with a bar as long as its number of rows."""

    bars: list[tuple[str, Bar]]


def chart(view: View, item: Item) -> NumberChart | CategoryChart | None:
    """Return the chart of the rows that reach a question, if any do."""
    evidence, feature = view.evidence, view.tree.feature.item(item.node)
    if evidence is None:
        return None
    rows = evidence.rows_of(item.node)
    actual = None if evidence.actual is None else evidence.actual[rows, 0]
    if view.tree.kind[item.node] == Kind.CATEGORICAL:
        return _categories(view, item.node, evidence.values(feature)[rows], actual)
    numbers = evidence.compared(feature)[rows].astype(np.float64)
    finite = np.abs(numbers) < 1e300
    if not finite.any():
        return None
    return _numbers(view, item, numbers[finite], None if actual is None else actual[finite])


def _groups(view: View, actual: Any, size: int) -> list[tuple[str, Any]]:
    """Return each colour, and which rows have it."""
    if actual is None or view.outcomes.axes or view.outcomes.many_classes:
        return [(view.theme.edge, np.ones(size, bool))]
    return [(colour, actual == at) for at, colour in enumerate(view.outcomes.class_colours[0])]


def _categories(view: View, node: int, values: Any, actual: Any) -> CategoryChart | None:
    names = np.array(
        [view.words.missing if is_missing(v) else category_text(plain(v)) for v in values], object
    )
    ranked = [name for name, _ in Counter(names).most_common()]
    shown = ranked
    if len(ranked) > _CATEGORIES:  # A category that has a branch to itself must not be left out.
        listed = view.tree.categories[view.tree.shape.children(node)]
        alone = {category_text(own[0]) for own in listed if own and len(own) == 1}
        shown = sorted(ranked, key=lambda name: name not in alone)[: _CATEGORIES - 1]
    masks = [(name, names == name) for name in shown]
    if len(shown) < len(ranked):
        masks.append((view.words.any_other, ~np.any([mask for _, mask in masks], axis=0)))
    longest, groups = (
        max((mask.sum() for _, mask in masks), default=0),
        _groups(view, actual, len(names)),
    )
    bars = [
        (name, [(colour, float(np.sum(mask & rows) / longest)) for colour, rows in groups])
        for name, mask in masks
    ]
    return CategoryChart(bars) if bars else None


def _numbers(view: View, item: Item, numbers: Any, actual: Any) -> NumberChart:
    shown = view.branches.cuts.get(view.tree.feature.item(item.node), {})
    edges = {
        edge
        for child in item.children
        if child.node != item.node
        for stretch in view.links.stretches(child.node)
        for edge in stretch
    }
    bounds = sorted(bound for bound in edges & shown.keys() if abs(bound) < 1e300)
    low, high = float(numbers.min()), float(numbers.max())
    first, last = min([low, *bounds]), max([high, *bounds])
    margin = (last - first) / (2 * _BINS) or max(abs(first), 1.0)
    axis = Axis(first - margin, last + margin, None, 3)
    cuts = [(axis.place(bound), grouped(shown[bound].number)) for bound in bounds]
    ends = [(axis.place(end), grouped(rounded(end, 3))) for end in dict.fromkeys((low, high))]
    stretches = list(pairwise([axis.low, *bounds, axis.high]))
    if actual is None or not view.evidence or not view.outcomes.axes:
        return NumberChart(
            cuts,
            ends,
            _histogram(_groups(view, actual, len(numbers)), numbers, stretches, axis),
            [],
            [],
        )
    heights = Axis(*view.evidence.target_range, None, 3)
    every = -(-len(numbers) // _POINTS)
    points = [
        (axis.place(x), heights.place(y))
        for x, y in zip(numbers[::every], actual[::every], strict=True)
    ]
    means = [
        (axis.place(left), axis.place(right), heights.place(inside.mean()))
        for left, right in stretches
        if len(inside := actual[(left < numbers) & (numbers <= right)])
    ]
    return NumberChart(cuts, ends, [], points, means)


def _histogram(
    groups: list[tuple[str, Any]], numbers: Any, stretches: list[Any], axis: Axis
) -> list[Any]:
    """Bin each side of a cut on its own, so that no bar straddles one."""
    edges = [axis.low]
    for left, right in stretches:
        count = max(1, round((axis.place(right) - axis.place(left)) * _BINS))
        edges += np.linspace(left, right, count + 1)[1:].tolist()
    bins = (np.searchsorted(edges, numbers) - 1).clip(0, len(edges) - 2)
    counts = np.array([np.bincount(bins[rows], minlength=len(edges) - 1) for _, rows in groups])
    heights = (counts / counts.sum(axis=0).max()).T.tolist()
    return [
        (
            axis.place(left),
            axis.place(right),
            [(colour, h) for (colour, _), h in zip(groups, stack, strict=True) if h],
        )
        for (left, right), stack in zip(pairwise(edges), heights, strict=True)
    ]
