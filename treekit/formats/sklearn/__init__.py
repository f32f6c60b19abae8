"""Fitted scikit-learn estimators, searches and Pipelines."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.tree import BaseDecisionTree

from treekit.errors import TreekitError
from treekit.formats import registry
from treekit.formats.options import DEFAULTS, ReadOptions
from treekit.formats.sklearn import trees
from treekit.formats.sklearn.remembering import notes_on
from treekit.model.builder import Cursor
from treekit.model.forest import Model
from treekit.model.parts import Size, unnamed_features

#: Folding a node, and any one call of the real steps, take as long as those do for so many rows.
_ROWS_A_NODE, _ROWS_A_CALL = 100, 10_000
_NARROW_FLOATS = {"float16", "float32", "float[pyarrow]"}
#: Scalers widen these to float64, but functions such as `np.log1p` do not.
_NARROW_INTEGERS = {"bool", "boolean", "int8", "uint8", "int16", "uint16"}


def from_object(source: Any, options: ReadOptions) -> Model:
    """Return the tree or forest in a fitted estimator, with any preprocessing folded in."""
    steps, last = _unwrapped(source, options)
    model = _read(last, options)
    is_only_measured = options.measuring and not options.fold
    return model if is_only_measured or not steps else _folded(steps, last, model, options)[0]


def _kept(source: Any, last: Any, options: ReadOptions) -> tuple[Model, dict[Any, Any]]:
    """Return the model of a source's last estimator, read just once, and the source's notes."""
    is_plain = options._replace(fold=True) == DEFAULTS
    is_worth_it = is_plain and (source is not last or type(last).__module__.startswith("sklearn"))
    notes = notes_on(source) if is_worth_it else {}
    return notes.get("last") or notes.setdefault("last", _read(last, options)), notes


def _folded(steps: list[Any], last: Any, model: Model, options: ReadOptions) -> tuple[Model, bool]:
    from treekit.formats.sklearn.pipelines import fold

    return fold(steps, model, wanted=options.fold and not _is_grown(last))


def _unwrapped(source: Any, options: ReadOptions) -> tuple[list[Any], Any]:
    """Return the steps before the last estimator, and that estimator."""
    registry.check_answers_by_trees(source, options)
    if isinstance(source, BaseDecisionTree):
        return [], source
    from sklearn.pipeline import Pipeline

    from treekit.formats.sklearn.pipelines.tracer import working_steps

    if type(source).__name__ == "FrozenEstimator":
        return _unwrapped(source.estimator, options)
    if hasattr(source, "refit") and not hasattr(source, "response_method"):  # A search.
        if source.refit is False:
            raise TreekitError("the search kept no estimator. Fit it with refit=True.")
        trees.check_fitted(source, "best_estimator_")
        return _unwrapped(source.best_estimator_, options)
    if not isinstance(source, Pipeline):
        return [], source
    *steps, last = working_steps(source) or [None]
    further, last = _unwrapped(last, options)
    return steps + further, last


def _is_grown(estimator: Any) -> bool:
    """Tell whether an estimator is one of `treekit.estimators`, whose splits cannot be folded."""
    return hasattr(estimator, "_treekit_algorithm")


def _read(estimator: Any, options: ReadOptions) -> Model:
    if _is_grown(estimator):
        trees.check_fitted(estimator, "tree_")
        return estimator.tree_
    if isinstance(estimator, BaseDecisionTree):
        return trees.read_tree(estimator)
    if (package := registry.for_package(estimator)) and package.__name__ != __name__:
        return package.from_object(estimator, options)
    from treekit.formats.sklearn.forests import read_forest

    return read_forest(estimator)


def _as_fitted(source: Any) -> Any:
    """Return a single estimator's `tree_`, unless it is unfitted or has been pruned by hand."""
    inner = getattr(source, "tree_", None) if isinstance(source, BaseDecisionTree) else None
    return inner if inner and trees.is_whole(inner.children_left, 1) else None


