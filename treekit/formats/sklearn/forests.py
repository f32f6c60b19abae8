"""Read scikit-learn's random forests, extra trees and gradient boosting."""

from typing import Any

import numpy as np
from sklearn import ensemble

from treekit.errors import TreekitError
from treekit.formats.sklearn.trees import check_fitted, read_features, read_outputs, read_tree
from treekit.model.forest import Forest, Link
from treekit.model.parts import Output

_AVERAGED = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)


def read_forest(estimator: Any) -> Forest:
    """Return an ensemble's trees, and how they combine."""
    if not isinstance(estimator, _AVERAGED + _BOOSTED):
        raise TreekitError(
            f"a {type(estimator).__name__} cannot be read. Give a decision tree, an extra tree, a "
            "random forest, extra trees or gradient boosting."
        )
    check_fitted(estimator, "estimators_")
    features, outputs = read_features(estimator), read_outputs(estimator)
    if isinstance(estimator, _AVERAGED):
        trees = tuple(read_tree(member, estimator, outputs) for member in estimator.estimators_)
        return Forest(features=features, order="complete", outputs=outputs, trees=trees)
    if estimator.init not in (None, "zero"):
        raise TreekitError(
            f"the boosting starts from a {type(estimator.init_).__name__}, which is not a tree. "
            "Load its trees one by one, from estimators_."
        )
    stages, scores = estimator.estimators_.shape
    base = estimator._raw_predict_init(np.zeros((1, len(features)), np.float32))[0]
    factor = 2.0 if estimator.loss == "exponential" else 1.0  # That loss fits half the log odds.
    link: Link = "identity" if not outputs[0].classes else "logistic" if scores == 1 else "softmax"
    return Forest(
        features=features,
        order="complete",
        outputs=outputs,
        trees=tuple(
            read_tree(member, estimator, (Output(),)) for member in estimator.estimators_.flat
        ),
        combine="sum",
        base=tuple((base * factor).tolist()),
        scale=float(estimator.learning_rate) * factor,
        groups=tuple(range(scores)) * stages,
        link=link,
    )
