"""Time dicts and graphs beside the few lines of recursion that people write for them."""

from functools import partial
from typing import Any

import networkx as nx

import treekit as tk
from benchmarks.timing import compare
from benchmarks.trees import case


def _id3(model: Any, node: int = 0) -> Any:
    inner = model.tree_
    if inner.children_left[node] < 0:
        return model.classes_[inner.value[node].argmax()].item()
    threshold = inner.threshold[node]
    branches = {
        f"<= {threshold}": _id3(model, inner.children_left[node]),
        f"> {threshold}": _id3(model, inner.children_right[node]),
    }
    return {int(inner.feature[node]): branches}


def _cart(model: Any, node: int = 0) -> Any:
    inner = model.tree_
    if inner.children_left[node] < 0:
        return model.classes_[inner.value[node].argmax()].item()
    return {
        "idx": int(inner.feature[node]),
        "value": float(inner.threshold[node]),
        "left": _cart(model, inner.children_left[node]),
        "right": _cart(model, inner.children_right[node]),
    }


def _graph(model: Any) -> Any:
    inner, graph = model.tree_, nx.DiGraph()
    for node in range(inner.node_count):
        left, shares = int(inner.children_left[node]), inner.value[node, 0]
        graph.add_node(
            node,
            label=f"x{inner.feature[node]}"
            if left >= 0
            else model.classes_[shares.argmax()].item(),
            rows=int(inner.n_node_samples[node]),
            weight=float(inner.weighted_n_node_samples[node]),
            impurity=float(inner.impurity[node]),
            shares=repr(shares.tolist()),
        )
        if left >= 0:
            graph.add_edge(node, left, label=f"<= {inner.threshold[node]}")
            graph.add_edge(
                node, int(inner.children_right[node]), label=f"> {inner.threshold[node]}"
            )
    return graph


def _graphml(model: Any) -> str:
    return "\n".join(nx.generate_graphml(_graph(model)))


def _depth(node: Any) -> int:
    if not isinstance(node, dict):
        return 0
    (branches,) = node.values()
    return 1 + max(map(_depth, branches.values()))


def _classify(node: Any, row: Any) -> Any:
    while isinstance(node, dict):
        node = node["left"] if row[node["idx"]] <= node["value"] else node["right"]
    return node


def raw_dicts() -> None:
    """Classify with a dict as it stands, and with the tree loaded from it."""
    name, model, rows, _ = case("mixed", 256)
    source, samples = tk.to_dict(model, "cart"), rows[:1000].tolist()
    peer = {"a recipe": lambda: [_classify(source, row) for row in samples]}
    for work, given in (("a CART dict", source), ("the same, loaded", tk.load(source))):
        ours = partial(lambda tree: [tk.classify(tree, row) for row in samples], given)
        compare(f"`classify`, {work}", name, ours, peer, len(samples))


def conversions() -> None:
    """From an estimator to dicts and graphs, and the depth of a dict."""
    for name, model, *_ in (case("mixed", 16), case("mixed", 256), case("mixed", 2048)):
        for work, ours, theirs, source in (
            ("`to_dict`", tk.to_dict, _id3, model),
            ("`to_dict`, cart", partial(tk.to_dict, format="cart"), _cart, model),
            ("`to_networkx`", tk.to_networkx, _graph, model),
            ("GraphML", partial(tk.dumps, format="graphml"), _graphml, model),
            ("`depth` of a dict", tk.depth, _depth, tk.to_dict(model)),
        ):
            compare(work, name, partial(ours, source), {"a recipe": partial(theirs, source)})
