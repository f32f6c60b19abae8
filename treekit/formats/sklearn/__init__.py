"""Fitted scikit-learn estimators, searches and Pipelines."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.tree import BaseDecisionTree

from treekit.errors import TreekitError
from treekit.formats.options import ReadOptions
from treekit.formats.sklearn import trees
from treekit.model.builder import Cursor
from treekit.model.forest import Model


def from_object(source: Any, options: ReadOptions) -> Model:
    """Return the tree or forest in a fitted estimator, with any preprocessing folded in."""
    steps, last = _unwrapped(source)
    model = _read(last)
    if not steps:
        return model
    from treekit.formats.sklearn.pipelines import fold

    return fold(steps, model, wanted=options.fold)


def _unwrapped(source: Any) -> tuple[list[Any], Any]:
    """Return the steps before the last estimator, and that estimator."""
    if isinstance(source, BaseDecisionTree):
        return [], source
    from sklearn.pipeline import Pipeline

    from treekit.formats.sklearn.pipelines.tracer import working_steps

    if hasattr(source, "estimator") and hasattr(source, "refit"):
        trees.check_fitted(source, "best_estimator_")
        return _unwrapped(source.best_estimator_)
    if not isinstance(source, Pipeline):
        return [], source
    *steps, last = working_steps(source) or [None]
    return steps, _unwrapped(last)[1]


def _read(estimator: Any) -> Model:
    if isinstance(estimator, BaseDecisionTree):
        return trees.read_tree(estimator, estimator)
    from treekit.formats.sklearn.forests import read_forest

    return read_forest(estimator)


def cursor(source: Any, options: ReadOptions) -> Cursor | None:
    """Open a single tree to be read node by node."""
    return trees.cursor(source) if isinstance(source, BaseDecisionTree) else None


def preprocess(
    source: Any, rows: Any, options: ReadOptions, *, always: bool = False
) -> tuple[Model, Any] | None:
    """Return a Pipeline's last model, and the rows as its real steps hand them to it.

    Returns None where folding serves as well, unless `always`.
    """
    steps, last = _unwrapped(source)
    if not steps:
        return None
    from treekit.formats.sklearn.pipelines import needs_real_steps

    model = _read(last)
    # The steps round float32 input in their own way, which the folded cuts do not follow.
    kinds = getattr(rows, "dtypes", [getattr(rows, "dtype", None)])
    always |= any(str(kind).lower() == "float32" for kind in kinds)
    if options.fold and not always and not needs_real_steps(steps, model):
        return None
    if isinstance(rows, str | os.PathLike):
        raise TreekitError(
            "this Pipeline's own steps must see the rows. Give them in memory, not as a path."
        )
    try:
        rows = _as_trained_on(rows, getattr(steps[0], "feature_names_in_", None))
        for step in steps:
            rows = step.transform(rows)
    except (ValueError, TypeError, LookupError, AttributeError, ImportError) as error:
        raise TreekitError(
            f"the Pipeline's own steps refuse the rows ({error}). Give them in the form that it "
            "was fitted on."
        ) from error
    return model, rows


def _as_trained_on(rows: Any, names: Any) -> Any:
    """Turn samples into a data frame, if the Pipeline was fitted on one."""
    if names is None or hasattr(rows, "columns"):
        return rows
    import pandas

    rows = list(rows) if isinstance(rows, Iterator) else rows
    first: Any = None if isinstance(rows, Mapping) else next(iter(rows), None)
    if hasattr(first, "columns"):
        if len(first) != 1:
            raise ValueError("the sample is a table without exactly one row")
        return first
    if hasattr(first, "keys"):
        rows = [dict(row) for row in rows]
    return pandas.DataFrame(
        rows, columns=None if first is None or hasattr(first, "keys") else names
    )[list(names)]
