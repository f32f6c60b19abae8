"""Read the document that XGBoost's `save_model` writes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from treekit.errors import TreekitError, show
from treekit.formats.boosting import (
    Labels,
    as_labels,
    feature_names,
    given_labels,
    joined,
    with_missing,
)
from treekit.formats.options import ReadOptions
from treekit.formats.xgboost.fields import Fields, Parsed
from treekit.formats.xgboost.objectives import base_scores, combining
from treekit.formats.xgboost.splits import (
    SEVERAL_OUTPUTS,
    CategorySplits,
    Listed,
    is_weight,
    tree_header,
    with_learned_gaps,
)
from treekit.model.codes import as_numeric
from treekit.model.forest import Forest
from treekit.model.intervals import Cut, Interval
from treekit.model.parts import NONE, Kind, Split
from treekit.model.stack import Stack, linked, threshold_split, without_orphans

_COLUMNS = {
    "left_children": "i",
    "right_children": "i",
    "split_indices": "q",
    "split_conditions": "f",
    "default_left": "b",
    "sum_hessian": "f",
}
#: Earlier versions count a category's characters as bytes, and so cut off all but ASCII.
_WHOLE_NAMES_FROM = [3, 4]
_SORTED_QUANTILES_FROM = [3, 4]


class Wrapper(NamedTuple):
    """What an estimator adds to its booster."""

    stops_early: bool = False
    #: See `combining`.
    classes: Any = None
    missing: float | None = None


def read_model(
    document: Mapping[str, Any],
    options: ReadOptions,
    wrapper: Wrapper | None = None,
    trees: Fields | None = None,
) -> Forest:
    """Return the forest. Without a `wrapper`, it answers as what saved the file does.

    `trees` are those that have been taken out of the document.
    """
    learner = document["learner"]
    booster, parameters = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] not in ("gbtree", "dart"):
        raise TreekitError(f"the booster {show(booster['name'])} has no trees. Train with gbtree.")
    model, attributes = booster.get("gbtree", booster)["model"], learner.get("attributes", {})
    wrapper = wrapper or _saved_wrapper(attributes.get("scikit_learn"))
    scores = max(int(parameters["num_class"]), int(parameters.get("num_target", 1)))
    trees = trees or Parsed(model["trees"])
    count = len(trees)
    if wrapper.stops_early and "best_iteration" in attributes:
        each = scores * int(model["gbtree_model_param"].get("num_parallel_tree", 1))
        count = min(count, max(int(attributes["best_iteration"]) + 1, 0) * each)
    names = feature_names(learner.get("feature_names", ()), int(parameters["num_feature"]))
    labels = given_labels(options, names)
    labels |= _saved_labels(model, document["version"], names, labels, options.measuring)
    weights = booster.get("weight_drop", model.get("weight_drop"))
    objective = options.objective or learner["objective"]["name"]
    stack = _stack(trees.first(count), weights, names, labels, wrapper.missing, objective)
    if (
        objective == "reg:quantileerror"
        and scores > 1
        and document["version"] >= _SORTED_QUANTILES_FROM
    ):
        raise TreekitError(
            "several quantiles in one model are not supported, as XGBoost sorts them. Train a "
            "model for each."
        )
    base = base_scores(
        parameters["base_score"] if options.base_score is None else options.base_score
    )
    return Forest(
        features=stack.header.features,
        order="complete",
        trees=stack,
        groups=tuple(joined([model["tree_info"]], "i")[:count].tolist()),
        **combining(objective, base, scores, wrapper.classes),
    )


def _saved_wrapper(note: str | None) -> Wrapper:
    if note is None:
        return Wrapper()
    return Wrapper(True, False if '"regressor"' in note else '"classifier"' in note or None)


def _saved_labels(
    model: Mapping[str, Any], version: Any, names: Sequence[Any], given: Labels, measuring: bool
) -> Labels:
    """Return the categories of a data frame, which models have kept since version 3.1."""
    labels = {}
    for at, column in enumerate(model.get("cats", {}).get("enc", [])[: len(names)]):
        if at in given or not column["values"]:
            continue
        if "offsets" not in column:
            labels[at] = as_labels(column["values"])
            continue
        data = bytes(byte & 255 for byte in column["values"])
        if data.isascii() or version >= _WHOLE_NAMES_FROM:
            labels[at] = as_labels(data[a:b].decode() for a, b in pairwise(column["offsets"]))
        elif not measuring:
            name = show(names[at] or at)
            raise TreekitError(
                "this version of XGBoost cuts off categories that are not ASCII, as "
                f"those of {name} "
                f"are. Give them: categories={{{name}: frame[{name}].cat.categories}}."
            )
    return labels


def _columns(trees: Fields) -> tuple[Any, dict[str, Any]]:
    """Return each tree's number of nodes, and the arrays of all."""
    if trees.parameter("size_leaf_vector") > 1:
        raise TreekitError(SEVERAL_OUTPUTS)
    counts = trees.lengths("left_children")
    columns = {}
    for name, kind in _COLUMNS.items():
        if np.any(trees.lengths(name) != counts):
            raise ValueError(f"{name} and left_children differ in length")
        columns[name] = trees.joined(name, kind)
    return counts, columns


