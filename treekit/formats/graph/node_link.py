"""networkx's node-link JSON."""

import json
from collections.abc import Mapping
from typing import Any

import networkx as nx

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.formats import graph
from treekit.formats.graph.writer import graph_parts
from treekit.formats.options import ReadOptions
from treekit.model.checks import check_node_marks
from treekit.model.forest import Model, one_tree
from treekit.model.tree import Tree


@collection_paused()
def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in node-link JSON text."""
    check_node_marks(text, '"source":')
    try:
        source = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TreekitError(f"the JSON is malformed ({error}). Save the graph again.") from None
    return from_object(source, options)


def from_object(source: Mapping[str, Any], options: ReadOptions) -> Tree:
    """Return the tree in what `networkx.node_link_data` gives."""
    try:
        linked = nx.node_link_graph(source, edges="links" if "links" in source else "edges")
        linked.graph = dict(linked.graph)
    except (LookupError, TypeError, ValueError, AttributeError, nx.NetworkXError) as error:
        raise TreekitError(
            f"the node-link data cannot be read ({error!r}). Save the graph again."
        ) from error
    return graph.from_object(linked, options)


@collection_paused()
def write(model: Model) -> str:
    """Return a tree as node-link JSON."""
    attributes, nodes, edges = graph_parts(one_tree(model, "a graph"))
    data = {
        "directed": True,
        "multigraph": False,
        "graph": attributes,
        "nodes": [own | {"id": key} for key, own in nodes],
        "edges": [own | {"source": parent, "target": child} for parent, child, own in edges],
    }
    return json.dumps(data, ensure_ascii=False) + "\n"
