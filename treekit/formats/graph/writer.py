"""Write a tree as a networkx graph whose labels are the tree itself."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from treekit.collector import collection_paused
from treekit.formats.json.writer import flat_shares, stated_answers, write_header
from treekit.formats.plain_keys import plain_keys
from treekit.model.float32 import TYPED_DIGITS, as_typed
from treekit.model.intervals import Cut, Interval
from treekit.model.keys import condition_text
from treekit.model.parts import NONE, Branch, Kind
from treekit.model.tree import Tree
from treekit.model.values import round_all

NODE_NUMBERS = ("rows", "weight", "impurity")
EDGE_NUMBERS = ("probability", "payoff")


class Parts(NamedTuple):
    """What a graph is made of. All attributes are text, numbers or booleans."""

    attributes: dict[str, Any]
    nodes: Iterator[tuple[Any, dict[str, Any]]]
    edges: Iterator[tuple[Any, Any, dict[str, Any]]]


@collection_paused()
def to_networkx(tree: Tree) -> "nx.DiGraph[Any]":
    """Return a tree as a graph."""
    attributes, nodes, edges = graph_parts(tree)
    graph: nx.DiGraph[Any] = nx.DiGraph(**attributes)
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    return graph


def graph_parts(tree: Tree) -> Parts:
    """Return the parts of a tree's graph."""
    ids = tree.ids.tolist()
    nodes, edges = _node_attributes(tree), _edge_attributes(tree)
    for attributes, names in ((nodes, NODE_NUMBERS), (edges, EDGE_NUMBERS)):
        for name in names:
            known = np.flatnonzero(tree.has(name))
            for node, number in zip(
                known.tolist(), getattr(tree, name)[known].tolist(), strict=True
            ):
                attributes[node][name] = number
    whole: dict[str, Any] = {"treekit": _json(write_header(tree))}
    if tree.float32 and _has_cut_that_seems_typed(tree):
        whole["exact_cuts"] = True
    if tree.ids.dtype != object:  # GraphML reads every id back as text.
        whole["integer_ids"] = True
    else:
        for key, own in zip(ids, nodes, strict=True):
            own |= {"integer_id": True} if type(key) is int else {}
    nodes[0] |= edges[0]
    links = zip(tree.ids[tree.parent[1:]].tolist(), ids[1:], edges[1:], strict=True)
    return Parts(whole, zip(ids, nodes, strict=True), links)


def _has_cut_that_seems_typed(tree: Tree) -> bool:
    _, numbers, closed, _ = tree.cuts
    finite = np.isfinite(numbers)
    numbers, closed = numbers[finite], closed[finite]
    short = round_all(numbers, np.array([TYPED_DIGITS]))[0] == numbers
    cuts = map(Cut, numbers[short].tolist(), closed[short].tolist())
    return any(as_typed(cut) != cut for cut in cuts)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _node_attributes(tree: Tree) -> list[dict[str, Any]]:
    kinds, names = [kind.name.lower() for kind in Kind], [*tree.feature_names, None]
    nodes: list[dict[str, Any]] = [
        {"kind": kinds[kind], "label": names[feature]}
        for kind, feature in zip(tree.kind.tolist(), tree.feature.tolist(), strict=True)
    ]
    stated = stated_answers(tree)
    is_answer = stated & tree.is_leaf & (tree.goal is None)
    answers = tree.decoded(answered := stated.nonzero()[0])
    for node, answer, is_label in zip(
        answered.tolist(), answers, is_answer[answered].tolist(), strict=True
    ):
        nodes[node]["label" if is_label else "answer"] = (
            _json(answer) if type(answer) is tuple else answer
        )
    is_worded = ~is_answer & (tree.feature == NONE)
    for node in (is_worded | tree.has("text")).nonzero()[0].tolist():
        attributes, text = nodes[node], tree.text[node]
        if is_worded[node]:
            attributes["label"] = text or ""
            attributes["kind"] = attributes["kind"].replace("leaf", "empty")
        if text == "" or not is_worded[node]:
            attributes["text"] = text
    counted = np.flatnonzero(tree.has("shares"))
    for node, shares in zip(counted.tolist(), flat_shares(tree)[counted].tolist(), strict=True):
        nodes[node]["shares"] = repr(shares)
    return nodes


def _edge_attributes(tree: Tree) -> list[dict[str, Any]]:
    (keys, others), shape = plain_keys(tree, as_float64=False), tree.shape
    orders = np.argsort(shape.by_parent) - shape.child_start[tree.parent]
    edges: list[dict[str, Any]] = [
        {"order": order, "label": key, "missing": True}
        if missing
        else {"order": order, "label": key}
        for order, key, missing in zip(
            orders.tolist(), keys.tolist(), tree.missing.tolist(), strict=True
        )
    ]
    edges[0] = {}
    for node in others:
        split = tree.split(node)
        branches, intervals = split.branches, split.intervals()
        for order, child in enumerate(tree.shape.children(node)):
            edges[child] = {
                "order": order,
                **_edge(branches[order], intervals[order], worded=split.feature is None),
            }
    return edges


def _edge(branch: Branch, intervals: list[Interval], *, worded: bool) -> dict[str, Any]:
    attributes: dict[str, Any]
    if worded:
        attributes = {"label": branch.label or ""}
    elif intervals:
        attributes = {"label": condition_text(branch, intervals)}
    elif len(branch.categories) == 1 and branch.categories[0] is not None:
        attributes = {"label": branch.categories[0]}
    elif branch.categories:
        attributes = {"label": _json(branch.categories), "form": "list"}
    else:
        attributes = {"label": "any other" if branch.other else "missing", "form": "caption"}
    attributes |= {flag: True for flag in ("missing", "other") if getattr(branch, flag)}
    if branch.label is not None:
        usual = condition_text(Branch(), intervals)
        if (
            not (worded or intervals)
            or attributes["label"] != branch.label
            or branch.label == usual
        ):
            attributes["text"] = branch.label
    return attributes