def _listed_codes(trees: Fields, counts: Any, columns: Any) -> Listed:
    """Return the categorical splits."""
    each, totals = trees.lengths("categories_nodes"), trees.lengths("categories")
    names = ("categories_nodes", "categories_segments", "categories_sizes")
    nodes, firsts, sizes = (trees.joined(name, "q") for name in names)
    nodes += np.repeat(counts.cumsum() - counts, each)
    if not np.array_equal(nodes, np.flatnonzero(trees.joined("split_type", "b") == 1)):
        raise ValueError("a categorical split has no categories")
    edges = np.append(firsts + np.repeat(totals.cumsum() - totals, each), totals.sum())
    if edges[0] or not np.array_equal(np.diff(edges), sizes) or np.any(sizes < 0):
        raise ValueError("a categorical split's categories are cut off")
    codes = trees.joined("categories", "i")
    # Pruning makes a split a leaf, but leaves its categories.
    if not (kept := columns["left_children"][nodes] != NONE).all():
        nodes, codes = nodes[kept], codes[kept.repeat(sizes)]
        edges = np.append(0, sizes[kept].cumsum())
    return Listed(nodes, columns["split_indices"][nodes], edges, codes)


def _stack(
    trees: Fields,
    weights: Any,
    names: Sequence[Any],
    labels: Labels,
    missing: float | None,
    objective: Any,
) -> Stack:
    counts, columns = _columns(trees)
    listed, ids = _listed_codes(trees, counts, columns), None
    left, right = (
        linked(columns.pop(side), counts) for side in ("left_children", "right_children")
    )
    if trees.parameter("num_deleted"):
        kept, counts, left, right, ids = without_orphans(counts, left, right)
        columns = {name: column[kept] for name, column in columns.items()}
        listed = listed._replace(nodes=(kept.cumsum() - 1)[listed.nodes])
    header = tree_header(names, "complete", listed.features, labels)
    numbers = columns["split_conditions"]
    feature, missing_left = columns["split_indices"], columns["default_left"] != 0
    values = np.where(left == NONE, numbers, np.nan)
    if weights:  # DART's.
        with np.errstate(all="ignore"):
            values *= np.repeat(joined([weights], "f")[: len(trees)], counts)
    categories, cover = CategorySplits(header, labels, listed), columns["sum_hessian"]

    def split(node: int) -> Split:
        cut, gaps_left = Cut(numbers.item(node), False), missing_left.item(node)
        return categories.split(node, gaps_left) or threshold_split(
            feature.item(node), cut, gaps_left
        )

    has_cover = is_weight(objective) and bool(np.all((cover >= 0) & (cover < np.inf)))
    splits = (left != NONE).nonzero()[0]
    marked = missing is not None and missing == missing
    return Stack(
        header=with_learned_gaps(header, feature[splits], missing_left[splits], numbers[splits]),
        counts=counts,
        left=left,
        right=right,
        feature=feature,
        threshold=numbers.astype(np.float64),
        closed=False,
        float32=True,
        missing_left=missing_left,
        values=values.astype(np.float64)[:, None],
        ids=ids,
        sizes=cover,
        unusual=np.flatnonzero(left != NONE) if marked else listed.nodes,
        unusual_split=_marking(split, missing, labels) if marked else split,
        details=lambda _, nodes: {"weight": cover[nodes]} if has_cover else {},
    )


def _marking(split: Callable[[int], Split], missing: Any, labels: Labels) -> Callable[[int], Split]:
    """Make splits send the number that an estimator takes for missing the way of missing values."""
    mark = float(np.float32(missing))
    if any(0 <= mark < len(own) for own in labels.values()):
        raise TreekitError(
            f"missing={missing} is not supported beside categories, as it is the code of one. "
            "Mark missing values with NaN."
        )

    def marked(node: int) -> Split:
        own = split(node)
        own = own if own.feature in labels else as_numeric(own, "floor")
        if own.kind != Kind.NUMERIC or np.isinf(mark):
            return own
        return with_missing(own, Interval(Cut(mark, False), Cut(mark, True)))

    return marked
