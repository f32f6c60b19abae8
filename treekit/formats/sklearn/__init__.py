"""Fitted scikit-learn estimators."""

from typing import Any

from sklearn.tree import BaseDecisionTree

from treekit.formats.options import ReadOptions
from treekit.formats.sklearn import trees
from treekit.model.builder import Cursor
from treekit.model.forest import Model


def from_object(source: Any, options: ReadOptions) -> Model:
    """Return the tree or forest in a fitted estimator."""
    if isinstance(source, BaseDecisionTree):
        return trees.read_tree(source, source)
    from treekit.formats.sklearn.forests import read_forest

    return read_forest(source)


def cursor(source: Any, options: ReadOptions) -> Cursor | None:
    """Open a single tree to be read node by node."""
    return trees.cursor(source) if isinstance(source, BaseDecisionTree) else None
