"""A tree as a table of two-way comparisons, which is all that the batch walker runs.

A wider split becomes a binary search over its cuts, or over the codes of its categories.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.float32 import floor32
from treekit.model.parts import NONE, Kind
from treekit.model.totals import node_sizes
from treekit.model.tree import Tree
from treekit.model.values import is_missing
from treekit.walk.plain import PlainWalker, halves
from treekit.walk.router import Matcher

#: The compiled walker transposes this many rows at a time, into lines of this length. The
#: spare room keeps the lines from competing for one set of the processor's cache.
BLOCK, PITCH = 256, 272
#: Asking a whole block one question costs as much as one step for this share of its rows.
_BUSY_SHARE = 0.045
_MOST_BUSY = 96


class Slots(NamedTuple):
    """One entry for each slot. A row starts in slot 0; a final slot leads to itself."""

    column: NDArray[np.uint32]
    bound: NDArray[Any]
    #: The next slot for a value up to `bound`. A higher value goes to the slot after that.
    low: NDArray[np.uint32]
    missing: NDArray[np.uint32]
    #: In a final slot: the leaf, or `~node` for a split that has no branch for the value.
    end: NDArray[np.intp]
    #: Where `column` starts in a transposed block.
    offset: NDArray[np.uint32]
    #: Not one for each slot: the slots that many rows are expected to pass, in order.
    busy: NDArray[np.uint32]


def feature_categories(tree: Tree) -> dict[int, Matcher]:
    """Number the categories of each feature that has a categorical split."""
    codes: dict[int, dict[Any, int]] = defaultdict(dict)
    nodes = np.flatnonzero(tree.kind[tree.parent[1:]] == Kind.CATEGORICAL) + 1
    for feature, listed in zip(
        tree.feature[tree.parent[nodes]].tolist(), tree.categories[nodes], strict=True
    ):
        known = codes[feature]
        for category in listed or ():
            known.setdefault(category, len(known))
    return {feature: Matcher(known.items()) for feature, known in codes.items()}


class Packed:
    """The slots of one tree. Get it with `tree.derived(Packed)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.categories = tree.derived(feature_categories)
        #: Each column of the walker's input: a feature, and whether it holds category codes.
        self.inputs: list[tuple[int, bool]] = []
        #: The source's own words for branches, which a value may be instead of a category.
        self.keys: set[str] = set(tree.label[tree.has("label")])
        self._gaps = {
            feature: [code for value, code in matcher.exact.items() if is_missing(value)]
            for feature, matcher in self.categories.items()
        }
        self._slots = self._pack()
        self._variants: dict[tuple[bool, bool], Slots] = {}

    def slots(self, dtype: Any, *, by_feature: bool) -> Slots:
        """Return the slots for input of one type, with a column for each feature or each input."""
        key = (dtype == np.float32, by_feature)
        if key not in self._variants:
            slots = self._slots
            if dtype == np.float32:
                slots = slots._replace(bound=floor32(slots.bound))
            if by_feature:
                features = np.array([feature for feature, _ in self.inputs] or [0], np.uint32)
                column = features[slots.column]
                slots = slots._replace(column=column, offset=column * np.uint32(PITCH))
            self._variants[key] = slots
        return self._variants[key]

    @cached_property
    def is_exact(self) -> bool:
        """Whether one code for each value is enough to route it as the plain walker does."""
        return not any(matcher.has_lookalikes for matcher in self.categories.values())

    def _pack(self) -> Slots:
        tree, size = self._tree, self._tree.node_count
        splits = np.flatnonzero(tree.kind != Kind.LEAF)
        wanted = tree.feature[splits] * 2 + (tree.kind[splits] == Kind.CATEGORICAL)
        inputs, columns = np.unique(wanted, return_inverse=True)
        self.inputs = [(code // 2, bool(code % 2)) for code in inputs.tolist()]

        # A target is a node, `size + node` for stopping at one, or a further step of a search.
        column = np.zeros(2 * size, np.intp)
        column[splits] = columns
        bound, low, high = (np.append(part, np.full(size, NONE)) for part in tree.derived(halves))
        missing = np.arange(2 * size) % size + size
        missing[tree.parent[tree.missing]] = np.flatnonzero(tree.missing)
        steps: list[tuple[int, float, int, int]] = []
        for node in splits[np.isnan(bound[splits])].tolist():
            bound[node], low[node], high[node] = self._search(node, *self._stretches(node), steps)
        owners, *searches = np.array(steps).reshape(-1, 4).T
        owners = owners.astype(np.intp)
        bound, low, high = (
            np.append(part, more.astype(part.dtype))
            for part, more in zip((bound, low, high), searches, strict=True)
        )
        ends = np.concatenate([np.arange(size), ~np.arange(size), owners])
        return _lay_out(
            np.append(column, column[owners]),
            bound,
            low,
            high,
            np.append(missing, missing[owners]),
            ends,
            node_sizes(tree),
        )

    def _stretches(self, node: int) -> tuple[list[float], list[int]]:
        """Return a split's ascending bounds, and the target of the values up to each."""
        router, children = self._tree.derived(PlainWalker).router(node)
        stop = self._tree.node_count + node
        if router.split.kind == Kind.NUMERIC:
            return router.bounds, [children[at] for at in router.ascending]
        other, missing = (
            stop if at is None else children[at] for at in (router.other, router.missing)
        )
        feature = self._tree.feature.item(node)
        codes = self.categories[feature].exact
        listed = dict.fromkeys(self._gaps[feature], missing)
        listed |= {codes[value]: children[at] for value, at in router.matcher.exact.items()}
        stretches = {code - 1: other for code in listed} | listed | {np.inf: other}
        bounds = sorted(stretches)
        return bounds, [stretches[bound] for bound in bounds]

    def _search(
        self, node: int, bounds: list[float], targets: list[int], steps: list[Any]
    ) -> tuple[float, int, int]:
        """Join neighbouring stretches in pairs until one comparison is left, and return it."""
        while len(targets) > 2:
            joined = []
            for at in range(0, len(targets) - 1, 2):
                if targets[at] == targets[at + 1]:
                    joined.append(targets[at])
                    continue
                joined.append(2 * self._tree.node_count + len(steps))
                steps.append((node, bounds[at], targets[at], targets[at + 1]))
            odd = len(targets) - len(targets) % 2
            bounds, targets = bounds[1::2] + bounds[odd:], joined + targets[odd:]
        return bounds[0], targets[0], targets[-1]


def _lay_out(
    column: Any, bound: Any, low: Any, high: Any, missing: Any, ends: Any, sizes: Any
) -> Slots:
    """Give each comparison's two targets neighbouring slots. A target may get several."""
    compares = np.flatnonzero(low != NONE)
    targets = np.append(0, np.column_stack([low[compares], high[compares]]))
    unplaced = np.ones(len(low), bool)
    unplaced[targets] = False
    targets = np.append(targets, missing[compares][unplaced[missing[compares]]])
    own = np.arange(len(targets))
    slot_of, pair_of = np.zeros(len(low), np.intp), np.zeros(len(low), np.intp)
    slot_of[targets] = own
    pair_of[compares] = 1 + 2 * np.arange(len(compares))
    final = low[targets] == NONE
    shares = np.where(final, 0, sizes[ends[targets].clip(0)])
    busy = np.flatnonzero(shares > _BUSY_SHARE * sizes[0])[:_MOST_BUSY]
    return Slots(
        column[targets].astype(np.uint32),
        np.where(final, np.inf, bound[targets]),
        np.where(final, own, pair_of[targets]).astype(np.uint32),
        np.where(final, own, slot_of[missing[targets]]).astype(np.uint32),
        ends[targets],
        (column[targets] * PITCH).astype(np.uint32),
        busy.astype(np.uint32),
    )
