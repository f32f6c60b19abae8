"""Read one fitted scikit-learn tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError
from treekit.model.builder import Cursor, Step, branch_columns
from treekit.model.columns import as_column, in_preorder
from treekit.model.intervals import TOP, Cut
from treekit.model.parts import NONE, Branch, Feature, Kind, Output, Split
from treekit.model.tree import Tree
from treekit.model.values import as_category, as_label, plain

# Values of `split_kind`, from scikit-learn 1.10 on.
_BITSET, _HASH = 1, 2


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
    return tuple(Output(tuple(as_label(label, "a class") for label in labels)) for labels in each)


def read_features(estimator: Any, gaps: Any = ()) -> tuple[Feature, ...]:
    """Return an estimator's features; those at the positions in `gaps` had missing values."""
    names = getattr(estimator, "feature_names_in_", [None] * estimator.n_features_in_)
    listed = _categories(estimator) or ()
    return tuple(Feature(plain(name), at in gaps, at in listed) for at, name in enumerate(names))


def read_tree(estimator: Any, owner: Any, outputs: tuple[Output, ...] | None = None) -> Tree:
    """Return a tree, with the names and categories that `owner` (itself, or its forest) knows."""
    check_fitted(estimator, "tree_")
    if not 0 < estimator.tree_.node_count <= estimator.tree_.capacity:
        raise TreekitError("tree_: the estimator has fewer nodes than it counts. Fit it again.")
    state = estimator.tree_.__getstate__()
    nodes, values = state["nodes"], state["values"]
    splits = np.flatnonzero(nodes["left_child"] != NONE)
    left, right = nodes["left_child"][splits], nodes["right_child"][splits]
    _check_children(len(nodes), splits, left, right)
    columns = _split_columns(nodes, splits, left, right)
    if (categories := _categories(owner)) is not None:
        _add_categories(columns, nodes, categories)
    outputs = outputs or read_outputs(owner)
    columns |= _outcome_columns(nodes, values, classes=outputs[0].classes is not None)

    # Where training met no missing value, the route is to the child with more rows.
    rows = nodes["n_node_samples"]
    learned = columns["missing"][left] != (rows[left] > rows[right])
    gaps = set(columns["feature"][splits[learned | (columns["upper"][left] == np.inf)]].tolist())
    return Tree(
        features=read_features(owner, gaps),
        order="complete",
        outputs=outputs,
        float32=True,
        criterion=estimator.criterion if rows[0] and isinstance(estimator.criterion, str) else None,
        **in_preorder(columns, "node {}".format),
    )


def _check_children(size: int, splits: Any, left: Any, right: Any) -> None:
    faulty = (np.minimum(left, right) <= 0) | (np.maximum(left, right) >= size)
    if not faulty.any() and np.bincount(np.append(left, right), minlength=size)[1:].min(
        initial=1
    ) == 1 == size - 2 * len(splits):
        return
    place = f"node {splits[faulty][0]}" if faulty.any() else "tree_"
    raise TreekitError(f"{place}: the estimator's links do not form a tree. Fit it again.")


def _split_columns(nodes: Any, splits: Any, left: Any, right: Any) -> dict[str, Any]:
    size = len(nodes)
    parent, feature = np.full(size, NONE), np.full(size, NONE)
    parent[left] = parent[right] = splits
    feature[splits] = nodes["feature"][splits]
    upper, missing = np.full(size, np.nan), np.zeros(size, bool)
    upper[left] = nodes["threshold"][splits]
    # An infinite threshold parts missing values from all numbers.
    upper[right] = np.where(upper[left] == np.inf, np.nan, np.inf)
    missing[left] = nodes["missing_go_to_left"][splits]
    missing[right] = ~missing[left]
    return {
        "parent": parent,
        "kind": np.where(feature == NONE, Kind.LEAF, Kind.NUMERIC),
        "feature": feature,
        "upper": upper,
        "closed": upper == upper,
        "missing": missing,
        "ids": np.arange(size),
    }


def _outcome_columns(nodes: Any, values: NDArray[np.float64], *, classes: bool) -> dict[str, Any]:
    rows = nodes["n_node_samples"]
    if rows[0]:
        return {
            **({"shares": values} if classes else {"answer": values[:, :, 0]}),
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
    return {"answer": np.where(np.isnan(known[:, :, 0]), np.nan, values.argmax(axis=2))}


def _categories(owner: Any) -> dict[int, Any] | None:
    """Return each categorical feature's categories, in the order of their codes."""
    if getattr(owner, "is_categorical_", None) is None:
        return None
    features = np.flatnonzero(owner.is_categorical_).tolist()
    encoder = getattr(owner, "_categorical_encoder", None)
    if encoder is None and getattr(owner, "_preprocessor", None) is None:
        raise TreekitError(
            "this tree's category names are kept by its forest. Use treekit.load(forest)[i]."
        )
    encoder = encoder or owner._preprocessor.named_transformers_["categorical"]
    return dict(zip(features, encoder.categories_, strict=True))


def _add_categories(columns: dict[str, Any], nodes: Any, categories: dict[int, Any]) -> None:
    size = len(nodes)
    columns |= {"categories": np.full(size, None), "other": np.zeros(size, bool)}
    for node in np.flatnonzero(nodes["split_kind"] >= _BITSET):
        record = nodes[node]
        columns["kind"][node] = Kind.CATEGORICAL
        branches = _category_branches(record, categories[record["feature"]])
        for name, values in branch_columns(branches).items():
            if name in columns:
                columns[name][[record["left_child"], record["right_child"]]] = as_column(
                    name, values
                )


def _category_branches(record: Any, categories: Any) -> list[Branch]:
    """Return a categorical split's branches. An unknown category goes the way of missing values."""
    labels = [as_category(label) for label in categories if label == label]
    codes, words = np.arange(len(labels), dtype=np.uint32), record["left_cat_bitset"]
    bits = (
        _mix(words[0] ^ codes)
        if record["split_kind"] == _HASH
        else words[codes // 32] >> (codes % 32)
    )
    return [
        Branch(
            categories=tuple(
                label for label, bit in zip(labels, bits & 1, strict=True) if bit == is_left
            ),
            missing=(takes_rest := bool(record["missing_go_to_left"]) == is_left),
            other=takes_rest,
        )
        for is_left in (True, False)
    ]


def _mix(bits: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The lowbias32 hash, by which the random splitter sends categories left or right."""
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        bits = (bits ^ (bits >> shift)) * np.uint32(factor)
    return bits


def cursor(estimator: Any) -> Cursor:
    """Open a tree to be read node by node."""
    check_fitted(estimator, "tree_")
    state, categories = estimator.tree_.__getstate__(), _categories(estimator) or {}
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
            kind, branches = (
                Kind.CATEGORICAL,
                _category_branches(nodes[node], categories[feature(node)]),
            )
        else:
            goes_left = bool(missing_left(node))
            kind = Kind.NUMERIC
            branches = [
                Branch(Cut(threshold(node), True), (), goes_left),
                Branch(TOP, (), not goes_left),
            ]
        return Step(Split(kind, feature(node), branches), (left(node), right(node)))

    names = getattr(estimator, "feature_names_in_", None)
    return Cursor(
        0,
        read,
        names,
        estimator.n_features_in_,
        True,
        classes if estimator.n_outputs_ == 1 else None,
    )
