"""GraphML files."""

from html import escape
from typing import Any
from xml.sax.saxutils import quoteattr

from treekit.collector import collection_paused
from treekit.errors import TreekitError
from treekit.formats.graph import from_object
from treekit.formats.graph.graphml_reading import parse_graphml
from treekit.formats.graph.writer import graph_parts
from treekit.formats.options import ReadOptions
from treekit.formats.xml import check_characters, check_ids, refuse_entities
from treekit.model.checks import check_node_marks
from treekit.model.forest import Model, one_tree
from treekit.model.tree import Tree

_START = (
    '<?xml version="1.0" encoding="utf-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
)
_END = "</graph>\n</graphml>\n"
_TYPES = {str: "string", bool: "boolean", int: "long", float: "double"}


@collection_paused()
def read(text: str, options: ReadOptions) -> Tree:
    """Return the tree in a GraphML text."""
    check_node_marks(text, "<node ")
    refuse_entities(text, "GraphML")
    try:
        graph = parse_graphml(text.lstrip())
    except (SyntaxError, LookupError, ValueError) as error:
        cause = f"it lacks {error}" if type(error) is KeyError else error
        raise TreekitError(
            f"the GraphML cannot be read ({cause!s:.200}). Repair it, or save it again."
        ) from error
    return from_object(graph, options)


@collection_paused()
def write(model: Model) -> str:
    """Return a tree as GraphML. networkx's writer would take ten times as long."""
    tree = one_tree(model, "GraphML")
    check_ids(tree, "GraphML")
    attributes, nodes, edges = graph_parts(tree)
    keys, quoted = _Keys(), quoteattr if tree.ids.dtype == object else '"{}"'.format
    spelled = {key: quoted(str(key)) for key in tree.ids.tolist()}
    lines = [keys.data("graph", attributes)]
    lines += [f"<node id={spelled[key]}>{keys.data('node', own)}</node>" for key, own in nodes]
    lines += [
        f"<edge source={spelled[parent]} target={spelled[child]}>{keys.data('edge', own)}</edge>"
        for parent, child, own in edges
    ]
    text = "\n".join([_START, *keys.lines, '<graph edgedefault="directed">', *lines, _END])
    check_characters(text)
    return text.replace("\r", "&#13;")  # An XML parser reads a bare one as a line feed.


class _Keys:
    """Declares a key for each attribute, and for each type that its values have."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._tags: dict[tuple[str, str, type], str] = {}

    def _declare(self, owner: str, name: str, kind: type) -> str:
        key = f"d{len(self.lines)}"
        self.lines.append(
            f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{_TYPES[kind]}"/>'
        )
        return self._tags.setdefault((owner, name, kind), f'<data key="{key}">')

    def data(self, owner: str, attributes: dict[str, Any]) -> str:
        """Write the attributes of the graph, a node or an edge."""
        text, tags = "", self._tags
        for name, value in attributes.items():
            tag = tags.get((owner, name, kind := type(value))) or self._declare(owner, name, kind)
            if kind is str:
                value = escape(value, quote=False)
            elif kind is bool:
                value = "true" if value else "false"
            text += f"{tag}{value}</data>"
        return text
