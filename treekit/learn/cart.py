"""CART: scikit-learn fits a tree to numbers, and its indicator columns become categories again."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from treekit.errors import TreekitError, show
from treekit.formats.sklearn.trees import read_tree
from treekit.learn.assembly import MOST_LISTED
from treekit.learn.dataset import Column, Dataset
from treekit.model.parts import NONE, Kind, Output
from treekit.model.tree import Tree

_MOST_CELLS = 1 << 29


def grow_cart(data: Dataset, *, regression: bool, **limits: Any) -> Tree:
    """Return the tree that scikit-learn grows with the seed 0."""
    widths = [1 if each.numeric else len(each.values) + each.gaps for each in data.columns]
    codes, values = data.target
    kind = DecisionTreeRegressor if regression else DecisionTreeClassifier
    estimator = kind(random_state=0, **limits)
    estimator.fit(_matrix(data.columns, widths), values[codes] if regression else codes)
    output = Output(None if regression else tuple(values.tolist()))
    tree = read_tree(estimator, (output,))
    owners = np.append(np.repeat(np.arange(len(widths)), widths), NONE)[tree.feature]
    gaps = np.array([*(each.gaps for each in data.columns), False])
    arrays = {name: getattr(tree, name).copy() for name in ("kind", "upper", "closed", "other")}
    arrays |= {"missing": tree.missing & gaps[owners[tree.parent]]}
    arrays |= {"categories": np.full(tree.node_count, None)}
    singled_out = tree.feature - (np.cumsum(widths) - widths)[owners]
    if not all(each.numeric for each in data.columns):
        _name_categories(tree, arrays, data.columns, owners.tolist(), singled_out.tolist())
    return replace(
        tree,
        features=data.features,
        order=data.order,
        feature=np.array([*(each.feature for each in data.columns), NONE])[owners],
        **arrays,
    )


def _matrix(columns: list[Column], widths: list[int]) -> NDArray[np.float32]:
    """Return the numbers, and a column of 0 and 1 for each category and for missing ones."""
    rows = len(columns[0].codes)
    if rows * sum(widths) > _MOST_CELLS:
        widest = columns[int(np.argmax(widths))]
        raise TreekitError(
            f"with a column for each category, the table has more than the limit of "
            f"{_MOST_CELLS:,} cells; {show(widest.name)} takes {max(widths):,} columns. Ignore "
            "it, or use C4.5."
        )
    matrix = np.zeros((rows, sum(widths)), np.float32, order="F")
    for column, start in zip(columns, np.cumsum(widths) - widths, strict=True):
        if not column.numeric:
            matrix[np.arange(rows), start + column.codes] = 1
        elif abs(column.values).max(initial=0) <= float(np.finfo(np.float32).max):
            matrix[:, start] = np.append(column.values, np.nan)[column.codes]
        else:
            raise TreekitError(
                f"column {show(column.name)}: a number is too large for scikit-learn's float32. "
                "Scale the column, or use C4.5."
            )
    return matrix


def _name_categories(
    tree: Tree, arrays: dict[str, Any], columns: list[Column], owners: list[int], codes: list[int]
) -> None:
    """Restate each split on an indicator: one category goes right, and the rest left."""
    labels: list[Any] = [[] if each.numeric else each.values.tolist() for each in columns]
    seconds = tree.shape.nth_child(1).tolist()
    # For each node still to come: the pairs of column and code that splits above took away.
    gone: dict[int, frozenset[tuple[int, int]]] = {0: frozenset()}
    for node, (owner, code) in enumerate(zip(owners, codes, strict=True)):
        taken, left, right = gone.pop(node), node + 1, seconds[node]
        if owner == NONE:
            continue
        gone[left] = gone[right] = taken
        if columns[owner].numeric:
            continue
        values = labels[owner]
        if len(values) > MOST_LISTED:
            arrays["other"][left] = True
        else:
            gone[left] = taken = taken | {(owner, code)}
            rest = tuple(value for at, value in enumerate(values) if (owner, at) not in taken)
            arrays["categories"][left] = rest or None
        arrays["kind"][node] = Kind.CATEGORICAL
        arrays["categories"][right] = tuple(values[code : code + 1]) or None
        arrays["missing"][right] = is_gap = code == len(values)
        arrays["missing"][left] = columns[owner].gaps and not is_gap
        for child in (left, right):
            arrays["upper"][child], arrays["closed"][child] = np.nan, False
