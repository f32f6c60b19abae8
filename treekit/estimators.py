"""ID3 and C4.5 as scikit-learn classifiers. A fitted one is a source for every treekit function.

>>> model = ID3Classifier().fit([["weak"], ["strong"], ["weak"]], ["play", "rest", "play"])
>>> model.predict([["strong"], ["gale"]]).tolist()
['rest', 'play']
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from treekit.api.learning import grow
from treekit.errors import TreekitError
from treekit.model.naming import name_features
from treekit.model.values import is_span
from treekit.walk.results import end_nodes, node_shares

__all__ = ["C45Classifier", "ID3Classifier"]


def _labels(y: Any) -> NDArray[Any]:
    """Return classes as scikit-learn takes them: intervals and periods as their text."""
    y = column_or_1d(y, warn=True)
    if y.dtype == object and any(map(is_span, y[:1])):
        return np.array([str(label) if is_span(label) else label for label in y], object)
    return y


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _treekit_algorithm: str

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Grow `tree_`, as `treekit.grow` does. X may hold text and missing values."""
        rows = self._checked(X, y=y, reset=True)
        y = check_array(_labels(y), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        tree = grow(rows, y, algorithm=self._treekit_algorithm, **self.get_params())
        if len(tree.classes) < len(self.classes_):
            raise TreekitError("y has an empty label. Give those rows a class, or drop them.")
        # A column that was left out as a row id keeps its place.
        names = getattr(rows, "column_names", None) or getattr(rows, "columns", ())
        self.tree_ = name_features(tree, map(str, names)) if tree.is_named else tree
        return self

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        """Return each row's class. A value without a branch gets the majority at that split."""
        nodes = self.apply(X)
        return self.classes_[self.tree_.answer[nodes, 0].astype(np.intp)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Return each row's class shares, in the order of `classes_`."""
        nodes = self.apply(X)
        return node_shares(self.tree_, nodes, self.tree_.answer)[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """Return the share of rows that get their class."""
        return super().score(X, _labels(y), sample_weight)

    def apply(self, X: Any) -> NDArray[np.intp]:  # noqa: N803
        """Return the node where each row ends: a leaf, or a split that has no branch for it."""
        check_is_fitted(self)
        return end_nodes(self.tree_, self._checked(X, reset=False), may_stop=True)

    def _checked(self, rows: Any, **options: Any) -> Any:
        """Check rows as scikit-learn does, but keep the type of each column."""
        if not hasattr(rows, "columns"):
            # Without this, NumPy would turn the numbers of a row that has text into text.
            rows = np.array(rows, object) if isinstance(rows, list | tuple) else rows
            rows = check_array(rows, dtype=None, ensure_all_finite="allow-nan", estimator=self)
        validate_data(self, rows, skip_check_array=True, **options)
        return rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class ID3Classifier(_Classifier):
    """Multiway splits by information gain. The parameters are those of `treekit.grow`."""

    _treekit_algorithm = "id3"

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        categorical: Any = None,
        numeric: Any = None,
    ) -> None:
        self.max_depth, self.min_samples_leaf = max_depth, min_samples_leaf
        self.categorical, self.numeric = categorical, numeric


class C45Classifier(_Classifier):
    """Gain ratio, thresholds and pruning. The parameters are those of `treekit.grow`."""

    _treekit_algorithm = "c4.5"

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 2,
        prune: bool = True,
        confidence: float = 0.25,
        categorical: Any = None,
        numeric: Any = None,
    ) -> None:
        self.max_depth, self.min_samples_leaf = max_depth, min_samples_leaf
        self.prune, self.confidence = prune, confidence
        self.categorical, self.numeric = categorical, numeric
