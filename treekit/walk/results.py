"""What rows get from the nodes where they end: answers, class shares or ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treekit.errors import TreekitError, check_choice
from treekit.model.forest import Forest, Model
from treekit.model.header import Header
from treekit.model.totals import majority_answers
from treekit.model.tree import Tree
from treekit.model.values import Label
from treekit.walk.batch import Batch, needs_no_batch
from treekit.walk.packed import Packed
from treekit.walk.plain import UNKNOWN_CHOICES
from treekit.walk.stepping import Walk


class Lookup:
    """Gives each row the entry of the node where it ends, in a tree or in each tree of a forest."""

    def __init__(self, by_node: NDArray[Any], refused: NDArray[np.bool_] | None = None) -> None:
        self._by_node, self._refused = by_node, refused
        #: The walker itself can give entries of 8 bytes. Of others, it gives the positions.
        self._is_final = by_node.ndim == 1 and by_node.itemsize == 8 and by_node.dtype != object
        self._walk: Walk | None = None

    def take(self, model: Model, rows: Any, *, may_stop: bool = False) -> NDArray[Any]:
        """Return the entries. Unless a row `may_stop`, raise at splits and at refused leaves."""
        by_node, walk = self._by_node, self._walk
        row_shape = (len(model),) if isinstance(model, Forest) else ()
        if walk is None and (row_shape or type(rows) is not list):  # A list is walked plainly.
            entries = by_node if self._is_final else np.arange(len(by_node))
            walk = self._walk = Walk(model.derived(Packed), entries, self._refused)
        if walk and needs_no_batch(walk, rows):
            found = np.empty((len(rows), *row_shape), walk.by_node.dtype)
            if walk.fill(rows, found, by_feature=True):
                return found if self._is_final else by_node.take(found, axis=0)
        batch = Batch(model, rows)
        result = np.empty((batch.length, *row_shape, *by_node.shape[1:]), by_node.dtype)

        def fill(block: slice) -> None:
            own = result[block]
            nodes = own if self._is_final else np.empty((len(own), *row_shape), np.intp)
            if not (walk and batch.fill(walk, block, nodes)):
                ends = batch.ends(block) if may_stop else batch.nodes(block, self._refused)
                nodes = np.maximum(ends, ~ends).reshape(nodes.shape)
            if nodes is not own:
                # With "clip", NumPy writes straight into the result rather than through a buffer.
                by_node.take(nodes, axis=0, out=own, mode="clip")

        batch.run(fill)
        return result


def predict(tree: Tree, rows: Any, unknown: str | None = "raise") -> NDArray[Any]:
    """Return each row's answer."""
    if unknown == "raise":
        return tree.derived(_own_answers).take(tree, rows)
    check_choice("unknown", unknown, UNKNOWN_CHOICES)
    if unknown:
        return tree.derived(_majority).take(tree, rows, may_stop=True)
    nodes, answered = _answered_ends(tree, rows)
    numbers = tree.task != "classification"
    answers = decode_all(tree, tree.answer[nodes]).astype(np.float64 if numbers else object)
    answers[~answered] = np.nan if numbers else None
    return answers


def predict_proba(tree: Tree, rows: Any, unknown: str | None = "raise") -> Any:
    """Return each row's class shares; a list of such arrays for several outputs."""
    return by_output(tree, padded_shares(tree, rows, unknown))


def padded_shares(tree: Tree, rows: Any, unknown: str | None = "raise") -> NDArray[Any]:
    """Return each row's class shares as (rows, outputs, most classes)."""
    check_choice("unknown", unknown, UNKNOWN_CHOICES)
    check_has_classes(tree)
    if unknown == "majority":
        nodes = end_nodes(tree, rows, may_stop=True)
        return node_shares(tree, nodes, tree.derived(majority_answers))
    if unknown is None:
        nodes, answered = _answered_ends(tree, rows)
        return np.where(answered[:, None, None], node_shares(tree, nodes, tree.answer), np.nan)
    if lookup := tree.derived(_own_shares):
        return lookup.take(tree, rows)
    return node_shares(tree, tree.derived(_answering_nodes).take(tree, rows), tree.answer)


def apply(tree: Tree, rows: Any) -> NDArray[Any]:
    """Return the source's id of each row's leaf."""
    return tree.derived(_ids).take(tree, rows)


def end_nodes(tree: Tree, rows: Any, *, may_stop: bool) -> NDArray[np.intp]:
    """Return the node where each row ends, which may be a split if `may_stop`."""
    return tree.derived(_nodes).take(tree, rows, may_stop=may_stop)


def _answered_ends(tree: Tree, rows: Any) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return the node where each row ends, and whether the row gets an answer there."""
    batch = Batch(tree, rows)
    ends = np.empty((batch.length, 1), np.intp)
    batch.run(lambda block: np.copyto(ends[block], batch.ends(block)))
    nodes = np.maximum(ends, ~ends)[:, 0]
    return nodes, (ends[:, 0] >= 0) & tree.has("answer")[nodes]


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


def all_labels(model: Header) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the classes of all outputs in one array, and where each output's start."""
    labels = label_array([label for output in model.outputs for label in output.classes or ()])
    return labels, np.cumsum([0, *(len(output.classes or ()) for output in model.outputs[:-1])])


def decode_all(model: Header, answers: NDArray[np.float64]) -> NDArray[Any]:
    """Turn rows of `Tree.answer` into what `predict` gives. A gap becomes the first class."""
    if model.task == "classification":
        labels, firsts = all_labels(model)
        answers = labels[np.nan_to_num(answers).astype(np.intp) + firsts]
    return answers[:, 0] if len(model.outputs) == 1 else answers


def _own_answers(tree: Tree) -> Lookup:
    return Lookup(decode_all(tree, tree.answer), ~tree.has("answer"))


def _majority(tree: Tree) -> Lookup:
    return Lookup(decode_all(tree, tree.derived(majority_answers)))


def _own_shares(tree: Tree) -> Lookup | None:
    """Without counts at every end, a table of shares might be vast: many classes, many nodes."""
    ends = tree.is_leaf | tree.has("surrogates")
    return Lookup(tree.shares) if tree.has("shares")[ends].all() else None


def _answering_nodes(tree: Tree) -> Lookup:
    return Lookup(np.arange(tree.node_count), ~tree.has("answer"))


def _nodes(tree: Tree) -> Lookup:
    return Lookup(np.arange(tree.node_count))


def _ids(tree: Tree) -> Lookup:
    return Lookup(tree.ids)
