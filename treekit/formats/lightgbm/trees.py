"""Read the trees of a LightGBM model. Each one's splits come first, and then its leaves."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from treekit.errors import TreekitError
from treekit.formats.boosting import (
    Labels,
    check_codes,
    code_split,
    label_split,
    with_integers,
    with_missing,
)
from treekit.formats.lightgbm.features import read_features
from treekit.formats.lightgbm.text import ModelText
from treekit.formats.options import ReadOptions
from treekit.model.header import Header
from treekit.model.intervals import Cut, Interval
from treekit.model.parts import NONE, Split, with_gaps
from treekit.model.stack import Stack, threshold_split

# The parts of `decision_type`. Without either kind of missing value, NaN counts as 0.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8
_WHOLE_FIELDS = ("left_child", "right_child", "split_feature", "decision_type")
#: A number no larger than this counts as 0.
_TINY = float(np.float32(1e-35))
_ZERO = Interval(Cut(-_TINY, False), Cut(_TINY, True))


class _Nodes:
    """The arrays of all trees."""

    def __init__(self, model: ModelText) -> None:
        self._model = model
        sets = ("cat_boundaries", "cat_threshold") * model.has_line("cat_threshold=")
        given = model.numbers((*_WHOLE_FIELDS, *sets), ("threshold", "leaf_value"))
        #: Where each categorical split's bits lie, and the words that hold them.
        self.sets = [given[name] for name in sets]
        _, values, leaves = given["leaf_value"]
        if leaves.min() < 1:
            raise ValueError("a tree has no leaves")
        self.leaves, self.counts, inner = leaves, 2 * leaves - 1, leaves - 1
        self.starts = self.counts.cumsum() - self.counts
        # A leaf's index in its tree. The splits, which come before the leaves, count up to -1.
        index = np.arange(self.counts.sum()) - (self.starts + inner).repeat(self.counts)
        # Each node's entry in the splits' fields, which for a leaf is the tree's padding.
        pads = leaves.cumsum() - 1
        entries = np.minimum(index, 0) + pads.repeat(self.counts)
        each, first = inner.repeat(leaves), self.starts.repeat(leaves)

        def spread(padded: Any, blank: Any) -> Any:
            padded[pads] = blank
            return padded.take(entries)

        def child(name: str) -> Any:
            # Leaf n is written ~n. A split that is not there becomes the root, which is refused.
            own = given[name].expecting(inner)
            sign = own >> 63
            return spread((own ^ sign) * (own < each) + (each & sign) + first, NONE)

        self.left, self.right = child("left_child"), child("right_child")
        self.feature = spread(given["split_feature"].expecting(inner), NONE)
        self.decision = spread(given["decision_type"].expecting(inner).astype(np.uint8), 0)
        self.threshold = spread(_as_compared(given["threshold"].expecting(inner)), np.nan)
        is_leaf = index >= 0
        self.values = np.full(len(index), np.nan)
        self.values[is_leaf] = np.delete(values, pads + np.arange(1, len(pads) + 1))
        # A leaf's id is its index, as `pred_leaf` gives it. The splits' ids follow.
        self.ids = np.add(index, self.counts.repeat(self.counts), out=index, where=~is_leaf)

    def missing_left(self) -> Any:
        """Tell for each node whether NaN goes left."""
        has_default = self.decision & (_ZERO_IS_MISSING | _NAN_IS_MISSING) != 0
        goes_left = np.where(has_default, self.decision & _DEFAULT_LEFT != 0, self.threshold >= 0)
        return goes_left & (self.decision & _CATEGORICAL == 0)

    def details(self, number: int, nodes: slice) -> dict[str, Any]:
        """Return a tree's counts of rows, if it has them."""
        own, names = slice(number, number + 1), ("internal_count", "leaf_count")
        inner, leaves = (self._model.field(name, own)[0].split() for name in names)
        if len(inner) + 1 == len(leaves) == self.leaves[number]:
            with suppress(ValueError, OverflowError):
                rows = np.array(list(map(int, inner + leaves)), np.int64)
                return {"rows": rows} if rows[0] > 0 <= rows.min() else {}
        return {}