def size(source: Any) -> Size | None:
    """Return the measures that a single tree has noted."""
    inner = _as_fitted(source)
    return inner and Size(inner.max_depth, (inner.node_count + 1) // 2)


def importances(source: Any) -> tuple[Sequence[str], Any, Any] | None:
    """Return a single tree's features, their importances, and its classes."""
    if not (inner := _as_fitted(source)) or not inner.n_node_samples[0]:
        return None
    names = getattr(source, "feature_names_in_", None)
    names = unnamed_features(source.n_features_in_) if names is None else names.tolist()
    return names, inner.compute_feature_importances(), getattr(source, "classes_", None)


def cursor(source: Any, options: ReadOptions) -> Cursor | None:
    """Open a single tree to be read node by node."""
    if not isinstance(source, BaseDecisionTree):
        return None
    registry.check_answers_by_trees(source, options)
    return trees.cursor(source)


def recall(source: Any, options: ReadOptions) -> Model:
    """Return what `from_object` does, and keep it until the estimator changes."""
    steps, last = _unwrapped(source, options)
    model, notes = _kept(source, last, options)
    return _kept_fold(notes, steps, last, model, options)[0] if steps else model


def _kept_fold(
    notes: dict[Any, Any], steps: list[Any], last: Any, model: Model, options: ReadOptions
) -> tuple[Model, bool]:
    if (key := ("folded", bool(options.fold))) not in notes:
        notes[key] = _folded(steps, last, model, options)
    return notes[key]


def bind(source: Any, rows: Any, options: ReadOptions) -> tuple[Model, Any]:
    """Return a model and the rows, or else a Pipeline's last model and what its steps give it."""
    steps, last = _unwrapped(source, options)
    model, notes = _kept(source, last, options)
    if not steps:
        return model, rows

    def folded() -> Model | None:
        if not options.fold or _is_grown(last) or _steps_differ(steps, rows):
            return None
        try:
            whole, takes_raw_rows = _kept_fold(notes, steps, last, model, options)
        except TreekitError:  # It is too large, for one. The real steps still answer.
            notes["rows"] = -np.inf
            return None
        return whole if takes_raw_rows else None

    count = len(rows) if hasattr(rows, "columns") or hasattr(rows, "flat") else 0
    notes["rows"] = notes.get("rows", 0) + max(count, _ROWS_A_CALL)
    repays = notes["rows"] >= model.node_count * _ROWS_A_NODE
    if (repays or isinstance(rows, Iterator)) and (whole := folded()):
        return whole, rows
    try:
        return model, _through(steps, rows)
    except TreekitError:
        if whole := folded():  # It takes rows in more forms, or says better what is wrong.
            return whole, rows
        raise


def _steps_differ(steps: list[Any], rows: Any) -> bool:
    """Tell sparse rows and narrow types, some of which only the real steps can answer."""
    first = rows[0] if type(rows) is list and rows else rows
    kinds: Any = ()
    if hasattr(first, "columns"):
        kinds = getattr(first, "dtypes", ())
    elif isinstance(first, Mapping | tuple) or hasattr(first, "iloc"):
        values = first.values() if isinstance(first, Mapping) else first
        kinds = [getattr(value, "dtype", None) for value in values]
    names = {str(kind).lower() for kind in {*kinds, getattr(first, "dtype", None)}}
    if hasattr(first, "tocsr") or names & _NARROW_FLOATS:
        return True
    settings = (value for step in steps for value in getattr(step, "get_params", dict)().values())
    return bool(names & _NARROW_INTEGERS) and any(type(value) is np.ufunc for value in settings)


def _through(steps: list[Any], rows: Any) -> Any:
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
    return rows


def _as_trained_on(rows: Any, names: Any) -> Any:
    """Turn samples into a data frame, if the Pipeline was fitted on one."""
    if type(rows) is list and len(rows) == 1 and hasattr(rows[0], "tocsr"):
        return rows[0]
    if names is None:
        return rows
    if hasattr(rows, "columns"):  # It may have more, such as a target.
        has_more = len(rows.columns) > len(names) and set(names) <= set(rows.columns)
        return rows[list(names)] if has_more else rows
    import pandas

    rows = list(rows) if isinstance(rows, Iterator) else rows
    first: Any = None if isinstance(rows, Mapping) else next(iter(rows), None)
    if hasattr(first, "columns"):
        if len(first) != 1:
            raise ValueError("the sample is a table without exactly one row")
        return first
    if hasattr(first, "keys"):
        rows = [dict(row) for row in rows]
    is_named = first is None or hasattr(first, "keys")
    frame = pandas.DataFrame(rows, columns=None if is_named else names)
    return frame if list(frame.columns) == list(names) else frame[list(names)]
