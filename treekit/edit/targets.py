"""The actual outcomes of some rows, in a model's own terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.edit.headings import Headings
from treekit.errors import TreekitError, listing, show
from treekit.model.forest import Model
from treekit.model.parts import Output
from treekit.model.shares import widened
from treekit.model.tree import Tree
from treekit.model.values import Label, as_label, is_missing
from treekit.tables.memory import Table, as_array
from treekit.tables.names import loose
from treekit.walk.router import Matcher, as_floats


class Target(NamedTuple):
    """What `target` stands for."""

    #: Each output's name, if they have names.
    names: list[str]
    #: (rows, outputs): each row's actual number, or the position of its class.
    actual: NDArray[np.float64]
    #: The columns that it was taken from, which do not count where features go by position.
    positions: list[int]
    #: The model's outputs. Any classes that only these rows have come after its own.
    outputs: tuple[Output, ...]
    #: For each output, those classes.
    new_classes: tuple[tuple[Label, ...], ...]


def read_target(
    model: Model, table: Table, target: Any, source_outputs: Sequence[Output]
) -> Target:
    """Read a column's name or position, one name for each output, or the values themselves.

    The values may be the model's labels, or those of `source_outputs`, from before any renaming.
    """
    count, positions = len(model.outputs), []
    is_list = isinstance(target, list | tuple) and len(target) == count != table.length
    is_key = isinstance(target, str | int | np.integer)
    if is_key or (is_list and all(isinstance(name, str) for name in target)):
        keys = [target] if is_key else list(target)
        if len(keys) != count:
            raise TreekitError(
                f"the tree has {count} outputs, but target names one. Name one column for each."
            )
        classes = {c for output in (*model.outputs, *source_outputs) for c in output.classes or ()}
        headings = Headings(table)
        positions = [_position(table, headings, key) for key in keys]
        names = [
            key if isinstance(key, str) else headings.names[at]
            for key, at in zip(keys, positions, strict=True)
        ]
        columns = [table.column(at, classes or None) for at in positions]
        if not headings.known and len(headings.names) == len(model.features):
            # A tree grown from such a table counts the target's column, and never asks about it.
            positions = [at for at in positions if at in model.used_features]
        positions += range(len(headings.names), table.width)  # Blank, after a final separator.
    else:
        names, columns = _given_columns(table, target, count)
    parts = zip(columns, model.outputs, source_outputs, strict=True)
    actual, new = zip(*(_encoded(table, *each) for each in parts), strict=True)
    outputs = tuple(
        Output((*own.classes, *more)) if own.classes else own
        for own, more in zip(model.outputs, new, strict=True)
    )
    return Target(names, np.column_stack(actual), positions, outputs, new)


def with_new_classes(tree: Tree, target: Target) -> Tree:
    """Return the tree with the target's further classes, none of which it ever answers."""
    if not any(target.new_classes):
        return tree
    shares = widened(tree.shares, target.outputs) if tree.shares.size else None
    return replace(tree, outputs=target.outputs, shares=shares)  # type: ignore[arg-type]


def _given_columns(table: Table, target: Any, count: int) -> tuple[list[str], list[NDArray[Any]]]:
    values = as_array(target) if hasattr(target, "__array__") else np.array(target, object)
    if values.shape not in ((table.length, count), (table.length,) if count == 1 else None):
        raise TreekitError(
            f"target has shape {values.shape}, for {table.length} rows and {count} outputs. "
            "Give one value for each row and output, or a column's name."
        )
    own = getattr(target, "columns", [getattr(target, "name", None)])
    names = [name for name in own if isinstance(name, str) and name]
    return names, list(values.reshape(-1, count).T)


def _position(table: Table, headings: Headings, key: Any) -> int:
    """Find a column as `grow` does, or by name in a file's saved index."""
    index = (table.names or ())[table.width :]
    return table.width + index.index(key) if key in index else headings.find(key, "target")


def _encoded(
    table: Table, values: NDArray[Any], output: Output, source_output: Output
) -> tuple[NDArray[np.float64], tuple[Label, ...]]:
    new: tuple[Label, ...] = ()
    if output.classes is not None:
        codes = _old_or_new_codes(values, source_output.classes or (), output.classes)
        unknown = np.isnan(codes)
        if unknown.any() and (new := _new_classes(values, codes, (output, source_output))):
            codes[unknown] = len(output.classes) + class_codes(values[unknown], new)
        wanted = f"the tree's classes ({listing(output.classes)})"
    else:
        codes, wanted = as_floats(values), "finite numbers"
    if len(faulty := np.flatnonzero(~np.isfinite(codes))):
        if blank := [row for row in faulty.tolist() if is_missing(values[row])]:
            rows = f"{len(blank):,} row{'s' * (len(blank) > 1)}"
            raise TreekitError(
                f"target is missing in {rows}, first in {table.place(blank[0])}. Fill in or drop "
                "those rows."
            )
        shown = {show(value): value for value in values[faulty[:10_000]].tolist()}
        raise TreekitError(
            f"target has {listing(shown.values())}, first in {table.place(faulty.item(0))}, but "
            f"takes only {wanted}. Correct or drop those rows."
        )
    return codes, new


def _old_or_new_codes(
    values: NDArray[Any], old: Sequence[Label], new: Sequence[Label]
) -> NDArray[np.float64]:
    """Code values by the labels from before or after renaming, whichever more of them have."""
    codes = class_codes(values, new)
    if old == new:
        return codes
    before = class_codes(values, old)
    lead = np.isnan(before).sum() - np.isnan(codes).sum()
    if not lead and (abs(codes - before) > 0).any():
        raise TreekitError(
            f"target could have the tree's own labels ({listing(old)}) or those of class_names "
            f"({listing(new)}). Choose class_names unlike its own, or load the tree with them "
            "first and give the target in the new labels."
        )
    return before if lead < 0 else codes


def _new_classes(values: NDArray[Any], codes: Any, outputs: Sequence[Output]) -> tuple[Label, ...]:
    """Return the values without a code, unless they may be the tree's classes by other names.

    They may be if they are half of the rows, or look like a class, or a class does not occur.
    """
    unknown = np.isnan(codes)
    lacks_class = len(np.unique(codes[~unknown])) < len(outputs[0].classes or ())
    if lacks_class or 2 * unknown.sum() >= len(codes):
        return ()
    found = values[unknown].tolist()
    known = {loose(label) for output in outputs for label in output.classes or ()}
    if any(is_missing(value) or loose(value) in known for value in found):
        return ()
    return tuple(dict.fromkeys(as_label(value, "a class") for value in found))


def class_codes(values: NDArray[Any], classes: Sequence[Any]) -> NDArray[np.float64]:
    """Return each value's position among the classes, or NaN."""
    find = Matcher((label, at) for at, label in enumerate(classes)).find
    if values.dtype != object:
        distinct = np.unique(values)
        return np.array(list(map(find, distinct)), np.float64)[np.searchsorted(distinct, values)]
    listed = values.tolist()
    try:
        found = {value: np.nan if (at := find(value)) is None else at for value in set(listed)}
    except TypeError:  # A cell holds a list, which is no class.
        return np.array(list(map(find, listed)), np.float64)
    return np.fromiter(map(found.__getitem__, listed), np.float64, len(listed))
