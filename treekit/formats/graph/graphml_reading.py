"""Turn GraphML into a graph, an element at a time.

networkx's reader needs several gigabytes for a million nodes, and leaves out the keys' defaults.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

import networkx as nx

from treekit.errors import show

_CHARACTERS_AT_ONCE = 1 << 16


def _truth(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "1", "false", "0"):
        raise ValueError(f"{show(text)} is neither true nor false")
    return word in ("true", "1")


_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": _truth,
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
}


def _finished_elements(text: str) -> Iterator[Any]:
    parser: Any = XMLPullParser()
    for start in range(0, len(text), _CHARACTERS_AT_ONCE):
        parser.feed(text[start : start + _CHARACTERS_AT_ONCE])
        yield from parser.read_events()
    parser.close()
    yield from parser.read_events()


class _Keys:
    """The attributes that a document declares."""

    def __init__(self) -> None:
        self._declared: dict[str, tuple[str | None, Callable[[str], Any]]] = {}
        self._defaults: dict[str, dict[Any, Any]] = defaultdict(dict)

    def declare(self, key: Element) -> None:
        name, convert = key.get("attr.name"), _TYPES.get(key.get("attr.type", ""), str)
        self._declared[key.attrib["id"]] = name, convert
        if name and (default := key.findtext("{*}default")):
            for owner in ("graph", "node", "edge"):
                if key.get("for", "all") in (owner, "all"):
                    self._defaults[owner][name] = convert(default)

    def attributes(self, owner: str, element: Element) -> dict[Any, Any]:
        found = self._defaults[owner].copy()
        for data in element:
            if (key := data.get("key")) is None:
                continue
            name, convert = self._declared[key]
            if len(data):  # yEd has the label among a shape's looks.
                if label := data.findtext(f".//{{*}}{owner.title()}Label"):
                    found["label"] = label
            elif name:
                found[name] = convert(data.text) if data.text else ""
        return found


def parse_graphml(text: str) -> Any:
    """Return the graph. A fault raises `SyntaxError`, `LookupError` or `ValueError`."""
    graph: Any = nx.DiGraph()
    keys, directions, is_directed = _Keys(), set(), True
    for _, element in _finished_elements(text):
        if (tag := element.tag).endswith("data"):
            continue
        if (tag := tag.rpartition("}")[2]) == "key":
            keys.declare(element)
        elif tag == "node":
            graph.add_nodes_from([(element.attrib["id"], keys.attributes(tag, element))])
            element.clear()
        elif tag == "edge":
            if graph.has_edge(*(ends := (element.attrib["source"], element.attrib["target"]))):
                raise ValueError(f"two edges lead from {show(ends[0])} to {show(ends[1])}")
            graph.add_edges_from([(*ends, keys.attributes(tag, element))])
            directions.add(element.get("directed"))
            element.clear()
        elif tag == "graph":
            graph.graph |= keys.attributes(tag, element)
            is_directed = element.get("edgedefault") == "directed"
        elif tag == "hyperedge":
            raise ValueError("a tree has no hyperedges")
    if directions - {"true", "1", None if is_directed else "true"}:
        return graph.to_undirected(as_view=True)
    return graph
