"""What GraphML and PMML both refuse, for being XML."""

import re

from treekit.errors import TreekitError, show
from treekit.model.tree import Tree

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_EXPANDING = re.compile("<!(ENTITY|ATTLIST)")


def refuse_entities(text: str, format: str) -> None:
    """Refuse a document that could expand without end, or read other files."""
    # One character is much quicker to rule out than a word.
    if "!" in text and (found := _EXPANDING.search(text)):
        what = "entities" if found[1] == "ENTITY" else "default attributes"
        raise TreekitError(f"the {format} defines {what}, which are never expanded. Remove them.")


def check_characters(text: str) -> None:
    """Refuse to write a character that XML has no way to spell."""
    if found := _NOT_XML.search(text):
        raise TreekitError(
            f"a name or a label has the character {show(found[0])}, which XML cannot "
            "hold. Use JSON."
        )


def check_ids(tree: Tree, format: str) -> None:
    """Refuse ids such as 1 and "1" together."""
    if tree.ids.dtype == object and len(set(map(str, tree.ids))) < tree.node_count:
        raise TreekitError(f"two node ids are the same as text, which {format} needs. Use JSON.")
