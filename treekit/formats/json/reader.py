"""Read treekit JSON."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, compress
from typing import Any

import numpy as np

from treekit.collector import collection_paused
from treekit.errors import TreekitError, listing, located, show
from treekit.formats.json.models import ForestModel, TreeModel
from treekit.formats.json.validation import validated
from treekit.formats.options import ReadOptions
from treekit.model.columns import COLUMNS, as_column, in_preorder
from treekit.model.forest import Forest, Model
from treekit.model.header import Header
from treekit.model.parts import NONE, Feature, Kind, Output
from treekit.model.tree import Tree
from treekit.model.values import as_label, typed

_KINDS = {None: Kind.LEAF.value} | {kind.name.lower(): kind.value for kind in Kind}
_PLAIN_COLUMNS = (
    "feature",
    "text",
    "other",
    "label",
    "probability",
    "payoff",
    "rows",
    "weight",
    "impurity",
)
_FOREST = re.compile(r'"combine"\s*:')

Nodes = list[dict[str, Any]]


@collection_paused()
def read(text: str, options: ReadOptions) -> Model:
    """Return the tree or forest in JSON text."""
    return _model(validated(ForestModel if _FOREST.search(text) else TreeModel, text))


@collection_paused()
def from_object(source: Mapping[str, Any], options: ReadOptions) -> Model:
    """Return the tree or forest in JSON that has been parsed."""
    return _model(validated(ForestModel if "combine" in source else TreeModel, dict(source)))


def read_header(document: Mapping[str, Any]) -> Header:
    """Return the features and outputs of a checked document."""
    each = [output.get("classes") for output in document["outputs"]]
    return Header(
        features=tuple(Feature(**feature) for feature in document["features"]),
        order=document["order"],
        outputs=tuple(
            Output(labels and tuple(as_label(label, "a class") for label in labels))
            for labels in each
        ),
        goal=document.get("goal"),
    )


def _model(document: dict[str, Any]) -> Model:
    header = read_header(document)
    if "nodes" in document:
        return _tree(header, document, document["nodes"])
    trees = []
    members = document["trees"]
    for number, member in enumerate(members):
        gaps = set(member.get("gaps", ()))
        own = replace(
            header,
            features=tuple(
                replace(part, gaps=at in gaps) for at, part in enumerate(header.features)
            ),
            outputs=header.outputs if document["combine"] == "mean" else (Output(),),
        )
        with located(f"tree {number}"):
            trees.append(_tree(own, document, member["nodes"]))
    return Forest(
        features=header.features,
        order=header.order,
        outputs=header.outputs,
        trees=tuple(trees),
        base=tuple(document.get("base", ())),
        groups=tuple(member["group"] for member in members if "group" in member),
        **{key: document[key] for key in ("combine", "scale", "link") if key in document},
    )


def _tree(header: Header, document: Mapping[str, Any], nodes: Nodes) -> Tree:
    fields = set().union(*nodes)
    ids = [node["id"] for node in nodes]
    columns = {
        "ids": ids,
        "parent": _parents(ids, [node.get("parent") for node in nodes]),
        "kind": np.array([_KINDS[node.get("split")] for node in nodes]),
    }
    for name in fields.intersection(_PLAIN_COLUMNS):
        blank = COLUMNS[name].blank
        columns[name] = [node.get(name, blank) for node in nodes]
    columns |= _branches(nodes, fields, np.append(columns["kind"], Kind.LEAF)[columns["parent"]])
    if "answer" in fields:
        columns["answer"] = _answers(header, nodes)
    if "shares" in fields:
        columns["shares"] = shares_column(header, [node.get("shares") for node in nodes], ids)
    return Tree(
        features=header.features,
        order=header.order,
        outputs=header.outputs,
        goal=header.goal,
        float32=document.get("float32", False),
        criterion=document.get("criterion"),
        **in_preorder(columns, lambda node: f"node {show(ids[node])}"),
    )


def _parents(ids: list[Any], parents: list[Any]) -> Any:
    position = dict(zip([*ids, None], chain(range(len(ids)), [NONE]), strict=True))
    if len(position) <= len(ids):
        twice = next(key for at, key in enumerate(ids) if position[key] != at)
        raise TreekitError(f"two nodes have the id {show(twice)}. Give each its own.")
    try:
        return np.fromiter(map(position.__getitem__, parents), np.intp, len(ids))
    except KeyError as error:
        absent = error.args[0]
        raise TreekitError(
            f"node {show(ids[parents.index(absent)])}: its parent, node {show(absent)}, is not "
            "there. Add that node, or correct the id."
        ) from None


def _branches(nodes: Nodes, fields: set[str], parent_kind: Any) -> dict[str, Any]:
    def numbers(name: str) -> Any:
        if name not in fields:
            return np.full(len(nodes), np.nan)
        return np.array([node.get(name, np.nan) for node in nodes])

    at_most, below = numbers("at_most"), numbers("below")
    routes = as_column("label", [node.get("missing", False) for node in nodes])
    missing = routes.astype(bool)
    only_missing = np.zeros(len(nodes), bool)
    only_missing[missing] = routes[missing] == "only"
    if len(torn := np.flatnonzero(1 * (at_most == at_most) + (below == below) + only_missing > 1)):
        raise TreekitError(
            f'node {show(nodes[torn[0]]["id"])}: at_most, below and missing "only" exclude each other. Keep one.'
        )
    upper = np.fmin(at_most, below)
    upper[np.isnan(upper) & (parent_kind == Kind.NUMERIC) & ~only_missing] = np.inf
    columns = {"upper": upper, "closed": (upper == upper) & np.isnan(below), "missing": missing}
    if "values" in fields:
        columns["categories"] = [
            tuple(
                None if value is None else as_label(value, "a category")
                for value in node.get("values", ())
            )
            or None
            for node in nodes
        ]
    return columns


def _answers(header: Header, nodes: Nodes) -> Any:
    answered = [at for at, node in enumerate(nodes) if "answer" in node]
    given = [nodes[at]["answer"] for at in answered]
    width = len(header.outputs)
    array = np.full((len(nodes), width), np.nan)
    for at, output in enumerate(header.outputs):
        labels = (
            given
            if width == 1
            else [a[at] if type(a) is list and len(a) == width else None for a in given]
        )
        if output.classes is None:
            codes = [
                n if type(n) is float or (type(n) is int and abs(n) < 1e308) else None
                for n in labels
            ]
        else:
            position = {typed(label): number for number, label in enumerate(output.classes)}
            codes = [
                None if type(label) is list else position.get(typed(label)) for label in labels
            ]
        if None in codes:
            node = nodes[answered[codes.index(None)]]
            wanted = (
                f"one of the classes ({listing(output.classes)})" if output.classes else "a number"
            )
            raise TreekitError(
                f"node {show(node['id'])}: the answer {show(node['answer'])} does not suit the "
                f"outputs. Give {wanted}{f' for each of the {width}' * (width > 1)}."
            )
        array[answered, at] = codes
    return array


def shares_column(header: Header, given: list[Any], ids: list[Any]) -> Any:
    """Pad each node's flat list of shares, or its None, into the `shares` array."""
    sizes = np.array([len(output.classes or ()) for output in header.outputs])
    counted = [shares is not None for shares in given]
    lists, total = list(compress(given, counted)), int(sizes.sum())
    if set(map(len, lists)) != {total} or not total:
        node = next(
            at
            for at, shares in enumerate(given)
            if shares is not None and (len(shares) != total or not total)
        )
        raise TreekitError(
            f"node {show(ids[node])}: it has {len(given[node])} shares for {total} classes. Give one for each."
        )
    if len(given) * len(sizes) * sizes.max() > max(10**8, 10 * total * len(lists)):
        raise TreekitError(
            "few of many nodes have shares, for many classes. Give shares to all or none."
        )
    padded = np.zeros((len(lists), len(sizes), sizes.max()))
    flat = np.fromiter(chain.from_iterable(lists), np.float64, len(lists) * total)
    padded[:, np.arange(sizes.max()) < sizes[:, None]] = flat.reshape(-1, total)
    array = np.full((len(given), *padded.shape[1:]), np.nan)
    array[np.array(counted)] = padded
    return array
