"""Read the text and JSON that XGBoost's `dump_model` and `get_dump` give."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from treekit.collector import collection_paused
from treekit.errors import TreekitError, show
from treekit.formats.boosting import expecting, feature_names, given_labels, joined
from treekit.formats.options import ReadOptions
from treekit.formats.xgboost.objectives import base_scores, combining
from treekit.formats.xgboost.splits import (
    SEVERAL_OUTPUTS,
    CategorySplits,
    Listed,
    is_weight,
    tree_header,
    with_learned_gaps,
)
from treekit.model.checks import MAX_FEATURES, check_node_count
from treekit.model.forest import Forest
from treekit.model.parts import NONE, Branch, ColumnOrder, Kind, Split
from treekit.model.stack import Stack

_HEADING = re.compile(r"booster\[\d+\]:?|")
_NODE = re.compile(
    r"(\d+):(?:leaf=([^,]+)|\[([^\]]*)\] +yes=(\d+),no=(\d+)(?:,missing=(\d+))?(?:,gain=[^,]+)?)"
    r"(?:,cover=([^,]+))?"
)
_POSITION = re.compile(r"f(0|[1-9]\d{0,5})")
_INFINITE = re.compile(r'("split_condition": *-?)inf\b')


class _Node(NamedTuple):
    """A node of either kind of dump."""

    id: int
    #: A leaf's value, a threshold, or the codes that say yes. None if the dump does not tell.
    number: Any
    cover: float
    feature: str | None = None
    yes: int = NONE
    no: int = NONE
    missing: int = NONE


@collection_paused()
def read(text: str, options: ReadOptions) -> Forest:
    """Return the forest in a dump's text."""
    with expecting("XGBoost dump"):
        return _forest(list(_trees(text)), options)


def from_object(source: Any, options: ReadOptions) -> Forest:
    """Return the forest in a list of dumped trees, or in one that has been parsed."""
    with expecting("XGBoost dump"):
        return _forest(list(_listed(source)), options)


def _listed(parsed: Any) -> Iterator[list[_Node]]:
    for tree in [parsed] if isinstance(parsed, Mapping) else parsed:
        yield from _trees(tree) if isinstance(tree, str) else [_nested(tree)]


def _trees(text: str) -> Iterator[list[_Node]]:
    if text.lstrip()[:1] not in ("[", "{"):
        return _lines(text)
    try:
        return _listed(json.loads(_INFINITE.sub(r"\1Infinity", text)))
    except RecursionError:
        raise TreekitError("the JSON is nested too deeply. Dump the model as text.") from None


def _nested(root: Mapping[str, Any]) -> list[_Node]:
    nodes, pending = [], [root]
    while pending:
        node = pending.pop()
        cover = node.get("cover", np.nan)
        if "leaf" in node:
            nodes.append(_Node(node["nodeid"], _leaf(node["leaf"]), cover))
            continue
        links = node["yes"], node["no"], node.get("missing", node["no"])
        name = node["split"] if isinstance(node["split"], str) else f"f{node['split']}"
        nodes.append(_Node(node["nodeid"], node.get("split_condition"), cover, name, *links))
        pending += node["children"][::-1]
        check_node_count(len(nodes))
    return nodes


def _leaf(value: Any) -> float:
    if isinstance(value, list):
        raise TreekitError(SEVERAL_OUTPUTS)
    return float(value)


def _lines(text: str) -> Iterator[list[_Node]]:
    nodes: list[_Node] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if (match := _NODE.fullmatch(line)) is None:
            if _HEADING.fullmatch(line):
                continue
            if "leaf=[" in line:
                raise TreekitError(SEVERAL_OUTPUTS)
            raise TreekitError(f"line {number}: {show(line)} is no node. Dump the model again.")
        name, leaf, test, yes, no, missing, cover = match.groups()
        if name == "0" and nodes:
            yield nodes
            nodes = []
        if leaf:
            nodes.append(_Node(int(name), float(leaf), float(cover or "nan")))
            continue
        feature, condition = _test(test)
        links = int(yes), int(no), int(missing or no)
        nodes.append(_Node(int(name), condition, float(cover or "nan"), feature, *links))
    yield nodes


def _test(text: str) -> tuple[str, Any]:
    if text.endswith("}") and ":{" in text:
        feature, _, codes = text[:-1].rpartition(":{")
        return feature, [int(code) for code in codes.split(",")]
    feature, sign, threshold = text.rpartition("<")
    return (feature, float(threshold)) if sign else (text, None)


