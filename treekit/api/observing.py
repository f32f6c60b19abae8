"""A source and some rows in; the model, the rows and their outcomes out, bound to each other."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from treekit.api.answers import as_rows, bound, predict
from treekit.api.loading import SourceOptions, load, named, read_options, verb
from treekit.edit.targets import Target, class_codes, read_target, with_new_classes
from treekit.errors import TreekitError, located
from treekit.model.forest import Model, trees_of
from treekit.model.parts import NONE
from treekit.model.tree import Tree
from treekit.reports.evaluation import Evaluation
from treekit.tables.memory import Selection, Table, as_table
from treekit.walk.inputs import find_columns
from treekit.walk.results import end_nodes
from treekit.walk.samples import samples_as_table


class Observed(NamedTuple):
    """A model and rows in the same terms."""

    model: Model
    table: Table
    target: Target | None
    #: The model and rows to walk. For a Pipeline these may be from after its real steps.
    walked: tuple[Model, Any]


def observe(source: Any, rows: Any, target: Any, options: SourceOptions) -> Observed:
    """Read rows for a source. A Pipeline that cannot be folded runs its steps on them."""
    unnamed: SourceOptions = {**options, "class_names": None}
    rows = list(rows) if isinstance(rows, Iterator) else rows
    try:
        walked = bound(source, rows, "raise", unnamed)
    except TreekitError:  # The rows may have been through a Pipeline's steps already.
        if not _has_features(loaded := _recalled(source, unnamed), rows):
            raise
        walked = loaded, rows
    if walked[0].goal:
        raise TreekitError("a tree of decisions and chances takes no rows. Use rollback.")
    went_through_steps = walked[1] is not rows and not isinstance(rows, str | os.PathLike)
    original, prepared = (
        _in_own_terms(source, rows, walked, unnamed) if went_through_steps else walked
    )
    table = _as_columns(original, prepared)
    if not table.length:
        raise TreekitError("there are no rows. Give some.")
    model = named(original, {"class_names": options.get("class_names")})
    if target is not None:
        given = as_table(rows) if went_through_steps else table
        given = given if isinstance(given, Table) else table
        target = read_target(model, given, target, original.outputs)
        model = with_new_classes(model, target) if isinstance(model, Tree) else model
        # Features without names go by position, where the target's column must not count.
        if given is table and target.positions and not model.is_named:
            table = Selection(
                table, [at for at in range(table.width) if at not in target.positions]
            )
    return Observed(model, table, target, walked if went_through_steps else (original, table))


def observe_sample(source: Any, sample: Any, options: SourceOptions) -> tuple[Model, Any]:
    """Return the model and one sample, which a Pipeline that cannot be folded has transformed."""
    if type(source) is Tree and not options:
        return source, sample
    is_row = hasattr(sample, "columns") or hasattr(sample, "tocsr")
    model, rows = bound(source, given := sample if is_row else as_rows(sample), "raise", options)
    if rows is given:
        return model, sample
    model, shown = _in_own_terms(source, given, (model, rows), options)
    if shown is given:
        return model, sample
    if isinstance(shown, dict):
        return model, {name: column[0] for name, column in shown.items()}
    return model, shown[:1]


def _in_own_terms(
    source: Any, rows: Any, walked: tuple[Model, Any], options: SourceOptions
) -> tuple[Model, Any]:
    """Return a Pipeline's tree over the raw rows if it folds, or else over what its steps made."""
    if _has_features(folded := _recalled(source, options), rows):
        return folded, rows
    model, (last, made) = _recalled(source, {**options, "fold": False}), walked
    if model.order != "unknown":
        return model, made
    # It knows its features by name only, so that raw rows cannot pass for the made ones.
    table = _as_columns(last, made)
    columns: dict[int, int] = {}
    for own, before in zip(trees_of(model), trees_of(last), strict=True):
        columns |= dict(zip(own.feature.tolist(), before.feature.tolist(), strict=True))
    found = find_columns(last, table, sorted(set(columns.values()) - {NONE}))
    names = enumerate(model.feature_names)
    return model, {name: table.column(found[columns[at]]) for at, name in names}


def _recalled(source: Any, options: SourceOptions) -> Model:
    """Return what `load` does, without reading again what binding the rows has read."""
    if recall := verb(source, "recall", options):
        return named(recall(source, read_options(options)), options)
    return load(source, **options)


def evaluated(observed: Observed, unknown: str | None, ends: Any = None) -> Evaluation:
    """Compare the rows' answers with their outcomes. `ends` are those of `table`, if known."""
    assert observed.target is not None
    ends = ends if observed.walked[1] is observed.table else None
    return Evaluation(observed.model, observed.target, *_answers(observed, unknown, ends))


def _as_columns(model: Model, rows: Any) -> Table:
    table = as_table(rows)
    return table if isinstance(table, Table) else samples_as_table(model, table)


def _has_features(model: Model, rows: Any) -> bool:
    if isinstance(rows, str | os.PathLike):
        return False
    try:
        find_columns(model, _as_columns(model, rows), model.used_features)
    except TreekitError:
        return False
    return True


def _answers(observed: Observed, unknown: str | None, ends: Any) -> tuple[Any, Any]:
    """Return each row's answer as `Tree.answer` has it, and for a tree the node where it ends."""
    model, rows = observed.walked
    with located("rows"):
        if isinstance(model, Tree):
            ends = end_nodes(model, rows, may_stop=True) if ends is None else ends
            answers = model.answer[ends]
            if not (model.shape.child_count[ends].any() or np.isnan(answers).any()):
                return answers, ends
        labels = predict(model, rows, unknown=unknown).reshape(-1, len(model.outputs))
    if not model.classes:
        return labels.astype(np.float64), ends
    columns = zip(labels.T, model.outputs, strict=True)
    return np.column_stack([class_codes(own, out.classes or ()) for own, out in columns]), ends
