"""Read fitted scikit-learn trees."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.formats.boosting import label_split
from treekit.model.builder import Cursor, Step
from treekit.model.header import Header
from treekit.model.intervals import Cut
from treekit.model.parts import NONE, Feature, Output, Split, with_gaps
from treekit.model.stack import NO_NODES, Stack, linked, threshold_split, without_orphans
from treekit.model.tree import Tree
from treekit.model.values import as_category, as_label, plain

# Values of `split_kind`, from scikit-learn 1.10 on.
_BITSET, _HASH = 1, 2
_LARGEST = float(np.finfo(np.float32).max)
#: scikit-learn 1.6 can fit a threshold of NaN, which sends every number right, as this does.
_BELOW_ALL = -1e39


def check_fitted(estimator: Any, attribute: str) -> None:
    """Refuse an estimator that lacks an attribute set by `fit`."""
    if not hasattr(estimator, attribute):
        raise TreekitError(
            f"this {type(estimator).__name__} is not fitted. Call its fit method first."
        )


def read_outputs(estimator: Any) -> tuple[Output, ...]:
    """Return an estimator's outputs."""
    count = getattr(estimator, "n_outputs_", 1)
    if not hasattr(estimator, "classes_"):
        return (Output(),) * count
    each = [estimator.classes_] if count == 1 else estimator.classes_
    # A date would come out of `tolist` as a number.
    each = [own if own.dtype.kind in "mM" else own.tolist() for own in map(np.asarray, each)]
    return tuple(Output(tuple(as_label(label, "a class") for label in labels)) for labels in each)


def read_features(estimator: Any) -> tuple[Feature, ...]:
    """Return an estimator's features."""
    names, listed = getattr(estimator, "feature_names_in_", None), read_categories(estimator)
    features = (
        [Feature()] * estimator.n_features_in_
        if names is None
        else [Feature(plain(name)) for name in names]
    )
    for at in listed:
        features[at] = replace(features[at], exhaustive=True)
    return tuple(features)


def read_tree(estimator: Any, outputs: tuple[Output, ...] | None = None) -> Tree:
    """Return a single tree, with its own outputs unless others are given."""
    check_fitted(estimator, "tree_")
    return read_stack([estimator], estimator, outputs or read_outputs(estimator)).build(0)


