"""The per-node arrays of a tree, and what each holds where the source said nothing."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treekit.model.parts import NONE, Kind
from treekit.model.shape import Shape
from treekit.model.values import typed


class Column(NamedTuple):
    """An array's type, and its entry for "absent"."""

    dtype: Any
    blank: Any


#: `Tree` documents what each one means.
COLUMNS = {
    "parent": Column(np.intp, NONE),
    "kind": Column(np.uint8, Kind.LEAF),
    "feature": Column(np.intp, NONE),
    "text": Column(object, None),
    "surrogates": Column(object, None),
    "upper": Column(np.float64, np.nan),
    "closed": Column(np.bool_, False),
    "also": Column(object, None),
    "categories": Column(object, None),
    "missing": Column(np.bool_, False),
    "other": Column(np.bool_, False),
    "label": Column(object, None),
    "probability": Column(np.float64, np.nan),
    "payoff": Column(np.float64, np.nan),
    "answer": Column(np.float64, np.nan),
    "shares": Column(np.float64, np.nan),
    "rows": Column(np.int64, NONE),
    "weight": Column(np.float64, np.nan),
    "impurity": Column(np.float64, np.nan),
    "ids": Column(np.int64, NONE),
}
_BLANK_CELLS = {name: np.array(blank, dtype) for name, (dtype, blank) in COLUMNS.items()}


def packed(numbers: Sequence[Any], code: str) -> NDArray[Any]:
    """Return Python's numbers as a read-only array, in a third of NumPy's time."""
    return np.frombuffer(Struct(f"{len(numbers)}{code}").pack(*numbers), code)


def as_column(name: str, values: Any) -> NDArray[Any]:
    """Copy values into an array of the column's type."""
    if isinstance(values, np.ndarray):
        if is_blank(name, values):
            return values
        return np.array(values, None if name == "ids" else COLUMNS[name].dtype)
    if name == "ids":
        whole = set(map(type, values)) == {int} and -(2**63) <= min(values) <= max(values) < 2**63
        return np.fromiter(values, np.int64 if whole else object, len(values))
    if COLUMNS[name].dtype is object:
        return np.fromiter(values, object, len(values))
    if isinstance(values, list) and name not in ("answer", "shares"):
        return np.fromiter(values, COLUMNS[name].dtype, len(values))
    return np.array(values, COLUMNS[name].dtype)


def blank_column(name: str, size: int, outputs: int) -> NDArray[Any]:
    """Return a column in which everything is absent. It takes no memory, and is read-only."""
    return _endless(outputs)[name][:size]


@lru_cache(16)
def _endless(outputs: int) -> dict[str, NDArray[Any]]:
    extra_axes = {"answer": (outputs,), "shares": (outputs, 0)}
    return {
        name: np.broadcast_to(cell, (2**31 - 1, *extra_axes.get(name, ())))
        for name, cell in _BLANK_CELLS.items()
    }


def is_blank(name: str, column: NDArray[Any]) -> bool:
    """Tell at no cost whether a column came from `blank_column`."""
    return column.base is _BLANK_CELLS[name]


def present(name: str, column: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell for each node whether it has an entry in a column."""
    if is_blank(name, column) or not column.size:
        return np.zeros(len(column), bool)
    if column.dtype != np.float64:
        return np.asarray(column != COLUMNS[name].blank)
    first = column if column.ndim == 1 else column.reshape(len(column), -1)[:, 0]
    return np.asarray(first == first)


def same_column(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Compare two columns by value and, for labels, by type."""
    if object not in (one.dtype, other.dtype):
        return np.array_equal(one, other, equal_nan=one.dtype == np.float64)
    return list(map(_typed_entry, one.tolist())) == list(map(_typed_entry, other.tolist()))


def _typed_entry(entry: object) -> object:
    return list(map(typed, entry)) if isinstance(entry, tuple) else entry


def in_preorder(columns: Mapping[str, Any], name: Callable[[int], str]) -> dict[str, Any]:
    """Return arguments of `Tree` for nodes listed in any order. Siblings keep their order."""
    arrays = {
        key: values if isinstance(values, np.ndarray) else as_column(key, values)
        for key, values in columns.items()
    }
    shape = Shape(arrays["parent"])
    if shape.is_preorder:
        return {**arrays, "links": shape}
    return renumbered(arrays, shape.preorder(name))


def renumbered(arrays: Mapping[str, NDArray[Any]], order: NDArray[np.intp]) -> dict[str, Any]:
    """Put the nodes of some columns in another order."""
    # The extra last entry takes the root's parent, NONE, to itself.
    places = np.full(len(order) + 1, NONE)
    places[order] = np.arange(len(order))
    moved = {key: array.take(order, axis=0) for key, array in arrays.items()}
    return moved | {"parent": places[moved["parent"]]}