def _features(trees: Sequence[list[_Node]]) -> tuple[Sequence[Any], ColumnOrder]:
    """Return the features. Without names of their own, they are f0, f1 and so on."""
    used = list({n.feature: None for nodes in trees for n in nodes if n.feature is not None})
    if not all(map(_POSITION.fullmatch, used)):
        return feature_names(used, len(used)), "unknown"
    count = min(max((int(name[1:]) + 1 for name in used), default=0), MAX_FEATURES)
    return [f"f{at}" for at in range(count)], "partial"


def _links(trees: Sequence[list[_Node]]) -> Any:
    """Return each node's left child, right child and child for missing values."""
    links, start = [], 0
    for number, nodes in enumerate(trees):
        place = {node.id: at for at, node in enumerate(nodes, start)} | {NONE: NONE}
        if len(place) <= len(nodes):
            raise ValueError(f"two nodes of tree {number} have the same id")
        for node in nodes:
            # The codes that a split lists go right.
            ids = (node.no, node.yes) if isinstance(node.number, list) else (node.yes, node.no)
            if ids[0] not in place or ids[1] not in place or node.missing not in ids:
                raise TreekitError(
                    f"tree {number}, node {node.id}: a child is not there. Dump the model again."
                )
            links.append((place[ids[0]], place[ids[1]], place[node.missing]))
        start += len(nodes)
    return np.array(links, np.intp).reshape(-1, 3).T


def _stack(trees: Sequence[list[_Node]], options: ReadOptions) -> Stack:
    nodes = [node for own in trees for node in own]
    names, order = _features(trees)
    position = {None: NONE} | {name: at for at, name in enumerate(names)}
    feature = np.array([position[node.feature] for node in nodes], np.intp)
    lists = {at: node.number for at, node in enumerate(nodes) if isinstance(node.number, list)}
    edges, places = np.cumsum([0, *map(len, lists.values())]), np.array(list(lists), np.intp)
    listed = Listed(places, feature[places], edges, joined(lists.values(), "i"))
    labels = given_labels(options, names)
    header = tree_header(names, order, listed.features, labels)
    categories, (left, right, missing) = CategorySplits(header, labels, listed), _links(trees)
    plain = [np.nan if at in lists or n.number is None else n.number for at, n in enumerate(nodes)]
    numbers, cover = joined([plain], "f").astype(float), joined([[n.cover for n in nodes]], "d")
    cover[(cover < 0) | np.isinf(cover) | (not is_weight(options.objective))] = np.nan
    # For a feature of the type "indicator", a dump gives no threshold.
    worded = np.array([node.number is None for node in nodes], bool)

    def split(node: int) -> Split:
        if by_category := categories.split(node, bool(missing[node] == left[node])):
            return by_category
        return Split(Kind.DESCRIBED, None, [Branch(label="yes"), Branch(label="no")])

    def details(_: int, own: slice) -> dict[str, Any]:
        texts = np.array([n.feature if n.number is None else None for n in nodes[own]], object)
        asked = np.where(worded[own], NONE, feature[own])
        return {"weight": cover[own], "text": texts, "feature": asked}

    return Stack(
        header=with_learned_gaps(header, feature, missing == left, numbers),
        counts=np.array([len(own) for own in trees], np.intp),
        left=left,
        right=right,
        feature=feature,
        threshold=numbers,
        closed=False,
        float32=True,
        missing_left=missing == left,
        values=np.where(left == NONE, numbers, np.nan)[:, None],
        ids=joined([[node.id for node in nodes]], "q"),
        unusual=np.union1d(np.flatnonzero(worded), places),
        unusual_split=split,
        details=details,
    )


def _forest(trees: Sequence[list[_Node]], options: ReadOptions) -> Forest:
    stack = _stack(trees, options)
    base = [] if options.base_score is None else base_scores(options.base_score)
    scores = len(base) or 1
    if len(stack) % scores:
        raise TreekitError(
            f"{len(stack)} trees cannot take turns among {scores} base scores. Give one "
            "for each class."
        )
    has_words = any(node.number is None for nodes in trees for node in nodes)
    return Forest(
        features=stack.header.features,
        order=stack.header.order,
        trees=tuple(stack) if has_words else stack,
        groups=tuple(range(scores)) * (len(stack) // scores),
        **combining(options.objective or "reg:squarederror", base, scores, None),
    )
