"""Measure a tree, and classify with it."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from treekit.api.loading import (
    SourceOptions,
    load,
    load_rows,
    named,
    read_options,
    read_source,
    verb,
)
from treekit.errors import TreekitError, check_choice
from treekit.model.forest import Forest, Model
from treekit.model.naming import name_list
from treekit.model.parts import Size
from treekit.model.tree import Tree
from treekit.model.values import plain
from treekit.walk import forest, results
from treekit.walk.lazy import walk_source
from treekit.walk.plain import UNKNOWN_CHOICES


def depth(source: Any, **options: Unpack[SourceOptions]) -> int:
    """Return the number of edges on the longest path. A lone leaf has depth 0."""
    return _shape_of(source, options).depth


def leaf_count(source: Any, **options: Unpack[SourceOptions]) -> int:
    """Return the number of leaves."""
    return _shape_of(source, options).leaf_count


def _shape_of(source: Any, options: SourceOptions) -> Size | Model:
    if not options and (measure := verb(source, "size", options)) and (size := measure(source)):
        return size
    return read_source(source, None, read_options(options)._replace(measuring=True, fold=False))


def classify(
    source: Any, sample: Any, *, unknown: str | None = "raise", **options: Unpack[SourceOptions]
) -> Any:
    """Return the answer for one sample: a mapping, a Series, or values in the features' order.

    A missing or unseen value that has no branch raises. With `unknown="majority"` it gets the
    answer of most rows (or else leaves) at the split where it stops, and with None it gets None.

    >>> fish = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
    >>> classify(fish, [1, 0], feature_names=["no surfacing", "flippers"])
    'no'
    >>> classify(fish, {"no surfacing": 2}, unknown="majority")
    'no'
    """
    if type(source) is Tree and not options:
        return source.classify(sample, unknown=unknown)
    if unknown != "raise":
        check_choice("unknown", unknown, UNKNOWN_CHOICES)
    if (names := options.get("feature_names")) is not None:
        options["feature_names"] = name_list(names)
    if (answer := _along_path(source, sample, options)) is not None:
        return answer
    model, rows = bound(source, samples := as_rows(sample), unknown, options)
    if isinstance(model, Tree) and (rows is samples or getattr(rows, "shape", (0,))[0] == 1):
        return model.classify(sample if rows is samples else rows, unknown=unknown)
    return _only(predict(model, rows, unknown=unknown))


def as_rows(sample: Any) -> Any:
    """Return a sample as one row. An array stays one, as a Pipeline's steps widen a list."""
    is_typed = type(sample) is np.ndarray and sample.ndim == 1 and not sample.dtype.hasobject
    return sample[None] if is_typed else [sample]


def _along_path(source: Any, sample: Any, options: SourceOptions) -> Any:
    """Classify with a live object by reading just one path of it, or return None."""
    open_cursor = verb(source, "cursor", options)
    cursor = open_cursor and open_cursor(source, read_options(options))
    if not cursor:
        return None
    answer = walk_source(cursor, sample, options.get("feature_names"))  # type: ignore[arg-type]
    names = options.get("class_names")
    if names is None or answer is None:
        return answer
    if isinstance(names, Mapping) and type(answer) in (str, int):
        return plain(names.get(answer))
    if (
        cursor.classes is not None
        and isinstance(names, list | tuple | np.ndarray)
        and np.shape(names) == (len(cursor.classes),)
    ):
        return plain(names[list(cursor.classes).index(answer)])
    return None


def _only(answers: NDArray[Any]) -> Any:
    (answer,) = answers.tolist()
    return tuple(answer) if isinstance(answer, list) else answer


def bound(source: Any, rows: Any, unknown: str | None, options: SourceOptions) -> tuple[Any, Any]:
    """Return a source's model and the rows for it, which a Pipeline's steps may have changed."""
    if type(source) in (Tree, Forest) and not options:
        model = source
    elif bind := verb(source, "bind", options):
        given, (model, rows) = rows, bind(source, rows, read_options(options))
        model = named(
            model, options if rows is given else {"class_names": options.get("class_names")}
        )
    elif isinstance(rows, str | os.PathLike):  # A table's code page would garble a UTF-8 tree.
        model = load(source, **(options | {"encoding": None}))
    else:
        model = load(source, **options)
    if isinstance(model, Forest) and unknown != "raise":
        raise TreekitError("unknown applies to one tree, not to a forest. Leave it out.")
    return model, load_rows(rows, model, options)


def predict(
    source: Any, rows: Any, *, unknown: str | None = "raise", **options: Unpack[SourceOptions]
) -> NDArray[Any]:
    """Return each row's answer, as scikit-learn does.

    `rows` is an array, a sparse matrix, a data frame, a list of samples or a table's path.
    Named columns are matched by name. For `unknown`, see `classify`.

    >>> predict({"idx": 0, "value": 2.45, "left": "a", "right": "b"}, [[2.45], [2.46]]).tolist()
    ['a', 'b']
    """
    if type(source) is Tree and type(rows) is np.ndarray and not options:
        return results.predict(source, rows, unknown)
    model, rows = bound(source, rows, unknown, options)
    return (
        forest.predict(model, rows)
        if isinstance(model, Forest)
        else results.predict(model, rows, unknown)
    )


def predict_proba(
    source: Any, rows: Any, *, unknown: str | None = "raise", **options: Unpack[SourceOptions]
) -> Any:
    """Return each row's class shares in the order of `Tree.classes`; a list for several outputs.

    A leaf without counts gives all to its answer.
    """
    model, rows = bound(source, rows, unknown, options)
    if isinstance(model, Forest):
        return forest.predict_proba(model, rows)
    return results.predict_proba(model, rows, unknown)


def apply(source: Any, rows: Any, **options: Unpack[SourceOptions]) -> NDArray[Any]:
    """Return the source's own id of each row's leaf. A dict's nodes are numbered in preorder."""
    model, rows = bound(source, rows, "raise", options)
    return forest.apply(model, rows) if isinstance(model, Forest) else results.apply(model, rows)
