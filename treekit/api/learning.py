"""A table in, a tree or its arithmetic out."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from contextlib import nullcontext
from numbers import Real
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from treekit.api.loading import load
from treekit.errors import TreekitError, check_choice, check_count, located, show
from treekit.model.naming import name_list
from treekit.model.tree import Tree

if TYPE_CHECKING:
    from treekit.learn.dataset import Dataset
    from treekit.learn.gains import Gains

ALGORITHMS = ("id3", "c4.5", "cart")
#: Larger limits mean the same, and would overflow in scikit-learn.
_ANY_COUNT = 2**31 - 1
TASKS = ("classification", "regression")


class TableOptions(TypedDict, total=False):
    """How `grow` and `gains` read a table."""

    ignore: Any
    categorical: Any
    numeric: Any
    feature_names: Iterable[Any] | None
    class_names: Any
    columns: Iterable[str] | None
    encoding: str | None


def grow(
    rows: Any,
    target: Any = -1,
    *,
    algorithm: str = "id3",
    max_depth: int | None = None,
    min_samples_leaf: int | None = None,
    prune: bool = True,
    confidence: float = 0.25,
    task: str | None = None,
    **options: Unpack[TableOptions],
) -> Tree:
    """Return the tree that "id3", "c4.5" or "cart" grows from a table.

    `rows` is whatever `predict` takes. `target` is a column's name or position, or the values.
    Of equally good splits, ID3 and C4.5 take the first column and the lowest cut.

    - `min_samples_leaf`: the fewest rows in a branch that has any; for C4.5, in two branches of
      each split. By default 1, and 2 for C4.5.
    - `prune`, `confidence`: C4.5's pruning. A lower confidence prunes more.
    - `task`: "classification" or "regression", where CART is not to tell from the target.
    - `ignore`, `categorical`, `numeric`: columns to leave out, or to read in that way.
    - `feature_names`, `class_names`, `columns`, `encoding`: as for `load`.

    A warning names a column left out as a row id, and one that ID3 finds continuous.

    >>> tree = grow({"wind": ["weak", "strong", "weak"], "play": ["yes", "no", "yes"]}, "play")
    >>> tree.root.feature, tree.classify({"wind": "strong"})
    ('wind', 'no')
    """
    from treekit.learn.algorithms import grow_tree

    algorithm = _algorithm(algorithm, ALGORITHMS)
    check_choice("task", task, (None, *TASKS))
    least = _least_rows(min_samples_leaf, algorithm)
    if max_depth is not None:
        check_count("max_depth", max_depth, 0)
        max_depth = min(int(max_depth), _ANY_COUNT)
    if not isinstance(confidence, Real) or not 0 < confidence <= 0.5:
        raise TreekitError(f"confidence is {show(confidence)}. Give a number above 0, up to 0.5.")
    with _place(rows):
        data = _dataset(rows, target, algorithm, options, task)
        tree = grow_tree(data, algorithm, max_depth, least, confidence if prune else None)
    for note in (*data.notes, *data.warnings):
        warnings.warn(note, stacklevel=2)
    return load(tree, class_names=options.get("class_names"))


def gains(
    rows: Any,
    target: Any = -1,
    *,
    at: Any = None,
    algorithm: str = "id3",
    min_samples_leaf: int | None = None,
    **options: Unpack[TableOptions],
) -> Gains:
    """Return each feature's `.entropy`, `.gain`, `.gain_ratio` and `.gini`. It prints as a table.

    `at` is a node of a tree, or conditions such as `{"outlook": "sunny", "humidity": "<= 75"}`;
    by default the root. `algorithm` is "id3" or "c4.5". The rest is as for `grow`.

    >>> gains({"wind": ["weak", "strong"], "play": ["yes", "no"]}, "play")["wind"].gain
    1.0
    """
    from treekit.learn.algorithms import gains_at

    algorithm = _algorithm(algorithm, ALGORITHMS[:2])
    least = _least_rows(min_samples_leaf, algorithm)
    with _place(rows):
        data = _dataset(rows, target, algorithm, options)
        return gains_at(data, at, algorithm, least, options.get("class_names"))


def read_table(source: Any, target: Any, columns: Any, encoding: str | None) -> Any:
    """Read a table whose columns no tree has named, from a path or a stream."""
    from treekit.tables.reading import joined, read_parts

    known = [target] if isinstance(target, str) else []
    columns = None if columns is None else name_list(columns)
    return joined(read_parts(source, known, columns, encoding, exploring=True))


def _place(rows: Any) -> Any:
    return located(os.fspath(rows)) if isinstance(rows, str | os.PathLike) else nullcontext()


def _dataset(
    rows: Any, target: Any, algorithm: str, options: TableOptions, task: str | None = None
) -> Dataset:
    from treekit.learn.dataset import Roles, prepare
    from treekit.learn.rows import as_columns

    if unknown := options.keys() - TableOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    names = options.get("feature_names")
    if isinstance(rows, str | os.PathLike):
        rows = read_table(rows, target, options.get("columns"), options.get("encoding"))
    elif names is None:
        names = options.get("columns")
    roles = Roles(options.get("ignore"), options.get("categorical"), options.get("numeric"))
    names = None if names is None else name_list(names)
    return prepare(as_columns(rows), target, roles, names, algorithm, task)


def _algorithm(name: Any, choices: tuple[str, ...]) -> str:
    name = name.lower().replace("c45", "c4.5") if isinstance(name, str) else name
    check_choice("algorithm", name, choices)
    return name


def _least_rows(given: int | None, algorithm: str) -> int:
    if given is None:
        return 2 if algorithm == "c4.5" else 1
    check_count("min_samples_leaf", given, 1)
    return min(int(given), _ANY_COUNT)
