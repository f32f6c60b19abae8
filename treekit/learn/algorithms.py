"""Run an algorithm on a dataset."""

from typing import Any

from treekit.errors import TreekitError, located
from treekit.learn.assembly import assemble
from treekit.learn.dataset import Dataset
from treekit.learn.gains import Gains
from treekit.learn.growing import grow_draft
from treekit.learn.places import rows_at
from treekit.learn.pruning import collapse, prune
from treekit.learn.roles import are_codes, as_measurements, check_units
from treekit.learn.scores import Rules
from treekit.model.header import Header
from treekit.model.naming import named_outputs
from treekit.model.parts import Output
from treekit.model.tree import Tree
from treekit.tables.memory import as_array

MAX_CLASSES = 1000


def grow_tree(
    data: Dataset,
    algorithm: str,
    max_depth: int | None,
    min_samples_leaf: int,
    confidence: float | None,
) -> Tree:
    """Return the tree. Without a `confidence`, C4.5 does not prune."""
    if algorithm == "cart":
        return _cart(data, max_depth, min_samples_leaf)
    _check_classes(data, data.task)
    draft = grow_draft(data, Rules(algorithm == "c4.5", min_samples_leaf, max_depth))
    if algorithm == "c4.5":
        collapse(draft)
        if confidence is not None:
            prune(draft, confidence)
    return assemble(draft)


def _cart(data: Dataset, max_depth: int | None, min_samples_leaf: int) -> Tree:
    from treekit.learn.cart import grow_cart

    task = data.task
    if task != "classification" and not (task is None and data.nominal_target):
        with located("target"):
            check_units(data.target)
            data = data._replace(target=as_measurements(data.target, insist=task is not None))
        if data.target.are_numbers and not are_codes(data.target):
            task = "regression"
    if task != "regression":
        _check_classes(data, "classification")
    if max_depth == 0:  # scikit-learn has no such depth, but cannot split without enough rows.
        max_depth, min_samples_leaf = None, len(data.target.codes)
    return grow_cart(
        data,
        regression=task == "regression",
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
    )


def gains_at(data: Dataset, place: Any, algorithm: str, least: int, class_names: Any) -> Gains:
    """Return the gains at a node."""
    _check_classes(data, None)
    if class_names is not None:
        header = Header(outputs=(Output(tuple(data.target.values.tolist())),))
        labels = as_array(named_outputs(header, class_names)[0].classes)
        data = data._replace(target=data.target._replace(values=labels))
    rules = Rules(algorithm == "c4.5", least)
    return Gains(data, rows_at(data, place, shares_missing=rules.c45), rules)


def _check_classes(data: Dataset, task: str | None) -> None:
    target = data.target
    measured = target.have_fractions and not are_codes(target)
    if task == "regression" or (task is None and measured and not data.nominal_target):
        raise TreekitError(
            "ID3, C4.5 and their gains predict classes, not a continuous target. Use the "
            "algorithm 'cart', or name another target."
        )
    if len(target.values) > MAX_CLASSES:
        raise TreekitError(
            f"the target has {len(target.values):,} classes, more than the limit of "
            f"{MAX_CLASSES:,}. Check that it is the column to be predicted."
        )
