"""Combine the answers of a forest's trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.model.forest import Forest
from treekit.tables.memory import as_table
from treekit.walk import results


def predict(forest: Forest, rows: Any) -> NDArray[Any]:
    """Return each row's answer."""
    scores = _scores(forest, rows)
    if forest.link == "logistic":
        scores = (scores >= 0).astype(np.float64)
    elif forest.task == "classification":
        scores = scores.argmax(axis=-1).reshape(len(scores), len(forest.outputs))
    return results.decode_all(forest, scores)


def predict_proba(forest: Forest, rows: Any) -> Any:
    """Return each row's class probabilities."""
    results.check_has_classes(forest)
    scores = _scores(forest, rows)
    if forest.combine == "mean":
        return results.by_output(forest, scores)
    if forest.link == "logistic":
        scores = np.column_stack([np.zeros(len(scores)), scores])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def apply(forest: Forest, rows: Any) -> NDArray[Any]:
    """Return each row's leaf in each tree."""
    table = as_table(rows)
    return np.column_stack([results.apply(tree, table) for tree in forest])


def _scores(forest: Forest, rows: Any) -> NDArray[np.float64]:
    table = as_table(rows)
    if forest.combine == "mean" and forest.task == "classification":
        return sum(results.padded_shares(tree, table) for tree in forest) / len(forest)  # type: ignore[return-value]
    if forest.combine == "mean":
        total: Any = sum(results.predict(tree, table) for tree in forest)
        return total.reshape(-1, len(forest.outputs)) / len(forest)
    scores: list[Any] = list(forest.base)
    for tree, group in zip(forest, forest.groups, strict=True):
        scores[group] = scores[group] + forest.scale * results.predict(tree, table)
    return np.column_stack(np.broadcast_arrays(*scores))
