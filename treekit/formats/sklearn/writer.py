"""Write a tree as a fitted scikit-learn estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, _tree

from treekit.collector import collection_paused
from treekit.edit.recount import class_criterion, class_impurity
from treekit.errors import TreekitError, show
from treekit.formats.sklearn.binary import Binary, binarise
from treekit.formats.sklearn.encoding import Encoding
from treekit.model.codes import without_codes
from treekit.model.expansion import without_surrogates
from treekit.model.parts import NONE, Kind, Output
from treekit.model.shares import check_room_for_shares
from treekit.model.totals import node_sizes
from treekit.model.tree import Tree
from treekit.model.values import distinct, typed
from treekit.walk.plain import check_walkable
from treekit.walk.results import label_array, node_shares

_CRITERIA = {
    "classification": ("gini", "entropy", "log_loss"),
    "regression": ("squared_error", "friedman_mse", "absolute_error", "poisson"),
}


@collection_paused()
def to_sklearn(tree: Tree) -> Any:
    """Return a decision tree estimator, inside a Pipeline if the tree has categories."""
    check_walkable(tree)
    tree = without_codes(without_surrogates(tree, "scikit-learn"))
    check_room_for_shares(tree, "scikit-learn")
    unanswered = (tree.is_leaf & ~tree.has("answer")).nonzero()[0]
    _refuse_leaves(
        tree, unanswered, "has no answer, which scikit-learn cannot express. Give it one"
    )
    tree = _without_ties(_with_sorted_classes(tree)) if tree.classes else tree
    if not np.any(tree.kind == Kind.CATEGORICAL):
        estimator = _estimator(tree, binarise(tree, None), max(len(tree.features), 1))
        if tree.is_named:
            estimator.feature_names_in_ = np.array(tree.feature_names, object)
        return estimator
    encoding = Encoding(tree)
    estimator = _estimator(tree, binarise(tree, encoding), encoding.width)
    return Pipeline([("columns", encoding.transformer()), ("tree", estimator)])


def _refuse_leaves(tree: Tree, faulty: NDArray[np.intp], cause: str) -> None:
    if len(faulty):
        raise TreekitError(f"node {show(tree.ids.item(faulty[0]))}: the leaf {cause}.")


def _with_sorted_classes(tree: Tree) -> Tree:
    """scikit-learn's scores assume that the classes are sorted."""
    each = [output.classes or () for output in tree.outputs]
    outputs = tuple(Output(distinct(classes)) for classes in each)
    if outputs != tree.outputs:
        answer, shares = tree.answer.copy(), tree.shares.copy()
        known = tree.has("answer")
        for at, (classes, output) in enumerate(zip(each, outputs, strict=True)):
            place = {typed(label): new for new, label in enumerate(output.classes or ())}
            moved = np.array([place[typed(label)] for label in classes], np.intp)
            answer[known, at] = moved[answer[known, at].astype(np.intp)]
            if shares.size:
                shares[:, at, moved] = tree.shares[:, at, : len(moved)]
        tree = replace(tree, outputs=outputs, answer=answer, shares=shares)
    return tree


def _without_ties(tree: Tree) -> Tree:
    """scikit-learn gives a tie to the first class, so raise the answer's last digit."""
    if not tree.shares.size:
        return tree
    first, counted = tree.shares.argmax(axis=2), tree.is_leaf & tree.has("shares")
    nodes, outputs = ((first != tree.answer) & counted[:, None]).nonzero()
    if not len(nodes):
        return tree
    shares, own = tree.shares.copy(), (nodes, outputs, tree.answer[nodes, outputs].astype(np.intp))
    _refuse_leaves(
        tree,
        nodes[shares[own] < shares[nodes, outputs].max(axis=1)],
        "does not answer its largest class, as scikit-learn's must. Change its answer or drop its "
        "shares",
    )
    shares[own] = np.nextafter(shares[own], np.inf)
    return replace(tree, shares=shares)


