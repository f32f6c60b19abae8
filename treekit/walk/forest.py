"""Combine the answers of a forest's trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.model.forest import Forest
from treekit.model.stack import Stack
from treekit.model.tree import Tree
from treekit.walk import results
from treekit.walk.batch import Batch, needs_no_batch
from treekit.walk.packed import Packed
from treekit.walk.stepping import Walk


def _exp(scores: NDArray[Any]) -> NDArray[Any]:
    """NumPy's float32 exp may be a step off, where the libraries' is rounded correctly."""
    return np.exp(scores, dtype=np.float64).astype(scores.dtype, copy=False)


def _softmax(scores: NDArray[Any]) -> NDArray[Any]:
    columns = np.ascontiguousarray(scores.T)  # NumPy is slow along a short axis.
    odds = _exp(columns - columns.max(axis=0))
    return (odds / odds.sum(axis=0, dtype=np.float64).astype(odds.dtype)).T


_LINKS: dict[str, Any] = {
    "exp": np.exp,
    "softplus": lambda scores: np.logaddexp(0, scores),
    "signed_square": lambda scores: scores * abs(scores),
    "logistic": lambda scores: 1 / (1 + _exp(-scores)),
    "step": lambda scores: (scores > 0).astype(np.float64),
    "softmax": _softmax,
}


def _linked(forest: Forest, scores: NDArray[Any]) -> NDArray[Any]:
    if forest.link == "identity":
        return scores
    with np.errstate(over="ignore", under="ignore"):
        return _LINKS[forest.link](scores)


def predict(forest: Forest, rows: Any) -> NDArray[Any]:
    """Return each row's answer."""
    scores = _scores(forest, rows)
    if forest.task == "classification":
        labels, firsts = forest.derived(results.all_labels)
        classes = _classes(forest, scores)
        return labels.take(classes[:, 0] if len(firsts) == 1 else classes + firsts)
    numbers = _linked(forest, scores.astype(np.float64, copy=False))
    return numbers[:, 0] if len(forest.outputs) == 1 else numbers


def _classes(forest: Forest, scores: NDArray[Any]) -> NDArray[Any]:
    """Return the position of each output's class."""
    if forest.combine == "mean":
        return _by_output(forest, scores).argmax(axis=2)
    if not forest.scores_classes:
        number, closed = forest.class_cut
        return (scores > number if closed else scores >= number).view(np.uint8)
    return (_linked(forest, scores) if forest.ties == "rounded" else scores).argmax(axis=1)[:, None]


def _by_output(forest: Forest, scores: NDArray[Any]) -> NDArray[Any]:
    outputs = len(forest.outputs)
    return scores.reshape(len(scores), outputs, scores.shape[1] // outputs)


def predict_proba(forest: Forest, rows: Any) -> Any:
    """Return each row's class probabilities."""
    results.check_has_classes(forest)
    scores = _scores(forest, rows)
    if forest.combine == "mean":
        return results.by_output(forest, _by_output(forest, scores))
    shares = _linked(forest, scores.astype(np.float64, copy=False))
    if forest.scores_classes:
        return shares
    return results.by_output(forest, np.stack([1 - shares, shares], axis=-1))


def apply(forest: Forest, rows: Any) -> NDArray[Any]:
    """Return each row's leaf in each tree."""
    return forest.derived(_ids).take(forest, rows)


def _ids(forest: Forest) -> results.Lookup:
    trees = forest.trees
    ids = trees.node_ids if isinstance(trees, Stack) else np.concatenate([t.ids for t in trees])
    return results.Lookup(ids)


def _values(tree: Tree) -> NDArray[np.float64]:
    if tree.task != "classification":
        return tree.answer
    shares = results.node_shares(tree, np.arange(tree.node_count), tree.answer)
    return np.where(tree.has("answer")[:, None, None], shares, np.nan)


def _summing(forest: Forest) -> tuple[Walk, NDArray[Any]]:
    """Return the walk that adds up the trees, and the sums that it starts from."""
    forest.check_base()
    trees = forest.trees
    values = trees.values if isinstance(trees, Stack) else np.concatenate([*map(_values, trees)])
    values = values.reshape(len(values), -1)
    if forest.combine == "mean":
        walk = Walk(forest.derived(Packed), values, groups=[0] * len(trees))
        return walk, np.zeros((1, values.shape[1]))
    kind = np.float32 if forest.float32_sums else np.float64
    with np.errstate(over="ignore"):
        values, base = (values * forest.scale).astype(kind), np.array([forest.base], kind)
    return Walk(forest.derived(Packed), values, groups=forest.groups), base


def _scores(forest: Forest, rows: Any) -> NDArray[Any]:
    walk, base = forest.derived(_summing)
    scores = None
    if needs_no_batch(walk, rows):
        walk.fill(rows, scores := base.repeat(len(rows), axis=0), by_feature=True)
    if scores is None or np.isnan(scores).any():
        scores = _sums(Batch(forest, rows), walk, base)
    if forest.combine == "mean":
        scores /= walk.tree_count
    return scores


def _sums(batch: Batch, walk: Walk, base: NDArray[Any]) -> NDArray[Any]:
    sums = np.empty((batch.length, base.shape[1]), base.dtype)

    def add(block: slice) -> None:
        own = sums[block]
        own[:] = base
        if not batch.fill(walk, block, own) or np.isnan(own).any():
            own[:] = base
            walk.add(walk.by_node[batch.nodes(block, np.isnan(walk.by_node[:, 0]))], own)

    batch.run(add)
    return sums
