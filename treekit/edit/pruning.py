"""Cut a tree back."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.edit.pooling import pooled_columns
from treekit.errors import TreekitError, check_count
from treekit.model.columns import COLUMNS
from treekit.model.parts import NONE
from treekit.model.tree import Tree

#: What a split has and a leaf has not.
_OF_SPLITS = ("kind", "feature", "surrogates")


def prune(tree: Tree, max_depth: int | None, min_rows: int | None) -> Tree:
    """Turn splits at `max_depth`, and those that have fewer than `min_rows` rows, into leaves."""
    limits = {"max_depth": max_depth, "min_rows": min_rows}
    for name, limit in limits.items():
        if limit is not None:
            check_count(name, limit, 0)
    if max_depth is None and min_rows is None:
        raise TreekitError("prune needs a limit. Give max_depth or min_rows.")
    if tree.goal:
        raise TreekitError("this tree weighs decisions, and cutting it would lose payoffs.")
    pooled = pooled_columns(tree)
    cut = tree.shape.level >= (np.inf if max_depth is None else max_depth)
    if min_rows is not None:
        rows = pooled["rows"] if pooled["rows"].min() >= 0 else pooled["weight"]
        if np.isnan(rows).any():
            raise TreekitError(
                "min_rows needs counts, and this tree has none. Prune evaluate(...).tree instead."
            )
        cut |= rows < min_rows
    cut &= ~tree.is_leaf
    columns = {name: getattr(tree, name).copy() for name in COLUMNS}
    for name, values in pooled.items():
        columns[name][cut] = values[cut]
    return replace(tree, **_without_descendants(tree, as_leaves(columns, cut), cut))


def as_leaves(columns: dict[str, Any], nodes: Any) -> dict[str, Any]:
    """Remove the questions of some nodes from writable columns, and return those."""
    for name in _OF_SPLITS:
        columns[name][nodes] = COLUMNS[name].blank
    return columns


def _without_descendants(
    tree: Tree, columns: dict[str, Any], cut: NDArray[np.bool_]
) -> dict[str, Any]:
    hidden_until = np.maximum.accumulate(np.where(cut, tree.shape.end, 0))
    kept = np.append(True, hidden_until[:-1] <= np.arange(1, tree.node_count))
    columns["parent"] = np.append(np.cumsum(kept) - 1, NONE)[tree.parent]
    return {name: values[kept] for name, values in columns.items()}