def _estimator(tree: Tree, binary: Binary, width: int) -> Any:
    classifies = tree.task == "classification"
    estimator = DecisionTreeClassifier() if classifies else DecisionTreeRegressor()
    if tree.criterion in _CRITERIA[tree.task]:
        estimator.criterion = tree.criterion
    sizes = np.array([len(output.classes or (0,)) for output in tree.outputs], np.intp)
    estimator.n_features_in_ = estimator.max_features_ = width
    estimator.n_outputs_ = len(sizes)
    if classifies:
        # One array for all outputs: scikit-learn gives every output the type of the first.
        labels = label_array([label for output in tree.outputs for label in output.classes or ()])
        each = np.split(labels, sizes.cumsum()[:-1])
        estimator.classes_, estimator.n_classes_ = (
            (each, sizes) if len(sizes) > 1 else (labels, sizes[0])
        )
    arguments = [width, sizes, len(sizes)]
    if hasattr(estimator, "categorical_features"):  # From scikit-learn 1.10 on.
        estimator.is_categorical_ = None
        arguments.append(np.full(width, -1, np.intp))
    estimator.tree_ = _tree.Tree(*arguments)
    estimator.tree_.__setstate__(_state(tree, binary))
    return estimator


def _state(tree: Tree, binary: Binary) -> dict[str, Any]:
    nodes = np.zeros(len(binary.left), _tree.NODE_DTYPE)
    nodes["left_child"], nodes["right_child"] = binary.left, binary.right
    nodes["feature"], nodes["threshold"] = binary.feature, binary.threshold
    if "split_kind" in nodes.dtype.names:
        nodes["split_kind"] = np.where(binary.left == NONE, -1, 0)
    rows, weight, values = _outcomes(tree, binary)
    nodes["n_node_samples"], nodes["weighted_n_node_samples"] = rows, weight
    larger_left = rows[binary.left] > rows[binary.right]
    nodes["missing_go_to_left"] = np.where(
        binary.missing_left == NONE, larger_left, binary.missing_left
    )
    known = np.append(tree.impurity, np.nan)[binary.origin]
    if np.isnan(known).any():
        known = np.where(np.isnan(known), _impurity(tree, binary, weight, values), known)
    nodes["impurity"] = known
    return {
        "max_depth": int(binary.depth.max()),
        "node_count": len(nodes),
        "nodes": nodes,
        "values": values,
    }


def _outcomes(tree: Tree, binary: Binary) -> tuple[Any, Any, Any]:
    """Return rows, weights and values. Without counts, each leaf has no rows and weighs 1."""
    origin = binary.origin
    weight = node_sizes(tree)[origin]
    rows = np.where(tree.has("rows"), tree.rows, np.ceil(np.nan_to_num(tree.weight)))[origin]
    if tree.task == "classification":
        values = node_shares(tree, origin, tree.answer)
    else:
        values = tree.answer[origin][:, :, None]
    lacking = (binary.left != NONE) & ((origin == NONE) | ~tree.has("answer")[origin])
    for node in np.flatnonzero(lacking)[::-1]:
        children = [binary.left[node], binary.right[node]]
        rows[node], weight[node] = rows[children].sum(), weight[children].sum()
        values[node] = _pooled(values[children], weight[children])
    return rows, weight, np.ascontiguousarray(values)


def _pooled(values: NDArray[np.float64], weights: NDArray[np.float64]) -> Any:
    share = weights[0] / weights.sum() if weights.any() else 0.5
    return values[0] * share + values[1] * (1 - share)


def _impurity(tree: Tree, binary: Binary, weight: Any, values: Any) -> Any:
    """Work impurity out from the values, so that plots and importances have one."""
    with np.errstate(all="ignore"):
        if tree.task == "classification":
            return class_impurity(values, class_criterion(tree))
        spread = np.zeros(len(values))
        for node in np.flatnonzero(binary.left != NONE)[::-1]:
            children = [binary.left[node], binary.right[node]]
            between = np.square(values[children] - values[node]).mean(axis=(1, 2))
            spread[node] = _pooled(spread[children] + between, weight[children])
        return np.nan_to_num(spread)
