"""Read a whole networkx graph, and say why it is not a tree if it is not."""

from collections import defaultdict
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np

from treekit.collector import collection_paused
from treekit.errors import TreekitError, listing, show
from treekit.formats.graph.nodes import NodeReader, listed, number
from treekit.formats.graph.writer import EDGE_NUMBERS, NODE_NUMBERS
from treekit.formats.json.nodes import Field, shares_column
from treekit.formats.options import ReadOptions
from treekit.model.builder import Builder, Cursor, Step
from treekit.model.checks import check_node_count
from treekit.model.columns import COLUMNS, as_column
from treekit.model.parts import NONE, Branch
from treekit.model.tree import Tree
from treekit.model.values import plain, spelled_number

_SEARCHED_FOR_ROOTS = 64
_BLANKS = {name: COLUMNS[name].blank for name in (*NODE_NUMBERS, *EDGE_NUMBERS)}


def cursor(graph: Any, options: ReadOptions) -> Cursor | None:
    """Open a graph to be read node by node, from the root above its first node."""
    reader = NodeReader(graph)
    root, seen = next(iter(graph)), set()
    while graph.pred[root] and root not in seen:
        seen.add(root)
        root = next(iter(graph.pred[root]))
    # With a second root, no answer can be trusted. A large graph is not searched for one.
    if (
        root in seen
        or sum(not above for above in islice(graph.pred.values(), _SEARCHED_FOR_ROOTS)) > 1
    ):
        return None
    reader.start_at(root)
    header = reader.header
    if header and (header.goal or any(own.codes or own.depends_on_type for own in header.features)):
        return None
    position = (
        {name: at for at, name in enumerate(header.feature_names)}
        if header and header.order != "unknown"
        else None
    )

    def read(node: Any) -> Step:
        if len(graph.pred[node]) > 1:
            raise TreekitError("two parents")
        step = reader.read(node, reader.edges(node))
        if step.split and position is not None:
            return step._replace(
                split=step.split._replace(feature=position[str(step.split.feature)])
            )
        return step

    return Cursor(
        root,
        read,
        names=header.feature_names if header and position and header.is_named else None,
        width=len(header.features) if header and header.order == "complete" else None,
        float32=reader.noted.get("float32", False),
    )


@collection_paused()
def from_object(graph: Any, options: ReadOptions) -> Tree:
    """Return the tree that a graph's labels describe."""
    reader = NodeReader(graph)
    builder, columns = Builder(), defaultdict(list)
    reader.start_at(root := _root(graph))
    pending = [(NONE, Branch(), root, graph.nodes[root])]
    while pending:
        parent, branch, node, edge = pending.pop()
        try:
            step = reader.read(node, edges := reader.edges(node))
            for name, value in _facts(graph, node, edge, reader).items():
                columns[name].append(value)
        except TreekitError as error:
            raise TreekitError(f"node {show(node)}: {error}") from None
        at = builder.add(parent, branch, step)
        if step.split:
            below = zip(step.split.branches, edges, strict=True)
            pending += reversed([(at, branch, *link) for branch, link in below])
    if len(builder) < len(graph):
        raise _not_a_tree(graph)
    shares = columns.pop("shares")
    more: dict[str, Any] = {
        key: reader.noted[key]
        for key in ("float32", "rounded", "recounted", "criterion")
        if key in reader.noted
    }
    if reader.header and (field := Field.of(shares)).values:
        more["shares"] = shares_column(reader.header, field, as_column("ids", columns["ids"]))
    return builder.finish(reader.header, **columns, **more)


def _root(graph: Any) -> Any:
    check_node_count(len(graph))
    parents = np.array([count for _, count in graph.in_degree])
    if parents.max() > 1 or np.count_nonzero(parents == 0) != 1:
        raise _not_a_tree(graph)
    return list(graph)[parents.argmin()]


def _not_a_tree(graph: Any) -> TreekitError:
    for part in nx.strongly_connected_components(graph):
        if len(part) > 1 or graph.has_edge(*part, *part):
            looped = [node for node in graph if node in part]
            return TreekitError(
                f"the graph has a cycle through {listing(looped)}. Remove the edge that leads back."
            )
    for node, count in graph.in_degree:
        if count > 1:
            return TreekitError(
                f"node {show(node)} has {'two' if count == 2 else count} parents "
                f"({listing(parent for parent, _ in graph.in_edges(node))}). Give each its own "
                "copy of the node."
            )
    roots = [node for node, count in graph.in_degree if count == 0]
    return TreekitError(
        f"the graph has {'two' if len(roots) == 2 else len(roots)} roots ({listing(roots)}). "
        "A tree has one: link or remove the others."
    )


def _facts(graph: Any, node: Any, edge: Any, reader: NodeReader) -> dict[str, Any]:
    """Return what a node and the edge into it hold beside their labels."""
    attributes, key = graph.nodes[node], plain(node)
    if isinstance(key, str) and (graph.graph.get("integer_ids") or attributes.get("integer_id")):
        key = whole if str(whole := spelled_number(key)) == key and type(whole) is int else key
    shares = attributes.get("shares") if reader.header else None
    if shares is not None:
        shares = [
            share
            if type(share) is float and abs(share) <= 1
            else number({"share": share}, "share", None)
            for share in listed(shares)
        ]
    facts = {"ids": key if type(key) in (int, str) else str(key), "shares": shares, **_BLANKS}
    for owner, names in ((attributes, NODE_NUMBERS), (edge, EDGE_NUMBERS)):
        for name in names:
            if name in owner:
                facts[name] = number(owner, name, None)
    if edge is not attributes and "payoff" in attributes:
        if "payoff" in edge:
            raise TreekitError("both it and the edge into it have a payoff. Keep one, their sum.")
        facts["payoff"] = number(attributes, "payoff", None)
    return facts