class _Codes:
    """The codes that go left at each categorical split, which the file has as sets of bits."""

    def __init__(self, nodes: _Nodes) -> None:
        self.nodes = (nodes.decision & _CATEGORICAL > 0).nonzero()[0]
        self.highest = self.nodes
        if not len(self.nodes):
            return
        if not nodes.sets:
            raise ValueError("a categorical split has no categories")
        edges, self._words = nodes.sets
        trees = nodes.starts.searchsorted(self.nodes, "right") - 1
        sets = nodes.threshold[self.nodes]
        if not np.all((sets >= 0) & (sets < edges.counts[trees] - 1)):
            raise ValueError("a categorical split has no categories")
        spans = edges.padded[edges.starts()[trees] + sets.astype(np.intp) + [[0], [1]]]
        if spans.min() < 0 or np.any(spans > self._words.counts[trees]):
            raise ValueError("a tree has too few numbers in cat_threshold")
        self._starts, self._stops = spans + self._words.starts()[trees]
        words = self._words.padded.astype(np.uint32)
        filled = np.append(-1, (words > 0).nonzero()[0])
        last = filled[filled.searchsorted(self._stops) - 1]
        if np.any(last < self._starts):
            raise ValueError("a categorical split has no categories")
        #: For each of the nodes, the highest of its codes.
        self.highest = 32 * (last - self._starts) + np.frexp(words[last])[1] - 1

    def of(self, node: int) -> list[int]:
        """Return the codes of one split."""
        at = self.nodes.searchsorted(node)
        words = self._words.padded[self._starts[at] : self._stops[at]].astype("<u4")
        return np.unpackbits(words.view(np.uint8), bitorder="little").nonzero()[0].tolist()


def _as_compared(thresholds: Any) -> Any:
    """Move the thresholds among the numbers that count as 0 to their edge."""
    near = np.flatnonzero((thresholds >= -_TINY) & (thresholds < _TINY))
    thresholds[near] = np.where(thresholds[near] < 0, np.nextafter(-_TINY, -1), _TINY)
    return thresholds


def read_stack(model: ModelText, options: ReadOptions) -> Stack:
    """Return the trees."""
    if model.has_line("is_linear=1"):
        raise TreekitError("linear leaves (linear_tree) are not supported. Train without them.")
    nodes = _Nodes(model)
    codes = _Codes(nodes)
    header, labels = read_features(model, options, set(nodes.feature[codes.nodes].tolist()))
    asked = nodes.feature.compress(nodes.decision & _NAN_IS_MISSING != 0)
    gaps = np.bincount(asked.clip(0, len(header.features))).nonzero()[0].tolist()
    header = replace(header, features=with_gaps(header.features, gaps))
    header = with_integers(header, nodes.feature, nodes.threshold, "float32")
    splits = _Splits(nodes, codes, header, labels)
    unusual = nodes.decision & (_CATEGORICAL | _ZERO_IS_MISSING) != 0
    return Stack(
        header=header,
        counts=nodes.counts,
        left=nodes.left,
        right=nodes.right,
        feature=nodes.feature,
        threshold=nodes.threshold,
        closed=True,
        float32=False,
        missing_left=splits.missing_left,
        values=nodes.values[:, None],
        ids=nodes.ids,
        unusual=np.flatnonzero(unusual | splits.is_named),
        unusual_split=splits.split,
        details=nodes.details,
    )


class _Splits:
    """Makes the splits that are more than a threshold."""

    def __init__(self, nodes: _Nodes, codes: _Codes, header: Header, labels: Labels) -> None:
        self._nodes, self._codes, self._labels = nodes, codes, labels
        self.missing_left = nodes.missing_left()
        named = np.zeros(len(header.features) + 2, bool)
        named[1:][list(labels)] = True
        #: For each node: whether its feature has named categories.
        self.is_named = named.take(nodes.feature + 1, mode="clip")
        if labels:
            check_codes(header, labels, nodes.feature[codes.nodes], codes.highest)
            self._check_ordered(header)

    def _check_ordered(self, header: Header) -> None:
        """Check the splits at which the codes of named categories meet a threshold."""
        nodes = self._nodes
        ordered = (self.is_named & (nodes.decision & _CATEGORICAL == 0)).nonzero()[0]
        threshold = nodes.threshold[ordered]
        needed = np.where(threshold < np.inf, np.trunc(threshold) + 1, 0)
        check_codes(header, self._labels, nodes.feature[ordered], needed)
        lowest = nodes.decision[ordered] & _ZERO_IS_MISSING != 0  # The first code that is no gap.
        if np.any((threshold < lowest) & ~self.missing_left[ordered]):
            raise ValueError("a threshold is below every category")

    def split(self, node: int) -> Split:
        nodes, missing_left = self._nodes, self.missing_left.item(node)
        feature, threshold = nodes.feature.item(node), nodes.threshold.item(node)
        labels = self._labels.get(feature)
        codes = self._codes.of(node) if nodes.decision[node] & _CATEGORICAL else None
        zero_is_missing = nodes.decision[node] & _ZERO_IS_MISSING
        if labels is None and codes is not None:
            return code_split(feature, codes, go_left=True, missing_left=False)
        if labels is None:
            return with_missing(threshold_split(feature, Cut(threshold, True), missing_left), _ZERO)
        if codes is None:  # Ordered categories, whose codes meet a threshold.
            codes = [
                code
                for code in range(len(labels))
                if (missing_left if zero_is_missing and code == 0 else code <= threshold)
            ]
        return label_split(feature, labels, set(codes), missing_left=missing_left, lenient=True)
