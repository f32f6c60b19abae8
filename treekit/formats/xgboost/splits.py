"""XGBoost's features and categorical splits, which saved models and dumps have alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.formats.boosting import Labels, check_codes, code_split, label_split
from treekit.model.header import Header
from treekit.model.parts import ColumnOrder, Feature, Split, with_gaps

SEVERAL_OUTPUTS = (
    "leaves with several outputs (multi_output_tree) are not supported. Train with "
    'multi_strategy="one_output_per_tree".'
)
_TRIFLE_SHOWS_BELOW = 64


def tree_header(
    names: Sequence[str | None], order: ColumnOrder, asked: Any, labels: Labels
) -> Header:
    """Return what each tree takes in, given the feature of each categorical split."""
    features, coded = [], set(np.bincount(asked.clip(0, len(names))).nonzero()[0].tolist())
    for at, name in enumerate(names):
        named = at in coded and at in labels
        codes: Any = "floor" if at in coded and not named else None
        features.append(Feature(name, exhaustive=named, codes=codes, sparse_missing=True))
    return Header(features=tuple(features), order=order)


def with_learned_gaps(header: Header, feature: Any, missing_left: Any, threshold: Any) -> Header:
    """Mark the features whose splits send gaps now left and now right, as only training does.

    Also those with a branch that may have taken gaps alone, which its rule must not hide.
    """
    known = feature.clip(-1, len(header.features)) + 1
    left, right = (np.bincount(known, side) > 0 for side in (missing_left, ~missing_left))
    is_beyond = _may_be_beyond(known, threshold) & ~missing_left
    is_beyond |= _may_be_beyond(known, -threshold) & missing_left
    gaps = np.union1d(np.flatnonzero(left & right), known[is_beyond]) - 1
    return replace(header, features=with_gaps(header.features, gaps.tolist()))


def _may_be_beyond(feature: Any, threshold: Any) -> NDArray[np.bool_]:
    """Tell which thresholds may lie above all training values, to part the gaps from them.

    XGBoost puts those at max + abs(max) + a trifle, but does not save the maximum.
    """
    with np.errstate(all="ignore"):
        cuts = threshold.astype(np.float32)
        highest, second = np.full((2, feature.max(initial=0) + 1), -np.inf, np.float32)
        np.maximum.at(highest, feature, np.fmax(cuts, -np.inf))
        np.maximum.at(second, feature, np.where(cuts < highest[feature], cuts, -np.inf))
        short = highest.astype(np.float64).round(4).astype(np.float32)
        lacks_trifle = (highest > 0) & (highest < _TRIFLE_SHOWS_BELOW) & (highest == short)
        is_far = (highest >= (2 * second).clip(0)) & ~lacks_trifle
    return is_far[feature] & (cuts == highest[feature])


def is_weight(objective: object) -> bool:
    """Tell whether a node's cover is the weight of its rows. For other losses it is less."""
    return objective in ("reg:squarederror", "reg:linear")


class Listed(NamedTuple):
    """The nodes that list the codes which go right, in ascending order."""

    nodes: NDArray[Any]
    features: NDArray[Any]
    #: Where each one's codes start, and where the last one's end.
    edges: NDArray[Any]
    codes: NDArray[Any]


class CategorySplits:
    """Makes the splits of the listed nodes."""

    def __init__(self, header: Header, labels: Labels, listed: Listed) -> None:
        self._listed = listed
        self._labels = {at: own for at, own in labels.items() if header.features[at].exhaustive}
        if np.any(np.diff(listed.edges) < 1) or listed.codes.min(initial=0) < 0:
            raise ValueError("a split's categories are lacking or negative")
        if self._labels:
            highest = np.maximum.reduceat(listed.codes, listed.edges[:-1])
            check_codes(header, self._labels, listed.features, highest)

    def split(self, node: int, missing_left: bool) -> Split | None:
        """Return a listed node's split. XGBoost refuses an unknown name, but takes any code."""
        nodes, features, edges, codes = self._listed
        if (at := nodes.searchsorted(node)) == len(nodes) or nodes[at] != node:
            return None
        feature, own = features.item(at), dict.fromkeys(codes[edges[at] : edges[at + 1]].tolist())
        if (labels := self._labels.get(feature)) is None:
            return code_split(feature, own, go_left=False, missing_left=missing_left)
        left = set(range(len(labels))).difference(own)
        return label_split(feature, labels, left, missing_left=missing_left, lenient=False)
