"""What GraphML and PMML both refuse, for being XML."""

import re

from treekit.errors import TreekitError, show
from treekit.model.tree import Tree

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def refuse_entities(text: str, format: str) -> None:
    """Refuse a document that could expand without end, or read other files."""
    if "<!ENTITY" in text:
        raise TreekitError(f"the {format} defines entities, which are never expanded. Remove them.")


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
