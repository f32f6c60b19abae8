"""What rows get from the nodes where they end: answers, class shares or ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, check_choice
from treekit.model.header import Header
from treekit.model.parts import Kind
from treekit.model.totals import majority_answers
from treekit.model.tree import Tree
from treekit.model.values import Label
from treekit.walk.batch import Batch
from treekit.walk.plain import UNKNOWN_CHOICES


def predict(tree: Tree, rows: Any, unknown: str | None = "raise") -> NDArray[Any]:
    """Return each row's answer."""
    check_choice("unknown", unknown, UNKNOWN_CHOICES)
    answers = {"raise": _own_answers, "majority": _majority, None: _answers_or_none}[unknown]
    needed = tree.derived(_unanswered) if unknown == "raise" else None
    return _gather(tree, rows, tree.derived(answers), needed, may_stop=unknown != "raise")


def predict_proba(tree: Tree, rows: Any, unknown: str | None = "raise") -> Any:
    """Return each row's class shares; a list of such arrays for several outputs."""
    return by_output(tree, padded_shares(tree, rows, unknown))


def padded_shares(tree: Tree, rows: Any, unknown: str | None = "raise") -> NDArray[Any]:
    """Return each row's class shares as (rows, outputs, most classes)."""
    check_choice("unknown", unknown, UNKNOWN_CHOICES)
    check_has_classes(tree)
    nodes = end_nodes(tree, rows, may_stop=True) if unknown != "raise" else None
    if nodes is None:
        if tree.derived(_all_leaves_counted):
            return _gather(tree, rows, tree.shares, None, may_stop=False)
        nodes = _gather(
            tree, rows, np.arange(tree.node_count), tree.derived(_unanswered), may_stop=False
        )
    answers = tree.derived(majority_answers) if unknown == "majority" else tree.answer
    shares = node_shares(tree, nodes, answers)
    if unknown is None:
        shares[~tree.derived(_answered_leaves)[nodes]] = np.nan
    return shares


def apply(tree: Tree, rows: Any) -> NDArray[Any]:
    """Return the source's id of each row's leaf."""
    return _gather(tree, rows, tree.ids, None, may_stop=False)


def end_nodes(tree: Tree, rows: Any, *, may_stop: bool) -> NDArray[np.intp]:
    """Return the node where each row ends, which may be a split if `may_stop`."""
    return _gather(tree, rows, np.arange(tree.node_count), None, may_stop=may_stop)


def check_has_classes(model: Header) -> None:
    """Refuse to give probabilities for a model of numbers."""
    if model.task != "classification":
        raise TreekitError("this model predicts numbers, which have no probabilities. Use predict.")


def by_output(model: Header, padded: NDArray[Any]) -> Any:
    """Cut padded shares into one array for each output, as scikit-learn gives them."""
    each = [padded[:, at, : len(output.classes or ())] for at, output in enumerate(model.outputs)]
    return each[0] if len(each) == 1 else each


def node_shares(tree: Tree, nodes: NDArray[np.intp], answers: NDArray[Any]) -> NDArray[np.float64]:
    """Return the shares of some nodes. One that has none gives all to its answer."""
    most = max(len(output.classes or ()) for output in tree.outputs)
    shares = (answers[nodes][:, :, None] == np.arange(most)).astype(np.float64)
    counted = tree.has("shares")[nodes]
    if counted.any():
        shares[counted] = tree.shares[nodes[counted]]
    return shares


def label_array(labels: Sequence[Label]) -> NDArray[Any]:
    """Return labels in the plainest array that keeps each one's type and value."""
    if len(set(map(type, labels))) == 1 or {type(label) for label in labels} == {int, float}:
        array = np.array(labels)
        if array.tolist() == list(labels):
            return array
    return np.fromiter(labels, object, len(labels))


def decode_all(model: Header, answers: NDArray[np.float64]) -> NDArray[Any]:
    """Turn rows of `Tree.answer` into what `predict` gives. A gap becomes the first class."""
    if model.task == "classification":
        labels = label_array([label for output in model.outputs for label in output.classes or ()])
        sizes = [len(output.classes or ()) for output in model.outputs]
        answers = labels[np.nan_to_num(answers).astype(np.intp) + np.cumsum([0, *sizes[:-1]])]
    return answers[:, 0] if len(model.outputs) == 1 else answers


def _own_answers(tree: Tree) -> NDArray[Any]:
    return decode_all(tree, tree.answer)


def _majority(tree: Tree) -> NDArray[Any]:
    return decode_all(tree, tree.derived(majority_answers))


def _answers_or_none(tree: Tree) -> NDArray[Any]:
    numbers = tree.task != "classification"
    answers = _own_answers(tree).astype(np.float64 if numbers else object)
    answers[~_answered_leaves(tree)] = np.nan if numbers else None
    return answers


def _answered_leaves(tree: Tree) -> NDArray[np.bool_]:
    return (tree.kind == Kind.LEAF) & tree.has("answer")


def _unanswered(tree: Tree) -> NDArray[np.bool_] | None:
    leaves = (tree.kind == Kind.LEAF) & ~tree.has("answer")
    return leaves if leaves.any() else None


def _all_leaves_counted(tree: Tree) -> bool:
    return bool(tree.has("shares")[tree.kind == Kind.LEAF].all())


def _gather(
    tree: Tree,
    rows: Any,
    by_node: NDArray[Any],
    refused: NDArray[np.bool_] | None,
    *,
    may_stop: bool,
) -> NDArray[Any]:
    """Give each row the entry of the node where it ends; raise at splits and `refused` leaves."""
    batch = Batch(tree, rows)
    result = np.empty((batch.length, *by_node.shape[1:]), by_node.dtype)

    def take(block: slice, ends: NDArray[np.intp]) -> None:
        if refused is not None or ends.min() < 0:
            stopped = ends < 0
            ends = np.where(stopped, ~ends, ends)
            faulty = stopped if refused is None else stopped | refused[ends]
            if not may_stop and faulty.any():
                first = int(faulty.argmax())
                raise batch.no_answer(block.start + first, int(ends[first]))
        # With "clip", NumPy writes straight into the result rather than through a buffer.
        by_node.take(ends, axis=0, out=result[block], mode="clip")

    batch.run(take)
    return result
