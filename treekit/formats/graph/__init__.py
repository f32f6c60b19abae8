"""networkx graphs, and the files that hold them."""

from treekit.formats.graph.reader import cursor, from_object
from treekit.formats.graph.writer import to_networkx

__all__ = ["cursor", "from_object", "to_networkx"]