def concatenated(arrays: Sequence[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return the lengths of some arrays, and a copy of them all. NumPy is slow to join records."""
    if len({(array.dtype.itemsize, array.shape[1:]) for array in arrays}) != 1:
        raise TreekitError("the estimator has no trees, or trees of several kinds. Fit it again.")
    data = np.concatenate([array.reshape(-1).view(np.uint8) for array in arrays])
    whole = data.view(arrays[0].dtype).reshape(-1, *arrays[0].shape[1:])
    return np.array([len(array) for array in arrays], np.intp), whole


def _state(estimator: Any) -> Any:
    check_fitted(estimator, "tree_")
    if not 0 < estimator.tree_.node_count <= estimator.tree_.capacity:
        raise TreekitError("tree_: the estimator has fewer nodes than it counts. Fit it again.")
    return estimator.tree_.__getstate__()


def is_whole(left: Any, trees: int) -> bool:
    """Tell from the left children that no split has been made a leaf, as people do to prune."""
    return bool(2 * np.count_nonzero(left == NONE) - trees == len(left))


def read_stack(members: Sequence[Any], owner: Any, outputs: tuple[Output, ...]) -> Stack:
    """Return trees, with the names and categories that `owner` (one, or their forest) knows."""
    states = [_state(member) for member in members]
    counts, nodes = concatenated([state["nodes"] for state in states])
    values = concatenated([state["values"] for state in states])[1]
    header = Header(features=read_features(owner), order="complete", outputs=outputs)
    if values.shape[1:] != (len(outputs), header.most_classes):
        raise TreekitError("tree_: its values do not suit the estimator's outputs. Fit it again.")
    left, right = (linked(nodes[side], counts) for side in ("left_child", "right_child"))
    ids = None
    if not is_whole(left, len(counts)):
        kept, counts, left, right, ids = without_orphans(counts, left, right)
        nodes, values = nodes[kept], values[kept]
    categories, rows = read_categories(owner), nodes["n_node_samples"]
    missing_left, criterion = nodes["missing_go_to_left"] != 0, members[0].criterion

    def details(_: int, own: slice) -> dict[str, Any]:
        met_gaps = gaps_met(own, left, right, rows, missing_left, nodes["threshold"])
        return {
            "features": with_gaps(header.features, nodes["feature"][met_gaps].tolist()),
            "criterion": criterion if rows[own.start] and isinstance(criterion, str) else None,
            **_outcome_columns(nodes[own], values[own], classes=outputs[0].classes is not None),
        }

    return Stack(
        header=header,
        counts=counts,
        left=left,
        right=right,
        feature=nodes["feature"],
        threshold=np.where(np.isnan(nodes["threshold"]), _BELOW_ALL, nodes["threshold"]),
        closed=True,
        float32=True,
        missing_left=missing_left,
        values=values if outputs[0].classes else values[:, :, 0],
        ids=ids,
        sizes=rows,
        unusual=np.flatnonzero(nodes["split_kind"] >= _BITSET) if categories else NO_NODES,
        unusual_split=lambda node: _category_split(nodes[node], categories),
        details=details,
    )


def gaps_met(own: slice, left: Any, right: Any, rows: Any, gaps_left: Any, threshold: Any) -> Any:
    """Return those of a tree's splits that show signs of missing values in training.

    Where there were none, their route is to the child with more rows.
    """
    splits = own.start + (left[own] != NONE).nonzero()[0]
    is_learned = gaps_left[splits] != (rows[left[splits]] > rows[right[splits]])
    return splits[is_learned | (threshold[splits] == np.inf)]


def _outcome_columns(nodes: Any, values: NDArray[np.float64], *, classes: bool) -> dict[str, Any]:
    rows = nodes["n_node_samples"]
    if rows[0]:
        return {
            "rows": rows,
            "weight": nodes["weighted_n_node_samples"],
            "impurity": nodes["impurity"],
        }
    # Never trained on rows: only its leaves mean anything.
    known = np.where(nodes["left_child"][:, None, None] == NONE, values, np.nan)
    if not classes:
        return {"answer": known[:, :, 0]}
    if np.any(known % 1 > 0):
        return {"shares": known}
    answer = np.where(np.isnan(known[:, :, 0]), np.nan, values.argmax(axis=2))
    return {"answer": answer, "shares": None}


def read_categories(owner: Any) -> dict[int, list[Any]]:
    """Return each categorical feature's categories, in the order of their codes."""
    if getattr(owner, "is_categorical_", None) is None:
        return {}
    features = np.flatnonzero(owner.is_categorical_).tolist()
    encoder = getattr(owner, "_categorical_encoder", None)
    if encoder is None and getattr(owner, "_preprocessor", None) is None:
        raise TreekitError(
            "this tree's category names are kept by its forest. Use treekit.load(forest)[i]."
        )
    steps = [encoder] if encoder else owner._preprocessor.named_transformers_.values()
    each = next(step.categories_ for step in steps if hasattr(step, "categories_"))
    return {
        at: [as_category(label) for label in labels if label == label]
        for at, labels in zip(features, each, strict=True)
    }


def bits_of(words: Any, count: int) -> set[int]:
    """Return which of the first bits are set in some 32-bit words."""
    bits = np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little")
    return set(np.flatnonzero(bits[:count]).tolist())


def _category_split(record: Any, categories: dict[int, list[Any]]) -> Split:
    feature, words = int(record["feature"]), record["left_cat_bitset"]
    labels = categories.get(feature, [])
    left = bits_of(words, len(labels))
    if record["split_kind"] == _HASH:
        mixed = _mix(words[0] ^ np.arange(len(labels), dtype=np.uint32))
        left = set(np.flatnonzero(mixed & 1).tolist())
    missing_left = bool(record["missing_go_to_left"])
    return label_split(feature, labels, left, missing_left=missing_left, lenient=True)


def _mix(bits: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The lowbias32 hash, by which the random splitter sends categories left or right."""
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        bits = (bits ^ (bits >> shift)) * np.uint32(factor)
    return bits


def cursor(estimator: Any) -> Cursor:
    """Open a tree to be read node by node."""
    check_fitted(estimator, "tree_")
    state, categories = estimator.tree_.__getstate__(), read_categories(estimator)
    nodes, values = state["nodes"], state["values"]
    fields = ("left_child", "right_child", "feature", "threshold", "missing_go_to_left")
    left, right, feature, threshold, missing_left = (nodes[name].item for name in fields)
    classes = getattr(estimator, "classes_", None)
    each: Any = [classes] if estimator.n_outputs_ == 1 else classes

    def read(node: int) -> Step:
        if left(node) == NONE:
            if classes is None:
                answer = values[node, :, 0].tolist()
            else:
                answer = [
                    plain(labels[at])
                    for labels, at in zip(each, values[node].argmax(axis=1), strict=True)
                ]
            return Step(None, (), answer[0] if len(answer) == 1 else tuple(answer))
        if feature(node) in categories:
            split = _category_split(nodes[node], categories)
        else:
            cut = Cut(threshold(node), True)
            split = threshold_split(feature(node), cut, bool(missing_left(node)))
        return Step(split, (left(node), right(node)))

    def jump(node: int, value_of: Any) -> int | None:
        """Go down as far as the values are plain numbers."""
        start = node
        while node < (low := left(node)) < right(node) and (at := feature(node)) not in categories:
            if type(value := value_of(at)) is not float or not abs(value) < _LARGEST:
                break
            rounded[0] = value
            node = low if rounded[0] <= threshold(node) else right(node)
        return None if node == start else node

    rounded = array("f", [0])
    names = getattr(estimator, "feature_names_in_", None)
    return Cursor(
        0,
        read,
        names,
        estimator.n_features_in_,
        True,
        classes if estimator.n_outputs_ == 1 else None,
        jump,
    )
