"""Nested dicts, as objects or as Python or JSON text."""

from treekit.errors import TreekitError
from treekit.formats.dicts.literal import parse_literal, write_literal
from treekit.formats.dicts.measuring import size
from treekit.formats.dicts.reader import cursor, from_object
from treekit.formats.dicts.writer import to_dict
from treekit.formats.options import ReadOptions
from treekit.model.forest import Model, one_tree
from treekit.model.tree import Tree

__all__ = ["cursor", "from_object", "read", "size", "to_dict", "write"]

_MOST_KEYS = 5_000_000


def read(text: str, options: ReadOptions) -> Tree:
    """Read a dict that was printed by Python or saved as JSON."""
    source = parse_literal(_within_limit(text))
    if isinstance(source, str) and "\n" in source:
        raise TreekitError(
            "the text is one quoted string, as a notebook shows a printed tree. Copy what "
            "print() shows for it."
        )
    return from_object(source, options)


def write(model: Model) -> str:
    """Write the ID3 form, or that of decision analysis, as a Python literal."""
    return _within_limit(write_literal(to_dict(one_tree(model, "a dict"), "id3")))


def _within_limit(text: str) -> str:
    if len(text) > 2 * _MOST_KEYS and text.count(":") > _MOST_KEYS:
        raise TreekitError(
            f"the dict has more than the limit of {_MOST_KEYS:,} keys for a text. Use treekit JSON."
        )
    return text
