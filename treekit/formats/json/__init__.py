"""treekit JSON: a header, then one node to a line."""

from treekit.formats.json.reader import from_object, read
from treekit.formats.json.writer import write

__all__ = ["from_object", "read", "write"]
