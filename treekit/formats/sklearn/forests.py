"""Read scikit-learn's random forests, extra trees and both kinds of gradient boosting."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn import ensemble

from treekit.errors import TreekitError
from treekit.formats.boosting import check_classes, label_split, with_integers
from treekit.formats.sklearn.trees import (
    bits_of,
    check_fitted,
    concatenated,
    gaps_met,
    read_categories,
    read_features,
    read_outputs,
    read_stack,
)
from treekit.model.forest import Forest, Link
from treekit.model.header import Header
from treekit.model.intervals import Cut
from treekit.model.parts import NONE, Output, Split, with_gaps
from treekit.model.stack import Stack, linked, threshold_split

_AVERAGED = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_BINNED = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
#: Only minus infinity is below this. Histogram boosting trains on it, and can cut right there.
_LOWEST = Cut(float(np.finfo(np.float64).min), False)
#: Each link of a loss, and the factor for its scores.
_LINKS: dict[str, tuple[Link, float]] = {
    "IdentityLink": ("identity", 1.0),
    "LogLink": ("exp", 1.0),
    "LogitLink": ("logistic", 1.0),
    "HalfLogitLink": ("logistic", 2.0),
    "MultinomialLogit": ("softmax", 1.0),
}


def read_forest(estimator: Any) -> Forest:
    """Return an ensemble's trees, and how they combine."""
    if not isinstance(estimator, _AVERAGED + _BOOSTED + _BINNED):
        inside = [name for name in ("estimators_", "estimator_") if hasattr(estimator, name)]
        raise TreekitError(
            f"{type(estimator).__name__} cannot be read. Give the estimator of a decision tree, a "
            "random forest, extra trees, gradient boosting or histogram gradient boosting"
            + (f", such as one from its {inside[0]}." if inside else ".")
        )
    check_fitted(estimator, "_predictors" if isinstance(estimator, _BINNED) else "estimators_")
    outputs = read_outputs(estimator)
    if isinstance(estimator, _BINNED) and outputs[0].classes:
        check_classes(outputs[0].classes)
    if isinstance(estimator, _AVERAGED):
        stack = read_stack(estimator.estimators_, estimator, outputs)
        return Forest(
            features=stack.header.features, order="complete", outputs=outputs, trees=stack
        )
    if isinstance(estimator, _BINNED):
        base = estimator._baseline_prediction.ravel()
        return _sum(estimator, _binned_stack(estimator), base, 1.0, ties="first")
    if estimator.init not in (None, "zero"):
        raise TreekitError(
            f"the boosting starts from a {type(estimator.init_).__name__}, which is not a tree. "
            "Load its trees one by one, from estimators_."
        )
    stack = read_stack(estimator.estimators_.ravel(), estimator, (Output(),))
    if estimator.loss != "squared_error":
        stack.values[stack.splits] = np.nan  # These are gradients: only the leaves were refitted.
    base = estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_), np.float32))[0]
    return _sum(estimator, stack, base, float(estimator.learning_rate))


def _sum(estimator: Any, stack: Stack, base: Any, scale: float, **more: Any) -> Forest:
    if (name := type(estimator._loss.link).__name__) not in _LINKS:
        raise TreekitError(f"a loss with the link {name} is not supported. Use a built-in loss.")
    link, factor = _LINKS[name]
    return Forest(
        features=stack.header.features,
        order="complete",
        outputs=read_outputs(estimator),
        trees=stack,
        combine="sum",
        base=tuple((base * factor).tolist()),
        scale=scale * factor,
        groups=tuple(range(len(base))) * (len(stack) // len(base)),
        link=link,
        **more,
    )


def _input_columns(estimator: Any) -> Sequence[int]:
    """Return the feature in each of the columns that the trees see. Categories may come first."""
    if (steps := getattr(estimator, "_preprocessor", None)) is None:
        return range(estimator.n_features_in_)
    return [at for own in steps._transformer_to_input_indices.values() for at in own]


def _unusual_splits(
    estimator: Any, members: list[Any], nodes: Any, features: Any
) -> Callable[[int], Split]:
    categories, sets = (
        read_categories(estimator),
        [own.raw_left_cat_bitsets.copy() for own in members],
    )
    ends = np.cumsum([len(own.nodes) for own in members])

    def split(node: int) -> Split:
        if not nodes["is_categorical"][node]:
            return threshold_split(
                features.item(node), _LOWEST, bool(nodes["missing_go_to_left"][node])
            )
        own, at = sets[np.searchsorted(ends, node, "right")], nodes["bitset_idx"][node]
        if at >= len(own) or (labels := categories.get(feature := features.item(node))) is None:
            raise TreekitError("a split's categories are not there. Fit the model again.")
        left, missing_left = bits_of(own[at], len(labels)), bool(nodes["missing_go_to_left"][node])
        return label_split(feature, labels, left, missing_left=missing_left, lenient=True)

    return split


def _binned_stack(estimator: Any) -> Stack:
    """Read the trees of histogram boosting, which compare in float64."""
    members = [member for stage in estimator._predictors for member in stage]
    counts, nodes = concatenated([member.nodes for member in members])
    header = Header(features=read_features(estimator), order="complete")
    is_leaf, missing_left = nodes["is_leaf"] != 0, nodes["missing_go_to_left"] != 0
    left, right = (
        linked(np.where(is_leaf, NONE, nodes[side].astype(np.intp)), counts)
        for side in ("left", "right")
    )
    columns = np.array([*_input_columns(estimator), NONE])
    feature = columns[nodes["feature_idx"].clip(NONE, len(columns) - 1)]
    header = with_integers(header, feature, nodes["num_threshold"], "float64")
    is_unusual = (nodes["is_categorical"] != 0) | (nodes["num_threshold"] == -np.inf)
    rows = nodes["count"].astype(np.int64)

    def details(_: int, own: slice) -> dict[str, Any]:
        met_gaps = gaps_met(own, left, right, rows, missing_left, nodes["num_threshold"])
        return {
            "rows": rows[own],
            "features": with_gaps(header.features, feature[met_gaps].tolist()),
        }

    return Stack(
        header=header,
        counts=counts,
        left=left,
        right=right,
        feature=feature,
        threshold=nodes["num_threshold"],
        closed=True,
        float32=False,
        missing_left=missing_left,
        # A split's own value lacks the learning rate.
        values=np.where(is_leaf, nodes["value"], np.nan)[:, None],
        sizes=rows,
        unusual=np.flatnonzero(is_unusual & ~is_leaf),
        unusual_split=_unusual_splits(estimator, members, nodes, feature),
        details=details,
    )
