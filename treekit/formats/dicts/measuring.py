"""Measure a plain nested dict by its links alone, without reading its conditions."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from treekit.formats.dicts.named_parts import sides_of, wraps_split
from treekit.model.parts import Size

_ANSWERS = frozenset({str, int, float, bool})
#: Beyond these the dict may hold itself, or share subtrees without end, which loading refuses.
_MOST_LEVELS, _MOST_NODES = 1000, 1_000_000


def size(source: Any) -> Size | None:
    """Return the measures of a dict whose splits are all alike and whose leaves are bare."""
    if type(source) is not dict or (children_of := _children_like(source)) is None:
        return None
    level, leaves, splits = [source], 0, 0
    for depth in range(1, _MOST_LEVELS):
        below = []
        for node in level:
            if not (children := children_of(node)):
                return None
            for child in children:
                if type(child) is dict:
                    below.append(child)
                elif type(child) in _ANSWERS:
                    leaves += 1
                else:
                    return None
            if splits + leaves + len(below) > _MOST_NODES:
                return None
        if not below:
            return Size(depth, leaves)
        level, splits = below, splits + len(below)
    return None


def _branches(node: dict[Any, Any]) -> Any:
    for branches in node.values():
        return branches.values() if type(branches) is dict and len(node) == 1 else None
    return None


def _children_like(root: dict[Any, Any]) -> Callable[[dict[Any, Any]], Any] | None:
    """Return a function that gives the children of a split like the root, and None for others."""
    if len(root) == 1:
        (inner,) = root.values()
        return None if type(inner) is dict and wraps_split(inner) else _branches
    if (sides := sides_of(root)) is None:
        return None
    keys, children = root.keys(), itemgetter(*sides)
    return lambda node: children(node) if node.keys() == keys else None
